"""`society bench bus`: whole runs of agents that hardly think, beside a bare exchange of the same messages."""

import subprocess
import sys
import time
from dataclasses import dataclass, replace
from pathlib import Path

import msgpack
import numpy as np
import psutil

from agents.paper.upbringing import Mapfit
from agents.solver import ShowProgress
from broker.journal.replay import Replay
from broker.reports.records import RoundRecord
from dsl.task import Puzzle, Task, TaskSet
from protocols.calls import PlaceBid
from protocols.codec import to_msgpack
from protocols.messages import Ack, BidsClosed, Bulletin, Commit, Message, Reveal, RoundOpened, RoundSettled
from protocols.signing import WIRE_VERSION, Envelope
from society.bench.bare import Shape, rounds_a_second
from society.runs.launcher import Launcher, RunAbortedError, Watcher
from society.runs.options import RunOptions, measuring
from society.runs.plan import plan_for
from society.runs.roster import DEFAULT_WINDOW, Roster

_MOST_BARE_REQUESTS = 20_000
# More than any cache holds.
_DISTINCT_TASKS = 1000


@dataclass(frozen=True)
class Row:
    """The rate leaves out the first tenth of the rounds. Each pair is for the second tenth, and for the last."""

    agents: int
    rounds: int
    rounds_a_second: float
    bare_rounds_a_second: float
    milliseconds_a_round: tuple[float, float]
    broker_megabytes: tuple[float, float]
    run_seconds: float
    verify_seconds: float
    replay_round_seconds: float


class _Tenths(Watcher):
    """The round, the time and this process's memory, at each tenth of a run."""

    def __init__(self, rounds: int, doing: str, show_progress: ShowProgress) -> None:
        self.marks: list[tuple[int, float, float]] = []
        self._rounds = rounds
        self._doing = doing
        self._show_progress = show_progress

    def settled(self, record: RoundRecord) -> None:
        if 10 * record.number >= (len(self.marks) + 1) * self._rounds:
            self.marks.append((record.number, time.monotonic(), psutil.Process().memory_info().rss / 1e6))
            self._show_progress(self._doing, record.number, self._rounds)

    def seconds_a_round(self, first: int, last: int) -> float:
        (before, began, _), (after, ended, _) = self.marks[first], self.marks[last]
        return (ended - began) / (after - before)


def measure(agents: int, rounds: int, out: Path, show_progress: ShowProgress) -> Row:
    roster = Roster.of("trivial", {f"agent-{number}": Mapfit(confidence=0.9) for number in range(agents)})
    pool, tenths = _recolourings(), _Tenths(rounds, f"{agents} agents", show_progress)
    tasks = TaskSet(
        "recolourings", tuple(replace(pool[number % len(pool)], id=f"task-{number}") for number in range(rounds))
    )
    ended = Launcher(plan_for(tasks, roster, measuring(budget=1, out=out)), tenths).run()
    if ended.summary.status != "complete" or any(agent.bids < rounds for agent in ended.summary.agents):
        raise RunAbortedError(f"not every agent bid in every round of {out}. {ended.cause}")
    show_progress(f"{agents} bare agents", 0, 1)
    replay = Replay.of(out)
    bare = rounds_a_second(agents, min(rounds, _MOST_BARE_REQUESTS // agents), _shape(replay.round(rounds)))
    began = time.monotonic()
    replay.verify()
    verified = time.monotonic()
    command = [sys.executable, "-m", "society", "replay", str(out), "--round", str(rounds // 2)]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return Row(
        agents,
        rounds,
        1 / tenths.seconds_a_round(0, -1),
        bare,
        (1000 * tenths.seconds_a_round(0, 1), 1000 * tenths.seconds_a_round(-2, -1)),
        (tenths.marks[0][2], tenths.marks[-1][2]),
        ended.summary.wall_seconds or 0.0,
        verified - began,
        time.monotonic() - verified,
    )


def _recolourings() -> list[Task]:
    return [
        Task("", Puzzle(((first, first + 1), (second, second + 1)), (test,)), (test + 1,))
        for first, second, test in np.random.default_rng(0).integers(0, 3, (_DISTINCT_TASKS, 3, 5, 5), np.uint8)
    ]


def _shape(record: RoundRecord) -> Shape:
    [lot], number = record.lots, record.number
    earnings = {payment.agent: str(payment.amount) for payment in lot.payments}
    opened = RoundOpened(
        number, record.puzzle, (lot.number,), RunOptions().settings["bounty"], lot.seats, (), False, record.seats
    )
    messages: tuple[Message, ...] = (
        Bulletin(number, (RoundSettled(number, (lot.answer,), earnings), opened) * DEFAULT_WINDOW),
        Bulletin(number, (BidsClosed(number, ()),) * DEFAULT_WINDOW),
        Commit(number, (PlaceBid(lot.number, bytes(32)),)),
        Reveal(number, (lot.openings[record.seats[0]],)),
        Ack(time.time_ns()),
    )
    envelopes = (Envelope(WIRE_VERSION, bytes(32), time.time_ns(), message) for message in messages)
    return Shape(DEFAULT_WINDOW, *(msgpack.unpackb(to_msgpack(envelope)) for envelope in envelopes))
