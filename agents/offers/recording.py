"""Running the minds on puzzles slice by slice, to see after each what they knew and whether they were right."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from agents.learning.cache import cached_weights, code_digest
from agents.learning.mlp import Matrix, Weights
from agents.learning.training_tasks import content_digest
from agents.learning.workers import workers
from agents.offers.features import FEATURES, puzzle_features, search_features
from agents.offers.network import HORIZONS
from agents.offers.slices import GROWTH, OPENING_WORK
from agents.solver import Job, Progress, ShowProgress, Solution, Solver
from dsl.task import Task

# Records are cached in batches of so many puzzles, which is the most that an interrupted process loses.
_BATCH = 10
# An example may be taken at the slice in which another mind gets the answer, and then looks ahead.
_OUTDONE = 1 + max(HORIZONS)


@dataclass(frozen=True)
class Records:
    """Of one mind, by puzzle and then by slice. After its search has finished, the last slice's values repeat.

    `right` is the part of the test inputs for which one of its two best grids was the answer.
    """

    features: Matrix
    right: Matrix
    is_finished: Matrix
    # Such a mind has one slice, and is run only on the puzzles that no other mind solves.
    buys_whole_share: bool = False

    def feature(self, name: str) -> Matrix:
        return self.features[..., FEATURES.index(name)]


class _Slice(NamedTuple):
    """What `Records` has of one mind, on one puzzle, after one slice."""

    features: list[float]
    right: float
    is_finished: bool


def slice_totals(budget: int) -> list[int]:
    """The work that a mind has had after each slice, if it buys the whole budget."""
    totals = [min(OPENING_WORK, budget)]
    while totals[-1] < budget:
        totals.append(min(budget, GROWTH * totals[-1]))
    return totals


def record(
    minds: Mapping[str, Solver],
    identity: object,
    tasks: Sequence[Task],
    budget: int,
    jobs: int,
    show_progress: ShowProgress,
) -> dict[str, Records]:
    """`identity` is plain data that tells these minds from others. A second call goes on from the cache."""

    def batch_from(start: int) -> Weights:
        batch = tasks[start : start + _BATCH]
        recipe = ("efforts", code_digest(), identity, budget, content_digest(batch))
        return cached_weights(recipe, partial(_record_batch, minds, batch, budget))

    batches = []
    with workers(batch_from, jobs) as recorded:
        for batch in recorded(range(0, len(tasks), _BATCH)):
            batches.append(batch)
            show_progress("recording", min(len(tasks), _BATCH * len(batches)), len(tasks))

    def column(mind: str, name: str) -> Matrix:
        return np.concatenate([batch[f"{mind}.{name}"] for batch in batches])

    return {
        mind: Records(
            **{name: column(mind, name) for name in _Slice._fields}, buys_whole_share=solver.buys_whole_share
        )
        for mind, solver in minds.items()
    }


def _record_batch(minds: Mapping[str, Solver], tasks: Sequence[Task], budget: int) -> Weights:
    tables = [_slices(minds, task, budget) for task in tasks]
    return {
        f"{mind}.{name}": np.array([[getattr(each, name) for each in table[mind]] for table in tables], np.float32)
        for mind in minds
        for name in _Slice._fields
    }


def _slices(minds: Mapping[str, Solver], task: Task, budget: int) -> dict[str, list[_Slice]]:
    """All go slice by slice together. One stops where no example would be taken, since another has been right."""
    job, bought, of_the_puzzle = Job(task.puzzle, budget), 0, puzzle_features(task.puzzle)

    def noted(progress: Progress, total: int, solution: Solution, is_finished: bool) -> _Slice:
        features = of_the_puzzle | search_features(progress, total)
        return _Slice([features[name] for name in FEATURES], _part_right(solution, task), is_finished)

    with ExitStack() as stack:
        begun = {mind: solver.begin(job) for mind, solver in minds.items()}
        efforts = {mind: stack.enter_context(closing(each)) for mind, each in begun.items() if each}
        rows = {mind: list[_Slice]() for mind in efforts}
        for total in slice_totals(budget):
            solvers = {
                mind for mind, own in rows.items() if [row.right for row in own[-_OUTDONE:]] == [1] * _OUTDONE
            }
            for mind, effort in efforts.items():
                if effort.is_finished or solvers - {mind}:
                    rows[mind].append(rows[mind][-1]._replace(is_finished=True))
                    effort.close()
                    continue
                effort.advance(total - bought)
                rows[mind].append(noted(effort.progress(), total, effort.solution(), effort.is_finished))
            bought = total
    is_solved = any(own[-1].right == 1 for own in rows.values())
    return rows | {
        mind: [noted(Progress(), budget, Solution.empty(job) if is_solved else solver.solve(job), True)]
        for mind, solver in minds.items()
        if solver.buys_whole_share
    }


def _part_right(solution: Solution, task: Task) -> float:
    lots = [
        (lot, answer) for lot, answer in zip(solution.candidates, task.answers, strict=True) if answer is not None
    ]
    return sum(any(np.array_equal(each.grid, answer) for each in lot[:2]) for lot, answer in lots) / len(lots)
