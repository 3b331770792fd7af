"""A new mind needs one registration, and nothing else."""

import subprocess
import sys
from dataclasses import replace

import pytest

from agents.minds.base.kind import BuiltIn, MindKind
from agents.registry import load_upbringing, parse_upbringing, register, solver_for, table
from agents.solver import Candidate, Job, Solution, Solver
from agents.upbringing import Upbringing
from dsl.grid import same
from dsl.inputs import InputError
from society.runs.roster import load_roster
from tests.support import ROOT, flip_task


class Mirror(Upbringing, frozen=True, kw_only=True, tag="mirror"):
    confidence: float = 0.5


class MirrorSolver(Solver):
    def __init__(self, upbringing, *_):
        self._confidence = upbringing.confidence

    def solve(self, job):
        return Solution(tuple((Candidate(grid[:, ::-1], self._confidence, ""),) for grid in job.puzzle.test_inputs))


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    monkeypatch.setattr(table, "_KINDS", dict(table.mind_kinds()))
    (file := tmp_path / "any-name.toml").write_text('mind = "mirror"\nshare = 2\nconfidence = 0.8')
    built_in = BuiltIn("bold", file, society="arc", least_budget_seconds=1, hand_set_share=3)
    return MindKind(Mirror, MirrorSolver, built_in=(built_in,), searches=True)


def test_a_registered_mind_is_in_files_societies_and_ensembles(mirror):
    with pytest.raises(InputError, match="Invalid value 'mirror'"):
        parse_upbringing({"mind": "mirror"})
    register(mirror)
    assert parse_upbringing({"like": "bold", "share": 5}) == Mirror(share=5, confidence=0.8)
    assert parse_upbringing(load_upbringing("bold").plain()) == load_upbringing("bold")
    assert ["bold" in load_roster("arc").at(seconds).upbringings for seconds in (0.5, 1)] == [False, True]
    assert load_roster("hand-set").upbringings["bold"] == Mirror(share=3)
    task = flip_task(0)
    for upbringing in ({"like": "bold"}, {"mind": "ensemble", "members": ["bold"]}):
        [[candidate]] = solver_for(parse_upbringing(upbringing)).solve(Job(task.puzzle, 1)).candidates
        assert (same(candidate.grid, task.answers[0]), candidate.confidence) == (True, 0.8)


def test_a_name_is_not_taken_twice(mirror):
    with pytest.raises(InputError, match="already an upbringing named geo"):
        register(replace(mirror, built_in=(replace(mirror.built_in[0], name="geo"),)))
    register(mirror)
    with pytest.raises(InputError, match="already a mind named mirror"):
        register(mirror)


@pytest.mark.parametrize(
    ("members", "cause"),
    [(["core"], r"'core' - at `\$.members\[0\]`.*composer"), ([], "length >= 1"), (["cells"] * 9, "length <= ")],
)
def test_an_ensemble_takes_only_searching_minds(members, cause):
    with pytest.raises(InputError, match=cause):
        parse_upbringing({"mind": "ensemble", "members": members})


def test_knowing_the_minds_does_not_load_their_compiler():
    code = "import sys, agents.registry as r; r.load_upbringing('core'); sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], cwd=ROOT, check=False).returncode == 0
