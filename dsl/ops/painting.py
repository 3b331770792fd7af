"""Drawing on a whole grid, and laying grids over each other."""

from __future__ import annotations

import numpy as np

from dsl.kernels import kernel
from dsl.language.expression import Family
from dsl.language.types import one_of
from dsl.language.values import CLEAR, Axis, Direction, Grid, Layer
from dsl.ops.colours import keep
from dsl.ops.geometry import bounding_box, flip
from dsl.ops.neighbours import NEIGHBOURHOODS, Neighbourhood, alike_count, around, coloured_count, majority
from dsl.perception.segments import connected

operation = Family("painting").operation

Lines = str
LINES = {
    "across": ((0, 1),),
    "upright": ((1, 0),),
    "straight": ((0, 1), (1, 0)),
    "diagonal": ((1, 1), (1, -1)),
}


@operation(cost=0.2, overhead=7)
def solid(grid: Grid) -> Layer:
    """With the background clear."""
    return np.where(grid == 0, np.uint8(CLEAR), grid)


@operation(cost=1.0, overhead=6)
def over(grid: Grid, other: Grid) -> Grid | None:
    """The other grid shows where this one is blank."""
    return np.where(grid == 0, other, grid) if grid.shape == other.shape else None


@operation(cost=1.3, overhead=6)
def within(grid: Grid, other: Grid) -> Grid | None:
    """Only where the other grid is coloured."""
    return keep(grid, other != 0) if grid.shape == other.shape else None


@operation(cost=1.3)
def outside(grid: Grid, other: Grid) -> Grid | None:
    """Only where the other grid is blank."""
    return keep(grid, other == 0) if grid.shape == other.shape else None


@operation(cost=1.0, overhead=8)
def with_image(grid: Grid, step: Axis) -> Grid | None:
    """Over its own mirror image."""
    return over(grid, flip(grid, step))


@operation(cost=1.3, effort=11, overhead=9)
def box_filled(grid: Grid) -> Grid | None:
    """The bounding box of the coloured cells, in the colour of one of them."""
    box, result = bounding_box(grid), np.zeros_like(grid)
    if box:
        result[box] = grid.max()
    return result


@operation(cost=1.0, effort=35, overhead=16)
def enclosed(grid: Grid) -> Grid:
    """The background that does not reach the edge, as colour 1."""
    blank = np.ones((len(grid) + 2, grid.shape[1] + 2), np.uint8)
    blank[1:-1, 1:-1] = grid == 0
    return (connected(blank, 1, False, False, False)[1:-1, 1:-1] > 0).view(np.uint8)


@operation(cost=0.7, effort=40, overhead=12, accepts={"neighbourhood": one_of(NEIGHBOURHOODS)})
def grow(grid: Grid, neighbourhood: Neighbourhood) -> Grid:
    """Blank cells take the colour of their neighbours."""
    return np.where(grid == 0, majority(around(grid, neighbourhood)) % np.uint8(CLEAR), grid)


@operation(cost=1.3, effort=40, overhead=9)
def erode(grid: Grid) -> Grid:
    """Only the cells whose whole ring of neighbours has their colour."""
    return keep(grid, alike_count(around(grid, "ring")) == 8)


@operation(cost=1.3, effort=100, overhead=20)
def despeckle(grid: Grid) -> Grid:
    """Cells with at most one neighbour of their colour at a side take the colour that most of their ring has."""
    ring = around(grid, "ring")
    commonest = keep(majority(ring) % np.uint8(CLEAR), coloured_count(ring) > 4)
    return np.where((alike_count(around(grid, "sides")) <= 1) & (grid != 0), commonest, grid)


@operation(cost=0.8)
def smear(grid: Grid, step: Direction) -> Grid:
    """Each colour runs on over the background in this direction."""
    return _trace(grid, grid.copy(), *step, False)


@operation(cost=0.8, effort=15, overhead=6, accepts={"lines": one_of(LINES)})
def rays(grid: Grid, lines: Lines) -> Grid:
    """Each colour runs both ways along these lines, over the background."""
    result = grid.copy()
    for dy, dx in LINES[lines]:
        _trace(grid, _trace(grid, result, dy, dx, False), -dy, -dx, False)
    return result


@operation(cost=0.8, effort=11, accepts={"lines": one_of(LINES)})
def connect(grid: Grid, lines: Lines) -> Grid:
    """The background between cells of one colour on these lines takes that colour."""
    result = grid.copy()
    for step in LINES[lines]:
        _trace(grid, result, *step, True)
    return result


@kernel
def _trace(grid: Grid, result: Grid, dy: int, dx: int, only_to_alike: bool) -> Grid:
    height, width = grid.shape
    for y in range(height):
        for x in range(width):
            ny, nx, length = y + dy, x + dx, 0
            while grid[y, x] and 0 <= ny < height and 0 <= nx < width and not grid[ny, nx]:
                ny, nx, length = ny + dy, nx + dx, length + 1
            if not only_to_alike or (0 <= ny < height and 0 <= nx < width and grid[ny, nx] == grid[y, x]):
                for distance in range(1, length + 1):
                    result[y + distance * dy, x + distance * dx] = grid[y, x]
    return result
