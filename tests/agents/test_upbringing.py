import pytest

from agents.registry import load_upbringing, parse_upbringing, solver_for
from agents.solver import Job
from dsl.grid import same
from dsl.inputs import InputError
from tests.support import ARC_MINDS, flip_task, raised


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_takes_what_it_does_not_say_from_the_one_it_is_like(tmp_path, encoding):
    text = 'like = "geo"\nbeam = 3\n[curriculum]\nepochs = 1\n'
    (tmp_path / "mine.toml").write_text(text, encoding, newline="\r\n")
    mine = load_upbringing("mine.toml", tmp_path)
    assert (mine.beam, mine.confidence, mine.curriculum.epochs, mine.curriculum.family) == (3, 0.95, 1, "geometry")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "missing required field `mind`"),
        ('mind = "cels"', "Invalid value 'cels'"),
        ('like = "nobody"', "like is one of cells"),
        ("like = [1]", "like is one of cells"),
        ('like = "cells"\nbeam = 3', "unknown field `beam`"),
        ('like = "cells"\nhire_share = 1', "hire_share"),
        ('like = "cells"\nversion = 2', "version"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, text, cause):
    (tmp_path / "mine.toml").write_text(text)
    with pytest.raises(InputError, match=f"^mine.toml: .*{cause}"):
        load_upbringing("mine.toml", tmp_path)


@pytest.mark.usefixtures("kernels")
def test_an_ensemble_holds_every_mind_and_bids_what_they_agree_on():
    ensemble, task = solver_for(parse_upbringing({"mind": "ensemble"})), flip_task(0, tests=2)
    assert ensemble.parameters == sum(raised(name).parameters for name in ARC_MINDS)
    for candidates, answer in zip(ensemble.solve(Job(task.puzzle, 400_000)).candidates, task.answers, strict=True):
        assert same(candidates[0].grid, answer)
        assert 0.5 < sum(candidate.confidence for candidate in candidates) <= 1
