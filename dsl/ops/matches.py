"""Objects recognised elsewhere, in part or in other colours, and drawn whole there.

All three operations are template matching by brute force. `completed` and `likened` take every other object as a
template, and pin each of its cells in turn to the object's first cell, in every turn and scale. A pose that covers
the whole object without a clash is scored, and the best is drawn. `recurring` slides the object itself over the
grid, and draws it wherever its clue cells agree. The weights in the scores were chosen by hand, not measured.
"""

from __future__ import annotations

import numpy as np

from dsl.kernels import helper, kernel
from dsl.language.expression import Family
from dsl.language.types import between, one_of
from dsl.language.values import CLEAR, Field, Grid, Numbers
from dsl.ops.marks import Marks, mark, marks_in, new_buffer
from dsl.perception.objects import (
    AREA,
    BOTTOM,
    COLOUR_COUNT,
    LEFT,
    MAIN,
    PALETTE,
    PATTERN,
    RIGHT,
    SIZE,
    TOP,
    Objects,
    Table,
)

operation = Family("matches").operation

LIKENESSES = ("same", "turned", "scaled", "outline")
# Kernels are given a choice's place in its list.
_SAME = LIKENESSES.index("same")
_SCALED = LIKENESSES.index("scaled")
_OUTLINE = LIKENESSES.index("outline")
CLUES = ("odd_cells", "main_cells", "holes", "room")
_ODD_CELLS = CLUES.index("odd_cells")
_HOLES = CLUES.index("holes")
_ROOM = CLUES.index("room")
# Larger templates and scales would match a few more tasks, and slow every search. Chosen by hand, not measured.
_MAX_TEMPLATE_CELLS = 100
_MAX_SCALE = 4
# Among specks of one colour nothing ever clashes, so every pose would be tried in full. A lower bound is
# faster, and misses matches in crowded grids. It was set by hand, when this was among the slowest kernels.
_MAX_CELLS_TRIED = 300_000


@operation(cost=1.5, effort=340, accepts={"likeness": one_of(LIKENESSES)})
def completed(found: Objects, likeness: str) -> Marks:
    """Each object taken for a part of another: the whole, placed where it agrees with most of the grid."""
    return Marks(found.grid, _completed(found.grid, found.labels, found.table, LIKENESSES.index(likeness)))


@helper
def _cells_of(grid: Grid, labels: Field, box: Numbers, label: int) -> Table:
    # After `boxes`, an object has more cells than its size says.
    cells, count = np.empty((box[AREA], 3), np.int32), 0
    for y in range(box[TOP], box[BOTTOM]):
        for x in range(box[LEFT], box[RIGHT]):
            if labels[y, x] == label and grid[y, x]:
                cells[count, 0], cells[count, 1], cells[count, 2] = y, x, grid[y, x]
                count += 1
    return cells[:count]


@helper
def _overlay(
    buffer: Table,
    grid: Grid,
    labels: Field,
    template: Table,
    pose: Numbers,
    label: int,
    size: int,
    any_colours: bool,
) -> int:
    """How well the template lies in this pose; 0 if it clashes or misses the object. With no `size`, draws it."""
    anchor, turn, scale, origin_y, origin_x = pose
    score = covered = added = 0
    for cell in template:
        dy, dx = cell[0] - template[anchor, 0], cell[1] - template[anchor, 1]
        dy, dx = (dx, dy) if turn & 4 else (dy, dx)
        top, left = origin_y + scale * (-dy if turn & 2 else dy), origin_x + scale * (-dx if turn & 1 else dx)
        for y in range(top, top + scale):
            for x in range(left, left + scale):
                if not size:
                    mark(buffer, grid, label, y, x, cell[2])
                elif not (0 <= y < len(grid) and 0 <= x < grid.shape[1]):
                    score -= 1
                elif grid[y, x] == cell[2] or (any_colours and labels[y, x] == label):
                    score, covered = score + 16, covered + (labels[y, x] == label)
                elif grid[y, x]:
                    return 0
                else:
                    added += 1
    return max(1, score) if covered == size and (added or any_colours) else 0


