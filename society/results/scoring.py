"""Scoring submissions against the truth."""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from dsl.grid import same
from dsl.submission import Submission
from dsl.task import Answers
from society.results.bootstrap import paired_interval


@dataclass(frozen=True)
class Score:
    """Rates are from 0 to 1. `missing` tasks count as wrong; `unknown` ones are not in the truth."""

    tasks: int
    outputs: int
    pass_at_2: float
    per_output: float
    whole_task: float
    missing: int
    unknown: int


@dataclass(frozen=True)
class Comparison:
    """`difference` is the first's pass@2 less the other's; `low` to `high` is its paired 95% interval."""

    first: Score
    other: Score
    difference: float
    low: float
    high: float


def score_submission(submission: Submission, truth: dict[str, Answers]) -> Score:
    marks = _marks(submission, truth)
    outputs = [mark for task in marks for mark in task]
    return Score(
        tasks=len(marks),
        outputs=len(outputs),
        pass_at_2=float(sum(map(_share, marks)) / len(marks)),
        per_output=sum(outputs) / len(outputs),
        whole_task=sum(map(all, marks)) / len(marks),
        missing=len(truth.keys() - submission.keys()),
        unknown=len(submission.keys() - truth.keys()),
    )


def compare_submissions(first: Submission, other: Submission, truth: dict[str, Answers]) -> Comparison:
    """A seeded bootstrap over tasks."""
    ours, theirs = (np.array([[*map(_share, _marks(each, truth))]], float) for each in (first, other))
    scores = score_submission(first, truth), score_submission(other, truth)
    return Comparison(*scores, *paired_interval(ours, [theirs]))


def _marks(submission: Submission, truth: dict[str, Answers]) -> list[list[bool]]:
    """For each task with an answer, whether each answered test input was matched."""
    marks = []
    for task_id, answers in truth.items():
        entries = [*submission.get(task_id, ()), *[()] * len(answers)]
        known = [(answer, grids) for answer, grids in zip(answers, entries, strict=False) if answer is not None]
        marks.append([any(same(grid, answer) for grid in grids) for answer, grids in known])
    return [task for task in marks if task]


def _share(marks: list[bool]) -> Fraction:
    return Fraction(sum(marks), len(marks))
