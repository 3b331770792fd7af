"""Motifs that are drawn where the grid matches a pattern, and pictures that are stretched around objects."""

import numpy as np
import pytest

from agents.minds.objects.decorations import decoration_rules
from agents.minds.objects.rewrites import rewrite_rules
from tests.agents.direct import assert_learns, findings
from tests.agents.test_computed_parameters import drawn

pytestmark = pytest.mark.usefixtures("kernels")


def test_a_shape_is_marked_in_any_turn_and_any_colour_among_noise():
    hook = np.array([[1, 1, 1], [1, 0, 0]], bool)

    def make(rng, before, after):
        colour = rng.integers(1, 8)
        before[:] = colour * (rng.random(before.shape) < 0.08)
        for top, left in ((1, 1), (2, 9), (9, 2), (10, 10)):
            before[top - 1 : top + 4, left - 1 : left + 4] = 0
            shape = np.rot90(hook, rng.integers(4))
            before[top : top + len(shape), left : left + shape.shape[1]] = colour * shape
            after[top : top + len(shape), left : left + shape.shape[1]] = 8 * shape
        np.copyto(after, before, where=after == 0)

    assert_learns(rewrite_rules, drawn(make))


def test_changes_that_never_recur_give_no_rewrite():
    def make(rng, before, after):
        after[: rng.integers(8, 15)] = 1

    assert findings(rewrite_rules, drawn(make)) == []


def test_boxes_of_any_size_get_the_same_picture_on_the_side_of_their_mark():
    def make(rng, before, after):
        for corner in (np.s_[:11, :11], np.s_[11:22, 11:22]):
            given, wanted = np.zeros((2, 11, 11), np.uint8)
            height, half = rng.integers(3, 6), rng.integers(1, 4)
            given[2 : 2 + height, 5 - half : 6 + half], given[1 + height, 5] = rng.integers(3, 7), 2
            wanted[:] = given
            wanted[2 + height, [4 - half, 6 + half]], wanted[3 + height, 5 - half : 6 + half] = 8, given[2, 5]
            turn = rng.integers(4)
            before[corner], after[corner] = np.rot90(given, turn), np.rot90(wanted, turn)

    assert_learns(decoration_rules, drawn(make, side=22))
