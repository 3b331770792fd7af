"""Who can do what on the chain, and what the commands refuse."""

import json
from dataclasses import replace

import pytest
from py_near import transactions as actions

from chain.ledger import ChainError, Transaction
from chain.near.costs import NEAR, Budget
from chain.near.ledger import NearLedger
from chain.near.rpc import RejectedError, Rpc
from chain.near.transactions import account_of, endorse, function_call, market_action
from chain.near.wallet import Wallet
from protocols import calls
from protocols.commitments import answer_commitment
from protocols.signing import Key
from protocols.values import Amount
from society import InputError, Near
from society.near.connect import read_key
from society.near.settings import yocto
from tests.chain.auction import RIGHT, SALT
from tests.near.market import funded, lot_calls
from tests.near.vm import Wasmtime
from tests.support import EXAMPLES, society

KEY = Key(bytes([7] * 32))


async def with_open_lot(operator):
    ledger = NearLedger(operator, Budget(1, 1, 1, 10**6, 10**6, 10**8))
    for name, key in (("broker", b""), ("a", KEY.public)):
        height = (await ledger.admit(name, key)).height
        await ledger.submit(Transaction(name, 1, calls.Deposit(Amount(10**6))))
    terms = (Amount(10**6), SALT, answer_commitment(RIGHT, SALT), ("a",), height + 1000, 1000, 1000)
    assert (await ledger.submit(Transaction("broker", 2, calls.PostTask(0, *terms)))).outcome
    return ledger


def test_an_agents_key_can_bid_and_do_nothing_else(network):
    async def attempts(operator):
        await with_open_lot(operator)
        market = operator.contract.id
        agent, bid = account_of("a", market), calls.PlaceBid(0, SALT)
        wallet = Wallet(operator.rpc, agent, KEY)
        for receiver, action, reason in (
            (market, market_action(calls.Cancel(0)), "MethodNameMismatch"),
            (market, function_call("withdraw", {"amount": "1"}, 0, 10**13), "MethodNameMismatch"),
            (market, market_action(calls.Deposit(Amount(1))), "DepositWithFunctionCall"),
            (market, function_call("place_bid", bid, 1, 10**13), "DepositWithFunctionCall"),
            (network.near.account, market_action(bid), "ReceiverMismatch"),
            (network.near.account, actions.create_transfer_action(1), "RequiresFullAccess"),
        ):
            with pytest.raises(RejectedError, match=reason):
                await wallet.send(agent, receiver, [action])
        await wallet.perform(agent, market, market_action(bid))

        await operator.grant_key("a", Key().public, 1)
        with pytest.raises(RejectedError, match="AccessKeyNotFound"):
            await wallet.send(agent, market, [market_action(bid)])
        await operator.grant_key("a", KEY.public, 1)
        with pytest.raises(RejectedError, match="NotEnoughAllowance"):
            await wallet.send(agent, market, [market_action(bid)])

    network.deploy().operate(attempts)


def test_a_stranger_cannot_settle_and_an_endorsement_serves_only_its_own_call(network):
    async def attempts(operator):
        ledger, market, stranger = await with_open_lot(operator), operator.contract.id, network.near.account
        signed = [market_action(calls.PlaceBid(0, SALT))]
        endorsement = endorse(KEY, account_of("a", market), market, signed, await ledger.anchor("a"))
        swapped = await ledger.submit(Transaction("a", 2, calls.PlaceBid(0, bytes([9] * 32)), endorsement))
        assert (swapped.void, "InvalidSignature" in swapped.refusal) == (True, True)

        await ledger.submit(Transaction("broker", 3, calls.CloseBids(0)))
        with pytest.raises(ChainError, match="only the requester may settle"):
            await operator.wallet.perform(stranger, market, market_action(calls.Settle(0, RIGHT, SALT)))
        assert (await ledger.submit(Transaction("broker", 4, calls.Settle(0, RIGHT, SALT)))).outcome.refund == 10**6

    network.deploy().operate(attempts)


def test_a_reveal_in_the_commits_block_is_refused():
    market = funded(Wasmtime(), ["a"])
    *opening, reveal, _ = lot_calls(["a"], [], 3)
    assert [market.apply(*move).failure for move in opening] == ["", "", ""]
    assert "in a later block" in market.apply(*reveal).failure
    market.height += 1
    assert not market.apply(*reveal).failure


def test_provisioning_again_changes_nothing(loopback):
    loopback.deploy()
    arguments = ("chain", "provision", "--society", "geo", "--agent", "mine")
    assert list(loopback.command(*arguments)) == ["broker", "geo", "mine"]
    status = loopback.status()
    assert [bool(each["agent"]) for each in status["accounts"]] == [False, True, True]
    loopback.command(*arguments)
    assert (loopback.status(), status["is_shipped_code"]) == (status, True)


RUN = ("run", EXAMPLES / "tasks", "--society", "geo", "--chain", "near")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("chain", "deploy"), "never replaced"),
        (("chain", "provision", "--agent", "Upper"), "a-z and 0-9"),
        ((*RUN, "--rules", "paper"), "run with --rules evidence"),
        ((*RUN, "--wait-for", 16), "at most 16 agents"),
        ((*RUN, "--bounty", "500 NEAR"), "It has only"),
    ],
)
def test_a_refused_command_sends_nothing(loopback, tmp_path, arguments, cause):
    sent = len(loopback.deploy().node.runtime.outcomes)
    refused = society(*arguments, *loopback.flags, cwd=tmp_path)
    assert (refused.returncode, cause in refused.stderr) == (2, True), refused.stderr
    assert (len(loopback.node.runtime.outcomes), (tmp_path / "runs").exists()) == (sent, False)


def test_mainnet_needs_its_flag_whatever_its_address(loopback):
    loopback.node.chain_id = "mainnet"
    refused = society("chain", "deploy", *loopback.flags)
    assert (refused.returncode, "--allow-mainnet" in refused.stderr, loopback.node.runtime.outcomes) == (
        2,
        True,
        {},
    )
    assert loopback.command("chain", "deploy", "--allow-mainnet")["contract"] == "market.owner.test"
    with pytest.raises(InputError, match="--allow-mainnet"):
        Near("mainnet", "owner.near")


def test_credentials_are_found_where_near_cli_keeps_them(loopback, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    near, content = replace(loopback.near, credentials=None), loopback.near.credentials.read_text()
    (file := tmp_path / ".near-credentials" / "localnet" / "owner.test.json").parent.mkdir(parents=True)
    for text in (content, content.replace("private_key", "secret_key")):
        file.write_text(text)
        assert read_key(near, "localnet").public == read_key(loopback.near, "").public
    file.write_text(content.replace('"}', '0"}'))
    with pytest.raises(InputError, match="no private_key") as refusal:
        read_key(near, "localnet")
    assert json.loads(content)["private_key"][8:20] not in str(refusal.value)


async def test_a_node_that_stays_down_is_given_up_on_without_showing_its_address(serve):
    rpc = Rpc(serve(lambda *_: (502, b"<html>")) + "/?apiKey=secret", patience_seconds=0.2)
    with pytest.raises(ChainError, match="502") as failure:
        await rpc.head()
    await rpc.aclose()
    assert "secret" not in str(failure.value)


def test_amounts_are_exact():
    assert [yocto(text) for text in ("12", "0.1 NEAR", "999999.000000000000000000000001near")] == [
        12,
        NEAR // 10,
        999_999 * NEAR + 1,
    ]
    for text in ("0.1", "1e6", "-1", "1,5 NEAR", ""):
        with pytest.raises(InputError):
            yocto(text)
