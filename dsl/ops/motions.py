"""Where each object would go."""

from __future__ import annotations

import numpy as np

from dsl.kernels import helper, kernel
from dsl.language.expression import Family
from dsl.language.types import one_of
from dsl.language.values import Field, Grid, Numbers, Step, Steps
from dsl.perception.objects import (
    AREA,
    BOTTOM,
    LEFT,
    MINOR,
    RIGHT,
    TOP,
    Objects,
    Table,
)
from dsl.perception.segments import connected

operation = Family("motions").operation

SLIDES = ("until_blocked", "to_edge", "together", "past")
# Kernels are given a choice's place in its list.
_UNTIL_BLOCKED = SLIDES.index("until_blocked")
_TOGETHER = SLIDES.index("together")
_PAST = SLIDES.index("past")
POINTERS = ("odd_cells", "light_side", "nearest_edge", "long_side", "nearest_corner", "contact")
_CONTACT = POINTERS.index("contact")
_LIGHT_SIDE = POINTERS.index("light_side")
_NEAREST_EDGE = POINTERS.index("nearest_edge")
_LONG_SIDE = POINTERS.index("long_side")
_NEAREST_CORNER = POINTERS.index("nearest_corner")
# What a moving object meets.
_NOTHING, _CELL, _EDGE = range(3)
# What stands on a cell, when it is not an object.
_FREE, _LOOSE_CELL = -1, -2
# `snug` tries every place, and leaves larger objects alone to save that time. Chosen by hand, not measured.
_MAX_SNUG_AREA = 64


@operation(cost=0.0)
def all_go(found: Objects, step: Step) -> Steps:
    """The same step for every object."""
    return np.full((found.count, 2), step, np.int32)


@operation(cost=0.3)
def backwards(steps: Steps) -> Steps:
    """Each step reversed."""
    return -steps


@operation(cost=0.3, overhead=6)
def along(steps: Steps, step: Step) -> Steps:
    """Only the part of each step that is along this side."""
    return steps * np.abs(np.array(step, np.int32))


@operation(cost=0.5)
def times(steps: Steps, numbers: Numbers) -> Steps:
    """Each object's step, so many times."""
    return steps * numbers[:, np.newaxis]


@operation(cost=0.3, overhead=7)
def own_length(found: Objects, steps: Steps, gap: int) -> Steps:
    """Each object's step, as far as its own box and this gap."""
    return steps * ((found.table[BOTTOM : RIGHT + 1] - found.table[: LEFT + 1]).T + np.int32(gap))


@operation(cost=1.0, accepts={"pointer": one_of(POINTERS)})
def pointing(found: Objects, pointer: str) -> Steps:
    """Where each object points: to its odd cells, away from its weight, to the edge or corner, lengthwise, or to
    what it touches."""
    return _pointing(found.grid, found.labels, found.table, POINTERS.index(pointer))


@kernel
def _pointing(grid: Grid, labels: Field, table: Table, pointer: int) -> Steps:
    moments = np.zeros((table.shape[1], 2), np.int32)
    for y in range(len(grid)):
        for x in range(grid.shape[1]):
            label = labels[y, x]
            if label >= 0 and pointer == _CONTACT:
                for ny, nx in ((y - 1, x), (y + 1, x), (y, x - 1), (y, x + 1)):
                    if 0 <= ny < len(grid) and 0 <= nx < grid.shape[1] and grid[ny, nx] and labels[ny, nx] != label:
                        moments[label, 0] += ny - y
                        moments[label, 1] += nx - x
            elif label >= 0:
                weight = -1 if pointer == _LIGHT_SIDE else int(grid[y, x] == table[MINOR, label])
                moments[label, 0] += weight * (2 * y + 1 - table[TOP, label] - table[BOTTOM, label])
                moments[label, 1] += weight * (2 * x + 1 - table[LEFT, label] - table[RIGHT, label])
    for label in range(len(moments)):
        (top, left, bottom, right), (dy, dx) = table[:4, label], moments[label]
        below, beside = len(grid) - bottom, grid.shape[1] - right
        if pointer in (_NEAREST_EDGE, _NEAREST_CORNER):
            dy, dx = np.sign(top - below), np.sign(left - beside)
        if pointer == _NEAREST_EDGE:
            down, across = min(top, below), min(left, beside)
            dy, dx = dy * (down <= across), dx * (across <= down)
        if pointer == _LONG_SIDE:
            dy, dx = bottom - top > right - left, right - left > bottom - top
        moments[label, 0] = np.sign(dy) * (2 * abs(dy) > abs(dx))
        moments[label, 1] = np.sign(dx) * (2 * abs(dx) > abs(dy))
    return moments


