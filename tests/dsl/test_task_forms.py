"""Each form in which tasks are published, or held in Python, gives what the clean files give."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import society
from dsl.inputs import InputError
from dsl.sources import load_tasks
from dsl.task import Puzzle
from tests.support import flip_task, task_json, write_json

CLEAN = {"aa": task_json(flip_task(1, tests=2)), "bb": task_json(flip_task(2))}
ROWS = [{"id": task_id, **task} for task_id, task in CLEAN.items()]
PAIRS = CLEAN["bb"]["train"] + CLEAN["bb"]["test"]
TUPLES = [[pair["input"], pair["output"]] for pair in PAIRS]


def lines(rows, end="\n", **options):
    return "".join(json.dumps(row, **options) + end for row in rows)


def loaded(source):
    return {task.id: task_json(task) for task in load_tasks(source).tasks}


def saved(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
    return path


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("t.jsonl", lines(ROWS), CLEAN),
        ("t.json", "\ufeff" + lines(ROWS, "\r\n\r\n"), CLEAN),
        ("t.txt", lines(ROWS, indent=2), CLEAN),
        ("t.json", json.dumps(ROWS), CLEAN),
        ("t.jsonl", lines(ROWS[:1]), {"aa": CLEAN["aa"]}),
        ("t.json", json.dumps(ROWS[0]), {"t": CLEAN["aa"]}),
        ("t.jsonl", lines([{"task_id": 7, **CLEAN["aa"]}, CLEAN["bb"]]), {"7": CLEAN["aa"], "t-2": CLEAN["bb"]}),
        ("t.jsonl", lines([{"source": "#", "examples": TUPLES}] * 2), {"t-1": CLEAN["bb"], "t-2": CLEAN["bb"]}),
        ("t.json", json.dumps([{"id": "bb", "examples": PAIRS}]), {"bb": CLEAN["bb"]}),
        ("bb.json", json.dumps({"examples": PAIRS}), {"bb": CLEAN["bb"]}),
        ("bb.json", json.dumps(PAIRS), {"bb": CLEAN["bb"]}),
        ("bb.json", json.dumps(TUPLES), {"bb": CLEAN["bb"]}),
        ("bb.jsonl", lines(PAIRS), {"bb": CLEAN["bb"]}),
        ("t.json", json.dumps({"bb": PAIRS}), {"bb": CLEAN["bb"]}),
        ("bb.json", json.dumps({**CLEAN["bb"], "examples": PAIRS * 2}), {"bb": CLEAN["bb"]}),
        (
            "t.json",
            json.dumps({"examples": CLEAN["aa"], "train": CLEAN["bb"]}),
            {"examples": CLEAN["aa"], "train": CLEAN["bb"]},
        ),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 10 else "",
)
def test_a_published_form(tmp_path, name, text, expected):
    assert loaded(saved(tmp_path / name, text)) == expected


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (lines(ROWS * 2), "task aa: duplicate id"),
        (lines(ROWS)[:-9], "line 2, column .* cut off"),
        (lines(ROWS) + "and so on", "line 3, column 1: not valid JSON"),
        (lines([ROWS[0], {**ROWS[1], "id": [1]}]), "row 2: an id is text"),
        (lines([ROWS[0], 5]), "task t-2: a task is an object"),
        (json.dumps(PAIRS[:1]), "needs two or more"),
        (json.dumps([PAIRS[0], {"input": [[1], []]}]), "task t: pair 2 input: ragged"),
    ],
    ids=range(7),
)
def test_a_bad_row_is_named(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        load_tasks(saved(tmp_path / "t.jsonl", text))


def test_it_says_how_many_pairs_were_used(tmp_path):
    assert "3 of 3 pairs are used" in load_tasks(write_json(tmp_path / "few.json", PAIRS)).notes[0]
    pairs = [{"input": [[number // 10, number % 10]], "output": [[0]]} for number in range(40)]
    path = write_json(tmp_path / "many.json", [{"input": [[0] * 31], "output": [[0]]}, *pairs])
    with pytest.warns(society.InputWarning, match="33 of 41 pairs are used"):
        [task] = society.load_tasks(path)
    assert task_json(task) == {"train": pairs[:32], "test": pairs[-1:]}


def test_a_folder_of_folders_is_searched_to_every_depth(tmp_path):
    write_json(tmp_path / "count/aa.json", CLEAN["aa"])
    saved(tmp_path / "mirror/small/rows.jsonl", lines(ROWS[1:]))
    for stray in (".git/x.json", "__MACOSX/count/._aa.json", "runs/1/summary.json", "runs/1/journal.db"):
        write_json(tmp_path / stray, 0)
    (tmp_path / "count/loop").symlink_to(tmp_path)
    assert loaded(tmp_path) == CLEAN
    write_json(tmp_path / "other/aa.json", CLEAN["bb"])
    with pytest.raises(InputError, match=r"other/aa\.json: task aa: duplicate id, also in .*count/aa\.json"):
        load_tasks(tmp_path)


def test_a_folder_with_files_of_its_own_is_those_alone_and_says_so(tmp_path):
    write_json(tmp_path / "aa.json", CLEAN["aa"])
    write_json(tmp_path / "old/bb.json", CLEAN["bb"])
    saved(tmp_path / "rows.jsonl", lines(ROWS))
    assert loaded(tmp_path) == {"aa": CLEAN["aa"]}
    assert load_tasks(tmp_path).notes[0].endswith("and not old, rows.jsonl")


@pytest.mark.parametrize(
    "names", [("data/training/a.json", "data/evaluation/b.json"), ("arc_train.jsonl", "arc_test.jsonl")]
)
def test_splits_are_not_run_as_one(tmp_path, names):
    files = [write_json(tmp_path / name, row) for name, row in zip(names, ROWS, strict=True)]
    with pytest.raises(InputError, match="several splits"):
        load_tasks(tmp_path)
    files[1].unlink()
    assert list(loaded(tmp_path).values()) == [CLEAN["aa"]]


def with_grids(make):
    return {
        task_id: {
            half: tuple({key: make(rows) for key, rows in pair.items()} for pair in task[half]) for half in task
        }
        for task_id, task in CLEAN.items()
    }


GRID_FORMS = [
    *(lambda rows, kind=kind: np.array(rows, kind) for kind in ("int8", "uint8", ">i4", "int64", "uint64", object)),
    np.asfortranarray,
    lambda rows: tuple(map(tuple, rows)),
    lambda rows: list(np.array(rows)),
    lambda rows: [list(row) for row in np.array(rows, "int16")],
]


@pytest.mark.parametrize("make", GRID_FORMS)
def test_every_function_takes_every_form_of_grid(make):
    tasks = with_grids(make)
    assert loaded(tasks) == CLEAN
    assert all(task.answers[0].flags.c_contiguous for task in society.load_tasks(tasks))
    assert society.run_program("flip(input, right)", make([[1, 2], [3, 4]])) == [[2, 1], [4, 3]]
    answers = {task_id: [pair["output"] for pair in task["test"]] for task_id, task in tasks.items()}
    attempts = {task_id: tuple({"attempt_1": rows} for rows in grids) for task_id, grids in answers.items()}
    assert society.score(attempts, truth=tasks).pass_at_2 == society.score(attempts, truth=answers).pass_at_2 == 1


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        (np.array([[256]]), "256 is not a colour"),
        (np.array([[-1]]), "-1 is not a colour"),
        (np.array([[True]]), "true is not a colour"),
        (np.array([[0.5]]), "0.5 is not a colour"),
        (np.zeros((1, 1, 1), int), "a list is not a colour"),
        (np.zeros(3, int), "row 1 is 0"),
        (np.zeros((2, 0), int), "empty"),
        (np.array(1), "a grid is a list of rows"),
    ],
)
def test_an_array_that_is_no_grid_is_refused(rows, cause):
    with pytest.raises(InputError, match=cause):
        society.load_tasks({"train": [{"input": rows, "output": [[1]]}], "test": [{"input": [[1]]}]})


def test_tasks_in_memory():
    aa, bb = society.load_tasks(CLEAN)
    frame = pd.DataFrame([{**row, "train": np.array(row["train"])} for row in ROWS])
    for source in ([aa, bb], (aa, ROWS[1]), iter(ROWS), {"aa": aa, "bb": PAIRS}, frame.to_dict("records")):
        assert loaded(source) == CLEAN
    assert (loaded(aa), loaded(CLEAN["aa"])) == ({"aa": CLEAN["aa"]}, {"task": CLEAN["aa"]})
    assert list(loaded(list(CLEAN.values()))) == ["task-1", "task-2"]


def test_a_task_that_a_user_edited_is_checked_and_stays_held_out():
    task = replace(flip_task(2, held_out=True), answers=([[1, 2]],))
    [again] = society.load_tasks({"renamed": task})
    assert (again.id, again.held_out, again.answers[0].dtype) == ("renamed", True, np.uint8)
    with pytest.raises(InputError, match="test 1 input: row 1, column 1: 300 is not a colour"):
        society.load_tasks(replace(task, puzzle=Puzzle(task.puzzle.demonstrations, (np.array([[300]]),))))
