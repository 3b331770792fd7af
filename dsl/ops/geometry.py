"""Turning, moving and cutting whole grids."""

from __future__ import annotations

import numpy as np

from dsl.kernels import kernel
from dsl.language.expression import Family
from dsl.language.types import Type, any_of
from dsl.language.values import Axis, Count, Diagonal, Direction, Grid, Height, Side, Step, Straight, Width

operation = Family("geometry").operation

Box = tuple[slice, slice]
Quarters = int


def turn_grid(grid: Grid, turn: int) -> Grid:
    """By the same numbers as `Step.turned`."""
    return (grid.T if turn & 4 else grid)[:: -1 if turn & 2 else 1, :: -1 if turn & 1 else 1]


def bounding_box(grid: Grid) -> Box | None:
    top, bottom, left, right = _bounds(grid)
    return (slice(top, bottom), slice(left, right)) if bottom else None


@kernel
def _bounds(grid: Grid) -> tuple[int, int, int, int]:
    top, bottom, left, right = len(grid), 0, grid.shape[1], 0
    for y in range(len(grid)):
        for x in range(grid.shape[1]):
            if grid[y, x]:
                top, bottom, left, right = min(top, y), y + 1, min(left, x), max(right, x + 1)
    return top, bottom, left, right


def rotation_turn(quarters: int) -> int:
    """The turn that is so many quarters clockwise."""
    return (0, 5, 3, 6)[quarters % 4]


def mirror_turn(step: Step) -> int:
    """The reflection that sends this direction to its opposite."""
    return 1 if not step.dy else 2 if not step.dx else 7 if step.dy == step.dx else 4


@operation(cost=0.5, effort=0, overhead=2)
def flip(grid: Grid, step: Axis) -> Grid:
    """Mirrored, so that this direction and its opposite change places."""
    return turn_grid(grid, mirror_turn(step))


@operation(cost=0.7, effort=0, overhead=2)
def rotate(grid: Grid, quarters: Quarters) -> Grid:
    """Turned clockwise."""
    return turn_grid(grid, rotation_turn(quarters))


@operation(cost=1.0)
def crop(grid: Grid) -> Grid | None:
    """The bounding box of the coloured cells."""
    box = bounding_box(grid)
    return grid[box] if box else None


@operation(cost=0.5, overhead=7)
def in_place(grid: Grid, patch: Grid) -> Grid | None:
    """The patch, put where the grid's coloured cells are, on a blank grid."""
    box = bounding_box(grid)
    if not box or grid[box].shape != patch.shape:
        return None
    result = np.zeros_like(grid)
    result[box] = patch
    return result


@operation(cost=1.0)
def crop_to(grid: Grid, marks: Grid) -> Grid | None:
    """The part of the grid in the bounding box of the marks."""
    box = bounding_box(marks)
    return grid[box] if box and grid.shape == marks.shape else None


@operation(cost=1.2)
def trim(grid: Grid) -> Grid | None:
    """Without the outermost cells."""
    return grid[1:-1, 1:-1] if min(grid.shape) > 2 else None


@operation(cost=1.0)
def half(grid: Grid, step: Direction) -> Grid | None:
    """The half on this side or the quarter in this corner, without any middle line."""
    height, width = (side // 2 if toward else side for side, toward in zip(grid.shape, step, strict=True))
    return corner(grid, step, height, width)


@operation(cost=0.0)
def corner(grid: Grid, step: Diagonal, height: Height, width: Width) -> Grid | None:
    """The cells of this size in this corner."""
    if not (0 < height <= len(grid) and 0 < width <= grid.shape[1]):
        return None
    return grid[
        slice(-height, None) if step.dy > 0 else slice(height), slice(-width, None) if step.dx > 0 else slice(width)
    ]


@operation(cost=0.5)
def middle(grid: Grid, height: Height, width: Width) -> Grid | None:
    """The cells of this size at the centre."""
    top, left = (len(grid) - height) // 2, (grid.shape[1] - width) // 2
    return grid[top : top + height, left : left + width] if min(top, left) >= 0 else None


@operation(cost=1.5)
def square_end(grid: Grid, step: Diagonal) -> Grid | None:
    """The largest square in this corner."""
    return corner(grid, step, min(grid.shape), min(grid.shape))


@operation(cost=1.5, overhead=7, accepts={"step": any_of(Type.STEP)})
def shift(grid: Grid, step: Straight) -> Grid:
    """Moved by this step. What leaves the grid is lost."""
    (height, width), (dy, dx) = grid.shape, step
    result = np.zeros_like(grid)
    moved = grid[max(0, -dy) : max(0, height - dy), max(0, -dx) : max(0, width - dx)]
    result[max(0, dy) : max(0, height + dy), max(0, dx) : max(0, width + dx)] = moved
    return result


@operation(cost=2.0, overhead=6, accepts={"step": any_of(Type.STEP)})
def roll(grid: Grid, step: Straight) -> Grid:
    """Moved by this step. What leaves the grid comes back on the other side."""
    top, left = -step.dy % len(grid), -step.dx % grid.shape[1]
    grid = np.concatenate((grid[top:], grid[:top]))
    return np.concatenate((grid[:, left:], grid[:, :left]), 1)


@operation(cost=1.2)
def fall(grid: Grid, step: Straight) -> Grid:
    """Every coloured cell slides this way as far as it can."""
    return _fallen(grid, step.dy + step.dx > 0) if step.dy else _fallen(grid.T, step.dx > 0).T


@kernel
def _fallen(grid: Grid, downwards: bool) -> Grid:
    result, way = np.zeros(grid.shape, np.uint8), -1 if downwards else 1
    for x in range(grid.shape[1]):
        y = free = len(grid) - 1 if downwards else 0
        for _ in range(len(grid)):
            if grid[y, x]:
                result[free, x], free = grid[y, x], free + way
            y += way
    return result


@operation(cost=1.5)
def side_length(grid: Grid, step: Side) -> Count:
    """The grid's height or width."""
    return grid.shape[not step.dy]


@operation(cost=1.5, effort=8, overhead=16)
def crop_around(grid: Grid, marks: Grid, margins: Step) -> Grid | None:
    """The part of the grid in the bounding box of the marks, with so many more rows and columns on each side."""
    if marks.shape != grid.shape or not marks.any():
        return None
    rows, columns = (
        slice(max(0, places.min() - margin), places.max() + 1 + margin)
        for places, margin in zip(marks.nonzero(), margins, strict=True)
    )
    return grid[rows, columns]
