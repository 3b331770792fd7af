"""Raising the chooser and the channels' prices.

While a fit selects features, every test on its shortlist is also tried on the unseen pairs: its worth is how much
of their gradients it explains, in the direction that the demonstrations gave it. So one fit labels hundreds of
tests. The chooser is then trained, without any more fits, to rank each shortlist by worth.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from agents.core.adapted_model import AdaptedModel
from agents.core.augmented import AugmentedExample
from agents.core.chooser import STATISTICS, Shortlist, statistics
from agents.core.families import traits
from agents.core.feature_selection import PRICE_SCALE, SHORTLIST
from agents.core.inputs import FIXED_INPUTS
from agents.core.meta_weights import MetaWeights
from agents.core.raising.episodes import unseen
from agents.learning.mlp import Adam, Matrix, Weights, backward, logits, neutral_weights

# Only a fit's first selections are recorded. Each costs a pass over the unseen pairs, and later ones matter less.
_RECORDED = 8
# The numbers below were picked from about a dozen settings, by the worth of the first choice on kept-out tasks. A
# larger network or a longer training did worse there.

# The loss is mostly the expected worth of the choice. A little is the cross-entropy against each test's worth to
# this power, which still gives a gradient where the choice is firmly wrong.
_EXPECTED_WEIGHT, _ENTROPY_WEIGHT, _TARGET_POWER = 3.0, 0.2, 4
# A test's logit in that choice is so many times the logarithm of its score.
_SHARPNESS = 2.0
_HIDDEN = 32
# The most steps. A few shortlists get fewer, or they would be learned by heart.
_STEPS, _SHORTLISTS_A_STEP = 2000, 5
_BATCH, _RATE, _DECAY = 32, 0.004, 0.05
# Pulls the prices back to where they began.
_PRICE_DECAY = 1.0


class Recorder(AdaptedModel):
    """A model that also tries its shortlists on the unseen pairs. That changes nothing in what it learns."""

    _records: tuple[Weights, ...] = ()
    recording_work = 0.0

    def choices(self) -> Weights:
        """Each array has a row for each shortlist."""
        return {name: np.stack([each[name] for each in self._records]) for name in (self._records or [{}])[0]}

    def _select_features(self, chosen: Sequence[AugmentedExample]) -> Shortlist:
        if len(self._records) == _RECORDED:
            return super()._select_features(chosen)
        others, before = [self.data.examples[example][0] for example in unseen(self.data)], self._meter.count.work
        grads, inputs = self._gradients(others)
        self.recording_work += self._meter.count.work - before
        found = super()._select_features(chosen)
        if len(found.rows) == SHORTLIST:
            tests = found.tests[:, np.concatenate([variant.cells for variant in others])].T.astype(np.float32)
            known = np.hstack([inputs[:, :2], inputs[:, FIXED_INPUTS:]])
            record: dict[str, Any] = {
                "statistics": statistics(self.data, found),
                "channels": self.data.channels[found.rows],
                "gains": found.gains,
                "worth": _worth(found, tests, grads @ found.directions, known[:, known.any(axis=0)]),
            }
            self._records += (record,)
        return found


def _worth(found: Shortlist, tests: Matrix, grads: Matrix, known: Matrix) -> Matrix:
    hat = np.linalg.solve(known.T @ known + np.eye(known.shape[1], dtype=np.float32), known.T).astype(np.float32)
    tests, grads = tests - known @ (hat @ tests), grads - known @ (hat @ grads)
    ways = found.grads.T @ found.columns
    ways /= np.linalg.norm(ways, axis=0) + 1e-20
    along = (ways * ((grads / (np.linalg.norm(grads) + 1e-20)).T @ tests)).sum(axis=0)
    return np.asarray(np.square(along.clip(0)) / (np.square(tests).sum(axis=0) + 1))


def with_chooser(start: MetaWeights, trials: Iterable[Weights], seed: int) -> MetaWeights:
    """A channel's price falls by a learned amount for each of its `traits`."""
    if not (records := [each for each in trials if "worth" in each and each["worth"].any()]):
        return start
    arrays: list[Any] = [
        np.concatenate([each[name] for each in records]) for name in ("statistics", "channels", "gains", "worth")
    ]
    rows, channels, gains, worth = arrays
    fixed, best = np.log(gains + 1e-12) - start.prices[channels] / PRICE_SCALE, worth.max(axis=1).astype(float)
    worth = worth / (worth.max(axis=1, keepdims=True) + 1e-12)
    copied = {name: matrix.copy() for name, matrix in start.chooser.items()}
    chooser = copied or neutral_weights((STATISTICS, _HIDDEN, 1), seed)
    bonus = {"traits": np.zeros((traits().shape[1], 1), np.float32)}
    adam, price_adam = Adam(chooser, _RATE, _DECAY), Adam(bonus, _RATE, _PRICE_DECAY)
    steps = min(_STEPS, -(-len(rows) // _SHORTLISTS_A_STEP))
    # A shortlist counts by the worth of its best test, since choosing well among useless ones gains nothing.
    for step, batch in enumerate(
        np.random.default_rng(seed).choice(len(rows), (steps, _BATCH), p=best / best.sum())
    ):
        inputs = rows[batch].reshape(-1, STATISTICS)
        scores = fixed[batch] + (traits() @ bonus["traits"])[channels[batch], 0]
        error = _error(scores + logits(chooser, inputs).reshape(scores.shape), worth[batch]).reshape(-1, 1)
        by_channel = np.bincount(channels[batch].ravel(), error[:, 0], len(traits())).astype(np.float32)
        price_adam.step({"traits": traits().T @ by_channel[:, None]}, 1 - step / steps)
        adam.step(backward(chooser, inputs, error), 1 - step / steps)
    return replace(start, prices=start.prices - PRICE_SCALE * (traits() @ bonus["traits"])[:, 0], chooser=chooser)


def _error(scores: Matrix, worth: Matrix) -> Matrix:
    """The loss's gradients at the scores, with a row for each shortlist."""
    odds, targets = np.exp(_SHARPNESS * (scores - scores.max(axis=1, keepdims=True))), worth**_TARGET_POWER
    probs, targets = (each / (each.sum(axis=1, keepdims=True) + 1e-12) for each in (odds, targets))
    regret = (probs * worth).sum(axis=1, keepdims=True) - worth
    return np.asarray((_EXPECTED_WEIGHT * probs * regret + _ENTROPY_WEIGHT * (probs - targets)) / len(scores))
