"""All that a measure may need to know of each round of a run."""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass

from broker.journal.replay import Replay
from broker.reports.agent_rounds import AgentRound
from broker.reports.records import LotRecord, RoundRecord
from dsl.task import Task
from society.results.calibration import Claim, claims_in

# Stands for the whole society where an agent's name would.
SOCIETY = ""


@dataclass(frozen=True)
class Observation:
    """One round. `task` is the same wherever that task is drawn.

    `counts` holds the share of its test inputs on which a thing happened, by that thing and by agent.
    `reputations` holds each agent's first reputation, plus this round's change as if it had come in every round.
    Their mean over a run is the last reputation, which can so be resampled like any other mean.
    """

    task: Hashable
    is_scored: bool
    family: str
    counts: dict[tuple[str, str], float]
    parts: dict[str, AgentRound]
    claims: tuple[Claim, ...]
    reputations: dict[str, int]


def observe(replay: Replay, tasks: Sequence[Task]) -> list[Observation]:
    """Of a complete run on these tasks."""
    observations, first, latest = [], dict[str, int](), dict[str, int]()
    for (record, parts), task in zip(replay.agent_rounds(), tasks, strict=True):
        first, latest = record.lots[0].seats | first, record.lots[0].seats | latest
        now = {part.agent: part.reputation for part in parts if part.reputation is not None}
        observations.append(
            Observation(
                task=(record.task_id, record.puzzle),
                is_scored=bool(record.scored_lots),
                family=task.family,
                counts=_counts(record, task.program),
                parts={part.agent: part for part in parts},
                claims=tuple(claims_in(record)),
                reputations={name: first[name] + len(tasks) * (now[name] - latest[name]) for name in now},
            )
        )
        latest |= now
    return observations


def _counts(record: RoundRecord, generator: str) -> dict[tuple[str, str], float]:
    lots = record.scored_lots
    counts = Counter(key for lot in lots for key in set(_what_happened(lot, record.shadows, generator)))
    return {key: count / len(lots) for key, count in counts.items()}


def _what_happened(lot: LotRecord, shadows: Sequence[str], generator: str) -> Iterator[tuple[str, str]]:
    programs = {
        agent: program
        for agent, opening in lot.openings.items()
        for guess, program in opening.guesses_with_programs()
        if guess.grid == lot.answer
    }
    for agent, program in programs.items():
        yield from (("solved", agent), ("by_generator" if program == generator else "aliases", agent))
    if lot.solved:
        ranked = [program for agent, program in programs.items() if agent in lot.seats]
        yield from (("solved", SOCIETY), ("by_generator" if generator in ranked else "aliases", SOCIETY))
    yield from (("no_bid", agent) for agent in {*lot.seats, *shadows} - lot.sealed)
    if not lot.sealed & lot.seats.keys():
        yield "no_bid", SOCIETY
    for payment in lot.payments:
        event = "hires" if payment.reason == "help" else "slashed" if payment.amount < 0 else "paid"
        yield from ((event, payment.agent), (event, SOCIETY))
