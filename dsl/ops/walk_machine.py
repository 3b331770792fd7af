"""The machine that moves walkers, for the `walk` operation and for the search that learns its table.

Walkers move on a board: one or more grids in a flat array, each inside a border whose cells name the edge. So a
walker sees an edge as it sees a colour, and the loop checks no bounds. All walkers take their steps together. At
each step the gait proposes a heading, and the table gives the reaction to what lies that way. Every place that a
walker reaches is a visit, which remembers the one before it, so walkers may split. No state is visited twice, which
ends every loop.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dsl.kernels import helper
from dsl.language import values
from dsl.language.values import CLEAR, Grid, Numbers, Step
from dsl.perception.objects import Table

# Clockwise, so that a turn is a sum.
HEADINGS = (
    *(values.UP, values.UP_RIGHT, values.RIGHT, values.DOWN_RIGHT),
    *(values.DOWN, values.DOWN_LEFT, values.LEFT, values.UP_LEFT),
)
# What a walker may see, by its place in a table. A colour without a reaction has that of `own` if it is the
# walker's first colour, or else that of `colour`. A side without one has that of `edge`.
SIGHTS: tuple[int | str | Step, ...] = (
    *range(CLEAR + 1),
    *("colour", "own", "trail", "near_trail", "edge"),
    *values.STRAIGHT,
)
COLOUR, OWN, TRAIL, NEAR_TRAIL, EDGE, _FIRST_SIDE = range(CLEAR + 1, CLEAR + 7)
_CORNER = len(SIGHTS)
# What it may do, by its value in a table. `ONTO` is added if it first steps onto the cell.
REACTIONS: tuple[str | Step, ...] = (
    *("stop", "cancel", "straight", "left", "right", "back", "half_left", "half_right", "split"),
    *("roomier", "homeward", "bounce", "dodge_left", "dodge_right", "dodge"),
    *values.STRAIGHT,
)
STOP, CANCEL, STRAIGHT, _LEFT, _RIGHT, _BACK, _HALF_LEFT, _HALF_RIGHT, _SPLIT = range(9)
_ROOMIER, _HOMEWARD, _BOUNCE, _DODGE_LEFT, _DODGE_RIGHT, _DODGE, _FIRST_FIXED = range(9, 16)
ONTO, UNSET = 32, -1
# A gait is a cycle of steps, each in eighths of a turn from the heading, or one of these.
FLOOD, HUG_LEFT, HUG_RIGHT = range(8, 11)

# The columns of a visit. `LEG` counts the steps since the last turn. `MET` is the colour of the cell `STRUCK`,
# which the walker reacted to from here. `KEPT` is 0 on a path that was cancelled.
CELL, HEADING, STEPS, PARENT, TURNS, LEG, FIRST_COLOUR, LAST_MET, MET, STRUCK, KEPT, IS_END = range(12)
# Enough for two headings in every cell of an ARC grid. Chosen by hand, not measured.
VISITS_PER_GRID = 2048
_BORDER = 2


class Board:
    """`cells` has the grids one under another, `stride` cells to a row."""

    def __init__(self, grids: Sequence[Grid]) -> None:
        self.stride = max(grid.shape[1] for grid in grids) + 2 * _BORDER
        cells = np.full((sum(len(grid) + 2 * _BORDER for grid in grids), self.stride), _CORNER, np.int32)
        self.boxes, top = [], _BORDER
        for grid in grids:
            rows, columns = slice(top, top + len(grid)), slice(_BORDER, _BORDER + grid.shape[1])
            cells[rows, columns] = grid
            cells[top - 1, columns], cells[rows.stop, columns] = _FIRST_SIDE, _FIRST_SIDE + 1
            cells[rows, _BORDER - 1], cells[rows, columns.stop] = _FIRST_SIDE + 2, _FIRST_SIDE + 3
            self.boxes.append((rows, columns))
            top = rows.stop + 2 * _BORDER
        self.cells = cells.ravel()
        self.offsets = np.array([dy * self.stride + dx for dy, dx in HEADINGS], np.int32)

    def laid(self, fields: Sequence[NDArray[Any]]) -> Numbers:
        """A value for each cell of each grid, in the board's order. The borders have 0."""
        result = np.zeros((len(self.cells) // self.stride, self.stride), np.int32)
        for box, field in zip(self.boxes, fields, strict=False):
            result[box] = field
        return result.ravel()


def home_distances(grid: Grid, starts: NDArray[np.bool_]) -> NDArray[np.int64]:
    """The squared distance from the middle of the rarest colour that no walker starts on."""
    counts = np.bincount(grid.ravel(), minlength=CLEAR + 1)
    counts[0] = counts[grid[starts]] = 0
    home = (counts == counts[counts > 0].min(initial=grid.size))[grid]
    rows, columns = (
        (2 * np.arange(side) - places.min(initial=side) - places.max(initial=0)) ** 2
        for side, places in zip(grid.shape, home.nonzero(), strict=True)
    )
    return np.add.outer(rows, columns)


@helper
def _lowest_bit(bits: int) -> int:
    bit = bits & -bits
    return int(bit & 0xF0 != 0) * 4 + int(bit & 0xCC != 0) * 2 + int(bit & 0xAA != 0)


@helper
def _reaction(table: Numbers, sight: int, own: int, is_trail: bool, is_near_trail: bool) -> int:
    if sight == 0:
        reaction = int(table[TRAIL]) if is_trail else UNSET
        reaction = int(table[NEAR_TRAIL]) if reaction == UNSET and is_near_trail else reaction
        return ONTO + STRAIGHT if reaction == UNSET else reaction
    reaction = UNSET if sight == _CORNER else int(table[sight])
    if sight > CLEAR:
        reaction = int(table[EDGE]) if reaction == UNSET else reaction
        return STOP if reaction == UNSET or (sight == _CORNER and reaction != CANCEL) else reaction % ONTO
    reaction = int(table[OWN]) if reaction == UNSET and sight == own else reaction
    reaction = int(table[COLOUR]) if reaction == UNSET else reaction
    return STOP if reaction == UNSET else reaction


@helper
def _turned(board: Numbers, offsets: Numbers, home: Numbers, cell: int, heading: int, reaction: int) -> int:
    """A bit for each way that a walker at this cell goes on."""
    left, right = (heading + 6) % 8, (heading + 2) % 8
    if reaction >= _FIRST_FIXED:
        return 1 << (0, 4, 6, 2)[reaction - _FIRST_FIXED]
    if reaction <= _HALF_RIGHT:
        return 0 if reaction < STRAIGHT else 1 << (heading + (0, 6, 2, 4, 7, 1)[reaction - STRAIGHT]) % 8
    lead = int(reaction == _DODGE_LEFT) - int(reaction == _DODGE_RIGHT)
    if reaction == _BOUNCE:
        # A diagonal walker leaves the wall at its side. A straight one is mirrored by a slanting wall.
        beside = board[cell + offsets[(heading + 1) % 8]] != 0, board[cell + offsets[(heading + 7) % 8]] != 0
        lead = (int(beside[0]) - int(beside[1])) * (1 if heading % 2 else -1)
        if not lead:
            return 1 << (heading + 4) % 8
    elif reaction == _HOMEWARD:
        lead = home[cell + offsets[right]] - home[cell + offsets[left]]
    elif reaction == _ROOMIER:
        for side, sign in ((left, 1), (right, -1)):
            place = cell + offsets[side]
            while not board[place]:
                place, lead = place + offsets[side], lead + sign
    return (lead >= 0) << left | (lead <= 0) << right


@helper
def walked(
    board: Numbers,
    offsets: Numbers,
    home: Numbers,
    starts: Numbers,
    headings: Numbers,
    gait: Numbers,
    table: Numbers,
    visits: Table,
    seen: Numbers,
) -> int:
    """Fills `visits` and returns their number. `seen` must be all 0, and is left so."""
    count, floods, period = 0, gait[0] == FLOOD, len(gait)
    minds_trails = table[TRAIL] != UNSET or table[NEAR_TRAIL] != UNSET
    for cell in starts:
        for heading in range(8 if headings[cell] else 0):
            if headings[cell] >> heading & 1 and count < len(visits):
                for column in range(IS_END + 1):
                    visits[count, column] = 0
                visits[count, CELL], visits[count, HEADING], visits[count, PARENT] = cell, heading, -1
                visits[count, FIRST_COLOUR] = visits[count, LAST_MET] = board[cell]
                seen[cell] |= 1 << heading
                count += 1
    at = 0
    while at < count:
        cell, heading, steps, own = (
            visits[at, CELL],
            visits[at, HEADING],
            visits[at, STEPS],
            visits[at, FIRST_COLOUR],
        )
        stride, before = gait[steps % period] if period > 1 else gait[0], count
        # A long gait may cross itself, and only three of its phases are told apart.
        phase = 8 * ((steps + 1) % period % 3) if period > 1 else 0
        ways = 0b01010101 if floods else 1 << (heading + stride & 7)
        if stride > FLOOD:
            side, behind = (6, 5) if stride == HUG_LEFT else (2, 3)
            opens = board[cell + offsets[heading + behind & 7]] and not board[cell + offsets[heading + side & 7]]
            ways = 1 << (heading + side * bool(opens and steps) & 7)
        # The second round takes the ways that the first one turned to.
        turned, second, dodges = 0, False, False
        while ways and not visits[at, IS_END] and count < len(visits) - 1:
            way = _lowest_bit(ways)
            ahead, ways, reaction = cell + offsets[way], ways & ways - 1, ONTO + STRAIGHT
            if board[ahead] or minds_trails:
                beyond = seen[ahead + offsets[way]]
                reaction = _reaction(table, board[ahead], own, seen[ahead] != 0, beyond != 0)
            onward = 1 << (heading if dodges or (stride < FLOOD and not second) else way)
            if reaction < ONTO:
                visits[at, KEPT] |= reaction == STOP
                if not second and 0 < board[ahead] <= CLEAR:
                    visits[at, MET], visits[at, STRUCK] = board[ahead], ahead
                if not second and reaction > CANCEL:
                    turned |= _turned(board, offsets, home, cell, way, reaction)
                    dodges = _DODGE_LEFT <= reaction <= _DODGE
            elif reaction != ONTO + STRAIGHT:
                onward = _turned(board, offsets, home, ahead, way, reaction - ONTO)
            pending = (onward or 1 << way) * (reaction >= ONTO)
            while pending:
                new, pending = _lowest_bit(pending), pending & pending - 1
                state = -1 if floods else 1 << new + phase
                if not seen[ahead] & state:
                    seen[ahead] |= state
                    visits[count, CELL], visits[count, HEADING], visits[count, PARENT] = ahead, new, at
                    visits[count, STEPS], visits[count, FIRST_COLOUR] = steps + 1, own
                    visits[count, TURNS] = visits[at, TURNS] + (second or (new != heading and not floods))
                    visits[count, LEG] = 1 if second else 0 if new != heading else visits[at, LEG] + 1
                    visits[count, LAST_MET] = board[ahead] or second * visits[at, MET] or visits[at, LAST_MET]
                    visits[count, KEPT], visits[count, IS_END] = reaction == ONTO + STOP, not onward
                    visits[count, MET] = visits[count, STRUCK] = 0
                    count += 1
            if not ways and not second:
                ways, second = turned, True
        visits[at, IS_END] = count == before
        at += 1
    cancels = False
    for reaction in table:
        cancels |= reaction % ONTO == CANCEL
    for at in range(count - 1, -1, -1):
        seen[visits[at, CELL]] = 0
        visits[at, KEPT] |= not cancels
        if visits[at, PARENT] >= 0:
            visits[visits[at, PARENT], KEPT] |= visits[at, KEPT]
    return count
