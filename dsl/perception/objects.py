"""A grid's objects, and what can be measured of each."""

from __future__ import annotations

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from dsl.kernels import helper, kernel
from dsl.language.values import CLEAR, Field, Grid, Numbers

Table = NDArray[np.int32]

# The rows of an `Objects.table`. A box's bottom and right are one past its last cell. Code reads a box as
# `table[:4]`, and takes `LEFT` and `RIGHT` to come just after `TOP` and `BOTTOM`.
TOP, LEFT, BOTTOM, RIGHT, SIZE, MAIN, MINOR, COLOUR_COUNT, ODD_CELLS, PALETTE = range(10)
SHAPE, FORM, PATTERN, SYMMETRIES, HOLES, HOLE_CELLS, AREA, GAPS, SQUARE, AT_EDGE = range(10, 20)
TOUCHED, TOUCHED_PALETTE, INNER, INNER_CELLS, CENTRE, LENGTH, BREADTH, CORNERS = range(20, 28)
# The count of its cells in each colour starts here.
COUNTS = 28
_ROWS = COUNTS + CLEAR
# For a kernel that takes the objects of several grids and where each grid's end: all are of one grid.
ONE_GRID = np.array([np.iinfo(np.int32).max], np.int32)


class Objects:
    """A grid and a label for each of its cells: the number of its object, from 0, or -1 for none."""

    def __init__(self, grid: Grid, labels: Field) -> None:
        self.grid = grid
        self.labels = labels
        self.count = int(labels.item(labels.argmax())) + 1

    @cached_property
    def table(self) -> Table:
        """A row for each measure and a column for each object."""
        return _measure(self.grid, self.labels, self.count)

    def row(self, measure: int) -> Numbers:
        return self.table[measure]

    def box(self, index: int) -> tuple[slice, slice]:
        top, left, bottom, right = self.table[:4, index].tolist()
        return slice(top, bottom), slice(left, right)

    def centres(self) -> Table:
        """A row of rows and a row of columns, rounded towards the top left."""
        return (self.table[: LEFT + 1] + self.table[BOTTOM : RIGHT + 1] - 1) // 2

    def patches(self, grid: Grid) -> list[Grid]:
        """Views of this grid, one for each object's box."""
        return [grid[self.box(index)] for index in range(self.count)]

    def cut_out(self, index: int) -> Grid:
        """The object's box, with nothing else in it."""
        box = self.box(index)
        return np.multiply(self.grid[box], self.labels[box] == index, dtype=np.uint8)


@kernel
def _measure(grid: Grid, labels: Field, count: int) -> Table:
    height, width = grid.shape
    table = np.zeros((_ROWS, count), np.int32)
    table[TOP], table[LEFT] = height, width
    own, touched = np.zeros((count, CLEAR + 1), np.int32), np.zeros((count, CLEAR + 1), np.int32)
    for y in range(height):
        for x in range(width):
            label = labels[y, x]
            if label < 0:
                continue
            row = table[:, label]
            row[TOP], row[LEFT] = min(row[TOP], y), min(row[LEFT], x)
            row[BOTTOM], row[RIGHT] = max(row[BOTTOM], y + 1), max(row[RIGHT], x + 1)
            row[SIZE] += 1
            upright = (y == 0 or labels[y - 1, x] != label) + np.int32(y == height - 1 or labels[y + 1, x] != label)
            across = (x == 0 or labels[y, x - 1] != label) + np.int32(x == width - 1 or labels[y, x + 1] != label)
            row[CORNERS] += upright * across
            own[label, grid[y, x]] += 1
            for ny in range(max(0, y - 1), min(height, y + 2)):
                for nx in range(max(0, x - 1), min(width, x + 2)):
                    if labels[ny, nx] != label:
                        # A side counts for more than a corner, by a factor that was chosen by hand.
                        touched[label, grid[ny, nx]] += 3 if ny == y or nx == x else 1
    for label in range(count):
        row = table[:, label]
        _measure_colours(row, own[label], touched[label])
        _measure_box(row, grid, labels, label)
        _measure_shape(row, grid, labels, label)
        _measure_holes(row, labels, label)
    return table


@helper
def _commonest(counts: Numbers) -> int:
    best = CLEAR
    for colour in range(1, CLEAR):
        if counts[colour] and (best == CLEAR or counts[colour] > counts[best]):
            best = colour
    return best


