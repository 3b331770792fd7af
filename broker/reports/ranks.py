"""How a lot's bids were ranked, and which of them tied. It never needs a user's rule file."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from broker.reports.records import LotRecord
from chain.rules.base import Contest, Entry
from chain.rules.evidence import EvidenceRules
from chain.rules.paper import PaperRules
from chain.settlement import ranks_of
from protocols.grids import PackedGrid
from protocols.outcomes import Ranks


@dataclass(frozen=True)
class Tie:
    """Between bids, `agents` are in the order that the market took them. Between grids, they bid those grids."""

    between: Literal["bids", "grids"]
    rank: int
    agents: tuple[str, ...]


class Ranking:
    def __init__(self, lot: LotRecord) -> None:
        self._lot = lot
        self._ranks = (lot.ended and lot.ended.ranks) or _built_in_ranks(lot)
        self._grids = dict(self._ranks.grids)

    def of_guess(self, agent: str, place: int) -> int | None:
        """None for a shadow's, and for one that the rules did not take."""
        ranks = self._ranks.bids.get(agent, ())
        return ranks[place] if place < len(ranks) else None

    def of_grid(self, grid: PackedGrid) -> int | None:
        return self._grids.get(grid)

    def ties(self) -> Iterator[Tie]:
        """Those that can have decided something: who was paid, or the attempts and their order."""
        bidders, grids = defaultdict(list), defaultdict(set)
        for agent, ranks in sorted(self._ranks.bids.items()) if self._ranks.pays_by_rank else ():
            bidders[ranks[0]].append(agent)
        for rank in sorted(bidders, reverse=True):
            if len(bidders[rank]) > 1:
                yield Tie("bids", rank, tuple(bidders[rank]))
        for grid, rank in self._ranks.grids:
            grids[rank].add(grid)
        for rank, tied in grids.items():
            if len(tied) > 1 and tied.intersection(self._lot.attempts):
                yield Tie("grids", rank, tuple(agent for agent in self._ranks.bids if tied & self._named_by(agent)))

    def _named_by(self, agent: str) -> set[PackedGrid]:
        taken = self._lot.openings[agent].call.bid.guesses[: len(self._ranks.bids[agent])]
        return {guess.grid for guess in taken}


def _built_in_ranks(lot: LotRecord) -> Ranks:
    """No number of the built-in rules bears on a rank, and only `paper`'s bids have a price."""
    entries = tuple(
        Entry(agent, lot.seats[agent], lot.openings[agent].call.bid)
        for agent in sorted(lot.seats.keys() & lot.openings.keys())
    )
    rules = PaperRules() if any(entry.bid.price for entry in entries) else EvidenceRules()
    return ranks_of(rules, Contest(lot.number, lot.bounty, lot.stake, entries, ()))
