"""The paired bootstrap behind every interval that is reported.

A measure is a function of means over tasks: a rate is one mean, and a calibration error is worked out from twenty.
So a resample is just a weight for each task and for each run. The means are taken again under those weights, the
measure is worked out again for each run, and the runs are averaged. Every side of a comparison gets the same
weights.
"""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Scores = NDArray[np.float64]

# Steady bounds against time; and speed against memory. Not measured.
_RESAMPLES = 10_000
_AT_A_TIME = 500
# Sums in another order differ in their last bits, and a bound of 1e-17 must not count as above 0.
_DECIMALS = 10
_TAIL = 0.025


class Interval(NamedTuple):
    difference: float
    low: float
    high: float


class Sample(NamedTuple):
    """One side of a comparison.

    The first axis of `statistics` is the statistic and the last is the task. Each axis between them is a way in
    which runs differ, such as the training seed, and is resampled by itself. `measure` takes the means over tasks,
    still with the statistic first, and gives NaN where it has no value.
    """

    statistics: Scores
    measure: Callable[[Scores], Scores] = lambda means: means[0]

    @property
    def value(self) -> float:
        means = self.statistics.mean(axis=-1).reshape(len(self.statistics), -1, 1)
        return float(self.over_runs(means, np.ones(means.shape[1:]))[0])

    def over_runs(self, means: Scores, run_weights: Scores) -> Scores:
        """For each resample, the measure's weighted mean over the runs in which it has a value."""
        with np.errstate(invalid="ignore", divide="ignore"):
            values = self.measure(means)
            mean: Scores = np.nansum(values * run_weights, axis=0) / (~np.isnan(values) * run_weights).sum(axis=0)
        return mean


def paired_interval(first: Scores, rivals: Sequence[Scores]) -> Interval:
    """The first's mean less the best rival's.

    Scores have a row for each training seed and a column for each task.
    """
    return measure_interval(Sample(first[np.newaxis]), [Sample(rival[np.newaxis]) for rival in rivals])


def measure_interval(first: Sample, rivals: Sequence[Sample], lowest_is_best: bool = False) -> Interval:
    """The first's value less the best rival's, with its 95% interval. That rival is chosen again in each resample.

    The bounds are NaN if the measure has no value in more resamples than a tail holds.
    """
    sides, best = (first, *rivals), np.min if lowest_is_best else np.max
    *runs, tasks = first.statistics.shape[1:]
    stacked = np.concatenate([side.statistics for side in sides]).reshape(-1, math.prod(runs), tasks)
    starts = np.cumsum([len(side.statistics) for side in sides])[:-1]
    kinds, counts = np.unique(stacked, axis=2, return_counts=True)
    rng, batches = np.random.default_rng(0), []
    for _ in range(_RESAMPLES // _AT_A_TIME):
        task_weights = rng.multinomial(tasks, counts / tasks, _AT_A_TIME) / tasks
        run_weights = _run_weights(rng, runs)
        means = np.split(kinds @ task_weights.T, starts)
        values = [side.over_runs(own, run_weights) for side, own in zip(sides, means, strict=True)]
        batches.append(values[0] - best(values[1:], axis=0))
    gaps, difference = np.concatenate(batches), first.value - best([rival.value for rival in rivals])
    bounds = np.nanquantile(gaps, [_TAIL, 1 - _TAIL]) if np.isnan(gaps).mean() <= _TAIL else [np.nan] * 2
    return Interval(*(np.round([difference, *bounds], _DECIMALS) + 0.0).tolist())


def _run_weights(rng: np.random.Generator, axes: Sequence[int]) -> Scores:
    """A row for each run and a column for each resample."""
    weights = np.ones((1, _AT_A_TIME))
    for size in axes:
        drawn = rng.multinomial(size, [1 / size] * size, _AT_A_TIME).T
        weights = (weights[:, np.newaxis] * drawn).reshape(-1, _AT_A_TIME)
    return weights
