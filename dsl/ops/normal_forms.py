"""Bringing differently turned or coloured grids to one form, and back."""

from __future__ import annotations

import numpy as np

from dsl.grid import COLOURS
from dsl.language.expression import Family
from dsl.language.types import matching
from dsl.language.values import CLEAR, Colours, Grid
from dsl.ops.colours import by_frequency
from dsl.ops.geometry import turn_grid

operation = Family("normal_forms").operation

_TRANSPOSE = 4


@operation(cost=0.0)
def turned(grid: Grid, turn: int) -> Grid:
    """By one of the eight symmetries of a square."""
    return turn_grid(grid, turn)


@operation(cost=0.0)
def turned_back(grid: Grid, turn: int) -> Grid:
    """Undoes `turned`."""
    return turn_grid(grid, {5: 6, 6: 5}.get(turn, turn))


@operation(cost=0.5)
def lying(grid: Grid) -> int:
    """The turn that leaves the grid no taller than wide."""
    return _TRANSPOSE * (len(grid) > grid.shape[1])


@operation(cost=0.5, overhead=35)
def with_grain(grid: Grid) -> int:
    """The turn after which colours run more across than down."""
    down, across = (np.count_nonzero((lines[1:] == lines[:-1]) & (lines[1:] != 0)) for lines in (grid, grid.T))
    return _TRANSPOSE * bool(down > across)


@operation(cost=0.5, effort=12, overhead=45)
def marked_side_up(marks: Grid, grid: Grid) -> int:
    """The turn that brings the marks above the rest of the grid's drawing, or of the grid, and to its left."""
    cells, rest = np.argwhere(marks), np.argwhere((grid != 0) & (marks == 0))
    if not len(cells):
        return 0
    dy, dx = cells.mean(axis=0) - (rest.mean(axis=0) if len(rest) else np.subtract(grid.shape, 1) / 2)
    major, minor = (dx, dy) if abs(dx) > abs(dy) else (dy, dx)
    return int(_TRANSPOSE * (abs(dx) > abs(dy)) + 2 * (major > 0) + (minor > 0))


@operation(cost=0.5, effort=10, overhead=15, accepts={"kept": matching("[0-9]*")})
def roles(grid: Grid, kept: str) -> Colours:
    """A renaming of the colours in order of frequency, which leaves the background and the kept digits alone."""
    free = [colour for colour in range(1, COLOURS) if str(colour) not in kept]
    present = [colour for colour in by_frequency(grid) if colour in free]
    table = np.arange(CLEAR + 1, dtype=np.int32)
    table[[*present, *(colour for colour in free if colour not in present)]] = free
    return table


@operation(cost=0.0)
def renamed(grid: Grid, table: Colours) -> Grid:
    """With the colours renamed."""
    return table.astype(np.uint8).take(grid)


@operation(cost=0.0, overhead=6)
def renamed_back(grid: Grid, table: Colours) -> Grid:
    """Undoes `renamed`."""
    return renamed(grid, table.argsort().astype(np.int32))
