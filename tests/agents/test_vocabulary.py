from typing import get_args

import pytest
from msgspec import structs

from agents.minds.base.searching import Family
from agents.minds.synthesis.enumeration import _FAMILY_COSTS
from agents.registry import load_upbringing, solver_for
from agents.solver import Job
from dsl.grid import same
from dsl.inputs import InputError
from dsl.sources import load_tasks


def test_a_vocabulary_may_name_each_family_that_is_enumerated():
    assert set(get_args(Family)) == set(_FAMILY_COSTS)


def test_a_composer_reaches_further_within_its_vocabulary_and_less_far_outside_it(kernels):
    tasks = load_tasks("generated:resizing", 10, 3).tasks

    def solved(**keys):
        solver = solver_for(structs.replace(load_upbringing("composer"), without=("direct",), **keys))
        found = ((task, solver.solve(Job(task.puzzle, 20_000)).candidates[0]) for task in tasks)
        return sum(any(same(each.grid, task.answers[0]) for each in own) for task, own in found)

    assert solved(vocabulary=("resizing",)) > solved() > solved(vocabulary=("colours",))


@pytest.mark.parametrize("given", ["[]", "['shapes']", "'geometry'"])
def test_a_bad_vocabulary_is_refused_by_name(tmp_path, given):
    (tmp_path / "mine.toml").write_text(f"mind = 'composer'\nvocabulary = {given}")
    with pytest.raises(InputError, match=r"mine\.toml: .*vocabulary"):
        load_upbringing("mine.toml", tmp_path)
