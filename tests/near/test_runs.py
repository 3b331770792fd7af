"""Whole runs on NEAR: agent processes, py-near and the wasm."""

import json
import random
import signal
import sqlite3
from collections import Counter
from dataclasses import replace
from itertools import cycle

import pytest
from py_near import transactions as actions

import society
from broker.events import Transacted
from broker.journal.store import chained_rows
from chain.devnet.paces import PACES
from chain.ledger import ChainError
from chain.near.costs import NEAR
from protocols.outcomes import LotEnded
from society.runs.on_near import verify_on_chain
from tests.near.commands import in_process
from tests.near.proxy import error_reply, forward, methods_in, rejection, transaction_in
from tests.support import EXAMPLES, STORED, flip_task, sales, task_json, wait_until, write_json

SOLVER = """
def solve(task):
    grid = task["test"][0]["input"]
    return [(grid, 0.5), ([row[::-1] for row in grid], 0.2)]
"""


@pytest.fixture
def small(tmp_path):
    """Arguments for six tasks, two of them with two lots, for two agents, three at a time."""
    tasks = [flip_task(number, tests=1 + (number % 3 == 1)) for number in range(6)]
    (tmp_path / "guess.py").write_text(SOLVER)
    (tmp_path / "roster.toml").write_text(
        f"window = 3\n[[agent]]\nname = 'flips'\nsolver = '{EXAMPLES}/solver.py:solve'\n"
        "[[agent]]\nname = 'guess'\nsolver = 'guess.py:solve'"
    )
    file = write_json(tmp_path / "tasks.json", {task.id: task_json(task) for task in tasks})
    return ("run", file, "--society", tmp_path / "roster.toml", "--bounty", "0.01 NEAR")


def endings(run_dir):
    return [lot.ended for record in society.replay(run_dir).rounds() for lot in record.lots]


def transactions(run_dir):
    events = (row.event() for row in chained_rows(run_dir / "journal.db"))
    return [event for event in events if isinstance(event, Transacted)]


def verified(network, run_dir):
    done = in_process("replay", run_dir, "--verify", "--network", network.near.network, "--json")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)["transactions_on_chain"]


def assert_all_is_accounted_for(network, run_dir):
    """The contract holds what the journal says: no more deposits, no other payments and nothing in escrow."""
    status, balances = network.status(), Counter()
    for event in transactions(run_dir):
        balances[event.transaction.caller] += (
            event.transaction.call.amount if event.transaction.call.tag == "deposit" else 0
        )
    assert (status["lots"], int(status["deposited"])) == ([], balances.total())
    for ended in endings(run_dir):
        balances["broker"] += ended.refund - society.replay(run_dir).started().settings.bounty
        for payment in ended.payments:
            balances[payment.agent] += payment.amount
    assert {each["name"]: int(each["balance"]) for each in status["accounts"]} == dict(balances)
    assert balances.total() + int(status["treasury"]) == int(status["deposited"])
    assert verified(network, run_dir) == len({event.receipt.hash for event in transactions(run_dir)})


@pytest.mark.parametrize("rules", ["evidence", "paper"])
def test_five_agents_settle_24_tasks_as_on_the_local_ledger(network, tmp_path, rules):
    choices = {"society": "paper", "rules": rules}
    local = society.run("synthetic", out=tmp_path / "local", **choices)
    near = society.run("synthetic", out=tmp_path / "near", chain=network.deploy(rules).near, **choices)
    assert (near.summary.tasks, len({agent.pid for agent in near.summary.agents})) == (24, 5)
    assert endings(near.folder) == endings(local.folder)
    assert (near.folder / "submission.json").read_text() == (local.folder / "submission.json").read_text()
    reputations = {
        each["name"]: each["agent"]["reputation"] for each in network.status()["accounts"] if each["agent"]
    }
    assert reputations == {agent.name: agent.reputation for agent in local.summary.agents}
    assert_all_is_accounted_for(network, near.folder)

    made = [event.transaction for event in transactions(near.folder)]
    assert {each.call.tag for each in made if each.endorsement} == {"place_bid", "reveal_bid", "subcontract"}
    assert len({each.endorsement.key for each in made if each.endorsement}) == 5
    receipts = [event.receipt for event in transactions(near.folder)]
    assert not any(each.resigned for each in receipts)
    assert sum(each.place for each in receipts) == 23, "each task but the first is posted with a settlement"


