"""The devnet is as strict as a real node, and anyone can start it."""

import json
import socket
import subprocess
import sys
from base64 import b64encode
from dataclasses import replace
from types import SimpleNamespace

import pytest
import wasmtime
from base58 import b58decode
from py_near import transactions as actions
from pydantic import ValidationError

from chain.devnet import views, vm
from chain.devnet.blocks import Blocks
from chain.devnet.borsh import AccessKey, read_transaction
from chain.devnet.node import SUPPLY, Node
from chain.devnet.paces import PACES
from chain.devnet.runtime import Account, InvalidTxError, Runtime
from chain.near.rpc import key_text
from chain.near.transactions import Signed, endorse
from protocols.messages import Anchor
from tests.near.lots import KEY
from tests.near.schema import validate
from tests.support import EXAMPLES, PATIENCE_SECONDS, society


def stopped_clock(pace):
    """Its blocks come only from `advance`."""
    accounts = {"test.near": Account(SUPPLY, {key_text(KEY.public): AccessKey(0)}), "other.near": Account()}
    blocks = Blocks("test", replace(PACES[pace], skips_every=None), Runtime(accounts), lambda: 0.0)
    blocks.fast_forward(0.5)
    return blocks


def advance(blocks, count=1):
    blocks.fast_forward(count)
    blocks.catch_up()


def transfer(block_hash, nonce=1):
    sent = ("test.near", "other.near", [actions.create_transfer_action(5)])
    return Signed.of(*sent, endorse(KEY, *sent, Anchor(nonce, b58decode(block_hash)))).as_bytes()


async def ask(node, method, params):
    request = {"jsonrpc": "2.0", "id": "1", "method": method, "params": params}
    return request, *await node.answer(json.dumps(request).encode())


def test_a_transaction_takes_three_blocks_to_run_and_six_to_be_final():
    blocks, seen = stopped_clock("testnet"), []
    blocks.submit(sent := read_transaction(transfer(blocks.hash_of(blocks.height))))
    for _ in range(6):
        advance(blocks)
        paid = (blocks.accounts_at(height)["other.near"].amount for height in (blocks.height, blocks.final_height))
        seen.append(((trace := blocks.traces.get(sent.hash)) and views.progress(blocks, trace), *paid))
    assert seen == [
        (None, 0, 0),
        ("INCLUDED", 0, 0),
        ("EXECUTED_OPTIMISTIC", 5, 0),
        ("EXECUTED", 5, 0),
        ("EXECUTED", 5, 5),
        ("FINAL", 5, 5),
    ]


def test_a_sandbox_expires_hashes_and_prunes_transactions():
    blocks = stopped_clock("sandbox")
    base = blocks.hash_of(blocks.height)
    with pytest.raises(InvalidTxError, match="Expired"):
        blocks.submit(read_transaction(transfer(blocks.hash_of(blocks.height + 1))))
    blocks.submit(sent := read_transaction(transfer(base)))
    advance(blocks, 100)
    blocks.check(late := read_transaction(transfer(base, 2)))
    advance(blocks)
    with pytest.raises(InvalidTxError, match="Expired"):
        blocks.check(late)
    advance(blocks, 200)
    assert sent.hash in blocks.traces
    advance(blocks)
    assert not blocks.traces


def test_a_later_nonce_that_arrives_first_kills_the_earlier():
    blocks = stopped_clock("testnet")
    first, second = (read_transaction(transfer(blocks.hash_of(blocks.height), nonce)) for nonce in (1, 2))
    for each in (second, first):
        blocks.submit(each)
        advance(blocks)
    advance(blocks, 6)
    assert list(blocks.traces) == [second.hash]


