"""Everything said on the bus. docs/protocol.md is the same list in prose, for other implementations."""

from collections.abc import Mapping, Sequence
from typing import Annotated

from msgspec import Meta, ValidationError, convert, field

from protocols.calls import Bid, Call, Guess, PlaceBid, RevealBid, Subcontract
from protocols.grids import PackedGrid, PackedPuzzle
from protocols.prices import Prices
from protocols.values import UNIT_BPS, Amount, Bps, Bytes32, Count, Name, Record, Seconds, Text, Variant

# How soon lost news is made up for, against idle traffic. Not measured.
POLL_SECONDS = 1.0
MAX_PARCEL_BYTES = 1 << 18
MAX_COSTS = 16
# Far above any real cost, and low enough that no run's total overflows.
MAX_COST = 1e15
# The refusals that an agent acts on.
NOT_JOINED = "the agent has not joined"
JOINS_TOO_OFTEN = "the agent joins too often"
RUN_IS_OVER = "the run is over"

SealedParcel = Annotated[bytes, Meta(max_length=MAX_PARCEL_BYTES)]
Label = Annotated[str, Meta(min_length=1, max_length=256)]
# What an agent says that it spent, such as {"tokens": 1200, "dollars": 0.03}.
Costs = Annotated[dict[Name, Annotated[float, Meta(ge=0, le=MAX_COST)]], Meta(max_length=MAX_COSTS)]


def checked_costs(costs: object) -> Costs:
    """Raises a `ValueError` that tells a solver's author what costs look like."""
    try:
        checked: Costs = convert(costs, Costs)
    except ValidationError:
        raise ValueError(
            f"costs map at most {MAX_COSTS} names (up to 32 letters, digits, dots, dashes or underscores) "
            f'to numbers from 0 to {MAX_COST:.0e}, as in {{"tokens": 1200}}'
        ) from None
    return checked


def added_costs(*parts: Mapping[str, float]) -> Costs:
    """Their sum, cut to what one message can carry."""
    names = list(dict.fromkeys(name for part in parts for name in part))[:MAX_COSTS]
    return {name: min(MAX_COST, sum(part.get(name, 0.0) for part in parts)) for name in names}


class Payout(Record, frozen=True, forbid_unknown_fields=True):
    """How an agent's owner would like its earnings: a 1Click asset id, and an address on that asset's chain."""

    asset: Label
    address: Label


class Anchor(Record, frozen=True):
    """What makes a NEAR transaction unique and recent."""

    nonce: Count
    block_hash: Bytes32


class Endorsement(Record, frozen=True):
    """The signature of the NEAR transaction that makes one call."""

    key: Bytes32
    anchor: Anchor
    signature: Annotated[bytes, Meta(min_length=64, max_length=64)]


class Join(Variant, frozen=True):
    """An agent that `helps` promises to answer each `HelpWanted` that names it. `chain_key` signs on NEAR.

    `upbringing` is how it was raised, as JSON, for those who read the journal. A helper that `judges` can also be
    hired to choose between a hirer's candidates. One that `follows` the market is told its balance and the revealed
    bids. One that `offers` buys its work, if the run has an auction.
    """

    name: Name
    admission: Bytes32
    shadow: bool = False
    description: Text = ""
    parameters: Count = 0
    pid: Count = 0
    startup_cpu_seconds: Seconds = 0.0
    helps: bool = False
    chain_key: Bytes32 | None = None
    payout: Payout | None = None
    upbringing: Text = ""
    judges: bool = False
    follows: bool = False
    offers: bool = False


class WorkOffer(Variant, frozen=True):
    """Asks for a slice of `work`, having spent the `bought` so far. It stands until it is acknowledged.

    `sureness_bps` is the chance that what the agent now holds is right.
    """

    round: Count
    bought: Count
    work: Count
    prices: Prices
    sureness_bps: Bps = 0


class Hire(Variant, frozen=True):
    """Posts a sub-task with a test input for each lot, and subcontracts every lot. `work` is the hirer's own.

    `rivals` asks for a judgement. It holds the hirer's candidates, sealed to the helper's key.
    """

    round: Count
    helper: Name
    share_bps: Bps
    puzzle: PackedPuzzle
    work: Count
    rivals: SealedParcel = b""

    def subcontract(self, lot: int) -> Subcontract:
        return Subcontract(lot, self.helper, self.share_bps)


class Deliver(Variant, frozen=True):
    """A helper's answer. An empty parcel is a pass. `work` and `costs` are what this sub-task took."""

    round: Count
    hirer: Name
    parcel: SealedParcel = b""
    work: Count = 0
    costs: Costs = field(default_factory=dict)


class Commit(Variant, frozen=True):
    """An agent's one answer to a round. A lot without a bid is a pass; `trouble` owns up to a failure.

    `cpu_seconds` is a running total, but `work` and `costs` are what this answer alone took. In an auction it
    takes the place of a last offer, and `sureness_bps` is as there.
    """

    round: Count
    bids: tuple[PlaceBid, ...] = ()
    hires: tuple[Subcontract, ...] = ()
    trouble: bool = False
    cpu_seconds: Seconds = 0.0
    work: Count = 0
    costs: Costs = field(default_factory=dict)
    sureness_bps: Bps = 0


class Opening(Record, frozen=True):
    """A bid's reveal, with the program behind each guess."""

    call: RevealBid
    programs: Annotated[tuple[Text, ...], Meta(max_length=2)] = ()

    def guesses_with_programs(self) -> list[tuple[Guess, str]]:
        return list(zip(self.call.bid.guesses, (*self.programs, "", ""), strict=False))


