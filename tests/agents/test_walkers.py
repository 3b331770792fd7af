"""Walkers are learned from scenes that a plain loop draws here."""

import numpy as np
import pytest

from agents.minds.processes.walking import walkers
from tests.agents.direct import assert_learns, findings

pytestmark = pytest.mark.usefixtures("kernels")
SIDE = 15


def scene(seed, turns, ink, gait=(0,)):
    """A 1 walks in from an edge. Obstacles are put in its way, and it turns before each by its colour."""
    rng = np.random.default_rng(seed)
    before = np.zeros((SIDE, SIDE), np.uint8)
    place, heading, met = complex(0, rng.integers(5, 9)), 1, 1
    before[int(place.imag), 0] = 1
    after, obstacles = before.copy(), [*rng.permutation(list(turns))]
    for step in range(1, 40):
        ahead = place + heading * 1j ** gait[(step - 1) % len(gait)]
        cell = round(ahead.imag), round(ahead.real)
        if not 0 <= min(cell) <= max(cell) < SIDE:
            break
        if obstacles and step % (4 + seed % 2) == 0:
            met = before[cell] = after[cell] = obstacles.pop()
            heading *= 1j ** turns[met]
        else:
            place, after[cell] = ahead, ink(step, met)
    return tuple(np.rot90(grid, seed).copy() for grid in (before, after))


@pytest.mark.parametrize(
    ("turns", "ink", "gait"),
    [
        ({2: 1, 3: -1}, lambda step, met: 1, (0,)),
        ({2: -1, 3: 1}, lambda step, met: met, (0,)),
        ({}, lambda step, met: 4 + step % 2, (0, 0, 1)),
        ({}, lambda step, met: 1 - step % 2, (0,)),
    ],
    ids=["turns by colour", "takes the colours met", "a striped staircase", "dashes"],
)
def test_a_walker_is_learned(turns, ink, gait):
    assert_learns(walkers, [scene(seed, turns, ink, gait) for seed in range(4)])


def flow(seed):
    rng = np.random.default_rng(seed)
    before = np.zeros((10, 13), np.uint8)
    column = rng.integers(5, 8)
    before[0, column] = 6
    before[3, column - 1 : column + 2] = before[7, column + 1 : column + rng.integers(3, 5)] = 2
    after, wet = before.copy(), [(0, column)]
    for y, x in wet:
        after[y, x] = 6
        if y < 9:
            wet += [
                cell for cell in ([(y, x - 1), (y, x + 1)] if before[y + 1, x] else [(y + 1, x)]) if cell not in wet
            ]
    return before, after


def test_a_flow_parts_at_obstacles():
    assert_learns(walkers, [flow(seed) for seed in range(4)])


def test_noise_has_no_walkers():
    rng = np.random.default_rng(0)
    assert findings(walkers, [tuple(rng.integers(0, 4, (2, 9, 9), np.uint8)) for _ in range(4)]) == []
