"""The objects of all a puzzle's inputs in one table, so that a measure takes one call and not one for each grid.

Most operations on objects read only the table, and give the right answer for the joined one as they are. Those that
compare objects are told where each grid's end. Any other is run on each grid, and its results are joined.
"""

from collections.abc import Callable
from functools import cached_property
from typing import Any, cast

import numpy as np

from dsl.language.evaluation import Batch, Meter
from dsl.language.expression import Argument, Expression
from dsl.language.values import STRAIGHT, Choice, Numbers, Partners, Step
from dsl.ops import logic, motions, placements, quantities, relations, sequences
from dsl.ops import objects as ops
from dsl.perception import objects as rows
from dsl.perception.objects import Objects

_ON_ANY_TABLE = frozenset({
    *(ops.measure, ops.identity, ops.colour_of, ops.palette_of, ops.extent, ops.symmetric, ops.count_of),
    *(logic.equal, logic.at_least, logic.remainder, logic.linear, logic.quotient),
    *(relations.their_colour, relations.their_number, relations.gap_to),
    *(relations.toward, relations.onto, relations.opposite, relations.up_to, relations.across),
    *(motions.all_go, motions.backwards, motions.along, motions.times, motions.own_length),
    *(quantities.itself, quantities.all_count, quantities.their_step, quantities.quadrant, quantities.mainly),
    *(placements.their_length, quantities.comparison, quantities.claims, quantities.plus, logic.no, logic.every),
})  # fmt: skip
# The measured work of one call, and of looking at one pair of objects for a relation.
_CALL_WORK = 7.0
_PAIR_WORK = 0.03


class JoinedObjects:
    """Objects and partners are numbered through all the inputs. `grids` says which input each object is in."""

    def __init__(self, batch: Batch, found: Expression) -> None:
        self._batch = batch
        each: tuple[Objects, ...] = batch.values(found) or ()
        self._counts = np.array([one.count for one in each], np.int32)
        self.ends = np.cumsum(self._counts, dtype=np.int32)
        self.grids = np.arange(len(each)).repeat(self._counts)
        self.count = len(self.grids)
        self.table = np.concatenate([one.table for one in each], axis=1)
        self._sides = np.array([one.grid.shape for one in each], np.int32)[self.grids].T
        self._firsts = (self.ends - self._counts)[self.grids]
        self._pairs = int(self._counts @ self._counts)
        self._all = np.ones(self.count, np.bool_)
        self._known: dict[Argument, Any] = {found: self}
        batch.meter.spend(40 + 25 * len(each) + 3 * self.count + batch.cells / 25)

    @property
    def meter(self) -> Meter:
        return self._batch.meter

    def row(self, measure: int) -> Numbers:
        return cast(Numbers, self.table[measure])

    def __getitem__(self, expression: Argument) -> Numbers:
        """For an expression that cannot fail."""
        known: Numbers | None = self._known.get(expression)
        return cast(Numbers, self.value(expression)) if known is None else known

    def value(self, expression: Argument) -> Any:
        """For all the objects; None if it fails on any input."""
        if not isinstance(expression, Expression):
            return expression
        if expression not in self._known:
            self._known[expression] = self._compute(expression)
        return self._known[expression]

    def _compute(self, expression: Expression) -> Any:
        function = expression.operation.function
        self._batch.meter.spend(_CALL_WORK)
        if function in _ON_ANY_TABLE or function in _WITHIN_GRIDS:
            arguments = []
            for each in expression.arguments:
                if (value := self.value(each) if isinstance(each, Expression) else each) is None:
                    return None
                arguments.append(value)
            return function(*arguments) if function in _ON_ANY_TABLE else _WITHIN_GRIDS[function](self, *arguments)
        values = self._batch.values(expression)
        if values is None:
            return None
        if isinstance(values[0], int):
            return np.array(values, np.int32).repeat(self._counts)
        joined = np.concatenate(values)
        if expression.operation.gives == "Partners":
            joined += self._firsts * (joined >= 0)
        return joined

    def related(self, relation: int, allowed: Choice | None = None) -> Partners:
        self._batch.meter.spend(_PAIR_WORK * self._pairs)
        return relations.nearest_related(self.table, self.ends, relation, self._all if allowed is None else allowed)

    def partner_with(self, mine: Numbers, theirs: Numbers) -> Partners:
        self.meter.spend(8 + self.count**2 / 400)
        return relations.nearest_with(self._distances, mine, theirs)

    @cached_property
    def _distances(self) -> rows.Table:
        self.meter.spend(30 + self.count**2 / 100)
        return np.where(
            self.grids[:, np.newaxis] == self.grids,
            relations.distances(self.table),
            np.int32(relations.OUT_OF_REACH),
        )

    def in_order(self, numbers: Numbers, place: str) -> Partners:
        order, counts = np.lexsort((numbers, self.grids)).astype(np.int32), self._counts[self.grids]
        ranks = order.argsort() - self._firsts
        ranks = ranks + 1 if place == "next" else ranks - 1 if place == "previous" else ~ranks
        self.meter.spend(8)
        return order[self._firsts + ranks % counts]

    def margin(self, step: Step) -> Numbers:
        axis = int(not step.dy)
        return self.row(rows.TOP + axis) if step[axis] < 0 else self._sides[axis] - self.row(rows.BOTTOM + axis)


_WITHIN_GRIDS: dict[Callable[..., Any], Callable[..., Any]] = {
    ops.rank_down: lambda joined, numbers: ops.compared(numbers, joined.ends, 1),
    ops.rank_up: lambda joined, numbers: ops.compared(numbers, joined.ends, -1),
    ops.frequency: lambda joined, numbers: ops.compared(numbers, joined.ends, 0),
    relations.partner_with: lambda joined, _, *numbers: joined.partner_with(*numbers),
    sequences.in_order: JoinedObjects.in_order,
    ops.margin: lambda joined, _, step: joined.margin(step),
    ops.all_get: lambda joined, _, colour: np.full(joined.count, colour, np.int32),
    relations.partner: lambda joined, _, name: joined.related(relations.RELATIONS.index(name)),
    relations.nearest_of: lambda joined, _, choice: joined.related(relations.RELATIONS.index("nearest"), choice),
    relations.ahead: lambda joined, _, step: joined.related(relations.FIRST_AHEAD + STRAIGHT.index(step)),
}
