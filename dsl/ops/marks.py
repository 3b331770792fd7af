"""Marks: cells that objects draw, each remembering which object drew it."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from dsl.kernels import helper
from dsl.language.expression import Family
from dsl.language.types import Type, or_colour
from dsl.language.values import CLEAR, Choice, Colours, Field, Grid, Layer, Mask, Numbers
from dsl.perception.objects import Table

operation = Family("marks").operation

OWNER, CELL, INK = range(3)
# Marks beyond these are dropped, which bounds a drawing's memory and loses part of a very crowded one. It is
# over four for each cell of an ARC grid. Chosen by hand, not measured.
_MAX_MARKS = 4096


class Marks(NamedTuple):
    """`table` has a row for each mark: the object that draws it, its cell in reading order, and its colour."""

    grid: Grid
    table: Table


@operation(cost=0.0, overhead=7)
def draw(marks: Marks) -> Layer:
    """The marks on a clear layer."""
    layer = np.full(marks.grid.size, CLEAR, np.uint8)
    layer[marks.table[:, CELL]] = marks.table[:, INK]
    return layer.reshape(marks.grid.shape)


@operation(cost=0.0, overhead=7)
def chosen(marks: Marks, choice: Choice) -> Marks:
    """Only the marks of the chosen objects."""
    return Marks(marks.grid, marks.table[choice[marks.table[:, OWNER]]])


@operation(cost=0.0, overhead=8, accepts={"colours": or_colour(Type.NUMBERS)})
def inked(marks: Marks, colours: Colours) -> Marks:
    """In one colour, or in a colour for each object."""
    table = marks.table.copy()
    table[:, INK] = colours if isinstance(colours, int) else colours[table[:, OWNER]]
    return Marks(marks.grid, table[table[:, INK] != CLEAR])


@operation(cost=0.3, overhead=8)
def behind(marks: Marks, grid: Grid) -> Marks:
    """Only the marks that fall on this grid's background."""
    return Marks(marks.grid, marks.table[grid.ravel()[marks.table[:, CELL]] == 0])


@operation(cost=0.3, overhead=8)
def kept_to(marks: Marks, mask: Mask) -> Marks | None:
    """Only the marks that fall on the mask."""
    if mask.shape != marks.grid.shape:
        return None
    return Marks(marks.grid, marks.table[mask.ravel()[marks.table[:, CELL]]])


@operation(cost=1.0, effort=5, overhead=15)
def crossings(marks: Marks) -> Marks:
    """Only the marks on cells that several objects draw on."""
    return Marks(marks.grid, marks.table[are_shared(marks.table, marks.grid.size)])


@operation(cost=1.0, effort=5, overhead=15)
def uncrossed(marks: Marks) -> Marks:
    """Only the marks on cells that no other object draws on."""
    return Marks(marks.grid, marks.table[~are_shared(marks.table, marks.grid.size)])


def are_shared(table: Table, cells: int) -> Choice:
    """For each mark, whether another object draws on its cell."""
    owners, result = np.empty(cells, np.int32), np.zeros(cells, np.bool_)
    owners[table[:, CELL]] = table[:, OWNER]
    result[table[owners[table[:, CELL]] != table[:, OWNER], CELL]] = True
    return result.take(table[:, CELL])


def marks_inside(grid: Grid, owners: Numbers, y: Numbers, x: Numbers, colours: Grid) -> Table:
    height, width = grid.shape
    table: Table = np.array([owners, y * width + x, colours], np.int32).T
    return table[(y >= 0) & (y < height) & (x >= 0) & (x < width)]


@helper
def new_buffer() -> Table:
    """Room for marks. Its first cell counts them, and they start in the next row."""
    buffer = np.empty((_MAX_MARKS + 1, 3), np.int32)
    buffer[0, 0] = 0
    return buffer


@helper
def mark(buffer: Table, grid: Grid, owner: int, y: int, x: int, colour: int) -> None:
    if 0 <= y < grid.shape[0] and 0 <= x < grid.shape[1] and buffer[0, 0] < _MAX_MARKS:
        row = buffer[0, 0] = buffer[0, 0] + 1
        buffer[row, OWNER], buffer[row, CELL], buffer[row, INK] = owner, y * grid.shape[1] + x, colour


@helper
def marks_in(buffer: Table) -> Table:
    return buffer[1 : buffer[0, 0] + 1].copy()


@helper
def belongs(labels: Field, y: int, x: int, label: int) -> bool:
    return 0 <= y < labels.shape[0] and 0 <= x < labels.shape[1] and labels[y, x] == label
