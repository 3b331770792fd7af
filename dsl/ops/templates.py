"""Objects as templates: recognised elsewhere from what shows of them.

`instances` takes the grid's pieces of one colour as clues. It pins each of a template's cells in turn to each
clue's first cell, in every turn and scale. A pose is sound if each of its cells is blank or agrees, and every clue
that it touches lies wholly under it. The poses that explain most cells are drawn first, and a clue serves only
once. So an instance may show as pieces that lie apart. The scores' weights were chosen by hand, not measured.
"""

from __future__ import annotations

import numpy as np

from dsl.kernels import helper, kernel
from dsl.language.expression import Family
from dsl.language.types import between, one_of
from dsl.language.values import CLEAR, Choice, Field, Grid, Numbers
from dsl.ops.marks import Marks, mark, marks_in, new_buffer
from dsl.perception.objects import BOTTOM, LEFT, PATTERN, RIGHT, SIZE, TOP, Objects, Table
from dsl.perception.segments import connected

operation = Family("templates").operation

# An instance shows the template's own colours; others in their place; or its whole outline in one colour.
COLOURINGS = ("same", "renamed", "outline")
_SAME, _RENAMED, _OUTLINE = range(len(COLOURINGS))
# The columns of a pose.
_SCORE, _TEMPLATE, _ANCHOR, _TURN, _SCALE, _Y, _X = range(7)

# Higher limits would match a few more crowded grids, and slow every search. Chosen by hand, not measured.
_MAX_TEMPLATE_CELLS = 150
_MAX_CELLS_TRIED = 80_000


@operation(
    cost=1.0,
    effort=500,
    overhead=20,
    accepts={"colouring": one_of(COLOURINGS), "turns": between(1, 8), "scales": between(1, 6)},
)
def instances(found: Objects, templates: Choice, colouring: str, turns: int, scales: int) -> Marks:
    """Each template drawn whole wherever pieces of it show, in the first so many turns and scales. The object that
    shows it draws it."""
    clues = connected(found.grid, 1, False, False, False)
    sizes = np.bincount(clues.ravel() + 1)[1:].astype(np.int32)
    how = templates, COLOURINGS.index(colouring), turns, scales
    return Marks(found.grid, _instances(found.grid, found.labels, found.table, clues, sizes, *how))


@helper
def _block(cells: Table, cell: int, poses: Table, row: int) -> tuple[int, int]:
    """The top and left of the block that a template's cell becomes in this pose."""
    anchor, turn, scale = poses[row, _ANCHOR], poses[row, _TURN], poses[row, _SCALE]
    dy, dx = cells[cell, 0] - cells[anchor, 0], cells[cell, 1] - cells[anchor, 1]
    dy, dx = (dx, dy) if turn & 4 else (dy, dx)
    return poses[row, _Y] + scale * (-dy if turn & 2 else dy), poses[row, _X] + scale * (-dx if turn & 1 else dx)


