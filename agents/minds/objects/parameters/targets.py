"""What the outputs show that is still unexplained: rectangles, and copies of the input's objects.

A row of a grid is one word of bits, so a shape is tried at every column at once. A demonstration keeps its 64 best
targets, so that any set of them is one word too. A side of a target may be uncertain, because it runs under
something else or off the grid. It may then lie anywhere from the target's core out to its limit.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from agents.minds.objects.progress import DECIDED, TO_FIX
from agents.minds.rules.conjunctions import popcount
from agents.minds.rules.predicates import BitRows
from dsl.grid import COLOURS
from dsl.kernels import helper, kernel
from dsl.language.values import CLEAR, Field, Grid, Numbers
from dsl.ops.placements import BACK, CENTRE, FRONT, LENGTH
from dsl.perception.objects import BOTTOM, LEFT, RIGHT, SIZE, TOP, Table

BitPlanes = NDArray[np.uint64]

STYLES = ("solid", "outline")
# A target's columns, after its core and its limits as boxes. Its weight is the cells that it would put right. Its
# kind is a rectangle's style or a copy's pattern. A copy in several colours has the colour `CLEAR`.
_LIMITS, _COLOUR, WEIGHT, KIND, _PRIORITY = 4, 8, 9, 10, 11
_COLUMNS = 12
MAX_TARGETS = 64
# Stands for every colour but the background.
ANY_COLOUR = CLEAR + 1
# Coordinates from -ORIGIN to ORIGIN - 1 half cells can be looked up.
ORIGIN = 96
# The limit of a side that may be off the grid.
_FAR = ORIGIN // 2 - 1
# How far a copy may hang over the grid's edge. With a side of 30 that fills a word.
_OVERHANG = 16
# More are dropped before the best are chosen. Only noise has so many. Chosen by hand, not measured.
_MAX_FOUND = 600


class Targets(NamedTuple):
    """Sets of targets, for each demonstration.

    `allowing` has those that allow a value, for each of the grid's axes, run forwards and then backwards, and each
    part of a span. The heaviest target is the lowest bit.
    """

    weights: Table
    allowing: BitPlanes
    of_colour: BitRows
    of_kind: BitRows


def indexed(found: Sequence[Table], kinds: int) -> Targets:
    count = len(found)
    targets = Targets(
        np.zeros((count, MAX_TARGETS), np.int32),
        np.zeros((count, 16, 2 * ORIGIN), np.uint64),
        np.zeros((count, ANY_COLOUR + 1), np.uint64),
        np.zeros((count, kinds), np.uint64),
    )
    for index, rows in enumerate(found):
        if len(rows) > MAX_TARGETS:
            rows = rows[(-rows[:, _PRIORITY]).argsort(kind="stable")[:MAX_TARGETS]]
        _index(rows[(-rows[:, WEIGHT]).argsort(kind="stable")], index, *targets)
    return targets


@kernel
def _index(
    rows: Table, grid: int, weights: Table, allowing: BitPlanes, of_colour: BitRows, of_kind: BitRows
) -> None:
    for target in range(len(rows)):
        bit, weights[grid, target] = np.uint64(1) << np.uint64(target), rows[target, WEIGHT]
        of_colour[grid, rows[target, _COLOUR]] |= bit
        of_colour[grid, ANY_COLOUR] |= bit * np.uint64(rows[target, _COLOUR] > 0)
        of_kind[grid, rows[target, KIND]] |= bit
        for way in range(4):
            axis = way // 2
            start, end = rows[target, TOP + axis], rows[target, BOTTOM + axis]
            first, last = rows[target, _LIMITS + TOP + axis], rows[target, _LIMITS + BOTTOM + axis]
            if way % 2:
                start, end, first, last = -end, -start, -last, -first
            for place in range(first, start + 1):
                allowing[grid, 4 * way + BACK, ORIGIN + 2 * place] |= bit
            for place in range(end, last + 1):
                allowing[grid, 4 * way + FRONT, ORIGIN + 2 * place] |= bit
            for low, high in ((start, end), (start if first == -_FAR else first, end if last == _FAR else last)):
                allowing[grid, 4 * way + CENTRE, ORIGIN + low + high] |= bit
                allowing[grid, 4 * way + LENGTH, ORIGIN + min(2 * (high - low), 2 * _FAR)] |= bit


@kernel
def bit_rows(wanted: Field, state: Field, canvas: Grid) -> Table:
    """For each colour, the rows of the cells that could be painted with it. Then, for each colour, those that still
    need it; and last the canvas's own cells, behind which anything may pass."""
    rows = np.zeros((2 * COLOURS + 1, len(canvas)), np.int32)
    for y in range(len(canvas)):
        for x in range(canvas.shape[1]):
            for colour in range(COLOURS):
                rows[colour, y] |= (state[y, x] == DECIDED or wanted[y, x] == colour) << x
            rows[COLOURS + wanted[y, x], y] |= (state[y, x] == TO_FIX) << x
            rows[2 * COLOURS, y] |= (canvas[y, x] != 0) << x
    return rows


