"""How objects stand to each other."""

from __future__ import annotations

import numpy as np

from dsl.kernels import helper, kernel
from dsl.language.expression import Family
from dsl.language.types import one_of
from dsl.language.values import CLEAR, STRAIGHT, Choice, Colours, Numbers, Partners, Step, Steps
from dsl.perception.objects import (
    AREA,
    BOTTOM,
    COLOUR_COUNT,
    FORM,
    LEFT,
    LENGTH,
    MAIN,
    MINOR,
    ODD_CELLS,
    ONE_GRID,
    PALETTE,
    RIGHT,
    SHAPE,
    SIZE,
    TOP,
    Objects,
    Table,
)

operation = Family("relations").operation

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
    "same_size",
    "in_line_other_colour",
    "of_minor_colour",
    "sharing_colour",
    "farthest",
    "longest",
    "longest_same_colour",
    "same_form_other_colour",
)
# The kernel is given a relation's place in that list.
_NEAREST = RELATIONS.index("nearest")
_OTHER_COLOUR = RELATIONS.index("other_colour")
_SAME_COLOUR = RELATIONS.index("same_colour")
_LARGER = RELATIONS.index("larger")
_LARGEST = RELATIONS.index("largest")
_IN_LINE = RELATIONS.index("in_line")
_IN_LINE_LARGER = RELATIONS.index("in_line_larger")
_IN_LINE_SAME_COLOUR = RELATIONS.index("in_line_same_colour")
_LARGER_SAME_COLOUR = RELATIONS.index("larger_same_colour")
_SAME_SHAPE = RELATIONS.index("same_shape")
_SAME_FORM = RELATIONS.index("same_form")
_CONTAINER = RELATIONS.index("container")
_CONTENT = RELATIONS.index("content")
_RICHEST = RELATIONS.index("richest")
_RICHER_SHARING_COLOUR = RELATIONS.index("richer_sharing_colour")
_SMALLEST = RELATIONS.index("smallest")
_SAME_SIZE = RELATIONS.index("same_size")
_IN_LINE_OTHER_COLOUR = RELATIONS.index("in_line_other_colour")
_OF_MINOR_COLOUR = RELATIONS.index("of_minor_colour")
_SHARING_COLOUR = RELATIONS.index("sharing_colour")
_FARTHEST = RELATIONS.index("farthest")
_LONGEST = RELATIONS.index("longest")
_LONGEST_SAME_COLOUR = RELATIONS.index("longest_same_colour")
_SAME_FORM_OTHER_COLOUR = RELATIONS.index("same_form_other_colour")
# After them comes one for being in line in each of the `STRAIGHT` directions.
FIRST_AHEAD = len(RELATIONS)
# More than the distance between any two boxes in an ARC grid, so that distance only breaks ties.
_OUTWEIGHS_DISTANCE = 100
OUT_OF_REACH = 1000
# The columns of what `_towards` gives. Each but the last has a row step and then a column step.
_DIRECTION = 0
_TWICE_TO_CENTRE = 2
_TO_TOUCH = 4
_GAP = 6
# What an object without a partner gets.
_NO_COLOUR, _NO_NUMBER = np.array([[CLEAR], [-1]], np.int32)


@operation(cost=0.7, effort=20, accepts={"relation": one_of(RELATIONS)})
def partner(found: Objects, relation: str) -> Partners:
    """For each object, the nearest other that stands in this relation to it."""
    return nearest_related(found.table, ONE_GRID, RELATIONS.index(relation), np.ones(found.count, np.bool_))


@operation(cost=0.5, effort=25)
def nearest_of(found: Objects, choice: Choice) -> Partners:
    """For each object, the nearest of the chosen."""
    return nearest_related(found.table, ONE_GRID, _NEAREST, choice)


@operation(cost=0.7, effort=20)
def ahead(found: Objects, step: Step) -> Partners | None:
    """For each object, the nearest that is in line with it in this straight direction."""
    if step not in STRAIGHT:
        return None
    return nearest_related(
        found.table, ONE_GRID, FIRST_AHEAD + STRAIGHT.index(step), np.ones(found.count, np.bool_)
    )


