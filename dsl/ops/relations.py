"""How objects stand to each other."""

from __future__ import annotations

import numpy as np

from dsl.kernels import helper, kernel
from dsl.language.expression import operation
from dsl.language.values import CLEAR, Choice, Colours, Numbers, Partners, Steps
from dsl.perception.objects import (
    AREA,
    BOTTOM,
    COLOUR_COUNT,
    FORM,
    LEFT,
    MAIN,
    ODD_CELLS,
    PALETTE,
    RIGHT,
    SHAPE,
    SIZE,
    TOP,
    Objects,
    Table,
)

RELATIONS = (
    "nearest",
    "other_colour",
    "same_colour",
    "larger",
    "largest",
    "in_line",
    "in_line_larger",
    "in_line_same_colour",
    "larger_same_colour",
    "same_shape",
    "same_form",
    "container",
    "content",
    "richest",
    "richer_sharing_colour",
    "smallest",
)
_LARGEST, _SMALLEST, _CONTAINER, _RICHEST = map(RELATIONS.index, ("largest", "smallest", "container", "richest"))


@operation(cost=0.7, effort=20)
def partner(found: Objects, relation: str) -> Partners:
    """For each object, the nearest other that stands in this relation to it."""
    return _partners(found.table, RELATIONS.index(relation), np.ones(found.count, np.bool_))


@operation(cost=0.5, effort=25)
def nearest_of(found: Objects, choice: Choice) -> Partners:
    """For each object, the nearest of the chosen."""
    return _partners(found.table, 0, choice)


@helper
def _gaps(one: Numbers, other: Numbers) -> tuple[int, int]:
    """The rows and columns between two boxes; negative where they overlap."""
    rows = max(one[TOP], other[TOP]) - min(one[BOTTOM], other[BOTTOM])
    return rows, max(one[LEFT], other[LEFT]) - min(one[RIGHT], other[RIGHT])


@helper
def _holds(outer: Numbers, inner: Numbers) -> bool:
    down = outer[TOP] <= inner[TOP] and outer[BOTTOM] >= inner[BOTTOM]
    return down and outer[LEFT] <= inner[LEFT] and outer[RIGHT] >= inner[RIGHT]


@kernel
def _partners(table: Table, relation: int, allowed: Choice) -> Partners:
    result = np.full(table.shape[1], -1, np.int32)
    for index in range(len(result)):
        one, best = table[:, index], 1 << 40
        for candidate in range(len(result)):
            other = table[:, candidate]
            rows, columns = _gaps(one, other)
            alike, larger, in_line = one[MAIN] == other[MAIN], other[SIZE] > one[SIZE], min(rows, columns) < 0
            richer = other[COLOUR_COUNT] > one[COLOUR_COUNT] or other[ODD_CELLS] > one[ODD_CELLS]
            # In the order of RELATIONS.
            stands = (
                True,
                not alike,
                alike,
                larger,
                larger,
                in_line,
                in_line and larger,
                in_line and alike,
                larger and alike,
                one[SHAPE] == other[SHAPE] and (not alike or richer),
                one[FORM] == other[FORM] and (not alike or richer),
                _holds(other, one),
                _holds(one, other),
                richer,
                richer and other[PALETTE] >> one[MAIN] & 1 == 1,
                other[SIZE] < one[SIZE],
            )
            remoteness = max(0, rows + 1) + max(0, columns + 1)
            if relation in (_LARGEST, _SMALLEST):
                remoteness += 100 * (other[SIZE] if relation == _SMALLEST else -other[SIZE])
            elif relation in (_CONTAINER, _RICHEST):
                remoteness += 100 * (other[AREA] if relation == _CONTAINER else -other[ODD_CELLS])
            if candidate != index and allowed[candidate] and stands[relation] and remoteness < best:
                result[index], best = candidate, remoteness
    return result


@operation(cost=0.0, overhead=7)
def their_colour(partners: Partners, colours: Colours) -> Colours:
    """The colour of each object's partner."""
    return np.append(colours, np.int32(CLEAR)).take(partners)


@operation(cost=0.0, overhead=7)
def their_number(partners: Partners, numbers: Numbers) -> Numbers:
    """The number of each object's partner."""
    return np.append(numbers, np.int32(-1)).take(partners)


@operation(cost=0.5)
def gap_to(found: Objects, partners: Partners) -> Numbers:
    """The cells between each object's box and its partner's."""
    return _towards(found.table, partners)[:, 6]


@operation(cost=0.3)
def toward(found: Objects, partners: Partners) -> Steps:
    """The direction of each object's partner: straight if they are in line, else diagonal."""
    return _towards(found.table, partners)[:, :2]


@operation(cost=0.5, overhead=7)
def onto(found: Objects, partners: Partners) -> Steps:
    """The move that centres each object on its partner."""
    return _towards(found.table, partners)[:, 2:4] // 2


@operation(cost=1.0, overhead=8)
def across(found: Objects, partners: Partners) -> Steps:
    """The move that takes each object as far beyond its partner as it now is before it."""
    table = _towards(found.table, partners)
    return table[:, 2:4] * np.abs(table[:, :2])


@operation(cost=0.5)
def up_to(found: Objects, partners: Partners) -> Steps:
    """The move that brings each object's box against its partner's."""
    return _towards(found.table, partners)[:, 4:6]


@kernel
def _towards(table: Table, partners: Partners) -> Table:
    """For each object: the direction, twice the move to the centre, the move to touch, and the gap."""
    result = np.zeros((len(partners), 7), np.int32)
    for index, other_index in enumerate(partners):
        result[index, 6] = -1
        if other_index < 0:
            continue
        one, other = table[:, index], table[:, other_index]
        gaps = _gaps(one, other)
        for axis in range(2):
            apart = other[TOP + axis] + other[BOTTOM + axis] - one[TOP + axis] - one[BOTTOM + axis]
            sign = np.sign(apart) if gaps[axis] >= 0 or max(gaps) < 0 else 0
            result[index, axis], result[index, 2 + axis] = sign, apart
            result[index, 4 + axis] = sign * max(0, gaps[axis])
        result[index, 6] = max(0, max(gaps))
    return result


@operation(cost=0.3)
def opposite(found: Objects, partners: Partners) -> Steps:
    """The move to each object's image in its partner's centre."""
    return _towards(found.table, partners)[:, 2:4]
