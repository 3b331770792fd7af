"""Patterns are mended, continued and taken apart in scenes that plain loops draw here."""

import numpy as np
import pytest

from agents.minds.patterns.search import search
from tests.agents.direct import assert_learns

pytestmark = pytest.mark.usefixtures("kernels")


def periodic_rows(rng, width):
    return np.uint8([np.resize(rng.permutation(9)[: rng.integers(2, 5)] + 1, width) for _ in range(6)])


def tiling(rng):
    tile = np.uint8(rng.permutation(np.arange(6) % 4 + 1).reshape(2, 3))
    return tile, np.tile(tile, (6, 4))


def rows_with_a_hole(rng):
    after, left = periodic_rows(rng, 18), rng.integers(2, 12)
    before = after.copy()
    before[1:5, left : left + 4] = 0
    return before, after


def rows_made_longer(rng):
    after = periodic_rows(rng, 20)
    return after[:, :10], after


def hole_in_a_flawed_symmetry(rng):
    whole, (top, left) = np.pad(rng.integers(1, 6, (6, 6), np.uint8), (0, 6), "symmetric"), rng.integers(1, 4, 2)
    whole[0, rng.integers(12)] = 9
    hidden = whole[top : top + 3, left : left + 3].copy()
    whole[top : top + 3, left : left + 3] = 0
    return whole, hidden


def tile_of_a_damaged_pattern(rng):
    (tile, pattern), (top, left) = tiling(rng), rng.integers(8, size=2)
    pattern[top : top + 3, left : left + 3] = 0
    return pattern, tile


def figure_on_a_pattern(rng):
    (_, pattern), (top, left) = tiling(rng), rng.integers(8, size=2)
    figure = rng.integers(5, 10, (3, 3), np.uint8)
    figure[1, rng.integers(3)] = 0
    np.copyto(pattern[top : top + 3, left : left + 3], figure, where=figure != 0)
    return pattern, figure


def amid_its_mirror_images(rng):
    grid = rng.integers(1, 10, rng.integers(3, 7, 2), np.uint8)
    return grid, np.pad(grid, 2, "symmetric")


def rectangles(rng):
    """Three that overlap, in one order and in the other."""
    corners, grids = 1 + np.arange(0, 9, 3)[:, np.newaxis] + rng.integers(2, size=(3, 2)), np.zeros((2, 15, 15))
    stacked = list(zip(corners, rng.permutation(7) + 1, strict=False))
    for grid, way in zip(grids, (1, -1), strict=True):
        for (top, left), ink in stacked[::way]:
            grid[top : top + 6, left : left + 6] = ink
    return tuple(np.uint8(grids))


def rectangles_under_a_blot(rng):
    (after, _), (top, left) = rectangles(rng), rng.integers(2, 7, 2)
    before = after.copy()
    before[top : top + 3, left : left + 3] = 8
    return before, after


@pytest.mark.parametrize(
    "scene",
    [
        rows_with_a_hole,
        rows_made_longer,
        hole_in_a_flawed_symmetry,
        tile_of_a_damaged_pattern,
        figure_on_a_pattern,
        amid_its_mirror_images,
        rectangles,
        rectangles_under_a_blot,
    ],
)
def test_what_is_hidden_is_found(scene):
    assert_learns(search, [scene(np.random.default_rng(seed)) for seed in range(4)])
