from functools import reduce

import pytest

from dsl.generated import FAMILIES, NARROW_FAMILIES
from dsl.grid import same
from dsl.inputs import InputError
from dsl.programs.parsing import parse_program
from dsl.programs.running import run_program
from dsl.programs.stages import followed_by, stages, without_skills
from dsl.sources import load_tasks
from tests.support import task_json

pytestmark = pytest.mark.usefixtures("kernels")


@pytest.mark.parametrize("family", FAMILIES + NARROW_FAMILIES)
def test_a_task_follows_its_program_and_that_programs_stages(family):
    for task in load_tasks("generated", 12, 5, [family]).tasks:
        program = parse_program(task.program)
        assert task.family == family
        assert family not in ("chain", "habit") or 3 <= len(stages(program)) <= 5
        assert family not in NARROW_FAMILIES or {each.operation.family for each in stages(program)} == {family}
        for before, after in zip(task.puzzle.inputs, (*task.puzzle.outputs, *task.answers), strict=True):
            assert same(run_program(program, before), after)
            assert same(run_program(reduce(followed_by, stages(program)), before), after)
            assert not same(before, after)


@pytest.mark.parametrize(("kind", "family"), [("generated", "habit"), ("synthetic", "trap")])
def test_a_family_may_follow_a_colon(kind, family):
    assert [task.family for task in load_tasks(f"{kind}:{family}", 3).tasks] == [family] * 3
    with pytest.raises(InputError, match=f"no family .*melt.*{family}"):
        load_tasks(f"{kind}:melt")


def test_the_narrow_families_are_drawn_only_if_asked_for():
    assert [task.family for task in load_tasks("generated", len(FAMILIES) + 1).tasks] == [*FAMILIES, FAMILIES[0]]


def test_a_skill_is_spelled_out_in_its_place():
    program = parse_program("crop(skill('mine()', pad(input), flip(input, down)))")
    assert without_skills(program) is parse_program("crop(flip(pad(input), down))")


def test_a_seed_fixes_the_tasks():
    def drawn(count, seed):
        return [task_json(task) for task in load_tasks("generated", count, seed).tasks]

    assert drawn(8, 1)[:5] == drawn(5, 1) != drawn(5, 2)


@pytest.mark.parametrize(
    ("program", "expected"),
    [
        ("crop(flip(input, down))", ["flip(input, down)", "crop(input)"]),
        ("over(crop(input), flip(crop(input), down))", ["crop(input)", "over(input, flip(input, down))"]),
        ("over(input, flip(input, down))", ["over(input, flip(input, down))"]),
        ("then(pad(input), until_stable(crop(input)))", ["pad(input)", "until_stable(crop(input))"]),
    ],
)
def test_a_stage_sees_only_what_the_one_before_made(program, expected):
    assert list(map(repr, stages(parse_program(program)))) == expected
