"""`society.solve` and `society solve`."""

import json

import numpy as np
import pytest

import society
from society.commands.solve import _shown
from tests.support import EXAMPLES, flip_task, roster_file, task_json, write_json
from tests.support import society as command


def assert_as_in_a_blind_run(tasks, folder, **choices):
    """A tie goes by the lot's number, so only a run's first task is sure to break it alike."""
    run = society.run(tasks, blind=True, out=folder / "run", **choices)
    rounds = list(society.replay(run).rounds())
    for task, played in zip(tasks, rounds, strict=True):
        attempts = [[each.grid for each in own] for own in society.solve(task, **choices)]
        assert attempts == [[grid.rows() for grid in lot.attempts] for lot in played.lots]
    return rounds


def test_the_attempts_are_those_of_a_blind_run_of_the_default_society(tmp_path, kernels):
    tasks = [flip_task(0, tests=2), *society.load_tasks(limit=2, seed=3)]
    assert_as_in_a_blind_run(tasks, tmp_path)


def test_so_they_are_when_a_mind_hires(tmp_path, kernels):
    (tmp_path / "hirer.toml").write_text('like = "composer"\nhelpers = ["objects"]')
    agents = {"name": "composer", "upbringing": "hirer.toml"}, {"name": "objects", "upbringing": "objects"}
    tasks = society.load_tasks("generated:relay", limit=4)
    rounds = assert_as_in_a_blind_run(tasks, tmp_path, society=roster_file(tmp_path, *agents), budget="fast")
    assert any(played.subtasks for played in rounds)


def test_a_task_may_be_a_dict_of_arrays_or_a_path_and_no_file_is_written(tmp_path, monkeypatch, kernels):
    path = write_json(tmp_path / "task.json", content := task_json(task := flip_task(1)))
    arrays = {
        part: [{key: np.array(grid) for key, grid in pair.items()} for pair in content[part]] for part in content
    }
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("ARC_SOCIETY_CACHE", str(tmp_path / "cache"))
    [attempts] = society.solve(arrays, society="hand-set", budget="fast")
    assert [attempts] == society.solve(path, society="hand-set", budget="fast")
    first = attempts[0]
    assert first.grid == task.answers[0].tolist() == society.run_program(first.program, task.puzzle.test_inputs[0])
    assert 0.5 < first.confidence <= 1
    assert list(tmp_path.iterdir()) == [path]


def test_the_command_draws_the_attempts_with_their_programs(tmp_path):
    path = write_json(tmp_path / "task.json", task_json(task := flip_task(1)))
    [[attempt]] = json.loads(command("solve", path, "--society", "geo", "--json").stdout)["attempts"]
    assert (attempt["grid"], attempt["confidence"]) == (task.answers[0].tolist(), 0.95)
    shown = command("solve", path, "--society", "geo").stdout
    assert f"Attempt 1: 95.0% sure, right\n  {attempt['program']}" in shown
    assert "".join(map(str, attempt["grid"][0])) in shown


@pytest.mark.parametrize(
    ("task", "choices", "cause"),
    [
        (EXAMPLES / "tasks", {}, "solve takes one task, not 3"),
        (flip_task(0), {"society": EXAMPLES / "roster.toml"}, "agent flips needs a process of its own"),
        (flip_task(0), {"budget": "quick"}, "the budget is"),
    ],
)
def test_what_cannot_be_solved_in_process_is_refused(task, choices, cause):
    with pytest.raises(society.InputError, match=cause):
        society.solve(task, **choices)


def test_only_the_first_attempts_program_is_printed_however_long():
    task = flip_task(0)
    long = f"stack({', '.join(['where(equal(input, 1), shift(input, (1, -2)))'] * 20)})"
    shown = _shown(task, 0, [society.Attempt(task.answers[0].tolist(), 0.5, long)] * 2)
    assert (shown.count("  stack("), shown[-2]) == (1, "  Its program has 22 lines. --json prints it")
