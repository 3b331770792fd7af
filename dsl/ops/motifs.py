"""Small pictures in text: drawn wherever the grid matches another, or stretched around each object."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from dsl.language.expression import Family
from dsl.language.types import between, one_of, rows_of
from dsl.language.values import CLEAR, Choice, Grid, Layer, Partners, Steps
from dsl.ops.geometry import turn_grid
from dsl.ops.marks import Marks
from dsl.ops.placements import MARK, survey
from dsl.ops.relations import their_colour
from dsl.perception.objects import BOTTOM, LEFT, MAIN, MINOR, RIGHT, TOP, Objects, Table

operation = Family("motifs").operation

# What a cell of a pattern may ask for: a colour; the pattern's own colour `x`, or any other; a blank or the
# outside; and, from `a` to `j`, anything but the colour 0 to 9.
CONDITIONS = "0123456789xo_abcdefghij"
# For each of those, whether it holds for each colour, and for `CLEAR` outside the grid; given each value of `x`.
_COLOURS, _X = np.arange(CLEAR + 1), np.arange(CLEAR + 1)[:, np.newaxis]
HOLDS = np.array(
    np.broadcast_arrays(
        *(colour == _COLOURS for colour in range(CLEAR)),
        (_COLOURS == _X) & (_X % CLEAR > 0),
        _COLOURS != _X,
        _COLOURS % CLEAR == 0,
        *(colour != _COLOURS for colour in range(CLEAR)),
    )
)

# The boxes that a decoration may lie around: the object's own, its odd cells' middle, and the gap to its partner.
ANCHORS = ("box", "mark", "gap")
# A decoration's inks: a colour, or the object's main or minor one, or its partner's.
INKS = "0123456789xyz"
# The zones along one axis are the cells far before a box, 3, 2 and 1 before it; its first, inner, middle, inner
# and last ones; and those after it. A smaller picture has one row for several zones.
ZONES = 13
ZONE_ROWS = {
    9: np.array([0, 1, 2, 3, 4, 4, 4, 4, 4, 5, 6, 7, 8]),
    11: np.array([0, 1, 2, 3, 4, 5, 5, 5, 6, 7, 8, 9, 10]),
    ZONES: np.arange(ZONES),
}
# Further objects draw nothing, which bounds the work in a crowded grid. Chosen by hand, not measured.
_MAX_DECORATED = 60


def _letters(text: str) -> NDArray[np.uint8]:
    rows = text.split(";")
    return np.frombuffer("".join(rows).encode(), np.uint8).reshape(len(rows), -1)


@operation(
    cost=2.0,
    effort=300,
    overhead=250,
    accepts={"before": rows_of("[0-9a-jxo_.]"), "after": rows_of("[0-9x.]"), "turns": between(1, 8)},
)
def rewritten(grid: Grid, before: str, after: str, turns: int) -> Layer | None:
    """The second picture, wherever the grid matches the first in one of the first so many turns. A dot is anything,
    `x` one colour, `o` any other, `_` a blank or the outside, and `a` to `j` anything but the colour 0 to 9."""
    pattern, motif = _letters(before), _letters(after)
    if pattern.shape != motif.shape:
        return None
    margin = max(pattern.shape)
    board = np.full((len(grid) + 2 * margin, grid.shape[1] + 2 * margin), CLEAR, np.uint8)
    board[margin:-margin, margin:-margin] = grid
    cells, drawn, width = board.ravel(), np.full(board.size, CLEAR, np.uint8), board.shape[1]
    starts = (np.arange(len(grid) + margin)[:, np.newaxis] * width + np.arange(width - margin)).ravel()
    for turn in range(turns):
        asked, inks = (
            sorted(
                (letter, y * width + x)
                for y, row in enumerate(turn_grid(each, turn).tolist())
                for x, letter in enumerate(map(chr, row))
                if letter != "."
            )
            for each in (pattern, motif)
        )
        own = next((offset for letter, offset in asked if letter == "x"), 0)
        places = starts
        for letter, offset in sorted(asked, key=lambda each: each[0] not in "123456789x"):
            if len(places):
                places = places[HOLDS[CONDITIONS.index(letter), cells[places + own], cells[places + offset]]]
        for letter, offset in inks if len(places) else ():
            drawn[places + offset] = cells[places + own] if letter == "x" else int(letter)
    return drawn.reshape(board.shape)[margin:-margin, margin:-margin].copy()


def anchor_boxes(
    table: Table, surveyed: Table, partners: Partners, headings: Steps, anchor: str
) -> tuple[Table, Choice]:
    """Each object's top, left, bottom and right; and whether it has this anchor at all."""
    boxes, has = table[: RIGHT + 1], np.abs(headings).sum(axis=1) > 0
    if anchor == "mark":
        centres = surveyed[MARK : MARK + 2]
        return np.concatenate([(centres - 1) // 2, centres // 2 + 1]), has & (table[MINOR] != CLEAR)
    if anchor == "gap":
        theirs = boxes[:, partners]
        starts, ends = (
            np.maximum(boxes[: LEFT + 1], theirs[: LEFT + 1]),
            np.minimum(boxes[BOTTOM:], theirs[BOTTOM:]),
        )
        return np.concatenate([np.minimum(starts, ends), np.maximum(starts, ends)]), has & (partners >= 0)
    return boxes, has


def zones_of(boxes: Table, headings: Steps, axis: int, size: int) -> Table:
    """For each object, the zone of each row (axis 0) or column, counted the way that it faces."""
    places, starts, ends = np.arange(size), boxes[TOP + axis, :, np.newaxis], boxes[BOTTOM + axis, :, np.newaxis]
    after, before = places - starts, ends - 1 - places
    inside = np.where(after == before, 6, np.where(after < before, 4 + (after > 0), 8 - (before > 0)))
    zones = np.where(
        after < 0, np.maximum(4 + after, 0), np.where(before < 0, np.minimum(8 - before, ZONES - 1), inside)
    )
    return np.where(headings[:, axis, np.newaxis] < 0, ZONES - 1 - zones, zones)


@operation(cost=1.0, effort=100, overhead=110, accepts={"anchor": one_of(ANCHORS), "picture": rows_of("[0-9xyz.]")})
def decoration(found: Objects, partners: Partners, headings: Steps, anchor: str, picture: str) -> Marks | None:
    """A picture of 9, 11 or 13 cells a side around each object's `box`, its `mark`, or the `gap` to its partner.
    It is turned from facing down, its middle is stretched over the anchor, and its outermost cells run to the edge.
    `x`, `y` and `z` are the object's main and minor colours and its partner's."""
    letters = _letters(picture)
    if not {*letters.shape} <= ZONE_ROWS.keys():
        return None
    codes = np.array([[INKS.find(letter) for letter in row] for row in picture.split(";")])
    codes = codes[ZONE_ROWS[len(codes)]][:, ZONE_ROWS[len(codes.T)]]
    boxes, has = anchor_boxes(
        found.table, survey(found.grid, found.labels, found.table), partners, headings, anchor
    )
    rows, columns = (zones_of(boxes, headings, axis, size) for axis, size in enumerate(found.grid.shape))
    inks, tables = ink_colours(found.table, partners), [np.empty((0, 3), np.int32)]
    for own in np.flatnonzero(has)[:_MAX_DECORATED].tolist():
        colours = inks[own, codes if headings[own, 0] else codes.T][rows[own]][:, columns[own]].ravel()
        cells = np.flatnonzero(colours != CLEAR)
        tables.append(np.array([0 * cells + own, cells, colours[cells]], np.int32).T)
    return Marks(found.grid, np.concatenate(tables))


def ink_colours(table: Table, partners: Partners) -> Table:
    """For each object, its colour for each of `INKS`, and then `CLEAR`."""
    colours = np.full((len(partners), len(INKS) + 1), CLEAR, np.int32)
    colours[:, :CLEAR] = range(CLEAR)
    colours.T[CLEAR:-1] = table[MAIN], table[MINOR], their_colour(partners, table[MAIN])
    return colours
