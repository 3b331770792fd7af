"""Rectangles and copies at places that are computed for each object.

An object's heading gives it two axes of its own, `along` and `across`, so that one rule serves objects that face
different ways. Under a straight heading, `across` runs down or right. Under a diagonal one, `along` is its upright
part and `across` its level part. An object with the heading (0, 0) draws nothing.

Coordinates on those axes count half cells, so that a centre is as exact as an edge. Two of a back, a centre, a
front and a length make a span, and a span on each axis makes the box that is drawn in.
"""

from __future__ import annotations

import numpy as np

from dsl.kernels import helper, kernel
from dsl.language.expression import Family
from dsl.language.types import between, one_of
from dsl.language.values import Field, Grid, Numbers, Partners, Steps
from dsl.ops.marks import CELL, OWNER, Marks, mark, marks_in, new_buffer
from dsl.ops.quantities import their_step
from dsl.perception.objects import BOTTOM, LEFT, MAIN, MINOR, RIGHT, TOP, Objects, Table

operation = Family("placements").operation

SERIES_ENDINGS = ("edge", "blocked", "hit")
_BLOCKED = SERIES_ENDINGS.index("blocked")
AXES = ("along", "across")
# What a span is given by. Seen from the other end, the first three are in the opposite order.
SPAN_PARTS = ("back", "centre", "front", "length")
BACK, CENTRE, FRONT, LENGTH = range(4)
# `stop` is where the front would be after sliding until blocked, `midway` is the middle of the gap to the partner,
# and `mark` is the centre of the cells of the minor colour.
LANDMARKS = (
    *("back", "centre", "front", "grid_back", "grid_centre", "grid_front"),
    *("their_back", "their_centre", "their_front", "back_stop", "stop", "midway", "mark", "their_mark"),
)
# `width` is the length on the other axis, and `mark_offset` goes from the centre to the mark.
LENGTHS = ("length", "width", "their_length", "their_width", "gap", "mark_offset", "their_mark_offset")
COORDINATES = (*LANDMARKS, *LENGTHS)
_COORDINATE_COUNT = len(COORDINATES)
# Stands for a coordinate that an object lacks. No sum of real ones comes near a tenth of it.
_NOWHERE = 10_000
# The rows of a survey, after the box. Each has a row for y and then one for x.
_BACK_STOP, _STOP, MARK, _GRID = 4, 6, 8, 10
_SURVEY_ROWS = 12


@kernel
def survey(grid: Grid, labels: Field, table: Table) -> Table:
    """What each object's coordinates are made from, in half cells of the grid's own axes."""
    height, width = grid.shape
    result = np.zeros((_SURVEY_ROWS, table.shape[1]), np.int32)
    for label in range(table.shape[1]):
        top, left, bottom, right = table[TOP, label], table[LEFT, label], table[BOTTOM, label], table[RIGHT, label]
        for side in range(4):
            dy, dx = np.int64(side == BOTTOM) - (side == TOP), np.int64(side == RIGHT) - (side == LEFT)
            room = table[side, label] if dy + dx < 0 else height - bottom if dy else width - right
            for y in range(top, bottom):
                for x in range(left, right):
                    for distance in range(room if labels[y, x] == label else 0):
                        ny, nx = y + dy * (distance + 1), x + dx * (distance + 1)
                        if not (0 <= ny < height and 0 <= nx < width) or labels[ny, nx] == label:
                            break
                        if grid[ny, nx]:
                            room = distance
                            break
            result[side, label] = 2 * table[side, label]
            result[_BACK_STOP + side, label] = 2 * (table[side, label] + (dy + dx) * room)
        least_y, least_x, most_y, most_x = bottom - 1, right - 1, top, left
        for y in range(top, bottom):
            for x in range(left, right):
                if labels[y, x] == label and grid[y, x] == table[MINOR, label]:
                    least_y, least_x = min(least_y, y), min(least_x, x)
                    most_y, most_x = max(most_y, y), max(most_x, x)
        result[MARK, label], result[MARK + 1, label] = least_y + most_y + 1, least_x + most_x + 1
        result[_GRID, label], result[_GRID + 1, label] = 2 * height, 2 * width
    return result


@helper
def grid_axis(dy: int, dx: int, axis: int) -> tuple[int, int]:
    """Which of the grid's axes an object's axis is under this heading, and 1 or -1 for the way that it runs."""
    if axis == 0:
        return (0, 1 if dy > 0 else -1) if dy else (1, 1 if dx > 0 else -1)
    return (1, -1 if dx < 0 else 1) if dy else (0, 1)


@helper
def grid_turn(dy: int, dx: int, turn: int) -> int:
    """A turn on an object's own axes, as one on the grid's."""
    if turn & 4 and grid_axis(dy, dx, 0)[1] != grid_axis(dy, dx, 1)[1]:
        turn ^= 3
    return turn if dy else turn & 4 | (turn & 1) << 1 | (turn & 2) >> 1


