"""From a protocol's journals to its result."""

import math
from collections import defaultdict
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from statistics import fmean

import numpy as np

from broker.journal.replay import Replay
from society.experiments.document import Contrast, Figure, measure_of
from society.experiments.protocol import Protocol
from society.experiments.questions import subject_in
from society.experiments.result import ArmResult, ContrastResult, FigureResult, Result
from society.experiments.trials import trials_of
from society.results.bootstrap import Sample, Scores, measure_interval
from society.results.measures import MEASURES, POINTS, Measure
from society.results.observations import Observation, observe

_DECIMALS = 6
_SMALL = 0.001


def analyse(name: str, protocol: Protocol, runs: Path) -> Result:
    analysis, document = _Analysis(protocol, runs), protocol.document
    return Result(
        name=name,
        title=document.title,
        contrasts=tuple(map(analysis.contrast, document.contrast)),
        figures=tuple(map(analysis.figure, document.figure)),
        arms=tuple(analysis.arm(arm, draw) for arm, draw in analysis.cpu_seconds),
    )


class _Analysis:
    def __init__(self, protocol: Protocol, runs: Path) -> None:
        self._protocol = protocol
        self._observed: dict[str, list[Observation]] = {}
        self._reported_costs: set[str] = set()
        self.cpu_seconds: defaultdict[tuple[str, str], list[float]] = defaultdict(list)
        for trial in protocol.trials:
            replay = Replay.of(runs / trial.name)
            self._observed[trial.name], summary = observe(replay, trial.tasks.tasks), replay.summary()
            self._reported_costs.update(cost for agent in summary.agents for cost in agent.costs)
            self.cpu_seconds[trial.arm, trial.draw].append(summary.cpu_seconds_per_task or 0.0)

    def contrast(self, contrast: Contrast) -> ContrastResult:
        measure, draw, family = self._measure(contrast), contrast.draw, contrast.family
        first = self._sample(measure, contrast.first, draw, family, contrast.agent)
        rivals = {arm: self._sample(measure, arm, draw, family, contrast.rival_agent) for arm in contrast.rivals}
        # An arm that does not evolve has one run, which stands beside each of another's seeds.
        seeds = max(side.statistics.shape[1] for side in (first, *rivals.values()))
        first, rivals = _for_each(first, seeds), {arm: _for_each(rival, seeds) for arm, rival in rivals.items()}
        expect = contrast.expect or measure.better
        choose = min if expect == "lower" else max
        best = choose(rivals, key=lambda arm: round(rivals[arm].value, 2 * _DECIMALS))
        interval = measure_interval(first, list(rivals.values()), lowest_is_best=expect == "lower")
        is_share = measure.unit == POINTS
        difference, low, high, first_value, other_value = (
            _rounded(value * (100 if is_share else 1)) for value in (*interval, first.value, rivals[best].value)
        )
        gaps = (_by_task(first) - _by_task(rivals[best])).round(_DECIMALS)
        return ContrastResult(
            name=contrast.name,
            primary=contrast.primary,
            difference_pp=difference if is_share else None,
            low=low,
            high=high,
            clears=low is not None and high is not None and (high < 0 if expect == "lower" else low > 0),
            draw=draw,
            tasks=len(gaps),
            first=contrast.first,
            other=best,
            first_solved=_tasks(first) if is_share else None,
            other_solved=_tasks(rivals[best]) if is_share else None,
            only_first=int((gaps > 0).sum()) if is_share else None,
            only_other=int((gaps < 0).sum()) if is_share else None,
            published=contrast.published,
            measure=contrast.measure,
            unit=measure.unit,
            expect=expect,
            agent=contrast.agent,
            other_agent=contrast.rival_agent,
            difference=difference,
            first_value=first_value,
            other_value=other_value,
        )

    def figure(self, figure: Figure) -> FigureResult:
        measure, family = self._measure(figure), "" if figure.measure == "reputation" else figure.family
        sample = self._sample(measure, figure.arm, figure.draw, family, figure.agent)
        value = _tasks(sample) if measure.unit == POINTS else _rounded(sample.value)
        return FigureResult(figure.name, value, figure.published)

    def arm(self, arm: str, draw: str) -> ArmResult:
        sample, cost = self._sample(MEASURES["solved"], arm, draw), fmean(self.cpu_seconds[arm, draw])
        tasks, rate = sample.statistics.shape[-1], round(sample.value, _DECIMALS)
        return ArmResult(arm, draw, tasks, _tasks(sample), rate, round(cost, _DECIMALS))

    def _measure(self, question: Contrast | Figure) -> Measure:
        """A cost that nobody reported was most likely misspelled, and must not pass for a cost of 0."""
        if question.cost and question.cost not in self._reported_costs:
            return replace(measure_of(question), formula=lambda means: means[0] * np.nan)
        return measure_of(question)

    def _sample(self, measure: Measure, arm: str, draw: str, family: str = "", agent: str = "") -> Sample:
        trials = trials_of(self._protocol.trials, arm, draw)
        runs = [
            [[each for each in self._observed[trial.name] if family in ("", each.family)] for trial in raised_alike]
            for _, raised_alike in groupby(trials, lambda trial: trial.seed)
        ]
        # Each evolution leaves other agents.
        subjects = [subject_in(trial.roster, agent) for trial in trials]
        agents = tuple(dict.fromkeys(name for subject in subjects for name in subject.agents))
        return measure.sample(runs, replace(subjects[0], agents=agents))


def _for_each(sample: Sample, seeds: int) -> Sample:
    return sample._replace(statistics=sample.statistics.repeat(seeds // sample.statistics.shape[1], axis=1))


def _by_task(share: Sample) -> Scores:
    """Each task's mean over the runs that had it."""
    sums: Scores = share.statistics.sum(axis=(1, 2))
    means: Scores = sums[0] / sums[-1]
    return means


def _tasks(share: Sample) -> float:
    return round(float(share.value * share.statistics.shape[-1]), _DECIMALS)


def _rounded(value: float) -> float | None:
    """To six decimals, or to six digits if it is small, as a cost in dollars may be."""
    if math.isnan(value):
        return None
    return round(value, _DECIMALS) if abs(value) >= _SMALL else float(f"{value:.{_DECIMALS}g}")
