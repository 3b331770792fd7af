"""An edit to a module that a solver imports is named, and what the release stored is not taken for one."""

import shutil

import pytest

import society as api
from agents.solver import quietly
from protocols.run_folder import RunFolder
from society.experiments.files import read_record
from society.experiments.fingerprint import Fingerprint, fingerprint
from society.experiments.protocol import load_protocol
from society.runs.options import RunOptions
from society.runs.own_files import file_hashes
from society.runs.plan import make_plan
from society.runs.resume import check_same_plan
from society.runs.stored_plan import store_plan, stored_plan
from tests.support import STORED, society


@pytest.fixture
def project(tmp_path):
    return shutil.copytree(STORED / "experiments-1", tmp_path / "project")


def edit_helper(project):
    (project / "helper.py").write_text("def mirrored(grid):\n    return grid\n")


def test_a_protocol_that_the_release_froze_differs_only_in_the_code(project):
    now = fingerprint(load_protocol(project / "protocol.toml"), quietly)
    [difference] = now.differences(read_record(project / "protocol.frozen.json", Fingerprint))
    assert difference.startswith("the code in")


def test_a_frozen_protocol_names_an_edited_helper(project):
    (project / "protocol.frozen.json").unlink()
    assert society("protocol", "freeze", project / "protocol.toml").returncode == 0
    edit_helper(project)
    refused = society("protocol", "score", project / "protocol.toml")
    assert (refused.returncode, "have changed: the file helper.py." in refused.stderr) == (2, True)


def test_a_sweep_that_the_release_began_goes_on_and_then_names_an_edited_helper(project, tmp_path):
    (first := tmp_path / "out/runs/roster.toml+evidence+0.5+1").mkdir(parents=True)
    shutil.copy(project / "first-run.db", first / "journal.db")
    shutil.copy(project / "sweep.json", tmp_path / "out")
    [row] = api.sweep(project / "sweep.toml", out=tmp_path / "out").rows
    assert (row.runs, row.tasks, row.earned_per_task) == (2, 6, pytest.approx(-7813, abs=0.5))
    assert (first / "journal.db").read_bytes() == (project / "first-run.db").read_bytes()
    edit_helper(project)
    with pytest.raises(api.InputError, match=r"the file helper\.py changed"):
        api.sweep(project / "sweep.toml", out=tmp_path / "out")


def test_the_first_command_does_not_resume_with_an_edited_helper(project, tmp_path):
    plan = make_plan(RunOptions("synthetic", society=project / "roster.toml"))
    (folder := RunFolder(tmp_path / "run")).plan.parent.mkdir(parents=True)
    store_plan(plan, folder)
    check_same_plan(stored_plan(folder.path), plan)
    edit_helper(project)
    with pytest.raises(api.InputError, match=r"the file helper\.py changed"):
        check_same_plan(stored_plan(folder.path), plan)


@pytest.mark.parametrize(
    "agent", ['exec = "env python mine.py"', 'exec = "env python -m mine"', 'society = "roster.toml"']
)
def test_commands_and_nested_societies_are_followed_too(project, agent):
    (project / "other.toml").write_text(f'[[agent]]\nname = "other"\n{agent}')
    plan = make_plan(RunOptions("synthetic", society=project / "other.toml"))
    assert list(file_hashes(plan.roster, plan.rules)) == ["helper.py", "mine.py"]
