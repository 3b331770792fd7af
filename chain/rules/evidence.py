"""The default rules: a quadratic score for stating true probabilities, and a bonus that the right share."""

from collections import Counter

from chain.rules.base import Contest, Entry, Rules
from protocols.calls import Bid, Guess
from protocols.grids import PackedGrid
from protocols.outcomes import Payment, require
from protocols.values import UNIT_BPS, Amount

# With fewer seats, a stake is as with this many.
_LEAST_SEATS = 16


class EvidenceRules(Rules):
    """`stake_bps` is the part of the bounty that scores can take in all, and `bonus_bps` the bonus's part."""

    name = "evidence"
    version = 1
    pays_by_rank = False
    stake_bps = 5000
    bonus_bps = 5000
    # Low, so that a junk agent gains no weight by registering again under a new name.
    starting_reputation = 100
    # A larger step follows an agent's skill sooner, but more noisily. Neither it nor the ceiling was measured.
    reputation_step = 60
    max_reputation = 1000

    def stake(self, bounty: int, seats: int) -> int:
        return bounty * self.stake_bps // (UNIT_BPS * max(_LEAST_SEATS, seats))

    def bid(self, guesses: tuple[Guess, ...], price: int) -> Bid:
        kept = guesses[:2]
        total = max(UNIT_BPS, sum(guess.confidence_bps for guess in kept))
        ceiling = UNIT_BPS - (len(kept) - 1)
        scaled = [min(ceiling, max(1, guess.confidence_bps * UNIT_BPS // total)) for guess in kept]
        return Bid(tuple(Guess(guess.grid, bps) for guess, bps in zip(kept, scaled, strict=True)))

    def check(self, bid: Bid, bounty: int) -> None:
        confidences = [guess.confidence_bps for guess in bid.guesses]
        require(1 <= len(bid.guesses) <= 2, "a bid names one or two grids")
        require(len({guess.grid for guess in bid.guesses}) == len(bid.guesses), "a bid's grids differ")
        require(min(confidences) >= 1, "a confidence is at least 1")
        require(sum(confidences) <= UNIT_BPS, f"a bid's confidences add up to at most {UNIT_BPS}")
        require(bid.price == 0, "a bid has no price")

    def rank(self, contest: Contest, entry: Entry, guess: Guess) -> int:
        return guess.confidence_bps * entry.seat_reputation

    def grid_ranks(self, contest: Contest) -> Counter[PackedGrid]:
        ranks: Counter[PackedGrid] = Counter()
        for entry in contest.entries:
            for guess in entry.bid.guesses:
                ranks[guess.grid] += self.rank(contest, entry, guess)
        return ranks

    def pay(self, contest: Contest, answer: PackedGrid, reputations: dict[str, int]) -> list[Payment]:
        right_bids = sum(entry.confidence_in(answer) > 0 for entry in contest.entries)
        payments = []
        for entry in contest.entries:
            right_bps, squares = entry.confidence_in(answer), _squares(entry)
            score = 2 * contest.stake * right_bps // UNIT_BPS - _ceil(contest.stake * squares, UNIT_BPS**2)
            payments.append(Payment(entry.agent, "score", Amount(score)))
            if right_bps:
                payments += entry.paid("bonus", contest.bounty * self.bonus_bps // UNIT_BPS // right_bids)
            reputations[entry.agent] = self._next_reputation(reputations[entry.agent], entry, answer)
        return payments

    def _next_reputation(self, reputation: int, entry: Entry, answer: PackedGrid) -> int:
        gain = self.reputation_step * entry.confidence_in(answer) // UNIT_BPS
        loss = _ceil(self.reputation_step * reputation * _squares(entry), self.max_reputation * UNIT_BPS**2)
        return min(self.max_reputation, max(0, reputation + gain - loss))


def _squares(entry: Entry) -> int:
    return sum(guess.confidence_bps**2 for guess in entry.bid.guesses)


def _ceil(numerator: int, denominator: int) -> int:
    return -(-numerator // denominator)
