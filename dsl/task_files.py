"""Users' tasks, in the forms in which the field publishes them. docs/runs.md lists the forms.

A form is told by its shape and not by its file's name, so the same code reads files and Python's own values.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, islice
from numbers import Integral
from pathlib import Path
from typing import Any

from dsl.folders import is_json_lines, task_files_in
from dsl.inputs import InputError, brief, inside, is_list, json_values, read_text, reading, repeats
from dsl.pairs import Pair, fitting_pairs, is_pair, parse_pair, parse_test
from dsl.solutions import solutions_beside, with_solutions
from dsl.task import MAX_DEMONSTRATIONS, MAX_ID_CHARS, MAX_TESTS, Puzzle, Task, TaskSet

_ID_KEYS = ("id", "task_id")
_NO_TASK = (
    'no task here: expected an object with "train" and "test", one that maps ids to such, '
    "or a list of at least one task or of pairs"
)

# A task, and the bare list of pairs that it was made from, if it was.
_Found = tuple[Task, Sequence[object]]


def read_tasks(path: Path, limit: int | None = None) -> TaskSet:
    """Of a file or a folder. Every task is checked, also those past the limit."""
    files, notes = task_files_in(path) if path.is_dir() else ([path], [])
    found = [(task, len(pairs)) for _, task, pairs in _found_in(files, notes)]
    return _task_set(path.resolve().name, found[:limit], notes)


def read_tasks_with_pairs(path: Path) -> tuple[list[tuple[Task, Sequence[Pair]]], list[str]]:
    """Each task, with the whole list of pairs that it was made from, if it was; and the notes for the user."""
    files, notes = task_files_in(path) if path.is_dir() else ([path], [])
    found: list[tuple[Task, Sequence[Pair]]] = []
    for file, task, pairs in _found_in(files, notes):
        with reading(file), inside(f"task {task.id}"):
            found.append((task, [parse_pair(pair, place) for place, pair in fitting_pairs(pairs)]))
    return found, notes


def _found_in(files: Sequence[Path], notes: list[str]) -> Iterator[tuple[Path, Task, Sequence[object]]]:
    """One file at a time, since a generator's lists are too large to keep as JSON. It adds to the notes."""
    origins: dict[str, Path] = {}
    for file in files:
        with reading(file):
            tasks, lists = zip(*_distinct(_file_content(file), file.stem), strict=True)
        if solutions := solutions_beside(file):
            tasks = tuple(with_solutions(tasks, solutions))
            notes.append(f"Answers are taken from {solutions}")
        for task in tasks:
            if origins.setdefault(task.id, file) != file:
                raise InputError(f"{file}: task {task.id}: duplicate id, also in {origins[task.id]}")
        yield from ((file, task, pairs) for task, pairs in zip(tasks, lists, strict=True))


def parse_tasks(content: object, limit: int | None = None) -> TaskSet:
    """Of Python's own values. A `Task` may stand wherever a task's JSON does."""
    return _task_set("a list", [(task, len(pairs)) for task, pairs in _distinct(content, "task")[:limit]], [])


def parse_task(task_id: str, content: object) -> Task:
    return _parse_one(task_id, content)[0]


def task_json(task: Task) -> dict[str, list[dict[str, object]]]:
    """As ARC's files have it."""
    tests = zip(task.puzzle.test_inputs, task.answers, strict=True)
    return {
        key: [
            {"input": before.tolist()} | ({} if after is None else {"output": after.tolist()})
            for before, after in pairs
        ]
        for key, pairs in (("train", task.puzzle.demonstrations), ("test", tests))
    }


def _file_content(file: Path) -> object:
    """The rows of JSON Lines are decoded as they are asked for."""
    values = json_values(read_text(file))
    first, *second = islice(values, 2)
    is_row = is_json_lines(file) and _is_task(first) and _own_id(first) is not None
    return chain([first, *second], values) if second or is_row else first


def _distinct(content: object, name: str) -> list[_Found]:
    found = [_parse_one(task_id, task) for task_id, task in _with_ids(content, name)]
    if not found:
        raise InputError(_NO_TASK)
    for task_id, _ in repeats(task.id for task, _ in found):
        raise InputError(f"task {task_id}: duplicate id")
    return found


def _with_ids(content: object, name: str) -> Iterator[tuple[str, object]]:
    """Each task that the content holds. One that has no id gets `name`, and its number if it is a row."""
    if isinstance(content, Task):
        yield content.id, content
    elif _is_task(content):
        yield name, content
    elif isinstance(content, Mapping):
        if content and all(is_list(value) and not _holds_pairs(value) for value in content.values()):
            raise InputError(
                'no "train" or "test" here; if this holds solutions or a submission, give the challenges'
            )
        yield from ((str(task_id), task) for task_id, task in content.items())
    elif isinstance(content, Iterable) and not isinstance(content, str | bytes):
        rows = iter(content)
        first = list(islice(rows, 1))
        if first and is_pair(first[0]):
            yield name, [*first, *rows]
            return
        for number, row in enumerate(chain(first, rows), 1):
            with inside(f"row {number}"):
                task_id = _own_id(row)
            yield f"{name}-{number}" if task_id is None else task_id, row