@helper
def _may_be_template(table: Table, label: int, other: int, any_colours: bool) -> bool:
    """Only the first of each pattern, and only one with the object's colours and something that it lacks."""
    for earlier in range(other):
        if table[PATTERN, earlier] == table[PATTERN, other]:
            return False
    own, theirs = table[PALETTE, label], table[PALETTE, other]
    has_more = theirs & ~own != 0 or table[SIZE, other] > table[SIZE, label]
    return table[PATTERN, other] != table[PATTERN, label] and (any_colours or (own & ~theirs == 0 and has_more))


@kernel
def _completed(grid: Grid, labels: Field, table: Table, likeness: int) -> Table:
    buffer, count = new_buffer(), table.shape[1]
    pose, best_pose, any_colours = np.zeros(5, np.int32), np.zeros(5, np.int32), likeness == _OUTLINE
    turns, scales = 1 if likeness == _SAME else 8, _MAX_SCALE if likeness == _SCALED else 1
    templates = [_cells_of(grid, labels, table[:, label], label) for label in range(count)]
    for label, own in enumerate(templates):
        best, best_other, cells_left = 0, -1, _MAX_CELLS_TRIED // count
        for other, template in enumerate(templates):
            if not (
                len(own)
                and 1 < len(template) <= _MAX_TEMPLATE_CELLS
                and _may_be_template(table, label, other, any_colours)
            ):
                continue
            for scale in range(1, scales + 1):
                spare = len(template) * scale * scale - len(own)
                for anchor in range(len(template) if (spare == 0 if any_colours else spare > 0) else 0):
                    for turn in range(
                        turns if cells_left > 0 and (any_colours or template[anchor, 2] == own[0, 2]) else 0
                    ):
                        cells_left -= len(template) * scale * scale
                        pose[0], pose[1], pose[2], pose[3], pose[4] = anchor, turn, scale, own[0, 0], own[0, 1]
                        # Of equally good poses, the unturned one.
                        score = 2 * _overlay(buffer, grid, labels, template, pose, label, len(own), any_colours) - (
                            turn > 0
                        )
                        if score > best:
                            best, best_other, best_pose, pose = score, other, pose, best_pose
        if best:
            _overlay(buffer, grid, labels, templates[best_other], best_pose, label, 0, any_colours)
    return marks_in(buffer)


@operation(cost=1.5, effort=450, accepts={"clue": one_of(CLUES), "turns": between(1, 8)})
def recurring(found: Objects, clue: str, turns: int) -> Marks:
    """Each object drawn wherever else the grid shows its odd cells, main cells or holes, or has room for it."""
    return Marks(found.grid, _recurring(found.grid, found.labels, found.table, CLUES.index(clue), turns))


@kernel
def _recurring(grid: Grid, labels: Field, table: Table, clue: int, turns: int) -> Table:
    buffer, (height, width) = new_buffer(), grid.shape
    # For each cell of a turned box: its place, its colour, and whether it is the object's. `clues` numbers those
    # that must show, and then those that must be blank.
    cells, clues = np.empty((grid.size, 4), np.int64), np.empty((2, grid.size), np.int64)
    for label in range(table.shape[1]):
        top, left, bottom, right = table[TOP, label], table[LEFT, label], table[BOTTOM, label], table[RIGHT, label]
        for turn in range(turns if table[SIZE, label] >= 3 and table[AREA, label] <= _MAX_TEMPLATE_CELLS else 0):
            count = clue_count = other_count = 0
            for y in range(top, bottom):
                for x in range(left, right):
                    dy, dx = bottom - 1 - y if turn & 2 else y - top, right - 1 - x if turn & 1 else x - left
                    member, is_main = labels[y, x] == label, grid[y, x] == table[MAIN, label]
                    cells[count, 0], cells[count, 1] = (dx, dy) if turn & 4 else (dy, dx)
                    cells[count, 2], cells[count, 3] = grid[y, x], member
                    is_shown = clue == _ROOM or is_main != (clue == _ODD_CELLS)
                    if not member if clue == _HOLES else member and is_shown:
                        clues[0, clue_count], clue_count = count, clue_count + 1
                    elif member and clue != _HOLES:
                        clues[1, other_count], other_count = count, other_count + 1
                    count += 1
            for to_y in range(-1, height if clue_count else -1):
                for to_x in range(-1, width):
                    fits, index = to_y != top or to_x != left, 0
                    while fits and index < clue_count + other_count:
                        cell = clues[0, index] if index < clue_count else clues[1, index - clue_count]
                        y, x = to_y + cells[cell, 0], to_x + cells[cell, 1]
                        there = grid[y, x] if 0 <= y < height and 0 <= x < width else CLEAR
                        needed = cells[cell, 2] * (clue != _ROOM and index < clue_count)
                        fits, index = there == needed or (there == CLEAR and index >= clue_count), index + 1
                    for cell in range(count if fits else 0):
                        if cells[cell, 3]:
                            mark(buffer, grid, label, to_y + cells[cell, 0], to_x + cells[cell, 1], cells[cell, 2])
    return marks_in(buffer)


