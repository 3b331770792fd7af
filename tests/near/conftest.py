"""A network for each test: a loopback node, or the one that NEAR_TEST_NETWORK and NEAR_TEST_ACCOUNT name."""

import json
import os
import secrets
from contextlib import ExitStack
from dataclasses import dataclass, replace

import pytest
from base58 import b58encode

from chain.near.costs import NEAR
from chain.near.rpc import key_text
from protocols.signing import Key
from society import Near
from society.near.connect import with_operator
from tests.near.node import Node, serving
from tests.near.runtime import Runtime
from tests.support import society, write_json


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
        done = society(*arguments, *self.flags, "--json")
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    def status(self):
        done = society("chain", "status", "--network", self.near.network, "--contract", self.near.market, "--json")
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)


@pytest.fixture
def loopback(tmp_path):
    seed = bytes(range(32))
    key = Key(seed).public
    credentials = {
        "account_id": "owner.test",
        "public_key": key_text(key),
        "private_key": f"ed25519:{b58encode(seed + key).decode()}",
    }
    node = Node(Runtime("owner.test", key_text(key), 1000 * NEAR))
    with serving(node.answer) as address:
        yield Network(Near(address, "owner.test", write_json(tmp_path / "owner.json", credentials)), node)
    assert sum(account.amount for account in node.runtime.accounts.values()) + node.runtime.burnt == 1000 * NEAR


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
