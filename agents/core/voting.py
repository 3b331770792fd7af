"""Weighing the fits' predictions, and voting among them.

As for the searching minds, a log-linear model gives each prediction odds. It reads how well its fit did on the
holdout, how likely the prediction is, and how much it looks like the outputs.
"""

import math
from collections import defaultdict
from typing import NamedTuple

import numpy as np

from agents.core.decoding import decode
from agents.core.test_time_training import Fit
from agents.core.upbringing import Methods
from agents.minds.search.evidence import best_two
from agents.minds.search.expectations import Expectations
from agents.solver import Candidate, Solution
from dsl.grid import Grid, fingerprint
from dsl.task import Puzzle


class VoteFeatures(NamedTuple):
    """What counts for a prediction, or a weight for each. The weighted sum is the log-odds."""

    base: float
    holdout_nll: float
    holdout_correct: float
    train_nll: float
    turned: float
    nll: float
    votes: float
    refined: float
    verifier_nll: float
    surprises: float
    strangeness: float
    changes: float


# Rounded from a fit to the predictions for 120 tasks of `dev-study`.
_WEIGHTS = VoteFeatures(
    base=-3.2,
    holdout_nll=-0.7,
    holdout_correct=0.8,
    train_nll=-1.5,
    turned=1.0,
    nll=-1.8,
    votes=1.8,
    refined=1.5,
    verifier_nll=-0.2,
    surprises=-1.0,
    strangeness=-2.3,
    changes=0.8,
)


class Vote:
    def __init__(self, puzzle: Puzzle, methods: Methods) -> None:
        self._puzzle, self._methods = puzzle, methods
        self._expectations = Expectations(puzzle)
        self._fits = 0
        self.gathered: list[list[tuple[VoteFeatures, Grid, str]]] = [[] for _ in puzzle.test_inputs]

    def add(self, fit: Fit) -> None:
        model, canvas = fit.model, fit.canvas
        changes = sum(np.count_nonzero(a != b) for a, b in zip(canvas.grids, canvas.outputs, strict=False))
        self._fits += 1
        for test, before in enumerate(self._puzzle.test_inputs):
            example = len(canvas.outputs) + test
            for prediction in decode(model, example, self._methods):
                grid = canvas.answer(test, prediction.colours.astype(np.uint8).reshape(canvas.grids[example].shape))
                if grid is not None:
                    features = VoteFeatures(
                        base=1.0,
                        holdout_nll=math.log1p(fit.holdout_nll),
                        holdout_correct=fit.holdout_correct,
                        train_nll=math.log1p(fit.train_nll),
                        turned=len(model.data.examples[0]) > 1,
                        nll=math.log1p(prediction.nll),
                        votes=prediction.votes,
                        refined=prediction.refined,
                        verifier_nll=math.log1p(prediction.verifier_nll),
                        surprises=min(3, self._expectations.surprises(before, grid)),
                        strangeness=self._expectations.strangeness(before, grid),
                        changes=math.log1p(changes),
                    )
                    self.gathered[test].append((features, grid, canvas.program))

    def solution(self) -> Solution:
        return Solution(tuple(map(self._count, self.gathered)))

    def _count(self, gathered: list[tuple[VoteFeatures, Grid, str]]) -> tuple[Candidate, ...]:
        """A grid's odds are its mean over the fits; or, without voting, the best that any gave it."""
        backers: defaultdict[bytes, list[tuple[float, Grid, str]]] = defaultdict(list)
        for features, grid, program in gathered:
            backers[fingerprint(grid)].append((math.exp(np.dot(features, _WEIGHTS)), grid, program))
        totals = []
        for group in backers.values():
            best, grid, program = max(group, key=lambda backer: backer[0])
            mean = sum(odds for odds, _, _ in group) / self._fits
            totals.append((mean if self._methods.voting else best, grid, program))
        return best_two(totals, least_confidence=0.0)
