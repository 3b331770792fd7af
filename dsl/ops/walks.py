"""Walkers: where they face, the table that steers them, and what can be read from their trails."""

from __future__ import annotations

from functools import lru_cache

import numpy as np

from dsl.kernels import kernel
from dsl.language.expression import Family
from dsl.language.types import Domain, Type, one_of
from dsl.language.values import CLEAR, Field, Grid, Layer, Mask, Numbers, Step, Steps, Trails
from dsl.ops import walk_machine as machine
from dsl.ops.beams import FANS
from dsl.ops.walk_machine import ONTO, REACTIONS, SIGHTS, UNSET, Board, home_distances, walked
from dsl.perception.objects import Objects

operation = Family("walks").operation

# Kernels are given a choice's place in its list.
FACINGS = ("inward", "onward", "outward", "corner", "side", "off_wall")
_INWARD, _ONWARD, _OUTWARD, _CORNER, _SIDE, _OFF_WALL = range(len(FACINGS))
TRAIL_COLOURS = ("own", "last_met", "next_met", "turn", "end", "struck")
TRAIL_NUMBERS = ("steps", "steps_left", "turns", "leg", "visits", "headings")
_OWN, _LAST_MET, _NEXT_MET, _TURN, _END, _STRUCK = range(len(TRAIL_COLOURS))
_STEPS, _STEPS_LEFT, _TURNS, _LEG, _VISITS, _HEADINGS, _PLANES = range(len(TRAIL_COLOURS), 13)

_NAMED_GAITS = {"flood": machine.FLOOD, "hug_left": machine.HUG_LEFT, "hug_right": machine.HUG_RIGHT}
_GAIT_LETTERS = {"f": 0, "r": 2, "b": 4, "l": 6}
_LONGEST_GAIT = 900
_GAIT = Domain(
    (Type.TEXT,),
    f"a cycle of steps f, l, r and b (forward, left, right, back), or one of {', '.join(map(repr, _NAMED_GAITS))}",
    lambda text: text in _NAMED_GAITS or (0 < len(text) <= _LONGEST_GAIT and set(text) <= set(_GAIT_LETTERS)),
)
_SIGHT = Domain(
    (Type.NUMBER, Type.TEXT, Type.STEP),
    f"a colour but 0, a side, or one of {', '.join(repr(each) for each in SIGHTS if isinstance(each, str))}",
    SIGHTS[1:].__contains__,
)
_REACTION = Domain(
    (Type.TEXT, Type.STEP),
    f"a side, or one of {', '.join(repr(each) for each in REACTIONS if isinstance(each, str))}",
    REACTIONS.__contains__,
)
PLACES = ("before", "onto")
# For each step plus one, the place of its heading.
_HEADING_OF = np.array([[7, 0, 1], [6, 8, 2], [5, 4, 3]], np.int32)


@operation(cost=0.0, overhead=6, accepts={"fan": one_of(FANS)})
def headed(grid: Grid, step: Step, fan: str) -> Field:
    """The same headings for every cell: this one, both ways or four. Bit 0 is up, and the rest go clockwise."""
    first = int(_HEADING_OF[np.sign(step.dy) + 1, np.sign(step.dx) + 1])
    return np.full(grid.shape, sum(1 << turn % 8 for turn in range(first, first + 8, 2 * FANS[fan])), np.int32)


@operation(cost=1.0, effort=8, accepts={"rule": one_of(FACINGS)})
def facing(grid: Grid, rule: str) -> Field:
    """Each coloured cell's headings: from the edge, on from a line's end, or away from its coloured neighbours."""
    return _facing(grid, FACINGS.index(rule), _HEADING_OF)


@kernel
def _facing(grid: Grid, rule: int, heading_of: Field) -> Field:
    height, width = grid.shape
    result = np.zeros((height, width), np.int32)
    for y in range(height):
        for x in range(width):
            if not grid[y, x]:
                continue
            dy = dx = count = 0
            for ny in range(max(0, y - 1), min(height, y + 2)):
                for nx in range(max(0, x - 1), min(width, x + 2)):
                    is_alike = grid[ny, nx] == grid[y, x]
                    if grid[ny, nx] and (is_alike if rule == _ONWARD else rule != _OFF_WALL or not is_alike):
                        dy, dx, count = dy + y - ny, dx + x - nx, count + 1
            if rule == _INWARD:
                down, across = min(y, height - 1 - y), min(x, width - 1 - x)
                dy = np.sign(height - 1 - 2 * y) * (down <= across)
                dx = np.sign(width - 1 - 2 * x) * (across <= down)
            dy, dx = np.sign(dy) * (2 * abs(dy) > abs(dx)), np.sign(dx) * (2 * abs(dx) > abs(dy))
            is_diagonal = dy != 0 and dx != 0
            if (rule == _ONWARD and count != 2) or rule == (_SIDE if is_diagonal else _CORNER):
                continue
            result[y, x] = 1 << heading_of[dy + 1, dx + 1] & 255
    return result


