"""Who buys an agent's work: a strategy that sets its own prices, or a mind with its network."""

from dataclasses import dataclass
from pathlib import Path

from agents.offers.features import puzzle_features, search_features
from agents.offers.network import OfferNetwork
from agents.offers.network_file import SHIPPED_NETWORKS, read_networks
from agents.offers.purchase import Buyer, PricingSolver, Purchase
from agents.offers.slices import Quote, next_slice
from agents.solver import Job, Solution, Solver
from agents.spec import Launch


def buyer_for(launch: Launch, solver: Solver) -> Buyer | None:
    """None for an agent that makes no offers. An effort never hires, so a mind with helpers makes none."""
    spec, upbringing = launch.spec, launch.upbringing or {}
    if spec.shadow or spec.offers == "none":
        return None
    if isinstance(solver, PricingSolver):
        return solver if solver.prices_work else None
    if not solver.works_in_slices or upbringing.get("helpers"):
        return None
    file = Path(launch.folder, spec.offers) if spec.offers else SHIPPED_NETWORKS
    networks = {} if spec.offers == "untrained" else read_networks(file)
    return MindBuyer(solver, networks.get(upbringing.get("mind", "")) or OfferNetwork.untrained())


@dataclass(frozen=True)
class MindBuyer(Buyer):
    solver: Solver
    network: OfferNetwork

    def buy(self, job: Job) -> Purchase:
        return _MindPurchase(self, job)


class _MindPurchase(Purchase):
    def __init__(self, buyer: MindBuyer, job: Job) -> None:
        effort = buyer.solver.begin(job)
        assert effort, "a solver that works in slices begins every job"
        self._effort, self._network, self._job = effort, buyer.network, job
        self._of_the_puzzle: dict[str, float] = {}
        self._bought = 0

    def spend(self, work: int) -> Quote:
        self._bought += work
        self._effort.advance(work)
        progress = self._effort.progress()
        if self._effort.is_finished or self._bought >= self._job.work:
            return Quote(0, (), progress.confidence)
        self._of_the_puzzle = self._of_the_puzzle or puzzle_features(self._job.puzzle)
        chances = self._network.chances(self._of_the_puzzle | search_features(progress, self._bought))
        return Quote(next_slice(self._bought), chances, progress.confidence)

    def solution(self) -> Solution:
        return self._effort.solution()

    def close(self) -> None:
        self._effort.close()
