"""What a network is told of a problem: 137 numbers that no turn, recolouring or reordering changes."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from agents.learning.mlp import Matrix
from dsl.grid import COLOURS, Grid
from dsl.kernels import helper, kernel
from dsl.language.values import CLEAR, TURNS
from dsl.ops.geometry import crop, turn_grid
from dsl.perception.segments import connected

Costs = NDArray[np.float64]

SKETCH_SIZE = 137
# The estimated work of a sketch.
WORK_PER_PAIR = 120
WORK_PER_CELL = 0.25

# How many numbers `_texture` and `_placing` give.
_TEXTURE = 21
_PLACING = 16
# Set by hand. Each further period costs two more reads a cell.
_LONGEST_PERIOD = 8


def sketch(inputs: Sequence[Grid], outputs: Sequence[Grid]) -> Matrix:
    """The mean over the demonstrations, and how much they differ in size and colour."""
    pairs = list(zip(inputs, outputs, strict=False))
    relations = np.array([_relation(*pair) for pair in pairs])
    looks = np.mean([_looks(*pair) for pair in pairs], axis=0)
    palettes = [(set(before.tobytes()), set(after.tobytes())) for before, after in pairs]
    shared = (
        len(set.intersection(*(had for had, _ in palettes)) - {0}) / 4,
        len(set.intersection(*(has - had for had, has in palettes))) / 2,
        len(set.intersection(*(had - has for had, has in palettes))) / 2,
        len({output.shape for output in outputs}) == 1,
    )
    return np.concatenate([relations.mean(axis=0), np.ptp(relations, axis=0), looks, shared], dtype=np.float32)


def _relation(before: Grid, after: Grid) -> list[float]:
    had, has = (np.bincount(grid.ravel(), minlength=COLOURS) for grid in (before, after))
    (height, width), (new_height, new_width) = before.shape, after.shape
    return [
        *np.log([*sorted(before.shape), *sorted(after.shape)]) / 3,
        *np.log(sorted((new_height / height, new_width / width))) / 2,
        before.shape == after.shape,
        before.shape == after.shape[::-1],
        (height == new_height) != (width == new_width),
        new_height == new_width,
        after.size > before.size and not new_height % height and not new_width % width,
        after.size < before.size and not height % new_height and not width % new_width,
        np.count_nonzero(has[had == 0]) / 2,
        np.count_nonzero(had[has == 0]) / 2,
        (had[1:] == has[1:]).all(),
        had[1:].sum() == has[1:].sum(),
        np.count_nonzero((had == has) & (had > 0)) / np.count_nonzero(had),
        np.log((1 + has[1:].sum()) / (1 + had[1:].sum())) / 2,
    ]


def _looks(before: Grid, after: Grid) -> Costs:
    keeps_size = before.shape == after.shape
    change = np.where(before == after, 0, np.where(after, after, CLEAR)).astype(np.uint8) if keeps_size else None
    turned = [_agreement(turn_grid(before, turn), after) for turn in TURNS]
    cropped = crop(before)
    return np.concatenate(
        [
            *(_described(grid) for grid in (before, after, change)),
            _placing(before, after) if keeps_size else np.zeros(_PLACING),
            [turned[0], max(turned[1:3]), turned[3], max(turned[4], turned[7]), max(turned[5:7])],
            [_best_window(before, after), _best_window(after, before), _scaled_agreement(before, after)],
            [cropped is not None and cropped.shape == after.shape],
        ]
    )


def _described(grid: Grid | None) -> Costs:
    if grid is None:
        return np.zeros(_TEXTURE + 3)
    pieces, figures, regions = (
        1 + connected(grid, 1, mixed, mixed, background).max()
        for mixed, background in ((False, False), (True, False), (False, True))
    )
    return np.append(_texture(grid), np.log1p([pieces, figures, regions - pieces]) / 3)


def _agreement(grid: Grid, other: Grid) -> float:
    """Over the cells that either has coloured."""
    if grid.shape != other.shape:
        return 0.0
    return 1 - int(np.count_nonzero(grid != other)) / max(1, int(np.count_nonzero(grid | other)))


def _scaled_agreement(before: Grid, after: Grid) -> float:
    small, large = sorted((before, after), key=np.size)
    (down, spare_rows), (across, spare_columns) = map(divmod, large.shape, small.shape)
    if spare_rows or spare_columns or down * across < 2:
        return 0.0
    return _agreement(small.repeat(down, 0).repeat(across, 1), large)


@kernel
def _best_window(large: Grid, small: Grid) -> float:
    """The greatest share of the small grid that some place in the large one shows."""
    (height, width), best = small.shape, 0
    for top in range(large.shape[0] - height + 1 if small.size < large.size else 0):
        for left in range(large.shape[1] - width + 1):
            alike = 0
            for y in range(height):
                for x in range(width):
                    alike += large[top + y, left + x] == small[y, x]
            best = max(best, alike)
    return best / small.size


@helper
def _at(grid: Grid, y: int, x: int) -> int:
    return int(grid[y, x]) if 0 <= y < grid.shape[0] and 0 <= x < grid.shape[1] else 0


@helper
def _put_in_order(values: Costs, first: int) -> None:
    """Two neighbouring values, one for each axis, so that it does not matter which axis is which."""
    values[first], values[first + 1] = max(values[first], values[first + 1]), min(values[first], values[first + 1])


@kernel
def _texture(grid: Grid) -> Costs:
    """Shares of the coloured cells: by their neighbours, their lines, and the symmetries and periods they keep."""
    (height, width), shares = grid.shape, np.zeros(_TEXTURE)
    counts, periods = np.zeros(CLEAR + 1), np.zeros((2, _LONGEST_PERIOD + 1))
    rows, columns = np.zeros((height, CLEAR + 1)), np.zeros((width, CLEAR + 1))
    top, left, bottom, right = height, width, 0, 0
    for row in range(height):
        for column in range(width):
            colour = grid[row, column]
            if colour:
                counts[colour] += 1
                rows[row, colour] += 1
                columns[column, colour] += 1
                top, left, bottom, right = min(top, row), min(left, column), max(bottom, row), max(right, column)
    is_square = bottom - top == right - left
    for y in range(height):
        for x in range(width):
            own = _at(grid, y, x)
            if own == 0:
                continue
            down = (_at(grid, y - 1, x) == own) + 0 + (_at(grid, y + 1, x) == own)
            across = (_at(grid, y, x - 1) == own) + 0 + (_at(grid, y, x + 1) == own)
            corners = others = 0
            for dy in range(-1, 2):
                for dx in range(-1, 2):
                    corners += dy * dx != 0 and _at(grid, y + dy, x + dx) == own
                    others += _at(grid, y + dy, x + dx) != 0 and _at(grid, y + dy, x + dx) != own
            traits = (
                (down == 2) & (across == 0),
                (across == 2) & (down == 0),
                rows[y, own] == width,
                columns[x, own] == height,
                grid[top + bottom - y, x] == own,
                grid[y, left + right - x] == own,
                is_square & (_at(grid, top + x - left, left + y - top) == own),
                is_square & (_at(grid, bottom - x + left, right - y + top) == own),
                grid[top + bottom - y, left + right - x] == own,
                down + across + corners == 0,
                (corners > 0) & (down + across == 0),
                down * across * corners > 0,
                down + across + corners == 8,
                others > 0,
                min(y, x, height - 1 - y, width - 1 - x) == 0,
            )
            for index, trait in enumerate(traits):
                shares[2 + index] += trait
            for period in range(2, _LONGEST_PERIOD + 1):
                periods[0, period] += _at(grid, y + period, x) == own
                periods[1, period] += _at(grid, y, x + period) == own
    total = commonest = 0.0
    for count in counts:
        total, commonest = total + count, max(commonest, count)
    for period in range(_LONGEST_PERIOD + 1):
        shares[0], shares[1] = max(shares[0], periods[0, period]), max(shares[1], periods[1, period])
    shares[17] = commonest
    for index in range(18):
        shares[index] /= max(1.0, total)
    for first in range(0, 10, 2):
        _put_in_order(shares, first)
    for count in counts:
        shares[18] += (count > 0) / 6
    shares[19], shares[20] = total / grid.size, (total > 0) * (bottom - top + 1) * (right - left + 1) / grid.size
    return shares


@kernel
def _placing(before: Grid, after: Grid) -> Costs:
    """Shares of the changed cells: by what they were, and by what lies beside them and in sight of them."""
    (height, width), shares, changes = before.shape, np.zeros(_PLACING), 0
    sights = np.zeros((3, 3), np.int32)
    for y in range(height):
        for x in range(width):
            old, new = before[y, x], after[y, x]
            if old == new:
                continue
            beside = beside_new = stays = straight = straight_new = slanting_new = between = between_new = 0
            for dy in range(-1, 2):
                for dx in range(-1, 2):
                    far = 1
                    while (dy or dx) and 0 <= y + far * dy < height and 0 <= x + far * dx < width:
                        if before[y + far * dy, x + far * dx]:
                            break
                        far += 1
                    seen = sights[dy + 1, dx + 1] = _at(before, y + far * dy, x + far * dx) if dy or dx else 0
                    beside += seen != 0 and far == 1
                    beside_new += seen != 0 and far == 1 and seen == new
                    stays += old != 0 and far == 1 and seen == old and _at(after, y + dy, x + dx) == old
                    straight += seen != 0 and dy * dx == 0
                    straight_new += seen != 0 and dy * dx == 0 and seen == new
                    slanting_new += seen != 0 and dy * dx != 0 and seen == new
            for dy, dx in ((0, 1), (1, 0)):
                if sights[dy, dx] != 0 and sights[dy, dx] == sights[2 - dy, 2 - dx]:
                    between, between_new = between + 1, between_new + (sights[dy, dx] == new)
            changes += 1
            traits = (
                (new != 0) & (before[height - 1 - y, x] == new),
                (new != 0) & (before[y, width - 1 - x] == new),
                (new != 0) & (before[height - 1 - y, width - 1 - x] == new),
                old == 0,
                new == 0,
                min(old, new) > 0,
                beside > 0,
                beside_new > 0,
                stays > 0,
                straight > 0,
                straight == 4,
                straight_new > 0,
                slanting_new > 0,
                (slanting_new > 0) & (straight_new == 0),
                between > 0,
                between_new > 0,
            )
            for index, trait in enumerate(traits):
                shares[index] += trait
    for index in range(_PLACING):
        shares[index] /= max(1, changes)
    _put_in_order(shares, 0)
    return shares
