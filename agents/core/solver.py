"""The core as a solver: it bids what its pupils draw, and judges other agents' candidates by their likelihood."""

import math
from collections.abc import Sequence
from dataclasses import replace

from agents.core.canvases import shortened
from agents.core.meta_weights import Endowment
from agents.core.test_time_training import Tutor
from agents.core.voting import Ballot
from agents.learning.mlp import count_parameters
from agents.minds.search.evidence import LEAST_CONFIDENCE
from agents.solver import Candidate, Job, Solution, Solver
from agents.upbringing import Methods
from dsl.grid import Grid
from dsl.language.evaluation import Meter
from dsl.task import Puzzle

# The log-odds of a verdict from pupils who are all sure; and the merit that stands for having no opinion.
_FIRMEST_VERDICT = 3.0
_NO_OPINION = 0.05


class CoreSolver(Solver):
    judges = True

    def __init__(self, endowment: Endowment, methods: Methods) -> None:
        self._tutor = Tutor(endowment, methods)
        self.parameters = count_parameters(endowment.as_weights())

    def solve(self, job: Job) -> Solution:
        meter, puzzle = Meter(job.work), shortened(job.puzzle)
        if job.rivals:
            lots = list(zip(puzzle.test_inputs, job.rivals, strict=True))
            share = job.work / max(1, sum(len(grids) > 1 for _, grids in lots))
            return Solution(tuple(self._judge(puzzle, *lot, Meter(share)) for lot in lots))
        ballot = Ballot(job.puzzle, self._tutor.methods)
        for sitting in self._tutor.sittings(puzzle, meter):
            ballot.add(sitting)
            if job.abandoned.is_set():
                break
        self.grids += meter.count.grids
        lots_bid = ballot.solution().candidates
        return Solution(tuple(tuple(c for c in each if c.confidence >= LEAST_CONFIDENCE) for each in lots_bid))

    def _judge(self, puzzle: Puzzle, before: Grid, rivals: Sequence[Grid], meter: Meter) -> tuple[Candidate, ...]:
        """The rivals are set as demonstrations that are never taught, so that every view applies to them too."""
        if len(rivals) != 2:
            return ()
        pairs = (*((before, grid) for grid in rivals), *puzzle.demonstrations)
        leaning, merit = 0.0, _NO_OPINION
        for sitting in self._tutor.sittings(replace(puzzle, demonstrations=pairs, test_inputs=()), meter, unseen=2):
            leaning += sitting.merit * math.tanh((sitting.pupil.marks(1)[0] - sitting.pupil.marks(0)[0]) / 2)
            merit += sitting.merit
        first = 1 / (1 + math.exp(-_FIRMEST_VERDICT * leaning / merit))
        return (Candidate(rivals[0], first, ""), Candidate(rivals[1], 1 - first, "")) if leaning else ()
