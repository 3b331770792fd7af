"""Chains of mask operations are learned from scenes that plain loops draw here."""

import numpy as np
import pytest

from agents.minds.masks.search import mask_chains
from agents.minds.search.problem import Problem
from dsl.language.evaluation import Meter
from tests.agents.direct import assert_learns

pytestmark = pytest.mark.usefixtures("kernels")


def briefly(problem):
    limited = Problem(problem.inputs, problem.outputs, Meter(250_000))
    with limited.using(1.0):
        yield from mask_chains(limited)


def splashes(seed):
    """Where a dot's column meets the wall, the blank cells around that place are painted."""
    rng = np.random.default_rng(seed)
    before = np.zeros((12, 13), np.uint8)
    before[wall := rng.integers(5, 8)] = 5
    after = before.copy()
    for column in rng.choice([2, 6, 10], 2, replace=False):
        after[[wall - 1, wall + 1], column - 1 : column + 2] = 4
        before[row := rng.choice([0, 2, 10, 11]), column] = 2
        after[row, column] = 2
    return tuple(np.rot90(grid, seed).copy() for grid in (before, after))


def pinwheels(seed):
    """Each dot draws four rays in its own colour, each starting one cell to the side."""
    rng = np.random.default_rng(seed)
    before = np.zeros((11, 11), np.uint8)
    before[rng.integers(2, 9), rng.integers(2, 9)] = colour = 1 + seed
    after = before.copy()
    for quarters in range(4):
        [(y, x)] = np.argwhere(np.rot90(before, quarters))
        np.rot90(after, quarters)[:y, x + 1] = colour
    return before, after


def corner_marks(seed):
    """Each box gets a mark of its own colour diagonally outside each corner."""
    rng = np.random.default_rng(seed)
    before, after = np.zeros((2, 9, 21), np.uint8)
    for left, colour in zip((1, 8, 15), rng.permutation(9) + 1, strict=False):
        top, height, width = rng.integers(1, 4), rng.integers(2, 5), rng.integers(2, 5)
        before[top : top + height, left : left + width] = after[top : top + height, left : left + width] = colour
        after[np.ix_([top - 1, top + height], [left - 1, left + width])] = colour
    return before, after


@pytest.mark.parametrize("scene", [splashes, pinwheels, corner_marks])
def test_a_drawing_is_learned(scene):
    assert_learns(briefly, [scene(seed) for seed in range(4)])
