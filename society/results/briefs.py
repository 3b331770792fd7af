"""A few figures for each round, from which the page draws every chart and filter."""

import re
import zlib
from collections import defaultdict
from itertools import chain

from msgspec import Struct

from broker.reports.records import LotRecord, RoundRecord

_SKILL = re.compile(r"""\bskill\(['"](\w+)""")


class Part(Struct, array_like=True, gc=False):
    """One agent's part in a round. A claim is a first guess's confidence, and whether it was right."""

    score: float = 0
    alone: int = 0
    earned: int = 0
    reputation: int | None = None
    claims: tuple[tuple[int, bool], ...] = ()
    skills: tuple[str, ...] = ()


class Brief(Struct, omit_defaults=True, gc=False):
    """`alone` and `outranked` hold if they do for any lot. `checksum` tells apart tasks that share an id.

    In an economy, `accounts` has each living agent's balance after the round, and its work in it.
    """

    round: int
    task: str | None = None
    checksum: int = 0
    held_out: bool = False
    score: float | None = None
    cpu: float = 0.0
    alone: bool = False
    outranked: bool = False
    parts: dict[str, Part] = {}
    kind: str = ""
    accounts: dict[str, tuple[float, int]] = {}


def brief_of(record: RoundRecord) -> Brief:
    parts: defaultdict[str, Part] = defaultdict(Part)
    scored = record.scored_lots
    checksum = zlib.crc32(b"".join(chain(*record.puzzle.demonstrations, record.puzzle.test_inputs)))
    brief = Brief(record.number, record.task_id, checksum, record.held_out, cpu=round(record.cpu_seconds, 5))
    for lot in record.lots:
        _add_settlement(parts, lot)
    for lot in scored:
        right = lot.right_bidders()
        ranked = right & lot.seats.keys()
        brief.alone |= len(ranked) == 1
        brief.outranked |= bool(ranked) and not lot.solved
        for agent in right:
            parts[agent].score += 1 / len(scored)
        for agent in lot.lone_solvers():
            parts[agent].alone += 1
        for agent, first in lot.first_guesses().items():
            parts[agent].claims += ((first.confidence_bps, first.grid == lot.answer),)
    brief.score, brief.parts = record.score, dict(parts)
    brief.kind = record.kind
    brief.accounts = {name: (float(each.balance), record.work_of(name)) for name, each in record.charges.items()}
    return brief


def _add_settlement(parts: defaultdict[str, Part], lot: LotRecord) -> None:
    for payment in lot.payments:
        parts[payment.agent].earned += payment.amount
    for agent, reputation in lot.ended.reputations.items() if lot.ended else ():
        parts[agent].reputation = reputation
    for agent, opening in lot.openings.items():
        if skills := _SKILL.findall(" ".join(opening.programs)):
            parts[agent].skills = tuple(sorted({*parts[agent].skills, *skills}))
