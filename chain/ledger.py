"""The interface between the broker and whatever runs the market."""

from typing import Protocol

from chain.outcomes import Outcome
from protocols.calls import Call
from protocols.values import Record


class Transaction(Record, frozen=True):
    """A caller's nonces must rise, which is why a repeated transaction has no second effect."""

    caller: str
    nonce: int
    call: Call


class Receipt(Record, frozen=True, omit_defaults=True):
    height: int
    outcome: Outcome | None = None
    refusal: str = ""


class Ledger(Protocol):
    async def submit(self, transaction: Transaction) -> Receipt:
        """Returns once the result is final. A refusal is a receipt, not an exception."""

    async def reach(self, height: int) -> int:
        """Returns the current block height, once it is at least `height`."""
