"""The marks of moves and beams in all the demonstrations at once. Most of a scene's actions are of those kinds."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from agents.minds.objects.joined import JoinedObjects
from agents.minds.rules.predicates import Links
from dsl.grid import MAX_SIDE
from dsl.kernels import kernel
from dsl.language.expression import Expression
from dsl.language.values import Steps
from dsl.ops import beams, copies
from dsl.perception.objects import BOTTOM, LEFT, RIGHT, TOP, Objects, Table

MOVES = (copies.moved, copies.mirrored, copies.flipped, copies.repeated, copies.relocated)
_MIRRORED, _FLIPPED, _REPEATED, _RELOCATED = range(1, len(MOVES))
# The columns of a table of cells. The last three are of the cell's grid.
OWNER, Y, X, COLOUR, FIRST_CELL, HEIGHT, WIDTH = range(7)


class JoinedMoves:
    """`cells` has a row for each cell of the demonstrations' objects, in reading order."""

    def __init__(self, joined: JoinedObjects, demonstrations: Sequence[Objects]) -> None:
        self._joined = joined
        tables, first_object, self._size = [], 0, 0
        for found in demonstrations:
            y, x = (found.labels >= 0).nonzero()
            table = np.empty((len(y), WIDTH + 1), np.int32)
            table.T[:FIRST_CELL] = found.labels[y, x] + first_object, y, x, found.grid[y, x]
            table[:, FIRST_CELL:] = self._size, *found.grid.shape
            tables.append(table)
            first_object, self._size = first_object + found.count, self._size + found.grid.size
        self.cells = np.concatenate(tables)
        joined.meter.spend(30 * len(tables) + self._size / 50)

    def marks(self, action: Expression) -> Table:
        moves, way = self._joined[action.arguments[1]], MOVES.index(action.operation.function)
        rows = _moved(self.cells, self._joined.table, moves, way, self._size)
        self._joined.meter.spend(11 + (len(self.cells) + len(rows)) / 120)
        return rows


class JoinedBeams:
    """The demonstrations lie one below another."""

    def __init__(self, joined: JoinedObjects, demonstrations: Sequence[Objects]) -> None:
        self._joined = joined
        shapes = np.array([found.grid.shape for found in demonstrations], np.int32)
        self._extents = np.column_stack([shapes, joined.ends[: len(shapes)]])
        self._grids = np.zeros((shapes[:, 0].sum(), shapes[:, 1].max()), np.uint8)
        self._labels, top, first = np.empty(self._grids.shape, np.int32), 0, 0
        for found in demonstrations:
            place = np.s_[top : top + len(found.grid), : len(found.grid.T)]
            self._grids[place], self._labels[place] = found.grid, found.labels + first * (found.labels >= 0)
            top, first = top + len(found.grid), first + found.count
        joined.meter.spend(20 * len(shapes))

    def marks(self, action: Expression) -> Table:
        origin, ending, fan = map(str, action.arguments[2:])
        choices = beams.ORIGINS.index(origin), beams.ENDINGS.index(ending), beams.FANS[fan]
        steps = self._joined[action.arguments[1]]
        rows = beams.all_beams(self._grids, self._labels, self._extents, self._joined.table, steps, *choices)
        self._joined.meter.spend(14 + self._grids.size / 150 + len(rows) / 40)
        return rows


@kernel
def _moved(cells: Links, table: Table, moves: Steps, way: int, size: int) -> Table:
    most = MAX_SIDE if way == _REPEATED else 1
    marks, count, taken = np.empty((len(cells) * (most + 1), 3), np.int32), 0, np.zeros(size, np.bool_)
    for is_leaving in range(1 + (way == _RELOCATED)):
        for cell in range(len(cells)):
            own, y, x, colour = cells[cell, OWNER], cells[cell, Y], cells[cell, X], cells[cell, COLOUR]
            dy, dx = moves[own, 0], moves[own, 1]
            if way in (_MIRRORED, _FLIPPED):
                y = table[TOP, own] + table[BOTTOM, own] - 1 - y if dy else y
                x = table[LEFT, own] + table[RIGHT, own] - 1 - x if dx else x
            for _ in range(most if dy or dx else int(way != _RELOCATED)):
                if way != _FLIPPED and not is_leaving:
                    y, x = y + dy, x + dx
                if not (0 <= y < cells[cell, HEIGHT] and 0 <= x < cells[cell, WIDTH]):
                    break
                place = cells[cell, FIRST_CELL] + y * cells[cell, WIDTH] + x
                if not (is_leaving and taken[place]):
                    marks[count, 0], marks[count, 1], marks[count, 2] = own, place, 0 if is_leaving else colour
                    taken[place], count = True, count + 1
    return marks[:count].copy()
