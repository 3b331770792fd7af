"""Weighing the pupils' drawings, and voting among them."""

import math
from collections import defaultdict
from typing import NamedTuple

import numpy as np

from agents.core.decoding import drawings
from agents.core.test_time_training import Sitting
from agents.minds.search.evidence import best_two
from agents.minds.search.expectations import Expectations
from agents.solver import Candidate, Solution
from agents.upbringing import Methods
from dsl.grid import Grid, fingerprint
from dsl.task import Puzzle


class Signs(NamedTuple):
    """What speaks for a drawing, or a weight for each. The weighted sum is the log-odds."""

    base: float
    surprise: float
    foretold: float
    misfit: float
    turned: float
    doubt: float
    votes: float
    refined: float
    suspicion: float
    surprises: float
    strangeness: float
    changes: float


# Rounded from a fit to the drawings for 120 tasks of `dev-study`.
_TRUST = Signs(
    base=-3.2,
    surprise=-0.7,
    foretold=0.8,
    misfit=-1.5,
    turned=1.0,
    doubt=-1.8,
    votes=1.8,
    refined=1.5,
    suspicion=-0.2,
    surprises=-1.0,
    strangeness=-2.3,
    changes=0.8,
)


class Ballot:
    def __init__(self, puzzle: Puzzle, methods: Methods) -> None:
        self._puzzle, self._methods = puzzle, methods
        self._expectations = Expectations(puzzle)
        self._sittings = 0
        self.cast: list[list[tuple[Signs, Grid, str]]] = [[] for _ in puzzle.test_inputs]

    def add(self, sitting: Sitting) -> None:
        pupil, stage = sitting.pupil, sitting.pupil.sheets.stage
        changes = sum(np.count_nonzero(a != b) for a, b in zip(stage.canvases, stage.outputs, strict=False))
        self._sittings += 1
        for test, before in enumerate(self._puzzle.test_inputs):
            example = len(stage.outputs) + test
            for drawing in drawings(pupil, example, self._methods):
                grid = stage.answer(test, drawing.colours.astype(np.uint8).reshape(stage.canvases[example].shape))
                if grid is not None:
                    signs = Signs(
                        base=1.0,
                        surprise=math.log1p(sitting.surprise),
                        foretold=sitting.foretold,
                        misfit=math.log1p(sitting.misfit),
                        turned=len(pupil.sheets.examples[0]) > 1,
                        doubt=math.log1p(drawing.doubt),
                        votes=drawing.votes,
                        refined=drawing.refined,
                        suspicion=math.log1p(drawing.suspicion),
                        surprises=min(3, self._expectations.surprises(before, grid)),
                        strangeness=self._expectations.strangeness(before, grid),
                        changes=math.log1p(changes),
                    )
                    self.cast[test].append((signs, grid, stage.program))

    def solution(self) -> Solution:
        return Solution(tuple(map(self._count, self.cast)))

    def _count(self, cast: list[tuple[Signs, Grid, str]]) -> tuple[Candidate, ...]:
        """A grid's odds are its mean over the sittings; or, without voting, the best that any gave it."""
        backers: defaultdict[bytes, list[tuple[float, Grid, str]]] = defaultdict(list)
        for signs, grid, program in cast:
            backers[fingerprint(grid)].append((math.exp(np.dot(signs, _TRUST)), grid, program))
        totals = []
        for group in backers.values():
            best, grid, program = max(group, key=lambda backer: backer[0])
            mean = sum(odds for odds, _, _ in group) / self._sittings
            totals.append((mean if self._methods.voting else best, grid, program))
        return best_two(totals, least_confidence=0.0)