@operation(cost=0.5, accepts={"how": one_of(SLIDES)})
def slide(found: Objects, steps: Steps, how: str) -> Steps:
    """Each object's step, repeated until it is blocked, to the edge, with all moving together, or past a block."""
    return _slide(found.grid, found.labels, found.table, steps, SLIDES.index(how))


@helper
def _obstacle(occupied: Field, labels: Field, box: Numbers, label: int, dy: int, dx: int) -> int:
    """What the object would meet after this move."""
    if (
        min(box[TOP] + dy, box[LEFT] + dx) < 0
        or box[BOTTOM] + dy > len(labels)
        or box[RIGHT] + dx > labels.shape[1]
    ):
        return _EDGE
    for y in range(box[TOP], box[BOTTOM]):
        for x in range(box[LEFT], box[RIGHT]):
            if labels[y, x] == label and occupied[y + dy, x + dx] != _FREE and occupied[y + dy, x + dx] != label:
                return _CELL
    return _NOTHING


@helper
def _occupancy(grid: Grid, labels: Field, moves: Steps) -> Field:
    occupied = np.full(grid.shape, _FREE, np.int32)
    for y in range(len(grid)):
        for x in range(grid.shape[1]):
            label = labels[y, x]
            if grid[y, x] and label >= 0:
                # A move keeps the object's box in the grid, but after `territories` it has cells outside that.
                ny, nx = y + moves[label, 0], x + moves[label, 1]
                if 0 <= ny < len(grid) and 0 <= nx < grid.shape[1]:
                    occupied[ny, nx] = label
            elif grid[y, x]:
                occupied[y, x] = _LOOSE_CELL
    return occupied


@kernel
def _slide(grid: Grid, labels: Field, table: Table, steps: Steps, how: int) -> Steps:
    """Each object slides against the others where they began. `together` starts again after any has moved."""
    moves, moved = np.zeros((len(steps), 2), np.int32), True
    while moved:
        occupied, moved = _occupancy(grid, labels, moves), False
        for label in range(len(steps)):
            (dy, dx), met = steps[label], False
            while dy or dx:
                meets = _obstacle(
                    occupied, labels, table[:, label], label, moves[label, 0] + dy, moves[label, 1] + dx
                )
                if meets == _EDGE or (meets == _CELL and how in (_UNTIL_BLOCKED, _TOGETHER)):
                    break
                moves[label, 0], moves[label, 1], moved = (
                    moves[label, 0] + dy,
                    moves[label, 1] + dx,
                    how == _TOGETHER,
                )
                if how == _PAST and met and meets == _NOTHING:
                    break
                met |= meets == _CELL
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
        if box[AREA] > _MAX_SNUG_AREA:
            continue
        for dy in range(-box[TOP], height - box[BOTTOM] + 1):
            for dx in range(-box[LEFT], width - box[RIGHT] + 1):
                if _obstacle(occupied, labels, box, label, dy, dx):
                    continue
                contacts = 0
                for y in range(box[TOP] + dy, box[BOTTOM] + dy):
                    for x in range(box[LEFT] + dx, box[RIGHT] + dx):
                        for ny, nx in ((y - 1, x), (y + 1, x), (y, x - 1), (y, x + 1)):
                            inside = labels[y - dy, x - dx] == label and 0 <= ny < height and 0 <= nx < width
                            contacts += inside and occupied[ny, nx] != _FREE and occupied[ny, nx] != label
                if contacts > best:
                    best, moves[label, 0], moves[label, 1] = contacts, dy, dx
    return moves


@operation(cost=1.5, effort=60, overhead=20)
def into_hole(found: Objects) -> Steps:
    """The move into a closed piece of background that has the object's own shape, if there is one."""
    holes = Objects(found.grid, connected((found.grid == 0).view(np.uint8), 1, False, False, False))
    return _into_hole(found.labels, found.table, holes.labels, holes.table)


@kernel
def _into_hole(labels: Field, table: Table, hole_labels: Field, holes: Table) -> Steps:
    moves, taken = np.zeros((table.shape[1], 2), np.int32), np.zeros(holes.shape[1], np.bool_)
    for label in range(len(moves)):
        top, left, bottom, right = table[:4, label]
        for hole in range(len(taken)):
            dy, dx = holes[TOP, hole] - top, holes[LEFT, hole] - left
            if taken[hole] or holes[BOTTOM, hole] - bottom != dy or holes[RIGHT, hole] - right != dx:
                continue
            room = hole_labels[top + dy : bottom + dy, left + dx : right + dx] == hole
            if (room == (labels[top:bottom, left:right] == label)).all():
                moves[label, 0], moves[label, 1], taken[hole] = dy, dx, True
                break
    return moves
