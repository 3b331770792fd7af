"""The network that values a mind's steps: from a view's sketch, each search's chance there and its work."""

from typing import NamedTuple

import numpy as np

from agents.learning.mlp import Matrix, Weights, is_network, logits, part_of
from agents.minds.guidance.inputs import INPUT_SIZE, exact, names_in, rounded, with_kind
from dsl.inputs import InputError

# The work that an output of 0 stands for.
USUAL_WORK = 50_000


class StepValue(NamedTuple):
    """The `chance` that a step gives the answers, and the `work` that it is expected to take."""

    chance: float
    work: float

    @property
    def rate(self) -> float:
        """The chance for a million units of work. Taking steps in falling order of this solves soonest."""
        return 1e6 * self.chance / self.work


class ValueNetwork:
    """For each of its `searches`, one output is the log-odds of the chance, and one the logarithm of the work."""

    def __init__(self, weights: Weights) -> None:
        self.searches = names_in(weights["searches"])
        self._layers = exact(part_of(weights, "value"))
        if not is_network(self._layers, INPUT_SIZE, 2 * len(self.searches)):
            raise InputError("the weights do not have this mind's shapes")

    def values(self, sketch: Matrix, kind: str) -> dict[str, StepValue]:
        odds, log_work = np.split(rounded(logits(self._layers, with_kind(sketch, kind))).clip(-12, 12), 2)
        chances, works = (1 / (1 + np.exp(-odds))).tolist(), (USUAL_WORK * np.exp(log_work)).tolist()
        return dict(zip(self.searches, map(StepValue, chances, works), strict=True))
