"""Weighing the fits' predictions, and voting among them.

As for the searching minds, a log-linear model gives each prediction odds. It reads how well its fit did on the
holdout, how likely the prediction is, and how much it looks like the outputs.
"""

import math
from collections import defaultdict

import numpy as np

from agents.core.decoding import decode
from agents.core.test_time_training import Fit
from agents.core.upbringing import Methods
from agents.core.vote_features import VoteFeatures
from agents.minds.search.evidence import best_two
from agents.minds.search.expectations import Expectations
from agents.solver import Candidate, Solution
from dsl.grid import Grid, fingerprint
from dsl.task import Puzzle


class Vote:
    def __init__(self, puzzle: Puzzle, methods: Methods, weights: VoteFeatures) -> None:
        self._puzzle, self._methods, self._weights = puzzle, methods, weights
        self._expectations = Expectations(puzzle)
        self.fits = 0
        self.gathered: list[list[tuple[VoteFeatures, Grid, str]]] = [[] for _ in puzzle.test_inputs]

    def add(self, fit: Fit) -> None:
        model, canvas = fit.model, fit.canvas
        changes = sum(np.count_nonzero(a != b) for a, b in zip(canvas.grids, canvas.outputs, strict=False))
        self.fits += 1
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
                        turned=model.data.is_turned,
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
            backers[fingerprint(grid)].append((math.exp(np.dot(features, self._weights)), grid, program))
        totals = []
        for group in backers.values():
            best, grid, program = max(group, key=lambda backer: backer[0])
            mean = sum(odds for odds, _, _ in group) / self.fits
            totals.append((mean if self._methods.voting else best, grid, program))
        return best_two(totals, least_confidence=0.0)
