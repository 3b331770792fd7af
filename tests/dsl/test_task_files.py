import copy
import json

import pytest

from dsl import inputs
from dsl.inputs import InputError
from dsl.sources import load_answers, load_tasks
from tests.support import task_json, write_json

TASK = {
    "train": [{"input": [[1, 2], [3, 4]], "output": [[2, 1], [4, 3]]}],
    "test": [{"input": [[5, 6]], "output": [[6, 5]]}],
}
CHALLENGE = {"train": TASK["train"], "test": [{"input": [[5, 6]]}]}


def refusal(path):
    with pytest.raises(InputError) as caught:
        load_tasks(path)
    return str(caught.value)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"])
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, encoding):
    path = tmp_path / "mes tâches" / "première tâche.json"
    path.parent.mkdir()
    text = json.dumps({"name": "é", **TASK}, indent=1, ensure_ascii=False)
    path.write_bytes(text.replace("\n", "\r\n").encode(encoding))
    [task] = load_tasks(path).tasks
    assert (task.id, task_json(task)) == ("première tâche", TASK)


def test_a_folder_may_hold_strays(tmp_path):
    write_json(tmp_path / "b.JSON", TASK)
    write_json(tmp_path / "a.json", TASK)
    for stray in ("notes.txt", "._a.json", ".DS_Store"):
        (tmp_path / stray).write_bytes(b"\x00\x05")
    (tmp_path / "old.json").mkdir()
    assert [task.id for task in load_tasks(tmp_path).tasks] == ["a", "b"]


@pytest.mark.parametrize("rows", [[[7]], [[1, 2, 3]], [[1], [2]], [[9] * 30] * 30, [[1.0, 2.0]]])
def test_edge_grids_work(tmp_path, rows):
    content = {"train": [{"input": rows, "output": rows}], "test": [{"input": rows, "output": rows}]}
    assert task_json(load_tasks(write_json(tmp_path / "t.json", content)).tasks[0]) == content


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([[1, 2], [3]], "ragged grid: row 2 has 1 cells"),
        ([], "the grid is empty"),
        ([[]], "the grid is empty"),
        ([[1, 10]], "row 1, column 2: 10 is not a colour"),
        ([[-1]], "row 1, column 1: -1 is not a colour"),
        ([[1.5]], "row 1, column 1: 1.5 is not a colour"),
        ([[True]], "row 1, column 1: true is not a colour"),
        ([["1"]], 'row 1, column 1: "1" is not a colour'),
        ([[0] * 31], "row 1 has 31 cells"),
        ([[0]] * 31, "the grid has 31 rows"),
        ([1, 2], "row 1 is 1, not a list"),
        (None, "a grid is a list of rows, not null"),
    ],
)
def test_a_bad_grid_is_refused_by_file_task_and_place(tmp_path, rows, cause):
    task = copy.deepcopy(TASK)
    task["train"][0]["output"] = rows
    path = write_json(tmp_path / "set.json", {"fine": TASK, "broken": task})
    assert refusal(path).startswith(f"{path}: task broken: demonstration 1 output: {cause}")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (json.dumps({**TASK, "train": []}), "task t: no demonstrations"),
        (json.dumps({"test": TASK["test"]}), "task t: no demonstrations"),
        (json.dumps({**TASK, "test": []}), "task t: no tests"),
        (json.dumps({**TASK, "train": TASK["train"] * 33}), "33 demonstrations; the most is 32"),
        (json.dumps({**TASK, "train": [{"input": [[1]]}]}), 'demonstration 1: "output" is missing'),
        (json.dumps(TASK)[:-20], "the JSON is cut off"),
        (f'{{"a": {json.dumps(TASK)}, "a": {json.dumps(TASK)}}}', 'duplicate id or key "a"'),
        ("{'train': []}", "line 1, column 2: not valid JSON"),
        ("{“train”: []}", r"but found '\u201c'"),
        ("[" * 100_000, "nested too deeply"),
        ("", "the file is empty"),
        ("[]", "no task here"),
        ('{"a": [[[1]]]}', "give the challenges"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, text, cause):
    path = tmp_path / "t.json"
    path.write_text(text)
    assert refusal(path).startswith(str(path))
    assert cause in refusal(path)


def test_a_file_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(inputs, "MAX_FILE_BYTES", 50)
    assert "the file is over" in refusal(write_json(tmp_path / "t.json", TASK))


def test_one_id_in_two_files_is_refused(tmp_path):
    write_json(tmp_path / "a.json", TASK)
    write_json(tmp_path / "more.json", {"a": TASK})
    assert "more.json: task a: duplicate id, also in" in refusal(tmp_path)


def test_solutions_beside_challenges_are_used_and_announced(tmp_path):
    challenges = write_json(tmp_path / "arc_challenges.json", {"a": CHALLENGE})
    assert load_tasks(challenges).tasks[0].answers == (None,)
    solutions = write_json(tmp_path / "arc_solutions.json", {"a": [[[6, 5]]]})
    for source in (challenges, tmp_path):
        found = load_tasks(source)
        assert [task_json(task) for task in found.tasks] == [TASK]
        assert str(solutions) in found.notes[0]
    assert load_answers(solutions)["a"][0].tolist() == [[6, 5]]


@pytest.mark.parametrize(
    ("solutions", "cause"),
    [
        ({"b": [[[1]]]}, "task a: 0 solutions for 1 test inputs"),
        ({"a": [[[1]], [[2]]]}, "task a: 2 solutions for 1 test inputs"),
        ({"a": [[[1]]], "b": [[[1]]]}, "task b: it is not among the challenges"),
        ({"a": [[[1], []]]}, "task a: solution 1: ragged"),
    ],
)
def test_solutions_that_do_not_match_are_refused(tmp_path, solutions, cause):
    path = write_json(tmp_path / "x_solutions.json", solutions)
    assert refusal(write_json(tmp_path / "x_challenges.json", {"a": CHALLENGE})).startswith(f"{path}: {cause}")
