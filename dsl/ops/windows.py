"""Some of a grid's rows and columns: between computed edges, where there are marks, or one for each zone."""

from __future__ import annotations

import numpy as np

from dsl.grid import MAX_SIDE
from dsl.kernels import helper, kernel
from dsl.language.expression import Family
from dsl.language.types import matching, one_of
from dsl.language.values import CLEAR, Choice, Grid, Numbers, Straight
from dsl.perception import objects as rows
from dsl.perception.objects import Objects, Table

operation = Family("windows").operation

LINES_KEPT = ("marked", "unmarked", "all")
_COPIES = matching("[0-9]*:[0-9]+:[0-9]*")


@operation(cost=0.0, overhead=7)
def edge(found: Objects, choice: Choice, step: Straight) -> int | None:
    """The rows or columns from the grid's top or left to this side of the box around the chosen objects."""
    if not choice.any():
        return None
    if step.dy + step.dx < 0:
        return int(found.row(rows.TOP if step.dy else rows.LEFT)[choice].min())
    return int(found.row(rows.BOTTOM if step.dy else rows.RIGHT)[choice].max())


@operation(cost=0.5)
def window(grid: Grid, top: int, left: int, bottom: int, right: int) -> Grid | None:
    """The cells between these edges. A window that is partly off the grid is cut there."""
    result = grid[max(0, top) : max(0, bottom), max(0, left) : max(0, right)]
    return result if result.size else None


@operation(cost=0.5, effort=10, overhead=6)
def window_of(grid: Grid, original: Grid, part: Grid) -> Grid | None:
    """What the grid has at the first place where the original has this part."""
    corners = places(part, original)[:1].tolist() if grid.shape == original.shape else []
    return next((grid[y : y + len(part), x : x + part.shape[1]] for y, x in corners), None)


@operation(cost=1.0, effort=14, overhead=17)
def rolled(grid: Grid, down: int, across: int) -> Grid:
    """Like `roll`, by so many rows and columns."""
    return np.roll(grid, (down, across), (0, 1))


@operation(cost=0.5, overhead=18, accepts={"down": one_of(LINES_KEPT), "across": one_of(LINES_KEPT)})
def lines_kept(grid: Grid, marks: Grid, down: str, across: str) -> Grid | None:
    """Of the rows, and of the columns: those that have marks, those that have none, or all."""
    if marks.shape != grid.shape:
        return None
    kept = [(marks.any(axis) == (which == "marked")) | (which == "all") for axis, which in ((1, down), (0, across))]
    result = grid[kept[0]][:, kept[1]]
    return result if result.size else None


@operation(cost=1.0, overhead=8, accepts={"down": _COPIES, "across": _COPIES})
def lines_repeated(grid: Grid, down: str, across: str) -> Grid | None:
    """Each row, and each column, as often as its digit says. The digits are those of the first lines, a cycle for
    the middle ones, and those of the last: `2:1:2` doubles the outermost, and `:10:` keeps every second."""
    counts = [copies(rule, side) for rule, side in zip((down, across), grid.shape, strict=True)]
    if not all(0 < sum(each) <= MAX_SIDE for each in counts):
        return None
    return grid.repeat(counts[0], 0).repeat(counts[1], 1)


def copies(rule: str, side: int) -> list[int]:
    """Of each line. There are none if the lines are fewer than the rule's first and last."""
    first, cycle, last = rule.split(":")
    middle = side - len(first) - len(last)
    return list(map(int, first + (cycle * middle)[:middle] + last)) if middle >= 0 else []


@operation(cost=2.0, effort=500, overhead=10)
def zones(grid: Grid) -> Grid:
    """A cell for each block of a table of uneven, noisy blocks. Blank cells count for nothing."""
    return _zones(grid)


@helper
def _merging_cost(first: Numbers, second: Numbers) -> int:
    """How many more cells are unlike their block's commonest colour, if two blocks become one."""
    one = other = both = 0
    for colour in range(1, CLEAR):
        one, other = max(one, first[colour]), max(other, second[colour])
        both = max(both, first[colour] + second[colour])
    return one + other - both


@kernel
def _zones(grid: Grid) -> Grid:
    """Merges the two neighbouring bands that differ least, while that loses less than a cell for each block."""
    height, width = grid.shape
    counts = np.zeros((height, width, CLEAR + 1), np.int32)
    for y in range(height):
        for x in range(width):
            counts[y, x, grid[y, x]] = 1
    while True:
        least, axis, at = 1.0, -1, 0
        for y in range(height - 1):
            loss = 0
            for x in range(width):
                loss += _merging_cost(counts[y, x], counts[y + 1, x])
            if loss / width < least:
                least, axis, at = loss / width, 0, y
        for x in range(width - 1):
            loss = 0
            for y in range(height):
                loss += _merging_cost(counts[y, x], counts[y, x + 1])
            if loss / height < least:
                least, axis, at = loss / height, 1, x
        if axis < 0:
            break
        down, across = 1 - axis, axis
        height, width = height - down, width - across
        for y in range(at * down, height):
            for x in range(at * across, width):
                for colour in range(CLEAR):
                    own = counts[y, x, colour] if (x if axis else y) == at else 0
                    counts[y, x, colour] = own + counts[y + down, x + across, colour]
    result = np.zeros((height, width), np.uint8)
    for y in range(height):
        for x in range(width):
            most = 0
            for colour in range(1, CLEAR):
                if counts[y, x, colour] > most:
                    most, result[y, x] = counts[y, x, colour], colour
    return result


@kernel
def places(part: Grid, grid: Grid) -> Table:
    """The top and left of each copy of the part in the grid."""
    found, count = np.empty((grid.size, 2), np.int32), 0
    for top in range(len(grid) - len(part) + 1):
        for left in range(grid.shape[1] - part.shape[1] + 1):
            y = x = 0
            while y < len(part) and part[y, x] == grid[top + y, left + x]:
                y, x = (y, x + 1) if x + 1 < part.shape[1] else (y + 1, 0)
            if y == len(part):
                found[count, 0], found[count, 1], count = top, left, count + 1
    return found[:count]
