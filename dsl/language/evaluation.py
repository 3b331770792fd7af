"""Running expressions on a batch of grids at once, remembering every part and counting the work."""

from collections.abc import Sequence
from itertools import repeat
from typing import Any

from dsl.grid import Grid
from dsl.language.expression import INPUT, Argument, Expression

_CALL_NANOSECONDS = 4000

Values = tuple[Any, ...]


class OutOfWorkError(Exception):
    """The budget is spent."""


class Meter:
    """Counts work in units of about a microsecond. The count does not depend on the machine or its load."""

    def __init__(self, allowed: float = float("inf"), parent: "Meter | None" = None) -> None:
        self.left = allowed
        self.grids = 0
        self._parent = parent

    def spend(self, work: float, grids: int = 0) -> None:
        self.left -= work
        self.grids += grids
        if self._parent:
            self._parent.spend(work, grids)
        if self.left < 0:
            raise OutOfWorkError

    def part(self, share: float) -> "Meter":
        """A meter for this share of what is left. What it does not spend stays available here."""
        return Meter(share * self.left, self)


class Batch:
    """An expression's values are a tuple with one for each input, or None if it fails on any of them."""

    def __init__(self, inputs: Sequence[Grid], meter: Meter | None = None) -> None:
        self.inputs = tuple(inputs)
        self.meter = meter or Meter()
        self.cells = sum(grid.size for grid in self.inputs)
        self._known: dict[Expression, Values | None] = {INPUT: self.inputs}

    def values(self, argument: Argument) -> Values | None:
        if not isinstance(argument, Expression):
            return (argument,) * len(self.inputs)
        try:
            return self._known[argument]
        except KeyError:
            values = self._known[argument] = self.compute(argument)
            return values

    def compute(self, expression: Expression) -> Values | None:
        """Like `values`, but remembers only the expression's parts."""
        operation = expression.operation
        if operation.family == "forms":
            result: Values | None = operation.function(self, *expression.arguments)
            return result
        columns = [
            self.values(part) if isinstance(part, Expression) else repeat(part) for part in expression.arguments
        ]
        if None in columns:
            return None
        results = []
        for arguments in zip(*columns, self.inputs, strict=False):  # type: ignore[arg-type]
            value = operation.function(*arguments[:-1])
            if value is None:
                break
            results.append(value)
        calls = min(len(results) + 1, len(self.inputs))
        cells = self.cells * calls // len(self.inputs)
        self.meter.spend((calls * _CALL_NANOSECONDS + cells * operation.effort) / 1000, calls)
        return tuple(results) if len(results) == len(self.inputs) else None

    def remember(self, expression: Expression, values: Values) -> None:
        self._known[expression] = values
