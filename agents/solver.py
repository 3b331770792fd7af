"""What an agent thinks with: one of our minds, or a solver that its owner brought."""

from collections.abc import Callable, Mapping
from contextvars import ContextVar
from dataclasses import dataclass, field
from threading import Event
from typing import Any, NamedTuple

from dsl.grid import Grid
from dsl.task import Answers, Puzzle
from protocols.messages import RoundSettled

# Whether a solver that is being built leaves each compiled kernel unloaded until it is called. One task needs only
# some of them. An agent loads all at once, so that loading never counts as a task's time.
LOADS_ON_DEMAND = ContextVar("loads_on_demand", default=False)
# The paper's share of a bid's pay for its helper.
HELPER_SHARE_BPS = 2000

# What is being done, the steps finished, and the steps in all.
ShowProgress = Callable[[str, int, int], None]
# Agents that start together share this work, so it is shown once for them all.
COMPILING = "compiling"


def quietly(_doing: str, _done: int, _total: int) -> None:
    pass


@dataclass(frozen=True, eq=False)
class Candidate:
    """`confidence` is the chance, from 0 to 1, that the grid is right. `helper` is an agent to hire."""

    grid: Grid
    confidence: float
    program: str
    helper: str = ""


@dataclass(frozen=True)
class Job:
    """Nothing may be learned from a held-out puzzle. `helpers` are the agents who can be hired for it,
    and `judges` those of them who judge.

    `lessons` are the rounds that have settled since the last job, or None if this job must not depend on the past.
    `memos` are those of earlier solutions that this solver did not make, or has forgotten.
    `abandoned` is set once a bid would come too late. With `rivals`, the job is to judge between those grids.
    `on_reloading` is told when a solver that was killed begins and ends loading again.

    Only a solver with a strategy is given the rest. `context` has the market's terms. With `help`, the job is to
    bid again now that its helper has answered. With `results`, it is to take in how a round ended.
    """

    puzzle: Puzzle
    work: int
    held_out: bool = False
    helpers: tuple[str, ...] = ()
    lessons: tuple["Lesson", ...] | None = None
    abandoned: Event = field(default_factory=Event)
    judges: tuple[str, ...] = ()
    rivals: tuple[tuple[Grid, ...], ...] = ()
    memos: tuple[bytes, ...] = ()
    on_reloading: Callable[[bool], object] = bool
    context: Mapping[str, Any] = field(default_factory=dict)
    help: "Solution | None" = None
    results: tuple[Mapping[str, Any], ...] = ()
    round: int = 0


@dataclass(frozen=True)
class SubTask:
    """What is left for a helper, with the hirer's unspent work. `finish` makes the bid from the helper's answer.

    Without one, the hirer is given its job again with that answer. A judge is given the `rivals` to choose between.
    """

    helper: str
    puzzle: Puzzle
    work: int
    finish: Callable[["Solution"], "Solution"] | None = None
    rivals: "Solution | None" = None
    share_bps: int = HELPER_SHARE_BPS


@dataclass(frozen=True)
class Solution:
    """Candidates for each test input, best first. `trouble` says what went wrong, if anything did."""

    candidates: tuple[tuple[Candidate, ...], ...]
    trouble: str = ""
    subtask: SubTask | None = None
    # Is told how the round ended and what the agent earned, unless the task is held out.
    on_settled: Callable[[RoundSettled, int], None] | None = None
    # What the solver took from this job that its later answers depend on.
    memo: bytes = b""
    # How its search went, for a buyer that trains. It comes back in the round's lesson.
    trace: bytes = b""
    # What this job alone spent: work units, and whatever else the solver counts, as `checked_costs` allows.
    # What a sub-task's `finish` reports is added to what the job had reported before it hired.
    work: int = 0
    costs: Mapping[str, float] = field(default_factory=dict)
    # What it asks for each test input, where it sets its own price.
    prices: tuple[int | None, ...] = ()

    @classmethod
    def empty(cls, job: Job, trouble: str = "") -> "Solution":
        return cls(((),) * len(job.puzzle.test_inputs), trouble)


@dataclass(frozen=True)
class Lesson:
    """What an agent bid in a round, and the answers that the market was told."""

    puzzle: Puzzle
    solution: Solution
    answers: Answers


class Progress(NamedTuple):
    """What a search has done so far.

    `confidence` is its best grid's, and `rival` its second's, for the test input of which it is least sure. `fits`
    counts the programs that fit every demonstration, and `shortest_fit` is their least cost, or 0 with none.
    `nearest_miss` is the least share of the cells to be explained that any program got wrong. `idle_work` has been
    spent since either of those two last fell.

    The rest is what the mind expects of its steps. `promise` ranked the present one, `step_chance` is the chance
    that it gave it, and `step_work` has gone into it. `next_chance` is that of the steps which would follow within
    as much work again, and `waiting_chance` that of all that wait. Without learned values the chances are 0.
    """

    work: float = 0.0
    confidence: float = 0.0
    rival: float = 0.0
    fits: float = 0.0
    shortest_fit: float = 0.0
    nearest_miss: float = 1.0
    idle_work: float = 0.0
    steps: float = 0.0
    promise: float = 1.0
    step_chance: float = 0.0
    step_work: float = 0.0
    next_chance: float = 0.0
    waiting_chance: float = 0.0


class Effort:
    """A solver's work on one job, done in slices. The job's `work` is the most that it will do.

    Slices that add up to the same total leave the same state, however they were cut.
    """

    is_finished = False

    def advance(self, work: int) -> None:
        """Goes on for about this much more work, or until it is finished."""
        raise NotImplementedError

    def solution(self) -> Solution:
        """What it would bid now. Asking changes nothing."""
        raise NotImplementedError

    def progress(self) -> Progress:
        raise NotImplementedError

    def close(self) -> None:
        """Frees what it holds. It is then finished."""


class Solver:
    """Used from one thread at a time. `grids` counts the operations that it has applied to a grid.

    Sub-tasks arrive in no fixed order, so a solver that `helps` must answer them whatever its past.
    One that `is_instant` takes less time than handing it to a thread would.
    One that `has_strategy` is told the results of its rounds, and `state` is what it would need after a crash.
    One that `buys_whole_share` cannot pause, so in an auction it offers for all of its work at once.
    """

    parameters = 0
    grids = 0
    cpu_seconds_elsewhere = 0.0
    helps = True
    judges = False
    is_instant = False
    has_just_compiled = False
    has_strategy = False
    works_in_slices = False
    buys_whole_share = False
    state = b""

    def __init_subclass__(cls) -> None:
        """An agent must say whether it makes offers when it joins, before it has any job to `begin`."""
        cls.works_in_slices = cls.begin is not Solver.begin

    def solve(self, job: Job) -> Solution:
        raise NotImplementedError

    def begin(self, job: Job) -> Effort | None:
        """None unless it `works_in_slices`. Several efforts may be open at once, and none hires."""
        return None

    def restore(self, state: bytes) -> None:
        """Goes on from an earlier process's `state`."""

    def forget(self) -> None:
        """Drops every lesson and memo. Those of the run that it joins next then come with its jobs."""

    def close(self) -> None:
        """Ends any process that the solver started."""