def _is_task(content: object) -> bool:
    """As against a mapping of ids to tasks, in which a task may well be called `train`."""
    return isinstance(content, Mapping) and (
        any(not isinstance(content.get(key, {}), Mapping | Task) for key in ("train", "test"))
        or is_list(content.get("examples"))
    )


def _holds_pairs(values: Sequence[object]) -> bool:
    return len(values) > 0 and is_pair(values[0])


def _own_id(row: object) -> str | None:
    if isinstance(row, Task):
        return row.id
    given = [row[key] for key in _ID_KEYS if row.get(key) is not None] if isinstance(row, Mapping) else []
    if given and not isinstance(given[0], str | Integral):
        raise InputError(f"an id is text or a whole number, not {brief(given[0])}")
    return str(given[0]) if given else None


def _parse_one(task_id: str, content: object) -> _Found:
    if not 0 < len(task_id) <= MAX_ID_CHARS or re.search("[\ud800-\udfff]", task_id):
        raise InputError(f"task {brief(task_id)}: an id is 1 to {MAX_ID_CHARS} characters of Unicode text")
    with inside(f"task {task_id}"):
        if isinstance(content, Task):
            return _checked_again(task_id, content), ()
        if isinstance(content, Mapping) and ("examples" not in content or content.keys() & {"train", "test"}):
            return _from_halves(task_id, content.get("train"), content.get("test")), ()
        pairs = content["examples"] if isinstance(content, Mapping) else content
        if not is_list(pairs):
            raise InputError(f'a task is an object with "train" and "test", or a list of pairs, not {brief(pairs)}')
        return _from_pairs(task_id, pairs), pairs


def _from_halves(task_id: str, train: object, test: object) -> Task:
    demonstrations = _placed(train, "train", "demonstration", MAX_DEMONSTRATIONS)
    return _task(task_id, demonstrations, _placed(test, "test", "test", MAX_TESTS))


def _from_pairs(task_id: str, pairs: Sequence[object]) -> Task:
    fitting = fitting_pairs(pairs)
    if len(fitting) < 2:
        raise InputError("a list of pairs needs two or more within ARC's size, since the last is the test")
    return _task(task_id, fitting[:-1][:MAX_DEMONSTRATIONS], fitting[-1:])


def _checked_again(task_id: str, task: Task) -> Task:
    """A user may have built or edited it, with grids of any type."""
    puzzle = task.puzzle
    if len(task.answers) != len(puzzle.test_inputs):
        raise InputError(f"{len(task.answers)} answers for {len(puzzle.test_inputs)} test inputs")
    parsed = _from_halves(task_id, puzzle.demonstrations, list(zip(puzzle.test_inputs, task.answers, strict=True)))
    return replace(task, id=task_id, puzzle=parsed.puzzle, answers=parsed.answers)


def _task(task_id: str, demonstrations: list[tuple[str, Any]], tests: list[tuple[str, Any]]) -> Task:
    shown = tuple(parse_pair(pair, place) for place, pair in demonstrations)
    test_inputs, answers = zip(*(parse_test(pair, place) for place, pair in tests), strict=True)
    return Task(task_id, Puzzle(shown, test_inputs), answers)


def _placed(pairs: object, key: str, noun: str, most: int) -> list[tuple[str, object]]:
    if not is_list(pairs) or not len(pairs):
        raise InputError(f'no {noun}s: "{key}" must be a list of at least one')
    if len(pairs) > most:
        raise InputError(f"{len(pairs)} {noun}s; the most is {most}")
    return [(f"{noun} {number}", pair) for number, pair in enumerate(pairs, 1)]


def _task_set(name: str, found: list[tuple[Task, int]], notes: list[str]) -> TaskSet:
    """It says how many pairs of the bare lists were used, as a warning if that is not all."""
    tasks = tuple(task for task, _ in found)
    counts = [(len(task.puzzle.demonstrations) + 1, length) for task, length in found if length]
    if not counts:
        return TaskSet(name, tasks, tuple(notes))
    used, given = map(sum, zip(*counts, strict=True))
    told = f"{name}: {used:,} of {given:,} pairs are used, with the last of each list as its test"
    if used == given:
        return TaskSet(name, tasks, (*notes, told))
    why = f"a task takes the first {MAX_DEMONSTRATIONS} as demonstrations, and none that is larger than ARC allows"
    return TaskSet(name, tasks, tuple(notes), warnings=(f"{told}; {why}",))
