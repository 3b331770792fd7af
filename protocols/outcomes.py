"""What the market reports back."""

from typing import Literal

from protocols.grids import PackedGrid
from protocols.values import Amount, Record, Variant

Reason = Literal["score", "bonus", "price", "help", "wrong", "unrevealed"]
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


class LotEnded(Variant, frozen=True):
    """`reputations` holds the new value for each bidder and helper."""

    lot: int
    ending: Ending
    attempts: tuple[PackedGrid, ...]
    payments: tuple[Payment, ...]
    reputations: dict[str, int]
    refund: Amount


Outcome = LotPosted | LotEnded
