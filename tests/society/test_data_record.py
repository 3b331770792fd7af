"""A run says which data it was given."""

from dataclasses import replace

import pytest

import society
from dsl.sources import load_tasks
from dsl.task import TaskSet
from tests.support import EXAMPLES, ROOT, flip_task, grid


def test_named_sets_say_which_release_they_are_from():
    assert load_tasks(None, 1).data_version == "ARC-AGI-1 aa922be (arckit 1.0.1)"
    assert load_tasks("dev-study", 1).data_version == "ARC-AGI-1 aa922be, ARC-AGI-2 f3283f7 (arckit 1.0.1)"


def test_the_puzzles_hash_follows_ids_order_and_grids_but_not_answers():
    one, two = flip_task(1), flip_task(2)
    others = [(two, one), (one,), (replace(one, id="x"), two), (replace(one, puzzle=two.puzzle), two)]
    assert len({TaskSet("", tasks).puzzles_sha256() for tasks in [(one, two), *others]}) == 5
    unanswered = TaskSet("another name", (replace(one, answers=(None,)), two))
    assert unanswered.puzzles_sha256() == TaskSet("", (one, two)).puzzles_sha256()


@pytest.fixture
def roster(tmp_path):
    (tmp_path / "roster.toml").write_text(f'[[agent]]\nname = "mine"\nsolver = "{EXAMPLES / "solver.py"}:solve"')
    return tmp_path / "roster.toml"


def test_a_summary_has_the_hashes_but_not_that_of_a_blind_runs_answers(roster, tmp_path):
    [task] = society.load_tasks(limit=1)
    corrected = replace(task, answers=(grid("1"),) * len(task.answers))
    first, second, blind = (
        society.run(tasks, limit=1, society=roster, blind=name == "blind", out=tmp_path / name).summary
        for name, tasks in {"first": None, "second": [corrected], "blind": [task]}.items()
    )
    assert (first.data_version, second.data_version) == ("ARC-AGI-1 aa922be (arckit 1.0.1)", None)
    assert {each.puzzles_sha256 for each in (first, second, blind)} == {TaskSet("", (task,)).puzzles_sha256()}
    assert len({first.answers_sha256, second.answers_sha256, None}) == 3
    assert blind.answers_sha256 is None


def test_a_journal_from_before_the_hash_has_none():
    summary = society.replay(ROOT / "tests/stored/journal-1.db").summary()
    assert (summary.data_version, summary.puzzles_sha256) == (None, None)
