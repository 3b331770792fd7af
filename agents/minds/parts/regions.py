"""The parts of the input that a short expression can name, each once."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import product
from typing import NamedTuple

import numpy as np

from agents.minds.parts.things import Things
from agents.minds.search.problem import Problem
from dsl.grid import COLOURS, Grid, fingerprint
from dsl.language.expression import INPUT, Argument, Expression, call
from dsl.language.values import DIRECTIONS, STRAIGHT, TURNS
from dsl.ops import colours, geometry, logic, panels, resizing, selection, windows
from dsl.ops.objects import margin, objects, rank_up
from dsl.perception.objects import Objects

_CRITERIA = {
    "figures": ("largest", "smallest", "most_colours", "widest"),
    "pieces": ("largest", "widest"),
    "panels": ("largest", "smallest", "most_colours", "most_odd_cells", "fewest_odd_cells"),
    "squares": ("most_colours", "rarest_colour"),
    "gaps": ("largest",),
}
# Set by hand. So many of the simplest regions are cut further, each in six more ways.
_MAX_CUT = 16
# Set by hand. Among more objects than this, none is sought by its outline.
_MAX_OUTLINES = 20
# Set by hand. A smaller grid is like some object only by chance.
_LEAST_COMPARED = 9


class Region(NamedTuple):
    expression: Expression
    grids: tuple[Grid, ...]
    shapes: tuple[tuple[int, ...], ...]


def region_of(problem: Problem, expression: Expression) -> Region | None:
    grids = problem.batch.values(expression)
    return Region(expression, grids, tuple(grid.shape for grid in grids)) if grids else None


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
    def halves(self) -> list[Region]:
        """And quarters, of the input itself."""
        halves = (call(geometry.half, INPUT, step) for step in DIRECTIONS)
        return [region for each in halves if (region := region_of(self._problem, each))]

    @cached_property
    def derived(self) -> list[Region]:
        simplest = [region.expression for region in self.plain[:_MAX_CUT]]
        smaller = [call(cut, each) for each in simplest for cut in (resizing.squeeze, resizing.compact)]
        return self._new([*smaller, *(call(geometry.half, *how) for how in product(simplest, STRAIGHT))])

    def add_chosen(self, scenes: Sequence[Things], grids: Sequence[Grid]) -> None:
        """Adds the objects that have these grids' size, or the outline of one of their colours at any scale, where
        a test singles them out. Of several that have the size, those that are most like the grid count."""
        outlines, chosen = [_outlines(self._problem, grid) for grid in grids], []
        for things, is_wanted in product(scenes, (_is_likest, _has_outline)):
            good = []
            for found, grid, wanted in zip(things.shown, grids, outlines, strict=True):
                self._problem.meter.spend(
                    15 + (14 if is_wanted is _has_outline else 4) * min(found.count, _MAX_OUTLINES)
                )
                good.append(np.array(is_wanted(found, grid, wanted)))
                if not good[-1].any():
                    break
            for each in things.single_out(good)[:1] if good[-1].any() and min(things.counts) > 1 else ():
                chosen += [
                    call(cut, things.found, things.choice(each)) for cut in (selection.box_of, selection.cut_out)
                ]
        plain, new = self.plain, self._new(chosen)
        self.plain = [
            *plain[:_MAX_CUT],
            *new,
            *self._new(call(geometry.trim, each.expression) for each in new),
            *plain[_MAX_CUT:],
        ]

    def _new(self, expressions: Iterable[Expression]) -> list[Region]:
        found = []
        for expression in sorted(expressions, key=lambda each: each.cost):
            self._problem.meter.spend(20)
            region = region_of(self._problem, expression)
            if region and (key := b"".join(map(fingerprint, region.grids))) not in self._seen:
                self._seen.add(key)
                found.append(region)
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
        figures = call(objects, INPUT, "figures")
        for step in STRAIGHT:
            yield call(selection.box_of, figures, call(logic.equal, call(rank_up, call(margin, figures, step)), 0))
        if self._problem.batch.values(call(objects, INPUT, "panels")):
            yield from (call(panels.panel, INPUT, index) for index in (0, -1, 1, 2))


def _outlines(problem: Problem, grid: Grid) -> set[bytes]:
    """Of each colour and of all together, with or without the outermost cells, in every turn."""
    inner = [each for each in (grid, geometry.trim(grid)) if each is not None]
    masks = [mask for each in inner for mask in (each, *(each == colour for colour in set(each.tobytes())))]
    problem.meter.spend(35 * len(masks))
    least = [outline for mask in masks if (outline := _outline(mask)) is not None]
    return {fingerprint(geometry.turn_grid(outline, turn)) for outline in least for turn in TURNS}


def _outline(cells: np.ndarray) -> Grid | None:
    """At its least scale. None for a rectangle, which says nothing."""
    box = geometry.crop((cells != 0).view(np.uint8))
    return None if box is None or box.all() else resizing.squeeze(box)


def _has_outline(found: Objects, grid: Grid, wanted: set[bytes]) -> list[bool]:
    outlines = (_outline(found.cut_out(index)) for index in range(found.count * (found.count <= _MAX_OUTLINES)))
    pairs = zip(outlines, _has_size(found, grid), strict=False)
    return [not is_sized and outline is not None and fingerprint(outline) in wanted for outline, is_sized in pairs]


def _is_likest(found: Objects, grid: Grid, wanted: set[bytes]) -> list[bool]:
    sized = _has_size(found, grid)
    if not 1 < sum(sized) <= _MAX_OUTLINES or grid.size < _LEAST_COMPARED:
        return sized
    scores = [_likeness(found.grid[found.box(index)], grid) if each else -1 for index, each in enumerate(sized)]
    return [score == max(scores) for score in scores]


def _likeness(patch: Grid, grid: Grid) -> int:
    """The cells that agree after the best recolouring, one way and the other. Those that agree as they are break
    a tie."""
    inner = patch if patch.shape == grid.shape else patch[1:-1, 1:-1]
    counts = np.bincount((inner * COLOURS + grid).ravel(), minlength=COLOURS**2).reshape(-1, COLOURS)
    return int(4 * (counts.max(axis=0).sum() + counts.max(axis=1).sum()) + counts.trace())


def _has_size(found: Objects, grid: Grid) -> list[bool]:
    sizes = [[side + border for side in grid.shape] for border in (0, 2)]
    return [size in sizes for size in (found.table[2:4] - found.table[:2]).T.tolist()]


def places_of(problem: Problem, part: Grid, grid: Grid) -> list[tuple[int, int]]:
    spare = max(0, len(grid) - len(part) + 1) * max(0, grid.shape[1] - part.shape[1] + 1)
    problem.meter.spend(8 + spare / 40)
    return [(y, x) for y, x in windows.places(part, grid).tolist()] if spare else []
