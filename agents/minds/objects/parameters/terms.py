"""The formulas for one part of a span: a coordinate, or a sum of two with small factors, plus a constant.

A formula names rows of `Frames.values`: the `COORDINATES`, then a row of zeros, then the objects' numbers. All are
in half cells. The costs were set by hand: the less a puzzle's author would think of a formula, the more it costs.
"""

import math
from collections.abc import Iterator
from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np

from agents.minds.rules.predicates import Costs
from dsl.ops.placements import BACK, CENTRE, COORDINATES, FRONT, LANDMARKS, LENGTH
from dsl.perception.objects import Table

ZERO = len(COORDINATES)
# What the rows before the numbers add to a formula's cost.
ROW_COSTS = (
    0.2,
    0.2,
    0.2,
    0.5,
    0.7,
    0.5,
    0.5,
    0.5,
    0.5,
    1.0,
    0.9,
    1.2,
    1.0,
    1.3,
    0.2,
    0.7,
    0.6,
    1.0,
    1.2,
    1.2,
    1.3,
    0.0,
)
_ROW = {name: row for row, name in enumerate(COORDINATES)}
_CENTRES = ("centre", "grid_centre", "their_centre", "midway", "mark", "their_mark")
_MIRRORS = ("back", "front", "grid_centre", "their_back", "their_centre", "their_front", "stop", "midway", "mark")
# The longest fixed move, and the longest fixed length, in cells.
_MAX_MOVE = 8
_MAX_LENGTH = 9


class Term(NamedTuple):
    """`part` of the span is `factor` times the row `first`, plus `other_factor` times `second`, plus `offset`."""

    part: int
    first: int
    factor: int
    second: int
    other_factor: int
    offset: int


@cache
def terms(rows: int) -> tuple[Table, Costs]:
    """For so many rows of values. Costs leave out the rows' own."""
    listed = [
        *_plain(),
        *(each for row in range(len(LANDMARKS), rows) if row != ZERO for each in _with_number(row)),
    ]
    costs = [cost + (0.7 + math.log2(1 + abs(term.offset) / 2) / 2) * bool(term.offset) for term, cost in listed]
    return np.array([term for term, _ in listed], np.int32), np.array(costs)


def _plain() -> Iterator[tuple[Term, float]]:
    for part, name in product((BACK, CENTRE, FRONT), LANDMARKS):
        row, is_alike = _ROW[name], (name in _CENTRES) == (part == CENTRE)
        cells = _MAX_MOVE if row == part else 3
        offsets = range(-2 * cells, 2 * cells + 1, 2) if is_alike else range(-5, 6)
        yield from ((Term(part, row, 1, ZERO, 0, offset), 0.2 if is_alike else 0.4) for offset in offsets)
    yield from ((Term(LENGTH, ZERO, 0, ZERO, 0, 2 * cells), -0.3) for cells in range(1, _MAX_LENGTH + 1))
    for part, name, offset in product((BACK, CENTRE, FRONT), _MIRRORS, (0, -2, 2)):
        yield Term(part, _ROW[name], 2, FRONT - part, -1, offset), 0.7


def _with_number(row: int) -> Iterator[tuple[Term, float]]:
    for factor, offset in product((1, 2), (0, -2, 2, -4, 4)):
        yield Term(LENGTH, ZERO, 0, row, factor, offset), 0.8 * factor - 0.6
    for part, sign in product((BACK, CENTRE, FRONT), (-1, 1)):
        for factor, offset in ((1, 0), (1, -2), (1, 2), (2, 0)):
            yield Term(part, part, 1, row, sign * factor, offset), 0.8 * factor - 0.2
        for name in ("their_centre",) if part == CENTRE else ("their_back", "their_front"):
            yield Term(part, _ROW[name], 1, row, sign, 0), 1.0
    for part, sign, edge in ((BACK, -1, "grid_back"), (FRONT, 1, "grid_front")):
        for offset in (0, -2, 2):
            yield Term(part, _ROW[edge], 1, row, -sign, offset), 1.0
        yield Term(part, _ROW[edge], 1, row, -2 * sign, 0), 1.8
        for name, offset in product(("centre", "mark"), (-1, 1)):
            yield Term(part, _ROW[name], 1, row, sign, offset), 0.3
