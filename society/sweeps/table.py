"""From a sweep's journals to its tables."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np

from broker.journal.replay import Replay
from broker.reports.summary import Summary
from society.results.bootstrap import Sample, Scores, measure_interval, paired_interval
from society.results.measures import MEASURES, Subject
from society.results.observations import SOCIETY, Observation, observe
from society.sweeps.design import Cell, Design

# The bootstrap's memory grows with the square of the runs, so past this many they are resampled in batches.
_MOST_BATCHES = 100

_Runs = Sequence[Sequence[Observation]]


@dataclass(frozen=True)
class SweepRow:
    """Rates are from 0 to 1, with 95% intervals. `difference` is from the table's first row, and is paired.

    `varied` has the row's value for each key of the file's `vary`.
    """

    society: str
    rules: str
    budget_seconds: float
    runs: int
    tasks: int
    pass_at_2: float
    low: float
    high: float
    difference: float
    difference_low: float
    difference_high: float
    cpu_seconds_per_task: float
    earned_per_task: float
    varied: dict[str, Any] = field(default_factory=dict, hash=False)


@dataclass(frozen=True, kw_only=True)
class SweepAgentRow:
    """One agent in one of a sweep's rows, as a mean over the seeds and over its `copies`.

    `earned_difference` is from the first row that has this agent, and is paired.
    """

    society: str
    rules: str
    budget_seconds: float
    varied: dict[str, Any] = field(hash=False)
    agent: str
    copies: int
    pass_at_2: float
    low: float
    high: float
    earned_per_task: float
    earned_low: float
    earned_high: float
    earned_difference: float
    earned_difference_low: float
    earned_difference_high: float
    reputation: float | None
    late: float
    errors: float
    cpu_seconds_per_task: float
    work_per_task: float
    costs_per_task: dict[str, float] = field(hash=False)


class Tables:
    """A row for each cell of the design, and one for each agent in each cell."""

    def __init__(self, design: Design, folder: Path, summaries: dict[str, Summary]) -> None:
        self.rows: list[SweepRow] = []
        self.agents: list[SweepAgentRow] = []
        self._reraised = design.reraise
        self._first_scores: Scores | None = None
        self._first_earnings: dict[str, Sample] = {}
        for cell in design.cells:
            plans = {(name := cell.run_name(seed)): design.plans[name] for seed in design.seeds}
            runs = [observe(Replay.of(folder / name), plan.tasks.tasks) for name, plan in plans.items()]
            own = [summaries[name] for name in plans]
            self.rows.append(self._row(cell, runs, own))
            for agent, copies in plans[name].roster.groups.items():
                self.agents.append(self._agent_row(cell, agent, copies, runs, own))

    def _row(self, cell: Cell, runs: _Runs, summaries: list[Summary]) -> SweepRow:
        scores = self._scores(runs, (SOCIETY,))
        self._first_scores = first = scores if self._first_scores is None else self._first_scores
        return SweepRow(
            cell.society,
            cell.rules,
            cell.budget_seconds,
            len(runs),
            scores.shape[1],
            *paired_interval(scores, [np.zeros_like(scores)]),
            *paired_interval(scores, [first]),
            round(fmean(each.cpu_seconds_per_task or 0.0 for each in summaries), 6),
            round(fmean(sum(agent.earned for agent in each.agents) / each.tasks for each in summaries), 1),
            cell.variation.by_name,
        )

    def _agent_row(
        self, cell: Cell, agent: str, copies: tuple[str, ...], runs: _Runs, summaries: list[Summary]
    ) -> SweepAgentRow:
        scores = self._scores(runs, copies)
        score = paired_interval(scores, [np.zeros_like(scores)])
        starts = range(min(len(runs), _MOST_BATCHES))
        batches = [[each for run in runs[start::_MOST_BATCHES] for each in run] for start in starts]
        earnings = MEASURES["earned"].sample([batches], Subject(copies))
        earned = measure_interval(earnings, [Sample(np.zeros_like(earnings.statistics[:1]))])
        gap = measure_interval(earnings, [self._first_earnings.setdefault(agent, earnings)])
        own, tasks = [each for run in summaries for each in run.agents if each.name in copies], summaries[0].tasks
        costs = sorted({name for each in own for name in each.costs})
        return SweepAgentRow(
            society=cell.society,
            rules=cell.rules,
            budget_seconds=cell.budget_seconds,
            varied=cell.variation.by_name,
            agent=agent,
            copies=len(copies),
            pass_at_2=score.difference,
            low=score.low,
            high=score.high,
            earned_per_task=round(earned.difference, 1),
            earned_low=round(earned.low, 1),
            earned_high=round(earned.high, 1),
            earned_difference=round(gap.difference, 1),
            earned_difference_low=round(gap.low, 1),
            earned_difference_high=round(gap.high, 1),
            reputation=None if own[0].shadow else round(fmean(each.reputation or 0 for each in own), 1),
            late=fmean(each.late for each in own),
            errors=fmean(each.errors for each in own),
            cpu_seconds_per_task=round(fmean(each.cpu_seconds for each in own) / tasks, 6),
            work_per_task=round(fmean(each.work for each in own) / tasks, 1),
            costs_per_task={name: fmean(each.costs.get(name, 0.0) for each in own) / tasks for name in costs},
        )

    def _scores(self, runs: _Runs, agents: Sequence[str]) -> Scores:
        """A row for each raising.

        With one raising, a task that several seeds drew is one task, not new evidence.
        """
        marks = [
            [
                (each.task, fmean(each.counts.get(("solved", agent), 0.0) for agent in agents))
                for each in run
                if each.is_scored
            ]
            for run in runs
        ]
        if self._reraised:
            return np.array([[score for _, score in run] for run in marks])
        by_task = defaultdict(list)
        for task, score in (mark for run in marks for mark in run):
            by_task[task].append(score)
        return np.array([[fmean(scores) for scores in by_task.values()]])
