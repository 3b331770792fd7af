"""Rules whose parameters are computed for each object, and the joined tables that they are learned on."""

import numpy as np
import pytest

from agents.minds.objects.actions import actions
from agents.minds.objects.computed import computed_rules, wider_computed_rules
from agents.minds.objects.scene import Scene
from agents.minds.rules.object_facts import object_facts
from agents.minds.search.problem import Problem
from dsl.language.evaluation import Batch, Meter
from dsl.language.values import Step
from dsl.programs.parsing import parse_expression
from tests.agents.direct import assert_learns, findings

pytestmark = pytest.mark.usefixtures("kernels")


def drawn(make, count=4, side=16):
    """`make` draws on a blank input and a blank output."""
    pairs = [
        (np.zeros((side + seed % 2, side), np.uint8), np.zeros((side + seed % 2, side), np.uint8))
        for seed in range(count)
    ]
    for seed, pair in enumerate(pairs):
        make(np.random.default_rng(seed), *pair)
    return pairs


def test_each_object_moves_by_its_number_of_marks():
    def make(rng, before, after):
        for left, marks in zip((0, 5, 11), rng.permutation(4) + 1, strict=False):
            patch, top = np.full((3, 4), 3), rng.integers(8)
            patch.flat[rng.choice(12, marks, replace=False)] = 2
            before[top : top + 3, left : left + 4] = after[top + marks : top + marks + 3, left : left + 4] = patch

    assert_learns(wider_computed_rules, drawn(make))


def test_each_dot_draws_halfway_to_its_partner():
    def make(rng, before, after):
        for y, colour in zip((2, 7, 12), rng.permutation(8) + 1, strict=False):
            left, half = rng.integers(3), rng.integers(2, 7)
            before[y, [left, left + 2 * half]] = after[y, [left, left + 2 * half]] = colour
            after[y - 1 : y + 2, left + half] = colour

    assert_learns(wider_computed_rules, drawn(make))


def test_objects_are_mirrored_beyond_a_wall_that_runs_either_way():
    def make(rng, before, after):
        wall = rng.integers(6, 9)
        before[wall] = after[wall] = 5
        for left in (1, 6, 11):
            top = rng.integers(3)
            before[top : top + 3, left] = before[top, left : left + rng.integers(2, 4)] = rng.integers(1, 5)
        after[:wall], after[wall + 1 : 2 * wall + 1] = before[:wall], before[:wall][::-1][: len(before) - wall - 1]

    pairs = [tuple(np.rot90(grid, turn).copy() for grid in pair) for turn, pair in enumerate(drawn(make, side=17))]
    assert_learns(computed_rules, pairs)


def test_an_output_of_another_size_is_left_alone():
    assert findings(computed_rules, [(np.ones((3, 3), np.uint8), np.ones((2, 2), np.uint8))] * 3) == []


@pytest.mark.parametrize("segmentation", ["pieces", "figures"])
def test_a_joined_table_gives_what_each_grid_does(segmentation):
    rng = np.random.default_rng(0)
    grids = [
        (rng.integers(1, 4, shape) * (rng.random(shape) < 0.3)).astype(np.uint8)
        for shape in ((7, 9), (8, 5), (6, 6))
    ]
    problem = Problem(grids, [grid[::-1] for grid in grids[:2]], Meter())
    scene, batch = Scene(problem, parse_expression(f"objects(input, '{segmentation}')")), Batch(grids)
    for known in (*object_facts(scene.found, (1, 2)), *scene.colour_facts):
        assert scene.joined[known.expression].tolist() == np.concatenate(batch.values(known.expression)).tolist()
    listed = list(actions(scene, [Step(1, -2)], erases=True))
    assert len(listed) > 300
    for action in listed:
        first, second = (each.table for each in batch.compute(action, 2))
        wanted = np.concatenate([first, second + np.array([scene.counts[0], grids[0].size, 0])])
        assert sorted(scene.marks(action).tolist()) == sorted(wanted.tolist()), action