@helper
def _measure_colours(row: Numbers, own: Numbers, touched: Numbers) -> None:
    main = _commonest(own)
    row[MAIN], row[MINOR], row[TOUCHED] = 0 if main == CLEAR else main, CLEAR, _commonest(touched)
    for colour in range(CLEAR):
        row[TOUCHED_PALETTE] |= (touched[colour] > 0) << colour
        row[COUNTS + colour] = own[colour]
        row[PALETTE] |= (own[colour] > 0) << colour
        if colour and own[colour]:
            row[COLOUR_COUNT] += 1
            if colour != main and (row[MINOR] == CLEAR or own[colour] < own[row[MINOR]]):
                row[MINOR] = colour
    # In a panel, which holds background too, the odd cells are those outside its commonest colour of all.
    row[ODD_CELLS] = row[SIZE] - max(own[0], own[row[MAIN]])


@helper
def _measure_box(row: Numbers, grid: Grid, labels: Field, label: int) -> None:
    height, width = row[BOTTOM] - row[TOP], row[RIGHT] - row[LEFT]
    row[AREA], row[GAPS], row[SQUARE] = height * width, height * width - row[SIZE], height == width
    row[LENGTH], row[BREADTH] = max(height, width), min(height, width)
    row[AT_EDGE] = min(row[TOP], row[LEFT], grid.shape[0] - row[BOTTOM], grid.shape[1] - row[RIGHT]) == 0
    row[CENTRE] = grid[row[TOP] + height // 2, row[LEFT] + width // 2]
    inner = np.zeros(CLEAR + 1, np.int32)
    for y in range(row[TOP], row[BOTTOM]):
        for x in range(row[LEFT], row[RIGHT]):
            if labels[y, x] != label and grid[y, x]:
                inner[grid[y, x]] += 1
                row[INNER_CELLS] += 1
    row[INNER] = _commonest(inner)


@helper
def _measure_shape(row: Numbers, grid: Grid, labels: Field, label: int) -> None:
    """Hashes of the outline, of the outline however turned, and of the outline with its colours."""
    height, width = row[BOTTOM] - row[TOP], row[RIGHT] - row[LEFT]
    for turn in range(8):
        rows, columns = (width, height) if turn & 4 else (height, width)
        shape = pattern = np.int64(rows * 31 + columns)
        for turned_y in range(rows):
            for turned_x in range(columns):
                y = rows - 1 - turned_y if turn & 2 else turned_y
                x = columns - 1 - turned_x if turn & 1 else turned_x
                y, x = (row[TOP] + x, row[LEFT] + y) if turn & 4 else (row[TOP] + y, row[LEFT] + x)
                member = labels[y, x] == label
                shape = (shape * 1_000_003 + (member and (grid[y, x] != 0 or not row[MAIN]))) & 0x7FFFFFFF
                pattern = (pattern * 1_000_003 + (grid[y, x] + 1) * member) & 0x7FFFFFFF
        if turn == 0:
            row[SHAPE], row[FORM], row[PATTERN] = shape, shape, pattern
        row[FORM] = min(row[FORM], shape)
        row[SYMMETRIES] |= (pattern == row[PATTERN]) << turn


@helper
def _measure_holes(row: Numbers, labels: Field, label: int) -> None:
    height, width = row[BOTTOM] - row[TOP], row[RIGHT] - row[LEFT]
    if min(height, width) < 3 or not row[GAPS]:
        return
    visited, pending = np.zeros(height * width, np.bool_), np.empty(height * width, np.int32)
    for start in range(height * width):
        pending[0], waiting, size, enclosed = start, 1, 0, True
        if visited[start] or labels[row[TOP] + start // width, row[LEFT] + start % width] == label:
            continue
        visited[start] = True
        while waiting:
            waiting, size = waiting - 1, size + 1
            y, x = divmod(pending[waiting], width)
            for ny, nx in ((y - 1, x), (y + 1, x), (y, x - 1), (y, x + 1)):
                if not (0 <= ny < height and 0 <= nx < width):
                    enclosed = False
                elif not visited[ny * width + nx] and labels[row[TOP] + ny, row[LEFT] + nx] != label:
                    visited[ny * width + nx], pending[waiting] = True, ny * width + nx
                    waiting += 1
        row[HOLES] += enclosed
        row[HOLE_CELLS] += enclosed * size
