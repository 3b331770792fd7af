"""The default rules: a quadratic score for stating true probabilities, and a bonus that the right share."""

from collections import Counter

from chain.rules.base import Contest, shared_with_helper
from protocols.calls import Bid, Guess
from protocols.grids import PackedGrid
from protocols.outcomes import Payment, require
from protocols.values import UNIT_BPS, Amount

# A larger step follows an agent's skill sooner, but more noisily. Both were chosen by hand.
_MAX_REPUTATION = 1000
_REPUTATION_STEP = 60


class EvidenceRules:
    name = "evidence"
    version = 1
    # Low, so that a junk agent gains no weight by registering again under a new name.
    starting_reputation = 100

    def stake(self, bounty: int, seats: int) -> int:
        return bounty // (2 * max(16, seats))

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

    def grid_ranks(self, contest: Contest) -> Counter[PackedGrid]:
        ranks: Counter[PackedGrid] = Counter()
        for entry in contest.entries:
            for guess in entry.bid.guesses:
                ranks[guess.grid] += guess.confidence_bps * entry.seat_reputation
        return ranks

    def pay(self, contest: Contest, answer: PackedGrid, reputations: dict[str, int]) -> list[Payment]:
        right_bids = sum(_confidence_in(entry.bid, answer) > 0 for entry in contest.entries)
        payments = []
        for entry in contest.entries:
            right_bps = _confidence_in(entry.bid, answer)
            squares = sum(guess.confidence_bps**2 for guess in entry.bid.guesses)
            score = 2 * contest.stake * right_bps // UNIT_BPS - _ceil(contest.stake * squares, UNIT_BPS**2)
            payments.append(Payment(entry.agent, "score", Amount(score)))
            if right_bps:
                payments += shared_with_helper(entry, "bonus", contest.bounty // 2 // right_bids)
            reputations[entry.agent] = _next_reputation(reputations[entry.agent], right_bps, squares)
        return payments


def _confidence_in(bid: Bid, grid: PackedGrid) -> int:
    return sum(guess.confidence_bps for guess in bid.guesses if guess.grid == grid)


def _next_reputation(reputation: int, right_bps: int, squares: int) -> int:
    gain = _REPUTATION_STEP * right_bps // UNIT_BPS
    loss = _ceil(_REPUTATION_STEP * reputation * squares, _MAX_REPUTATION * UNIT_BPS**2)
    return min(_MAX_REPUTATION, max(0, reputation + gain - loss))


def _ceil(numerator: int, denominator: int) -> int:
    return -(-numerator // denominator)
