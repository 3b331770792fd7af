"""Rules that pay a bid what it adds to the society's score.

The attempts are chosen as under `evidence`, and then again without each bid in turn. A bid without which the
society would have missed gains the bonus, and one without which it would have been right loses as much. So an agent
gains nothing from work on a puzzle that another has solved, nor from crowding out a better bid. This is the pivot
rule of Vickrey, Clarke and Groves, except that several such bids share one bonus.
"""

from dataclasses import replace

from chain.rules.base import ATTEMPTS, Contest, Entry, ranked_grids
from chain.rules.evidence import EvidenceRules
from protocols.grids import PackedGrid
from protocols.outcomes import Payment
from protocols.values import UNIT_BPS, Amount


class ContributionRules(EvidenceRules):
    """Bids, ranks and reputations are those of `evidence`. The stake also covers the loss of a bonus."""

    name = "contribution"

    def stake(self, bounty: int, seats: int) -> int:
        return super().stake(bounty, seats) + self._bonus(bounty)

    def pay(self, contest: Contest, answer: PackedGrid, reputations: dict[str, int]) -> list[Payment]:
        bonus, is_solved = self._bonus(contest.bounty), self._is_solved(contest, answer)
        pivotal = [entry for entry in contest.entries if self._is_solved(contest, answer, entry) != is_solved]
        payments = []
        for entry in contest.entries:
            if loss := _brier_loss(entry, answer, contest.stake - bonus):
                payments.append(Payment(entry.agent, "error", Amount(-loss)))
            reputations[entry.agent] = self._next_reputation(reputations[entry.agent], entry, answer)
        for entry in pivotal:
            share = bonus // len(pivotal)
            payments += entry.paid("gain", share) if is_solved else [Payment(entry.agent, "harm", Amount(-share))]
        return payments

    def _is_solved(self, contest: Contest, answer: PackedGrid, without: Entry | None = None) -> bool:
        entries = tuple(entry for entry in contest.entries if entry is not without)
        return answer in dict(ranked_grids(self, replace(contest, entries=entries))[:ATTEMPTS])

    def _bonus(self, bounty: int) -> int:
        return bounty * self.bonus_bps // UNIT_BPS


def _brier_loss(entry: Entry, answer: PackedGrid, most: int) -> int:
    """It keeps confidences true where they decide nothing. Being only a loss, it pays no second right bid."""
    errors = (guess.confidence_bps - UNIT_BPS * (guess.grid == answer) for guess in entry.bid.guesses)
    return most * sum(error**2 for error in errors) // (2 * UNIT_BPS**2)
