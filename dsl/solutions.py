"""Kaggle's solutions: for each task's id, a grid for each test input."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from dsl.grid import parse_grid, same
from dsl.inputs import InputError, inside, is_list, read_json, reading
from dsl.task import Answers, Task

_CHALLENGES = re.compile(r"challenges(?=\.json$)", re.IGNORECASE)


def is_solutions_file(path: Path) -> bool:
    return path.name.lower().endswith("solutions.json")


def solutions_beside(file: Path) -> Path | None:
    solutions = file.parent / _CHALLENGES.sub("solutions", file.name)
    return solutions if solutions != file and solutions.exists() else None


def read_solutions(path: Path) -> dict[str, Answers]:
    with reading(path):
        return parse_solutions(read_json(path))


def parse_solutions(content: object) -> dict[str, Answers]:
    if not isinstance(content, Mapping):
        raise InputError("a solutions file maps each task's id to a list of grids")
    return {str(task_id): _parse_solution(task_id, grids) for task_id, grids in content.items()}


def with_solutions(tasks: Sequence[Task], path: Path) -> list[Task]:
    """The tasks with the answers from this file, which must be of the same tasks."""
    solutions = read_solutions(path)
    for task in tasks:
        with inside(f"{path}: task {task.id}"):
            _check_match(task, solutions.get(task.id, ()))
    strangers = solutions.keys() - {task.id for task in tasks}
    if strangers:
        raise InputError(f"{path}: task {min(strangers)}: it is not among the challenges")
    return [replace(task, answers=solutions[task.id]) for task in tasks]


def _parse_solution(task_id: str, grids: object) -> Answers:
    if not is_list(grids) or not len(grids):
        raise InputError(f"task {task_id}: expected a list with a grid for each test input")
    answers = []
    for number, grid in enumerate(grids, 1):
        with inside(f"task {task_id}: solution {number}"):
            answers.append(parse_grid(grid))
    return tuple(answers)


def _check_match(task: Task, solutions: Answers) -> None:
    if len(solutions) != len(task.answers):
        raise InputError(f"{len(solutions)} solutions for {len(task.answers)} test inputs")
    for number, (given, solution) in enumerate(zip(task.answers, solutions, strict=True), 1):
        if given is not None and not same(solution, given):
            raise InputError(f"solution {number} differs from the output in the challenges file")