def test_a_market_serves_run_after_run_and_gives_the_money_back(network, small, tmp_path, start):
    def funds():
        return network.operate(lambda operator: operator.balance(network.near.account))

    network.command("chain", "deploy")
    before, run = funds(), (*small, "--chain", "near", "--limit", 2)
    first = in_process(*run, *network.flags, "--out", tmp_path / "first", "--json")
    may_spend, may_put_up = (float(part.split()[-1]) * NEAR for part in first.stderr.split(" NEAR")[:2])
    assert 0 < json.loads(first.stdout)["fees"] < may_spend
    assert before - funds() < may_spend + may_put_up

    guest = start("attach", tmp_path / "second", "--name", "guest", "--solver", f"{EXAMPLES}/solver.py:solve")
    guest.wait_for("waiting")
    second = network.command(*run, "--wait-for", 1, "--out", tmp_path / "second")
    [flips_before, *_], [flips, _, newcomer] = json.loads(first.stdout)["agents"], second["agents"]
    assert flips["reputation"] > flips_before["reputation"] == newcomer["reputation"]
    assert [ended.lot for ended in endings(tmp_path / "second")] == [3, 4, 5]
    assert verified(network, tmp_path / "second") > 0
    assert society.replay(tmp_path / "second").under("evidence").reputation["flips"] == flips["reputation"]

    assert int(network.command("chain", "withdraw", "--agent", "guest")["guest"]) > newcomer["earned"] > 0
    network.command("chain", "withdraw")
    status = network.status()
    assert (status["deposited"], status["treasury"]) == (status["withdrawn"], "0")
    assert before - funds() < 2 * may_spend


class Faults:
    """A proxy that mistreats about a third of the transactions, and some of the queries."""

    def __init__(self, network):
        self.network, self.random, self.seen = network, random.Random(0), Counter()
        self.interruptions = {}
        self._faults = cycle(["lost", "", "timeout", "", "", "dropped", "", "", "expired", "", "", "stale", ""])

    def answer(self, request, _handler):
        if request["method"] != "send_tx":
            return (503, b"busy") if self.random.random() < 0.03 else forward(self.network, request)
        self.seen.update(methods := methods_in(request))
        for method, count in list(self.interruptions):
            if method in methods and self.seen[method] >= count:
                interrupt = self.interruptions.pop((method, count))
                forward(self.network, request)
                return interrupt()
        fault, transaction = next(self._faults), transaction_in(request)
        if fault == "stale" and transaction.signer_id.startswith("broker.") and "storage_deposit" not in methods:
            self.network.operate(lambda operator: use_up(operator.wallet, transaction))
        self.seen[fault] += 1
        if fault == "expired":
            return rejection("Expired")
        reply = None if fault == "lost" else forward(self.network, request)
        if fault in ("lost", "timeout"):
            return error_reply("TIMEOUT_ERROR", "Timeout")
        return None if fault == "dropped" else reply


async def use_up(wallet, transaction):
    """Another program with the same key gets in first."""
    wallet.note_nonce(signer := transaction.signer_id, transaction.nonce + 5)
    await wallet.perform(signer, signer, actions.create_transfer_action(1))


def test_faults_and_broker_restarts_pay_nothing_twice_and_strand_nothing(network, small, tmp_path, start, serve):
    faults, out = Faults(network.deploy()), tmp_path / "near"
    if network.node:
        network.node.blocks.pace = replace(network.node.blocks.pace, skips_every=5)
    # Each kill comes after the chain has run the transaction, and before the broker hears of it.
    kills = [("deposit", 2), ("place_bid", 4), ("settle", 3)]
    faults.interruptions = dict.fromkeys(kills, lambda: running.process.send_signal(signal.SIGKILL))
    running = start(*small, "--chain", "near", *network.through(serve(faults.answer)).flags, "--out", out)
    for _ in kills:
        assert running.wait() == -signal.SIGKILL, running.output
        running = start("run", "--resume", "--out", out)
    assert running.wait() == 0, running.output
    assert all(faults.seen[fault] for fault in ("lost", "timeout", "dropped", "expired", "stale"))
    in_process(*small, "--out", tmp_path / "local")
    assert endings(out) == endings(tmp_path / "local")
    assert_all_is_accounted_for(network, out)


