"""A run as tidy tables. docs/export.md defines the columns."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict, fields
from typing import Any

from broker.events import Settings
from broker.reports.agent_rounds import AgentRound, agent_rounds
from broker.reports.population import Account, Descent, Kinds, KindTally, accounts, descents
from broker.reports.records import LotRecord, RoundRecord
from broker.reports.run_history import RunHistory
from broker.reports.summary import AgentSummary
from protocols.values import UNIT_BPS

Row = dict[str, Any]

_PLACE = ("round", "task", "lot")
_LOT = ("test", "held_out", "ending", "stake", "seats", "bidders", "right_bidders", "solved")
_GUESS = ("guess", "confidence", "price", "right", "attempt", "helper", "grid", "program")
COLUMNS = {
    "lots": (*_PLACE, *_LOT, "input", "answer", "attempt_1", "attempt_2"),
    "bids": (*_PLACE, "agent", "shadow", "reputation", *_GUESS),
    "payments": (*_PLACE, "agent", "reason", "amount"),
    "agents": ("agent", *(field.name for field in fields(AgentSummary) if field.name != "name")),
    "agent_rounds": ("round", "task", *(field.name for field in fields(AgentRound))),
    "kinds": tuple(field.name for field in fields(KindTally)),
    "accounts": ("round", "task", *(field.name for field in fields(Account))),
    "descent": tuple(field.name for field in fields(Descent)),
}


def table_names(settings: Settings) -> list[str]:
    return [name for name in COLUMNS if settings.economy or name not in ("accounts", "descent")]


def table_rows(history: RunHistory, rounds: Iterable[RoundRecord], unseal: bool) -> Iterator[tuple[str, Row]]:
    """Each row with its table's name. Taking a round from `rounds` brings `history` up to it."""
    hidden: Row = {}
    kinds = Kinds()
    for record in rounds:
        if record.held_out and not unseal:
            # The step in a running figure across this round would tell how it went.
            hidden = {"balance": None, "reputation": None}
            continue
        yield from _rows_of_lots(record)
        for part in agent_rounds(record, history):
            yield _row("agent_rounds", record.number, record.task_id, *(vars(part) | hidden).values())
        for account in accounts(record, history):
            yield _row("accounts", record.number, record.task_id, *vars(account).values())
        kinds.add(record)
    yield from (_row("kinds", *vars(tally).values()) for tally in kinds.tallies())
    if history.started.settings.economy:
        yield from (_row("descent", *vars(each).values()) for each in descents(history))
    yield from (_row("agents", *asdict(agent).values()) for agent in history.summary().agents)


def _rows_of_lots(record: RoundRecord) -> Iterator[tuple[str, Row]]:
    for test, lot in enumerate(record.lots, 1):
        place = (record.number, record.task_id, lot.number)
        yield _row("lots", *place, test, record.held_out, *_lot(lot))
        yield from (_row("bids", *place, *values) for values in _bids(lot))
        for payment in lot.payments:
            yield _row("payments", *place, payment.agent, payment.reason, int(payment.amount))


def _row(table: str, *values: object) -> tuple[str, Row]:
    return table, dict(zip(COLUMNS[table], values, strict=True))


def _lot(lot: LotRecord) -> tuple[object, ...]:
    assert lot.ended
    counts = len(lot.seats), len(lot.sealed & lot.seats.keys())
    marks = (len(lot.right_bidders() & lot.seats.keys()), lot.solved) if lot.answer else (None, None)
    grids = (lot.test_input, lot.answer, *(*lot.attempts, None, None)[:2])
    return (lot.ended.ending, int(lot.stake), *counts, *marks, *(grid and grid.rows() for grid in grids))


def _bids(lot: LotRecord) -> Iterator[tuple[object, ...]]:
    for agent, opening in sorted(lot.openings.items()):
        bidder = agent, agent not in lot.seats, lot.seats.get(agent)
        helper = lot.hires[agent].helper if agent in lot.hires else None
        for number, (guess, program) in enumerate(opening.guesses_with_programs(), 1):
            terms = number, guess.confidence_bps / UNIT_BPS, int(opening.call.bid.price)
            attempt = lot.attempts.index(guess.grid) + 1 if guess.grid in lot.attempts else None
            yield (
                *bidder,
                *terms,
                lot.answer and guess.grid == lot.answer,
                attempt,
                helper,
                guess.grid.rows(),
                program,
            )
