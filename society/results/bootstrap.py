"""The paired bootstrap behind every interval that is reported."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Scores = NDArray[np.float64]

# Steady bounds against time; and speed against memory. Not measured.
_RESAMPLES = 10_000
_AT_A_TIME = 500
# Sums in another order differ in their last bits, and a bound of 1e-17 must not count as above 0.
_DECIMALS = 10


class Interval(NamedTuple):
    difference: float
    low: float
    high: float


def paired_interval(first: Scores, rivals: Sequence[Scores]) -> Interval:
    """The first's mean less the best rival's, with its 95% interval.

    Scores have a row for each training seed and a column for each task. Both are resampled, alike for all
    sides, and the best rival is chosen again in each resample.
    """
    sides, (seeds, tasks) = np.stack([first, *rivals]), first.shape
    kinds, counts = np.unique(sides, axis=2, return_counts=True)
    rng, gaps = np.random.default_rng(0), []
    for _ in range(_RESAMPLES // _AT_A_TIME):
        task_weights = rng.multinomial(tasks, counts / tasks, _AT_A_TIME) / tasks
        seed_weights = rng.multinomial(seeds, [1 / seeds] * seeds, _AT_A_TIME) / seeds
        means = (kinds @ task_weights.T * seed_weights.T).sum(axis=1)
        gaps.append(means[0] - means[1:].max(axis=0))
    difference = first.mean() - max(rival.mean() for rival in rivals)
    return Interval(*(np.round([difference, *np.quantile(gaps, [0.025, 0.975])], _DECIMALS) + 0.0).tolist())
