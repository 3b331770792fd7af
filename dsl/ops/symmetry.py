"""Mending and continuing a grid by its own symmetries and periods.

A motion is one of the eight turns followed by a shift. `mend` lists every motion that moves no known cell onto
another colour, ranks them by the coloured cells that they match, and copies colours along them into the clear
cells. Where the grid is only nearly symmetric, `_best_image` finds the shift for a turn by voting: each pair of
cells votes for the shift that takes one to the other if they are alike, and against it if they are not.
"""

from __future__ import annotations

import numpy as np

from dsl.grid import MAX_SIDE
from dsl.kernels import helper, kernel
from dsl.language.expression import Family
from dsl.language.types import one_of
from dsl.language.values import CLEAR, Axis, Colour, Grid, Height, Layer, Step, Width
from dsl.ops.colours import histogram
from dsl.ops.geometry import Quarters, bounding_box, mirror_turn, rotation_turn
from dsl.ops.neighbours import thickness
from dsl.perception.objects import Table

operation = Family("symmetry").operation

Motions = str
# Bit t allows turn t, followed by any shift.
MOTIONS = {"shifts": 0b1, "mirrors": 0b11111110, "any": 0b11111111}
Symmetry = str
SYMMETRIES = {"both_mirrors": (1, 2), "quarter_turns": (5, 3), "all": (1, 2, 4)}
# More motions fill more cells, on weaker evidence and in more time. Chosen by hand, not measured.
_MAX_MOTIONS = 400
# The share of cells that may break a period. More finds periods under heavier noise, and some that are not there.
# Chosen by hand, not measured.
_MAX_NOISE = 0.3
# The share of cells that a symmetry must keep to count, and of a colour's cells for it to be no intruder. Less
# accepts more damaged grids, and hides fewer colours. Chosen by hand, not measured.
_LEAST_AGREEMENT = 0.5


@operation(cost=0.5, overhead=8)
def unknown(grid: Grid, colour: Colour) -> Layer:
    """With this colour clear."""
    return np.where(grid == colour, np.uint8(CLEAR), grid)


@operation(cost=0.5, effort=110)
def widened(layer: Layer, step: Step, height: Height, width: Width) -> Layer | None:
    """In this corner of a clear layer of this size."""
    if not (len(layer) <= height <= MAX_SIDE and layer.shape[1] <= width <= MAX_SIDE):
        return None
    result = np.full((height, width), CLEAR, np.uint8)
    result[:: -step.dy, :: -step.dx][: len(layer), : layer.shape[1]] = layer[:: -step.dy, :: -step.dx]
    return result


@operation(cost=0.5, effort=14, overhead=6)
def beyond_the_drawing(grid: Grid) -> Layer:
    """With the blank rows and columns at the edges clear."""
    result = np.full(grid.shape, CLEAR, np.uint8)
    if box := bounding_box(grid):
        result[box] = grid[box]
    return result


@operation(cost=1.0, effort=970, overhead=6, accepts={"motions": one_of(MOTIONS)})
def mend(layer: Layer, motions: Motions) -> Grid:
    """Clear cells take the colour that the best-attested motions bring there, or else the background."""
    found = _motions(layer, MOTIONS[motions])
    return _fill(layer, found[np.argsort(-found[:, 3], kind="stable")[:_MAX_MOTIONS]])


@helper
def _image(y: int, x: int, turn: int, dy: int, dx: int) -> tuple[int, int]:
    y, x = (x, y) if turn & 4 else (y, x)
    return dy - y if turn & 2 else dy + y, dx - x if turn & 1 else dx + x


