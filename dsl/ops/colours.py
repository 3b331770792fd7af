"""Colours by their role, so that a rule survives a change of palette, and recolouring."""

from __future__ import annotations

import numpy as np

from dsl.grid import COLOURS
from dsl.language.expression import operation
from dsl.language.values import CLEAR, Colour, Field, Grid, Mask, Numbers, Palettes


def histogram(grid: Grid) -> Numbers:
    return np.bincount(grid.ravel(), minlength=CLEAR + 1)[:COLOURS].astype(np.int32)


def _by_frequency(grid: Grid) -> list[Colour]:
    """Commonest first. Of equally common colours, the first to be read."""
    cells = grid.tobytes()
    present = [colour for colour in range(1, COLOURS) if colour in cells]
    return sorted(present, key=lambda colour: (-cells.count(colour), cells.index(colour)))


@operation(cost=1.0, effort=10)
def commonest(grid: Grid) -> Colour | None:
    """The commonest colour apart from the background."""
    return next(iter(_by_frequency(grid)), None)


@operation(cost=2.0, effort=10)
def second_commonest(grid: Grid) -> Colour | None:
    """The next after that."""
    return next(iter(_by_frequency(grid)[1:]), None)


@operation(cost=1.0, effort=10)
def rarest(grid: Grid) -> Colour | None:
    """The rarest colour apart from the background."""
    return next(reversed(_by_frequency(grid)), None)


@operation(cost=1.0)
def dominant(grid: Grid) -> Colour:
    """The commonest colour, which may be the background."""
    return int(histogram(grid).argmax())


@operation(cost=2.0)
def colour_rank(grid: Grid) -> Field:
    """For each coloured cell, how many colours are commoner than its own."""
    counts = histogram(grid)
    ranks = (counts[1:, np.newaxis] > counts).sum(axis=0, dtype=np.int32)
    ranks[0] = -1
    return ranks.take(grid, mode="clip")


@operation(cost=2.5)
def colour_count(grid: Grid) -> Field:
    """For each cell, how many have its colour."""
    return histogram(grid).take(grid, mode="clip")


@operation(cost=2.0, effort=60)
def spans(grid: Grid) -> Palettes:
    """For each cell, the colours whose bounding box it lies in."""
    result = np.zeros(grid.shape, np.int32)
    for colour in _by_frequency(grid):
        rows, columns = (grid == colour).nonzero()
        result[rows[0] : rows[-1] + 1, columns.min() : columns.max() + 1] |= 1 << colour
    return result


@operation(cost=1.0)
def only(grid: Grid, colour: Colour) -> Grid:
    """Just the cells of this colour."""
    return keep(grid, grid == colour)


@operation(cost=1.2)
def without(grid: Grid, colour: Colour) -> Grid:
    """All but the cells of this colour."""
    return keep(grid, grid != colour)


def keep(grid: Grid, mask: Mask) -> Grid:
    return np.multiply(grid, mask, dtype=np.uint8)


@operation(cost=1.0)
def swap(grid: Grid, first: Colour, second: Colour) -> Grid:
    """The two colours exchanged."""
    table = np.arange(CLEAR + 1, dtype=np.uint8)
    table[first], table[second] = second, first
    return table.take(grid)


@operation(cost=0.5)
def recolour(grid: Grid, *pairs: Colour) -> Grid:
    """The first colour of each pair replaced by the second."""
    table = np.arange(CLEAR + 1, dtype=np.uint8)
    table[list(pairs[::2])] = pairs[1::2]
    return table.take(grid)