@operation(cost=0.5, overhead=25)
def partner_with(found: Objects, mine: Numbers, theirs: Numbers) -> Partners:
    """For each object, the nearest whose second number is this one's first. It is itself only if no other is."""
    return nearest_with(distances(found.table), mine, theirs)


def distances(table: Table) -> Table:
    """Between each two boxes. An object is farther from itself than from any other."""
    starts, ends = table[: LEFT + 1, :, np.newaxis], table[BOTTOM : RIGHT + 1, np.newaxis]
    apart = np.maximum(starts - ends + 1, 0).sum(axis=0, dtype=np.int32)
    result: Table = apart + apart.T + np.eye(len(apart), dtype=np.int32) * (OUT_OF_REACH - 1)
    return np.minimum(result, OUT_OF_REACH - 1)


def nearest_with(apart: Table, mine: Numbers, theirs: Numbers) -> Partners:
    scores = np.full((len(mine), len(mine) + 1), OUT_OF_REACH, np.int32)
    np.copyto(scores[:, 1:], apart, where=mine[:, np.newaxis] == theirs)
    return scores.argmin(axis=1).astype(np.int32) - 1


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
def nearest_related(table: Table, ends: Numbers, relation: int, allowed: Choice) -> Partners:
    """Within each grid, whose objects end at these places in the table."""
    result, grid = np.full(table.shape[1], -1, np.int32), 0
    for index in range(len(result)):
        while index >= ends[grid]:
            grid += 1
        one, best = table[:, index], 1 << 40
        for candidate in range(ends[grid - 1] if grid else 0, min(ends[grid], len(result))):
            other = table[:, candidate]
            rows, columns = _gaps(one, other)
            alike, larger, in_line = one[MAIN] == other[MAIN], other[SIZE] > one[SIZE], min(rows, columns) < 0
            richer = other[COLOUR_COUNT] > one[COLOUR_COUNT] or other[ODD_CELLS] > one[ODD_CELLS]
            # Of those that stand in the relation, the least `rank` wins, and then the nearest.
            stands, rank = True, 0
            if relation == _OTHER_COLOUR:
                stands = not alike
            elif relation == _SAME_COLOUR:
                stands = alike
            elif relation == _LARGER:
                stands = larger
            elif relation == _LARGEST:
                stands, rank = larger, -other[SIZE]
            elif relation == _IN_LINE:
                stands = in_line
            elif relation == _IN_LINE_LARGER:
                stands = in_line and larger
            elif relation == _IN_LINE_SAME_COLOUR:
                stands = in_line and alike
            elif relation == _LARGER_SAME_COLOUR:
                stands = larger and alike
            elif relation == _SAME_SHAPE:
                stands = one[SHAPE] == other[SHAPE] and (not alike or richer)
            elif relation == _SAME_FORM:
                stands = one[FORM] == other[FORM] and (not alike or richer)
            elif relation == _CONTAINER:
                stands, rank = _holds(other, one), other[AREA]
            elif relation == _CONTENT:
                stands = _holds(one, other)
            elif relation == _RICHEST:
                stands, rank = richer, -other[ODD_CELLS]
            elif relation == _RICHER_SHARING_COLOUR:
                stands = richer and other[PALETTE] >> one[MAIN] & 1 == 1
            elif relation == _SMALLEST:
                stands, rank = other[SIZE] < one[SIZE], other[SIZE]
            elif relation == _SAME_SIZE:
                stands = one[SIZE] == other[SIZE]
            elif relation == _IN_LINE_OTHER_COLOUR:
                stands = in_line and not alike
            elif relation == _OF_MINOR_COLOUR:
                stands = one[MINOR] == other[MAIN]
            elif relation == _SHARING_COLOUR:
                stands = (one[PALETTE] & other[PALETTE]) > 1
            elif relation == _FARTHEST:
                rank = -max(0, rows + 1) - max(0, columns + 1)
            elif relation == _LONGEST:
                rank = -other[LENGTH]
            elif relation == _LONGEST_SAME_COLOUR:
                stands, rank = alike and other[LENGTH] > one[LENGTH], -other[LENGTH]
            elif relation == _SAME_FORM_OTHER_COLOUR:
                stands = one[FORM] == other[FORM] and not alike
            elif relation >= FIRST_AHEAD:
                axis, is_forward = divmod(relation - FIRST_AHEAD, 2)
                is_beside = (rows if axis else columns) < 0 <= (columns if axis else rows)
                stands = is_beside and (other[TOP + axis] > one[TOP + axis]) == is_forward
            score = _OUTWEIGHS_DISTANCE * rank + max(0, rows + 1) + max(0, columns + 1)
            if candidate != index and allowed[candidate] and stands and score < best:
                result[index], best = candidate, score
    return result


