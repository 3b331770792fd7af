"""Reading one part of a grid from another: a legend, a strip of colours, or a worked example.

A cell asks for some values, such as its object's shape and its place in that object. The cells of the key that have
the same values match it. So the table from values to colours is in each grid, and the program only says which
values to compare.
"""

from __future__ import annotations

import numpy as np

from dsl.kernels import helper, kernel
from dsl.language.expression import Family
from dsl.language.types import Domain, Type, one_of
from dsl.language.values import CLEAR, Field, Grid, Layer, Mask, Numbers, Step
from dsl.perception.objects import BOTTOM, LEFT, MAIN, RIGHT, TOP, Objects, Table
from dsl.perception.segments import connected

operation = Family("keys").operation

# Kernels are given a choice's place in its list.
SCALES = ("side", "middle", "nearer_side", "from_middle", "half", "band", "depth", "transposed", "sector")
_SIDE, _MIDDLE, _NEARER_SIDE, _FROM_MIDDLE, _HALF, _BAND, _DEPTH, _TRANSPOSED, _SECTOR = range(len(SCALES))
PICKS = ("commonest", "nearest")
_NEAREST = PICKS.index("nearest")
# Added to a coordinate that may be negative, since -1 is no value. It is twice the largest working side.
_ORIGIN = 120
_SLOTS = 1021
_COMPARED = Domain((Type.GRID, Type.FIELD), "a colour or a number for each cell")


@operation(cost=0.0, effort=40, overhead=8)
def territories(found: Objects) -> Objects:
    """The same objects, each with the other cells that are nearest to its box, or in the smallest box."""
    result = Objects(found.grid, _territories(found.labels, found.table))
    result.count, result.table = found.count, found.table
    return result


@kernel
def _territories(labels: Field, table: Table) -> Field:
    result = labels.copy()
    for y in range(labels.shape[0]):
        for x in range(labels.shape[1]):
            least = 1 << 40
            for label in range(table.shape[1] if labels[y, x] < 0 else 0):
                top, left, bottom, right = (
                    table[TOP, label],
                    table[LEFT, label],
                    table[BOTTOM, label],
                    table[RIGHT, label],
                )
                dy, dx = max(top - y, y + 1 - bottom, 0), max(left - x, x + 1 - right, 0)
                far = (max(dy, dx) << 20) + (min(dy, dx) << 12) if dy or dx else (bottom - top) * (right - left)
                if far < least:
                    least, result[y, x] = far, label
    return result


@operation(cost=0.0, effort=6, overhead=6, accepts={"scale": one_of(SCALES)})
def box_place(found: Objects, scale: str, step: Step) -> Field:
    """Each cell's place in its object's box, going this way. A diagonal gives one code for row and column."""
    return _box_place(found.grid, found.labels, found.table, SCALES.index(scale), step.dy, step.dx)


@kernel
def _box_place(grid: Grid, labels: Field, table: Table, scale: int, dy: int, dx: int) -> Field:
    result = np.full(grid.shape, -1, np.int32)
    if scale == _BAND:
        row_bands, column_bands = _bands(grid, table, TOP), _bands(grid.T, table, LEFT)
    for y in range(grid.shape[0]):
        for x in range(grid.shape[1]):
            label = labels[y, x]
            if label < 0:
                continue
            row = _along(scale, y - table[TOP, label], table[BOTTOM, label] - 1 - y, dy)
            column = _along(scale, x - table[LEFT, label], table[RIGHT, label] - 1 - x, dx)
            if scale == _BAND:
                row, column = row_bands[label, y], column_bands[label, x]
            elif scale == _TRANSPOSED:
                row, column = column, row
            if not (dy and dx):
                result[y, x] = max(-1, row if dy else column)
            elif scale == _SECTOR and row // 2 != column // 2:
                result[y, x] = row % 2 if row < column else 2 + column % 2
            elif scale == _SECTOR:
                continue
            elif scale == _DEPTH:
                depth = min(row, column)
                result[y, x] = max(-1, depth if dy > 0 else -1 - depth)
            elif scale != _BAND or min(row, column) >= 0:
                result[y, x] = (row + _ORIGIN) * 4 * _ORIGIN + column + _ORIGIN
    return result


@helper
def _along(scale: int, before: int, after: int, way: int) -> int:
    """From the cells of the box that lie before and after a cell on one axis."""
    if way < 0:
        before, after = after, before
    if scale in (_MIDDLE, _TRANSPOSED):
        return before - after + _ORIGIN
    if scale in (_NEARER_SIDE, _SECTOR):
        return 2 * min(before, after) + (after < before) + _ORIGIN
    if scale == _FROM_MIDDLE:
        return abs(before - after) // 2
    if scale == _HALF:
        return (before > after) + (before >= after)
    return min(before, after) if scale == _DEPTH else before


