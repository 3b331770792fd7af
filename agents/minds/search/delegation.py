"""Handing a helper what a first program leaves undone, and weighing what comes back."""

import math
from dataclasses import dataclass

from agents.minds.search.evidence import EvidenceWeights, pooled
from agents.minds.search.expectations import Expectations
from agents.minds.search.problem import Finding
from agents.solver import Candidate, Solution, SubTask
from dsl.grid import Grid
from dsl.task import Puzzle

# The numbers below were set by hand, and no measurement of any one of them is on record.

# The helper's confidence is for its own part, which is taken to be about this long. A larger number discounts the
# joint program less.
_USUAL_COST = 12.0


@dataclass(frozen=True)
class PartialSolution:
    """A program that gets part of the way, and what it makes of every input."""

    finding: Finding
    grids: tuple[Grid, ...]


@dataclass(frozen=True)
class Delegation:
    """`own` is what the hirer would bid without help."""

    puzzle: Puzzle
    partial_solution: PartialSolution
    own: Solution
    trust: EvidenceWeights

    def subtask(self, helper: str, work: int) -> SubTask:
        grids, outputs = self.partial_solution.grids, self.puzzle.outputs
        remainder = Puzzle(tuple(zip(grids, outputs, strict=False)), grids[len(outputs) :])
        return SubTask(helper, remainder, work, self._finish)

    def _finish(self, help_given: Solution) -> Solution:
        expectations, first = Expectations(self.puzzle), self.partial_solution.finding
        longer = ((_USUAL_COST + first.cost + 2) / _USUAL_COST) ** self.trust.log_cost
        pools = []
        for before, own, theirs in zip(
            self.puzzle.test_inputs, self.own.candidates, help_given.candidates, strict=True
        ):
            weights = [
                longer * math.exp(self.trust.surprises * expectations.surprises(before, c.grid)) for c in theirs
            ]
            composed = [
                Candidate(c.grid, c.confidence, f"then({first.program!r}, {c.program or '…'})") for c in theirs
            ]
            pools.append(pooled([(own, [1.0] * len(own)), (composed, weights)]))
        return Solution(tuple(pools))
