"""Raising the chooser and the channels' prices.

While a fit selects features, every test on its shortlist is also tried on the unseen pairs: its worth is how much
of their gradients it explains, in the direction that the demonstrations gave it. So one fit labels hundreds of
tests. The chooser is then trained, without any more fits, to rank each shortlist by worth.
"""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from agents.core.adapted_model import AdaptedModel
from agents.core.augmented import AugmentedExample, Dataset
from agents.core.channels import channel_table
from agents.core.chooser import STATISTICS, Shortlist, statistics
from agents.core.feature_selection import PRICE_SCALE, SHORTLIST
from agents.core.inputs import FIXED_INPUTS
from agents.core.meta_weights import MetaWeights
from agents.core.raising.episodes import fitted, unseen
from agents.learning.mlp import Adam, Matrix, Weights, backward, logits, neutral_weights

# The numbers below were set by hand, and no measurement of any one of them is on record.

# Only a fit's first selections are recorded. Each costs a pass over the unseen pairs, and later ones matter less.
_RECORDED = 7
# A test's share of the target is its worth to this power, and a score's logit is so many times its logarithm.
_TARGET_POWER = 4
_SHARPNESS = 2.0
_HIDDEN = 32
_STEPS, _BATCH, _RATE = 1500, 48, 0.004
# Pulls the prices back to the hand-set ones. A few hundred rules cannot price each channel by itself.
_PRICE_DECAY = 1.0


class _Recorder(AdaptedModel):
    records: tuple[Weights, ...] = ()

    def _select_features(self, chosen: Sequence[AugmentedExample]) -> Shortlist:
        if len(self.records) == _RECORDED:
            return super()._select_features(chosen)
        others = [self.data.examples[example][0] for example in unseen(self.data)]
        _, grads, inputs = self.gradients(others)
        found = super()._select_features(chosen)
        if len(found.rows) == SHORTLIST:
            tests = found.tests[:, others[0].cells[0] :].T.astype(np.float32)
            known = np.hstack([inputs[:, :2], inputs[:, FIXED_INPUTS:]])
            record = {
                "statistics": statistics(self.data, found),
                "channels": self.data.channels[found.rows],
                "gains": found.gains,
                "worth": _worth(found, tests, grads @ found.directions, known[:, known.any(axis=0)]),
            }
            self.records += (record,)
        return found


def _worth(found: Shortlist, tests: Matrix, grads: Matrix, known: Matrix) -> Matrix:
    hat = np.linalg.solve(known.T @ known + np.eye(known.shape[1], dtype=np.float32), known.T)
    tests, grads = tests - known @ (hat @ tests), grads - known @ (hat @ grads)
    ways = found.grads.T @ found.columns
    ways /= np.linalg.norm(ways, axis=0) + 1e-20
    along = (ways * ((grads / (np.linalg.norm(grads) + 1e-20)).T @ tests)).sum(axis=0)
    return np.asarray(np.square(along.clip(0)) / (np.square(tests).sum(axis=0) + 1))


def recorded_choices(meta_weights: MetaWeights, data: Dataset, rng: Generator) -> Weights:
    """Of one fit. Each array has a row for each shortlist."""
    model = fitted(meta_weights, data, rng, _Recorder)
    assert isinstance(model, _Recorder)
    return {name: np.stack([each[name] for each in model.records]) for name in (model.records or [{}])[0]}


def with_chooser(
    start: MetaWeights, records: Sequence[Weights], seed: int, prices_only: bool = False
) -> MetaWeights:
    """A price is the hand-set one, less a learned amount for each word in the channel's name."""
    records = [each for each in records if each]
    rows, channels, gains, worth = (
        np.concatenate([each[name] for each in records]) for name in ("statistics", "channels", "gains", "worth")
    )
    by_hand, words, rng = channel_table().channel_prices, _words(), np.random.default_rng(seed)
    fixed, best = np.log(gains + 1e-12) - by_hand[channels] / PRICE_SCALE, worth.max(axis=1, keepdims=True)
    targets = (worth / (best + 1e-12)) ** _TARGET_POWER
    targets /= targets.sum(axis=1, keepdims=True) + 1e-12
    chooser = neutral_weights((STATISTICS, _HIDDEN, 1), seed)
    bonus = {"words": np.zeros((words.shape[1], 1), np.float32)}
    adam, price_adam = Adam(chooser, _RATE, 0.05), Adam(bonus, _RATE, _PRICE_DECAY)
    # A shortlist counts by the worth of its best test, since choosing well among useless ones gains nothing.
    chances = best[:, 0].astype(float) / best.astype(float).sum()
    for step, batch in enumerate(rng.choice(len(rows), (_STEPS, _BATCH), p=chances)):
        inputs = rows[batch].reshape(-1, STATISTICS)
        scores = fixed[batch] + (words @ bonus["words"])[channels[batch], 0]
        scores += logits(chooser, inputs).reshape(scores.shape)
        odds = np.exp(_SHARPNESS * (scores - scores.max(axis=1, keepdims=True)))
        error = (odds / odds.sum(axis=1, keepdims=True) - targets[batch]).reshape(-1, 1) / _BATCH
        by_channel = np.bincount(channels[batch].ravel(), error[:, 0], len(words)).astype(np.float32)
        price_adam.step({"words": words.T @ by_channel[:, None]}, 1 - step / _STEPS)
        if not prices_only:
            adam.step(backward(chooser, inputs, error), 1 - step / _STEPS)
    prices = by_hand - PRICE_SCALE * (words @ bonus["words"])[:, 0]
    return replace(start, prices=prices, chooser={} if prices_only else chooser)


def _words() -> Matrix:
    """For each channel, which words its name has."""
    names = [set(re.findall(r"[a-z_]+", name)) for name in channel_table().channels]
    known = sorted(set().union(*names))
    return np.array([[word in name for word in known] for name in names], np.float32)
