"""Parts that settle, one after another, where each fits best against what is there.

Every waiting part is slid over the drawing in every pose. The best fit of all is made first, so a part whose place
is clear takes it before a doubtful one can, and parts may settle against those that came before.
"""

from __future__ import annotations

import numpy as np

from dsl.kernels import helper, kernel
from dsl.language.expression import Family
from dsl.language.types import one_of
from dsl.language.values import CLEAR, Grid, Parts
from dsl.ops.assembly import FREEDOMS, largest_first, turns_of
from dsl.ops.colours import commonest
from dsl.ops.geometry import bounding_box
from dsl.ops.resizing import scale
from dsl.perception.objects import Table

operation = Family("settling").operation

FITS = ("contact", "colour", "marks", "cover")
POSES = (*FREEDOMS, "scaled")
_CONTACT, _COLOUR, _MARKS, _COVER = range(len(FITS))
_SIDES = ((-1, 0), (0, 1), (1, 0), (0, -1))
# The numbers below bound an operation's time. They were chosen by hand, not measured.
_MAX_SCALE = 5
_MAX_CELLS_TRIED = 1_500_000


@operation(cost=2.0, effort=900, overhead=150, accepts={"fit": one_of(FITS), "freedom": one_of(POSES)})
def settled(grid: Grid, parts: Parts, fit: str, freedom: str) -> Grid | None:
    """Each part drawn once where it fits best: by most `contact`, by touching its own `colour`, by its `marks`
    touching theirs, or where it would `cover` most cells of its own colours."""
    box, poses, cells, end = bounding_box(grid), [], [], 0
    for index, piece in enumerate(largest_first(parts)):
        body = commonest(piece) or 0
        scales = (scale(piece, factor) for factor in range(1, _MAX_SCALE + 1))
        for image in scales if freedom == "scaled" else turns_of(piece, freedom):
            if image is not None:
                ys, xs = image.nonzero()
                cells.append(np.array([ys, xs, image[ys, xs], ys], np.int32))
                poses.append((index, body, *image.shape, end, end := end + len(ys)))
    if not box or not poses:
        return None
    result, bounds = grid.copy(), (box[0].start, box[1].start, box[0].stop, box[1].stop)
    placed = _settle(result, np.array(poses, np.int32), np.concatenate(cells, axis=1), FITS.index(fit), *bounds)
    return result if placed else None


@helper
def _at(grid: Grid, y: int, x: int) -> int:
    return grid[y, x] if 0 <= y < grid.shape[0] and 0 <= x < grid.shape[1] else 0


@helper
def _merit(grid: Grid, used: Grid, cells: Table, start: int, end: int, y: int, x: int, body: int, fit: int) -> int:
    """0 where the part collides, or has nothing to hold it.

    A contact counts for more with what was there first, and where the two outlines run on flush. Colours
    meet best head on. The weights were chosen by hand, not measured.
    """
    merit = 0
    for cell in range(start, end):
        row, column = y + cells[0, cell], x + cells[1, cell]
        if grid[row, column]:
            if fit != _COVER or grid[row, column] != cells[2, cell] or used[row, column]:
                return 0
            merit += 1
    for cell in range(start, start if fit == _COVER else end):
        row, column, colour, open_sides = y + cells[0, cell], x + cells[1, cell], cells[2, cell], cells[3, cell]
        for side in range(4 if open_sides else 0):
            dy, dx = _SIDES[side]
            there = _at(grid, row + dy, column + dx)
            if there and fit == _CONTACT:
                merit += 3 if used[row + dy, column + dx] else 4
                for turn in (1, 3):
                    ahead, aside = _SIDES[(side + turn) % 4]
                    if open_sides >> (side + turn) % 4 & 1 and not _at(grid, row + ahead, column + aside):
                        merit += 0 if _at(grid, row + dy + ahead, column + dx + aside) else 8
            elif there and there != colour:
                merit -= 4
            elif there and (fit == _COLOUR or colour != body):
                merit += 8 - (open_sides >> (side + 2) % 4 & 1) - (not _at(grid, row + 2 * dy, column + 2 * dx))
    return max(0, merit)


@kernel
def _settle(grid: Grid, poses: Table, cells: Table, fit: int, top: int, left: int, bottom: int, right: int) -> int:
    """A pose is its part, the part's main colour, a height and a width, and the range of its cells.

    A cell is its row, its column, its colour, and room for a bit for each side that is open. Only places that touch
    the drawing's box are tried. A part's body is `used`, and so is a cell that has been covered once.
    """
    used, done = np.zeros(grid.shape, np.uint8), np.zeros(len(poses), np.uint8)
    placed, tries = 0, _MAX_CELLS_TRIED
    for pose in range(len(poses)):
        own = np.zeros((np.int64(poses[pose, 2]), np.int64(poses[pose, 3])), np.uint8)
        for cell in range(poses[pose, 4], poses[pose, 5]):
            own[cells[0, cell], cells[1, cell]], cells[3, cell] = 1, 0
        for cell in range(poses[pose, 4], poses[pose, 5]):
            for side in range(4):
                if not _at(own, cells[0, cell] + _SIDES[side][0], cells[1, cell] + _SIDES[side][1]):
                    cells[3, cell] |= 1 << side
    while tries > 0:
        best, chosen, best_y, best_x = 0, -1, 0, 0
        for pose in range(len(poses)):
            height, width, start, end = poses[pose, 2], poses[pose, 3], poses[pose, 4], poses[pose, 5]
            if done[poses[pose, 0]]:
                continue
            for y in range(max(0, top - height), min(bottom, grid.shape[0] - height) + 1):
                for x in range(max(0, left - width), min(right, grid.shape[1] - width) + 1):
                    merit = _merit(grid, used, cells, start, end, y, x, poses[pose, 1], fit) if tries > 0 else 0
                    tries -= end - start
                    if merit > best:
                        best, chosen, best_y, best_x = merit, pose, y, x
        if chosen < 0:
            break
        for cell in range(poses[chosen, 4], poses[chosen, 5]):
            y, x = best_y + cells[0, cell], best_x + cells[1, cell]
            used[y, x] = grid[y, x] != 0 or cells[2, cell] == poses[chosen, 1]
            grid[y, x] = cells[2, cell] % CLEAR
        top, bottom = min(top, best_y), max(bottom, best_y + poses[chosen, 2])
        left, right = min(left, best_x), max(right, best_x + poses[chosen, 3])
        done[poses[chosen, 0]], placed = 1, placed + 1
    return placed
