"""Parts that go where they fit: into an outline or a hole, or onto marks.

Fitting is an exact cover. A set of cells is the bits of an integer, in reading order, so the first free cell can
only be covered by a part's own first cell, and a part that would fit there is one shift and one test away.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from dsl.grid import MAX_SIDE, fingerprint
from dsl.language.expression import Family
from dsl.language.types import one_of
from dsl.language.values import Grid, Mask, Parts
from dsl.ops.colours import commonest
from dsl.ops.geometry import crop, turn_grid
from dsl.ops.layouts import pasted
from dsl.perception.segments import connected

operation = Family("assembly").operation

FREEDOMS = {"fixed": (0,), "rotated": (0, 5, 3, 6), "turned": (0, 5, 3, 6, 1, 2, 4, 7)}
OUTLINES = ("solid", "frame")
CLUES = ("marks", "holes")
USES = ("once", "again")
# The numbers below bound an operation's time. They were chosen by hand, not measured.
_MAX_PIECES = 12
_MAX_TRIES = 6000
_MAX_COVERS = 24
_MAX_AREA = 400
# A row of bits is longer than any grid's, so that no part wraps from one row into the next.
_STRIDE = 128

Cell = tuple[int, int]


class _Pose(NamedTuple):
    """A part in one of its turns. `bits` are its cells from its first, which is at `first` in its box."""

    grid: Grid
    bits: int
    first: int


def _turns_of(part: Grid, freedom: str) -> list[Grid]:
    images = (turn_grid(part, turn) for turn in FREEDOMS[freedom])
    return list({fingerprint(image): image for image in images}.values())


def _bits(mask: Mask) -> int:
    rows = np.zeros((len(mask), _STRIDE), np.bool_)
    rows[:, : mask.shape[1]] = mask
    return int.from_bytes(np.packbits(rows, bitorder="little").tobytes(), "little")


def _lowest(bits: int) -> int:
    return (bits & -bits).bit_length() - 1


def _poses(part: Grid, freedom: str) -> list[_Pose]:
    shapes = [(image, _bits(image != 0)) for image in _turns_of(part, freedom)]
    return [_Pose(image, bits >> _lowest(bits), _lowest(bits)) for image, bits in shapes]


def _largest_first(parts: Parts) -> list[Grid]:
    """Cropped. None at all if there are too many to fit together."""
    pieces = [piece for piece in map(crop, parts) if piece is not None]
    return sorted(pieces, key=lambda piece: -np.count_nonzero(piece)) if len(pieces) <= _MAX_PIECES else []


def _covers(
    free: int, pieces: dict[int, list[_Pose]], tries: Iterator[int], reuse: bool = False
) -> Iterator[list[tuple[int, Grid, Cell]]]:
    """The ways to cover the free cells with some of the pieces, until the tries run out."""
    if not free:
        yield []
        return
    start, tried = _lowest(free), set()
    ahead = free >> start
    for index, poses in pieces.items():
        for pose, _ in zip(poses, tries, strict=False):
            if pose.bits & ahead == pose.bits and (key := fingerprint(pose.grid)) not in tried:
                tried.add(key)
                others = pieces if reuse else {other: pieces[other] for other in pieces if other != index}
                for rest in _covers(free ^ pose.bits << start, others, tries, reuse):
                    yield [(index, pose.grid, divmod(start - pose.first, _STRIDE)), *rest]


def _seams(grid: Grid) -> int:
    return int(np.count_nonzero(grid[1:] != grid[:-1]) + np.count_nonzero(grid[:, 1:] != grid[:, :-1]))


@operation(cost=2.0, overhead=900, accepts={"outline": one_of(OUTLINES), "freedom": one_of(FREEDOMS)})
def packed(parts: Parts, outline: str, freedom: str) -> Grid | None:
    """The parts fitted together into the squarest rectangle, `solid` or a `frame`, so that colours run on across
    their edges. The largest is never turned."""
    pieces = _largest_first(parts)
    cells, tries = sum(map(np.count_nonzero, pieces)), iter(range(_MAX_TRIES))
    poses = {index: _poses(piece, freedom if index else "fixed") for index, piece in enumerate(pieces)}
    for short in range(MAX_SIDE, 0, -1):
        long, spare = divmod(cells, short) if outline == "solid" else divmod(cells + 4 - 2 * short, 2)
        if spare or not short <= long <= MAX_SIDE or (outline == "frame" and short < 3):
            continue
        found = []
        for shape in {(short, long): 0, (long, short): 0}:
            mask = np.ones(shape, np.bool_)
            mask[1:-1, 1:-1] = outline == "solid"
            for cover in islice(_covers(_bits(mask), poses, tries), _MAX_COVERS):
                found.append(pasted([piece for _, piece, _ in cover], [corner for _, _, corner in cover]))
        if found:
            return min((grid for grid in found if grid is not None), key=_seams)
    return None


@operation(cost=2.0, effort=100, overhead=500, accepts={"freedom": one_of(FREEDOMS), "use": one_of(USES)})
def paved(grid: Grid, parts: Parts, freedom: str, use: str) -> Grid | None:
    """Each piece of the grid's drawing covered exactly by parts, each used `once` or `again` and again."""
    area, reuse = grid != 0, use == "again"
    poses = {index: _poses(piece, freedom) for index, piece in enumerate(_largest_first(parts))}
    labels, result = connected(area.view(np.uint8), 1, False, False, False), np.zeros(area.shape, np.uint8)
    sizes, tries = np.bincount(labels.ravel() + 1)[1:], iter(range(_MAX_TRIES))
    # The smaller pieces go first, since they leave least choice.
    for label in np.argsort(sizes, kind="stable")[: 2 * _MAX_PIECES]:
        covers = _covers(_bits(labels == label), poses, tries, reuse)
        for index, piece, (y, x) in next(covers, []) if sizes[label] <= _MAX_AREA else []:
            result[y : y + len(piece), x : x + piece.shape[1]] += piece
            if not reuse:
                del poses[index]
    return result if result.any() else None


@operation(cost=2.0, effort=600, overhead=400, accepts={"clue": one_of(CLUES), "freedom": one_of(FREEDOMS)})
def pinned(grid: Grid, parts: Parts, clue: str, freedom: str) -> Grid | None:
    """Each part drawn once, where the grid shows just its `marks` (the cells outside its main colour), or has
    `holes` just where the part has the grid's colour. Parts with more such cells go first."""
    host, result, left = commonest(grid), grid.copy(), grid.copy()

    def shown(part: Grid) -> Grid:
        return part * (part != commonest(part)) if clue == "marks" else (part == host).view(np.uint8)

    if clue == "holes":
        left = (grid == 0).view(np.uint8)
    for part in sorted(_largest_first(parts), key=lambda part: -np.count_nonzero(shown(part))):
        for image in _turns_of(part, freedom) if shown(part).any() else ():
            if box := _first_place(left, shown(image)):
                np.copyto(result[box], image, where=image != 0)
                left[box] = 0
                break
    return result if (result != grid).any() else None


def _first_place(grid: Grid, patch: Grid) -> tuple[slice, slice] | None:
    height, width = patch.shape
    if height > len(grid) or width > grid.shape[1]:
        return None
    places = np.argwhere((sliding_window_view(grid, patch.shape) == patch).all(axis=(2, 3)))
    return next(((slice(y, y + height), slice(x, x + width)) for y, x in places[:1].tolist()), None)
