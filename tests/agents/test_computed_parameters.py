"""Rules whose parameters are computed for each object, and the joined tables that they are learned on."""

import numpy as np
import pytest

from agents.minds.objects.actions import actions
from agents.minds.objects.computed import computed_rules, wider_computed_rules
from agents.minds.objects.likenesses import symmetry_rules, template_rules
from agents.minds.objects.scene import Scene
from agents.minds.rules.object_facts import object_facts
from agents.minds.search.problem import Problem
from dsl.language.evaluation import Batch, Meter
from dsl.language.values import Step
from dsl.programs.parsing import parse_expression
from tests.agents.direct import assert_learns, findings

pytestmark = pytest.mark.usefixtures("kernels")


def early_wider_rules(problem):
    """As far as the first short program that fits."""
    for finding in wider_computed_rules(problem):
        yield finding
        if finding.cost < 20 and problem.is_solved_by(problem.batch.values(finding.program)):
            return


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

    assert_learns(early_wider_rules, drawn(make))


def test_each_dot_draws_halfway_to_its_partner():
    def make(rng, before, after):
        for y, colour in zip((2, 7, 12), rng.permutation(8) + 1, strict=False):
            left, half = rng.integers(3), rng.integers(2, 7)
            before[y, [left, left + 2 * half]] = after[y, [left, left + 2 * half]] = colour
            after[y - 1 : y + 2, left + half] = colour

    assert_learns(early_wider_rules, drawn(make))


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


def test_a_shape_is_repeated_as_often_as_it_has_marks():
    def make(rng, before, after):
        for top, marks in zip((1, 6, 11), rng.permutation(3) + 1, strict=True):
            patch, left = np.full((3, 3), rng.integers(3, 9)), rng.integers(2)
            patch.flat[rng.choice(9, marks, replace=False)] = 2
            before[top : top + 3, left : left + 3] = patch
            for copy in range(marks + 1):
                after[top : top + 3, left + 4 * copy : left + 4 * copy + 3] = patch

    assert_learns(computed_rules, drawn(make, side=22))


def test_bars_are_sorted_into_each_others_places():
    def make(rng, before, after):
        bars = list(zip(rng.permutation(12)[:5] + 2, rng.permutation(9) + 1, strict=False))
        for grid, order in ((before, bars), (after, sorted(bars))):
            for place, (height, colour) in enumerate(order):
                grid[-height:, 3 * place + 1] = colour

    assert_learns(early_wider_rules, drawn(make))


def test_a_template_is_drawn_turned_and_enlarged_between_its_marks():
    def make(rng, before, after):
        template = np.array([[2, 1, 1, 1], [0, 1, 0, 0], [0, 1, 1, 3]])
        template[1, rng.integers(2, 4)] = 1
        image = np.rot90(template, rng.integers(4)).repeat(2, 0).repeat(2, 1)
        before[:3, :4] = after[:3, :4] = template
        place = np.s_[6 : 6 + len(image), (left := rng.integers(6)) : left + image.shape[1]]
        before[place], after[place] = image * (image > 1), image

    assert_learns(template_rules, drawn(make))


def test_each_object_is_completed_about_its_own_centre():
    def make(rng, before, after):
        for top, left in ((0, 1), (8, 8)):
            cross = np.zeros((7, 7), np.uint8)
            cross[3], cross[:, 3], cross[2:5, 2:5] = (colour := rng.integers(1, 9)), colour, colour
            before[top : top + 7, left : left + 7] = after[top : top + 7, left : left + 7] = cross
            y, x = [(0, 3), (3, 0), (6, 3), (3, 6)][rng.integers(4)]
            before[top + y, left + x] = 0

    assert_learns(symmetry_rules, drawn(make))


def test_a_rival_test_that_answers_differently_is_found_too():
    def pair(*bars):
        before = np.zeros((8, 9), np.uint8)
        for place, (height, colour) in enumerate(bars):
            before[:height, 3 * place + 1] = colour
        return before, before * (before != 2)

    pairs = [
        pair((6, 2), (3, 1), (2, 3)),
        pair((3, 4), (5, 2), (4, 1)),
        pair((2, 1), (1, 5), (7, 2)),
        pair((2, 2), (6, 1), (3, 4)),
    ]
    answers = {
        Batch([pairs[-1][0]]).values(each.program)[0][0].tobytes() for each in findings(computed_rules, pairs)
    }
    assert {bytes([0, 0, 0, 0, 1, 0, 0, 4, 0]), bytes([0, 2, 0, 0, 0, 0, 0, 4, 0])} <= answers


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