@operation(cost=2.0, effort=200, accepts={"turns": between(1, 8)})
def likened(found: Objects, turns: int) -> Marks:
    """Each object taken for a part of another in other colours and at any scale: the whole, in its colours."""
    return Marks(found.grid, _likened(found.grid, found.labels, found.table, turns))


@helper
def _overlay_recoloured(
    buffer: Table, grid: Grid, labels: Field, template: Table, pose: Numbers, label: int, renaming: Numbers
) -> int:
    """Draws the template in this pose and fills in `renaming`. Returns the cells covered, or 0 for a clash."""
    anchor, turn, scale, origin_y, origin_x = pose
    covered, renaming[:] = 0, 0
    for cell in template:
        dy, dx = cell[0] - template[anchor, 0], cell[1] - template[anchor, 1]
        dy, dx = (dx, dy) if turn & 4 else (dy, dx)
        top, left = origin_y + scale * (-dy if turn & 2 else dy), origin_x + scale * (-dx if turn & 1 else dx)
        for y in range(max(0, top), min(len(grid), top + scale)):
            for x in range(max(0, left), min(grid.shape[1], left + scale)):
                if grid[y, x] and (labels[y, x] != label or 0 < renaming[cell[2]] != grid[y, x]):
                    return 0
                renaming[cell[2]], covered = max(renaming[cell[2]], grid[y, x]), covered + (grid[y, x] != 0)
                mark(buffer, grid, label, y, x, cell[2])
    return covered


@kernel
def _likened(grid: Grid, labels: Field, table: Table, turns: int) -> Table:
    buffer, trial, best_trial = new_buffer(), new_buffer(), new_buffer()
    pose, renaming, best_renaming = (
        np.zeros(5, np.int32),
        np.zeros(CLEAR + 1, np.int32),
        np.zeros(CLEAR + 1, np.int32),
    )
    templates = [_cells_of(grid, labels, table[:, label], label) for label in range(table.shape[1])]
    for label, own in enumerate(templates):
        best, cells_left = 0, _MAX_CELLS_TRIED // len(templates)
        for other, template in enumerate(templates):
            if (
                other == label
                or len(template) > _MAX_TEMPLATE_CELLS
                or min(table[COLOUR_COUNT, other], len(own)) < 2
            ):
                continue
            for scale in range(1, _MAX_SCALE + 1):
                for anchor in range(len(template) if len(template) * scale**2 > len(own) >= 2 * scale**2 else 0):
                    for turn in range(turns if cells_left > 0 else 0):
                        cells_left, trial[0, 0] = cells_left - len(template) * scale**2, 0
                        pose[0], pose[1], pose[2], pose[3], pose[4] = anchor, turn, scale, own[0, 0], own[0, 1]
                        if _overlay_recoloured(trial, grid, labels, template, pose, label, renaming) < len(own):
                            continue
                        # First the colours told apart and kept, then the scale, the cells in view, and no turn.
                        score = 2 * trial[0, 0] // scale**2 + 300 * scale - (turn > 0)
                        for colour in range(1, CLEAR):
                            score += 2000 * ((renaming[colour] > 0) + (renaming[colour] == colour))
                        if score > best and trial[0, 0] > len(own):
                            best, best_trial, trial, best_renaming, renaming = (
                                score,
                                trial,
                                best_trial,
                                renaming,
                                best_renaming,
                            )
        for _, cell, colour in best_trial[1 : 1 + best_trial[0, 0] * (best > 0)]:
            mark(buffer, grid, label, cell // grid.shape[1], cell % grid.shape[1], best_renaming[colour] or colour)
    return marks_in(buffer)
