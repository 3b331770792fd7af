"""Each call runs exactly once, whatever expiry, pruning, busy nodes and lagging nodes do."""

import asyncio
import json
import shutil
import sqlite3
import time
from contextlib import closing
from copy import deepcopy
from dataclasses import replace

import pytest
from msgspec.structs import replace as changed

import society
from chain.devnet.paces import PACES
from chain.ledger import ChainError, Transaction
from chain.local import LocalLedger
from chain.market import Market
from chain.near import transport
from chain.near.audit import Audit
from chain.near.operator import Operator
from chain.near.outbox import Outbox
from chain.near.rpc import Rpc
from chain.near.wallet import Wallet
from chain.rules import RULES
from protocols import calls
from protocols.outcomes import RefusalError
from protocols.signing import Key
from protocols.values import Amount
from tests.chain.auction import RIGHT, SALT
from tests.near.lots import endorsed, ledger_of, posting, with_open_lot
from tests.near.proxy import error_reply, forward, methods_in, rejection, transaction_in
from tests.support import STORED

MARKET = "market.test.near"
BID = calls.PlaceBid(0, SALT)


def test_an_agents_expired_or_overtaken_call_is_signed_again_and_a_forged_one_is_not(loopback):
    async def work(operator):
        ledger = await with_open_lot(operator)
        await ledger.submit(Transaction("broker", 3, posting(1)))
        bid = await endorsed(ledger, MARKET, 3, BID)
        loopback.node.blocks.fast_forward(86_401)
        forged = await ledger.submit(Transaction("a", 2, calls.PlaceBid(1, SALT), bid.endorsement))
        assert (forged.void, "Expired" in forged.refusal) == (True, True)
        receipt = await ledger.submit(bid)
        assert (receipt.resigned, receipt.refusal) == (True, "")
        assert [lot.bids for lot in await operator.contract.lots()] == [1, 0]

        await Audit(operator.contract, True).check(bid, receipt)
        with pytest.raises(RefusalError, match="another key"):
            await Audit(operator.contract, True).check(bid, changed(receipt, resigned=False))

        await ledger.aclose()
        operator = operator_at(loopback.near.network, operator)
        await (ledger := ledger_of(operator)).open()
        hire, second = [
            await endorsed(ledger, MARKET, n, call) for n, call in ((4, BID), (5, calls.PlaceBid(1, SALT)))
        ]
        assert hire.endorsement.anchor.nonce == second.endorsement.anchor.nonce
        receipts = [await ledger.submit(each) for each in (hire, second)]
        assert [(each.resigned, each.refusal) for each in receipts] == [
            (False, "the agent has already bid"),
            (True, ""),
        ]
        await ledger.aclose()

    loopback.deploy().operate(work)


def operator_at(address, like, folder=None, archive=""):
    wallet = Wallet(
        Rpc(address, archive_address=archive), "test.near", like.wallet.key, Outbox(folder), final=False
    )
    return Operator(wallet, MARKET)


def test_a_deposit_that_one_node_calls_expired_while_another_has_it_is_made_once(loopback, serve):
    held = []

    def lag(request, _):
        if methods_in(request) == ["deposit"] and transaction_in(request).actions[0][1]["deposit"] == 7:
            held.append(request)
            if len(held) == 1:
                return rejection("Expired")
            forward(loopback, held[0])
        return forward(loopback, request)

    async def work(operator):
        ledger = await with_open_lot(operator)
        before = (await operator.contract.market()).deposited
        receipt = await ledger.submit(Transaction("broker", 3, calls.Deposit(Amount(7))))
        assert (receipt.hash, len(held)) == (transaction_in(held[0]).hash, 2)
        assert (await operator.contract.market()).deposited == before + 7

    loopback.deploy().through(serve(lag)).operate(work)


def test_the_brokers_calls_go_together_and_one_refusal_undoes_no_other(loopback):
    async def work(operator):
        ledger, audit = await with_open_lot(operator), Audit(operator.contract, True)
        made = [Transaction("broker", n, call) for n, call in enumerate((calls.CloseBids(0), posting(1)), 3)]
        closed, posted = await asyncio.gather(*map(ledger.submit, made))
        assert (closed.hash, closed.place, posted.place, posted.outcome.lot) == (posted.hash, 0, 1, 1)
        with pytest.raises(RefusalError, match="left out"):
            await Audit(operator.contract, True).check(made[1], posted)
        await audit.check(made[0], closed)
        await audit.check(made[1], posted)
        with pytest.raises(RefusalError, match="the same transaction"):
            await audit.check(made[1], posted)

        more = (calls.Settle(0, RIGHT, SALT), calls.Timeout(1), posting(2))
        receipts = await asyncio.gather(
            *(ledger.submit(Transaction("broker", *each)) for each in enumerate(more, 5))
        )
        assert [each.refusal for each in receipts] == ["", "bids are still open", ""]
        assert [lot.terms.lot for lot in await operator.contract.lots()] == [1, 2]

    loopback.deploy().operate(work)


