"""Ways through the background, around whatever stands in it."""

from __future__ import annotations

import numpy as np

from dsl.kernels import helper, kernel
from dsl.language.expression import Family
from dsl.language.values import Field, Grid, Mask, Partners
from dsl.ops.marks import Marks, mark, marks_in, new_buffer
from dsl.perception.objects import MAIN, Objects, Table

operation = Family("paths").operation

_SIDES = ((-1, 0), (0, 1), (1, 0), (0, -1))
# Each path takes two searches of the whole grid, so `detour` gives up on more. Chosen by hand, not measured.
_MAX_PATHS = 12


@operation(cost=1.0, effort=20)
def walk_from(grid: Grid, starts: Grid) -> Field | None:
    """The steps over the grid's background from the nearest coloured cell of `starts`."""
    return _walk_from(grid, starts != 0) if starts.shape == grid.shape else None


@kernel
def _walk_from(grid: Grid, starts: Mask) -> Field:
    return _flood(grid, starts)


@helper
def _flood(grid: Grid, starts: Mask) -> Field:
    height, width = grid.shape
    steps, queue, count = np.full((height, width), -1, np.int32), np.empty(grid.size, np.int32), 0
    for cell in range(grid.size):
        if starts[cell // width, cell % width]:
            steps[cell // width, cell % width], queue[count], count = 0, cell, count + 1
    done = 0
    while done < count:
        (y, x), done = divmod(queue[done], width), done + 1
        for dy, dx in _SIDES:
            ny, nx = y + dy, x + dx
            if 0 <= ny < height and 0 <= nx < width and steps[ny, nx] < 0 and not grid[ny, nx]:
                steps[ny, nx], queue[count], count = steps[y, x] + 1, ny * width + nx, count + 1
    return steps


@operation(cost=1.5, effort=120, overhead=8)
def detour(found: Objects, partners: Partners) -> Marks | None:
    """The cells on the shortest ways over the background from each object to its partner."""
    if np.count_nonzero(partners >= 0) > _MAX_PATHS:
        return None
    return Marks(found.grid, _detour(found.grid, found.labels, found.table, partners))


@kernel
def _detour(grid: Grid, labels: Field, table: Table, partners: Partners) -> Table:
    buffer = new_buffer()
    for label, other in enumerate(partners):
        if other < 0:
            continue
        there, back, shortest = _flood(grid, labels == label), _flood(grid, labels == other), grid.size
        for drawing in (False, True):
            for y in range(len(grid)):
                for x in range(grid.shape[1]):
                    if there[y, x] > 0 and back[y, x] > 0:
                        shortest = min(shortest, there[y, x] + back[y, x])
                        if drawing and there[y, x] + back[y, x] == shortest:
                            mark(buffer, grid, label, y, x, table[MAIN, label])
    return marks_in(buffer)
