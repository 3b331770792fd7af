"""The parts of the input that a short expression can name, each once."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import product
from typing import NamedTuple

from agents.minds.search.problem import Problem
from dsl.grid import Grid, fingerprint
from dsl.language.expression import INPUT, Argument, Expression, call
from dsl.language.values import STRAIGHT
from dsl.ops import colours, geometry, panels, resizing, selection
from dsl.ops.objects import objects

_CRITERIA = {
    "figures": ("largest", "smallest", "most_colours", "widest"),
    "pieces": ("largest", "widest"),
    "panels": ("largest", "smallest", "most_colours", "most_odd_cells", "fewest_odd_cells"),
    "squares": ("most_colours", "rarest_colour"),
    "gaps": ("largest",),
}
# Set by hand. So many of the simplest regions are cut further, each in six more ways.
_MAX_CUT = 16


class Region(NamedTuple):
    expression: Expression
    grids: tuple[Grid, ...]
    shapes: tuple[tuple[int, ...], ...]


class Regions:
    """`plain` are boxes in the input. `derived` are made from those, and cost as much work again."""

    def __init__(self, problem: Problem) -> None:
        self._problem = problem
        self._seen: set[bytes] = set()

    @cached_property
    def plain(self) -> list[Region]:
        boxes = self._new(self._boxes())
        inner = (call(cut, box.expression) for box in boxes for cut in (geometry.trim, geometry.crop))
        return sorted(boxes + self._new(inner), key=lambda region: region.expression.cost)

    @cached_property
    def derived(self) -> list[Region]:
        simplest = [region.expression for region in self.plain[:_MAX_CUT]]
        smaller = [call(cut, each) for each in simplest for cut in (resizing.squeeze, resizing.compact)]
        return self._new([*smaller, *(call(geometry.half, *how) for how in product(simplest, STRAIGHT))])

    def _new(self, expressions: Iterable[Expression]) -> list[Region]:
        found = []
        for expression in sorted(expressions, key=lambda each: each.cost):
            self._problem.meter.spend(20)
            grids = self._problem.batch.values(expression)
            if grids and (key := b"".join(map(fingerprint, grids))) not in self._seen:
                self._seen.add(key)
                found.append(Region(expression, grids, tuple(grid.shape for grid in grids)))
        return found

    def _boxes(self) -> Iterator[Expression]:
        yield from (INPUT, call(geometry.crop, INPUT))
        shared = self._problem.shared_colours
        marked: list[Argument] = [
            *shared[:2],
            *shared[2:][-2:],
            call(colours.commonest, INPUT),
            call(colours.rarest, INPUT),
        ]
        for colour in marked:
            only, rest = call(colours.only, INPUT, colour), call(colours.without, INPUT, colour)
            yield from (call(geometry.crop_to, INPUT, only), call(geometry.crop, only), call(geometry.crop, rest))
            yield call(resizing.compact, rest)
        varying = INPUT
        for colour in shared[-3:]:
            varying = call(colours.without, varying, colour)
        yield from (call(geometry.crop, varying), call(resizing.compact, varying))
        for name, criteria in _CRITERIA.items():
            found = call(objects, INPUT, name)
            yield from (call(selection.picked_box, found, criterion) for criterion in criteria)
        for name, criterion in product(("figures", "clusters"), ("largest", "widest")):
            found = call(objects, INPUT, name)
            yield from (
                call(geometry.crop, call(pick, found, criterion)) for pick in (selection.picked, selection.unpicked)
            )
        if self._problem.batch.values(call(objects, INPUT, "panels")):
            yield from (call(panels.panel, INPUT, index) for index in (0, -1, 1, 2))
