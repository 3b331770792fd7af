"""An upbringing with the user's own tasks, in `raise`, in a run and in a protocol."""

import json

import pytest

import society as api
from agents.registry import load_upbringing, weights_of
from agents.solver import quietly
from dsl.inputs import InputError
from dsl.named_sets import NOT_TO_LEARN
from society.experiments.files import Files, read_record, shipped_protocols
from society.experiments.fingerprint import Fingerprint, fingerprint
from society.experiments.protocol import load_protocol
from society.runs.digests import digest, roster_bytes
from society.runs.options import RunOptions
from society.runs.plan import make_plan
from tests.support import (
    STORED,
    flip_task,
    flip_tasks_file,
    roster_file,
    society,
    task_json,
    wait_until,
    write_json,
)

UPBRINGING = """
like = "composer"
curriculum = { tasks = "pairs", start_from = "shipped", study_work = 60_000, rounds = 4, topics = { solved = 1 } }
"""
GATED = """
import os, pathlib, time

def solve(task):
    while not os.path.exists("go"):
        pathlib.Path("waiting").touch()
        time.sleep(0.02)
"""
PROTOCOL = """
title = "A specialist"
draw.flips.tasks = "flips.json"
arm.mine.society = "mine.toml"
arm.shipped.agents = ["composer"]
contrast = [{ name = "gain", draw = "flips", first = "mine", other = "shipped", primary = true }]
"""


def write_pairs(folder, number, name="rule"):
    write_json(folder / f"pairs/{name}.json", task_json(flip_task(number, tests=4))["test"])


@pytest.fixture
def project(tmp_path):
    write_pairs(folder := tmp_path / "project", 10)
    (folder / "mine.toml").write_text(UPBRINGING)
    flip_tasks_file(folder, 2)
    return folder


def test_raise_finds_the_tasks_from_the_upbringings_folder_and_says_how_many_it_left_out(project, kernels):
    write_pairs(project, 11, *NOT_TO_LEARN)
    done = society("raise", "project/mine.toml", "--json", "--jobs", 1, cwd=project.parent)
    raised = json.loads(done.stdout)
    assert (raised["puzzles"], raised["left_out"]) == (4, 1)
    assert "Tasks left out: 1 of 2 (1 held out" in done.stderr


def test_a_run_refuses_missing_tasks_before_it_starts_unless_the_weights_are_given(project):
    (project / "pairs").rename(project / "elsewhere")
    options = RunOptions(tasks=project / "flips.json", society=project / "mine.toml")
    with pytest.raises(InputError, match=r"agent mine: curriculum\.tasks: .*pairs: no such file"):
        make_plan(options)
    (project / "mine.toml").write_text('weights = "mine.safetensors"' + UPBRINGING)
    assert not make_plan(options).notes


def test_a_run_resumes_after_its_folder_is_renamed_and_its_journal_holds_no_folder(project, start, kernels):
    def command(folder):
        return "run", folder / "flips.json", "--society", folder / "roster.toml", "--out", folder / "run"

    (project / "gated.py").write_text(GATED)
    roster_file(project, {"name": "mine", "upbringing": "mine.toml"}, {"name": "gated", "solver": "gated.py:solve"})
    run = start(*command(project))
    wait_until(lambda: (project / "waiting").exists() or run.process.poll() is not None)
    run.process.terminate()
    run.wait()
    assert "mine: Puzzles to learn from: 4" in run.output
    project = project.rename(project.with_name("renamed"))
    (project / "go").touch()
    write_pairs(project, 11)
    assert "the file that curriculum.tasks names changed" in society(*command(project), "--resume").stderr
    write_pairs(project, 10)
    assert api.resume(project / "run").summary.pass_at_2 == 1
    described = next(join.upbringing for join in api.replay(project / "run").history().joins() if join.upbringing)
    assert json.loads(described)["curriculum"]["tasks"] == "pairs"


def test_freezing_covers_the_tasks_content_and_not_their_folder(project, kernels):
    def hashes(folder):
        return fingerprint(load_protocol(folder / "protocol.toml"), quietly)

    (project / "protocol.toml").write_text(PROTOCOL)
    frozen, project = hashes(project), project.rename(project.with_name("renamed"))
    (file := project / "pairs/rule.json").write_text(json.dumps(json.loads(file.read_text()), indent=1))
    assert hashes(project) == frozen
    write_pairs(project, 11)
    assert hashes(project).differences(frozen) == [
        "the weights of mine/mine",
        "the file that curriculum.tasks names",
    ]


def test_solving_in_process_notices_edited_tasks(project, kernels):
    assert api.solve(flip_task(0), society=project / "mine.toml", budget=0.1)[0]
    write_json(project / "pairs/rule.json", [])
    with pytest.raises(InputError, match=r"rule\.json: no task here"):
        api.solve(flip_task(0), society=project / "mine.toml", budget=0.1)


def test_a_stored_upbringing_with_tasks_and_first_weights_is_raised(kernels):
    weights = weights_of(load_upbringing(str(STORED / "specialist-1.toml")))
    assert (b"flip" in weights["tokens"].tobytes().split(), weights["prior.b0"].shape) == (True, (4,))


def test_upbringings_without_the_new_keys_have_their_released_hashes():
    path = shipped_protocols()["curiosity"]
    rosters = {trial.arm: digest(roster_bytes(trial.roster)) for trial in load_protocol(path).trials}
    assert rosters == read_record(Files.beside(path).frozen, Fingerprint).rosters