@kernel
def _motions(layer: Layer, turns: int) -> Table:
    """Each turn and shift that moves no colour onto another, with the count of coloured cells that it matches."""
    height, width = layer.shape
    found, count = np.empty((32 * (height + width) ** 2 // 4 + 64, 4), np.int32), 0
    cells = _coloured_cells(layer)
    for turn in range(8):
        rows, columns = (width, height) if turn & 4 else (height, width)
        for top in range(1 - rows, height if turns >> turn & 1 else 1 - rows):
            for left in range(1 - columns, width):
                dy, dx = top + (rows - 1) * (turn >> 1 & 1), left + (columns - 1) * (turn & 1)
                if (turn == 1 and top) or (turn == 2 and left):
                    continue
                # Most motions of a sparse grid match blank to blank for long; its few cells refute them sooner.
                if 4 * len(cells) < layer.size and not _may_match(layer, cells, turn, dy, dx):
                    continue
                matches = _matches(layer, turn, top, left, rows, columns)
                if matches > (turn > 0) * 2 and (turn or top or left):
                    found[count, 0], found[count, 1], found[count, 2], found[count, 3] = turn, dy, dx, matches
                    count += 1
    return found[:count]


@helper
def _coloured_cells(layer: Layer) -> Table:
    """A row for each: its row, its column and its colour."""
    cells, count = np.empty((layer.size, 3), np.int32), 0
    for y in range(len(layer)):
        for x in range(layer.shape[1]):
            cells[count, 0], cells[count, 1], cells[count, 2] = y, x, layer[y, x]
            count += layer[y, x] != 0 and layer[y, x] != CLEAR
    return cells[:count]


@helper
def _may_match(layer: Layer, cells: Table, turn: int, dy: int, dx: int) -> bool:
    matched = False
    for index in range(len(cells)):
        y, x = _image(cells[index, 0], cells[index, 1], turn, dy, dx)
        if 0 <= y < len(layer) and 0 <= x < layer.shape[1] and layer[y, x] != CLEAR:
            if layer[y, x] != cells[index, 2]:
                return False
            matched = True
    return matched


@helper
def _matches(layer: Layer, turn: int, top: int, left: int, rows: int, columns: int) -> int:
    matches = 0
    for y in range(max(0, top), min(len(layer), top + rows)):
        for x in range(max(0, left), min(layer.shape[1], left + columns)):
            source_y = rows - 1 - (y - top) if turn & 2 else y - top
            source_x = columns - 1 - (x - left) if turn & 1 else x - left
            source_y, source_x = (source_x, source_y) if turn & 4 else (source_y, source_x)
            here, there = layer[y, x], layer[source_y, source_x]
            if here != CLEAR and there != CLEAR and (y != source_y or x != source_x):
                if here != there:
                    return 0
                matches += here != 0
    return matches


@kernel
def _fill(layer: Layer, motions: Table) -> Grid:
    """A weaker motion is used only when the stronger ones can do no more."""
    result = layer.copy()
    height, width = layer.shape
    index = 0
    while index < len(motions):
        turn, dy, dx, _ = motions[index]
        filled = missing = False
        for y in range(height):
            for x in range(width):
                if result[y, x] == CLEAR:
                    ny, nx = _image(y, x, turn, dy, dx)
                    if 0 <= ny < height and 0 <= nx < width and result[ny, nx] != CLEAR:
                        result[y, x], filled = result[ny, nx], True
                    missing |= result[y, x] == CLEAR
        index = len(motions) if not missing else 0 if filled else index + 1
    for y in range(height):
        for x in range(width):
            result[y, x] %= CLEAR
    return result


@operation(cost=1.5, effort=120)
def best_mirror(grid: Grid, step: Axis) -> Grid:
    """The mirror image, about whichever line makes most of it fall on its own colours."""
    return _best_image(grid, mirror_turn(step))


@operation(cost=1.8, effort=120)
def best_rotation(grid: Grid, quarters: Quarters) -> Grid:
    """The grid turned, about whichever point makes most of it fall on its own colours."""
    return _best_image(grid, rotation_turn(quarters))


@kernel
def _best_image(grid: Grid, turn: int) -> Grid:
    height, width = grid.shape
    reach = 2 * max(height, width)
    cells = _coloured_cells(grid)
    count = len(cells)
    votes, best, best_dy, best_dx = np.zeros((2 * reach, 2 * reach), np.int32), 0, 0, 0
    # At most 200 cells vote, which trades exactness in a full grid for time. Chosen by hand, not measured.
    for source in range(0, count, 1 + count // 200):
        y, x = _image(cells[source, 0], cells[source, 1], turn, 0, 0)
        for target in range(count):
            votes[reach + cells[target, 0] - y, reach + cells[target, 1] - x] += (
                2 * (cells[source, 2] == cells[target, 2]) - 1
            )
    for dy in range(-reach, reach):
        for dx in range(-reach, reach):
            glides = (
                (turn == 1 and dy) or (turn == 2 and dx) or (turn == 4 and dy != -dx) or (turn == 7 and dy != dx)
            )
            if votes[reach + dy, reach + dx] > best and not glides:
                best, best_dy, best_dx = votes[reach + dy, reach + dx], dy, dx
    result = np.zeros((height, width), np.uint8)
    for source in range(count):
        y, x = _image(cells[source, 0], cells[source, 1], turn, best_dy, best_dx)
        if 0 <= y < height and 0 <= x < width:
            result[y, x] = cells[source, 2]
    return result


@operation(cost=2.5, effort=170, overhead=35)
def regular(grid: Grid) -> Grid:
    """Each cell as the commonest colour at its place in the grid's periods, which noise may have blurred."""
    return _vote_by_period(grid, _noisy_period(grid), _noisy_period(grid.T))


def _noisy_period(grid: Grid) -> int:
    """The shortest that is about as good as the best. A long one can miss the noise by luck."""
    periods = range(1, min(len(grid), len(grid) // 2 + 2))
    errors = [np.count_nonzero(grid[rows:] != grid[:-rows]) / grid[rows:].size for rows in periods]
    allowed = min(_MAX_NOISE, 1.25 * min(errors, default=0.0) + 3 / grid.size)
    return next((rows for rows, error in zip(periods, errors, strict=True) if error <= allowed), len(grid))


@kernel
def _vote_by_period(grid: Grid, down: int, across: int) -> Grid:
    counts = np.zeros((down, across, CLEAR + 1), np.int32)
    for y in range(len(grid)):
        for x in range(grid.shape[1]):
            counts[y % down, x % across, grid[y, x]] += 1
    result = grid.copy()
    for y in range(len(grid)):
        for x in range(grid.shape[1]):
            for colour in range(CLEAR):
                if counts[y % down, x % across, colour] > counts[y % down, x % across, result[y, x]]:
                    result[y, x] = colour
    return result


@operation(cost=1.5, effort=300, overhead=9, accepts={"symmetry": one_of(SYMMETRIES)})
def symmetrized(grid: Grid, symmetry: Symmetry) -> Grid:
    """With the blanks filled that keep it from the symmetry which it comes nearest to."""
    for turn in SYMMETRIES[symmetry]:
        grid = np.where(grid == 0, _best_image(grid, turn), grid)
    return grid


@operation(cost=1.5, effort=20, overhead=14)
def repeated_to_fill(grid: Grid, step: Axis) -> Grid | None:
    """The band of lines across this direction that holds the drawing, repeated over the whole grid."""
    box = bounding_box(grid)
    if not box:
        return None
    if step.dy and step.dx:
        levels = np.add.outer(np.arange(len(grid)) * step.dy, np.arange(grid.shape[1]) * step.dx)
        drawn = levels[grid != 0].tolist()
        stripes = np.zeros(max(drawn) - min(drawn) + 1, np.uint8)
        stripes.put(drawn, grid[grid != 0], "wrap")
        return stripes.take(levels, mode="wrap")
    axis = int(not step.dy)
    band = grid[:, box[1]] if axis else grid[box[0]]
    return band.take(np.arange(-box[axis].start, grid.shape[axis] - box[axis].start), axis, mode="wrap")


@operation(cost=1.5, effort=10, overhead=20)
def unknown_blocks(grid: Grid, colour: Colour) -> Layer:
    """With this colour clear where it lies thickest, for it may be part of the pattern too."""
    sides = thickness(grid) * (grid == colour)
    return np.where(sides >= min(3, max(2, sides.max())), np.uint8(CLEAR), grid)


@operation(cost=1.5, effort=10, overhead=15)
def unknown_patches(grid: Grid) -> Layer:
    """With every solid square of three by three clear, whatever its colour."""
    return np.where(thickness(grid) >= 3, np.uint8(CLEAR), grid)


@operation(cost=2.0, effort=1730, overhead=140)
def unknown_intruders(grid: Grid) -> Layer:
    """With the colours clear that mostly break every symmetry and period which the grid nearly has."""
    # Here the background counts as a colour like any other, and 0 stands for no image.
    recoloured = np.where(grid == 0, np.uint8(histogram(grid)[1:].argmin() + 1), grid)
    images = [_best_image(recoloured, turn) for turn in (1, 2, 4, 3)]
    images += [image for image in [regular(recoloured)] if (image != recoloured).any()]
    fits = np.zeros(CLEAR + 1)
    for image in images:
        paired = image != 0
        if np.count_nonzero(image == recoloured) > _LEAST_AGREEMENT * grid.size:
            kept, seen = (np.bincount(grid[cells], minlength=CLEAR + 1) for cells in (image == recoloured, paired))
            fits = np.maximum(fits, (kept + 1) / (seen + 1))
    return np.where((fits < _LEAST_AGREEMENT).take(grid), np.uint8(CLEAR), grid)


@operation(cost=0.0)
def gaps_in(layer: Layer) -> Grid:
    """The clear cells, as colour 1."""
    return (layer == CLEAR).view(np.uint8)
