"""From a solution to sealed bids."""

from dataclasses import dataclass

from agents.packing import packed_grid
from agents.solver import HELPER_SHARE_BPS, Candidate, Solution
from chain.rules.base import Rules
from protocols.calls import Guess, PlaceBid, RevealBid, Subcontract
from protocols.commitments import bid_commitment, new_salt
from protocols.grids import PackedGrid
from protocols.messages import Commit, Opening, Reveal, RoundOpened
from protocols.values import UNIT_BPS, Record, clip

# The paper's cap on a price.
_MAX_PRICE_BPS = 9200


class Sealed(Record, frozen=True):
    """Both of a round's messages. It holds the salts, so it is saved before the first is sent."""

    commit: Commit
    reveal: Reveal


@dataclass(frozen=True)
class Bidder:
    name: str
    market: str
    rules: Rules
    base_price_bps: int

    def seal(self, opened: RoundOpened, solution: Solution, sureness_bps: int = 0) -> Sealed:
        bids, hires, openings = [], [], []
        reputation = opened.seats.get(self.name, self.rules.starting_reputation)
        usual_price = opened.bounty * self.price_bps(reputation) // UNIT_BPS
        prices = solution.prices or (None,) * len(opened.lots)
        for lot, candidates, price in zip(opened.lots, solution.candidates, prices, strict=True):
            offers = _distinct(candidates)
            if not offers:
                continue
            guesses = tuple(Guess(grid, round(offer.confidence * UNIT_BPS)) for grid, offer in offers.items())
            bid, salt = self.rules.bid(guesses, min(price or usual_price, opened.bounty)), new_salt()
            bids.append(PlaceBid(lot, bid_commitment(self.market, lot, self.name, bid, salt)))
            programs = tuple(clip(offers[guess.grid].program) for guess in bid.guesses)
            openings.append(Opening(RevealBid(lot, bid, salt), programs))
            helper = offers[guesses[0].grid].helper
            if helper != self.name and helper in opened.seats and self.name in opened.seats:
                hires.append(Subcontract(lot, helper, HELPER_SHARE_BPS))
        # The cause stays with the owner: an error's text may hold a bid, a secret or a held-out grid.
        commit = Commit(
            opened.round,
            tuple(bids),
            tuple(hires),
            trouble=bool(solution.trouble),
            work=solution.work,
            costs=dict(solution.costs),
            sureness_bps=sureness_bps if bids else 0,
        )
        return Sealed(commit, Reveal(opened.round, tuple(openings)))

    def price_bps(self, reputation: int) -> int:
        """The paper's price, which rises with wins and does not fall below its base."""
        rise = self.base_price_bps * 15 * max(0, reputation - 1000) // 100_000
        return min(_MAX_PRICE_BPS, self.base_price_bps + rise)


def _distinct(candidates: tuple[Candidate, ...]) -> dict[PackedGrid, Candidate]:
    offers: dict[PackedGrid, Candidate] = {}
    for candidate in candidates:
        offers.setdefault(packed_grid(candidate.grid), candidate)
    return offers
