"""Running the minds on puzzles slice by slice, to see after each what they knew and whether they were right."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from functools import partial

import numpy as np

from agents.learning.cache import cached_weights, code_digest
from agents.learning.mlp import Matrix, Weights
from agents.learning.training_tasks import content_digest
from agents.learning.workers import workers
from agents.offers.features import FEATURES, puzzle_features, search_features
from agents.offers.network import HORIZONS
from agents.offers.slices import GROWTH, OPENING_WORK
from agents.solver import Job, ShowProgress, Solution, Solver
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

    def feature(self, name: str) -> Matrix:
        return self.features[..., FEATURES.index(name)]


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
    tables = {mind: np.concatenate([batch[mind] for batch in batches]) for mind in minds}
    return {mind: Records(table[..., :-2], table[..., -2], table[..., -1]) for mind, table in tables.items()}


def _record_batch(minds: Mapping[str, Solver], tasks: Sequence[Task], budget: int) -> Weights:
    tables = [_slices(minds, task, budget) for task in tasks]
    return {mind: np.array([each[mind] for each in tables], np.float32) for mind in minds}


def _slices(minds: Mapping[str, Solver], task: Task, budget: int) -> dict[str, list[list[float]]]:
    """All go slice by slice together. One stops where no example would be taken, since another has been right."""
    rows, bought, of_the_puzzle = {mind: list[list[float]]() for mind in minds}, 0, puzzle_features(task.puzzle)
    with ExitStack() as stack:
        begun = {mind: solver.begin(Job(task.puzzle, budget)) for mind, solver in minds.items()}
        efforts = {mind: stack.enter_context(closing(each)) for mind, each in begun.items() if each}
        for total in slice_totals(budget):
            solvers = {mind for mind, own in rows.items() if [row[-2] for row in own[-_OUTDONE:]] == [1] * _OUTDONE}
            for mind, effort in efforts.items():
                if effort.is_finished or solvers - {mind}:
                    rows[mind].append([*rows[mind][-1][:-1], True])
                    effort.close()
                    continue
                effort.advance(total - bought)
                features = of_the_puzzle | search_features(effort.progress(), total)
                right = _part_right(effort.solution(), task)
                rows[mind].append([*(features[name] for name in FEATURES), right, effort.is_finished])
            bought = total
    return rows


def _part_right(solution: Solution, task: Task) -> float:
    lots = [
        (lot, answer) for lot, answer in zip(solution.candidates, task.answers, strict=True) if answer is not None
    ]
    return sum(any(np.array_equal(each.grid, answer) for each in lot[:2]) for lot, answer in lots) / len(lots)
