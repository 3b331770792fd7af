"""`--submission`: bids a finished Kaggle file. Agents are not told ids, so tasks are matched by content."""

from collections.abc import Callable
from pathlib import Path

from agents.outside.replies import BARE_CONFIDENCES
from agents.solver import Candidate, Job, Solution, Solver
from dsl.grid import Grid, fingerprint
from dsl.inputs import InputError
from dsl.sources import load_tasks
from dsl.submission import FILLER, read_submission
from dsl.task import Puzzle

_Content = tuple[frozenset[tuple[bytes, bytes]], bytes]


class SubmissionSolver(Solver):
    is_instant = True

    def __init__(self, path: Path, source: str, show_line: Callable[[str], None] = print) -> None:
        submission, warnings = read_submission(path)
        for warning in warnings:
            show_line(warning)
        self._candidates: dict[_Content, tuple[Candidate, ...]] = {}
        for task in load_tasks(source).tasks:
            for test_input, attempts in zip(task.puzzle.test_inputs, submission.get(task.id, ()), strict=False):
                grids = [grid for grid in attempts if grid.tolist() != FILLER]
                self._candidates[_content(task.puzzle, test_input)] = tuple(
                    Candidate(grid, confidence, f"submission {path.name}")
                    for grid, confidence in zip(grids, BARE_CONFIDENCES, strict=False)
                )
        if not self._candidates:
            raise InputError(f"{path}: none of its ids is a task of {source}")

    def solve(self, job: Job) -> Solution:
        contents = (_content(job.puzzle, grid) for grid in job.puzzle.test_inputs)
        return Solution(tuple(self._candidates.get(content, ()) for content in contents))


def _content(puzzle: Puzzle, test_input: Grid) -> _Content:
    """Releases of ARC list the same demonstrations in different orders."""
    pairs = frozenset((fingerprint(before), fingerprint(after)) for before, after in puzzle.demonstrations)
    return pairs, fingerprint(test_input)
