"""Objects mirrored in another, or completed by their own symmetry."""

from __future__ import annotations

import numpy as np

from dsl.language.expression import Family
from dsl.language.types import one_of
from dsl.language.values import Partners
from dsl.ops.marks import Marks, marks_inside
from dsl.ops.symmetry import SYMMETRIES as KINDS
from dsl.ops.symmetry import symmetrized
from dsl.perception.objects import BOTTOM, GAPS, LEFT, RIGHT, SIZE, SYMMETRIES, TOP, Objects

operation = Family("reflections").operation

# Further objects are left alone, and none grows by more cells on a side, which bounds the work. Chosen by hand.
_MAX_OBJECTS, _MAX_GROWTH = 16, 6
_TURNS = {"both_mirrors": (1, 2, 3), "quarter_turns": (3, 5, 6), "all": (1, 2, 3, 4, 5, 6, 7)}


@operation(cost=1.0, effort=15, overhead=60)
def image_in(found: Objects, partners: Partners) -> Marks:
    """Each object's image in its partner: across a level, upright or diagonal line, or else through its centre."""
    table, (y, x) = found.table, ((found.labels >= 0) & (found.grid > 0)).nonzero()
    tall, wide = table[BOTTOM] - table[TOP], table[RIGHT] - table[LEFT]
    is_diagonal = (table[SYMMETRIES] >> 1 & 1 == 0) & (table[SYMMETRIES] >> 4 & 1 == 1)
    is_falling = found.labels[table[TOP] % len(found.grid), table[LEFT] % len(found.grid.T)] == np.arange(
        found.count
    )
    turns = np.where(tall == wide, np.where(is_diagonal, 7 - 3 * is_falling, 3), 1 + (wide > tall))
    owners = found.labels[y, x]
    has = partners[owners] >= 0
    y, x, owners = y[has], x[has], owners[has]
    # Centres are doubled, so that they may lie between cells.
    down, across = (table[: LEFT + 1] + table[BOTTOM : RIGHT + 1] - 1)[:, partners[owners]]
    turn, dy, dx = turns[partners[owners]], 2 * y - down, 2 * x - across
    dy, dx = np.where(turn & 4, (dx, dy), (dy, dx)) * (1 - (turn & 2), 1 - 2 * (turn & 1))
    return Marks(
        found.grid, marks_inside(found.grid, owners, (down + dy) // 2, (across + dx) // 2, found.grid[y, x])
    )


@operation(cost=1.2, effort=20, overhead=70, accepts={"symmetry": one_of(KINDS)})
def images_around(found: Objects, partners: Partners, symmetry: str) -> Marks:
    """All of each object's images under this symmetry, about its partner's centre."""
    y, x = ((found.labels >= 0) & (found.grid > 0) & (np.append(partners, -1)[found.labels] >= 0)).nonzero()
    owners, turn = found.labels[y, x], np.array(_TURNS[symmetry])[:, np.newaxis]
    down, across = (found.table[: LEFT + 1] + found.table[BOTTOM : RIGHT + 1] - 1)[:, partners[owners]]
    dy, dx = 2 * y - down, 2 * x - across
    dy, dx = np.where(turn & 4, dx, dy) * (1 - (turn & 2)), np.where(turn & 4, dy, dx) * (1 - 2 * (turn & 1))
    owners, inks = np.tile(owners, len(turn)), np.tile(found.grid[y, x], len(turn))
    return Marks(
        found.grid, marks_inside(found.grid, owners, (down + dy).ravel() // 2, (across + dx).ravel() // 2, inks)
    )


@operation(cost=1.5, effort=500, overhead=100, accepts={"symmetry": one_of(KINDS)})
def lacking(found: Objects, symmetry: str) -> Marks:
    """What each object lacks of this symmetry, about the centre that fits it best."""
    tables = [np.empty((0, 3), np.int32)]
    for index, (top, left, bottom, right) in enumerate(found.table[:4, :_MAX_OBJECTS].T.tolist()):
        if found.table[SIZE, index] > 2 and found.table[GAPS, index]:
            margin = min(_MAX_GROWTH, max(bottom - top, right - left))
            patch = np.zeros((bottom - top + 2 * margin, right - left + 2 * margin), np.uint8)
            patch[margin:-margin, margin:-margin] = found.cut_out(index)
            whole = symmetrized(patch, symmetry)
            y, x = (whole != patch).nonzero()
            tables.append(marks_inside(found.grid, 0 * y + index, y + top - margin, x + left - margin, whole[y, x]))
    return Marks(found.grid, np.concatenate(tables))
