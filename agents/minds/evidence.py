"""Weighing the programs that a mind has found, and voting among their answers."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from agents.minds.problem import Finding
from agents.solver import Candidate
from dsl.grid import Grid, fingerprint

_LEAST_CONFIDENCE = 0.002


@dataclass(frozen=True)
class Evidence:
    """One program's answer to one test input.

    `misfit` is the share of the demonstrations that it gets wrong, and `wrong_cells` the cells. `changes` is how
    many cells the demonstrations gave it to explain.
    """

    grid: Grid
    finding: Finding
    surprises: int
    strangeness: float
    misfit: float
    wrong_cells: int
    changes: int
    demonstrations: int

    def features(self) -> tuple[float, ...]:
        """What a mind's `trust` has one weight for each of. Their weighted sum is the log-odds of being right."""
        return (
            1.0,
            math.log(2 + self.finding.cost),
            self.finding.cost / 50,
            min(self.surprises, 3),
            self.strangeness,
            self.misfit,
            math.log1p(self.wrong_cells),
            math.log1p(self.changes),
            math.log(self.demonstrations),
        )


def vote(gathered: Sequence[Evidence], trust: Sequence[float]) -> tuple[Candidate, ...]:
    """Programs that agree are far from independent, so each further one adds less."""
    backers: defaultdict[bytes, list[tuple[float, Evidence]]] = defaultdict(list)
    weighed = [(math.exp(sum(map(float.__mul__, trust, map(float, one.features())))), one) for one in gathered]
    for odds, evidence in sorted(weighed, key=lambda pair: -pair[0]):
        backers[fingerprint(evidence.grid)].append((odds, evidence))
    totals = [
        (sum(odds / 2**rank for rank, (odds, _) in enumerate(group)), group[0][1]) for group in backers.values()
    ]
    whole = 1 + sum(total for total, _ in totals)
    best = sorted(totals, key=lambda pair: -pair[0])[:2]
    return tuple(
        Candidate(evidence.grid, total / whole, repr(evidence.finding.program))
        for total, evidence in best
        if total / whole >= _LEAST_CONFIDENCE
    )