def backing_of(grid: PackedGrid, openings: Sequence[Opening]) -> tuple[float, str]:
    """A grid's mean confidence among these bids, from 0 to 1, and the surest one's program."""
    guesses = (each for opening in openings for each in opening.guesses_with_programs())
    backing = [(guess.confidence_bps, program) for guess, program in guesses if guess.grid == grid]
    return sum(bps for bps, _ in backing) / len(openings) / UNIT_BPS, max(backing)[1]


class Reveal(Variant, frozen=True):
    round: Count
    openings: tuple[Opening, ...]


class Poll(Variant, frozen=True):
    """Asks for the announcements from `start` on. It is also the agent's sign of life.

    While an agent says that its solver is `reloading`, deadlines wait for it.
    """

    start: Count
    reloading: bool = False


class Prepare(Variant, frozen=True):
    """Asks for an anchor, before signing transactions."""


class Leave(Variant, frozen=True):
    """A `farewell` answers `RunOver`. It has no effect if it comes after the run has resumed.

    `costs` are those that no accepted message has carried, such as a late bid's.
    """

    cpu_seconds: Seconds = 0.0
    peak_memory_bytes: Count = 0
    grids: Count = 0
    farewell: bool = False
    costs: Costs = field(default_factory=dict)


Request = Join | WorkOffer | Hire | Deliver | Commit | Reveal | Poll | Prepare | Leave


def market_calls(request: Hire | Commit | Reveal, lots: Sequence[int]) -> tuple[Call, ...]:
    """What the request of an agent with a seat comes to on the ledger, in order."""
    match request:
        case Hire():
            return tuple(map(request.subcontract, lots))
        case Commit():
            return (*request.hires, *request.bids)
        case Reveal():
            return tuple(opening.call for opening in request.openings)


class RoundOpened(Variant, frozen=True):
    """`lots` has one number for each test input; `seats` maps those who may bid to their reputations.

    Under a time limit, `work` takes the place of the run's budget. `balances` has the funds of the agents that
    follow the market, locked stakes included, without what held-out rounds paid. In an auction, each of the
    `buyers` has bought `opening_work`, and no offer under the `reserve` is served. In an economy, `shares_bps` has
    the fixed shares of the budget, which change with the seats.
    """

    round: Count
    puzzle: PackedPuzzle
    lots: tuple[Count, ...]
    bounty: Amount
    seats: dict[str, Count]
    shadows: tuple[str, ...]
    held_out: bool
    helpers: tuple[str, ...] = ()
    learn: bool = False
    judges: dict[Name, Bytes32] = field(default_factory=dict)
    work: Count | None = None
    balances: dict[str, Amount] = field(default_factory=dict)
    buyers: tuple[str, ...] = ()
    opening_work: Count = 0
    reserve: Count = 0
    shares_bps: dict[str, int] = field(default_factory=dict)


class HelpWanted(Variant, frozen=True):
    round: Count
    hirer: Name
    hirer_key: Bytes32
    helper: Name
    puzzle: PackedPuzzle
    work: Count
    rivals: SealedParcel = b""


class HelpGiven(Variant, frozen=True):
    """Every hire ends with one. The parcel is empty if the helper passed, left or was late."""

    round: Count
    hirer: Name
    parcel: SealedParcel = b""


class BidsClosed(Variant, frozen=True):
    round: Count
    late: tuple[Name, ...]


class LotResult(Record, frozen=True):
    """The revealed bids of the agents with seats, and the earnings and new reputations that they led to."""

    bids: dict[str, Bid]
    attempts: tuple[PackedGrid, ...]
    earnings: dict[str, Amount]
    reputations: dict[str, int]


class RoundSettled(Variant, frozen=True):
    """Answers are null in a blind run. Of a held-out task, neither answers nor earnings are told.

    Every agent reads this, and wants one amount. So they stay text, and names are not checked again.

    `results` has an entry for each lot if an agent follows the market, which is null unless agents may learn from
    the lot's answer.
    """

    round: Count
    answers: tuple[PackedGrid | None, ...]
    earnings: dict[str, str]
    results: tuple[LotResult | None, ...] = ()


class RunOver(Variant, frozen=True):
    """A run that is not `complete` may resume. `launch` counts the times that it had stopped before."""

    complete: bool = True
    launch: Count = 0


Announcement = RoundOpened | HelpWanted | HelpGiven | BidsClosed | RoundSettled | RunOver


class Bulletin(Variant, frozen=True):
    """Announcements whose sequence numbers count up from `start`. Those before `oldest` can no longer be had."""

    start: Count
    announcements: tuple[Announcement, ...]
    oldest: Count = 0
    more: bool = False


class Ack(Variant, frozen=True):
    """The reply to the request with this number. An empty refusal means that it is in the journal.

    The reply to a join names the last round that has `settled`, and the `launch` that was joined. Its `seed` is
    the agent's own, and comes from the run's seed and its name.

    The reply to an offer waits for its answer. It has all the work that the agent has `bought` in that round, which
    is more than the offer said unless the agent is to bid now.
    """

    request: Count
    refusal: Text = ""
    anchor: Anchor | None = None
    settled: Count = 0
    launch: Count = 0
    seed: Count = 0
    bought: Count = 0
    others_sureness_bps: Bps = 0


Message = Request | Bulletin | Ack