@helper
def _add(found: Table, count: int, box: tuple[int, int, int, int], colour: int, weight: int, kind: int) -> int:
    for side in range(4):
        found[count, side] = found[count, _LIMITS + side] = box[side]
    found[count, _COLOUR], found[count, KIND] = colour, kind
    found[count, WEIGHT] = found[count, _PRIORITY] = weight
    return min(count + 1, _MAX_FOUND)


@helper
def _ends(bits: int) -> tuple[int, int]:
    """The place of the lowest bit, and one past that of the highest."""
    low = high = popcount((bits & -bits) - 1)
    while bits >> high:
        high += 1
    return low, high


@kernel
def rectangles(rows: Table, width: int) -> Table:
    """The solid ones that cannot grow, over the canvas or behind it, and the outlines."""
    found, count, height = np.empty((_MAX_FOUND + 1, _COLUMNS), np.int32), 0, rows.shape[1]
    free = np.zeros(height + 1, np.int64)
    for option in range(2 * COLOURS):
        colour, is_behind, first, needed = option // 2, option % 2, count, 0
        fix = rows[COLOURS + colour]
        for y in range(height):
            # The background is everywhere, so only what is erased counts as a rectangle of it.
            free[y] = (rows[colour, y] | rows[2 * COLOURS, y] * is_behind) if colour else fix[y] * is_behind
            needed |= fix[y]
        while first and found[first - 1, _COLOUR] == colour:
            first -= 1
        for top in range(height if needed else 0):
            common, bottom = free[top], top + 1
            while common & needed:
                rest = common
                while rest:
                    run = rest & ~(rest + (rest & -rest))
                    rest ^= run
                    if free[bottom] & run == run or (top and free[top - 1] & run == run):
                        continue
                    weight, columns, start, end = 0, 0, bottom, top
                    for y in range(top, bottom):
                        if fix[y] & run:
                            weight, columns = weight + popcount(fix[y] & run), columns | fix[y] & run
                            start, end = min(start, y), y + 1
                    if not weight:
                        continue
                    (left, right), (least, most), row = _ends(columns), _ends(run), first
                    while row < count and (
                        found[row, TOP] != start
                        or found[row, LEFT] != left
                        or found[row, BOTTOM] != end
                        or found[row, RIGHT] != right
                    ):
                        row += 1
                    if row == count:
                        count = _add(found, count, (start, left, end, right), colour, weight, 0)
                    limits = found[row, _LIMITS:]
                    limits[TOP], limits[LEFT] = min(limits[TOP], top or -_FAR), min(limits[LEFT], least or -_FAR)
                    limits[BOTTOM] = max(limits[BOTTOM], bottom if bottom < height else _FAR)
                    limits[RIGHT] = max(limits[RIGHT], most if most < width else _FAR)
                common, bottom = common & free[bottom], bottom + 1
        for top in range(height - 2 if needed and is_behind else 0):
            rest = rows[colour, top] if colour else 0
            while rest:
                run = rest & ~(rest + (rest & -rest))
                rest ^= run
                left, right = _ends(run)
                sides, weight = 1 << left | 1 << (right - 1), popcount(fix[top] & run)
                for y in range(top + 1, height if right - left > 2 and weight else 0):
                    if y > top + 1 and rows[colour, y] & run == run and rows[colour, y - 1] & run != run:
                        count = _add(
                            found, count, (top, left, y + 1, right), colour, weight + popcount(fix[y] & run), 1
                        )
                    if free[y] & sides != sides:
                        break
                    weight += popcount(fix[y] & sides)
    return found[:count]


