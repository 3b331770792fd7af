"""Asking a judge which of a mind's two candidates is right, and weighing the verdict."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from agents.solver import Candidate, Solution, SubTask
from dsl.grid import fingerprint
from dsl.task import Puzzle

# The numbers below were set by hand, and no measurement of any one of them is on record.

# No judge is believed to rule a candidate out. A lower floor lets one verdict move more confidence.
_LEAST_BACKING = 0.02


def judging_subtask(puzzle: Puzzle, own: Solution, judge: str, work: int) -> SubTask | None:
    """None unless some test input has two candidates. The judge is shown their grids and nothing else."""
    rivals = tuple(
        tuple(Candidate(each.grid, 0.5, "") for each in lot) if len(lot) == 2 else () for lot in own.candidates
    )
    return SubTask(judge, puzzle, work, partial(_after, own), Solution(rivals)) if any(rivals) else None


def _after(own: Solution, verdict: Solution) -> Solution:
    return Solution(tuple(map(_reweighed, own.candidates, verdict.candidates)))


def _reweighed(own: Sequence[Candidate], verdict: Sequence[Candidate]) -> tuple[Candidate, ...]:
    """The candidates keep their total confidence, and share it out anew."""
    backing = {fingerprint(each.grid): max(_LEAST_BACKING, each.confidence) for each in verdict}
    odds = [each.confidence * backing.get(fingerprint(each.grid), _LEAST_BACKING) for each in own]
    total = sum(each.confidence for each in own)
    reweighed = (replace(each, confidence=total * share / sum(odds)) for each, share in zip(own, odds, strict=True))
    return tuple(sorted(reweighed, key=lambda each: -each.confidence))
