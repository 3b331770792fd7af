"""The market as a state machine: a caller, a call and a block height go in, an outcome comes out.

A lot is open for bids, then closed for reveals, then ended by `settle`, `cancel` or `timeout`, at which
point it is forgotten. Every method makes all its checks before its first change, so a refusal leaves no
trace. The ledger vouches for who the caller is.
"""

from dataclasses import dataclass, field

from chain.rules.base import Contest, Entry, Rules
from chain.settlement import judge
from protocols import calls
from protocols.commitments import answer_commitment, bid_commitment
from protocols.grids import PackedGrid
from protocols.outcomes import Ending, LotEnded, LotPosted, Outcome, RefusalError, require
from protocols.values import UNIT_BPS, Amount

MIN_BOUNTY = 10**6
MAX_BOUNTY = 10**30
MAX_AMOUNT = 2**128 - 1
MAX_PERIOD_BLOCKS = 10**6
DEFAULT_MAX_SEATS = 256
CHAIN_MAX_SEATS = 16
SETTLING_IS_OVER = "the time for settling is up"


@dataclass
class Agent:
    reputation: int
    max_stake: int


@dataclass
class SealedBid:
    commitment: bytes
    height: int
    opened: calls.Bid | None = None


@dataclass
class Lot:
    requester: str
    terms: calls.PostTask
    stake: int
    seats: dict[str, int]
    hires: dict[str, calls.Subcontract] = field(default_factory=dict)
    bids: dict[str, SealedBid] = field(default_factory=dict)
    closed_at: int | None = None

    @property
    def escrow(self) -> int:
        return self.terms.bounty + self.stake * len(self.bids)

    @property
    def reveal_deadline(self) -> int:
        if self.closed_at is None:
            raise RefusalError("bids are still open")
        return self.closed_at + self.terms.reveal_blocks

    @property
    def settle_deadline(self) -> int:
        return self.reveal_deadline + self.terms.settle_blocks

    def contest(self) -> Contest:
        bids = [(agent, self.bids[agent].opened) for agent in sorted(self.bids)]
        entries = [Entry(agent, self.seats[agent], bid, self.hires.get(agent)) for agent, bid in bids if bid]
        unrevealed = [agent for agent, bid in bids if bid is None]
        return Contest(self.terms.lot, self.terms.bounty, self.stake, tuple(entries), tuple(unrevealed))


