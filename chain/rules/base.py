"""What a rule set decides. Integers only, so that every implementation agrees to the last unit."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Protocol

from protocols.calls import Bid, Guess, Subcontract
from protocols.grids import PackedGrid
from protocols.outcomes import Payment, Reason
from protocols.values import UNIT_BPS, Amount


@dataclass(frozen=True)
class Entry:
    """A revealed bid. It is ranked by the reputation that its agent had when the lot was posted."""

    agent: str
    seat_reputation: int
    bid: Bid
    hire: Subcontract | None = None


@dataclass(frozen=True)
class Contest:
    """A lot after its reveals. Entries are in order of agent, so the order of arrival cannot matter."""

    lot: int
    bounty: int
    stake: int
    entries: tuple[Entry, ...]
    unrevealed: tuple[str, ...]


class Rules(Protocol):
    name: str
    version: int
    starting_reputation: int

    def stake(self, bounty: int, seats: int) -> int: ...

    def bid(self, guesses: tuple[Guess, ...], price: int) -> Bid:
        """The valid bid that comes nearest to these guesses (best first) and this price."""

    def check(self, bid: Bid, bounty: int) -> None:
        """Raises `RefusalError` for a bid that these rules do not allow."""

    def grid_ranks(self, contest: Contest) -> Mapping[PackedGrid, int]: ...

    def pay(self, contest: Contest, answer: PackedGrid, reputations: dict[str, int]) -> list[Payment]:
        """The payments for this answer. Moves `reputations` in place."""


def shared_with_helper(entry: Entry, reason: Reason, amount: int) -> list[Payment]:
    if entry.hire is None:
        return [Payment(entry.agent, reason, Amount(amount))]
    share = amount * entry.hire.share_bps // UNIT_BPS
    return [
        Payment(entry.agent, reason, Amount(amount - share)),
        Payment(entry.hire.helper, "help", Amount(share)),
    ]


def slash(agent: str, reason: Reason, stake: int, reputations: dict[str, int]) -> Payment:
    reputations[agent] = max(0, reputations[agent] - 60)
    return Payment(agent, reason, Amount(-stake))
