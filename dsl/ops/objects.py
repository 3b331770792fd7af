"""Finding objects, measuring them, and handing what is known of each to its cells."""

from __future__ import annotations

import numpy as np

from dsl.kernels import kernel
from dsl.language.expression import Family
from dsl.language.types import one_of
from dsl.language.values import CLEAR, LEFT, UP, Colour, Colours, Field, Grid, Layer, Numbers, Step
from dsl.ops.geometry import mirror_turn, rotation_turn
from dsl.perception import objects as rows
from dsl.perception.objects import ONE_GRID, Objects, Table
from dsl.perception.segments import SEGMENTATIONS

operation = Family("objects").operation

Segmentation = str

MEASURES = {
    "size": rows.SIZE,
    "area": rows.AREA,
    "length": rows.LENGTH,
    "breadth": rows.BREADTH,
    "gaps": rows.GAPS,
    "holes": rows.HOLES,
    "hole_cells": rows.HOLE_CELLS,
    "colours": rows.COLOUR_COUNT,
    "odd_cells": rows.ODD_CELLS,
    "inner_cells": rows.INNER_CELLS,
    "corners": rows.CORNERS,
    "square": rows.SQUARE,
    "at_edge": rows.AT_EDGE,
}
IDENTITIES = {"shape": rows.SHAPE, "form": rows.FORM, "pattern": rows.PATTERN}
COLOUR_ROLES = {
    "main": rows.MAIN,
    "minor": rows.MINOR,
    "touched": rows.TOUCHED,
    "inner": rows.INNER,
    "centre": rows.CENTRE,
}
PALETTE_ROLES = {"own": rows.PALETTE, "touched": rows.TOUCHED_PALETTE}


# This cancels the cost of the segmentation's name, which a program repeats many times but chooses once.
@operation(cost=-0.5, effort=45, overhead=15, accepts={"segmentation": one_of(SEGMENTATIONS)})
def objects(grid: Grid, segmentation: Segmentation) -> Objects | None:
    """The grid's objects, by one of the segmentations."""
    labels = SEGMENTATIONS[segmentation](grid)
    return None if labels is None else Objects(grid, labels)


@operation(cost=0.3, accepts={"name": one_of(MEASURES)})
def measure(found: Objects, name: str) -> Numbers:
    """A size or a count of each object."""
    return found.row(MEASURES[name])


@operation(cost=0.3, accepts={"name": one_of(IDENTITIES)})
def identity(found: Objects, name: str) -> Numbers:
    """A code for each object's shape, its form (the shape however turned), or its pattern of colours."""
    return found.row(IDENTITIES[name])


@operation(cost=0.0, accepts={"role": one_of(COLOUR_ROLES)})
def colour_of(found: Objects, role: str) -> Colours:
    """Each object's main or minor colour, or the one it touches most, holds in its box or has at its centre."""
    return found.row(COLOUR_ROLES[role])


@operation(cost=0.5, accepts={"role": one_of(PALETTE_ROLES)})
def palette_of(found: Objects, role: str) -> Numbers:
    """The set of colours that each object has, or touches."""
    return found.row(PALETTE_ROLES[role])


@operation(cost=0.7)
def extent(found: Objects, step: Step) -> Numbers:
    """Each object's height or width."""
    return found.row(rows.BOTTOM) - found.row(rows.TOP) if step.dy else found.row(rows.RIGHT) - found.row(rows.LEFT)


@operation(cost=1.0)
def margin(found: Objects, step: Step) -> Numbers:
    """The cells between each object and the grid's edge on this side."""
    if step.dy:
        return found.row(rows.TOP) if step.dy < 0 else len(found.grid) - found.row(rows.BOTTOM)
    return found.row(rows.LEFT) if step.dx < 0 else len(found.grid.T) - found.row(rows.RIGHT)


@operation(cost=1.0)
def symmetric(found: Objects, step: Step) -> Numbers:
    """1 for each object that this flip leaves as it is."""
    return found.row(rows.SYMMETRIES) >> mirror_turn(step) & 1


@operation(cost=0.3)
def rank_down(numbers: Numbers) -> Numbers:
    """How many different values are greater: 0 for the greatest."""
    return compared(numbers, ONE_GRID, 1)


@operation(cost=0.4)
def rank_up(numbers: Numbers) -> Numbers:
    """How many different values are less: 0 for the least."""
    return compared(numbers, ONE_GRID, -1)


@operation(cost=0.5)
def frequency(numbers: Numbers) -> Numbers:
    """How many objects have the same value."""
    return compared(numbers, ONE_GRID, 0)


@kernel
def compared(numbers: Numbers, ends: Numbers, sign: int) -> Numbers:
    """Within each grid, whose objects end at these places: how many values are greater, less, or (for 0) equal."""
    values, counts = np.empty(len(numbers), np.int32), np.empty(len(numbers), np.int32)
    result, start = np.zeros(len(numbers), np.int32), 0
    for limit in ends:
        distinct, end = 0, min(limit, len(numbers))
        for index in range(start, end):
            slot, counts[distinct] = 0, 0
            while slot < distinct and values[slot] != numbers[index]:
                slot += 1
            values[slot], counts[slot], distinct = numbers[index], counts[slot] + 1, max(distinct, slot + 1)
        for index in range(start, end):
            for slot in range(distinct):
                if (values[slot] > numbers[index]) - np.int64(values[slot] < numbers[index]) == sign:
                    result[index] += 1 if sign else counts[slot]
        start = end
    return result


