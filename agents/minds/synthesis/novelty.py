"""How unusual a result is among those that one search has made."""

import math
from collections import Counter
from collections.abc import Iterable
from operator import mod

from agents.minds.search.problem import Problem
from dsl.grid import COLOURS
from dsl.language.evaluation import Values

# The measured work of comparing one result with the outputs.
_WORK = 7


class Novelty:
    """A result's behaviour is how it stands to the outputs, in ways that moving or repeating cells leaves alone.

    Among results themselves nearly all are new, so that kind of novelty would steer nowhere.
    """

    def __init__(self, problem: Problem) -> None:
        self._meter = problem.meter
        self._sizes = [grid.size for grid in problem.outputs]
        self._mixtures = [_mixture(grid.tobytes()) for grid in problem.outputs]
        self._palettes = [bytes([0, *mixture]) for mixture in self._mixtures]
        self._seen = Counter[tuple[bool, ...]]()
        self._total = 0

    def bits(self, values: Values) -> float:
        self._meter.spend(_WORK)
        sizes = [grid.size for grid in values[: len(self._sizes)]]
        behaviour = (sizes == self._sizes, not any(map(mod, self._sizes, sizes)), *self._likeness(values))
        self._seen[behaviour] += 1
        self._total += 1
        return math.log2(self._total / self._seen[behaviour])

    def _likeness(self, values: Values) -> tuple[bool, bool]:
        """Whether each has its output's colours, and in the same shares. The first grid mostly settles it."""
        are_mixed_alike = True
        for grid, palette, mixture in zip(values, self._palettes, self._mixtures, strict=False):
            cells = grid.tobytes()
            if cells.translate(None, palette) or not all(map(cells.__contains__, mixture)):
                return False, False
            are_mixed_alike = are_mixed_alike and _mixture(cells, mixture) == mixture
        return True, are_mixed_alike


def _mixture(cells: bytes, colours: Iterable[int] = range(1, COLOURS)) -> dict[int, float]:
    """Each colour's share of the cells that are not background."""
    drawn = cells.translate(None, b"\0")
    return {colour: drawn.count(colour) / len(drawn) for colour in colours if colour in drawn}
