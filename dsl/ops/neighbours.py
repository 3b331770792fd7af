"""What is around each cell, and how far away."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from dsl.kernels import kernel
from dsl.language.expression import Family
from dsl.language.types import one_of
from dsl.language.values import CLEAR, Field, Grid, Layer, Palettes, Step

operation = Family("neighbours").operation

Surroundings = NDArray[np.int32]
Nearest = NDArray[np.int32]
Neighbourhood = str
# For each neighbourhood: its radius, and the least and most steps, not diagonal, to a cell in it.
NEIGHBOURHOODS = {"sides": (1, 1, 1), "corners": (1, 2, 2), "ring": (1, 1, 2), "wide": (2, 1, 4)}
# The planes of `Surroundings`, and those of `Nearest`.
_PALETTE, _COLOURED, _ALIKE, _MAJORITY = range(4)
_DISTANCE, _COLOUR, _DY, _DX = range(4)


@operation(cost=0.7, overhead=6)
def neighbour(grid: Grid, step: Step) -> Layer:
    """The colour this step away."""
    height, width = grid.shape
    result = np.full(grid.shape, CLEAR, np.uint8)
    (dy, dx), rows, columns = step, max(0, height - abs(step.dy)), max(0, width - abs(step.dx))
    source = grid[max(0, dy) :, max(0, dx) :][:rows, :columns]
    result[max(0, -dy) :, max(0, -dx) :][:rows, :columns] = source
    return result


@operation(cost=0.0, effort=50, accepts={"neighbourhood": one_of(NEIGHBOURHOODS)})
def around(grid: Grid, neighbourhood: str) -> Surroundings:
    """Each cell's neighbours: its sides, its corners, the ring of both, or all within two cells."""
    return _around(grid, *NEIGHBOURHOODS[neighbourhood])


@kernel
def _around(grid: Grid, radius: int, least: int, most: int) -> Surroundings:
    height, width = grid.shape
    result = np.zeros((4, height, width), np.int32)
    counts = np.zeros(CLEAR + 1, np.int32)
    for y in range(height):
        for x in range(width):
            present, coloured, best, commonest = 0, 0, 0, CLEAR
            for ny in range(max(0, y - radius), min(height, y + radius + 1)):
                for nx in range(max(0, x - radius), min(width, x + radius + 1)):
                    if least <= abs(ny - y) + abs(nx - x) <= most:
                        colour = int(grid[ny, nx])
                        counts[colour] = counts[colour] * (present >> colour & 1) + 1
                        present |= 1 << colour
                        if 0 < colour < CLEAR:
                            coloured += 1
                            if counts[colour] >= best:
                                commonest, best = colour if counts[colour] > best else CLEAR, counts[colour]
            result[_PALETTE, y, x], result[_COLOURED, y, x] = present & ~(1 << CLEAR), coloured
            result[_ALIKE, y, x] = counts[grid[y, x]] * (present >> grid[y, x] & 1)
            result[_MAJORITY, y, x] = commonest
    return result


@operation(cost=1.0)
def palette(surroundings: Surroundings) -> Palettes:
    """The neighbours' colours."""
    return surroundings[_PALETTE]


@operation(cost=1.5)
def coloured_count(surroundings: Surroundings) -> Field:
    """How many neighbours are coloured."""
    return surroundings[_COLOURED]


@operation(cost=1.5)
def alike_count(surroundings: Surroundings) -> Field:
    """How many neighbours share the cell's colour."""
    return surroundings[_ALIKE]


@operation(cost=1.5)
def majority(surroundings: Surroundings) -> Layer:
    """The neighbours' commonest colour, unless there is a tie."""
    return surroundings[_MAJORITY].astype(np.uint8)


@operation(cost=0.0, effort=40, accepts={"neighbourhood": one_of(("sides", "ring"))})
def nearest(grid: Grid, neighbourhood: str) -> Nearest:
    """The nearest coloured cell, by steps to a side or to anywhere in the ring."""
    return _nearest(grid, neighbourhood == "ring")


@kernel
def _nearest(grid: Grid, diagonals: bool) -> Nearest:
    """A breadth-first search from all the coloured cells at once."""
    height, width = grid.shape
    result = np.full((4, height, width), -1, np.int32)
    queue, end = np.empty(grid.size, np.int32), 0
    for y in range(height):
        for x in range(width):
            result[_COLOUR, y, x] = grid[y, x] if grid[y, x] else CLEAR
            if grid[y, x]:
                result[_DISTANCE, y, x] = result[_DY, y, x] = result[_DX, y, x] = 0
                queue[end] = y * width + x
                end += 1
    for start in range(grid.size if end else 0):
        y, x = divmod(queue[start], width)
        distance, colour = result[_DISTANCE, y, x] + 1, result[_COLOUR, y, x]
        for ny in range(max(0, y - 1), min(height, y + 2)):
            for nx in range(max(0, x - 1), min(width, x + 2)):
                if not diagonals and ny != y and nx != x:
                    continue
                if result[_DISTANCE, ny, nx] < 0:
                    result[_DISTANCE, ny, nx], result[_COLOUR, ny, nx] = distance, colour
                    result[_DY, ny, nx] = result[_DY, y, x] + y - ny
                    result[_DX, ny, nx] = result[_DX, y, x] + x - nx
                    queue[end] = ny * width + nx
                    end += 1
                elif result[_DISTANCE, ny, nx] == distance and result[_COLOUR, ny, nx] != colour:
                    result[_COLOUR, ny, nx] = CLEAR
    return result


@operation(cost=1.5)
def how_far(found: Nearest) -> Field:
    """The steps to it."""
    return found[_DISTANCE]


@operation(cost=1.5)
def its_colour(found: Nearest) -> Layer:
    """Its colour, unless two colours are as near."""
    return found[_COLOUR].astype(np.uint8)


@operation(cost=2.0, effort=19)
def thickness(grid: Grid) -> Field:
    """The side of the largest square of one colour that the cell is in."""
    return _thickness(grid)


@kernel
def _thickness(grid: Grid) -> Field:
    """`ending` is the largest square with its bottom right corner at each cell, from the three before it."""
    height, width = grid.shape
    ending = np.ones((height, width), np.int32)
    result = np.ones((height, width), np.int32)
    for y in range(1, height):
        for x in range(1, width):
            if grid[y, x] == grid[y - 1, x] == grid[y, x - 1] == grid[y - 1, x - 1]:
                side = ending[y, x] = 1 + min(ending[y - 1, x], ending[y, x - 1], ending[y - 1, x - 1])
                for inner_y in range(y - side + 1, y + 1):
                    for inner_x in range(x - side + 1, x + 1):
                        result[inner_y, inner_x] = max(result[inner_y, inner_x], side)
    return result


@operation(cost=1.7)
def how_far_along(found: Nearest, step: Step) -> Field:
    """The rows or the columns to it."""
    return np.abs(found[_DY if step.dy else _DX])


@operation(cost=1.7, overhead=6)
def lies_toward(found: Nearest, step: Step) -> Field:
    """2 if it lies in this direction, 1 if level, 0 if the other way."""
    return np.sign(found[_DY] * step.dy + found[_DX] * step.dx) + 1
