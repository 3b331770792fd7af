"""What the contract has and the Python market has not: storage, transfers, pages and gas."""

import hashlib
import json

import pytest

from chain.devnet.vm import storage_bytes
from chain.near.contract import WASM
from chain.near.costs import BYTE_COST, NEAR, Budget
from chain.near.transactions import TGAS, call_gas
from protocols import calls
from protocols.values import Amount
from tests.near.market import BOUNTY, CONTRACT, Deployed, account, funded, longest_names, lot_calls, play
from tests.near.vm import NEAR_VM, NearVm, Wasmtime
from tests.support import ROOT

SOURCES = ROOT / "chain" / "contract"
# The VM has no trie, so each record that a call writes is reckoned to touch 20 nodes more.
TRIE_GAS = 20 * 16_101_955_926


def test_the_shipped_wasm_was_built_from_these_sources():
    built = {SOURCES / name: digest for digest, name in map(str.split, (SOURCES / "built.sha256").open())}
    files = {
        *SOURCES.glob("src/**/*.rs"),
        *SOURCES.glob("Cargo.*"),
        SOURCES / "build",
        SOURCES / "../near/market.wasm",
    }
    assert built == {path: hashlib.sha256(path.read_bytes()).hexdigest() for path in files}, "run make contract"
    assert WASM.stat().st_size < 300_000


def held(market):
    deposits = (each["storage"] for each in market.view("get_accounts"))
    return sum(int(each["total"]) - int(each["available"]) for each in deposits) // BYTE_COST


@pytest.mark.parametrize("count", [1, 16])
def test_every_byte_is_paid_for_by_its_user_and_freed_at_the_lots_end(count):
    seats, helpers, empty = longest_names(count), longest_names(count, "b"), Wasmtime()
    market, _ = funded(vm := Wasmtime(), seats + helpers), Deployed(empty)
    start = before = (held(market), storage_bytes(vm.storage))
    assert 0 < before[1] - storage_bytes(empty.storage) <= before[0]
    most = 0
    for _ in play(market, lot_calls(seats, helpers, 30)):
        before = (held(market), storage_bytes(vm.storage))
        assert before[1] - start[1] <= before[0] - start[0]
        most = max(most, before[0] - start[0])
    assert before == start
    budget = Budget(1, 1, count, BOUNTY, 1, 1)
    assert (most + 300 * (count + 1)) * BYTE_COST == budget.needs("broker").storage + count * budget.needs(
        "a"
    ).storage


def test_a_bid_needs_room_and_room_in_use_cannot_be_withdrawn():
    market = funded(Wasmtime(), ["a", "b"])
    post, bid_of_a, bid_of_b, *_ = lot_calls(["a", "b"], [], 3)
    assert "1 yocto" in market.run("a", "storage_withdraw", {}).failure
    list(play(market, [post, bid_of_a]))
    for name in "ab":
        market.must(name, "storage_withdraw", {}, 1)
    assert "storage deposit is too low" in market.apply(*bid_of_b).failure
    assert "storage deposit is too low" in market.run("a", "storage_withdraw", {"amount": "1"}, 1).failure
    assert market.view("storage_balance_of", account_id=account("a"))["total"] == str(2400 * BYTE_COST)
    assert "no storage deposit" in market.run("@new.test", "deposit", {}, 1).failure
    assert "too low" in market.run("@new.test", "storage_deposit", {}, 1).failure


def test_registration_only_returns_the_rest():
    market = Deployed(Wasmtime())
    least = int(market.view("storage_balance_bounds")["min"])
    result = market.must("a", "storage_deposit", {"account_id": "b.test", "registration_only": True}, NEAR)
    assert (result.promises[0].receiver, result.promises[0].actions) == (
        account("a"),
        [("Transfer", {"deposit": NEAR - least})],
    )
    assert market.view("get_account", name="@b.test")["storage"] == {"total": str(least), "available": "0"}


@pytest.mark.parametrize("arrives", [True, False])
@pytest.mark.parametrize("purse", ["balance", "storage", "treasury"])
def test_a_withdrawal_that_fails_is_credited_back(purse, arrives):
    market = funded(Wasmtime(), ["a"])
    list(play(market, list(lot_calls(["a"], [], 3))[:3]))
    market.height += 10**6
    assert not market.apply("@anyone.test", calls.Timeout(0)).failure
    before = (market.view("get_market"), market.view("get_accounts"))
    withdrawals = {
        "balance": ("a", "withdraw", calls.Withdraw(Amount(NEAR))),
        "storage": ("a", "storage_withdraw", {}, 1),
        "treasury": (f"@{CONTRACT}", "withdraw_treasury", {"receiver": account("a")}),
    }
    transfer, callback = market.must(*withdrawals[purse]).promises
    [(_, call)] = callback.actions
    assert (transfer.receiver, callback.receiver, callback.after) == (account("a"), CONTRACT, 0)
    callback = (call["method_name"], json.loads(call["args"]))
    assert "private" in market.run("a", *callback, results=(False,)).failure
    market.must(f"@{CONTRACT}", *callback, results=(arrives,))
    assert ((market.view("get_market"), market.view("get_accounts")) == before) != arrives


def test_only_the_markets_account_starts_it_or_empties_its_treasury():
    market = funded(Wasmtime(), ["a"])
    assert "private" in market.run("a", "withdraw_treasury", {"receiver": account("a")}).failure
    assert "already been initialized" in market.run(f"@{CONTRACT}", "new", {"rules": "paper"}).failure


def test_a_lookalike_account_is_a_stranger():
    market = Deployed(Wasmtime(), names=[f"@broker{CONTRACT}", f"@broker.{CONTRACT}.evil", "broker"])
    assert [each["name"][0] for each in market.view("get_accounts")] == ["@", "@", "b"]


def test_views_come_in_pages():
    market = funded(Wasmtime(), names := [f"a{number}" for number in range(60)])
    list(play(market, (next(lot_calls(names[:2], [], 3, lot)) for lot in range(3))))
    pages = [market.view("get_accounts", from_index=start, limit=1000) for start in (0, 50, 100)]
    assert [len(page) for page in pages] == [50, 11, 0]
    assert [each["name"] for page in pages for each in page] == ["broker", *names]
    assert market.view("get_lots", from_index=1, limit=1) == [market.view("get_lot", lot=1)]


@pytest.mark.skipif(not NEAR_VM, reason="make release-check builds NEAR's own VM")
@pytest.mark.parametrize(
    ("seats", "helpers", "side"),
    [([f"agent{n}" for n in range(5)], [], 10), (longest_names(16), longest_names(16, "b"), 30)],
    ids=["usual", "largest"],
)
def test_gas(seats, helpers, side):
    most, total = {}, 0
    for _, call, result in play(funded(NearVm(), seats + helpers), lot_calls(seats, helpers, side)):
        burnt = result.gas + TRIE_GAS * result.records_written
        assert burnt < call_gas(call)
        most[call.tag], total = (
            max(most.get(call.tag, 0), (burnt + result.fees) / TGAS),
            total + burnt + result.fees,
        )
    print(
        f"\nTgas in protocol {result.protocol}:",
        {tag: round(gas, 1) for tag, gas in most.items()},
        round(total / TGAS, 1),
    )
    assert most["place_bid"] < 5
    assert most["settle"] < 30