@pytest.mark.parametrize("has_archive", [False, True])
def test_a_pruned_call_is_not_taken_for_one_that_never_ran(loopback, tmp_path, serve, has_archive):
    def pruning(request, _):
        if request["method"] == "tx":
            return error_reply("UNKNOWN_TRANSACTION", "")
        status, body = forward(loopback, request)
        if request["method"] == "status":
            (body := json.loads(body))["result"]["sync_info"]["earliest_block_height"] = 86_000
        return status, body

    async def work(first):
        replica = LocalLedger(Market(MARKET, RULES["evidence"]))
        ledger = await with_open_lot(operator_at(loopback.near.network, first, tmp_path), replica)
        journalled = deepcopy(replica)
        ending = (calls.CloseBids(0), calls.Settle(0, RIGHT, SALT), calls.Deposit(Amount(7)))
        made = [Transaction("broker", *each) for each in enumerate(ending, 3)]
        lost = await asyncio.gather(*map(ledger.submit, made))
        await ledger.aclose()
        before = await first.contract.market()

        loopback.node.blocks.fast_forward(86_401)
        archive = loopback.near.network if has_archive else ""
        await (ledger := ledger_of(operator_at(serve(pruning), first, tmp_path, archive), journalled)).open()
        found = await asyncio.gather(*map(ledger.submit, made))
        await ledger.aclose()
        assert await first.contract.market() == before
        assert [each.inferred for each in found] == [not has_archive] * 3
        assert [(each.hash, each.place, each.outcome) for each in found] == [
            (each.hash, each.place, each.outcome) for each in lost
        ]

    loopback.deploy().operate(work)


def test_a_wait_never_ends_at_a_block_before_the_last_receipts(loopback):
    """A journal that makes one call at a time, as the release's do, would then not verify."""

    async def work(operator):
        ledger = await with_open_lot(operator)
        # So that the final block which it fetches here stays fresh enough.
        operator.rpc._block_seconds = 100.0
        earlier = await operator.rpc.final_block()
        closed = await ledger.submit(Transaction("broker", 3, calls.CloseBids(0)))
        assert await ledger.reach(earlier.height) >= closed.height > earlier.height

    loopback.deploy().operate(work)


def test_a_busy_node_is_waited_for_from_the_first_contact_and_the_wait_is_told(loopback, serve, monkeypatch):
    monkeypatch.setattr(transport, "THROTTLE_SECONDS", 0.1)
    monkeypatch.setattr(transport, "_LONG_WAIT_SECONDS", 0.1)
    monkeypatch.setattr("society.near.connect._FIRST_CONTACT_SECONDS", 0.01)
    arrivals = []

    def busy(request, _):
        arrivals.append(time.monotonic())
        return (429, b"slow down") if len(arrivals) <= 2 else forward(loopback, request)

    monkeypatch.setattr(transport.WAITS, "info", (told := []).append)
    assert loopback.through(serve(busy)).operate(lambda operator: operator.balance("test.near"))
    assert arrivals[2] - arrivals[0] >= 0.3
    assert ["429" in line for line in told] == [True]


async def test_the_throttle_lets_only_so_many_requests_into_any_second(monkeypatch):
    monkeypatch.setattr(transport, "THROTTLE_SECONDS", 0.05)
    throttle, began = transport.Throttle(), time.monotonic()
    for count in range(16):
        await throttle.take_turn()
        assert time.monotonic() - began >= count // 5 * 0.05


@pytest.mark.parametrize(
    ("loopback", "requests"),
    [
        (PACES["sandbox"], 25),
        (replace(PACES["testnet"], skips_every=3, round_trip_seconds=0, requests_a_second=None), 5),
    ],
    indirect=["loopback"],
)
async def test_the_block_time_is_measured(loopback, requests):
    rpc = Rpc(loopback.near.network)
    assert await rpc.block_seconds() == pytest.approx(loopback.node.blocks.pace.block_seconds, rel=1e-4)
    assert rpc.requests_a_second == requests
    await rpc.aclose()


def test_a_view_from_a_node_that_lags_is_asked_for_again(loopback, serve):
    stale = iter([{"block_height": 1}, {"block_height": 1}])

    def lag(request, _):
        if request["method"] == "query" and request["params"]["request_type"] == "view_account":
            if info := next(stale, None):
                return error_reply("UNKNOWN_ACCOUNT", "", info)
        elif request["method"] == "query" and request["params"]["account_id"] == "old.near":
            return 200, {"result": {"error": "access key does not exist while viewing", "block_height": 10**9}}
        return forward(loopback, request)

    async def work():
        rpc = Rpc(serve(lag))
        await rpc.block_seconds()
        assert await rpc.account("test.near")
        assert await rpc.access_key("old.near", Key().public) is None, "nearcore's older form of that error"
        await rpc.aclose()

    asyncio.run(work())


def test_what_the_release_stored_on_near_still_opens(tmp_path):
    replay = society.replay(STORED / "near-1" / "journal.db")
    assert replay.verify().head == "011c8240720cf41cd0ee210f7f119b34b8bae07a2a0ec4bea9752ae9b381ab2d"
    shutil.copy(STORED / "near-1" / "pending", tmp_path)
    Outbox(tmp_path).close()
    [signed] = Outbox(tmp_path).get("broker 10").attempts
    assert (signed.is_genuine, b"settle" in signed.body, (tmp_path / "pending").exists()) == (True, True, False)


def test_a_run_that_overlaps_its_calls_is_stored_with_its_outbox(tmp_path):
    replay = society.replay(STORED / "near-2" / "journal.db")
    assert replay.verify().head == "5afc96b3659a14c1d15cabc4ba9eb1eaa4b6e2f3624e6f46ef53a61b0300cc39"
    file = shutil.copy(STORED / "near-2" / "outbox.db", tmp_path)
    with closing(Outbox(tmp_path)) as outbox:
        sending = outbox.get("broker 5")
    assert (sending.labels, sending.height) == (("broker 4", "broker 5"), 4603)
    assert [each.hash for each in sending.attempts] == ["9wrKuZ2DDGeCfCyNjieHmrfK5CarNCCoT3QsWK8J7CQv"]
    with closing(sqlite3.connect(file)) as database:
        database.execute("PRAGMA user_version = 2")
    with pytest.raises(ChainError, match="upgrade arc-society"):
        Outbox(tmp_path)
