"""One task in flight: who has committed to what, and who has revealed."""

from collections import Counter
from dataclasses import dataclass, field
from enum import Enum, auto

from msgspec.structs import replace

from broker.events import Phase, Settings, TaskOffered
from broker.machine.auction import Auction
from chain.market import check_reveal
from chain.rules import RULES
from protocols.calls import Call, PlaceBid, RevealBid
from protocols.grids import PackedGrid
from protocols.messages import Commit, Deliver, HelpGiven, HelpWanted, Hire, LotResult, Reveal, RoundSettled
from protocols.outcomes import LotEnded, LotPosted, Outcome, require
from protocols.values import UNIT_BPS, Amount


class RoundState(Enum):
    POSTING = auto()
    BIDDING = auto()
    CLOSING = auto()
    REVEALING = auto()
    SETTLING = auto()


@dataclass
class Round:
    offer: TaskOffered
    lots: tuple[int, ...]
    auction: Auction | None = None
    # In an economy, the fixed shares follow the seats.
    shares_bps: dict[str, int] = field(default_factory=dict)
    state: RoundState = RoundState.POSTING
    expired: bool = False
    # The buyers who missed the auction's deadline. The round does not wait for their bids.
    overdue: list[str] = field(default_factory=list)
    closed_at: int = 0
    # On a chain: it waits out a missing reveal; or it settled before an earlier round, and is yet to be released.
    is_set_aside: bool = False
    is_held: bool = False
    reputations: dict[str, int] = field(default_factory=dict)
    hires: dict[str, Hire] = field(default_factory=dict)
    # The hirers who still wait for their helpers.
    open_hires: list[str] = field(default_factory=list)
    commits: dict[str, Commit] = field(default_factory=dict)
    reveals: dict[str, Reveal] = field(default_factory=dict)
    # Those whose message for this state has not come, in order.
    awaited: dict[str, None] = field(default_factory=dict)
    unrevealed_stakes: int = 0
    answers: tuple[PackedGrid | None, ...] = ()
    earnings: Counter[str] = field(default_factory=Counter)
    endings: dict[int, LotEnded] = field(default_factory=dict)

    @property
    def number(self) -> int:
        return self.offer.round

    @property
    def phase(self) -> Phase:
        if self.state is not RoundState.BIDDING:
            return "reveals"
        if self.auction and not self.auction.ending:
            return "last offers" if self.overdue else "offers"
        return "hires" if self.open_hires else "bids"

    def miss_offers(self, may_go_on: bool) -> None:
        """A buyer that hangs must not keep work from the rest, so the auction goes on without it, but only once."""
        assert self.auction
        if may_go_on and not self.overdue:
            self.overdue = self.auction.awaited()
            for agent in self.overdue:
                self.auction.drop(agent)
        else:
            self.auction.cut_short()

    def right_bps(self, agent: str) -> int:
        """The part of the lots for which its revealed bid named the answer."""
        answers = dict(zip(self.lots, self.answers, strict=True))
        calls = (opening.call for opening in self.reveals[agent].openings) if agent in self.reveals else ()
        right = sum(guess.grid == answers[call.lot] for call in calls for guess in call.bid.guesses)
        return UNIT_BPS * right // len(self.lots)

    def move_on(self) -> None:
        self.state, self.expired = RoundState(self.state.value + 1), False
        if self.state is RoundState.BIDDING:
            self.awaited = dict.fromkeys((*self.offer.seats, *self.offer.shadows))
        elif self.state is RoundState.REVEALING:
            self.awaited = dict.fromkeys(name for name, commit in self.commits.items() if commit.bids)

    def open_hire(self, hirer: str, key: bytes, hire: Hire) -> HelpWanted:
        self.hires[hirer] = hire
        self.open_hires.append(hirer)
        return HelpWanted(self.number, hirer, key, hire.helper, hire.puzzle, hire.work, hire.rivals)

    def end_hires(self, helper: str | None = None) -> list[HelpGiven]:
        """Of one helper, or of all. Their hirers can then bid without them."""
        hirers = [name for name in self.open_hires if helper in (None, self.hires[name].helper)]
        self.open_hires = [name for name in self.open_hires if name not in hirers]
        return [HelpGiven(self.number, hirer) for hirer in hirers]

    def note(self, call: Call, outcome: Outcome | None) -> None:
        """A call that the ledger has accepted."""
        if isinstance(call, (PlaceBid, RevealBid)):
            self.unrevealed_stakes += 1 if isinstance(call, PlaceBid) else -1
        elif isinstance(outcome, LotPosted):
            self.reputations = outcome.seats
        elif isinstance(outcome, LotEnded):
            self.endings[outcome.lot] = outcome
            for payment in outcome.payments:
                self.earnings[payment.agent] += payment.amount

    def settlement(self, with_results: bool) -> RoundSettled:
        if self.offer.held_out:
            return RoundSettled(self.number, (None,) * len(self.lots), {})
        earnings = {name: str(amount) for name, amount in self.earnings.items()}
        # Without the answer, the others' bids would be the next best thing to learn from.
        told = zip(self.lots, self.answers, strict=True) if with_results else ()
        return RoundSettled(
            self.number,
            self.answers,
            earnings,
            tuple(self._result(lot) if answer else None for lot, answer in told),
        )

    def _result(self, lot: int) -> LotResult:
        ended, earnings = self.endings[lot], Counter[str]()
        for payment in ended.payments:
            earnings[payment.agent] += payment.amount
        bids = {
            agent: opening.call.bid
            for agent in self.offer.seats
            for opening in (self.reveals[agent].openings if agent in self.reveals else ())
            if opening.call.lot == lot
        }
        amounts = {agent: Amount(amount) for agent, amount in earnings.items()}
        return LotResult(bids, ended.attempts, amounts, ended.reputations)

    def check_commit(self, agent: str, commit: Commit) -> bool:
        """False for a repeat of the one already accepted."""
        if earlier := self.commits.get(agent):
            require((earlier.bids, earlier.hires) == (commit.bids, commit.hires), "the agent has already bid")
            return False
        require(agent in self.offer.seats or agent in self.offer.shadows, "the agent has no seat in this round")
        require(self.state is RoundState.BIDDING, "late: bids are closed")
        for lots in ([bid.lot for bid in commit.bids], [hire.lot for hire in commit.hires]):
            require(len(lots) == len(set(lots) & set(self.lots)), "name only this round's lots, each once")
        for hire in commit.hires:
            self._check_terms(agent, hire.helper, hire.share_bps)
        return True

    def check_hire(self, agent: str, hire: Hire, settings: Settings) -> bool:
        """False for a repeat. A parcel comes out differently each time that it is sealed."""
        if agent in self.hires and replace(self.hires[agent], rivals=hire.rivals) == hire:
            return False
        require(
            self.state is RoundState.BIDDING and agent not in self.commits, "a hire comes before the agent's bid"
        )
        self._check_terms(agent, hire.helper, hire.share_bps)
        require(hire.work <= settings.work, "a hire's work is at most the run's budget")
        demonstrations = 1 <= len(hire.puzzle.demonstrations) <= len(self.offer.puzzle.demonstrations)
        require(demonstrations, "a sub-task has demonstrations, and no more than the task")
        require(len(hire.puzzle.test_inputs) == len(self.lots), "a sub-task has a test input for each lot")
        return True

    def check_delivery(self, agent: str, delivery: Deliver) -> bool:
        """False once the hire has ended, for a repeat and a latecomer alike."""
        hire = self.hires.get(delivery.hirer)
        require(hire and hire.helper == agent, "the agent was not hired for that")
        return delivery.hirer in self.open_hires

    def _check_terms(self, agent: str, helper: str, share_bps: int) -> None:
        require(agent not in self.hires, "the agent has already named its helper")
        require(
            {agent, helper} <= set(self.offer.seats) and helper != agent, "a hire is between two agents with seats"
        )
        require(1 <= share_bps <= UNIT_BPS // 2, "a helper's share is at most half, and not nothing")

    def check_reveal(self, agent: str, reveal: Reveal, settings: Settings) -> bool:
        """False for a repeat. A shadow's bids never reach the ledger, so this is their only check."""
        if earlier := self.reveals.get(agent):
            require(earlier == reveal, "the agent has already revealed")
            return False
        require(self.state is RoundState.REVEALING, "it is not the time for this round's reveals")
        require(agent in self.awaited, "the agent has no bid in this round")
        commitments = {bid.lot: bid.commitment for bid in self.commits[agent].bids}
        for call in (opening.call for opening in reveal.openings):
            require(call.lot in commitments, "reveal only lots that were bid on, each once")
            rules = RULES[settings.rules_form]
            check_reveal(settings.market, rules, settings.bounty, agent, call, commitments.pop(call.lot))
        return True
