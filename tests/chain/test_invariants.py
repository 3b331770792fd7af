"""The market's invariants, under any sequence of calls by anyone, allowed or not."""

import copy
from collections import Counter
from itertools import product

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from chain.ledger import Transaction
from chain.local import LocalLedger
from chain.rules import RULES
from protocols import calls
from protocols.commitments import answer_commitment, bid_commitment
from protocols.outcomes import LotEnded
from protocols.values import Amount
from tests.chain.auction import OTHER, RIGHT, SALT, WRONG, Auction, bid

AGENTS = ("a", "b", "c")
accounts = st.sampled_from((*AGENTS, "requester", "stranger"))
amounts = st.sampled_from([-1, 0, 1, 10**6, 10**24, 10**34, 2**128]).map(Amount)
guesses = st.tuples(st.sampled_from([RIGHT, WRONG, OTHER]), st.integers(0, 10_000))
guess_lists = st.lists(guesses, min_size=1, max_size=2, unique_by=lambda guess: guess[0])
has_lots = precondition(lambda self: self.market.lots)
REACHED = Counter()


def state(market):
    return copy.deepcopy({**vars(market), "rules": None})


class MarketMachine(RuleBasedStateMachine):
    @initialize(rules=st.sampled_from(list(RULES)))
    def open_market(self, rules):
        self.market = Auction(rules, AGENTS).market
        self.market.operator, self.children = "requester", 0
        self.ledger, self.nonce = LocalLedger(self.market), 0
        self.bids, self.answers = {}, {}

    def call(self, caller, call):
        self.nonce += 1
        before, transaction = state(self.market), Transaction(caller, self.nonce, call)
        receipt = self.ledger.execute(transaction)
        after = state(self.market)
        assert not receipt.refusal or after == before
        assert self.ledger.execute(transaction).refusal
        assert state(self.market) == after
        for account, balance in before["balances"].items():
            assert account == caller or after["balances"][account] >= balance, "only its owner spends a balance"
        if isinstance(receipt.outcome, LotEnded):
            lot = before["lots"][receipt.outcome.lot]
            assert sum(max(0, payment.amount) for payment in receipt.outcome.payments) <= lot.terms.bounty
            assert all(payment.amount >= -lot.stake for payment in receipt.outcome.payments)
            REACHED.update([receipt.outcome.ending, *(payment.reason for payment in receipt.outcome.payments)])
        return receipt

    def some_lot(self, data):
        return data.draw(st.sampled_from(sorted(self.market.lots)))

    @rule(
        caller=accounts, kind=st.sampled_from([calls.Deposit, calls.Withdraw, calls.RegisterAgent]), amount=amounts
    )
    def move_money(self, caller, kind, amount):
        self.call(caller, kind(amount))

    @rule(caller=accounts, payee=accounts, amount=amounts)
    def transfer(self, caller, payee, amount):
        self.call(caller, calls.Transfer(payee, amount))

    @rule(other=accounts, agent=accounts)
    def operate(self, other, agent):
        """The operator tries every call too, since chance seldom picks one that is allowed."""
        reclaims = [calls.Reclaim(Amount(self.market.treasury + excess)) for excess in (1, 0)]
        reputations = [calls.SetReputation(agent, reputation) for reputation in (-1, 0, 900)]
        for caller, call in product((other, "requester"), reclaims + reputations):
            if not self.call(caller, call).refusal:
                assert caller == "requester"
                REACHED[call.tag] += 1

    @rule(parent=st.sampled_from(AGENTS), endowment=amounts)
    def birth(self, parent, endowment):
        self.children += 1
        self.call(child := f"child.{self.children}", calls.RegisterAgent(Amount(10**6)))
        REACHED["birth"] += not self.call(parent, calls.Transfer(child, endowment)).refusal

    @rule(data=st.data())
    def death(self, data):
        """Also of an agent whose stakes are still locked."""
        agent = data.draw(st.sampled_from(sorted(self.market.agents.keys() - {"requester"})))
        estate = Amount(self.market.balances.get(agent, 0))
        REACHED["death"] += not self.call(agent, calls.Transfer("requester", estate)).refusal
        assert not self.market.balances.get(agent)

    @rule(bounty=st.sampled_from([1, 10**6, 3_200_001, 10**30]), answer=st.sampled_from([RIGHT, RIGHT, None]))
    def post(self, bounty, answer):
        lot, commitment = self.market.next_lot, answer_commitment(answer, SALT)
        self.answers[lot] = answer
        terms = calls.PostTask(lot, Amount(bounty), SALT, commitment, AGENTS, self.ledger.height + 4, 2, 2)
        self.call("requester", terms)

    @rule(blocks=st.integers(1, 3))
    def wait(self, blocks):
        self.ledger.advance(self.ledger.height + blocks)

    @has_lots
    @rule(data=st.data(), caller=accounts, helper=accounts, share_bps=st.sampled_from([0, 2000, 5000, 5001]))
    def subcontract(self, data, caller, helper, share_bps):
        self.call(caller, calls.Subcontract(self.some_lot(data), helper, share_bps))

    @has_lots
    @rule(data=st.data(), bidders=st.dictionaries(accounts, guess_lists, min_size=1), valid=st.booleans())
    def place_bids(self, data, bidders, valid):
        lot = self.some_lot(data)
        for caller, offered in bidders.items():
            made = self.market.rules.bid(bid(*offered).guesses, 500_000) if valid else bid(*offered)
            if not self.call(caller, calls.PlaceBid(lot, bid_commitment("test", lot, caller, made, SALT))).refusal:
                self.bids[lot, caller] = made

    @has_lots
    @rule(data=st.data(), caller=accounts, owner=accounts)
    def reveal(self, data, caller, owner):
        lot = self.some_lot(data)
        made = self.bids.get((lot, owner), bid((RIGHT, 1)))
        receipt = self.call(caller, calls.RevealBid(lot, made, SALT))
        assert receipt.refusal or made == self.bids[lot, caller]

    @has_lots
    @rule(data=st.data(), caller=accounts, kind=st.sampled_from([calls.CloseBids, calls.Cancel, calls.Timeout]))
    def close_or_end(self, data, caller, kind):
        receipt = self.call(caller, kind(self.some_lot(data)))
        assert receipt.refusal or kind is not calls.Cancel or caller == "requester"

    @has_lots
    @rule(data=st.data(), caller=accounts, answer=st.sampled_from([RIGHT, WRONG, None]))
    def settle(self, data, caller, answer):
        lot = self.some_lot(data)
        receipt = self.call(caller, calls.Settle(lot, answer, SALT))
        assert receipt.refusal or (caller, answer) == ("requester", self.answers[lot])

    @has_lots
    @rule(data=st.data(), revealing=st.permutations(AGENTS), count=st.integers(2, 3))
    def play_out(self, data, revealing, count):
        """Chance alone seldom gets a lot as far as its payments."""
        lot = self.some_lot(data)
        self.call("requester", calls.CloseBids(lot))
        self.wait(1)
        for agent in revealing[:count]:
            self.call(agent, calls.RevealBid(lot, self.bids.get((lot, agent), bid((RIGHT, 1))), SALT))
        self.wait(2)
        twin = copy.deepcopy(self.ledger)
        twin.market.lots[lot].bids = dict(reversed(twin.market.lots[lot].bids.items()))
        settle = calls.Settle(lot, self.answers[lot], SALT)
        assert self.call("requester", settle) == twin.execute(Transaction("requester", self.nonce, settle))

    @rule(
        data=st.data(), bidders=st.fixed_dictionaries(dict.fromkeys(AGENTS, guess_lists)), abandoned=st.booleans()
    )
    def whole_lot(self, data, bidders, abandoned):
        """Nor does chance often take the steps in order."""
        self.call("requester", calls.Deposit(Amount(2 * 10**6)))
        self.post(10**6, RIGHT)
        self.call("requester", calls.Cancel(max(self.market.lots)))
        self.post(10**6, RIGHT)
        self.place_bids(data, bidders, valid=True)
        if abandoned:
            for kind in (calls.CloseBids, calls.Timeout):
                self.wait(5)
                self.call("stranger", kind(max(self.market.lots)))
        else:
            self.play_out(data, AGENTS, 2)

    @invariant()
    def money_is_conserved(self):
        market = self.market
        held = [*market.balances.values(), *(lot.escrow for lot in market.lots.values()), market.treasury]
        assert market.deposited == sum(held) + market.withdrawn
        assert min(*held, *(agent.reputation for agent in market.agents.values())) >= 0

    @invariant()
    def a_stranger_can_end_every_lot(self):
        ledger = copy.deepcopy(self.ledger)
        for kind in (calls.CloseBids, calls.Timeout):
            ledger.advance(ledger.height + 5)
            for lot in list(ledger.market.lots):
                ledger.execute(Transaction("passer-by", ledger.height * 1000 + lot, kind(lot)))
        assert not ledger.market.lots


def test_the_invariants_hold():
    run_state_machine_as_test(MarketMachine, settings=settings(max_examples=200, stateful_step_count=40))
    assert REACHED.keys() >= {"settled", "cancelled", "timed out", "score", "bonus", "price", "wrong", "unrevealed"}
    assert all(REACHED[each] for each in ("birth", "death", "reclaim", "set_reputation"))
