from contextlib import closing

import pytest

import society
from society.dashboard.stepper import Stepper
from society.dashboard.steps import steps_of
from tests.support import grid


@pytest.mark.parametrize(
    ("program", "steps"),
    [
        ("flip_v(flip_h(input))", {"flip_h(input)": "21;03", "flip_v(#1)": "03;21"}),
        (
            "then(flip(input, right), stack(where(equal(input, 0), 5), input))",
            {
                "flip(input, right)": "21;03",
                "where(equal(#1, 0), 5)": [[10, 10], [5, 10]],
                "stack(#2, #1)": "21;53",
            },
        ),
        ("skill('turn', input, flip(flip(input, right), down))", {"skill('turn', input)": "03;21"}),
    ],
)
def test_a_program_is_told_step_by_step(kernels, program, steps):
    wanted = [(text, grid(made).tolist() if isinstance(made, str) else made) for text, made in steps.items()]
    assert [(text, made.tolist()) for text, made in steps_of(program, grid("12;30"))] == wanted


def test_steps_are_checked_like_any_program(kernels):
    other = "painted(objects(input, 'cells'), colour_of(objects(input, 'whole'), 'main'))"
    for program, cause in (
        ("swap(input, 99, 2)", "not 99"),
        (f"then(flip(input, down), {other})", "other objects"),
    ):
        with pytest.raises(ValueError, match=cause):
            steps_of(program, grid("12;30"))


def test_steps_are_shown_only_of_minds_and_only_if_they_end_in_the_bid(kernels, run_dir):
    replay = society.replay(run_dir)
    with closing(Stepper()) as stepper:

        def counts(number, minds):
            return [len(steps) for steps in stepper.of_round(replay.round(number), minds)[0]]

        assert counts(1, {"a"}) == [1, 0]
        assert counts(2, {"a", "constructor"}) == [0, 0]
        assert counts(3, {"a", "constructor"}) == [0, 0, 1]
        stepper._child.kill()
        assert counts(1, {"a", "constructor"}) == [0, 1]
