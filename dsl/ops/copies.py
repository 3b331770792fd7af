"""Copies that an object draws: of itself elsewhere, or of another object on itself."""

from __future__ import annotations

import numpy as np

from dsl.kernels import helper, kernel
from dsl.language.expression import Family
from dsl.language.types import MARGIN, one_of
from dsl.language.values import Field, Grid, Partners, Steps
from dsl.ops.marks import CELL, Marks, mark, marks_in, new_buffer
from dsl.perception.objects import BOTTOM, LEFT, MAIN, RIGHT, TOP, Objects, Table

operation = Family("copies").operation

# The kernel is given a part's place in this list. Contents are mirrored along the way to the partner.
FITTED_PARTS = ("body", "contents", "mirrored_contents")
_BODY, _, _MIRRORED_CONTENTS = range(len(FITTED_PARTS))


@operation(cost=0.5, effort=9, overhead=7)
def moved(found: Objects, moves: Steps) -> Marks:
    """Each object after its move."""
    return Marks(found.grid, _placed(found.grid, found.labels, found.table, moves, 0 * moves, 1))


@operation(cost=1.0)
def mirrored(found: Objects, moves: Steps) -> Marks:
    """Each object after its move, flipped along the way that it went."""
    return Marks(found.grid, _placed(found.grid, found.labels, found.table, moves, moves, 1))


@operation(cost=1.0, effort=9, overhead=6)
def flipped(found: Objects, steps: Steps) -> Marks:
    """Each object flipped in its box along its step."""
    return Marks(found.grid, _placed(found.grid, found.labels, found.table, 0 * steps, steps, 1))


@operation(cost=1.0, effort=40, overhead=6)
def repeated(found: Objects, moves: Steps) -> Marks:
    """Each object after its move, again and again to the grid's edge."""
    return Marks(
        found.grid, _placed(found.grid, found.labels, found.table, moves, 0 * moves, max(found.grid.shape))
    )


@kernel
def _placed(grid: Grid, labels: Field, table: Table, moves: Steps, flips: Steps, copies: int) -> Table:
    buffer = new_buffer()
    for y in range(len(grid)):
        for x in range(grid.shape[1]):
            label = labels[y, x]
            if label >= 0:
                ny = table[TOP, label] + table[BOTTOM, label] - 1 - y if flips[label, 0] else y
                nx = table[LEFT, label] + table[RIGHT, label] - 1 - x if flips[label, 1] else x
                for copy in range(1, 1 + (copies if moves[label, 0] or moves[label, 1] else 1)):
                    mark(buffer, grid, label, ny + copy * moves[label, 0], nx + copy * moves[label, 1], grid[y, x])
    return marks_in(buffer)


@operation(cost=1.0, overhead=6, accepts={"anchor": one_of(("centre", "corner"))})
def copy_of(found: Objects, partners: Partners, anchor: str) -> Marks:
    """Each object's partner, drawn on it: centre on centre, or corner on corner."""
    return Marks(found.grid, _copy_of(found.grid, found.labels, found.table, partners, anchor == "centre"))


@kernel
def _copy_of(grid: Grid, labels: Field, table: Table, partners: Partners, centred: bool) -> Table:
    buffer = new_buffer()
    for label, other in enumerate(partners):
        apart = table[:4, label] - table[:4, other]
        dy, dx = (
            (apart[TOP] + apart[BOTTOM if centred else TOP]) // 2,
            (apart[LEFT] + apart[RIGHT if centred else LEFT]) // 2,
        )
        for y in range(table[TOP, other], table[BOTTOM, other] if other >= 0 else 0):
            for x in range(table[LEFT, other], table[RIGHT, other]):
                if labels[y, x] == other and grid[y, x]:
                    mark(buffer, grid, label, y + dy, x + dx, grid[y, x])
    return marks_in(buffer)


@operation(cost=0.3, effort=14, overhead=7)
def relocated(found: Objects, moves: Steps) -> Marks:
    """Each object that has a move, gone from its place and drawn after the move."""
    return Marks(found.grid, _relocated(found.grid, found.labels, moves))


@kernel
def _relocated(grid: Grid, labels: Field, moves: Steps) -> Table:
    buffer, taken = new_buffer(), np.zeros(grid.size, np.bool_)
    for leaving in (False, True):
        for y in range(len(grid)):
            for x in range(grid.shape[1]):
                label = labels[y, x]
                if label < 0 or not (moves[label, 0] or moves[label, 1]):
                    continue
                if not leaving:
                    mark(buffer, grid, label, y + moves[label, 0], x + moves[label, 1], grid[y, x])
                elif not taken[y * grid.shape[1] + x]:
                    mark(buffer, grid, label, y, x, 0)
        for row in range(1, 1 + buffer[0, 0]):
            taken[buffer[row, CELL]] = True
    return marks_in(buffer)


@operation(cost=1.5, effort=10, overhead=6)
def rotated(found: Objects, quarters: int) -> Marks:
    """Each object turned a quarter about its centre: clockwise for 1, the other way for 3."""
    return Marks(found.grid, _rotated(found.grid, found.labels, found.table, 2 - quarters))


