"""What each cell sees along a straight or diagonal line."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from dsl.kernels import kernel
from dsl.language.expression import Family
from dsl.language.values import CLEAR, Axis, Field, Grid, Layer, Palettes, Step

operation = Family("lines").operation

Sight = NDArray[np.int32]
# The planes of a `Sight`.
_FIRST, _DISTANCE, _SEEN, _OTHER, _RUN, _LAST, _COUNT, _EDGE, _BEYOND, _REFLECTED, _ROOM = range(11)


@operation(cost=0.0, effort=25)
def look(grid: Grid, step: Step) -> Sight:
    """What lies in this direction from each cell, the cell itself left out."""
    return _look(grid, *step)


@kernel
def _look(grid: Grid, dy: int, dx: int) -> Sight:
    """One pass against the direction, in which each cell works out what it sees from what the next one sees."""
    height, width = grid.shape
    sight = np.empty((11, height, width), np.int32)
    for row in range(height):
        y = height - 1 - row if dy > 0 else row
        for column in range(width):
            x = width - 1 - column if dx > 0 else column
            here, ny, nx = sight[:, y, x], y + dy, x + dx
            here[_FIRST] = here[_OTHER] = here[_LAST] = here[_BEYOND] = here[_REFLECTED] = CLEAR
            here[_SEEN] = here[_RUN] = here[_COUNT] = here[_ROOM] = 0
            here[_DISTANCE], here[_EDGE] = -1, grid[y, x]
            if not (0 <= ny < height and 0 <= nx < width):
                continue
            ahead, colour = sight[:, ny, nx], np.int32(grid[ny, nx])
            here[_SEEN], here[_COUNT] = ahead[_SEEN] | 1 << colour, ahead[_COUNT] + (colour != 0)
            here[_EDGE], here[_ROOM], here[_LAST] = ahead[_EDGE], ahead[_ROOM] + 1, ahead[_LAST]
            here[_OTHER] = colour
            if colour == grid[y, x]:
                here[_OTHER], here[_RUN] = ahead[_OTHER], ahead[_RUN] + 1
            if colour:
                here[_FIRST], here[_DISTANCE], here[_BEYOND] = colour, 1, ahead[_OTHER]
                here[_LAST] = colour if ahead[_LAST] == CLEAR else ahead[_LAST]
            elif ahead[_DISTANCE] > 0:
                here[_FIRST], here[_DISTANCE] = ahead[_FIRST], ahead[_DISTANCE] + 1
                here[_BEYOND] = ahead[_BEYOND]
            reach = 2 * here[_DISTANCE]
            if 0 < reach <= here[_ROOM]:
                here[_REFLECTED] = grid[y + reach * dy, x + reach * dx]
    return sight


@operation(cost=1.0)
def first(sight: Sight) -> Layer:
    """The first colour met."""
    return sight[_FIRST].astype(np.uint8)


@operation(cost=2.0)
def last(sight: Sight) -> Layer:
    """The farthest colour."""
    return sight[_LAST].astype(np.uint8)


@operation(cost=2.0)
def next_other(sight: Sight) -> Layer:
    """The first colour that differs from the cell's own, the background included."""
    return sight[_OTHER].astype(np.uint8)


@operation(cost=2.5)
def beyond(sight: Sight) -> Layer:
    """What comes after the first colour met."""
    return sight[_BEYOND].astype(np.uint8)


@operation(cost=2.5)
def reflected(sight: Sight) -> Layer:
    """The cell's mirror image in the first coloured cell met."""
    return sight[_REFLECTED].astype(np.uint8)


@operation(cost=1.5)
def at_edge(sight: Sight) -> Layer:
    """The colour where the line leaves the grid."""
    return sight[_EDGE].astype(np.uint8)


@operation(cost=1.5)
def seen(sight: Sight) -> Palettes:
    """All the colours on the way."""
    return sight[_SEEN]


@operation(cost=2.0)
def distance(sight: Sight) -> Field:
    """The steps to the first colour."""
    return sight[_DISTANCE]


@operation(cost=2.0)
def run(sight: Sight) -> Field:
    """How many more cells continue the cell's own colour."""
    return sight[_RUN]


@operation(cost=2.5)
def coloured_ahead(sight: Sight) -> Field:
    """How many coloured cells lie on the way."""
    return sight[_COUNT]


@operation(cost=1.5)
def room(sight: Sight) -> Field:
    """The steps to the grid's edge."""
    return sight[_ROOM]


@operation(cost=0.0, overhead=6)
def agreed(layer: Layer, other: Layer) -> Layer:
    """The colour that both have."""
    return np.where(layer == other, layer, np.uint8(CLEAR))


@operation(cost=0.0)
def either(palettes: Palettes, other: Palettes) -> Palettes:
    """The colours in one set or the other."""
    return palettes | other


@operation(cost=0.0)
def common(palettes: Palettes, other: Palettes) -> Palettes:
    """The colours in both sets."""
    return palettes & other


@operation(cost=0.0)
def total(values: Field, other: Field) -> Field:
    """The sum of two numbers."""
    return values + other


@operation(cost=0.0, overhead=11)
def balance(values: Field, other: Field) -> Field:
    """0 where the first number is less, 1 where they are equal, 2 where it is more."""
    return np.where((values < 0) | (other < 0), np.int32(-1), np.sign(values - other) + 1)


@operation(cost=0.0, effort=10, overhead=11)
def line_number(grid: Grid, step: Step) -> Field:
    """A number for each line in this direction."""
    rows, columns = (np.arange(side, dtype=np.int32) for side in grid.shape)
    return rows[:, np.newaxis] * step.dx - columns * step.dy + sum(grid.shape)


@operation(cost=1.0, effort=9, overhead=9)
def ring_number(grid: Grid) -> Field:
    """The steps to the nearest edge."""
    rows, columns = (np.arange(side, dtype=np.int32) for side in grid.shape)
    return np.minimum(np.minimum(rows, rows[::-1])[:, np.newaxis], np.minimum(columns, columns[::-1]))


@operation(cost=1.0, effort=11, overhead=20)
def extremity(values: Field) -> Field:
    """2 where the number is the grid's greatest, 0 where it is the least, and 1 between."""
    least = values.min(initial=values.max(), where=values >= 0)
    return np.where(values < 0, values, 1 + (values == values.max()).view(np.int8) - (values == least))


@operation(cost=1.5, effort=12)
def continued(grid: Grid, step: Axis) -> Layer:
    """On each line with several coloured cells, their sequence repeated both ways."""
    return _continued(grid, *step)


@kernel
def _continued(grid: Grid, dy: int, dx: int) -> Layer:
    height, width = grid.shape
    result, line = np.full((height, width), CLEAR, np.uint8), np.empty(height + width, np.uint8)
    for y in range(height):
        for x in range(width):
            if 0 <= y - dy < height and 0 <= x - dx < width:
                continue
            length, start, end = 0, -1, -1
            while 0 <= y + length * dy < height and 0 <= x + length * dx < width:
                line[length] = grid[y + length * dy, x + length * dx]
                start, end = (length if start < 0 else start, length) if line[length] else (start, end)
                length += 1
            period, at = 1, start
            while at + period <= end:
                period, at = (period, at + 1) if line[at] == line[at + period] else (period + 1, start)
            for index in range(length if end > start else 0):
                result[y + index * dy, x + index * dx] = line[start + (index - start) % period]
    return result
