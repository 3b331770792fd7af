"""The runs of a protocol."""

from collections.abc import Iterable
from dataclasses import dataclass

from agents.minds.skills.library import Library
from dsl.task import TaskSet
from society.runs.options import RunOptions
from society.runs.roster import Roster


@dataclass(frozen=True)
class Evolution:
    """What a trial's roster goes through first. Its `options` have the seed."""

    tasks: TaskSet
    options: RunOptions
    control_of: str


@dataclass(frozen=True)
class Trial:
    """One arm on one draw, with one training `seed` or with its upbringings' own.

    It has a `draw_seed` if the draw pools several. With an `evolution`, the `seed` is that one's.
    """

    arm: str
    draw: str
    draw_seed: int | None
    seed: int | None
    tasks: TaskSet
    roster: Roster
    options: RunOptions
    library: Library | None
    evolution: Evolution | None = None

    @property
    def name(self) -> str:
        draw = self.draw if self.draw_seed is None else f"{self.draw}@{self.draw_seed}"
        return "+".join(map(str, (self.arm, draw, *(() if self.seed is None else (self.seed,)))))


def trials_of(trials: Iterable[Trial], arm: str, draw: str) -> list[Trial]:
    return [trial for trial in trials if (trial.arm, trial.draw) == (arm, draw)]