@dataclass
class Market:
    """Only its `operator`, if it has one, may set a reputation or take money back from the treasury."""

    name: str
    rules: Rules
    max_seats: int = DEFAULT_MAX_SEATS
    agents: dict[str, Agent] = field(default_factory=dict)
    balances: dict[str, int] = field(default_factory=dict)
    lots: dict[int, Lot] = field(default_factory=dict)
    next_lot: int = 0
    treasury: int = 0
    deposited: int = 0
    withdrawn: int = 0
    records_ranks: bool = False
    operator: str | None = None

    def apply(self, caller: str, call: calls.Call, height: int) -> Outcome | None:
        """Raises `RefusalError` for a call that is not allowed. Checked rules may raise `RulesError`."""
        match call:
            case calls.RegisterAgent():
                self._register(caller, call)
            case calls.Deposit():
                self._deposit(caller, call.amount)
            case calls.Withdraw():
                self._withdraw(caller, call.amount)
            case calls.Transfer():
                self._transfer(caller, call)
            case calls.Reclaim():
                self._reclaim(caller, call.amount)
            case calls.SetReputation():
                self._set_reputation(caller, call)
            case calls.PostTask():
                return self._post(caller, call, height)
            case _:
                require(call.lot in self.lots, f"lot {call.lot} is not open")
                return self._apply_to_lot(self.lots[call.lot], caller, call, height)
        return None

    def _apply_to_lot(self, lot: Lot, caller: str, call: calls.LotCall, height: int) -> LotEnded | None:
        match call:
            case calls.Subcontract():
                self._subcontract(lot, caller, call, height)
            case calls.PlaceBid():
                self._place_bid(lot, caller, call, height)
            case calls.CloseBids():
                self._close_bids(lot, caller, height)
            case calls.RevealBid():
                self._reveal_bid(lot, caller, call, height)
            case calls.Settle():
                return self._settle(lot, caller, call, height)
            case calls.Cancel():
                require(caller == lot.requester, "only the requester may cancel")
                require(not lot.bids, "a lot with bids cannot be cancelled")
                return self._end(lot, "cancelled", None)
            case calls.Timeout():
                require(height > lot.settle_deadline, "the requester still has time to settle")
                return self._end(lot, "timed out", None)
        return None

    def _register(self, caller: str, call: calls.RegisterAgent) -> None:
        require(caller not in self.agents, "the agent is already registered")
        require(0 <= call.max_stake <= MAX_AMOUNT, "the stake limit is out of range")
        self.agents[caller] = Agent(self.rules.starting_reputation, call.max_stake)

    def _deposit(self, caller: str, amount: int) -> None:
        require(0 < amount <= MAX_AMOUNT - self.deposited, "the deposit is out of range")
        self.deposited += amount
        self._credit(caller, amount)

    def _withdraw(self, caller: str, amount: int) -> None:
        require(amount > 0, "the withdrawal is out of range")
        self._debit(caller, amount)
        self.withdrawn += amount

    def _transfer(self, caller: str, call: calls.Transfer) -> None:
        require(call.amount > 0, "the transfer is out of range")
        require(call.to in self.agents or call.to == self.operator, "a transfer goes to an agent or the operator")
        self._debit(caller, call.amount)
        self._credit(call.to, call.amount)

    def _reclaim(self, caller: str, amount: int) -> None:
        require(caller == self.operator, "only the operator may reclaim")
        require(0 < amount <= self.treasury, "the treasury does not hold that amount")
        self.treasury -= amount
        self._credit(caller, amount)

    def _set_reputation(self, caller: str, call: calls.SetReputation) -> None:
        require(caller == self.operator, "only the operator may set a reputation")
        require(call.agent in self.agents, "the agent is not registered")
        require(call.reputation >= 0, "a reputation is not negative")
        self.agents[call.agent].reputation = call.reputation

    def _post(self, caller: str, terms: calls.PostTask, height: int) -> LotPosted:
        periods = (terms.bid_deadline - height, terms.reveal_blocks, terms.settle_blocks)
        # On NEAR, a stranger's name starts so. Anyone who could post could use up the lot numbers.
        require(not caller.startswith("@"), "only the market's own accounts may post")
        # Numbers only rise, so an old commitment cannot be played against a new lot.
        require(terms.lot >= self.next_lot, f"lot numbers below {self.next_lot} are used up")
        require(MIN_BOUNTY <= terms.bounty <= MAX_BOUNTY, "the bounty is out of range")
        require(all(1 <= blocks <= MAX_PERIOD_BLOCKS for blocks in periods), "a deadline is out of range")
        require(len(terms.seats) <= self.max_seats, f"a lot has at most {self.max_seats} seats")
        require(len(set(terms.seats)) == len(terms.seats), "an agent has two seats")
        require(caller not in terms.seats, "the requester cannot have a seat")
        require(all(agent in self.agents for agent in terms.seats), "a seat names an unregistered agent")
        seats = {agent: self.agents[agent].reputation for agent in sorted(terms.seats)}
        stake = self.rules.stake(terms.bounty, len(seats))
        self._debit(caller, terms.bounty)
        self.lots[terms.lot] = Lot(caller, terms, stake, seats)
        self.next_lot = terms.lot + 1
        return LotPosted(terms.lot, Amount(stake), seats)

    def _subcontract(self, lot: Lot, caller: str, call: calls.Subcontract, height: int) -> None:
        _require_may_bid(lot, caller, height)
        require(caller not in lot.hires, "the agent has already named its helper")
        require(call.helper != caller and call.helper in self.agents, "a helper is another registered agent")
        require(1 <= call.share_bps <= UNIT_BPS // 2, "a helper's share is at most half, and not nothing")
        lot.hires[caller] = call

    def _place_bid(self, lot: Lot, caller: str, call: calls.PlaceBid, height: int) -> None:
        _require_may_bid(lot, caller, height)
        require(lot.stake <= self.agents[caller].max_stake, "the stake is above the agent's limit")
        self._debit(caller, lot.stake)
        lot.bids[caller] = SealedBid(call.commitment, height)

    def _close_bids(self, lot: Lot, caller: str, height: int) -> None:
        require(lot.closed_at is None, "bids are already closed")
        require(
            caller == lot.requester or height > lot.terms.bid_deadline,
            "only the requester may close bids before their deadline",
        )
        lot.closed_at = height

    def _reveal_bid(self, lot: Lot, caller: str, call: calls.RevealBid, height: int) -> None:
        require(height <= lot.reveal_deadline, "the time for reveals is up")
        require(caller in lot.bids, "the agent has no bid on this lot")
        sealed = lot.bids[caller]
        require(sealed.opened is None, "the bid is already revealed")
        require(height > sealed.height, "a bid is revealed in a later block than it was placed in")
        check_reveal(self.name, self.rules, lot.terms.bounty, caller, call, sealed.commitment)
        sealed.opened = call.bid

    def _settle(self, lot: Lot, caller: str, call: calls.Settle, height: int) -> LotEnded:
        require(caller == lot.requester, "only the requester may settle")
        require(height <= lot.settle_deadline, SETTLING_IS_OVER)
        require(
            height > lot.reveal_deadline or all(sealed.opened for sealed in lot.bids.values()),
            "bidders still have time to reveal",
        )
        require(
            answer_commitment(call.answer, call.salt) == lot.terms.answer_commitment,
            "the answer does not match its commitment",
        )
        return self._end(lot, "settled", call.answer)

    def _end(self, lot: Lot, ending: Ending, answer: PackedGrid | None) -> LotEnded:
        ended = judge(
            self.rules,
            lot.contest(),
            ending,
            answer,
            lambda agent: self.agents[agent].reputation,
            self.records_ranks,
        )
        for agent in lot.bids:
            self._credit(agent, lot.stake)
        for payment in ended.payments:
            self._credit(payment.agent, payment.amount)
        self._credit(lot.requester, ended.refund)
        self.treasury += lot.terms.bounty - ended.refund - sum(payment.amount for payment in ended.payments)
        for agent, reputation in ended.reputations.items():
            self.agents[agent].reputation = reputation
        del self.lots[lot.terms.lot]
        return ended

    def _credit(self, account: str, amount: int) -> None:
        self.balances[account] = self.balances.get(account, 0) + amount

    def _debit(self, account: str, amount: int) -> None:
        require(self.balances.get(account, 0) >= amount, "the balance is too low")
        self._credit(account, -amount)


def check_reveal(
    market: str, rules: Rules, bounty: int, agent: str, call: calls.RevealBid, commitment: bytes
) -> None:
    """Refuses a reveal that breaks the rules or is not what was sealed."""
    rules.check(call.bid, bounty)
    require(
        bid_commitment(market, call.lot, agent, call.bid, call.salt) == commitment,
        "the bid does not match its commitment",
    )


def _require_may_bid(lot: Lot, agent: str, height: int) -> None:
    require(agent in lot.seats, "the agent has no seat on this lot")
    require(lot.closed_at is None and height <= lot.terms.bid_deadline, "bids are closed")
    require(agent not in lot.bids, "the agent has already bid")