@kernel
def coordinates(surveyed: Table, partners: Partners, headings: Steps, axis: int) -> Table:
    """A row for each of `COORDINATES`, and a column for each object. The objects may come round several times."""
    result = np.full((_COORDINATE_COUNT, len(partners)), _NOWHERE, np.int32)
    for own in range(len(partners)):
        box = surveyed[:, own % surveyed.shape[1]]
        if not (headings[own, 0] or headings[own, 1]):
            continue
        at, sign = grid_axis(headings[own, 0], headings[own, 1], axis)
        near, far, other = at + 1 - sign, at + 1 + sign, partners[own]
        back, front, side = sign * box[near], sign * box[far], sign * box[_GRID + at]
        result[0, own], result[1, own], result[2, own] = back, (back + front) // 2, front
        result[3, own], result[4, own], result[5, own] = min(0, side), side // 2, max(0, side)
        result[9, own] = sign * box[_BACK_STOP + near]
        result[10, own] = sign * box[_BACK_STOP + far]
        result[12, own] = sign * box[MARK + at]
        result[14, own], result[15, own] = front - back, box[3 - at] - box[1 - at]
        result[19, own] = result[12, own] - result[1, own]
        if other >= 0:
            start, end = sign * surveyed[near, other], sign * surveyed[far, other]
            result[6, own], result[7, own], result[8, own] = start, (start + end) // 2, end
            result[11, own] = (min(front, end) + max(back, start)) // 2
            result[13, own] = sign * surveyed[MARK + at, other]
            result[16, own], result[17, own] = end - start, surveyed[3 - at, other] - surveyed[1 - at, other]
            result[18, own] = abs(max(back, start) - min(front, end))
            result[20, own] = result[13, own] - result[7, own]
    return result


@operation(cost=0.5, effort=8, overhead=7, accepts={"axis": one_of(AXES), "name": one_of(COORDINATES)})
def coordinate(found: Objects, partners: Partners, headings: Steps, axis: str, name: str) -> Numbers:
    """A place or a length on each object's own axis, in half cells: its own, its partner's or the grid's."""
    surveyed = survey(found.grid, found.labels, found.table)
    return coordinates(surveyed, partners, headings, AXES.index(axis))[COORDINATES.index(name)]


@operation(cost=0.0, overhead=12, accepts={"part": one_of(SPAN_PARTS), "other_part": one_of(SPAN_PARTS)})
def span(part: str, values: Numbers, other_part: str, other_values: Numbers) -> Steps | None:
    """Each object's back and front, from any two of a back, a centre, a front and a length."""
    if part == other_part or len(values) != len(other_values):
        return None
    known = {part: values, other_part: other_values}
    if "length" not in known:
        first, last = (known[name] for name in SPAN_PARTS if name in known)
        known["length"] = (last - first) * (2 if "centre" in known else 1)
    anchor = next(name for name in SPAN_PARTS if name in known)
    back = known[anchor] - known["length"] * SPAN_PARTS.index(anchor) // 2
    return np.array([back, back + known["length"]]).T


@helper
def box_of(headings: Steps, along: Steps, across: Steps, own: int) -> tuple[int, int, int, int]:
    """In cells of the grid: the top, left, height and width. It is empty for an object that has none."""
    dy, dx = headings[own, 0], headings[own, 1]
    back, front, start, end = int(along[own, 0]), int(along[own, 1]), int(across[own, 0]), int(across[own, 1])
    if not (dy or dx) or max(abs(back), abs(front), abs(start), abs(end)) > _NOWHERE // 10:
        return 0, 0, 0, 0
    first = (back if grid_axis(dy, dx, 0)[1] > 0 else -front) // 2
    second = (start if grid_axis(dy, dx, 1)[1] > 0 else -end) // 2
    length, width = (front - back) // 2, (end - start) // 2
    return (first, second, length, width) if dy else (second, first, width, length)


@operation(cost=0.5, effort=6, overhead=7, accepts={"style": one_of(("solid", "outline"))})
def rectangle(found: Objects, headings: Steps, along: Steps, across: Steps, style: str) -> Marks:
    """For each object, the rectangle with these spans on its own axes: `solid`, or in `outline`."""
    return Marks(found.grid, _rectangle(found.grid, found.table, headings, along, across, style == "solid"))


@kernel
def _rectangle(grid: Grid, table: Table, headings: Steps, along: Steps, across: Steps, solid: bool) -> Table:
    buffer = new_buffer()
    for own in range(len(headings)):
        top, left, height, width = box_of(headings, along, across, own)
        for y in range(max(0, top), min(len(grid), top + height)):
            for x in range(max(0, left), min(grid.shape[1], left + width)):
                if solid or y == top or x == left or y == top + height - 1 or x == left + width - 1:
                    mark(buffer, grid, own, y, x, table[MAIN, own])
    return marks_in(buffer)