@kernel
def copies(rows: Table, grid: Grid, labels: Field, table: Table, patterns: Numbers) -> tuple[Table, int]:
    """Of each object in each turn, in its own colours or in any one. Also returns the steps that this took.

    Each object's eight turns get a number in `patterns`, which is the same for those that look the same.
    """
    found, count, steps = np.empty((_MAX_FOUND + 1, _COLUMNS), np.int32), 0, 0
    (height, width), hashes = grid.shape, np.zeros(len(patterns), np.int64)
    cells, outside = np.empty((grid.size, 3), np.int64), ~((1 << width) - 1 << _OVERHANG)
    needed = np.zeros(CLEAR + 1, np.bool_)
    for colour in range(COLOURS):
        for y in range(height):
            needed[colour] |= rows[COLOURS + colour, y] != 0
    for pattern in range(len(patterns)):
        label, turn, size, palette = pattern // 8, pattern % 8, 0, 0
        tall, wide = table[BOTTOM, label] - table[TOP, label], table[RIGHT, label] - table[LEFT, label]
        tall, wide = (wide, tall) if turn & 4 else (tall, wide)
        for dy in range(tall):
            for dx in range(wide):
                y, x = tall - 1 - dy if turn & 2 else dy, wide - 1 - dx if turn & 1 else dx
                y, x = table[TOP, label] + (x if turn & 4 else y), table[LEFT, label] + (y if turn & 4 else x)
                if labels[y, x] == label:
                    cells[size, 0], cells[size, 1], cells[size, 2] = dy, dx, grid[y, x]
                    hashes[pattern] = hashes[pattern] * 1_000_003 + (dy * 64 + dx) * 16 + grid[y, x] + 1
                    size, palette = size + 1, palette | 1 << grid[y, x]
        patterns[pattern], steps = 0, steps + tall * wide + pattern // 4
        while hashes[patterns[pattern]] != hashes[pattern]:
            patterns[pattern] += 1
        needed[CLEAR] = popcount(palette) > 1
        for colour in range(1, CLEAR + 1 if patterns[pattern] == pattern else 0):
            for top in range(-(tall // 2), height - (tall + 1) // 2 + 1 if needed[colour] else -tall):
                fits, useful = (1 << width - wide % 2 + 1) - 1 << _OVERHANG - wide // 2, 0
                for cell in range(size):
                    y, dx, ink = top + cells[cell, 0], cells[cell, 1], cells[cell, 2] if colour == CLEAR else colour
                    if 0 <= y < height:
                        fits &= (np.int64(rows[ink, y]) << _OVERHANG | outside) >> dx
                        useful, steps = useful | np.int64(rows[COLOURS + ink, y]) << _OVERHANG >> dx, steps + 1
                    if not fits:
                        break
                fits &= useful
                while fits and count < _MAX_FOUND:
                    left, fits = _ends(fits & -fits)[0] - _OVERHANG, fits & fits - 1
                    weight, inside, joins = 0, 0, 0
                    for cell in range(size):
                        y, x = top + cells[cell, 0], left + cells[cell, 1]
                        if 0 <= y < height and 0 <= x < width:
                            fix = rows[COLOURS + (cells[cell, 2] if colour == CLEAR else colour)]
                            weight, inside = weight + (fix[y] >> x & 1), inside + 1
                            joins += (x == left and x and fix[y] >> x - 1 & 1) + (
                                y == top and y and fix[y - 1] >> x & 1
                            )
                            joins += x == left + wide - 1 and fix[y] >> x + 1 & 1
                            joins += y == top + tall - 1 and y + 1 < height and fix[y + 1] >> x & 1
                    steps += 3 * size
                    if 2 * inside >= table[SIZE, label] and (
                        palette >> colour & 1 or colour == CLEAR or joins < weight
                    ):
                        count = _add(found, count, (top, left, top + tall, left + wide), colour, weight, pattern)
                        # A copy that is only a part of some larger change is probably none.
                        found[count - 1, _PRIORITY] = 16 * weight * inside // size // (1 + joins)
    return found[:count], steps
