"""What can be measured of a society, an agent or a group of copies. docs/experiments.md defines each measure.

A measure takes a few numbers from each round, and has a formula for their means over tasks. That is the form that
the bootstrap resamples, so a new measure needs only an entry in `MEASURES`.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from broker.reports.agent_rounds import AgentRound
from protocols.values import UNIT_BPS
from society.results.bootstrap import Sample, Scores
from society.results.calibration import BINS, bin_of
from society.results.observations import SOCIETY, Observation

Direction = Literal["higher", "lower"]
POINTS = "points"


@dataclass(frozen=True)
class Subject:
    """Who is measured.

    A society's amounts are its ranked agents' total, and a group's are the mean of its copies.
    """

    agents: tuple[str, ...]
    is_society: bool = False

    def amount(self, of_each: Sequence[float]) -> list[float]:
        return [sum(of_each) / (1 if self.is_society else len(self.agents))]


@dataclass(frozen=True)
class Measure:
    """`statistics` are one round's numbers, and `formula` makes the measure from their means.

    `better` is the direction in which a contrast clears unless it says otherwise. One that `needs_answers` never
    moves in a blind run. A measure in `POINTS` is a share of the tasks.
    """

    unit: str
    better: Direction
    statistics: Callable[[Observation, Subject], Sequence[float]]
    formula: Callable[[Scores], Scores] = lambda means: means[0]
    needs_answers: bool = False

    def sample(self, runs: Sequence[Sequence[Sequence[Observation]]], subject: Subject) -> Sample:
        """`runs` is by training seed and then by the draw's seed. A task that several runs drew is one task."""
        tasks = dict.fromkeys(each.task for run in runs[0] for each in run)
        columns = {task: column for column, task in enumerate(tasks)}
        size = len(self.statistics(next(each for run in runs[0] for each in run), subject))
        # The extra statistic marks the tasks that a run had, so that its means are over those alone.
        statistics = np.zeros((size + 1, len(runs), len(runs[0]), len(tasks)))
        for row, place in np.ndindex(len(runs), len(runs[0])):
            for each in runs[row][place]:
                statistics[:, row, place, columns[each.task]] += (*self.statistics(each, subject), 1)
        return Sample(statistics, lambda means: self.formula(means[:-1] / means[-1]))


def reported_cost(name: str) -> Measure:
    return _per_task(f"{name} a task", "lower", lambda part: part.costs.get(name, 0.0))


def _share(event: str, better: Direction, needs_answers: bool = False) -> Measure:
    def statistics(observed: Observation, subject: Subject) -> list[float]:
        names = (SOCIETY,) if subject.is_society else subject.agents
        return subject.amount([observed.counts.get((event, name), 0.0) for name in names])

    return Measure(POINTS, better, statistics, needs_answers=needs_answers)


def _per_task(
    unit: str, better: Direction, amount: Callable[[AgentRound], float], needs_answers: bool = False
) -> Measure:
    def statistics(observed: Observation, subject: Subject) -> list[float]:
        return subject.amount([amount(observed.parts[name]) for name in subject.agents if name in observed.parts])

    return Measure(unit, better, statistics, needs_answers=needs_answers)


def _reputation(observed: Observation, subject: Subject) -> list[float]:
    return subject.amount([observed.reputations.get(name, 0) for name in subject.agents])


def _earnings(observed: Observation, subject: Subject) -> list[float]:
    return [observed.parts[name].earned if name in observed.parts else 0 for name in subject.agents]


def _herfindahl_index(earnings: Scores) -> Scores:
    """The sum of the agents' squared shares of all gains. An agent that lost on balance has no share."""
    gains = earnings.clip(min=0)
    index: Scores = ((gains / gains.sum(axis=0)) ** 2).sum(axis=0)
    return index


def _claims(observed: Observation, subject: Subject) -> list[float]:
    """The confidence less the rightness in each bin, and then the number of claims."""
    sums = [0.0] * (BINS + 1)
    for claim in observed.claims:
        if claim.agent in subject.agents:
            sums[bin_of(claim)] += claim.confidence_bps / UNIT_BPS - claim.is_right
            sums[BINS] += 1
    return sums


def _calibration_error(sums: Scores) -> Scores:
    error: Scores = np.abs(sums[:BINS]).sum(axis=0) / sums[BINS]
    return error


MEASURES = {
    "solved": _share("solved", "higher"),
    "by_generator": _share("by_generator", "higher"),
    "aliases": _share("aliases", "lower"),
    "no_bid": _share("no_bid", "lower"),
    "paid": _share("paid", "higher", needs_answers=True),
    "slashed": _share("slashed", "lower", needs_answers=True),
    "hires": _share("hires", "higher", needs_answers=True),
    "reputation": Measure("reputation", "higher", _reputation, needs_answers=True),
    "earned": _per_task("earned a task", "higher", lambda part: part.earned, needs_answers=True),
    "concentration": Measure("concentration", "lower", _earnings, _herfindahl_index, needs_answers=True),
    "calibration": Measure("calibration error", "lower", _claims, _calibration_error),
    "cpu_seconds": _per_task("CPU-seconds a task", "lower", lambda part: part.cpu_seconds),
    "work": _per_task("work units a task", "lower", lambda part: part.work),
}