@operation(cost=0.5, effort=6, overhead=7, accepts={"turn": between(0, 7)})
def placed(found: Objects, headings: Steps, along: Steps, across: Steps, sources: Partners, turn: int) -> Marks:
    """For each object, a copy of its source, turned on the object's own axes and stretched to these spans."""
    return Marks(found.grid, _placed(found.grid, found.labels, found.table, headings, along, across, sources, turn))


@kernel
def _placed(
    grid: Grid,
    labels: Field,
    table: Table,
    headings: Steps,
    along: Steps,
    across: Steps,
    sources: Partners,
    turn: int,
) -> Table:
    buffer = new_buffer()
    for own, source in enumerate(sources):
        top, left, height, width = box_of(headings, along, across, own)
        way = grid_turn(headings[own, 0], headings[own, 1], turn)
        rows, columns = table[BOTTOM, source] - table[TOP, source], table[RIGHT, source] - table[LEFT, source]
        for y in range(max(0, top), min(len(grid), top + height) if source >= 0 else 0):
            for x in range(max(0, left), min(grid.shape[1], left + width)):
                down = 2 * (top + height - 1 - y if way & 2 else y - top) + 1
                over = 2 * (left + width - 1 - x if way & 1 else x - left) + 1
                row = table[TOP, source] + (over * rows // (2 * width) if way & 4 else down * rows // (2 * height))
                column = table[LEFT, source] + (
                    down * columns // (2 * height) if way & 4 else over * columns // (2 * width)
                )
                if labels[row, column] == source:
                    mark(buffer, grid, own, y, x, grid[row, column])
    return marks_in(buffer)


@operation(cost=0.3, overhead=9)
def their_length(found: Objects, partners: Partners, steps: Steps, gap: int) -> Steps:
    """Each object's step, as far as its partner's box and this gap."""
    sides = (found.table[BOTTOM : RIGHT + 1] - found.table[: LEFT + 1]).T + np.int32(gap)
    return steps * their_step(partners, sides)


@operation(cost=1.0, effort=25, overhead=7, accepts={"ending": one_of(SERIES_ENDINGS)})
def series(found: Objects, sources: Partners, steps: Steps, counts: Numbers, ending: str) -> Marks:
    """For each object, so many copies of its source, each a step on from the last. They run on to the `edge`, stop
    short when `blocked`, or end with the first to `hit` something."""
    arguments = sources, steps, counts, SERIES_ENDINGS.index(ending)
    return Marks(found.grid, _series(found.grid, found.labels, found.table, *arguments))


@kernel
def _series(
    grid: Grid, labels: Field, table: Table, sources: Partners, steps: Steps, counts: Numbers, ending: int
) -> Table:
    buffer, (height, width) = new_buffer(), grid.shape
    for own in range(len(sources)):
        source, dy, dx = sources[own], int(steps[own, 0]), int(steps[own, 1])
        most = max(height, width) // max(abs(dy), abs(dx)) if source >= 0 and (dy or dx) else 0
        for copy in range(1, min(counts[own], most) + 1):
            marks_before, meets = buffer[0, 0], False
            for y in range(table[TOP, source], table[BOTTOM, source]):
                for x in range(table[LEFT, source], table[RIGHT, source]):
                    ny, nx = y + copy * dy, x + copy * dx
                    if labels[y, x] == source and 0 <= ny < height and 0 <= nx < width:
                        meets |= grid[ny, nx] != 0 and labels[ny, nx] != source and labels[ny, nx] != own
                        mark(buffer, grid, own, ny, nx, grid[y, x])
            if meets and ending:
                buffer[0, 0] = marks_before if ending == _BLOCKED else buffer[0, 0]
                break
    return marks_in(buffer)


@operation(cost=0.3, effort=8, overhead=22)
def vacated(found: Objects, marks: Marks) -> Marks | None:
    """The marks, and blanks where the objects that draw them stood, unless a mark lies there."""
    if marks.grid.shape != found.grid.shape:
        return None
    has_left = np.zeros(found.count + 1, np.bool_)
    has_left[marks.table[:, OWNER]] = True
    is_empty = has_left.take(found.labels.ravel()) & (found.labels.ravel() >= 0)
    is_empty[marks.table[:, CELL]] = False
    cells = np.flatnonzero(is_empty)
    blanks = np.array([found.labels.take(cells), cells, 0 * cells], np.int32).T
    return Marks(found.grid, np.concatenate([marks.table, blanks]))


@operation(cost=0.7, overhead=22)
def frontmost(marks: Marks, numbers: Numbers) -> Marks:
    """Where marks overlap, only that of the object with the greatest number."""
    table = marks.table[numbers[marks.table[:, OWNER]].argsort(kind="stable")[::-1]]
    return Marks(marks.grid, table[np.unique(table[:, CELL], return_index=True)[1]])
