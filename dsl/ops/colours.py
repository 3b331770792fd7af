"""Colours by their role, so that a rule survives a change of palette, and recolouring."""

from __future__ import annotations

import numpy as np

from dsl.grid import COLOURS
from dsl.kernels import kernel
from dsl.language.expression import Family
from dsl.language.types import CLASSES, COLOUR
from dsl.language.values import CLEAR, Colour, Count, Field, Grid, Layer, Mask, Numbers, Palettes
from dsl.ops.geometry import bounding_box

operation = Family("colours").operation


def histogram(grid: Grid) -> Numbers:
    return np.bincount(grid.ravel(), minlength=CLEAR + 1)[:COLOURS].astype(np.int32)


def by_frequency(grid: Grid) -> list[Colour]:
    """Commonest first. Of equally common colours, the first to be read."""
    cells = grid.tobytes()
    present = [colour for colour in range(1, COLOURS) if colour in cells]
    return sorted(present, key=lambda colour: (-cells.count(colour), cells.index(colour)))


@operation(cost=1.0)
def commonest(grid: Grid) -> Colour | None:
    """The commonest colour apart from the background."""
    return next(iter(by_frequency(grid)), None)


@operation(cost=2.0, overhead=7)
def second_commonest(grid: Grid) -> Colour | None:
    """The next after that."""
    return next(iter(by_frequency(grid)[1:]), None)


@operation(cost=1.0)
def rarest(grid: Grid) -> Colour | None:
    """The rarest colour apart from the background."""
    return next(reversed(by_frequency(grid)), None)


@operation(cost=1.0)
def dominant(grid: Grid) -> Colour:
    """The commonest colour, which may be the background."""
    return int(histogram(grid).argmax())


@operation(cost=1.5, effort=55, overhead=25)
def patch_colour(grid: Grid) -> Colour | None:
    """The colour that best fills its own bounding box, as a patch laid over a pattern does."""
    counts = histogram(grid)
    areas = {colour: grid[bounding_box(only(grid, colour))].size for colour in by_frequency(grid)}
    return max(areas, key=lambda colour: counts[colour] / (areas[colour] + 2), default=None)


@operation(cost=1.3, effort=15, overhead=25)
def scattered(grid: Grid) -> Colour | None:
    """The colour with most cells that have no side neighbour of that colour, as noise has; none if
    there is a tie.
    """
    counts = lone_counts(grid).tolist()
    return counts.index(max(counts)) if counts.count(max(counts)) == 1 else None


def lone_counts(grid: Grid) -> Numbers:
    """For each colour, how many of its cells have no side neighbour of that colour."""
    is_lone = grid != 0
    for cells, lone in ((grid, is_lone), (grid.T, is_lone.T)):
        differs = cells[1:] != cells[:-1]
        lone[1:] &= differs
        lone[:-1] &= differs
    return histogram(grid[is_lone])


@operation(cost=2.0, effort=14, overhead=15)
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


@operation(cost=2.0, effort=80, overhead=25)
def spans(grid: Grid) -> Palettes:
    """For each cell, the colours whose bounding box it lies in."""
    result = np.zeros(grid.shape, np.int32)
    for colour in by_frequency(grid):
        result[bounding_box(only(grid, colour))] |= 1 << colour
    return result


@operation(cost=1.0, overhead=6)
def only(grid: Grid, colour: Colour) -> Grid:
    """Just the cells of this colour."""
    return keep(grid, grid == colour)


@operation(cost=1.2, overhead=6)
def without(grid: Grid, colour: Colour) -> Grid:
    """All but the cells of this colour."""
    return keep(grid, grid != colour)


def keep(grid: Grid, mask: Mask) -> Grid:
    return np.multiply(grid, mask, dtype=np.uint8)


@operation(cost=1.5, effort=13, overhead=15)
def negative(grid: Grid) -> Grid | None:
    """The background in the commonest colour, and the rest blank."""
    colour = commonest(grid)
    return None if colour is None else keep(np.full_like(grid, colour), grid == 0)


@operation(cost=1.5, overhead=10)
def exchanged(grid: Grid) -> Grid | None:
    """The two commonest colours exchanged."""
    colours = by_frequency(grid)
    return swap(grid, *colours[:2]) if len(colours) > 1 else None


@operation(cost=1.0, overhead=6)
def tinted(grid: Grid, colour: Colour) -> Grid:
    """Every coloured cell in this colour."""
    return np.multiply(grid != 0, colour, dtype=np.uint8, casting="unsafe")


@operation(cost=1.0, effort=9)
def colour_total(grid: Grid) -> Count:
    """How many colours there are, apart from the background."""
    return len(by_frequency(grid))


@operation(cost=1.0)
def cell_total(grid: Grid) -> Count:
    """How many cells are coloured."""
    return int(np.count_nonzero(grid))


@operation(cost=1.0)
def swap(grid: Grid, first: Colour, second: Colour) -> Grid:
    """The two colours exchanged."""
    table = np.arange(CLEAR + 1, dtype=np.uint8)
    table[first], table[second] = second, first
    return table.take(grid)


@operation(cost=0.5, overhead=8, accepts={"pairs": (COLOUR, COLOUR)})
def recolour(grid: Grid, *pairs: Colour) -> Grid:
    """The first colour of each pair replaced by the second."""
    table = np.arange(CLEAR + 1, dtype=np.uint8)
    table[list(pairs[::2])] = pairs[1::2]
    return table.take(grid)


@operation(cost=1.5, effort=9, accepts={"classes": CLASSES})
def class_colour(grid: Grid, classes: Field) -> Layer:
    """The commonest colour among the cells that have the same number as this one, unless there is a tie."""
    return _class_colour(grid, classes)


@kernel
def _class_colour(grid: Grid, classes: Field) -> Layer:
    if classes.shape != grid.shape:
        raise ValueError("the classes are of another grid")
    size = 2
    for number in classes.flat:
        size = max(size, int(number) + 2)
    counts, best = np.zeros((size, CLEAR + 1), np.int32), np.zeros(size, np.int32)
    commonest = np.full(size, CLEAR, np.uint8)
    for y in range(len(grid)):
        for x in range(grid.shape[1]):
            group, colour = classes[y, x], grid[y, x]
            counts[group, colour] += 1
            if colour and group >= 0 and counts[group, colour] >= best[group]:
                commonest[group] = colour if counts[group, colour] > best[group] else CLEAR
                best[group] = counts[group, colour]
    result = np.empty(grid.shape, np.uint8)
    for y in range(len(grid)):
        for x in range(grid.shape[1]):
            result[y, x] = commonest[classes[y, x]]
    return result
