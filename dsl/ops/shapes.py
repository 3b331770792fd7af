"""Shapes that an object draws in and about itself."""

from __future__ import annotations

import numpy as np

from dsl.kernels import helper, kernel
from dsl.language.expression import Family
from dsl.language.types import one_of, rows_of
from dsl.language.values import Field, Grid, Numbers
from dsl.ops.marks import Marks, belongs, mark, marks_in, new_buffer
from dsl.perception.objects import BOTTOM, LEFT, MAIN, RIGHT, TOP, Objects, Table

operation = Family("shapes").operation

# In the order in which they are searched. The kernel is given a shape's place here.
SHAPES = (
    "body",
    "hollows",
    "bays",
    "halo",
    "side_halo",
    "core",
    "rim",
    "box",
    "frame",
    "wide_frame",
    "box_edge",
    "inside",
    "centre",
    "cross",
    "corners",
    "outer_corners",
    "odd_cells",
    "main_cells",
)
_BODY = SHAPES.index("body")
_HOLLOWS = SHAPES.index("hollows")
_BAYS = SHAPES.index("bays")
_HALO = SHAPES.index("halo")
_SIDE_HALO = SHAPES.index("side_halo")
_CORE = SHAPES.index("core")
_RIM = SHAPES.index("rim")
_BOX = SHAPES.index("box")
_FRAME = SHAPES.index("frame")
_WIDE_FRAME = SHAPES.index("wide_frame")
_BOX_EDGE = SHAPES.index("box_edge")
_INSIDE = SHAPES.index("inside")
_CENTRE = SHAPES.index("centre")
_CROSS = SHAPES.index("cross")
_CORNERS = SHAPES.index("corners")
_OUTER_CORNERS = SHAPES.index("outer_corners")
_ODD_CELLS = SHAPES.index("odd_cells")
# These depend on where the object lies from each cell: anywhere in line with it, or next to it.
_BY_WALLS = ("hollows", "bays")
_BY_NEIGHBOURS = ("halo", "side_halo", "core", "rim")


@operation(cost=0.5, effort=22, overhead=5, accepts={"name": one_of(SHAPES)})
def shape(found: Objects, name: str) -> Marks:
    """A shape in or about each object, in its colour."""
    reach = max(found.grid.shape) if name in _BY_WALLS else int(name in _BY_NEIGHBOURS)
    return Marks(found.grid, _shape(found.grid, found.labels, found.table, SHAPES.index(name), reach))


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


@helper
def _by_surroundings(kind: int, member: bool, sides: int, corners: int) -> bool:
    """Whether a cell is in the shape, given what `_in_sight` says of it."""
    if kind == _HOLLOWS:
        return not member and sides == 4
    if kind == _BAYS:
        return not member and sides >= 3
    if kind == _HALO:
        return not member and sides + corners > 0
    if kind == _SIDE_HALO:
        return not member and sides > 0
    if kind == _CORE:
        return member and sides + corners == 8
    return kind == _RIM and member and sides + corners < 8


@helper
def _by_place(kind: int, member: bool, odd: bool, down: int, across: int, midway: tuple[bool, bool]) -> bool:
    """Whether a cell is in the shape, given how far inside the box it lies, down and across."""
    depth, (mid_row, mid_column) = min(down, across), midway
    if kind == _BODY:
        return member
    if kind == _BOX:
        return depth >= 0
    if kind == _FRAME:
        return depth == -1
    if kind == _WIDE_FRAME:
        return depth == -2
    if kind == _BOX_EDGE:
        return depth == 0
    if kind == _INSIDE:
        return depth > 0
    if kind == _CENTRE:
        return mid_row and mid_column
    if kind == _CROSS:
        return depth >= 0 and (mid_row or mid_column)
    if kind == _CORNERS:
        return down == across == 0
    if kind == _OUTER_CORNERS:
        return down == across == -1
    return member and odd == (kind == _ODD_CELLS)


@kernel
def _shape(grid: Grid, labels: Field, table: Table, kind: int, reach: int) -> Table:
    buffer = new_buffer()
    margin = 2 if kind == _WIDE_FRAME else int(kind in (_HALO, _SIDE_HALO, _FRAME, _OUTER_CORNERS))
    for label in range(table.shape[1]):
        top, left, bottom, right = table[:4, label]
        span = min(reach, max(bottom - top, right - left))
        for y in range(max(0, top - margin), min(len(grid), bottom + margin)):
            for x in range(max(0, left - margin), min(grid.shape[1], right + margin)):
                member, odd = labels[y, x] == label, grid[y, x] != table[MAIN, label]
                if span and member != (kind in (_CORE, _RIM)):
                    continue
                if span:
                    sides, corners = _in_sight(labels, label, y, x, span)
                    is_drawn = _by_surroundings(kind, member, sides, corners)
                else:
                    down, across = min(y - top, bottom - 1 - y), min(x - left, right - 1 - x)
                    midway = abs(2 * y + 1 - top - bottom) <= 1, abs(2 * x + 1 - left - right) <= 1
                    is_drawn = _by_place(kind, member, odd, down, across, midway)
                if is_drawn:
                    mark(buffer, grid, label, y, x, table[MAIN, label])
    return marks_in(buffer)


@operation(cost=1.0, effort=20, overhead=65, accepts={"pattern": rows_of("[0-9x.]")})
def stamp(found: Objects, pattern: str) -> Marks:
    """The pattern, centred on each object. A digit is a colour, `x` the object's own, and a dot is nothing."""
    lines = pattern.split(";")
    letters = np.frombuffer("".join(lines).encode(), np.uint8).reshape(len(lines), -1).astype(np.int32)
    dy, dx = (letters != ord(".")).nonzero()
    rows, columns = found.centres()[:, :, np.newaxis]
    y, x = rows + dy - len(letters) // 2, columns + dx - letters.shape[1] // 2
    colours = np.where(letters[dy, dx] == ord("x"), found.row(MAIN)[:, np.newaxis], letters[dy, dx] - ord("0"))
    height, width = found.grid.shape
    inside = (y >= 0) & (y < height) & (x >= 0) & (x < width)
    table = np.stack([inside.nonzero()[0], (y * width + x)[inside], colours[inside]], axis=1)
    return Marks(found.grid, table.astype(np.int32))


@operation(cost=1.0, effort=25, accepts={"corners": one_of(("with", "without"))})
def grown(found: Objects, margins: Numbers, corners: str) -> Marks:
    """The cells within each object's margin of its box, `with` or `without` the corners."""
    return Marks(found.grid, _grown(found.grid, found.table, margins, corners == "with"))


@kernel
def _grown(grid: Grid, table: Table, margins: Numbers, corners: bool) -> Table:
    buffer = new_buffer()
    for label, margin in enumerate(margins):
        top, left, bottom, right = table[:4, label]
        for y in range(max(0, top - margin), min(len(grid), bottom + margin)):
            for x in range(max(0, left - margin), min(grid.shape[1], right + margin)):
                level, plumb = top <= y < bottom, left <= x < right
                if level != plumb or (corners and not level):
                    mark(buffer, grid, label, y, x, table[MAIN, label])
    return marks_in(buffer)