@kernel
def _instances(
    grid: Grid,
    labels: Field,
    table: Table,
    clues: Field,
    sizes: Numbers,
    templates: Choice,
    colouring: int,
    turns: int,
    scales: int,
) -> Table:
    buffer, (height, width), count, trial = new_buffer(), grid.shape, table.shape[1], len(sizes)
    # Each template's cells, one template after another; and each clue's best pose, then a row for the one on trial.
    cells, starts = np.empty((grid.size, 3), np.int32), np.zeros((count + 1, 1), np.int32)
    poses, firsts = np.zeros((trial + 1, 7), np.int32), np.zeros((trial, 3), np.int32)
    # For each of a template's colours: the one that shows for it, and how many of its cells show and do not.
    shown, end, most_tried = np.zeros((CLEAR + 1, 3), np.int32), 0, _MAX_CELLS_TRIED // max(1, trial)
    for label in range(count):
        is_new = templates[label] and 1 < table[SIZE, label] <= _MAX_TEMPLATE_CELLS
        for earlier in range(label):
            is_new &= not templates[earlier] or table[PATTERN, earlier] != table[PATTERN, label]
        for y in range(table[TOP, label], table[BOTTOM, label] * is_new):
            for x in range(table[LEFT, label], table[RIGHT, label]):
                if labels[y, x] == label and grid[y, x]:
                    cells[end, 0], cells[end, 1], cells[end, 2], end = y, x, grid[y, x], end + 1
        starts[label + 1, 0] = end
    for y in range(height - 1, -1, -1):
        for x in range(width - 1, -1, -1):
            if clues[y, x] >= 0:
                firsts[clues[y, x], 0], firsts[clues[y, x], 1] = y, x
    # First each clue's best pose is sought. Then the best of all are tried again in turn, and drawn.
    for visit in range(2 * trial):
        is_drawing, clue, tried = visit >= trial, visit % trial, 0
        for other in range(trial * is_drawing):
            clue = other if poses[other, _SCORE] > poses[clue, _SCORE] else clue
        label, first_y, first_x = 0, firsts[clue, 0], firsts[clue, 1]
        owner = labels[first_y, first_x]
        anchor, scale, turn = 0, 1, -1
        for _ in range(int(poses[clue, _SCORE] > 0) if is_drawing else end * scales * turns):
            turn += 1
            if turn == turns:
                anchor, scale, turn = anchor + (scale == scales), scale % scales + 1, 0
            if is_drawing:
                label, anchor, turn = poses[clue, _TEMPLATE], poses[clue, _ANCHOR], poses[clue, _TURN]
                scale, poses[clue, _SCORE] = poses[clue, _SCALE], 0
            while anchor >= starts[label + 1, 0]:
                label += 1
            start, stop = starts[label, 0], starts[label + 1, 0]
            if sizes[clue] < scale * scale or sizes[clue] > (stop - start) * scale * scale:
                continue
            if owner == label or (colouring == _SAME and cells[anchor, 2] != grid[first_y, first_x]):
                continue
            if tried > most_tried:
                break
            poses[trial, _TEMPLATE], poses[trial, _ANCHOR], poses[trial, _TURN] = label, anchor, turn
            poses[trial, _SCALE], poses[trial, _Y], poses[trial, _X] = scale, first_y, first_x
            for colour in range(CLEAR + 1):
                shown[colour, 0] = shown[colour, 1] = shown[colour, 2] = 0
            covered, owed, blank, outside, is_sound, tried = 0, 0, 0, 0, True, tried + 3
            for cell in range(start, stop):
                (top, left), colour, tried = (
                    _block(cells, cell, poses, trial),
                    cells[cell, 2],
                    tried + scale * scale,
                )
                role = 0 if colouring == _OUTLINE else colour
                for place in range(scale * scale):
                    y, x = (top + place // scale, left + place % scale) if place else (top, left)
                    if not (0 <= y < height and 0 <= x < width):
                        outside, shown[role, 2] = outside + 1, shown[role, 2] + 1
                    elif not grid[y, x]:
                        blank, shown[role, 2], is_sound = blank + 1, shown[role, 2] + 1, is_sound and role > 0
                    else:
                        other, needed = clues[y, x], colour if colouring == _SAME else shown[role, 0]
                        is_sound &= labels[y, x] != label and not firsts[other, 2] and not 0 < needed != grid[y, x]
                        shown[role, 0], shown[role, 1], covered = grid[y, x], shown[role, 1] + 1, covered + 1
                        # A clue's whole size is owed at its first cell, and each of its cells pays one.
                        is_first = y == firsts[other, 0] and x == firsts[other, 1]
                        owed += (sizes[other] * is_first - 1) * (1_000_003 * other * other + 1)
                if not is_sound:
                    break
            if not is_sound or owed or outside > covered + blank:
                continue
            # After the cells explained come cells added, colours that show in full or as themselves, and no turn.
            score = (
                1024 * covered
                + 256
                + 300 * (blank > 0)
                - min(outside, 15) * 4
                - (turn > 0) * 2
                - (turn in (1, 2, 4, 7))
                + 8 * scale
            )
            for colour in range(1, CLEAR):
                score += (shown[colour, 1] > 0) * (64 * (not shown[colour, 2]) + 16 * (shown[colour, 0] == colour))
            if not is_drawing and score > poses[clue, _SCORE]:
                for column in range(_TEMPLATE, _X + 1):
                    poses[clue, column] = poses[trial, column]
                poses[clue, _SCORE] = score
            for cell in range(start, stop * is_drawing):
                (top, left), colour = _block(cells, cell, poses, trial), cells[cell, 2]
                for place in range(scale * scale):
                    y, x = top + place // scale, left + place % scale
                    mark(buffer, grid, owner if owner >= 0 else label, y, x, shown[colour, 0] or colour)
                    if 0 <= y < height and 0 <= x < width and grid[y, x]:
                        firsts[clues[y, x], 2] = True
    return marks_in(buffer)
