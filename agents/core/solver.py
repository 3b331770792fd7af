"""The core as a solver: it bids what its fits draw, and judges other agents' candidates by their likelihood."""

import math
from collections.abc import Sequence
from dataclasses import replace

from agents.core.canvases import shortened
from agents.core.meta_weights import MetaWeights
from agents.core.test_time_training import Scheduler
from agents.core.upbringing import Methods
from agents.core.voting import Vote
from agents.minds.search.evidence import LEAST_CONFIDENCE
from agents.solver import Candidate, Job, Solution, Solver
from dsl.grid import Grid
from dsl.language.evaluation import Meter
from dsl.task import Puzzle

# It stops once it is this sure of every test. On 53 kept-out tasks that saved a sixth of the time and lost none.
_SURE = 0.95
# The numbers below were set by hand, and no measurement of any one of them is on record.

# The log-odds of a verdict from fits that are all sure. More lets the core overrule a hirer more often.
_FIRMEST_VERDICT = 3.0
# The merit that stands for having no opinion. More softens the verdict of poor fits.
_NO_OPINION = 0.05


class CoreSolver(Solver):
    judges = True
    buys_whole_share = True

    def __init__(self, meta_weights: MetaWeights, methods: Methods) -> None:
        self._scheduler = Scheduler(meta_weights, methods)

    def solve(self, job: Job) -> Solution:
        meter, puzzle = Meter(job.work), shortened(job.puzzle)
        if job.rivals:
            lots = list(zip(puzzle.test_inputs, job.rivals, strict=True))
            share = job.work / max(1, sum(len(grids) > 1 for _, grids in lots))
            meters = [Meter(share) for _ in lots]
            verdicts = tuple(self._judge(puzzle, *lot, own) for lot, own in zip(lots, meters, strict=True))
            return Solution(verdicts, work=round(sum(own.count.work for own in meters)))
        vote = Vote(job.puzzle, self._scheduler.methods, self._scheduler.meta_weights.vote)
        for fit in self._scheduler.fits(puzzle, meter):
            vote.add(fit)
            if job.abandoned.is_set() or _is_sure(vote.solution()):
                break
        self.grids += meter.count.grids
        lots_bid = vote.solution().candidates
        confident = tuple(tuple(c for c in each if c.confidence >= LEAST_CONFIDENCE) for each in lots_bid)
        return Solution(confident, work=round(meter.count.work))

    def _judge(self, puzzle: Puzzle, before: Grid, rivals: Sequence[Grid], meter: Meter) -> tuple[Candidate, ...]:
        """The rivals pass as demonstrations that it never trains on, so that every view applies to them too."""
        if len(rivals) != 2:
            return ()
        pairs = (*((before, grid) for grid in rivals), *puzzle.demonstrations)
        margin, merit = 0.0, _NO_OPINION
        for fit in self._scheduler.fits(replace(puzzle, demonstrations=pairs, test_inputs=()), meter, unseen=2):
            margin += fit.merit * math.tanh((fit.model.evaluate(1)[0] - fit.model.evaluate(0)[0]) / 2)
            merit += fit.merit
        first = 1 / (1 + math.exp(-_FIRMEST_VERDICT * margin / merit))
        return (Candidate(rivals[0], first, ""), Candidate(rivals[1], 1 - first, "")) if margin else ()


def _is_sure(solution: Solution) -> bool:
    return all(lot and lot[0].confidence > _SURE for lot in solution.candidates)
