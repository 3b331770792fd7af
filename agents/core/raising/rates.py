"""Raising the learning rates and penalties, by an evolution strategy.

Each episode is fitted twice with the same seed, with the rates moved in a random direction and in its opposite.
The rates then move towards the side that did better on the unseen pairs.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from agents.core.meta_weights import RATES, MetaWeights
from agents.core.raising.episodes import Episode, fitted, marks, usable

# The numbers below were set by hand, and no measurement of any one of them is on record.

# How far a trial moves each rate's logarithm; and the first step, for each nat by which its two fits differ.
_SPREAD = 0.4
_RATE = 0.08


def with_rates(start: MetaWeights, episodes: Sequence[Episode], seed: int) -> MetaWeights:
    rng, log_rates = np.random.default_rng(seed), start.log_rates.copy()
    for done, (episode, data) in enumerate(usable(episodes)):
        way = rng.choice(np.array([-1, 1], np.float32), len(RATES))
        trials = (replace(start, log_rates=log_rates + side * _SPREAD * way) for side in (1, -1))
        ahead, behind = (marks(fitted(trial, data, episode.rng(seed)))[1] for trial in trials)
        log_rates += _RATE * (1 - done / len(episodes)) * float(np.clip(behind - ahead, -1, 1)) * way
    return replace(start, log_rates=log_rates)