@operation(cost=0.5)
def of_greatest(colours: Colours, numbers: Numbers) -> Colour | None:
    """The colour of the object with the greatest number."""
    return int(colours[numbers.argmax()]) if len(numbers) else None


@operation(cost=0.5)
def of_least(colours: Colours, numbers: Numbers) -> Colour | None:
    """The colour of the object with the least number."""
    return int(colours[numbers.argmin()]) if len(numbers) else None


@operation(cost=0.0)
def spread(found: Objects, numbers: Numbers) -> Field:
    """Each object's number, in all its cells."""
    return _spread(found.labels, numbers, -1)


@operation(cost=0.0)
def painted(found: Objects, colours: Colours) -> Layer:
    """Each object's cells, in its colour."""
    return _spread(found.labels, colours, CLEAR).astype(np.uint8)


@kernel
def _spread(labels: Field, numbers: Numbers, elsewhere: int) -> Field:
    result = np.empty(labels.shape, np.int32)
    for y in range(labels.shape[0]):
        for x in range(labels.shape[1]):
            result[y, x] = numbers[labels[y, x]] if labels[y, x] >= 0 else elsewhere
    return result


@operation(cost=0.7, overhead=8)
def boxes(found: Objects) -> Objects:
    """The same objects, each with all of its box. Where boxes overlap, the smaller has the cell."""
    result = Objects(found.grid, _box_labels(found.labels, found.table))
    result.count, result.table = found.count, found.table
    return result


@kernel
def _box_labels(labels: Field, table: Table) -> Field:
    result = np.full(labels.shape, -1, np.int32)
    for label in range(table.shape[1]):
        for y in range(table[rows.TOP, label], table[rows.BOTTOM, label]):
            for x in range(table[rows.LEFT, label], table[rows.RIGHT, label]):
                if result[y, x] < 0 or table[rows.AREA, label] < table[rows.AREA, result[y, x]]:
                    result[y, x] = label
    return result


@operation(cost=1.0, effort=10, overhead=17)
def inset(found: Objects, step: Step) -> Field:
    """For each cell of an object, the steps to this side of its box."""
    position = np.arange(len(found.grid))[:, np.newaxis] if step.dy else np.arange(len(found.grid.T))
    side = (rows.TOP, rows.BOTTOM) if step.dy else (rows.LEFT, rows.RIGHT)
    forward = step.dy + step.dx > 0
    edge = spread(found, found.row(side[forward]) - forward)
    return np.where(edge < 0, edge, np.abs(edge - position)).astype(np.int32)


@operation(cost=1.0)
def flip_each(found: Objects, step: Step) -> Layer:
    """For each cell of an object, the colour at its mirror image in the object's box."""
    return _turn_each(found.grid, found.labels, found.table, mirror_turn(step))


@operation(cost=1.2)
def rotate_each(found: Objects, quarters: int) -> Layer:
    """For each cell of an object, the colour that turning the object's box would bring there."""
    return _turn_each(found.grid, found.labels, found.table, rotation_turn(-quarters))


@kernel
def _turn_each(grid: Grid, labels: Field, table: Table, turn: int) -> Layer:
    result = np.full(grid.shape, CLEAR, np.uint8)
    for y in range(grid.shape[0]):
        for x in range(grid.shape[1]):
            if labels[y, x] < 0:
                continue
            top, left, bottom, right = table[:4, labels[y, x]]
            # After `territories`, an object has cells outside its box.
            if (turn & 4 and bottom - top != right - left) or not (top <= y < bottom and left <= x < right):
                continue
            dy, dx = (x - left, y - top) if turn & 4 else (y - top, x - left)
            result[y, x] = grid[
                bottom - 1 - dy if turn & 2 else top + dy, right - 1 - dx if turn & 1 else left + dx
            ]
    return result


@operation(cost=0.0)
def all_get(found: Objects, colour: Colour) -> Colours:
    """The same colour for every object."""
    return np.full(found.count, colour, np.int32)


@operation(cost=0.3)
def count_of(found: Objects, colour: Colour) -> Numbers:
    """How many of each object's cells have this colour."""
    return found.row(rows.COUNTS + colour)


@operation(cost=1.0, overhead=30)
def legend(found: Objects, step: Step) -> Colours | None:
    """For each colour, the one next to it in this direction in the solid objects that are two cells long."""
    keys = (extent(found, step) == 2) & (found.row(rows.GAPS) == 0) & (found.row(rows.COLOUR_COUNT) > 1)
    table = np.full(CLEAR + 1, CLEAR, np.int32)
    for index in np.flatnonzero(keys).tolist():
        patch = found.grid[found.box(index)]
        before, after = (patch if step.dy else patch.T)[:: step.dy + step.dx]
        table[before] = after
    return table if keys.any() else None


@operation(cost=0.0, effort=3, elementwise=("colours",))
def looked_up(table: Colours, colours: Layer) -> Layer:
    """Each colour as the legend gives it."""
    return table.take(colours).astype(colours.dtype)


@operation(cost=0.0, effort=20, overhead=40)
def place(found: Objects) -> Field:
    """For each cell of an object, a number for its place in the object's box."""
    rows_in, columns_in = inset(found, UP), inset(found, LEFT)
    return np.where(rows_in < 0, rows_in, rows_in * (columns_in.max() + 1) + columns_in)
