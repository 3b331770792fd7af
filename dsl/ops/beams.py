"""Lines that an object draws: rays, and paths to another object."""

from __future__ import annotations

import numpy as np

from dsl.kernels import helper, kernel
from dsl.language.expression import Family
from dsl.language.types import one_of
from dsl.language.values import Field, Grid, Partners, Steps
from dsl.ops.marks import CELL, Marks, belongs, mark, marks_in, new_buffer
from dsl.ops.shapes import is_midway
from dsl.perception.objects import BOTTOM, LEFT, MAIN, RIGHT, TOP, Objects, Table

operation = Family("beams").operation

# Kernels are given a choice's place in its list.
ORIGINS = ("body", "tip", "centre", "odd_cells", "corner")
_BODY = ORIGINS.index("body")
_TIP = ORIGINS.index("tip")
_CENTRE = ORIGINS.index("centre")
_ODD_CELLS = ORIGINS.index("odd_cells")
ENDINGS = ("edge", "blocked", "hit", "bouncing", "alike", "turning_left", "turning_right", "sidestepping")
_EDGE = ENDINGS.index("edge")
_HIT = ENDINGS.index("hit")
_BOUNCING = ENDINGS.index("bouncing")
_ALIKE = ENDINGS.index("alike")
_TURNING_LEFT = ENDINGS.index("turning_left")
_TURNING_RIGHT = ENDINGS.index("turning_right")
_SIDESTEPPING = ENDINGS.index("sidestepping")
# The quarter turns from one ray to the next.
FANS = {"one": 4, "both": 2, "four": 1}
ROUTES = ("direct", "across_first", "upright_first", "box")
_ACROSS_FIRST = ROUTES.index("across_first")
_UPRIGHT_FIRST = ROUTES.index("upright_first")
_BOX = ROUTES.index("box")


@operation(cost=0.0, effort=20, accepts={"origin": one_of(ORIGINS), "ending": one_of(ENDINGS), "fan": one_of(FANS)})
def beam(found: Objects, steps: Steps, origin: str, ending: str, fan: str) -> Marks:
    """Rays from each object: one, both ways or four. `hit` and `alike` keep only those that reach something."""
    choices = ORIGINS.index(origin), ENDINGS.index(ending), FANS[fan]
    extents = np.array([[*found.grid.shape, found.count]], np.int32)
    return Marks(found.grid, all_beams(found.grid, found.labels, extents, found.table, steps, *choices))


@kernel
def all_beams(
    grids: Grid, labels: Field, extents: Table, table: Table, steps: Steps, origin: int, ending: int, fan: int
) -> Table:
    """In grids that lie one below another, with objects and cells numbered through them all. `extents` has each
    one's height and width, and where its objects end."""
    buffer, top, first_cell, first = new_buffer(), 0, 0, 0
    for index in range(len(extents)):
        bottom, width, marks_before = top + extents[index, 0], extents[index, 1], buffer[0, 0]
        objects, how = (first, int(extents[index, 2])), (origin, ending, fan)
        _beams(buffer, grids[top:bottom, :width], labels[top:bottom, :width], table, steps, objects, how)
        for row in range(marks_before + 1, buffer[0, 0] + 1):
            buffer[row, CELL] += first_cell
        top, first_cell, first = bottom, first_cell + (bottom - top) * width, objects[1]
    return marks_in(buffer)


