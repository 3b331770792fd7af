"""A protocol's result. It holds only totals, so it may be published for held-out tasks too."""

from typing import Literal

from msgspec import Struct, structs

from society.experiments.document import Published
from society.results.measures import POINTS, Direction


class ContrastResult(Struct, frozen=True, kw_only=True):
    """A difference with its interval, in `unit`. `other` is the best of the rival arms.

    `difference_pp` and the counts of tasks are null unless the unit is points. Values and bounds are null where
    the measure has none, as calibration has none without a bid.
    """

    name: str
    primary: bool
    difference_pp: float | None
    low: float | None
    high: float | None
    clears: bool
    draw: str
    tasks: int
    first: str
    other: str
    first_solved: float | None
    other_solved: float | None
    only_first: int | None
    only_other: int | None
    published: Published | None
    measure: str = "solved"
    unit: str = POINTS
    expect: Direction = "higher"
    agent: str = ""
    other_agent: str = ""
    difference: float | None = None
    first_value: float | None = None
    other_value: float | None = None

    def __post_init__(self) -> None:
        """A result from before there were other measures has only its points and its counts."""
        if self.difference is None and self.first_solved is not None and self.other_solved is not None:
            structs.force_setattr(self, "difference", self.difference_pp)
            structs.force_setattr(self, "first_value", round(100 * self.first_solved / self.tasks, 6))
            structs.force_setattr(self, "other_value", round(100 * self.other_solved / self.tasks, 6))

    @property
    def sides(self) -> tuple[str, str]:
        """What each side is called."""
        if self.first == self.other:
            return self.agent or self.first, self.other_agent
        first, other = (
            f"{agent} in {arm}" if agent else arm
            for agent, arm in ((self.agent, self.first), (self.other_agent, self.other))
        )
        return first, other


class FigureResult(Struct, frozen=True):
    name: str
    value: float | None
    published: float | None


class ArmResult(Struct, frozen=True):
    """Means over the runs."""

    arm: str
    draw: str
    tasks: int
    solved: float
    pass_at_2: float
    cpu_seconds_per_task: float


class Result(Struct, frozen=True, kw_only=True):
    """`differences` is for a rerun: how its inputs, code and totals differ from the original's."""

    version: Literal[1] = 1
    name: str
    title: str
    contrasts: tuple[ContrastResult, ...] = ()
    figures: tuple[FigureResult, ...] = ()
    arms: tuple[ArmResult, ...] = ()
    differences: tuple[str, ...] = ()

    def totals_unlike(self, original: "Result") -> list[str]:
        before = {(row.arm, row.draw): row.solved for row in original.arms}
        return [
            f"{row.arm} solved {row.solved:g} of {row.draw}, not {before[row.arm, row.draw]:g}"
            for row in self.arms
            if before.get((row.arm, row.draw), row.solved) != row.solved
        ]
