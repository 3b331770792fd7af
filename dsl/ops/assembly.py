"""Parts that go where they fit: into an outline or a hole, onto marks, or to each other at their marks.

Fitting is an exact cover. A set of cells is the bits of an integer, in reading order, so the first free cell can
only be covered by a part's own first cell, and a part that would fit there is one shift and one test away.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice, product
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from dsl.grid import MAX_SIDE, fingerprint
from dsl.language.expression import Family
from dsl.language.types import one_of
from dsl.language.values import CLEAR, STRAIGHT, Grid, Mask, Parts
from dsl.ops.colours import by_frequency, commonest
from dsl.ops.geometry import crop, turn_grid
from dsl.ops.layouts import pasted
from dsl.perception.segments import connected

operation = Family("assembly").operation

FREEDOMS = {"fixed": (0,), "rotated": (0, 5, 3, 6), "turned": (0, 5, 3, 6, 1, 2, 4, 7)}
OUTLINES = ("solid", "frame")
CLUES = ("marks", "holes")
USES = ("once", "again")
JOINTS = ("overlapping", "abutting")
# The numbers below bound an operation's time. They were chosen by hand, not measured.
_MAX_PIECES = 12
_MAX_TRIES = 6000
_MAX_COVERS = 24
_MAX_MARKS = 60
_MAX_AREA = 400
# A row of bits is longer than any grid's, so that no part wraps from one row into the next.
_STRIDE = 128

Cell = tuple[int, int]


class _Pose(NamedTuple):
    """A part in one of its turns. `bits` are its cells from its first, which is at `first` in its box."""

    grid: Grid
    bits: int
    first: int


def turns_of(part: Grid, freedom: str) -> list[Grid]:
    images = (turn_grid(part, turn) for turn in FREEDOMS[freedom])
    return list({fingerprint(image): image for image in images}.values())


def _bits(mask: Mask) -> int:
    rows = np.zeros((len(mask), _STRIDE), np.bool_)
    rows[:, : mask.shape[1]] = mask
    return int.from_bytes(np.packbits(rows, bitorder="little").tobytes(), "little")


def _lowest(bits: int) -> int:
    return (bits & -bits).bit_length() - 1


def _poses(part: Grid, freedom: str) -> list[_Pose]:
    shapes = [(image, _bits(image != 0)) for image in turns_of(part, freedom)]
    return [_Pose(image, bits >> _lowest(bits), _lowest(bits)) for image, bits in shapes]


def largest_first(parts: Parts) -> list[Grid]:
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
    pieces = largest_first(parts)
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


@operation(cost=2.0, effort=100, overhead=500, accepts={"freedom": one_of(FREEDOMS)})
def inlaid(grid: Grid, parts: Parts, freedom: str) -> Grid | None:
    """Each blank piece of the grid filled exactly by one or more of the parts, where that can be done."""
    drawn = _covering(grid == 0, parts, freedom, False)
    return grid + drawn if drawn.any() else None


@operation(cost=2.0, effort=100, overhead=500, accepts={"freedom": one_of(FREEDOMS), "use": one_of(USES)})
def paved(grid: Grid, parts: Parts, freedom: str, use: str) -> Grid | None:
    """Each piece of the grid's drawing covered exactly by parts, each used `once` or `again` and again."""
    drawn = _covering(grid != 0, parts, freedom, use == "again")
    return drawn if drawn.any() else None


def _covering(area: Mask, parts: Parts, freedom: str, reuse: bool) -> Grid:
    """The smaller pieces of the area go first, since they leave least choice."""
    poses = {index: _poses(piece, freedom) for index, piece in enumerate(largest_first(parts))}
    labels, result = connected(area.view(np.uint8), 1, False, False, False), np.zeros(area.shape, np.uint8)
    sizes, tries = np.bincount(labels.ravel() + 1)[1:], iter(range(_MAX_TRIES))
    for label in np.argsort(sizes, kind="stable")[: 2 * _MAX_PIECES]:
        covers = _covers(_bits(labels == label), poses, tries, reuse)
        for index, piece, (y, x) in next(covers, []) if sizes[label] <= _MAX_AREA else []:
            result[y : y + len(piece), x : x + piece.shape[1]] += piece
            if not reuse:
                del poses[index]
    return result


@operation(cost=2.0, effort=600, overhead=400, accepts={"clue": one_of(CLUES), "freedom": one_of(FREEDOMS)})
def pinned(grid: Grid, parts: Parts, clue: str, freedom: str) -> Grid | None:
    """Each part drawn once, where the grid shows just its `marks` (the cells outside its main colour), or has
    `holes` just where the part has the grid's colour. Parts with more such cells go first."""
    host, result, left = commonest(grid), grid.copy(), grid.copy()

    def shown(part: Grid) -> Grid:
        return part * (part != commonest(part)) if clue == "marks" else (part == host).view(np.uint8)

    if clue == "holes":
        left = (grid == 0).view(np.uint8)
    for part in sorted(largest_first(parts), key=lambda part: -np.count_nonzero(shown(part))):
        for image in turns_of(part, freedom) if shown(part).any() else ():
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


