"""Running expressions on a batch of grids at once, remembering every part and counting the work."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from dsl.grid import Grid
from dsl.language.expression import INPUT, Argument, Expression, Operation

Values = tuple[Any, ...]


class OutOfWorkError(Exception):
    """The budget is spent."""


@dataclass(slots=True)
class Spending:
    """The work done, the grids made and the times that work ran out, which a meter shares with its parts.

    Whoever takes the work past `pause_at` calls `pause`, and goes on when that returns.
    """

    work: float = 0.0
    grids: int = 0
    cutoffs: int = 0
    pause_at: float = math.inf
    pause: Callable[[], object] = bool


class Meter:
    """Counts work in units of about a microsecond. The count does not depend on the machine or its load."""

    def __init__(self, allowed: float = math.inf, count: Spending | None = None) -> None:
        self.count = count or Spending()
        self._limit = self.count.work + allowed

    @property
    def left(self) -> float:
        return self._limit - self.count.work

    def spend(self, work: float) -> None:
        count = self.count
        count.work += work
        if count.work > count.pause_at:
            count.pause()
        if count.work > self._limit:
            count.cutoffs += 1
            raise OutOfWorkError

    def part(self, share: float, at_least: float = 0.0) -> "Meter":
        """A meter for this share of what is left. What it does not spend stays available here."""
        return Meter(min(self.left, max(at_least, share * self.left)), self.count)


class Batch:
    """An expression's values are a tuple with one for each input, or None if it fails on any of them."""

    def __init__(self, inputs: Sequence[Grid], meter: Meter | None = None) -> None:
        self.inputs = tuple(inputs)
        self.meter = meter or Meter()
        self.cells = sum(grid.size for grid in self.inputs)
        self._known: dict[Expression, Values | None] = {INPUT: self.inputs}

    def with_inputs(self, inputs: Sequence[Grid]) -> "Batch":
        """For the part of a program in which `input` means these grids."""
        return Batch(inputs, self.meter)

    def values(self, argument: Argument) -> Values | None:
        if not isinstance(argument, Expression):
            return (argument,) * len(self.inputs)
        try:
            return self._known[argument]
        except KeyError:
            values = self._known[argument] = self.compute(argument)
            return values

    def compute(
        self, expression: Expression, first: int | None = None, function: Callable[..., Any] | None = None
    ) -> Values | None:
        """Like `values`, but remembers only the expression's parts.

        It can be limited to the `first` few inputs, and can call another `function` in place of the operation's.
        """
        operation = expression.operation
        if operation.is_form:
            result: Values | None = operation.function(self, *expression.arguments)
            return result
        columns = []
        for part in expression.arguments:
            column = self.values(part)
            if column is None:
                return None
            columns.append(column[:first])
        return self.apply(operation, columns, function)

    def apply(
        self, operation: Operation, columns: Sequence[Values], function: Callable[..., Any] | None = None
    ) -> Values | None:
        """The operation on arguments whose values are known, a column for each."""
        results = []
        for value in map(function or operation.function, *columns):
            if value is None:
                break
            results.append(value)
        is_whole = len(results) == len(columns[0])
        calls = len(results) + (not is_whole)
        self.meter.count.grids += calls
        self.meter.spend(calls * (operation.overhead + self.cells / len(self.inputs) * operation.effort / 1000))
        return tuple(results) if is_whole else None

    def remember(self, expression: Expression, values: Values) -> None:
        self._known[expression] = values

    def forget(self) -> None:
        self._known = {INPUT: self.inputs}
