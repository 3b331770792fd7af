"""Grids made of panels or equal parts."""

from __future__ import annotations

import numpy as np

from dsl.language.expression import Family
from dsl.language.types import between
from dsl.language.values import CLEAR, Grid, Mask
from dsl.ops.colours import dominant, without
from dsl.perception.panels import find_panels

operation = Family("panels").operation


@operation(cost=0.0, effort=20, accepts={"down": between(1), "across": between(1)})
def part(grid: Grid, down: int, across: int, index: int) -> Grid | None:
    """One of so many equal parts down and across, in reading order. Lines may lie between them."""
    rows, columns = _band(len(grid), down, index // across), _band(grid.shape[1], across, index % across)
    return grid[rows, columns] if rows and columns else None


def _band(length: int, parts: int, index: int) -> slice | None:
    for gap in (0, 1):
        size, spare = divmod(length + gap, parts)
        if not spare and size > gap:
            return slice(index * size, (index + 1) * size - gap)
    return None


@operation(cost=0.0, effort=30, overhead=30)
def panel(grid: Grid, index: int) -> Grid | None:
    """One of the panels between lines, in reading order. -1 is the last."""
    panels = find_panels(grid)
    boxes = panels.boxes() if panels else []
    return grid[boxes[index]] if -len(boxes) <= index < len(boxes) else None


@operation(cost=1.0, effort=190, overhead=40)
def panel_colours(grid: Grid) -> Grid | None:
    """A cell for each panel, in the panel's commonest colour."""
    panels = find_panels(grid)
    if panels is None:
        return None
    return np.array([dominant(grid[box]) for box in panels.boxes()], np.uint8).reshape(len(panels.rows), -1)


@operation(cost=0.5, effort=80, overhead=25)
def paint_panels(colours: Grid, grid: Grid) -> Grid | None:
    """The grid with each panel filled from its own cell of the colours."""
    panels = find_panels(grid)
    if panels is None or colours.shape != (len(panels.rows), len(panels.columns)):
        return None
    result = grid.copy()
    for box, colour in zip(panels.boxes(), colours.flat, strict=True):
        result[box] = colour
    return result


@operation(cost=1.3, effort=50, overhead=55)
def without_lines(grid: Grid) -> Grid | None:
    """The panels pushed together."""
    panels = find_panels(grid)
    return None if panels is None else grid[np.r_[panels.rows]][:, np.r_[panels.columns]]


@operation(cost=0.5, effort=70, overhead=30)
def with_lines(inner: Grid, grid: Grid) -> Grid | None:
    """The grid's lines, around panels that are cut from the inner grid."""
    panels = find_panels(grid)
    if panels is None or inner.shape != (len(np.r_[panels.rows]), len(np.r_[panels.columns])):
        return None
    result = grid.copy()
    result[np.ix_(np.r_[panels.rows], np.r_[panels.columns])] = inner
    return result


@operation(cost=1.3, effort=35, overhead=35)
def lines_erased(grid: Grid) -> Grid | None:
    """Without the colour of the lines."""
    panels = find_panels(grid)
    return None if panels is None else without(grid, panels.line_colour)


@operation(cost=1.5, effort=60, overhead=75)
def merged_panels(grid: Grid) -> Grid | None:
    """All the panels over each other, the first on top."""
    panels = find_panels(grid)
    if panels is None or not panels.is_regular:
        return None
    stacked = np.stack([grid[box] for box in panels.boxes()])
    return np.take_along_axis(stacked, (stacked != 0).argmax(0)[np.newaxis], 0)[0]


@operation(cost=0.5, effort=60, overhead=40)
def in_every_panel(patch: Grid, grid: Grid) -> Grid | None:
    """The patch at the place of each of the grid's panels."""
    panels = find_panels(grid)
    if panels is None or any(grid[box].shape != patch.shape for box in panels.boxes()):
        return None
    result = np.full(grid.shape, CLEAR, np.uint8)
    for box in panels.boxes():
        result[box] = patch
    return np.where(result == CLEAR, grid, result)


@operation(cost=0.5, effort=20, overhead=60)
def unsqueeze(cells: Grid, grid: Grid) -> Grid | None:
    """Undoes `squeeze(grid)`: each of the cells as large as its block in the grid."""
    rows, columns = (starts.cumsum() - 1 for starts in _block_starts(grid))
    return cells[rows][:, columns] if cells.shape == (rows[-1] + 1, columns[-1] + 1) else None


def _block_starts(grid: Grid) -> list[Mask]:
    """The rows, and the columns, that differ from the one before."""
    return [np.r_[True, (lines[1:] != lines[:-1]).any(1)] for lines in (grid, grid.T)]


def first_in_blocks(grid: Grid, lattice: Grid) -> Grid:
    rows, columns = _block_starts(lattice)
    return grid[rows][:, columns]


def first_in_panels(grid: Grid, lattice: Grid) -> Grid:
    found = find_panels(lattice)
    assert found
    return grid[[band.start for band in found.rows]][:, [band.start for band in found.columns]]
