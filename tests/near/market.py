"""The contract alone, without a chain around it."""

import json

from chain.devnet.vm import Call
from chain.near.costs import NEAR
from chain.near.transactions import call_gas
from protocols import calls
from protocols.codec import to_json
from protocols.commitments import answer_commitment, bid_commitment
from protocols.grids import PackedGrid
from protocols.values import Amount
from tests.chain.auction import SALT, bid

CONTRACT = "m.test"
BOUNTY = 10**30


def account(name):
    return name[1:] if name.startswith("@") else f"{name}.{CONTRACT}"


class Deployed:
    def __init__(self, vm, rules="evidence", names=()):
        self.vm, self.height = vm, 0
        self.must(f"@{CONTRACT}", "new", {"rules": rules})
        for name in names:
            self.must(name, "storage_deposit", {}, 10 * NEAR)

    def run(self, name, method, arguments, deposit=0, **more):
        arguments = to_json(arguments).encode()
        return self.vm.run(Call(CONTRACT, name and account(name), method, arguments, self.height, deposit, **more))

    def must(self, *call, **more):
        result = self.run(*call, **more)
        assert not result.failure
        return result

    def apply(self, name, call):
        deposit = call.amount if isinstance(call, calls.Deposit) else 0
        return self.run(name, call.tag, call, int(deposit), gas=call_gas(call))

    def view(self, method, **arguments):
        return json.loads(self.must(None, method, arguments).value)


def square(number, side):
    return PackedGrid.from_rows([[number // 10, *[number % 10] * (side - 1)]] * side)


def lot_calls(seats, helpers, side, lot=0):
    """A lot from start to end, in which every agent bids the answer and a grid of its own."""
    answer = square(0, side)
    bids = {name: bid((answer, 5000), (square(place, side), 4999)) for place, name in enumerate(seats, 1)}
    terms = (Amount(BOUNTY), SALT, answer_commitment(answer, SALT), tuple(seats), 10**5, 10**5, 10**5)
    yield "broker", calls.PostTask(lot, *terms)
    for name, helper in zip(seats, helpers, strict=False):
        yield name, calls.Subcontract(lot, helper, 5000)
    for name in seats:
        yield name, calls.PlaceBid(lot, bid_commitment(CONTRACT, lot, name, bids[name], SALT))
    yield "broker", calls.CloseBids(lot)
    for name in seats:
        yield name, calls.RevealBid(lot, bids[name], SALT)
    yield "broker", calls.Settle(lot, answer, SALT)


def funded(vm, agents):
    market = Deployed(vm, names=("broker", *agents))
    market.must("broker", "deposit", {}, 100 * BOUNTY)
    for name in agents:
        market.must(name, "register_agent", {"max_stake": str(BOUNTY)})
        market.must(name, "deposit", {}, 100 * BOUNTY)
    return market


def play(market, moves):
    for name, call in moves:
        market.height += 1
        result = market.apply(name, call)
        assert not result.failure
        yield name, call, result


def longest_names(count, letter="a"):
    return [f"@{letter * 62}{number:02}" for number in range(count)]
