"""Panels, or other boxes of one kind, that take after each other.

A partner says which other box to look at, and `counterpart` gives what that box shows at each cell's own place.
"""

from __future__ import annotations

import numpy as np

from dsl.kernels import helper, kernel
from dsl.language.expression import Family
from dsl.language.types import between, one_of
from dsl.language.values import CLEAR, DOWN, RIGHT, Colours, Direction, Field, Grid, Layer, Numbers, Partners
from dsl.ops.selection import bands
from dsl.perception.objects import BOTTOM, LEFT, MAIN, ODD_CELLS, TOP, Objects, Table
from dsl.perception.objects import RIGHT as RIGHT_EDGE

operation = Family("counterparts").operation

WAYS = ("next", "marked", "last", "round", "mirrored")
SHOWN = ("all", "odd_cells")
FITS = ("scaled", "edges")
_NEXT, _MARKED, _LAST, _ROUND, _MIRRORED = range(len(WAYS))


@operation(
    cost=-1.0, effort=12, counted=3, accepts={"turn": between(0, 7), "shown": one_of(SHOWN), "fit": one_of(FITS)}
)
def counterpart(found: Objects, partners: Partners, turn: int, shown: str, fit: str) -> Layer:
    """For each cell of an object, the colour at its place in the partner's box after this turn. A box of another
    size is `scaled`, or keeps its `edges` and stretches its middle."""
    return _counterpart(found.grid, found.labels, found.table, partners, turn, shown != "all", fit != "scaled")


@helper
def _place(at: int, own: int, other: int, keeps_edges: bool) -> int:
    if not keeps_edges:
        return (2 * at + 1) * other // (2 * own)
    return min(at, other // 2) if 2 * at < own else max(other - own + at, other // 2)


@kernel
def _counterpart(
    grid: Grid, labels: Field, table: Table, partners: Partners, turn: int, only_odd: bool, keeps_edges: bool
) -> Layer:
    result = np.full(grid.shape, CLEAR, np.uint8)
    for y in range(grid.shape[0]):
        for x in range(grid.shape[1]):
            own = labels[y, x]
            if own < 0 or not 0 <= partners[own] < len(partners):
                continue
            other = partners[own]
            height, width = table[BOTTOM, own] - table[TOP, own], table[RIGHT_EDGE, own] - table[LEFT, own]
            dy = table[BOTTOM, own] - 1 - y if turn & 2 else y - table[TOP, own]
            dx = table[RIGHT_EDGE, own] - 1 - x if turn & 1 else x - table[LEFT, own]
            # An object's cells may have been spread beyond its box.
            if not (0 <= dy < height and 0 <= dx < width and table[BOTTOM, other]):
                continue
            if turn & 4:
                dy, dx, height, width = dx, dy, width, height
            dy = _place(dy, height, table[BOTTOM, other] - table[TOP, other], keeps_edges)
            dx = _place(dx, width, table[RIGHT_EDGE, other] - table[LEFT, other], keeps_edges)
            colour = grid[table[TOP, other] + dy, table[LEFT, other] + dx]
            if not (only_odd and (colour == 0 or colour == table[MAIN, other])):
                result[y, x] = colour
    return result


@operation(cost=0.3, overhead=16, accepts={"way": one_of(WAYS)})
def in_table_beside(found: Objects, step: Direction, way: str) -> Partners:
    """In the objects' rows and columns, this way: the `next`, the next that is `marked` with odd cells, the `last`,
    the next going `round`, or the one at the `mirrored` place."""
    places = np.array([bands(found, DOWN), bands(found, RIGHT)], np.int32).reshape(2, -1)
    return _beside(places, found.row(ODD_CELLS), int(np.sign(step.dy)), int(np.sign(step.dx)), WAYS.index(way))


@kernel
def _beside(places: Table, odd_cells: Numbers, dy: int, dx: int, way: int) -> Partners:
    result, height, width = np.full(len(odd_cells), -1, np.int32), 0, 0
    for own in range(len(result)):
        height, width = max(height, places[0, own] + 1), max(width, places[1, own] + 1)
    at = np.full((height, width), -1, np.int32)
    for own in range(len(result)):
        at[places[0, own], places[1, own]] = own
    for own in range(len(result)):
        y, x = places[0, own] + dy, places[1, own] + dx
        if way == _ROUND:
            result[own] = at[y % height, x % width]
        elif way == _MIRRORED:
            result[own] = at[height - 1 - y + dy if dy else y, width - 1 - x + dx if dx else x]
        else:
            while (dy or dx) and 0 <= y < height and 0 <= x < width and (result[own] < 0 or way == _LAST):
                if at[y, x] >= 0 and (way != _MARKED or odd_cells[at[y, x]]):
                    result[own] = at[y, x]
                y, x = y + dy, x + dx
    return result


@operation(cost=0.3, overhead=9)
def greatest_among(numbers: Numbers, *groups: Numbers) -> Partners | None:
    """For each object, the first with the greatest number among those whose other values are all its own."""
    if not len(numbers) or any(len(group) != len(numbers) for group in groups):
        return None
    table = np.tile(numbers.astype(np.int64), (len(numbers), 1))
    for group in groups:
        table[group[:, np.newaxis] != group] = -(2**32)
    return table.argmax(axis=1).astype(np.int32)


@operation(cost=0.7, overhead=8)
def sorted_into(slots: Numbers, numbers: Numbers) -> Partners | None:
    """For each object, the one whose rank in the numbers is its own rank in the slots."""
    if len(slots) != len(numbers):
        return None
    return numbers.argsort(kind="stable").astype(np.int32).take(slots.argsort(kind="stable").argsort())


@operation(cost=1.5, overhead=30)
def mapped_by(found: Objects, partners: Partners) -> Colours:
    """For each object, the colour in its partner's box at its own row and column among the objects."""
    top, left, bottom, right = found.table[:4].take(partners, axis=1, mode="clip")
    y, x = top + np.array(bands(found, DOWN), np.int32), left + np.array(bands(found, RIGHT), np.int32)
    colours = found.grid.take(y * found.grid.shape[1] + x, mode="clip")
    return np.where((partners >= 0) & (y < bottom) & (x < right), colours, CLEAR).astype(np.int32)


@operation(cost=1.0, effort=20, overhead=8)
def block_place(found: Objects) -> Field:
    """Like `place`, but rows or columns of a box that have its main colour in the same cells count as one."""
    return _block_place(found.grid, found.labels, found.table)


@kernel
def _block_place(grid: Grid, labels: Field, table: Table) -> Field:
    result, columns = np.full(grid.shape, -1, np.int32), np.zeros(grid.shape[1], np.int32)
    for own in range(table.shape[1]):
        top, left, bottom, right = table[TOP, own], table[LEFT, own], table[BOTTOM, own], table[RIGHT_EDGE, own]
        main, row, column = table[MAIN, own], 0, 0
        for x in range(left, right):
            differs = False
            for y in range(top, bottom if x > left else top):
                differs |= (grid[y, x] == main) != (grid[y, x - 1] == main)
            column = columns[x] = column + differs
        for y in range(top, bottom):
            differs = False
            for x in range(left, right if y > top else left):
                differs |= (grid[y, x] == main) != (grid[y - 1, x] == main)
            row += differs
            for x in range(left, right):
                if labels[y, x] == own:
                    result[y, x] = row * grid.shape[1] + columns[x]
    return result
