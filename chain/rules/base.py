"""What a rule set decides. Integers only, so that every implementation agrees to the last unit."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass

from protocols.calls import Bid, Guess, Subcontract
from protocols.commitments import tie_break
from protocols.grids import PackedGrid
from protocols.outcomes import Payment, Reason
from protocols.values import UNIT_BPS, Amount

ATTEMPTS = 2


@dataclass(frozen=True)
class Entry:
    """A revealed bid. It is ranked by the reputation that its agent had when the lot was posted."""

    agent: str
    seat_reputation: int
    bid: Bid
    hire: Subcontract | None = None

    def confidence_in(self, grid: PackedGrid) -> int:
        """In basis points, and 0 for a grid that the bid does not name."""
        return sum(guess.confidence_bps for guess in self.bid.guesses if guess.grid == grid)

    def paid(self, reason: Reason, amount: int) -> list[Payment]:
        """The payments that give this amount to the bidder, less the share of any helper that it hired."""
        if self.hire is None:
            return [Payment(self.agent, reason, Amount(amount))]
        share = amount * self.hire.share_bps // UNIT_BPS
        return [
            Payment(self.agent, reason, Amount(amount - share)),
            Payment(self.hire.helper, "help", Amount(share)),
        ]


@dataclass(frozen=True)
class Contest:
    """A lot after its reveals. Entries are in order of agent, so the order of arrival cannot matter."""

    lot: int
    bounty: int
    stake: int
    entries: tuple[Entry, ...]
    unrevealed: tuple[str, ...]


class Rules(ABC):
    """A rule set. Its numbers are its whole-number attributes, which `--rules` can change.

    If it `pays_by_rank`, a tie between two bids can decide who is paid, so a round's story tells of it.
    """

    name: str
    version: int
    pays_by_rank: bool
    starting_reputation: int
    reputation_step: int

    @abstractmethod
    def stake(self, bounty: int, seats: int) -> int: ...

    @abstractmethod
    def bid(self, guesses: tuple[Guess, ...], price: int) -> Bid:
        """The valid bid that comes nearest to these guesses (best first) and this price."""

    @abstractmethod
    def check(self, bid: Bid, bounty: int) -> None:
        """Raises `RefusalError` for a bid that these rules do not allow."""

    @abstractmethod
    def rank(self, contest: Contest, entry: Entry, guess: Guess) -> int:
        """Of one guess of one bid. Higher is better."""

    @abstractmethod
    def grid_ranks(self, contest: Contest) -> Mapping[PackedGrid, int]:
        """The two highest are the society's attempts."""

    @abstractmethod
    def pay(self, contest: Contest, answer: PackedGrid, reputations: dict[str, int]) -> list[Payment]:
        """The payments for this answer. Moves `reputations` in place."""

    def ranked(self, contest: Contest) -> list[Entry]:
        """The bids by the rank of their first guess, best first. A tie goes to the earlier name."""
        return sorted(
            contest.entries, key=lambda each: (-self.rank(contest, each, each.bid.guesses[0]), each.agent)
        )


def ranked_grids(rules: Rules, contest: Contest) -> tuple[tuple[PackedGrid, int], ...]:
    """With their ranks, best first."""
    ranks = rules.grid_ranks(contest).items()
    return tuple(sorted(ranks, key=lambda each: (-each[1], tie_break(contest.lot, each[0]))))


def slash(rules: Rules, agent: str, reason: Reason, stake: int, reputations: dict[str, int]) -> Payment:
    reputations[agent] = max(0, reputations[agent] - rules.reputation_step)
    return Payment(agent, reason, Amount(-stake))