def killed_at(method, network, small, out, start, serve):
    faults = Faults(network.deploy())
    faults.interruptions[method, 2] = lambda: running.process.send_signal(signal.SIGKILL)
    running = start(
        *small, "--deadline", 30, "--chain", "near", *network.through(serve(faults.answer)).flags, "--out", out
    )
    assert running.wait() == -signal.SIGKILL, running.output


def test_the_lots_of_a_run_that_never_resumes_can_be_ended(network, small, tmp_path, start, serve):
    killed_at("reveal_bid", network, small, tmp_path / "near", start, serve)
    assert int(network.status()["escrow"]) > 0
    for refused in ((*small, "--chain", "near", "--out", tmp_path / "next"), ("chain", "withdraw")):
        done = in_process(*refused, *network.flags)
        assert (done.returncode, "--end-lots" in done.stderr) == (2, True)
    ending = start("chain", "withdraw", "--end-lots", *network.flags)
    ending.wait_for("can time out")
    if network.node:
        network.node.blocks.fast_forward(50_000)
    assert ending.wait() == 0, ending.output
    status = network.status()
    assert (status["lots"], status["deposited"]) == ([], status["withdrawn"])


def test_a_lot_that_expired_while_the_broker_was_down_times_out(loopback, small, tmp_path, start, serve):
    killed_at("close_bids", loopback, small, out := tmp_path / "near", start, serve)
    loopback.node.blocks.fast_forward(50_000)
    assert society.resume(out).summary.tasks == 6
    assert "timed out" in {ended.ending for ended in endings(out)}
    assert_all_is_accounted_for(loopback, out)


def test_a_missing_reveal_holds_up_only_its_lot_and_the_wait_is_shown_and_can_be_interrupted(
    loopback, small, tmp_path, start, serve
):
    def lose_one_reveal(request, _):
        if methods_in(request) == ["reveal_bid"]:
            sent = transaction_in(request)
            if sent.signer_id.startswith("guess.") and json.loads(sent.actions[0][1]["args"])["lot"] == 0:
                return rejection("InvalidSignature")
        return forward(loopback, request)

    def ended():
        outcomes = (event.receipt.outcome for event in transactions(out))
        return [outcome.lot for outcome in outcomes if isinstance(outcome, LotEnded)]

    flags, out = loopback.deploy().through(serve(lose_one_reveal)).flags, tmp_path / "near"
    running = start(*small, "--deadline", 3000, "--chain", "near", *flags, "--out", out)
    running.wait_for("minutes for block")
    wait_until(lambda: len(ended()) == 7)
    running.process.terminate()
    assert (running.wait(), "society run --resume" in running.output) == (1, True)
    assert society.replay(out).summary().status == "interrupted"

    loopback.node.blocks.fast_forward(society.replay(out).started().settings.chain.period_blocks)
    summary = society.resume(out).summary
    assert (ended(), [each.lot for each in endings(out)]) == ([*range(1, 8), 0], list(range(8)))
    slashed = [
        (each.lot, paid.agent) for each in endings(out) for paid in each.payments if paid.reason == "unrevealed"
    ]
    assert slashed == [(0, "guess")]
    assert list(json.loads((out / "submission.json").read_text())) == [f"task-{number}" for number in range(6)]
    on_chain = {
        each["name"]: each["agent"]["reputation"] for each in loopback.status()["accounts"] if each["agent"]
    }
    assert on_chain == {agent.name: agent.reputation for agent in summary.agents}
    assert_all_is_accounted_for(loopback, out)