@helper
def _bands(grid: Grid, table: Table, side: int) -> Table:
    """For each box and row, how often the outline of the main colour has changed from row to row."""
    result = np.full((table.shape[1], len(grid)), -1, np.int32)
    for label in range(len(result)):
        main, band = table[MAIN, label], 0
        for y in range(table[side, label], table[side + 2, label]):
            differs = False
            for x in range(table[1 - side, label], table[3 - side, label] if y > table[side, label] else 0):
                differs |= (grid[y, x] == main) != (grid[y - 1, x] == main)
            result[label, y] = band = band + differs
    return result


@operation(cost=1.5, effort=40, overhead=30, accepts={"pick": one_of(PICKS), "compared": (_COMPARED, _COMPARED)})
def matched_colour(grid: Grid, key: Mask, pick: str, *compared: Field) -> Layer | None:
    """The colour of the key's cells that match, but for the cell's own. Each pair is its value, then theirs."""
    codes = _codes(grid, key, compared)
    return codes and _matches(grid, grid.astype(np.int32), *codes, PICKS.index(pick)).astype(np.uint8)


@operation(cost=1.5, effort=70, overhead=35, accepts={"compared": (_COMPARED, _COMPARED)})
def match_count(grid: Grid, key: Mask, *compared: Field) -> Field | None:
    """How many of the key's cells match, but for those in the cell's own stroke."""
    codes = _codes(grid, key, compared)
    return codes and _matches(grid, connected(grid, 1, True, False, False), *codes, len(PICKS))


def as_values(field: Field | Layer) -> Field:
    """With -1 for a clear cell too."""
    return np.where(field == CLEAR, np.int32(-1), field) if field.dtype == np.uint8 else field.astype(np.int32)


def _codes(grid: Grid, key: Mask, compared: tuple[Field, ...]) -> tuple[Field, Field] | None:
    """A row for each pair, and a last one that says which cells take part."""
    if any(field.shape != grid.shape for field in (key, *compared)):
        return None
    asked = [*map(as_values, compared[::2]), np.zeros(grid.shape, np.int32)]
    offered = [*map(as_values, compared[1::2]), (key & (grid != 0)) - np.int32(1)]
    return np.array(asked).reshape(-1, grid.size), np.array(offered).reshape(-1, grid.size)


@helper
def _code(values: Table, cell: int) -> int:
    code = 0
    for row in range(len(values)):
        if values[row, cell] < 0:
            return -1
        code = (code * 0x9E3779B1 + values[row, cell] + 1) & (1 << 62) - 1
    return code


@kernel
def _matches(grid: Grid, groups: Field, asked: Table, offered: Table, pick: int) -> Field:
    """Cells of one group never match. The key's cells are chained by a hash of their values."""
    width, result = grid.shape[1], np.zeros(grid.shape, np.int32)
    firsts, others, codes = (
        np.full(_SLOTS, -1, np.int32),
        np.zeros(grid.size, np.int32),
        np.zeros(grid.size, np.int64),
    )
    for cell in range(grid.size):
        codes[cell] = code = _code(offered, cell)
        if code >= 0:
            others[cell], firsts[code % _SLOTS] = firsts[code % _SLOTS], cell
    merits = np.zeros(CLEAR + 1, np.int32)
    for y in range(len(grid)):
        for x in range(width):
            code = _code(asked, y * width + x)
            other = firsts[code % _SLOTS] if code >= 0 else -1
            merits[:] = 0
            while other >= 0:
                row, column = divmod(np.uint32(other), np.uint32(width))
                if codes[other] == code and groups[row, column] != groups[y, x]:
                    colour, dy, dx = grid[row, column], np.int64(row) - y, np.int64(column) - x
                    nearness = (1 << 14) - dy * dy - dx * dx
                    merits[colour] = max(merits[colour], nearness) if pick == _NEAREST else merits[colour] + 1
                other = others[other]
            best, most, total = CLEAR, 0, 0
            for colour in range(CLEAR):
                if merits[colour] >= most:
                    best, most = colour if merits[colour] > most else CLEAR, merits[colour]
                total += merits[colour]
            result[y, x] = total if pick == len(PICKS) else best
    return result


@operation(cost=0.7, effort=10, overhead=20)
def nesting(found: Objects) -> Numbers:
    """How many other objects' boxes hold each one's box strictly inside."""
    starts, ends = found.table[: LEFT + 1, :, np.newaxis], found.table[BOTTOM : RIGHT + 1, :, np.newaxis]
    holds = (starts < starts.transpose(0, 2, 1)) & (ends > ends.transpose(0, 2, 1))
    return np.asarray(holds.all(axis=0).sum(axis=0, dtype=np.int32))
