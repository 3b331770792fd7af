"""Runs are scored against the answers in their own journals."""

import json
from dataclasses import replace

import pytest

import society as api
from tests.support import EXAMPLES, ROOT, flip_task, grid, society, task_json

TASKS = [flip_task(0), flip_task(1, tests=2), replace(flip_task(2, held_out=True), answers=(grid("1"),))]


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs")
    (folder / "roster.toml").write_text(f'[[agent]]\nname = "mine"\nsolver = "{EXAMPLES / "solver.py"}:solve"')
    tasks = {
        "open": TASKS,
        "blind": {task.id: task_json(task) for task in TASKS},
        "unanswered": [replace(task, answers=(None,) * len(task.answers)) for task in TASKS],
        "corrected": [*TASKS[:2], flip_task(2)],
        "other": [replace(flip_task(7), id="task-0")],
    }
    for name, each in tasks.items():
        api.run(each, society=folder / "roster.toml", blind=name == "blind", out=folder / name)
    return folder


def test_two_runs_are_compared_with_no_truth_given(runs):
    compared = json.loads(society("score", runs / "open", runs / "blind", "--json").stdout)
    assert (compared["first"]["pass_at_2"], compared["other"]["outputs"], compared["difference"]) == (2 / 3, 4, 0)


def test_one_journal_is_enough(runs):
    expected, alone = api.score(runs / "open", truth=TASKS), runs / "open/submission.json"
    assert api.score(runs / "blind") == api.score(runs / "open/journal.db") == expected
    assert api.score(alone, truth=runs / "blind") == expected
    assert (
        api.compare(runs / "unanswered", runs / "open").first == api.compare(alone, runs / "open").first == expected
    )
    assert api.compare(runs / "open", runs / "corrected", limit=2).first.pass_at_2 == 1


@pytest.mark.parametrize(
    ("names", "limit", "cause"),
    [
        (("unanswered", "unanswered"), None, "had no test outputs, so no journal holds the answers"),
        (("open", "corrected"), None, "disagree on the answer to a held-out task"),
        (("open", "other"), None, r"different tasks \(3 and 1, with 1 in common\)"),
        (("open", "other"), 1, "disagree on the test inputs of task task-0"),
    ],
)
def test_it_says_when_the_journals_cannot_tell(runs, names, limit, cause):
    with pytest.raises(api.InputError, match=cause):
        api.compare(*(runs / name for name in names), limit=limit)


def test_a_run_that_stopped_short_is_not_scored_as_if_it_were_whole():
    stopped = ROOT / "tests/stored/interrupted-1"
    with pytest.raises(api.InputError, match="only 5 of 12 tasks have settled"):
        api.score(stopped)
    assert api.score(stopped, limit=5).pass_at_2 == api.replay(stopped).summary().pass_at_2
