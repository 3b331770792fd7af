import numpy as np
import pytest

from dsl.programs.parsing import parse_program
from dsl.programs.running import run_program
from dsl.skills.mining import Solved, mine

pytestmark = pytest.mark.usefixtures("kernels")


def solved(text, shown=None):
    """A task whose demonstrations are made by `shown`, or else by the program itself."""
    rng = np.random.default_rng(len(text))
    inputs = [rng.integers(0, 4, (4, 5), np.uint8) for _ in range(2)]
    maker = parse_program(shown or text)
    return Solved(parse_program(text), tuple((grid, run_program(maker, grid)) for grid in inputs))


def test_literals_that_differ_become_parameters_and_the_rest_stay():
    programs = (f"scale(fall(without(input, {colour}), down), 2)" for colour in (1, 2, 3))
    [skill] = mine(list(map(solved, programs)), {})
    assert (skill.name, skill.steps, skill.takes) == (
        "without_fall_scale",
        "scale(fall(without(input, $a), down), 2)",
        ("Colour",),
    )
    assert [(use.task, use.arguments) for use in skill.uses] == [(0, ("1",)), (1, ("2",)), (2, ("3",))]


def test_literals_that_differ_alike_share_a_parameter():
    programs = (f"pad(unfold(fall(input, {side}), {side}))" for side in ("up", "left"))
    [skill] = mine(list(map(solved, programs)), {})
    assert skill.steps == "pad(unfold(fall(input, $a), $a))"


def test_a_run_is_found_inside_longer_programs():
    programs = ("pad(scale(fall(input, down), 2))", "scale(fall(flip(input, right), down), 2)")
    assert [skill.steps for skill in mine(list(map(solved, programs)), {})] == ["scale(fall(input, down), 2)"]


def test_what_shortens_only_one_task_is_not_kept():
    twice_in_one = solved("scale(fall(scale(fall(input, down), 2), down), 2)")
    assert not mine([twice_in_one, solved("pad(flip(input, down))")], {})


def test_what_does_not_replay_is_not_kept():
    text = "scale(fall(input, down), 2)"
    assert mine([solved(text), solved(text)], {})
    assert not mine([solved(text), solved(text, shown="scale(input, 2)")], {})
