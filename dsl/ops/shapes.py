"""Shapes that an object draws in and about itself."""

from __future__ import annotations

import numpy as np

from dsl.kernels import helper, kernel
from dsl.language.expression import operation
from dsl.language.values import Field, Grid, Numbers
from dsl.ops.marks import Marks, belongs, mark, marks_on, new_sheet
from dsl.perception.objects import BOTTOM, LEFT, MAIN, RIGHT, TOP, Objects, Table

# In the order of the tests in `_shape`: first those that look at each cell's surroundings.
_BY_WALLS = ("hollows", "bays")
_BY_NEIGHBOURS = ("halo", "side_halo", "core", "rim")
_BY_BOX = ("box", "frame", "wide_frame", "box_edge", "inside", "centre", "cross", "corners", "outer_corners")
_ORDER = (*_BY_WALLS, *_BY_NEIGHBOURS, *_BY_BOX, "body", "odd_cells", "main_cells")
SHAPES = ("body", *(name for name in _ORDER if name != "body"))


@operation(cost=0.5, effort=45, overhead=6)
def shape(found: Objects, name: str) -> Marks:
    """A shape in or about each object, in its colour."""
    reach = max(found.grid.shape) if name in _BY_WALLS else int(name in _BY_NEIGHBOURS)
    return Marks(found.grid, _shape(found.grid, found.labels, found.table, _ORDER.index(name), reach))


@helper
def _in_sight(labels: Field, label: int, y: int, x: int, reach: int) -> tuple[int, int]:
    """In how many straight directions the object is within reach, and in how many diagonal ones it is next."""
    sides = corners = 0
    for dy, dx in ((-1, 0), (0, 1), (1, 0), (0, -1)):
        distance = 1
        while distance < reach and not belongs(labels, y + distance * dy, x + distance * dx, label):
            distance += 1
        sides += belongs(labels, y + distance * dy, x + distance * dx, label)
        corners += belongs(labels, y + dy + dx, x + dx - dy, label)
    return sides, corners


@helper
def is_midway(box: Numbers, y: int, x: int) -> tuple[bool, bool]:
    """Whether the cell is in a middle row of the box, and in a middle column."""
    return abs(2 * y + 1 - box[TOP] - box[BOTTOM]) <= 1, abs(2 * x + 1 - box[LEFT] - box[RIGHT]) <= 1


@kernel
def _shape(grid: Grid, labels: Field, table: Table, kind: int, reach: int) -> Table:
    sheet = new_sheet()
    for label in range(table.shape[1]):
        top, left, bottom, right = table[:4, label]
        span = min(reach, max(bottom - top, right - left))
        for y in range(max(0, top - 2), min(len(grid), bottom + 2)):
            for x in range(max(0, left - 2), min(grid.shape[1], right + 2)):
                member, odd = labels[y, x] == label, grid[y, x] != table[MAIN, label]
                sides, corners = _in_sight(labels, label, y, x, span) if span else (0, 0)
                down, across = min(y - top, bottom - 1 - y), min(x - left, right - 1 - x)
                depth, (mid_row, mid_column) = min(down, across), is_midway(table[:, label], y, x)
                tests = (
                    not member and sides == 4,
                    not member and sides >= 3,
                    not member and sides + corners > 0,
                    not member and sides > 0,
                    member and sides + corners == 8,
                    member and sides + corners < 8,
                    depth >= 0,
                    depth == -1,
                    depth == -2,
                    depth == 0,
                    depth > 0,
                    mid_row and mid_column,
                    depth >= 0 and (mid_row or mid_column),
                    down == across == 0,
                    down == across == -1,
                    member,
                    member and odd,
                    member and not odd,
                )
                if tests[kind]:
                    mark(sheet, grid, label, y, x, table[MAIN, label])
    return marks_on(sheet)


@operation(cost=1.0, effort=20, overhead=65)
def stamp(found: Objects, pattern: str) -> Marks:
    """The pattern, centred on each object. A digit is a colour, `x` the object's own, and a dot is nothing."""
    lines = pattern.split(";")
    letters = np.frombuffer("".join(lines).encode(), np.uint8).reshape(len(lines), -1).astype(np.int32)
    dy, dx = (letters != ord(".")).nonzero()
    rows, columns = found.centres()[:, :, np.newaxis]
    y, x = rows + dy - len(letters) // 2, columns + dx - letters.shape[1] // 2
    inks = np.where(letters[dy, dx] == ord("x"), found.row(MAIN)[:, np.newaxis], letters[dy, dx] - ord("0"))
    height, width = found.grid.shape
    inside = (y >= 0) & (y < height) & (x >= 0) & (x < width)
    table = np.stack([inside.nonzero()[0], (y * width + x)[inside], inks[inside]], axis=1)
    return Marks(found.grid, table.astype(np.int32))


@operation(cost=1.0)
def grown(found: Objects, margins: Numbers, corners: str) -> Marks:
    """The cells within each object's margin of its box, `with` or `without` the corners."""
    return Marks(found.grid, _grown(found.grid, found.table, margins, corners == "with"))


@kernel
def _grown(grid: Grid, table: Table, margins: Numbers, corners: bool) -> Table:
    sheet = new_sheet()
    for label, margin in enumerate(margins):
        top, left, bottom, right = table[:4, label]
        for y in range(max(0, top - margin), min(len(grid), bottom + margin)):
            for x in range(max(0, left - margin), min(grid.shape[1], right + margin)):
                level, plumb = top <= y < bottom, left <= x < right
                if level != plumb or (corners and not level):
                    mark(sheet, grid, label, y, x, table[MAIN, label])
    return marks_on(sheet)