@operation(cost=2.0, overhead=700, accepts={"joint": one_of(JOINTS), "freedom": one_of(FREEDOMS)})
def joined(parts: Parts, joint: str, freedom: str) -> Grid | None:
    """The parts put together at their marks of one colour, `overlapping` or `abutting`, from the largest on. A mark
    is a cell outside its part's main colour."""
    pieces = largest_first(parts)
    totals = Counter(colour for piece in pieces for colour in piece.tobytes())
    bodies = [max(by_frequency(piece), key=lambda c: ((piece == c).sum(), totals[c])) for piece in pieces]
    marks = [piece * (piece != body) for piece, body in zip(pieces, bodies, strict=True)]
    if len(pieces) < 2 or sum(map(np.count_nonzero, marks)) > _MAX_MARKS:
        return None
    waiting = {
        index: [_Joinable(image, body) for image in turns_of(piece, freedom if index else "fixed")]
        for index, (piece, body) in enumerate(zip(pieces, bodies, strict=True))
    }
    whole = _Joining(waiting.pop(0)[0], joint)
    while waiting:
        options = [
            (merit, index, piece, corner)
            for index, poses in waiting.items()
            for piece in poses
            for corner, merit in whole.places(piece)
        ]
        if not options:
            return None
        _, index, piece, corner = max(options, key=lambda option: option[0])
        whole.add(piece, corner)
        del waiting[index]
    return pasted(whole.grids, whole.corners)


class _Joinable:
    """A part in one of its turns: its cells, and its marks, each with the sides of the box that it lies on."""

    def __init__(self, grid: Grid, body: int) -> None:
        self.grid = grid
        self.cells = {
            (y, x): colour for y, row in enumerate(grid.tolist()) for x, colour in enumerate(row) if colour
        }
        self.marks = {cell: colour for cell, colour in self.cells.items() if colour != body}

    def faces(self, cell: Cell, step: Sequence[int]) -> int:
        """How clearly a mark looks this way: the part is behind it, and the box ends there."""
        (y, x), (dy, dx) = cell, step
        is_inside = 0 <= y + dy < len(self.grid) and 0 <= x + dx < self.grid.shape[1]
        return ((y - dy, x - dx) in self.cells) + 2 * (not is_inside)


class _Joining:
    """The parts that are joined so far, and their marks that are still open."""

    def __init__(self, first: _Joinable, joint: str) -> None:
        self.grids: list[Grid] = []
        self.corners: list[Cell] = []
        self._steps: Sequence[Cell] = STRAIGHT if joint == "abutting" else [(0, 0)]
        self._cells: dict[Cell, int] = {}
        self._open: dict[Cell, tuple[_Joinable, Cell]] = {}
        self.add(first, (0, 0))

    def add(self, piece: _Joinable, corner: Cell) -> None:
        top, left = corner
        self.grids.append(piece.grid)
        self.corners.append(corner)
        self._cells |= {(y + top, x + left): colour for (y, x), colour in piece.cells.items()}
        self._open |= {(y + top, x + left): (piece, (y, x)) for y, x in piece.marks}

    def places(self, piece: _Joinable) -> Iterator[tuple[Cell, int]]:
        """The corners at which its marks meet others and nothing collides, each with how well they meet."""
        merits = Counter[Cell]()
        for (at, (owner, own)), (mark, colour) in product(self._open.items(), piece.marks.items()):
            for dy, dx in self._steps if self._cells[at] == colour else ():
                corner = at[0] + dy - mark[0], at[1] + dx - mark[1]
                merits[corner] += 4 + (
                    owner.faces(own, (dy, dx)) + piece.faces(mark, (-dy, -dx)) if dy or dx else 0
                )
        may_share = len(self._steps) == 1
        for (top, left), merit in merits.most_common(_MAX_COVERS):
            met = ((self._cells.get((y + top, x + left)), colour) for (y, x), colour in piece.cells.items())
            if all(there is None or (may_share and there == colour) for there, colour in met):
                yield (top, left), merit


@operation(cost=1.5, effort=100, overhead=150)
def oriented(grid: Grid, frame: Grid) -> Grid:
    """Turned so that its colours lie on the same sides as they do in the frame."""
    wanted = _sides(frame)
    images = [turn_grid(grid, turn) for turn in range(8)]
    is_wide = frame.shape[1] - len(frame)
    upright = [image for image in images if np.sign(image.shape[1] - len(image)) * np.sign(is_wide) >= 0]
    return max(upright, key=lambda image: round(float((_sides(image) * wanted).sum()), 6))


def _sides(grid: Grid) -> np.ndarray:
    """For each colour, the sum of its cells' steps from the centre, down and across."""
    steps = np.indices(grid.shape) - (np.array(grid.shape)[:, np.newaxis, np.newaxis] - 1) / 2
    return np.array([np.bincount(grid.ravel(), way.ravel(), minlength=CLEAR + 1)[1:] for way in steps])
