import json

import pytest
from msgspec.structs import replace

from agents.runtime.state_store import StateStore
from broker.machine.auction import Auction
from broker.machine.economy import Economy
from broker.machine.membership import Membership
from broker.server.broker import Broker
from chain.market import Market
from protocols.outcomes import require
from society.simulation.trials import try_seed
from tests.support import society


def test_no_seed_breaks_an_invariant():
    found = json.loads(society("bench", "faults", "--seeds", 100, "--jobs", 1, "--json").stdout)
    assert found["breaches"] == {}
    assert all(found["counts"].values()), "every kind of fault happens"


def test_a_seed_gives_the_same_run_again():
    assert try_seed(3) == try_seed(3) != try_seed(4)


def test_refusing_a_guest_that_could_not_pay_is_no_breach(monkeypatch):
    joining_dead, check_join = [], Membership.check_join

    def watched(membership, key, join):
        joining_dead.extend({join.name} & membership._dead)
        check_join(membership, key, join)

    monkeypatch.setattr(Membership, "check_join", watched)
    assert try_seed(3872).breach == ""
    assert "guest-0" in joining_dead


def test_refusing_a_living_agent_is_a_breach(monkeypatch):
    monkeypatch.setattr(Membership, "check_join", lambda *_: require(False, "no room"))
    assert try_seed(3872).breach == "InputError: no room"


def acknowledge_early(broker, flush=Broker._flush):
    broker._bus.release()
    flush(broker)


def forget_lessons(notebook, *news, settle=StateStore.settle):
    notebook._lesson_file.add = lambda _: None
    settle(notebook, *news)


def pay_extra(market, account, amount, credit=Market._credit):
    credit(market, account, amount + (amount > 0))


def bury_the_estate(economy, *death, die=Economy._die):
    return replace(die(economy, *death), estate=0)


@pytest.mark.parametrize(
    ("owner", "method", "fault", "breach"),
    [
        (Broker, "_flush", acknowledge_early, "an acknowledged join was lost"),
        (Market, "_credit", pay_extra, "money was made or lost"),
        (Auction, "_left", lambda auction: auction.for_sale, "more than the budget was sold"),
        (Economy, "_die", bury_the_estate, "a dead agent still has money"),
        (StateStore, "settle", forget_lessons, "differ from those of a run without faults"),
        (StateStore, "note", lambda *_: None, "differ from those of a run without faults"),
    ],
)
def test_it_catches_a_planted_fault(monkeypatch, owner, method, fault, breach):
    monkeypatch.setattr(owner, method, fault)
    assert any(breach in try_seed(seed).breach for seed in range(100))
