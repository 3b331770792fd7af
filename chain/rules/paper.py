"""The paper's rules: the best-ranked right bid is paid its price, and wrong bids above it are slashed."""

from chain.rules.base import Contest, Entry, shared_with_helper, slash
from protocols.calls import Bid, Guess
from protocols.grids import PackedGrid
from protocols.outcomes import Payment, require
from protocols.values import UNIT_BPS, Amount

_PAPER_BOUNTY = 10**6
_HELPER_REPUTATION = 20


class PaperRules:
    name = "paper"
    version = 1
    starting_reputation = 1000

    def stake(self, bounty: int, seats: int) -> int:
        return bounty // 10

    def bid(self, guesses: tuple[Guess, ...], price: int) -> Bid:
        return Bid(guesses[:1], Amount(price))

    def check(self, bid: Bid, bounty: int) -> None:
        require(len(bid.guesses) == 1, "a bid names one grid")
        require(0 <= bid.guesses[0].confidence_bps <= UNIT_BPS, f"a confidence is from 0 to {UNIT_BPS}")
        require(1 <= bid.price <= bounty, "a price is from 1 to the bounty")

    def grid_ranks(self, contest: Contest) -> dict[PackedGrid, int]:
        ranks: dict[PackedGrid, int] = {}
        for entry in contest.entries:
            grid = entry.bid.guesses[0].grid
            ranks[grid] = max(ranks.get(grid, 0), _rank(entry, contest.bounty))
        return ranks

    def pay(self, contest: Contest, answer: PackedGrid, reputations: dict[str, int]) -> list[Payment]:
        payments: list[Payment] = []
        for entry in sorted(contest.entries, key=lambda entry: (-_rank(entry, contest.bounty), entry.agent)):
            guess = entry.bid.guesses[0]
            if guess.grid == answer:
                reputations[entry.agent] += 40 + guess.confidence_bps // 200
                if entry.hire:
                    reputations[entry.hire.helper] += _HELPER_REPUTATION
                return payments + shared_with_helper(entry, "price", entry.bid.price)
            payments.append(slash(entry.agent, "wrong", contest.stake, reputations))
        return payments


def _rank(entry: Entry, bounty: int) -> int:
    # Prices are rescaled to the paper's bounty: divided by a price in yocto, every rank would be 0.
    price = max(1, entry.bid.price * _PAPER_BOUNTY // bounty)
    return entry.bid.guesses[0].confidence_bps * entry.seat_reputation // price
