"""A puzzle as a search sees it, perhaps through a view, and what a search finds."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from copy import copy
from dataclasses import dataclass, field
from functools import cached_property

from agents.learning.mlp import Matrix
from agents.minds.guidance.prior import Guide, LearnedPrior, Prior
from agents.minds.guidance.sketch import WORK_PER_CELL, WORK_PER_PAIR, sketch
from dsl.grid import Grid, same
from dsl.language.evaluation import Batch, Meter, OutOfWorkError, Values
from dsl.language.expression import INPUT, Expression, call
from dsl.ops.forms import then

# The estimated work of running the networks on a sketch.
_NETWORK_WORK = 150
_HAND_SET = Prior()
_UNGUIDED = Guide()


def sequence(first: Expression, second: Expression) -> Expression:
    return first if second is INPUT else call(then, first, second)


@dataclass(frozen=True)
class Finding:
    """`cost` is the program's description length, and more for whatever makes it look like a coincidence."""

    program: Expression
    cost: float

    def after(self, first: Expression) -> "Finding":
        """This finding, for a problem whose inputs were made by `first`."""
        return Finding(sequence(first, self.program), self.cost + first.cost)


@dataclass
class _Paid:
    """What the networks made of a problem. It costs work once, however often the problem is searched."""

    sketch: Matrix | None = None
    surprises: list[float] = field(default_factory=list)


class Problem:
    """The grids to explain, the meter that pays for doing so, and the guide that steers it.

    The batch holds the demonstrations' inputs, then the tests'.
    """

    def __init__(
        self, inputs: Sequence[Grid], outputs: Sequence[Grid], meter: Meter, guide: Guide = _UNGUIDED
    ) -> None:
        self.batch = Batch(inputs, meter)
        self.inputs = self.batch.inputs
        self.outputs = tuple(outputs)
        self.guide = guide
        self._paid = _Paid()

    @property
    def meter(self) -> Meter:
        return self.batch.meter

    @property
    def sketch(self) -> Matrix:
        if self._paid.sketch is None:
            cells = sum(grid.size for pair in zip(self.inputs, self.outputs, strict=False) for grid in pair)
            self.meter.spend(_NETWORK_WORK + WORK_PER_PAIR * len(self.outputs) + WORK_PER_CELL * cells)
            self._paid.sketch = sketch(self.inputs, self.outputs)
        return self._paid.sketch

    @property
    def prior(self) -> Prior:
        if not (networks := self.guide.networks):
            return _HAND_SET
        self._paid.surprises = self._paid.surprises or networks.surprises(self.sketch)
        return LearnedPrior(networks, self._paid.surprises, self.guide.tolerance, self.meter)

    @cached_property
    def keeps_size(self) -> bool:
        return self.has_output_shapes(self.inputs)

    @cached_property
    def shared_colours(self) -> list[int]:
        """Those in every input, but for the background; in an order that does not depend on the palette."""
        cells = b"".join(grid.tobytes() for grid in self.inputs)
        shared = set.intersection(*(set(grid.tobytes()) for grid in self.inputs)) - {0}
        return sorted(shared, key=lambda colour: (cells.count(colour), cells.index(colour)))

    def has_output_shapes(self, grids: Values) -> bool:
        return all(grid.shape == output.shape for grid, output in zip(grids, self.outputs, strict=False))

    def is_solved_by(self, grids: Values | None) -> bool:
        return grids is not None and all(map(same, grids, self.outputs))

    @contextmanager
    def using(self, share: float, at_most: float = math.inf) -> Iterator[None]:
        """Gives the block this share of the work that is left, and ends it quietly when that is spent."""
        whole = self.meter
        self.batch.meter = Meter(min(whole.part(share).left, at_most), whole.count)
        try:
            with suppress(OutOfWorkError):
                yield
        finally:
            self.batch.meter = whole

    def for_search(self, meter: Meter, guide: Guide) -> "Problem":
        """The same problem under one search's own meter and guide.

        It takes over the values that have been computed so far, so their memory is freed when that search ends.
        """
        own = copy(self)
        own.batch, own.guide = copy(self.batch), guide
        own.batch.meter = meter
        self.batch.forget()
        return own

    def starting_from(self, grids: Values) -> "Problem":
        """The same outputs from other inputs."""
        return Problem(grids, self.outputs, self.meter, self.guide)


Search = Callable[[Problem], Iterator[Finding]]
