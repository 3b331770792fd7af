"""From a sweep's journals to its table."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

import numpy as np

from broker.journal.replay import Replay
from broker.reports.summary import Summary
from society.results.bootstrap import Scores, paired_interval
from society.sweeps.design import Design


@dataclass(frozen=True)
class SweepRow:
    """Rates are from 0 to 1, with 95% intervals. `difference` is from the table's first row, and is paired."""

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


def tabulate(design: Design, folder: Path, summaries: dict[str, Summary]) -> tuple[SweepRow, ...]:
    rows, first = [], None
    for cell in design.cells:
        names = [cell.run_name(seed) for seed in design.seeds]
        scores = _scores([Replay.of(folder / name) for name in names], design.reraise)
        first = scores if first is None else first
        cost, earned = zip(*(_per_task(summaries[name]) for name in names), strict=True)
        intervals = (*paired_interval(scores, [np.zeros_like(scores)]), *paired_interval(scores, [first]))
        tasks = scores.shape[1]
        rows.append(SweepRow(*cell, len(names), tasks, *intervals, round(fmean(cost), 6), round(fmean(earned), 1)))
    return tuple(rows)


def _per_task(summary: Summary) -> tuple[float, float]:
    return summary.cpu_seconds_per_task or 0.0, sum(agent.earned for agent in summary.agents) / summary.tasks


def _scores(runs: list[Replay], reraised: bool) -> Scores:
    """A row for each raising. With one raising, a task that several seeds drew is one task, not new evidence."""
    marks = [
        [((record.task_id, record.puzzle), record.score) for record in run.rounds(True) if record.score is not None]
        for run in runs
    ]
    if reraised:
        return np.array([[score for _, score in run] for run in marks])
    by_task = defaultdict(list)
    for task, score in (mark for run in marks for mark in run):
        by_task[task].append(score)
    return np.array([[fmean(scores) for scores in by_task.values()]])
