"""Turning, cutting and resizing whole grids."""

from __future__ import annotations

import numpy as np

from dsl.language.expression import operation
from dsl.language.values import Grid, Step

Box = tuple[slice, slice]


def turn_grid(grid: Grid, turn: int) -> Grid:
    """By the same numbers as `Step.turned`."""
    return (grid.T if turn & 4 else grid)[:: -1 if turn & 2 else 1, :: -1 if turn & 1 else 1]


def bounding_box(grid: Grid) -> Box | None:
    rows, columns = grid.nonzero()
    return (slice(rows[0], rows[-1] + 1), slice(columns.min(), columns.max() + 1)) if rows.size else None


def mirror_turn(step: Step) -> int:
    """The reflection that sends this direction to its opposite."""
    return 1 if not step.dy else 2 if not step.dx else 7 if step.dy == step.dx else 4


@operation(cost=0.5)
def flip(grid: Grid, step: Step) -> Grid:
    """Mirrored, so that this direction and its opposite change places."""
    return turn_grid(grid, mirror_turn(step))


@operation(cost=0.7)
def rotate(grid: Grid, quarters: int) -> Grid:
    """Turned clockwise."""
    return turn_grid(grid, (0, 5, 3, 6)[quarters % 4])


@operation(cost=1.0, effort=15)
def crop(grid: Grid) -> Grid | None:
    """The bounding box of the coloured cells."""
    box = bounding_box(grid)
    return grid[box] if box else None


@operation(cost=0.5, effort=15)
def in_place(grid: Grid, patch: Grid) -> Grid | None:
    """The patch, put where the grid's coloured cells are, on a blank grid."""
    box = bounding_box(grid)
    if not box or grid[box].shape != patch.shape:
        return None
    result = np.zeros_like(grid)
    result[box] = patch
    return result
