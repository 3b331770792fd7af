"""Weighing the programs that a mind has found, and voting among their answers.

Many programs fit the demonstrations, and most are coincidences. A log-linear model gives each program's answer
odds, from how short the program is, how well it fits, and how much the answer looks like the outputs. The odds of
programs that agree add up, each counting half as much as the one before. A grid's confidence is its odds over one
plus the odds of all grids, where the one stands for none of them being right.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from agents.learning.mlp import Weights
from agents.minds.search.problem import Finding
from agents.solver import Candidate
from dsl.grid import Grid, fingerprint
from dsl.inputs import InputError

# The numbers below were set by hand, and no measurement of any one of them is on record.

# A fainter candidate is not bid. A lower floor keeps more long shots, nearly all of them wrong.
LEAST_CONFIDENCE = 0.002
# Keeps the odds finite when a vote's confidences add up to one.
_LEAST_NONE_RIGHT = 0.001


class EvidenceFeatures(NamedTuple):
    """What counts for or against an answer. Weights files hold a weight for each, in this order."""

    base: float
    log_cost: float
    cost: float
    surprises: float
    strangeness: float
    misfit: float
    log_wrong_cells: float
    log_changes: float
    log_demonstrations: float
    log_work: float
    holdout_correct: float


class EvidenceWeights(EvidenceFeatures):
    """A mind's trust: a weight for each feature. The weighted sum is the log-odds that an answer is right."""

    __slots__ = ()

    @classmethod
    def of(cls, weights: Weights) -> "EvidenceWeights":
        if "trust" not in weights or weights["trust"].shape != (len(cls._fields),):
            raise InputError("the weights do not have this mind's shapes")
        return cls(*weights["trust"].tolist())


@dataclass(frozen=True)
class Evidence:
    """One program's answer to one test input.

    `misfit` is the share of the demonstrations that it gets wrong, and `wrong_cells` the cells. `changes` is how
    many cells the demonstrations gave it to explain, and `work` how long the search had run. It is
    `holdout_correct` if it was found without one demonstration, and fits that one too.
    """

    grid: Grid
    finding: Finding
    surprises: int
    strangeness: float
    misfit: float
    wrong_cells: int
    changes: int
    demonstrations: int
    work: float
    holdout_correct: bool

    def features(self) -> EvidenceFeatures:
        return EvidenceFeatures(
            base=1.0,
            log_cost=math.log(2 + self.finding.cost),
            cost=self.finding.cost / 50,
            surprises=min(self.surprises, 3),
            strangeness=self.strangeness,
            misfit=self.misfit,
            log_wrong_cells=math.log1p(self.wrong_cells),
            log_changes=math.log1p(self.changes),
            log_demonstrations=math.log(self.demonstrations),
            log_work=math.log1p(self.work / 100_000),
            holdout_correct=self.holdout_correct,
        )

    def odds(self, trust: EvidenceWeights) -> float:
        return math.exp(sum(weight * value for weight, value in zip(trust, self.features(), strict=True)))


def vote(gathered: Sequence[Evidence], trust: EvidenceWeights) -> tuple[Candidate, ...]:
    """Programs that agree are far from independent, so each further one adds less."""
    backers: defaultdict[bytes, list[tuple[float, Evidence]]] = defaultdict(list)
    weighed = [(evidence.odds(trust), evidence) for evidence in gathered]
    for odds, evidence in sorted(weighed, key=lambda pair: -pair[0]):
        backers[fingerprint(evidence.grid)].append((odds, evidence))
    return best_two(
        [
            (
                sum(odds / 2**rank for rank, (odds, _) in enumerate(group)),
                group[0][1].grid,
                group[0][1].finding.program,
            )
            for group in backers.values()
        ]
    )


def pooled(opinions: Sequence[tuple[Sequence[Candidate], Sequence[float]]]) -> tuple[Candidate, ...]:
    """Adds up the odds of separate votes, each candidate's times its weight."""
    totals: dict[bytes, tuple[float, Grid, str]] = {}
    for candidates, weights in opinions:
        none_right = max(_LEAST_NONE_RIGHT, 1 - sum(candidate.confidence for candidate in candidates))
        for candidate, weight in zip(candidates, weights, strict=True):
            odds, grid, program = totals.get(
                key := fingerprint(candidate.grid), (0.0, candidate.grid, candidate.program)
            )
            totals[key] = (odds + weight * candidate.confidence / none_right, grid, program)
    return best_two(list(totals.values()))


def best_two(
    totals: Sequence[tuple[float, Grid, object]], least_confidence: float = LEAST_CONFIDENCE
) -> tuple[Candidate, ...]:
    """From each grid's odds and program."""
    whole = 1 + sum(odds for odds, _, _ in totals)
    best = sorted(totals, key=lambda total: -total[0])[:2]
    return tuple(
        Candidate(grid, odds / whole, str(program))
        for odds, grid, program in best
        if odds / whole >= least_confidence
    )