@pytest.mark.parametrize("loopback", [PACES["sandbox"]], indirect=True)
def test_a_run_on_a_sandbox_resumes_after_its_calls_have_expired_and_been_pruned(
    loopback, small, tmp_path, start, serve
):
    def kill_at_a_bid(request, _):
        reply = forward(loopback, request)
        if "place_bid" in methods_in(request):
            first.process.kill()
        return reply

    run, out = (*small, "--limit", 2), tmp_path / "near"
    first = start(*run, "--chain", "near", *loopback.deploy().through(serve(kill_at_a_bid)).flags, "--out", out)
    assert first.wait() == -signal.SIGKILL, first.output
    assert "A block takes 0.12 s, so the run should take about" in first.output
    assert society.replay(out).started().settings.chain.period_blocks * 0.12 > 120
    loopback.node.blocks.fast_forward(400)
    society.resume(out)
    society.replay(out).verify()
    assert endings(out) == endings(
        society.run(small[1], society=small[3], bounty=small[5], limit=2, out=tmp_path / "x").folder
    )
    receipts = [event.receipt for event in transactions(out)]
    assert (any(each.inferred for each in receipts), any(each.resigned for each in receipts)) == (True, True)
    with pytest.raises(ChainError, match="has pruned block"):
        verify_on_chain(society.replay(out), loopback.near.network, False)


def test_a_journal_that_the_chain_does_not_bear_out_fails(loopback, small, tmp_path, serve):
    loopback.deploy().command(*small, "--limit", 1, "--chain", "near", "--out", out := tmp_path / "near")
    made, blocks = [event.receipt for event in transactions(out)], loopback.node.blocks

    def verify_with(change):
        def answer(request, _):
            status, body = forward(loopback, request)
            if request["method"] != "tx" or request["params"]["tx_hash"] != made[-1].hash:
                return status, body
            return change((reply := json.loads(body))["result"]) or (status, reply)

        return verify_on_chain(society.replay(out), serve(answer), False)

    def moved(by):
        return lambda result: result["receipts_outcome"][0].update(block_hash=blocks.hash_of(made[-1].height + by))

    assert verify_with(moved(1)) == len(made), "a fork may do that"
    for change, cause in (
        (lambda _: error_reply("UNKNOWN_TRANSACTION", ""), "does not know transaction"),
        (lambda result: result["transaction"]["actions"][0]["FunctionCall"].update(args=""), "makes another call"),
        (lambda result: result["transaction"].update(receiver_id="other.near"), "other parties"),
        (lambda result: result["receipts_outcome"][0]["outcome"].update(logs=[]), "another height or result"),
        (moved(-4), "another height or result"),
    ):
        with pytest.raises(society.BadEventError, match=cause):
            verify_with(change)
    assert "was not asked" in in_process("replay", out, "--verify").stdout
    with sqlite3.connect(out / "journal.db") as journal:
        assert not any(loopback.near.network in body for [body] in journal.execute("SELECT body FROM events"))


def test_a_failed_quote_is_only_a_line_in_the_report(loopback, small, tmp_path, serve, monkeypatch):
    monkeypatch.setenv("ONE_CLICK_URL", serve(lambda *_: (400, {"message": "amount is too low"})))
    roster = tmp_path / "roster.toml"
    roster.write_text(roster.read_text() + "\npayout = { asset = 'nep141:usdc.test', address = 'me.test' }")
    summary = loopback.deploy().command(*small, "--limit", 1, "--chain", "near", "--out", tmp_path / "near")
    [row] = json.loads((tmp_path / "near" / "payouts.json").read_text())["payouts"]
    assert (summary["status"], row["agent"], row["amount"]) == (
        "complete",
        "guess",
        str(summary["agents"][1]["earned"]),
    )
    assert row["error"] == "1Click answered 400: amount is too low"
    assert json.loads(in_process("chain", "quote", tmp_path / "near", "--json").stdout) == [row]


def test_work_is_auctioned_as_on_the_local_ledger(network, tmp_path):
    tasks = [flip_task(number) for number in range(3)]
    choices = {"society": STORED / "auction-1/roster.toml", "budget": "fast"}
    local = society.run(tasks, out=tmp_path / "local", **choices)
    near = society.run(tasks, out=tmp_path / "near", chain=network.deploy().near, **choices)
    assert (sales(near), endings(near.folder)) == (sales(local), endings(local.folder))
    assert all(len(steps) > 2 for steps in sales(near))
    society.replay(near).verify()
