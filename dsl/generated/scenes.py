"""Random inputs."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.random import Generator

from dsl.grid import Grid

Scene = Callable[[Generator, Sequence[int]], Grid]

# A shape that finds no free place in so many tries is left out. Chosen by hand, not measured.
_PLACING_TRIES = 30


def shapes(rng: Generator, palette: Sequence[int]) -> Grid:
    """Three or four small shapes of one colour each, which do not touch."""
    return _scattered(rng, palette, rng.integers(9, 14, 2).tolist(), int(rng.integers(3, 5)))


def small_shapes(rng: Generator, palette: Sequence[int]) -> Grid:
    return _scattered(rng, palette, rng.integers(6, 9, 2).tolist(), 3)


def speckles(rng: Generator, palette: Sequence[int]) -> Grid:
    """A small grid, about half of it coloured."""
    size = rng.integers(4, 7, 2)
    return np.asarray(rng.choice(palette, size) * (rng.random(size) < 0.5), np.uint8)


def damaged_mirror(rng: Generator, palette: Sequence[int]) -> Grid:
    """Shapes mirrored both ways, with a patch of colour 9 over part of one quarter."""
    quarter = small_shapes(rng, palette)
    grid = np.pad(quarter, [(0, side) for side in quarter.shape], "symmetric")
    top, left = (rng.integers(side - 3) for side in quarter.shape)
    grid[top : top + 4, left : left + 4] = 9
    return grid


def _scattered(rng: Generator, palette: Sequence[int], size: Sequence[int], count: int) -> Grid:
    grid = np.zeros(size, np.uint8)
    for colour in np.resize(rng.permutation(palette), count):
        for _ in range(_PLACING_TRIES):
            patch = _shape(rng)
            top, left = (rng.integers(side - own + 1) for side, own in zip(size, patch.shape, strict=True))
            bottom, right = top + len(patch), left + patch.shape[1]
            if not grid[max(0, top - 1) : bottom + 1, max(0, left - 1) : right + 1].any():
                grid[top:bottom, left:right] = patch * colour
                break
    return grid


def _shape(rng: Generator) -> Grid:
    """A block, perhaps with a corner or its middle missing."""
    patch = np.ones(rng.integers(1, 4, 2), np.uint8)
    if min(patch.shape) > 1 and rng.random() < 0.6:
        patch[(1, 1) if patch.size == 9 and rng.random() < 0.5 else tuple(-rng.integers(2, size=2))] = 0
    return patch