async def test_a_burst_gets_429(monkeypatch):
    node = Node(replace(PACES["testnet"], round_trip_seconds=0), key_text(KEY.public))
    statuses = []
    for now in (0, 0, 0, 0, 0, 0.9, 1.1):
        monkeypatch.setattr("chain.devnet.node.time", SimpleNamespace(monotonic=lambda now=now: now))
        statuses.append((await ask(node, "status", None))[1])
    assert (statuses, node.busiest_second, node.turned_away) == ([200] * 5 + [429, 200], 6, 1)


async def test_its_errors_fit_nearcores_schema_too(monkeypatch):
    monkeypatch.setattr("chain.devnet.node._WAIT_SECONDS", 0.02)
    node, unknown = Node(PACES["instant"], key_text(KEY.public)), "1" * 32
    look_up, view = (
        {"tx_hash": unknown, "sender_account_id": "test.near"},
        {"finality": "final", "account_id": "test.near"},
    )
    call = view | {"request_type": "call_function", "method_name": "x", "args_base64": ""}
    expired = transfer(unknown)
    for method, params, status, name in (
        ("block", {"block_id": 10**9}, 200, "UNKNOWN_BLOCK"),
        ("tx", look_up | {"wait_until": "NONE"}, 200, "UNKNOWN_TRANSACTION"),
        ("tx", look_up, 408, "TIMEOUT_ERROR"),
        ("query", call, 200, "NO_CONTRACT_CODE"),
        ("query", view | {"request_type": "view_access_key", "public_key": unknown}, 200, "UNKNOWN_ACCESS_KEY"),
        ("send_tx", {"signed_tx_base64": b64encode(expired).decode()}, 200, "INVALID_TRANSACTION"),
        ("send_tx", {"signed_tx_base64": b64encode(expired[:-1]).decode()}, 400, "PARSE_ERROR"),
    ):
        request, got, reply = await ask(node, method, params)
        validate(request, reply)
        assert (got, reply["error"]["cause"]["name"]) == (status, name)
    for body in (b"", b"\xff", b"[]", b'{"method": "query", "params": 3}', b'{"method": "mine"}'):
        assert (await node.answer(body))[0] == 400


def test_the_schema_would_catch_what_it_is_there_for(loopback):
    with pytest.raises(ValidationError):
        validate({"jsonrpc": "2.0", "id": "1", "method": "status", "params": []}, None)
    loopback.operate(lambda operator: operator.rpc.gas_price())
    for request, reply in loopback.node.exchanges:
        with pytest.raises(ValidationError):
            validate(request, reply | {"result": {}, "error": {}})


def test_other_code_than_the_markets_fails_as_a_call_would():
    endless = wasmtime.wat2wasm('(module (func (export "go") (loop (br 0))))')
    needy = wasmtime.wat2wasm('(module (import "env" "random_seed" (func (param i64))))')
    for code, cause in ((b"junk", "cannot run"), (needy, "random_seed"), (endless, "fuel")):
        assert cause in vm.run(bytes(code), vm.Call("a", "b", "go", b"", 1), {}).failure


def test_make_near_deploys_settles_verifies_and_stops(tmp_path):
    example = [sys.executable, EXAMPLES / "on_devnet.py"]
    # The devnet shares these pipes, so this returns only once it has stopped.
    done = subprocess.run(
        example, cwd=tmp_path, capture_output=True, text=True, timeout=PATIENCE_SECONDS, check=False
    )
    assert done.returncode == 0, done.stderr
    assert ("is a simulation" in done.stderr, "The chain agrees on" in done.stdout) == (True, True)
    key_file = tmp_path / "runs" / "devnet" / "validator_key.json"
    assert (key_file.stat().st_mode & 0o077, json.loads(key := key_file.read_text())["account_id"]) == (
        0,
        "test.near",
    )

    with socket.create_server(("127.0.0.1", 0)) as taken:
        refused = society("chain", "devnet", "--port", taken.getsockname()[1], cwd=tmp_path)
    assert (refused.returncode, "choose another --port" in refused.stderr) == (2, True), refused.stderr
    assert key_file.read_text() == key
