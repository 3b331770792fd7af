"""Fitting the vote, so that a grid's confidence is the chance that it is right.

The raised core solves whole puzzles. The vote's weights then maximize the likelihood of what happened: that the
right grid was this one, or that it was none of them.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from agents.core.canvases import shortened
from agents.core.meta_weights import MetaWeights
from agents.core.raising.episodes import Rule, drawn
from agents.core.test_time_training import Scheduler
from agents.core.upbringing import Methods
from agents.core.vote_features import MAX_VOTE_WEIGHT, VoteFeatures
from agents.core.voting import Vote
from agents.learning.mlp import Weights
from dsl.grid import same
from dsl.language.evaluation import Meter
from dsl.task import Puzzle

# The core's part of the `standard` budget.
_WORK = 480_000
# The numbers below were set by hand, and no measurement of any one of them is on record.

# Pulls each weight back to where it began, so that a few puzzles change little.
_RIDGE = 2.0
# Newton's steps, and the share of each that is taken, since the curvature is only a bound.
_STEPS, _STEP_SHARE = 30, 0.7


@dataclass(frozen=True)
class Ballots:
    rules: Sequence[Rule]
    seed: int

    def ballot(self, order: tuple[MetaWeights, int, int]) -> Weights:
        """From the weights, the puzzle's number and its rule's: each prediction's features, and if it is right."""
        meta_weights, number, rule = order
        shown, [(before, after)] = drawn(self.rules[rule], np.random.default_rng([self.seed, 3, number]), 1)
        puzzle = Puzzle(tuple(shown), (before,))
        vote = Vote(puzzle, Methods(), meta_weights.vote)
        for fit in Scheduler(meta_weights, Methods()).fits(shortened(puzzle), Meter(_WORK)):
            vote.add(fit)
        if not (gathered := vote.gathered[0]):
            return {}
        return {
            "features": np.array([features for features, _, _ in gathered], np.float32),
            "right": np.array([same(grid, after) for _, grid, _ in gathered], np.float32),
            "fits": np.array([vote.fits], np.float32),
        }


def fitted_vote(start: VoteFeatures, ballots: Sequence[Weights]) -> VoteFeatures:
    weights = np.array(start)
    for _ in range(_STEPS):
        grads, curvature = _RIDGE * (weights - start), _RIDGE * np.eye(len(weights))
        for ballot in ballots:
            rows = ballot["features"].astype(float)
            odds = np.exp(rows @ weights) / ballot["fits"]
            probs, right = odds / (1 + odds.sum()), odds * ballot["right"]
            grads += rows.T @ (probs - right / (right.sum() + 1e-300))
            curvature += (rows.T * probs) @ rows - np.outer(rows.T @ probs, rows.T @ probs)
        weights -= _STEP_SHARE * np.linalg.solve(curvature, grads).clip(-1, 1)
    return VoteFeatures(*weights.clip(-MAX_VOTE_WEIGHT, MAX_VOTE_WEIGHT).astype(np.float32).tolist())


def shuffled_ballots(ballots: Sequence[Weights], rng: Generator) -> list[Weights]:
    """Each prediction gets the features of another."""
    if not ballots:
        return []
    rows = rng.permutation(np.concatenate([ballot["features"] for ballot in ballots]))
    parts = np.split(rows, np.cumsum([len(ballot["right"]) for ballot in ballots])[:-1])
    return [ballot | {"features": part} for ballot, part in zip(ballots, parts, strict=True)]
