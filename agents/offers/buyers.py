"""Who buys an agent's work: a strategy that sets its own prices, or a mind with its network."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from agents.offers.features import puzzle_features, search_features
from agents.offers.network import OfferNetwork, UntilSure
from agents.offers.network_file import SHIPPED_NETWORKS, read_networks
from agents.offers.purchase import Buyer, PricingSolver, Purchase
from agents.offers.slices import GROWTH, Quote
from agents.offers.training import Note, Snapshots, packed_trace, trained
from agents.offers.whole_share import WholeShareBuyer
from agents.solver import Job, Progress, Solution, Solver
from agents.spec import NAMED_OFFERS, Launch


def buyer_for(launch: Launch, solver: Solver) -> Buyer | None:
    """None for an agent that makes no offers. An effort never hires, so a mind with helpers makes none."""
    spec, upbringing = launch.spec, launch.upbringing or {}
    if spec.shadow or spec.offers == "none":
        return None
    if isinstance(solver, PricingSolver):
        return solver if solver.prices_work else None
    if not (solver.works_in_slices or solver.buys_whole_share) or upbringing.get("helpers"):
        return None
    file = Path(launch.folder, spec.offers) if spec.offers else SHIPPED_NETWORKS
    networks = {} if spec.offers in NAMED_OFFERS else read_networks(file)
    mind = upbringing.get("mind", "")
    network = networks.get(mind) or (UntilSure if spec.offers == "until-sure" else OfferNetwork).untrained()
    if solver.buys_whole_share:
        return WholeShareBuyer(solver, network, launch.budget_bps)
    return MindBuyer(
        solver,
        network,
        upbringing.get("boldness", 1.0),
        upbringing.get("growth", GROWTH),
        partial(Snapshots(Path(launch.trains_in)).add, mind=mind) if launch.trains_in else None,
    )


@dataclass
class MindBuyer(Buyer):
    """One that is to train is given `keep`, which it calls with a round and its `network` whenever that changes."""

    solver: Solver
    network: OfferNetwork
    boldness: float = 1.0
    growth: int = GROWTH
    keep: Callable[..., None] | None = None

    def buy(self, job: Job) -> Purchase:
        if self.keep and (network := trained(self.network, job.lessons or ())) is not self.network:
            self.network = network
            self.keep(job.round, network=network)
        return _MindPurchase(self, job)


class _MindPurchase(Purchase):
    def __init__(self, buyer: MindBuyer, job: Job) -> None:
        effort = buyer.solver.begin(job)
        assert effort, "a solver that works in slices begins every job"
        self._effort, self._buyer, self._network, self._job = effort, buyer, buyer.network, job
        self._of_the_puzzle: dict[str, float] = {}
        self._bought = 0
        self._notes: list[Note] = []
        self._next_note = 0

    def spend(self, work: int) -> Quote:
        buyer, total = self._buyer, self._bought + work
        self._next_note = self._next_note or work
        while buyer.keep and not self._effort.is_finished and self._bought < total:
            self._advance_to(min(total, self._next_note))
            if self._effort.is_finished or self._bought == self._next_note:
                features = self._features(self._effort.progress())
                self._notes.append(Note.of(features, self._effort.solution(), self._effort.is_finished))
                self._next_note *= GROWTH
        self._advance_to(total)
        progress = self._effort.progress()
        if self._effort.is_finished or self._bought >= self._job.work:
            return Quote(0, (), progress.confidence)
        # The network prices the usual slice. One of another size is offered for at the same rate.
        wanted = (buyer.growth - 1) * self._bought
        scale = buyer.boldness * (buyer.growth - 1) / (GROWTH - 1)
        chances = tuple(min(1.0, scale * chance) for chance in self._network.chances(self._features(progress)))
        return Quote(wanted, chances, progress.confidence)

    def solution(self) -> Solution:
        return replace(self._effort.solution(), trace=packed_trace(self._notes))

    def close(self) -> None:
        self._effort.close()

    def _advance_to(self, total: int) -> None:
        work, self._bought = total - self._bought, total
        if work:
            self._effort.advance(work)

    def _features(self, progress: Progress) -> dict[str, float]:
        self._of_the_puzzle = self._of_the_puzzle or puzzle_features(self._job.puzzle)
        return self._of_the_puzzle | search_features(progress, self._bought)
