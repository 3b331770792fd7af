"""Who can do what on the chain, and what the commands refuse."""

import json
from dataclasses import replace

import pytest
from py_near import transactions as actions

from chain.ledger import ChainError, Transaction
from chain.near.costs import NEAR
from chain.near.operator import Grant
from chain.near.outbox import Outbox
from chain.near.rpc import RejectedError, Rpc, key_text
from chain.near.transactions import account_of, endorse, function_call, market_action
from chain.near.transport import NodeError
from chain.near.wallet import Wallet
from protocols import calls
from protocols.signing import Key
from protocols.values import Amount
from society import InputError, Near
from society.near.connect import with_operator
from society.near.credentials import read_key, validator_key
from society.near.settings import ARCHIVES, yocto
from tests.chain.auction import RIGHT, SALT
from tests.near.commands import in_process
from tests.near.lots import KEY, with_open_lot
from tests.near.market import funded, lot_calls
from tests.near.vm import Wasmtime
from tests.support import EXAMPLES


def test_an_agents_key_can_bid_and_do_nothing_else(network):
    async def attempts(operator):
        await with_open_lot(operator)
        market = operator.contract.id
        agent, bid = account_of("a", market), calls.PlaceBid(0, SALT)
        wallet = Wallet(operator.rpc, agent, KEY, Outbox())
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

        await operator.grant_key("a", Grant(Key().public, 1))
        with pytest.raises(RejectedError, match="AccessKeyNotFound"):
            await wallet.send(agent, market, [market_action(bid)])
        await operator.grant_key("a", Grant(KEY.public, 1))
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


async def leave_100_near(operator):
    spare = await operator.balance("test.near") - 100 * NEAR
    await operator.wallet.perform("test.near", operator.contract.id, actions.create_transfer_action(spare))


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
def test_a_refused_command_sends_nothing(loopback, tmp_path, monkeypatch, arguments, cause):
    monkeypatch.chdir(tmp_path)
    loopback.deploy().operate(leave_100_near)
    sent = len(loopback.node.blocks.traces)
    refused = in_process(*arguments, *loopback.flags)
    assert (refused.returncode, cause in refused.stderr) == (2, True), refused.stderr
    assert (len(loopback.node.blocks.traces), (tmp_path / "runs").exists()) == (sent, False)


def test_mainnet_needs_its_flag_whatever_its_address(loopback):
    loopback.node.blocks.chain_id = "mainnet"
    refused = in_process("chain", "deploy", *loopback.flags)
    assert (refused.returncode, "--allow-mainnet" in refused.stderr, loopback.node.blocks.traces) == (
        2,
        True,
        {},
    )
    assert loopback.command("chain", "deploy", "--allow-mainnet")["contract"] == "market.test.near"
    for network in ("mainnet", ARCHIVES["mainnet"]):
        with pytest.raises(InputError, match="--allow-mainnet"):
            Near(network, "owner.near")


def test_credentials_are_found_where_and_as_near_cli_leaves_them(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    near, key = Near("sandbox", "me.testnet"), validator_key(made := tmp_path / "made.json", "me.testnet")
    content, secret = made.read_text(), json.loads(made.read_text())["secret_key"]
    for chain_id, advice in (("testnet", "export-account me.testnet using-private-key"), ("x", "validator_key")):
        with pytest.raises(InputError, match=advice):
            read_key(near, chain_id)
    (file := tmp_path / ".near-credentials" / "testnet" / "me.testnet.json").parent.mkdir(parents=True)
    exported = f"Here is the private key for account <me.testnet>: {secret}\r\n"
    for text in (content, content.replace("secret_key", "private_key"), secret, exported):
        for encoding in ("utf-8", "utf-8-sig", "utf-16"):
            file.write_text(text, encoding)
            assert read_key(near, "testnet").public == key.public
    for text in (content.replace(secret, secret + "0"), key_text(key.public), secret[:-9], ""):
        file.write_text(text)
        with pytest.raises(InputError, match=r"private.key") as refusal:
            read_key(near, "testnet")
        assert secret[8:20] not in str(refusal.value)


def test_a_payer_may_have_more_keys_than_a_node_lists(loopback):
    async def add_keys(operator):
        added = (actions.create_full_access_key_action(Key().public) for _ in range(100))
        await operator.wallet.perform("test.near", "test.near", *added)
        with pytest.raises(NodeError, match="TOO_MANY_ACCESS_KEYS"):
            await operator.rpc.keys("test.near")

    loopback.operate(add_keys)
    loopback.deploy()


def test_what_keeps_an_operator_from_starting_is_named(loopback, tmp_path):
    validator_key(other := tmp_path / "other.json", "test.near")
    for changes, cause in (({"credentials": other}, "no full access"), ({"account": "no.near"}, "no such account")):
        with pytest.raises(InputError, match=cause):
            with_operator(replace(loopback.near, **changes), None)
    loopback.node.protocol_version = 83
    with pytest.raises(InputError, match="at protocol 83, and the contract needs 84"):
        loopback.deploy()


async def test_a_node_that_stays_down_is_given_up_on_without_showing_its_address(serve):
    rpc = Rpc(serve(lambda *_: (502, b"<html>")) + "/?apiKey=secret", patience_seconds=0.2)
    with pytest.raises(ChainError, match="502") as failure:
        await rpc.status()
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
