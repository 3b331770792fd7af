"""The paper's rules: the best-ranked right bid is paid its price, and wrong bids above it are slashed."""

from chain.rules.base import Contest, Entry, Rules, slash
from protocols.calls import Bid, Guess
from protocols.grids import PackedGrid
from protocols.outcomes import Payment, require
from protocols.values import UNIT_BPS, Amount

_PAPER_BOUNTY = 10**6


class PaperRules(Rules):
    """The numbers are the paper's.

    A slashed bid loses `reputation_step`. The winner gains `winner_gain`, and up to `confidence_gain` more.
    """

    name = "paper"
    version = 1
    pays_by_rank = True
    stake_bps = 1000
    starting_reputation = 1000
    reputation_step = 60
    winner_gain = 40
    confidence_gain = 50
    helper_gain = 20

    def stake(self, bounty: int, seats: int) -> int:
        return bounty * self.stake_bps // UNIT_BPS

    def bid(self, guesses: tuple[Guess, ...], price: int) -> Bid:
        return Bid(guesses[:1], Amount(price))

    def check(self, bid: Bid, bounty: int) -> None:
        require(len(bid.guesses) == 1, "a bid names one grid")
        require(0 <= bid.guesses[0].confidence_bps <= UNIT_BPS, f"a confidence is from 0 to {UNIT_BPS}")
        require(1 <= bid.price <= bounty, "a price is from 1 to the bounty")

    def rank(self, contest: Contest, entry: Entry, guess: Guess) -> int:
        # Prices are rescaled to the paper's bounty: divided by a price in yocto, every rank would be 0.
        price = max(1, entry.bid.price * _PAPER_BOUNTY // contest.bounty)
        return guess.confidence_bps * entry.seat_reputation // price

    def grid_ranks(self, contest: Contest) -> dict[PackedGrid, int]:
        ranks: dict[PackedGrid, int] = {}
        for entry in contest.entries:
            guess = entry.bid.guesses[0]
            rank = self.rank(contest, entry, guess)
            ranks[guess.grid] = max(ranks.get(guess.grid, rank), rank)
        return ranks

    def pay(self, contest: Contest, answer: PackedGrid, reputations: dict[str, int]) -> list[Payment]:
        payments: list[Payment] = []
        for entry in self.ranked(contest):
            guess = entry.bid.guesses[0]
            if guess.grid == answer:
                reputations[entry.agent] += (
                    self.winner_gain + self.confidence_gain * guess.confidence_bps // UNIT_BPS
                )
                if entry.hire:
                    reputations[entry.hire.helper] += self.helper_gain
                return payments + entry.paid("price", entry.bid.price)
            payments.append(slash(self, entry.agent, "wrong", contest.stake, reputations))
        return payments
