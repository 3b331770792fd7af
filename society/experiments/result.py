"""A protocol's result. It holds only totals, so it may be published for held-out tasks too."""

from typing import Literal

from msgspec import Struct

from society.experiments.document import Published


class ContrastResult(Struct, frozen=True, kw_only=True):
    """Tasks solved are means over the training seeds. `other` is the best of the rival arms."""

    name: str
    primary: bool
    difference_pp: float
    low: float
    high: float
    clears: bool
    draw: str
    tasks: int
    first: str
    other: str
    first_solved: float
    other_solved: float
    only_first: int
    only_other: int
    published: Published | None


class FigureResult(Struct, frozen=True):
    name: str
    value: float
    published: float | None


class ArmResult(Struct, frozen=True):
    """Means over the training seeds."""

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
