"""How objects stand to each other, and where each would go."""

from __future__ import annotations

import numpy as np

from dsl.kernels import helper, kernel
from dsl.language.expression import operation
from dsl.language.values import CLEAR, Choice, Colours, Field, Grid, Numbers, Partners, Step, Steps
from dsl.perception.objects import (
    AREA,
    BOTTOM,
    COLOUR_COUNT,
    FORM,
    LEFT,
    MAIN,
    MINOR,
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
SLIDES = ("until_blocked", "to_edge", "together", "past")
POINTERS = ("odd_cells", "light_side", "nearest_edge", "long_side", "nearest_corner")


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
            if relation == 4 or relation == 15:
                remoteness += 100 * other[SIZE] * (1 if relation == 15 else -1)
            elif relation == 11 or relation == 13:
                remoteness += 100 * (other[AREA] if relation == 11 else -other[ODD_CELLS])
            if candidate != index and allowed[candidate] and stands[relation] and remoteness < best:
                result[index], best = candidate, remoteness
    return result


@operation(cost=0.0, overhead=6)
def their_colour(partners: Partners, colours: Colours) -> Colours:
    """The colour of each object's partner."""
    return np.append(colours, np.int32(CLEAR)).take(partners)


@operation(cost=0.0)
def their_number(partners: Partners, numbers: Numbers) -> Numbers:
    """The number of each object's partner."""
    return np.append(numbers, np.int32(-1)).take(partners)


@operation(cost=0.5)
def gap_to(found: Objects, partners: Partners) -> Numbers:
    """The cells between each object's box and its partner's."""
    return _towards(found.table, partners)[:, 6]


@operation(cost=0.0)
def all_go(found: Objects, step: Step) -> Steps:
    """The same step for every object."""
    return np.full((found.count, 2), step, np.int32)


@operation(cost=0.3)
def toward(found: Objects, partners: Partners) -> Steps:
    """The direction of each object's partner: straight if they are in line, else diagonal."""
    return _towards(found.table, partners)[:, :2]


@operation(cost=0.5, overhead=7)
def onto(found: Objects, partners: Partners) -> Steps:
    """The move that centres each object on its partner."""
    return _towards(found.table, partners)[:, 2:4] // 2


@operation(cost=1.0, overhead=7)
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
def backwards(steps: Steps) -> Steps:
    """Each step reversed."""
    return -steps


@operation(cost=0.3)
def along(steps: Steps, step: Step) -> Steps:
    """Only the part of each step that is along this side."""
    return steps * np.abs(np.array(step, np.int32))


@operation(cost=0.5)
def times(steps: Steps, numbers: Numbers) -> Steps:
    """Each object's step, so many times."""
    return steps * numbers[:, np.newaxis]


@operation(cost=0.3, overhead=6)
def own_length(found: Objects, steps: Steps, gap: int) -> Steps:
    """Each object's step, as far as its own box and this gap."""
    return steps * ((found.table[BOTTOM : RIGHT + 1] - found.table[: LEFT + 1]).T + np.int32(gap))


@operation(cost=1.0)
def pointing(found: Objects, pointer: str) -> Steps:
    """Where each object points: to its odd cells, away from its weight, to the edge or corner, or lengthwise."""
    return _pointing(found.grid, found.labels, found.table, POINTERS.index(pointer))


@kernel
def _pointing(grid: Grid, labels: Field, table: Table, pointer: int) -> Steps:
    pulls = np.zeros((table.shape[1], 2), np.int32)
    for y in range(len(grid)):
        for x in range(grid.shape[1]):
            label = labels[y, x]
            if label >= 0 and (pointer == 1 or (pointer == 0 and grid[y, x] == table[MINOR, label])):
                pulls[label, 0] += (1 - 2 * pointer) * (2 * y + 1 - table[TOP, label] - table[BOTTOM, label])
                pulls[label, 1] += (1 - 2 * pointer) * (2 * x + 1 - table[LEFT, label] - table[RIGHT, label])
    for label in range(len(pulls)):
        top, left, bottom, right = table[:4, label]
        dy, dx = pulls[label]
        if pointer == 2 or pointer == 4:
            dy, dx = top - (len(grid) - bottom), left - (grid.shape[1] - right)
            down, across = min(top, len(grid) - bottom), min(left, grid.shape[1] - right)
            dy, dx = np.sign(dy) * (pointer == 4 or down <= across), np.sign(dx) * (pointer == 4 or across <= down)
        elif pointer == 3:
            dy, dx = bottom - top > right - left, right - left > bottom - top
        pulls[label, 0], pulls[label, 1] = (
            np.sign(dy) * (2 * abs(dy) > abs(dx)),
            np.sign(dx) * (2 * abs(dx) > abs(dy)),
        )
    return pulls


@operation(cost=0.5)
def slide(found: Objects, steps: Steps, how: str) -> Steps:
    """Each object's step, repeated until it is blocked, to the edge, with all moving together, or past a block."""
    return _slide(found.grid, found.labels, found.table, steps, SLIDES.index(how))


@helper
def _obstacle(occupied: Field, labels: Field, box: Numbers, label: int, dy: int, dx: int) -> int:
    """What the object would meet after this move: 0 for nothing, 1 for a cell, 2 for the edge."""
    if (
        min(box[TOP] + dy, box[LEFT] + dx) < 0
        or box[BOTTOM] + dy > len(labels)
        or box[RIGHT] + dx > labels.shape[1]
    ):
        return 2
    for y in range(box[TOP], box[BOTTOM]):
        for x in range(box[LEFT], box[RIGHT]):
            if labels[y, x] == label and occupied[y + dy, x + dx] != -1 and occupied[y + dy, x + dx] != label:
                return 1
    return 0


@helper
def _occupancy(grid: Grid, labels: Field, moves: Steps) -> Field:
    occupied = np.full(grid.shape, -1, np.int32)
    for y in range(len(grid)):
        for x in range(grid.shape[1]):
            label = labels[y, x]
            if grid[y, x] and label >= 0:
                occupied[y + moves[label, 0], x + moves[label, 1]] = label
            elif grid[y, x]:
                occupied[y, x] = -2
    return occupied


@kernel
def _slide(grid: Grid, labels: Field, table: Table, steps: Steps, how: int) -> Steps:
    moves, moved = np.zeros((len(steps), 2), np.int32), True
    while moved:
        occupied, moved = _occupancy(grid, labels, moves), False
        for label in range(len(steps)):
            (dy, dx), met = steps[label], False
            while dy or dx:
                meets = _obstacle(
                    occupied, labels, table[:, label], label, moves[label, 0] + dy, moves[label, 1] + dx
                )
                if meets == 2 or (meets and how % 2 == 0):
                    break
                moves[label, 0], moves[label, 1], moved = moves[label, 0] + dy, moves[label, 1] + dx, how == 2
                if how == 3 and met and not meets:
                    break
                met |= meets == 1
            if moved:
                break
    return moves


@operation(cost=2.0, overhead=7)
def snug(found: Objects) -> Steps:
    """The move to the free place where each object would touch most other cells."""
    return _snug(found.grid, found.labels, found.table)


@kernel
def _snug(grid: Grid, labels: Field, table: Table) -> Steps:
    height, width = grid.shape
    moves = np.zeros((table.shape[1], 2), np.int32)
    occupied = _occupancy(grid, labels, moves)
    for label in range(len(moves)):
        box, best = table[:, label], 0
        for dy in range(-box[TOP], height - box[BOTTOM] + 1 if box[AREA] <= 64 else -box[TOP]):
            for dx in range(-box[LEFT], width - box[RIGHT] + 1):
                if _obstacle(occupied, labels, box, label, dy, dx):
                    continue
                contacts = 0
                for y in range(box[TOP] + dy, box[BOTTOM] + dy):
                    for x in range(box[LEFT] + dx, box[RIGHT] + dx):
                        for ny, nx in ((y - 1, x), (y + 1, x), (y, x - 1), (y, x + 1)):
                            inside = labels[y - dy, x - dx] == label and 0 <= ny < height and 0 <= nx < width
                            contacts += inside and occupied[ny, nx] != -1 and occupied[ny, nx] != label
                if contacts > best:
                    best, moves[label, 0], moves[label, 1] = contacts, dy, dx
    return moves


@operation(cost=0.3)
def opposite(found: Objects, partners: Partners) -> Steps:
    """The move to each object's image in its partner's centre."""
    return _towards(found.table, partners)[:, 2:4]