@helper
def _beams(
    buffer: Table,
    grid: Grid,
    labels: Field,
    table: Table,
    steps: Steps,
    objects: tuple[int, int],
    how: tuple[int, int, int],
) -> None:
    origin, ending, fan = how
    for label in range(objects[0], objects[1]):
        top, left, bottom, right = table[TOP, label], table[LEFT, label], table[BOTTOM, label], table[RIGHT, label]
        dy, dx = steps[label, 0], steps[label, 1]
        for _ in range(4 // fan if dy or dx else 0):
            farthest = -grid.size
            for y in range(top, bottom):
                for x in range(left, right):
                    farthest = max(farthest, y * dy + x * dx) if labels[y, x] == label else farthest
            for y in range(top, bottom):
                for x in range(left, right):
                    member = labels[y, x] == label
                    if origin == _BODY:
                        starts = member and not belongs(labels, y + dy, x + dx, label)
                    elif origin == _TIP:
                        starts = member and y * dy + x * dx == farthest
                    elif origin == _CENTRE:
                        starts = is_midway(table[:, label], y, x) == (True, True)
                    elif origin == _ODD_CELLS:
                        starts = member and grid[y, x] != table[MAIN, label]
                    else:
                        end_row = (y == top and dy <= 0) or (y == bottom - 1 and dy >= 0)
                        starts = end_row and ((x == left and dx <= 0) or (x == right - 1 and dx >= 0))
                    if starts:
                        colour = grid[y, x] if member else table[MAIN, label]
                        if ending not in (_TURNING_LEFT, _TURNING_RIGHT, _SIDESTEPPING):
                            _ray(buffer, grid, labels, label, (y, x, dy, dx), ending, colour)
                        else:
                            _turning_ray(buffer, grid, labels, label, (y, x, dy, dx), ending, colour)
            dy, dx = (dx, -dy) if fan == 1 else (-dy, -dx)


@helper
def _ray(
    buffer: Table, grid: Grid, labels: Field, label: int, start: tuple[int, int, int, int], ending: int, colour: int
) -> None:
    (height, width), (y, x, dy, dx), marks_before = grid.shape, start, buffer[0, 0]
    # A bouncing ray may never leave the grid. This bound was chosen by hand, not measured.
    for _ in range(2 * max(height, width)):
        if ending == _BOUNCING and dy and dx:
            # It turns at what blocks it, and at the grid's longer edges.
            turn_y = _blocks(grid, labels, label, y + dy, x) if 0 <= y + dy < height else width > height
            turn_x = _blocks(grid, labels, label, y, x + dx) if 0 <= x + dx < width else height > width
            dy, dx = -dy if turn_y else dy, -dx if turn_x else dx
        y, x = y + dy, x + dx
        if not (0 <= y < height and 0 <= x < width):
            if ending in (_HIT, _ALIKE):
                buffer[0, 0] = marks_before
            return
        if ending != _EDGE and _blocks(grid, labels, label, y, x) and (ending != _ALIKE or grid[y, x] == colour):
            return
        if labels[y, x] != label:
            mark(buffer, grid, label, y, x, colour)


@helper
def _turning_ray(
    buffer: Table, grid: Grid, labels: Field, label: int, start: tuple[int, int, int, int], ending: int, colour: int
) -> None:
    """A sidestep is to the right or downwards, where that is free."""
    (height, width), (y, x, dy, dx) = grid.shape, start
    # A turning ray may circle for ever. This bound was chosen by hand, not measured.
    for _ in range(3 * (height + width)):
        if not (0 <= y + dy < height and 0 <= x + dx < width):
            return
        step_y, step_x = dy, dx
        if _blocks(grid, labels, label, y + dy, x + dx):
            step_y, step_x = (-dx, dy) if ending == _TURNING_LEFT else (dx, -dy)
            if ending == _SIDESTEPPING:
                step_y, step_x = abs(dx), abs(dy)
            else:
                dy, dx = step_y, step_x
        y, x = y + step_y, x + step_x
        if not (0 <= y < height and 0 <= x < width) or _blocks(grid, labels, label, y, x):
            return
        if labels[y, x] != label:
            mark(buffer, grid, label, y, x, colour)


@helper
def _blocks(grid: Grid, labels: Field, label: int, y: int, x: int) -> bool:
    return grid[y, x] != 0 and labels[y, x] != label


@operation(cost=1.0, overhead=10, accepts={"route": one_of(ROUTES)})
def link(found: Objects, partners: Partners, route: str) -> Marks:
    """A path from each object's centre to its partner's: direct, with one bend, or the box that they span."""
    return Marks(found.grid, _link(found.grid, found.table, found.centres(), partners, ROUTES.index(route)))


@kernel
def _link(grid: Grid, table: Table, centres: Table, partners: Partners, route: int) -> Table:
    buffer = new_buffer()
    for label, other in enumerate(partners):
        (y, x), (end_y, end_x) = centres[:, label], centres[:, other]
        if other >= 0 and route == _BOX:
            for inner_y in range(min(y, end_y), max(y, end_y) + 1):
                for inner_x in range(min(x, end_x), max(x, end_x) + 1):
                    mark(buffer, grid, label, inner_y, inner_x, table[MAIN, label])
        while other >= 0 and route != _BOX and (y != end_y or x != end_x):
            dy, dx = np.sign(end_y - y), np.sign(end_x - x)
            y, x = y + dy * (route != _ACROSS_FIRST or not dx), x + dx * (route != _UPRIGHT_FIRST or not dy)
            mark(buffer, grid, label, y, x, table[MAIN, label])
    return marks_in(buffer)
