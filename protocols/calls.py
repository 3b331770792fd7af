"""The calls that the market accepts. docs/market.md says who may make each, and when."""

from protocols.grids import PackedGrid
from protocols.values import Amount, Bps, Bytes32, Count, Name, Record, Variant


class Guess(Record, frozen=True):
    grid: PackedGrid
    confidence_bps: Bps


class Bid(Record, frozen=True):
    """What an agent seals for one lot. The price is 0 under rules that have none."""

    guesses: tuple[Guess, ...]
    price: Amount = Amount(0)


class RegisterAgent(Variant, frozen=True):
    max_stake: Amount


class Deposit(Variant, frozen=True):
    amount: Amount


class Withdraw(Variant, frozen=True):
    amount: Amount


class Transfer(Variant, frozen=True):
    """From the caller's balance to another account's."""

    to: Name
    amount: Amount


class Reclaim(Variant, frozen=True):
    """From the treasury to the operator's balance."""

    amount: Amount


class SetReputation(Variant, frozen=True):
    agent: Name
    reputation: Count


class PostTask(Variant, frozen=True):
    """Opens a lot. The bid deadline is a block height; the two later periods start when bids close."""

    lot: Count
    bounty: Amount
    task_digest: Bytes32
    answer_commitment: Bytes32
    seats: tuple[Name, ...]
    bid_deadline: Count
    reveal_blocks: Count
    settle_blocks: Count


class Subcontract(Variant, frozen=True):
    lot: Count
    helper: Name
    share_bps: Bps


class PlaceBid(Variant, frozen=True):
    lot: Count
    commitment: Bytes32


class CloseBids(Variant, frozen=True):
    lot: Count


class RevealBid(Variant, frozen=True):
    lot: Count
    bid: Bid
    salt: Bytes32


class Settle(Variant, frozen=True):
    lot: Count
    answer: PackedGrid | None
    salt: Bytes32


class Cancel(Variant, frozen=True):
    lot: Count


class Timeout(Variant, frozen=True):
    lot: Count


LotCall = Subcontract | PlaceBid | CloseBids | RevealBid | Settle | Cancel | Timeout
# The contract on NEAR has none of these.
LocalCall = Transfer | Reclaim | SetReputation
Call = RegisterAgent | Deposit | Withdraw | PostTask | LotCall | LocalCall
