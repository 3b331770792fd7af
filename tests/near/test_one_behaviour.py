"""The Python market and the wasm, under the same calls by anyone, allowed or not."""

import json
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule, run_state_machine_as_test

from chain.market import CHAIN_MAX_SEATS, MAX_BOUNTY, Market
from chain.rules import RULES
from protocols import calls
from protocols.codec import to_plain
from protocols.commitments import answer_commitment, bid_commitment
from protocols.outcomes import LotEnded, RefusalError
from protocols.values import Amount
from tests.chain.auction import OTHER, RIGHT, SALT, WRONG, bid
from tests.near.market import CONTRACT, Deployed
from tests.near.vm import NEAR_VM, NearVm, Wasmtime

# As account ids the first two would sort the other way round.
AGENTS = ("a", "a-b", "c", "@guest.test")
NAMES = (*AGENTS, "broker", "late", "@stranger.test")
names = st.sampled_from(NAMES)
amounts = st.sampled_from([0, 1, 10**6, 10**24, 10**24 + 1, 10**34, 2**127]).map(Amount)
bounties = st.sampled_from([10**6, 3_200_001, 10**24 + 7, MAX_BOUNTY])
guesses = st.tuples(st.sampled_from([RIGHT, WRONG, OTHER]), st.sampled_from([1, 5000]) | st.integers(0, 10_001))
sound_guesses = st.lists(
    guesses.filter(lambda guess: guess[1] <= 10_000), min_size=1, unique_by=lambda guess: guess[0]
)
answers = st.sampled_from([RIGHT, RIGHT, WRONG, None])
blocks = st.sampled_from([0, 1, 2, 10**6, 10**6 + 1])


