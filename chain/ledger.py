"""The interface between the broker and whatever runs the market."""

from protocols.calls import Call
from protocols.messages import Anchor, Endorsement
from protocols.outcomes import Outcome, RefusalError
from protocols.values import Amount, Record


class ChainError(Exception):
    """A chain cannot be reached, or will not do what it must."""


class Transaction(Record, frozen=True, omit_defaults=True):
    """A caller's nonces must rise, which is why a repeated transaction has no second effect."""

    caller: str
    nonce: int
    call: Call
    endorsement: Endorsement | None = None


class Receipt(Record, frozen=True, omit_defaults=True):
    """Only a chain gives a `hash` and a `fee`. It is `void` if the chain, and not the market, refused it.

    `place` is the call's among those of its transaction. The first has the whole fee. An agent's call is `resigned`
    if its signature had gone stale, and the operator signed it again. A result that the node had pruned is
    `inferred` from the rules.
    """

    height: int
    outcome: Outcome | None = None
    refusal: str = ""
    hash: str = ""
    fee: Amount | None = None
    void: bool = False
    place: int = 0
    resigned: bool = False
    inferred: bool = False


class Standing(Record, frozen=True):
    """What a market that outlives its runs already holds for an account."""

    height: int
    balance: Amount
    reputation: int
    max_stake: Amount


class Ledger:
    async def open(self) -> None:
        pass

    async def aclose(self) -> None:
        pass

    async def submit(self, transaction: Transaction) -> Receipt:
        """Returns once it has run. A refusal is a receipt, not an exception.

        Several may be awaited at once. One caller's run, and return, in the order in which they were submitted.
        """
        raise NotImplementedError

    async def finalise(self) -> None:
        """Returns once all that has run is final."""

    async def reach(self, height: int) -> int:
        """Returns the current block height, once it is at least `height`."""
        raise NotImplementedError

    async def admit(self, name: str, key: bytes) -> Standing:
        """On a chain: readies an account for the run, and lets this key bid for it."""
        raise NotImplementedError

    async def anchor(self, name: str) -> Anchor:
        """What the agent's next transaction must name."""
        raise RefusalError("this run is not on a chain")
