"""Ways of cutting a grid into objects. Each gives a label for every cell, from 0, or -1 for none."""

from __future__ import annotations

from collections.abc import Callable
from itertools import product

import numpy as np
from numpy.typing import NDArray

from dsl.kernels import kernel
from dsl.language.values import CLEAR, Field, Grid
from dsl.perception.panels import find_panels

# Each takes a pass over the grid, and the smaller ones beyond these are no objects. Chosen by hand, not measured.
_MAX_RECTANGLES = 40
# A piece this large is a ground for others to lie on. Chosen by hand, not measured.
_LEAST_GROUND_CELLS, _LEAST_GROUND_SHARE = 16, 0.05


@kernel
def connected(grid: Grid, reach: int, diagonals: bool, mixed: bool, background: bool) -> Field:
    """Cells within `reach` of each other join if they share a colour, or with `mixed` if both have one."""
    height, width = grid.shape
    labels = np.full((height, width), -1, np.int32)
    pending, count = np.empty(grid.size, np.int32), 0
    for start in range(grid.size):
        y, x = divmod(start, width)
        if labels[y, x] >= 0 or not (background or grid[y, x]):
            continue
        colour, labels[y, x], pending[0], waiting = grid[y, x], count, start, 1
        while waiting:
            waiting -= 1
            y, x = divmod(pending[waiting], width)
            for ny in range(max(0, y - reach), min(height, y + reach + 1)):
                for nx in range(max(0, x - reach), min(width, x + reach + 1)):
                    joins = grid[ny, nx] != 0 if mixed else grid[ny, nx] == colour
                    if joins and labels[ny, nx] < 0 and (diagonals or ny == y or nx == x):
                        labels[ny, nx], pending[waiting] = count, ny * width + nx
                        waiting += 1
        count += 1
    return labels


@kernel
def _rectangles(grid: Grid) -> Field:
    """Solid rectangles at least two cells thick, the largest first.

    `above` is the run of one colour that ends at each cell. Walking left from there, the least of those runs is the
    height of the rectangle with its bottom right corner at that cell.
    """
    height, width = grid.shape
    labels = np.full((height, width), -1, np.int32)
    above = np.zeros((height, width), np.int32)
    for count in range(_MAX_RECTANGLES):
        best = (0, 0, 0, 0, 0)
        for y in range(height):
            for x in range(width):
                free = grid[y, x] != 0 and labels[y, x] < 0
                above[y, x] = free + (above[y - 1, x] if free and y and grid[y - 1, x] == grid[y, x] else 0)
                tall, left = above[y, x], x - 1
                while left >= 0 and grid[y, left] == grid[y, x] and min(tall, above[y, left]) > 1:
                    tall = min(tall, above[y, left])
                    if tall * (x - left + 1) > best[0]:
                        best = (tall * (x - left + 1), y - tall + 1, y + 1, left, x + 1)
                    left -= 1
        if not best[0]:
            break
        labels[best[1] : best[2], best[3] : best[4]] = count
    return labels


def _by_colour(grid: Grid) -> Field:
    cells = grid.tobytes()
    present = sorted((colour for colour in range(1, CLEAR) if colour in cells), key=cells.index)
    labels = np.full(CLEAR + 1, -1, np.int32)
    labels[present] = range(len(present))
    return labels.take(grid)


def _panels(grid: Grid) -> Field | None:
    panels = find_panels(grid)
    if panels is None:
        return None
    labels = np.full(grid.shape, -1, np.int32)
    for label, box in enumerate(panels.boxes()):
        labels[box] = label
    return labels


def _squares(grid: Grid) -> Field | None:
    """The squares that a long grid is a row or a column of."""
    side = min(grid.shape)
    if side == 1 or max(grid.shape) == side or max(grid.shape) % side:
        return None
    return (np.indices(grid.shape, np.int32) // side).sum(axis=0, dtype=np.int32)


def _single_cells(grid: Grid) -> Field:
    return connected(grid, 0, False, False, False)


def _inlays(grid: Grid) -> Field:
    """The figures that lie on large pieces of any colour."""
    regions = connected(grid, 1, False, False, True)
    is_large = np.bincount(regions.ravel()) >= max(_LEAST_GROUND_CELLS, _LEAST_GROUND_SHARE * grid.size)
    return connected(grid * ~is_large[regions], 1, True, True, False)


def _enclosures(grid: Grid) -> Field:
    """Figures, each with all that it encloses."""
    gaps = connected(np.pad(grid == 0, 1, constant_values=True).view(np.uint8), 1, False, False, False)
    return connected((gaps[1:-1, 1:-1] != 0).view(np.uint8), 1, True, True, False)


def _pieces_by(grid: Grid, kinds: NDArray[np.integer | np.bool_]) -> Field:
    """Pieces of one colour, cut again where their cells differ in this small number."""
    return connected((grid + CLEAR * kinds * (grid > 0)).astype(np.uint8), 1, False, False, False)


def _rows(grid: Grid) -> Field:
    return _pieces_by(grid, np.arange(len(grid))[:, np.newaxis] % 2)


def _columns(grid: Grid) -> Field:
    return _pieces_by(grid, np.arange(grid.shape[1]) % 2)


def _bars(grid: Grid) -> Field:
    """Pieces, cut where they bend or branch. Each cell goes with the longer of its row and its column."""
    across, down = (np.bincount(runs.ravel())[runs] for runs in (_rows(grid) + 1, _columns(grid) + 1))
    return _pieces_by(grid, 1 + np.sign(across - down))


def _limbs(grid: Grid) -> Field:
    """Pieces, cut where a line one cell thick leaves a thicker body."""
    corner, is_thick = grid[1:, 1:], np.zeros(grid.shape, np.bool_)
    squares = (corner == grid[:-1, 1:]) & (corner == grid[1:, :-1]) & (corner == grid[:-1, :-1])
    for rows, columns in product((np.s_[1:], np.s_[:-1]), repeat=2):
        is_thick[rows, columns] |= squares
    return _pieces_by(grid, is_thick)


SEGMENTATIONS: dict[str, Callable[[Grid], Field | None]] = {
    "pieces": lambda grid: connected(grid, 1, False, False, False),
    "strokes": lambda grid: connected(grid, 1, True, False, False),
    "figures": lambda grid: connected(grid, 1, True, True, False),
    "blocks": lambda grid: connected(grid, 1, False, True, False),
    "regions": lambda grid: connected(grid, 1, False, False, True),
    "colours": _by_colour,
    "panels": _panels,
    "clusters": lambda grid: connected(grid, 2, True, True, False),
    "rectangles": _rectangles,
    "cells": _single_cells,
    "squares": _squares,
    "inlays": _inlays,
    "enclosures": _enclosures,
    "whole": lambda grid: np.minimum(grid, 1).astype(np.int32) - 1,
    "gaps": lambda grid: connected((grid == 0).view(np.uint8), 1, False, False, False),
    "clearings": lambda grid: _rectangles((grid == 0).view(np.uint8)),
    "bars": _bars,
    "limbs": _limbs,
    "rows": _rows,
    "columns": _columns,
}