@operation(cost=0.0, overhead=7)
def their_colour(partners: Partners, colours: Colours) -> Colours:
    """The colour of each object's partner."""
    return np.concatenate((colours, _NO_COLOUR)).take(partners)


@operation(cost=0.0, overhead=7)
def their_number(partners: Partners, numbers: Numbers) -> Numbers:
    """The number of each object's partner."""
    return np.concatenate((numbers, _NO_NUMBER)).take(partners)


@operation(cost=0.5)
def gap_to(found: Objects, partners: Partners) -> Numbers:
    """The cells between each object's box and its partner's."""
    return _towards(found.table, partners)[:, _GAP]


@operation(cost=0.3)
def toward(found: Objects, partners: Partners) -> Steps:
    """The direction of each object's partner: straight if they are in line, else diagonal."""
    return _towards(found.table, partners)[:, _DIRECTION : _DIRECTION + 2]


@operation(cost=0.5, overhead=7)
def onto(found: Objects, partners: Partners) -> Steps:
    """The move that centres each object on its partner."""
    return _towards(found.table, partners)[:, _TWICE_TO_CENTRE : _TWICE_TO_CENTRE + 2] // 2


@operation(cost=1.0, overhead=8)
def across(found: Objects, partners: Partners) -> Steps:
    """The move that takes each object as far beyond its partner as it now is before it."""
    table = _towards(found.table, partners)
    return table[:, _TWICE_TO_CENTRE : _TWICE_TO_CENTRE + 2] * np.abs(table[:, _DIRECTION : _DIRECTION + 2])


@operation(cost=0.5)
def up_to(found: Objects, partners: Partners) -> Steps:
    """The move that brings each object's box against its partner's."""
    return _towards(found.table, partners)[:, _TO_TOUCH : _TO_TOUCH + 2]


@kernel
def _towards(table: Table, partners: Partners) -> Table:
    """For each object: the direction, twice the move to the centre, the move to touch, and the gap."""
    result = np.zeros((len(partners), _GAP + 1), np.int32)
    for index, other_index in enumerate(partners):
        result[index, _GAP] = -1
        if other_index < 0:
            continue
        one, other = table[:, index], table[:, other_index]
        gaps = _gaps(one, other)
        for axis in range(2):
            apart = other[TOP + axis] + other[BOTTOM + axis] - one[TOP + axis] - one[BOTTOM + axis]
            sign = np.sign(apart) if gaps[axis] >= 0 or max(gaps) < 0 else 0
            result[index, _DIRECTION + axis], result[index, _TWICE_TO_CENTRE + axis] = sign, apart
            result[index, _TO_TOUCH + axis] = sign * max(0, gaps[axis])
        result[index, _GAP] = max(0, max(gaps))
    return result


@operation(cost=0.3)
def opposite(found: Objects, partners: Partners) -> Steps:
    """The move to each object's image in its partner's centre."""
    return _towards(found.table, partners)[:, _TWICE_TO_CENTRE : _TWICE_TO_CENTRE + 2]
