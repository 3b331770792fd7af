"""A network for each test: a devnet, or the one that NEAR_TEST_NETWORK and NEAR_TEST_ACCOUNT name."""

import json
import os
import secrets
from contextlib import ExitStack
from dataclasses import dataclass, replace

import pytest

from chain.devnet import server
from chain.devnet.node import SUPPLY, Node
from chain.devnet.paces import PACES
from chain.near.rpc import key_text
from society import Near
from society.near.connect import with_operator
from society.near.credentials import validator_key
from tests.near.commands import in_process
from tests.near.proxy import serving
from tests.near.schema import RecordingNode, validate


@dataclass
class Network:
    """`node` is None on a real network."""

    near: Near
    node: Node | None

    @property
    def flags(self):
        near = self.near
        credentials = ("--credentials", near.credentials) if near.credentials else ()
        return ("--network", near.network, "--account", near.account, "--contract", near.market, *credentials)

    def through(self, address):
        return replace(self, near=replace(self.near, network=address))

    def operate(self, work):
        return with_operator(self.near, lambda operator, _: work(operator))

    def deploy(self, rules="evidence"):
        self.operate(lambda operator: operator.deploy(rules))
        return self

    def command(self, *arguments):
        done = in_process(*arguments, *self.flags, "--json")
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    def status(self):
        done = in_process(
            "chain", "status", "--network", self.near.network, "--contract", self.near.market, "--json"
        )
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)


@pytest.fixture
def loopback(tmp_path, request):
    """A devnet. It is at instant pace, unless the test gives another as its parameter."""
    key = validator_key(file := tmp_path / "validator_key.json", "test.near")
    node = RecordingNode(getattr(request, "param", PACES["instant"]), key_text(key.public))
    with server.serving(node) as address:
        yield Network(Near(address, "test.near", file), node)
    for exchange in node.exchanges:
        validate(*exchange)
    node.blocks.fast_forward(10)
    node.blocks.catch_up()
    runtime = node.blocks.runtime
    assert sum(account.amount for account in runtime.accounts.values()) + runtime.burnt == SUPPLY


@pytest.fixture
def network(request):
    if not (address := os.environ.get("NEAR_TEST_NETWORK")):
        return request.getfixturevalue("loopback")
    account = os.environ["NEAR_TEST_ACCOUNT"]
    return Network(
        Near(address, account, os.environ.get("NEAR_TEST_CREDENTIALS"), f"t{secrets.token_hex(3)}.{account}"), None
    )


@pytest.fixture
def serve():
    with ExitStack() as stack:
        yield lambda answer: stack.enter_context(serving(answer))
