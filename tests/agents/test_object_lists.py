"""Object rules that need an underlay, a rival, a suggested segmentation, or a distant partner."""

import numpy as np
import pytest

from agents.minds.objects.computed import computed_rules
from agents.minds.objects.likenesses import symmetry_rules
from agents.minds.objects.search import search
from agents.minds.objects.suggestions import suggested
from agents.minds.search.problem import Problem
from dsl.language.evaluation import Meter
from dsl.programs.parsing import parse_expression
from dsl.programs.running import run_program
from tests.agents.direct import assert_learns, findings
from tests.agents.test_computed_parameters import drawn
from tests.agents.test_object_relations import until_it_fits
from tests.support import grid

pytestmark = pytest.mark.usefixtures("kernels")


def assert_learns_by(part, search, pairs):
    """The shortest program that fits has this in its text, so that no other way to the answer passes the test."""
    assert_learns(search, pairs)
    fitting = [
        each
        for each in findings(search, pairs)
        if all(np.array_equal(run_program(each.program, before), after) for before, after in pairs[:-1])
    ]
    assert part in str(min(fitting, key=lambda each: each.cost).program)


def test_a_band_is_learned_although_a_dot_lies_on_it():
    def make(rng, before, after):
        for top, colour in zip((1, 8), rng.permutation(6) + 4, strict=False):
            left, height = rng.integers(5), rng.choice((3, 5))
            before[top : top + height, left] = after[top : top + height, left:] = colour
            after[top + height // 2, left + 3] = 2

    assert_learns_by(", stack(", computed_rules, drawn(make))


def test_each_colour_has_its_own_move():
    def make(rng, before, after):
        places = rng.permutation([(3, 3), (3, 11), (11, 3), (11, 11)]) + rng.integers(2, size=(4, 2))
        for colour, (place, move) in enumerate(zip(places, ((0, 3), (-2, 1), (1, -1), (3, 2)), strict=True), 1):
            before[tuple(place)] = after[tuple(place + move)] = colour

    assert_learns(computed_rules, drawn(make))


def test_what_an_arrow_points_at_takes_the_colour_of_its_tip():
    def make(rng, before, after):
        for row, colour in zip((1, 6, 11), rng.permutation(4) + 1, strict=False):
            lines = np.zeros((2, 3, 16), np.uint8)
            lines[:, 0, 3:6], lines[:, 0, 6], lines[:, 2, 6], lines[:, 0, 1] = 5, colour, 8, 8
            near = 8 + rng.integers(3)
            target = np.array([(1, 1, 0), (1, 1, 1), (0, 1, rng.integers(2))])[: rng.integers(1, 4)]
            lines[:, : len(target), near : near + 3], lines[:, 0, 15] = [8 * target, colour * target], 8
            before[row : row + 3], after[row : row + 3] = lines[..., :: rng.choice((1, -1))]

    assert_learns_by("aimed_at", computed_rules, drawn(make))


def test_a_colour_passes_to_the_other_end_of_its_wire():
    def make(rng, before, after):
        for row, colour in zip((2, 4, 9, 11), rng.permutation(4) + 1, strict=True):
            start, end = rng.integers(4), rng.integers(9, 16)
            for each in (before, after):
                each[row, start:end] = 5
            source, target = rng.permutation((start, end))
            before[row, [source, target]], after[row, [source, target]] = (colour, 8), colour

    assert_learns(computed_rules, drawn(make))


def test_a_frame_keeps_to_the_room_of_its_dot():
    def make(rng, before, after):
        wall = rng.integers(6, 10)
        for row, side in zip((3, 10), rng.permutation((-1, 1)), strict=True):
            after[row - 2 : row + 3, wall + side - 2 : wall + side + 3] = 3
            after[row - 1 : row + 2, wall + side - 1 : wall + side + 2] = 0
            after[row - 2 : row + 3, wall - side] = 0
            before[row, wall + side] = after[row, wall + side] = 2
        before[:, wall] = after[:, wall] = 5

    assert_learns_by("on_own_ground", until_it_fits(search), drawn(make))


def test_a_shape_is_turned_all_round_a_marker():
    def make(rng, before, after):
        quarter, (top, left) = np.zeros((9, 9), np.uint8), rng.integers(6, size=2)
        quarter[:3, 1:4], quarter[4, 4] = 3 * (rng.random((3, 3)) < 0.7), 2
        before[top : top + 9, left : left + 9] = quarter
        after[top : top + 9, left : left + 9] = np.max([np.rot90(quarter, turn) for turn in range(4)], axis=0)

    assert_learns(symmetry_rules, drawn(make))


def test_stacked_rectangles_are_drawn_in_the_reverse_order():
    def make(rng, before, after):
        boxes = [
            np.s_[at : at + 6, at + shift : at + shift + 6]
            for at, shift in zip((0, 4, 8), rng.integers(2, size=3), strict=True)
        ]
        layers = [*zip(boxes, rng.permutation(9) + 1, strict=False)]
        for each, order in zip((before, after), rng.permutation([[0, 1, 2], [2, 1, 0]]), strict=True):
            for index in order:
                each[layers[index][0]] = layers[index][1]

    assert_learns_by("frontmost", symmetry_rules, drawn(make))


def test_objects_that_touch_only_in_the_test_are_also_read_apart():
    def make(rng, before, after):
        for left, colour in zip((2, 9), rng.permutation(9) + 1, strict=False):
            top = rng.integers(6)
            before[top : top + 2, left : left + 3] = after[-2:, left : left + 3] = colour

    *shown, _ = drawn(make)
    before, apart, together = np.zeros((3, 9, 9), np.uint8)
    before[1:3, :3], before[2:4, 3:6] = apart[7:, :3], apart[7:, 3:6] = together[6:8, :3], together[7:, 3:6] = 1, 2

    def first_scene(problem):
        return (
            each for each in computed_rules(problem) if problem.is_solved_by(problem.batch.values(each.program))
        )

    answers = {
        run_program(each.program, before).tobytes() for each in findings(first_scene, [*shown, (before, apart)])
    }
    assert {apart.tobytes(), together.tobytes()} <= answers


@pytest.mark.parametrize(
    ("before", "after", "name"),
    [
        ("10001;00000;01010", "12221;02220;01010", "clearings"),
        ("11000;11111;00000", "11000;11222;00000", "limbs"),
        ("10100000;00000000;00100000", "10100101;00000000;00100001", "colours"),
        ("1111100;1121100;1111100;1111100", "1121100;1121100;1121100;1121100", "inlays"),
    ],
)
def test_the_outputs_suggest_a_segmentation(before, after, name):
    likeliest = [parse_expression(f"objects(input, '{each}')") for each in ("figures", "pieces")]
    _, *others = suggested(Problem([grid(before)], [grid(after)], Meter()), likeliest)
    assert parse_expression(f"objects(input, '{name}')") in others