@kernel
def _rotated(grid: Grid, labels: Field, table: Table, way: int) -> Table:
    buffer = new_buffer()
    for y in range(len(grid)):
        for x in range(grid.shape[1]):
            label = labels[y, x]
            if label >= 0:
                # Twice the centre's place, which may lie between cells.
                down = table[TOP, label] + table[BOTTOM, label] - 1
                across = table[LEFT, label] + table[RIGHT, label] - 1
                ny, nx = down + way * (2 * x - across), across - way * (2 * y - down)
                mark(buffer, grid, label, ny // 2, nx // 2, grid[y, x])
    return marks_in(buffer)


@operation(cost=1.5, effort=30, overhead=6)
def echoed(found: Objects, partners: Partners) -> Marks:
    """Each object's partner, repeated through the object and on to the grid's edge, as far apart as those two."""
    return Marks(found.grid, _echoed(found.grid, found.labels, found.table, partners))


@kernel
def _echoed(grid: Grid, labels: Field, table: Table, partners: Partners) -> Table:
    buffer, move = new_buffer(), np.zeros(2, np.int32)
    for label, other in enumerate(partners):
        for axis in range(2):
            start = table[TOP + axis, label] - table[TOP + axis, other]
            end = table[BOTTOM + axis, label] - table[BOTTOM + axis, other]
            is_after = table[TOP + axis, label] >= table[BOTTOM + axis, other]
            move[axis] = start if is_after else end * (table[BOTTOM + axis, label] <= table[TOP + axis, other])
        for copy in range(1, max(grid.shape) // max(abs(move[0]), abs(move[1]), 1) + 1):
            for y in range(table[TOP, other], table[BOTTOM, other] if other >= 0 and move.any() else 0):
                for x in range(table[LEFT, other], table[RIGHT, other]):
                    if labels[y, x] == other:
                        mark(buffer, grid, label, y + copy * move[0], x + copy * move[1], grid[y, x])
    return marks_in(buffer)


@operation(cost=1.5, effort=15, overhead=6, accepts={"margin": MARGIN})
def stretched_onto(found: Objects, partners: Partners, margin: int) -> Marks:
    """Each object's partner, enlarged or reduced to the object's box less a margin."""
    return Marks(found.grid, _stretched_onto(found.grid, found.table, partners, margin))


@kernel
def _stretched_onto(grid: Grid, table: Table, partners: Partners, margin: int) -> Table:
    buffer = new_buffer()
    for label, other in enumerate(partners):
        (top, left, bottom, right), template = table[:4, label], table[:, other]
        height, width = bottom - top - 2 * margin, right - left - 2 * margin
        for row in range(height if other >= 0 else 0):
            for column in range(width):
                y = template[TOP] + (2 * row + 1) * (template[BOTTOM] - template[TOP]) // (2 * height)
                x = template[LEFT] + (2 * column + 1) * (template[RIGHT] - template[LEFT]) // (2 * width)
                mark(buffer, grid, label, top + margin + row, left + margin + column, grid[y, x])
    return marks_in(buffer)


@operation(cost=1.5, effort=15, overhead=6, accepts={"part": one_of(FITTED_PARTS), "margin": MARGIN})
def refitted(found: Objects, partners: Partners, part: str, margin: int) -> Marks:
    """Each object's partner, or what else is in the partner's box, fitted to the object's box less a margin. Cells
    keep their distance from the nearer side, and whatever crosses the middle is drawn out or cut short."""
    how = FITTED_PARTS.index(part), margin
    return Marks(found.grid, _refitted(found.grid, found.labels, found.table, partners, *how))


@helper
def _sources(place: int, length: int, start: int, end: int) -> tuple[int, int]:
    """The one or two lines, between `start` and `end`, that this line of so many comes from."""
    if min(place, length - 1 - place) >= (end - start) // 2:
        return (start + end - 1) // 2, (start + end) // 2
    line = start + place if 2 * place < length else end - length + place
    return line, line


@kernel
def _refitted(grid: Grid, labels: Field, table: Table, partners: Partners, part: int, margin: int) -> Table:
    buffer = new_buffer()
    for label, other in enumerate(partners):
        own, its = table[:, label], table[:, other]
        height, width = own[BOTTOM] - own[TOP] - 2 * margin, own[RIGHT] - own[LEFT] - 2 * margin
        mirrors = part == _MIRRORED_CONTENTS
        flips_rows = mirrors and max(own[TOP], its[TOP]) >= min(own[BOTTOM], its[BOTTOM])
        flips_columns = mirrors and max(own[LEFT], its[LEFT]) >= min(own[RIGHT], its[RIGHT])
        for row in range(height if other >= 0 else 0):
            y, next_y = _sources(height - 1 - row if flips_rows else row, height, its[TOP], its[BOTTOM])
            for column in range(width):
                x, next_x = _sources(width - 1 - column if flips_columns else column, width, its[LEFT], its[RIGHT])
                colour = grid[y, x]
                is_part = labels[y, x] == other if part == _BODY else colour != its[MAIN]
                if is_part and 0 != colour == grid[next_y, x] == grid[y, next_x] == grid[next_y, next_x]:
                    mark(buffer, grid, label, own[TOP] + margin + row, own[LEFT] + margin + column, colour)
    return marks_in(buffer)
