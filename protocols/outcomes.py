"""What the market reports back."""

from typing import Annotated, Literal

from msgspec import UNSET, Meta, UnsetType

from protocols.grids import PackedGrid
from protocols.values import Amount, Record, Variant

REASON_PATTERN = r"\A[a-z][a-z ]{0,31}\Z"
# The built-in rules give score, bonus, gain, harm, error, price, help, wrong and unrevealed. A user's may differ.
Reason = Annotated[str, Meta(pattern=REASON_PATTERN)]
Ending = Literal["settled", "cancelled", "timed out"]


class RefusalError(Exception):
    """The market turned a call down, and is as it was before."""


def require(condition: object, refusal: str) -> None:
    if not condition:
        raise RefusalError(refusal)


class Payment(Record, frozen=True):
    """A positive amount comes out of the bounty; a negative one goes from the stake to the treasury."""

    agent: str
    reason: Reason
    amount: Amount


class LotPosted(Variant, frozen=True):
    lot: int
    stake: Amount
    seats: dict[str, int]


class Ranks(Record, frozen=True):
    """`bids` has the rank of each guess of each bidder, and `grids` is best first."""

    bids: dict[str, tuple[int, ...]]
    grids: tuple[tuple[PackedGrid, int], ...]
    pays_by_rank: bool


class LotEnded(Variant, frozen=True):
    """`reputations` holds the new value for each bidder and helper.

    `ranks` are recorded only under a user's own rules, where a reader could not work them out.
    """

    lot: int
    ending: Ending
    attempts: tuple[PackedGrid, ...]
    payments: tuple[Payment, ...]
    reputations: dict[str, int]
    refund: Amount
    ranks: Ranks | UnsetType = UNSET


Outcome = LotPosted | LotEnded
