"""Changes to a task that should make no difference to a solver."""

import random
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from dsl.grid import COLOURS, Grid
from dsl.task import Puzzle, Task


def _each_grid(task: Task, change: Callable[[Grid], Grid]) -> Task:
    pairs = tuple((change(before), change(after)) for before, after in task.puzzle.demonstrations)
    answers = tuple(None if answer is None else change(answer) for answer in task.answers)
    return replace(task, puzzle=Puzzle(pairs, tuple(map(change, task.puzzle.test_inputs))), answers=answers)


def _recoloured(task: Task, rng: random.Random) -> Task:
    return _each_grid(task, np.array([0, *rng.sample(range(1, COLOURS), COLOURS - 1)], np.uint8).take)


def _transposed(task: Task, rng: random.Random) -> Task:
    return _each_grid(task, np.transpose)


def _reordered(task: Task, rng: random.Random) -> Task:
    """Another demonstration comes first, and the rest are shuffled."""
    first, *others = task.puzzle.demonstrations
    rng.shuffle(others)
    others.insert(rng.randint(min(1, len(others)), len(others)), first)
    return replace(task, puzzle=replace(task.puzzle, demonstrations=tuple(others)))


VARIANTS = {"recoloured": _recoloured, "transposed": _transposed, "reordered": _reordered}
