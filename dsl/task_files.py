"""Users' tasks: ARC task files, folders of them, and Kaggle's challenges and solutions."""

import re
from dataclasses import replace
from pathlib import Path

from dsl.grid import Grid, parse_grid, same
from dsl.inputs import InputError, brief, inside, read_json
from dsl.task import MAX_DEMONSTRATIONS, MAX_ID_CHARS, MAX_TESTS, Answers, Puzzle, Task, TaskSet

_CHALLENGES = re.compile(r"challenges(?=\.json$)", re.IGNORECASE)


def read_tasks(path: Path) -> TaskSet:
    tasks: list[Task] = []
    notes = []
    origins: dict[str, Path] = {}
    for file in _task_files(path) if path.is_dir() else [path]:
        with inside(file):
            found = _parse_file(read_json(file), file.stem)
        solutions = _solutions_beside(file)
        if solutions:
            found = _with_answers(found, read_solutions(solutions), solutions)
            notes.append(f"Answers are taken from {solutions}")
        for task in found:
            if origins.setdefault(task.id, file) != file:
                raise InputError(f"{file}: task {task.id}: duplicate id, also in {origins[task.id]}")
        tasks += found
    return TaskSet(path.resolve().name, tuple(tasks), tuple(notes))


def is_solutions_file(path: Path) -> bool:
    return path.name.lower().endswith("solutions.json")


def read_solutions(path: Path) -> dict[str, Answers]:
    with inside(path):
        content = read_json(path)
        if not isinstance(content, dict):
            raise InputError("a solutions file maps each task's id to a list of grids")
        return {task_id: _parse_solution(task_id, grids) for task_id, grids in content.items()}


def parse_task(task_id: str, content: object) -> Task:
    if not 0 < len(task_id) <= MAX_ID_CHARS or re.search("[\ud800-\udfff]", task_id):
        raise InputError(f"task {brief(task_id)}: an id is 1 to {MAX_ID_CHARS} characters of Unicode text")
    with inside(f"task {task_id}"):
        if not isinstance(content, dict):
            raise InputError(f'a task is an object with "train" and "test", not {brief(content)}')
        demonstrations = _pairs(content, "train", "demonstration", MAX_DEMONSTRATIONS)
        tests = _pairs(content, "test", "test", MAX_TESTS)
        puzzle = Puzzle(
            tuple((_grid(pair, "input", at), _grid(pair, "output", at)) for at, pair in demonstrations),
            tuple(_grid(pair, "input", at) for at, pair in tests),
        )
        answers = (None if pair.get("output") is None else _grid(pair, "output", at) for at, pair in tests)
        return Task(task_id, puzzle, tuple(answers))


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


def _task_files(folder: Path) -> list[Path]:
    try:
        entries = sorted(folder.iterdir())
    except OSError as error:
        raise InputError(f"{folder}: {error.strerror}") from None
    # Hidden files include the `._name.json` that macOS adds to archives.
    files = [file for file in entries if file.suffix.lower() == ".json" and not file.name.startswith(".")]
    solutions = {_solutions_beside(file) for file in files}
    files = [file for file in files if file not in solutions and not file.is_dir()]
    if not files:
        raise InputError(f"{folder}: the folder holds no .json files (folders inside it are not searched)")
    return files


def _solutions_beside(file: Path) -> Path | None:
    solutions = file.parent / _CHALLENGES.sub("solutions", file.name)
    return solutions if solutions != file and solutions.exists() else None


def _parse_file(content: object, name: str) -> list[Task]:
    if not isinstance(content, dict) or not content:
        raise InputError('no task here: expected an object with "train" and "test", or one that maps ids to such')
    if any(not isinstance(content.get(key, {}), dict) for key in ("train", "test")):
        return [parse_task(name, content)]
    if all(isinstance(value, list) for value in content.values()):
        raise InputError('no "train" or "test" here; if this holds solutions or a submission, give the challenges')
    return [parse_task(task_id, task) for task_id, task in content.items()]


def _pairs(task: dict[str, object], key: str, noun: str, most: int) -> list[tuple[str, dict[str, object]]]:
    pairs = task.get(key)
    if not isinstance(pairs, list) or not pairs:
        raise InputError(f'no {noun}s: "{key}" must be a list of at least one')
    if len(pairs) > most:
        raise InputError(f"{len(pairs)} {noun}s; the most is {most}")
    placed = [(f"{noun} {number}", pair) for number, pair in enumerate(pairs, 1)]
    for place, pair in placed:
        if not isinstance(pair, dict):
            raise InputError(f'{place}: expected an object with "input" and "output", not {brief(pair)}')
    return placed


def _grid(pair: dict[str, object], key: str, place: str) -> Grid:
    if key not in pair:
        raise InputError(f'{place}: "{key}" is missing')
    with inside(f"{place} {key}"):
        return parse_grid(pair[key])


def _parse_solution(task_id: str, grids: object) -> Answers:
    if not isinstance(grids, list) or not grids:
        raise InputError(f"task {task_id}: expected a list with a grid for each test input")
    answers = []
    for number, grid in enumerate(grids, 1):
        with inside(f"task {task_id}: solution {number}"):
            answers.append(parse_grid(grid))
    return tuple(answers)


def _with_answers(tasks: list[Task], solutions: dict[str, Answers], path: Path) -> list[Task]:
    for task in tasks:
        with inside(f"{path}: task {task.id}"):
            _check_match(task, solutions.get(task.id, ()))
    strangers = solutions.keys() - {task.id for task in tasks}
    if strangers:
        raise InputError(f"{path}: task {min(strangers)}: it is not among the challenges")
    return [replace(task, answers=solutions[task.id]) for task in tasks]


def _check_match(task: Task, solutions: Answers) -> None:
    if len(solutions) != len(task.answers):
        raise InputError(f"{len(solutions)} solutions for {len(task.answers)} test inputs")
    for number, (given, solution) in enumerate(zip(task.answers, solutions, strict=True), 1):
        if given is not None and not same(solution, given):
            raise InputError(f"solution {number} differs from the output in the challenges file")