@operation(cost=0.5, effort=10, overhead=25)
def tips(found: Objects, steps: Steps) -> Field:
    """Each object's step as the heading of its foremost cells."""
    rows, columns = (found.labels >= 0).nonzero()
    owners = found.labels[rows, columns]
    dy, dx = np.sign(steps[owners]).T
    lead, foremost = rows * dy + columns * dx, np.full(found.count, -2 * found.labels.size)
    np.maximum.at(foremost, owners, lead)
    result = np.zeros(found.labels.shape, np.int32)
    result[rows, columns] = (1 << _HEADING_OF[dy + 1, dx + 1] & 255) * (lead == foremost[owners])
    return result


@lru_cache(maxsize=256)
def gait_steps(gait: str) -> Numbers:
    return np.array([_NAMED_GAITS[gait]] if gait in _NAMED_GAITS else [*map(_GAIT_LETTERS.get, gait)], np.int32)


@operation(cost=2.0, effort=40, overhead=60, accepts={"gait": _GAIT, "rules": (_SIGHT, one_of(PLACES), _REACTION)})
def walk(grid: Grid, starts: Mask, headings: Field, gait: str, *rules: int | str | Step) -> Trails | None:
    """The trails of walkers. A rule is what one sees ahead, `before` or `onto` that cell, and what it does."""
    if not grid.shape == starts.shape == headings.shape:
        return None
    table = np.full(len(SIGHTS), UNSET, np.int32)
    for sight, place, reaction in zip(rules[::3], rules[1::3], rules[2::3], strict=True):
        table[SIGHTS.index(sight)] = REACTIONS.index(reaction) + ONTO * PLACES.index(place)
    board = Board([grid])
    home = board.laid([home_distances(grid, starts)] if "homeward" in rules else [])
    cells = np.flatnonzero(board.laid([starts])).astype(np.int32)
    planes = _trails(board.cells, board.offsets, home, cells, board.laid([headings]), gait_steps(gait), table)
    return planes.reshape(_PLANES, -1, board.stride)[:, *board.boxes[0]]


@kernel
def _trails(
    board: Numbers,
    offsets: Numbers,
    home: Numbers,
    starts: Numbers,
    headings: Numbers,
    gait: Numbers,
    table: Numbers,
) -> Field:
    """Where trails cross, the walker that has turned least shows, and then the one that turned last."""
    visits, seen = np.empty((machine.VISITS_PER_GRID, machine.IS_END + 1), np.int32), np.zeros(len(board), np.int32)
    count = walked(board, offsets, home, starts, headings, gait, table, visits, seen)
    planes = np.full((_PLANES, len(board)), -1, np.int32)
    left, next_met = np.zeros(count, np.int32), np.zeros(count, np.int32)
    for at in range(count - 1, -1, -1):
        visit = visits[at]
        cell, parent, own = visit[machine.CELL], visit[machine.PARENT], visit[machine.FIRST_COLOUR]
        if not visit[machine.KEPT]:
            continue
        next_met[at] = visit[machine.MET] or next_met[at]
        if parent >= 0:
            left[parent], next_met[parent] = max(left[parent], left[at] + 1), board[cell] or next_met[at]
        if visit[machine.MET]:
            planes[_STRUCK, visit[machine.STRUCK]] = own
        if visit[machine.IS_END]:
            planes[_END, cell] = own
        if parent >= 0 and visit[machine.TURNS] != visits[parent, machine.TURNS]:
            planes[_TURN, visits[parent, machine.CELL] if visit[machine.LEG] else cell] = visit[machine.LAST_MET]
        planes[_VISITS, cell] = max(planes[_VISITS, cell], 0) + 1
        planes[_HEADINGS, cell] = max(planes[_HEADINGS, cell], 0) | 2 << visit[machine.HEADING]
        shown = planes[_TURNS, cell] * len(visits) + planes[_LEG, cell]
        if shown < 0 or visit[machine.TURNS] * len(visits) + visit[machine.LEG] <= shown:
            planes[_OWN, cell], planes[_LAST_MET, cell] = own, visit[machine.LAST_MET]
            planes[_NEXT_MET, cell], planes[_STEPS_LEFT, cell] = next_met[at] or -1, left[at]
            planes[_STEPS, cell], planes[_TURNS, cell] = visit[machine.STEPS], visit[machine.TURNS]
            planes[_LEG, cell] = visit[machine.LEG]
    return planes


@operation(cost=0.0, overhead=7, accepts={"name": one_of(TRAIL_COLOURS)})
def trail_colour(trails: Trails, name: str) -> Layer:
    """On the trails, the walker's colour or one that it met; or only where it turned, ended or struck a cell."""
    plane = trails[TRAIL_COLOURS.index(name)]
    return np.where(plane < 0, CLEAR, plane).astype(np.uint8)


@operation(cost=0.5, accepts={"name": one_of(TRAIL_NUMBERS)})
def trail_number(trails: Trails, name: str) -> Field:
    """On the trails, the walker's steps or turns so far, or the steps since a turn. `headings` is a set."""
    return trails[_STEPS + TRAIL_NUMBERS.index(name)]
