"""How a solver that cannot pause buys its work: its whole share at once, or nothing.

Its network reads the puzzle alone, and gives the chance of solving what no other mind does. The offer falls as the
others grow sure. So it is served after their likelier slices, and not at all once the puzzle is solved.
"""

from dataclasses import dataclass, replace

from agents.offers.features import puzzle_features
from agents.offers.network import OfferNetwork
from agents.offers.purchase import Buyer, Purchase
from agents.offers.slices import Quote
from agents.solver import Job, Solution, Solver
from protocols.values import UNIT_BPS


@dataclass
class WholeShareBuyer(Buyer):
    solver: Solver
    network: OfferNetwork
    share_bps: int

    def buy(self, job: Job) -> Purchase:
        return _WholeShare(self, job)


class _WholeShare(Purchase):
    def __init__(self, buyer: WholeShareBuyer, job: Job) -> None:
        self._buyer, self._job = buyer, job
        self._solution, self._bought = Solution.empty(job), 0

    def spend(self, work: int) -> Quote:
        """It saves the opening slice for when it has the rest."""
        buyer, is_opening = self._buyer, not self._bought
        self._bought += work
        if is_opening and (rest := self._job.work * buyer.share_bps // UNIT_BPS - work) > 0:
            return Quote(rest, buyer.network.chances(puzzle_features(self._job.puzzle)), 0.0)
        self._solution = buyer.solver.solve(replace(self._job, work=self._bought))
        return Quote(0, (), min(lot[0].confidence if lot else 0.0 for lot in self._solution.candidates))

    def solution(self) -> Solution:
        return self._solution

    def close(self) -> None:
        """Nothing stays open between its slices."""