class BothMarkets(RuleBasedStateMachine):
    def __init__(self, vm, reached):
        super().__init__()
        self.vm, self.reached, self.bids, self.answers = vm, reached, {}, {}

    @initialize(rules=st.sampled_from(list(RULES)))
    def deploy(self, rules):
        self.python, self.wasm = Market(CONTRACT, RULES[rules], CHAIN_MAX_SEATS), Deployed(self.vm, rules, NAMES)
        self.call("broker", calls.Deposit(Amount(10**33)))
        for name, limit, funds in zip(
            AGENTS, (10**30, 10**30, 10**24, 10**30), (10**33, 10**33, 10**33, 10**25), strict=True
        ):
            self.call(name, calls.RegisterAgent(Amount(limit)))
            self.call(name, calls.Deposit(Amount(funds)))

    def call(self, name, call):
        result = self.wasm.apply(name, call)
        try:
            outcome = self.python.apply(name, call, self.wasm.height)
        except RefusalError as refusal:
            assert result.failure == f"Smart contract panicked: refused: {refusal}"
            self.reached[str(refusal)] += 1
            return False
        arguments = {key: value for key, value in to_plain(call).items() if key != "type"}
        data = {"caller": name, "arguments": arguments, "outcome": to_plain(outcome)}
        event = {"standard": "arc_market", "version": "1.0.0", "event": call.tag, "data": [data]}
        assert (result.failure, json.loads(result.value or "null")) == ("", to_plain(outcome))
        assert [json.loads(log.removeprefix("EVENT_JSON:")) for log in result.logs] == [event]
        self.compare_state()
        if isinstance(outcome, LotEnded):
            self.reached.update([outcome.ending, *(payment.reason for payment in outcome.payments)])
        return True

    def compare_state(self):
        python, totals = self.python, self.wasm.view("get_market")
        for field in ("next_lot", "treasury", "deposited", "withdrawn"):
            assert int(totals[field]) == getattr(python, field)
        assert totals["lots"] == len(python.lots)
        for account in self.wasm.view("get_accounts"):
            agent = python.agents.get(account["name"])
            assert int(account["balance"]) == python.balances.get(account["name"], 0)
            assert account["agent"] == (
                agent and {"reputation": agent.reputation, "max_stake": str(agent.max_stake)}
            )

    def some_lot(self, data):
        return data.draw(st.sampled_from([*sorted(self.python.lots) * 3, self.python.next_lot]))

    def seal(self, lot, name, made):
        if self.call(name, calls.PlaceBid(lot, bid_commitment(CONTRACT, lot, name, made, SALT))):
            self.bids[lot, name] = made

    def post(self, bounty, answer, name="broker", seats=AGENTS, skip=0, periods=(3, 2, 2)):
        lot, deadline = max(0, self.python.next_lot + skip), self.wasm.height + periods[0]
        terms = (Amount(bounty), SALT, answer_commitment(answer, SALT), tuple(seats), deadline, *periods[1:])
        if self.call(name, calls.PostTask(lot, *terms)):
            self.answers[lot] = answer
        return lot

    @rule(name=names, kind=st.sampled_from([calls.Deposit, calls.Withdraw, calls.RegisterAgent]), amount=amounts)
    def move_money(self, name, kind, amount):
        self.call(name, kind(amount))

    @rule(count=st.integers(1, 3))
    def wait(self, count):
        self.wasm.height += count

    @rule(
        bounty=bounties,
        change=st.one_of(
            st.fixed_dictionaries({"name": names}),
            st.fixed_dictionaries({"seats": st.lists(names, max_size=4) | st.just(["a"] * 17)}),
            st.fixed_dictionaries({"skip": st.sampled_from([-1, 5])}),
            st.fixed_dictionaries({"periods": st.tuples(blocks, blocks, blocks)}),
            st.fixed_dictionaries({"bounty": st.sampled_from([10**6 - 1, MAX_BOUNTY + 1])}),
        ),
    )
    def post_oddly(self, bounty, change):
        self.post(**{"bounty": bounty, "answer": RIGHT} | change)

    @rule(data=st.data(), name=names, helper=names, share_bps=st.sampled_from([0, 3333, 5001]))
    def subcontract(self, data, name, helper, share_bps):
        lot = self.some_lot(data)
        for _ in range(2):
            self.call(name, calls.Subcontract(lot, helper, share_bps))

    @rule(data=st.data(), name=names, owner=names)
    def bid_or_reveal(self, data, name, owner):
        lot, made = self.some_lot(data), bid((RIGHT, 1))
        self.seal(lot, name, made)
        self.call(name, calls.RevealBid(lot, self.bids.get((lot, owner), made), SALT))

    @rule(data=st.data(), name=names | st.just("broker"), answer=answers)
    def end(self, data, name, answer):
        lot = self.some_lot(data)
        endings = [calls.CloseBids(lot), calls.Cancel(lot), calls.Timeout(lot), calls.Settle(lot, answer, SALT)]
        for call in data.draw(st.permutations(endings)):
            self.call(name, call)

    @rule(data=st.data(), bounty=bounties, answer=answers, steps=st.sampled_from([1, 2, 3, 4, 4, 4]))
    def play(self, data, bounty, answer, steps):
        """So many of a lot's steps. Random calls seldom get this far by themselves."""
        lot, prices = self.post(bounty, answer), st.sampled_from([1, bounty // 3, bounty]).map(Amount)
        for name in data.draw(st.permutations(AGENTS)):
            if data.draw(st.booleans()):
                self.call(name, calls.Subcontract(lot, data.draw(names), 3333))
            sound = st.builds(self.python.rules.bid, sound_guesses.map(lambda each: bid(*each).guesses), prices)
            wild = st.builds(calls.Bid, st.lists(guesses, max_size=3).map(lambda each: bid(*each).guesses), amounts)
            self.seal(lot, name, data.draw(st.one_of(sound, sound, sound, wild)))
        if steps > 1:
            self.call("broker", calls.CloseBids(lot))
            self.wasm.height += data.draw(st.sampled_from([1, 1, 1, 0]))
        for name in (*data.draw(st.lists(names)), *AGENTS) if steps > 2 else ():
            self.call(name, calls.RevealBid(lot, self.bids.get((lot, name), bid()), SALT))
        self.call(data.draw(names), calls.Settle(lot, data.draw(answers) if steps < 4 else OTHER, SALT))
        if steps == 3:
            self.wasm.height += data.draw(st.integers(1, 5))
            self.call("a", calls.RevealBid(lot, bid(), SALT))
            self.call("broker", calls.Settle(lot, OTHER, SALT))
            self.call(data.draw(names), calls.Timeout(lot))
        if steps > 3 and not self.call("broker", calls.Settle(lot, answer, SALT)):
            self.wasm.height += 3
            self.call("broker", calls.Settle(lot, answer, SALT))


in_each_vm = pytest.mark.parametrize("vm", [Wasmtime, *[NearVm] * bool(NEAR_VM)])


@in_each_vm
def test_results_events_and_balances_agree_after_every_call(vm):
    reached, choices = Counter(), settings(max_examples=100 if NEAR_VM else 30, stateful_step_count=25)
    run_state_machine_as_test(lambda: BothMarkets(vm(), reached), settings=choices)
    assert {"settled", "cancelled", "timed out", "unrevealed", "the balance is too low"} <= set(reached)


@in_each_vm
@pytest.mark.parametrize(("rules", "reasons"), [("evidence", {"score", "bonus"}), ("paper", {"price", "wrong"})])
def test_they_agree_on_lot_after_lot_of_sound_bids(vm, rules, reasons):
    reached = Counter()
    offers = st.tuples(sound_guesses, st.integers(1, 3), st.sampled_from(AGENTS), st.integers(1, 5000))

    @settings(max_examples=40 if NEAR_VM else 10)
    @given(st.lists(st.tuples(bounties, st.tuples(*[offers] * len(AGENTS))), min_size=4, max_size=4))
    def play(lots):
        both = BothMarkets(vm(), reached)
        both.deploy(rules)
        for bounty, offered in lots:
            lot = both.post(bounty, RIGHT)
            for name, (guessed, divisor, helper, share_bps) in zip(AGENTS, offered, strict=True):
                both.call(name, calls.Subcontract(lot, helper, share_bps))
                both.seal(lot, name, RULES[rules].bid(bid(*guessed).guesses, bounty // divisor))
            both.call("broker", calls.CloseBids(lot))
            both.wasm.height += 1
            for name in AGENTS:
                both.call(name, calls.RevealBid(lot, both.bids.get((lot, name), bid()), SALT))
            assert both.call("broker", calls.Settle(lot, RIGHT, SALT))

    play()
    assert min(reached[reason] for reason in (*reasons, "help")) >= 5
