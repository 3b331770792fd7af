"""How unusual a result is among those that one search has made."""

import math
from collections import Counter

import numpy as np

from agents.minds.search.problem import Problem
from dsl.grid import Grid
from dsl.language.evaluation import Values

# The estimated work of comparing one result with its output.
_WORK_A_GRID = 6


class Novelty:
    """A result's behaviour is how it stands to the outputs, in ways that moving or repeating cells leaves alone.

    Among results themselves nearly all are new, so that kind of novelty would steer nowhere.
    """

    def __init__(self, problem: Problem) -> None:
        self._meter = problem.meter
        self._outputs = [(grid.size, _mixture(grid)) for grid in problem.outputs]
        self._seen = Counter[tuple[bool, ...]]()

    def bits(self, values: Values) -> float:
        self._meter.spend(_WORK_A_GRID * len(self._outputs))
        likenesses = (_likeness(grid, *output) for grid, output in zip(values, self._outputs, strict=False))
        behaviour = tuple(map(all, zip(*likenesses, strict=True)))
        self._seen[behaviour] += 1
        return math.log2(self._seen.total() / self._seen[behaviour])


def _likeness(grid: Grid, size: int, mixture: dict[int, float]) -> tuple[bool, ...]:
    own = _mixture(grid)
    return size == grid.size, size % grid.size == 0, own.keys() == mixture.keys(), own == mixture


def _mixture(grid: Grid) -> dict[int, float]:
    """Each colour's share of the cells that are not background."""
    counts = np.bincount(grid.ravel()).tolist()[1:]
    total = sum(counts)
    return {colour: count / total for colour, count in enumerate(counts) if count}
