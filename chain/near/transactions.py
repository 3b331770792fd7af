"""A market call as a NEAR transaction. Its bytes follow from the call, so a signature alone can cross the bus."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import py_near_primitives as primitives
from base58 import b58encode

from protocols import calls
from protocols.codec import to_json
from protocols.messages import Anchor, Endorsement
from protocols.signing import Key, is_signed

TGAS = 10**12
CALL_GAS = 12 * TGAS
ENDING_GAS = 40 * TGAS
AGENT_METHODS = ("place_bid", "reveal_bid", "subcontract")
NONCES_A_BLOCK = 10**6
_ED25519 = b"\0"

Action = Any


@dataclass(frozen=True)
class Signed:
    signer: str
    body: bytes
    signature: bytes

    @classmethod
    def of(cls, signer: str, receiver: str, actions: Sequence[Action], endorsement: Endorsement) -> "Signed":
        return cls(
            signer, _body(signer, endorsement.key, receiver, actions, endorsement.anchor), endorsement.signature
        )

    @property
    def hash(self) -> str:
        return b58encode(hashlib.sha256(self.body).digest()).decode()

    @property
    def key(self) -> bytes:
        return self._after_signer[:32]

    @property
    def nonce(self) -> int:
        return int.from_bytes(self._after_signer[32:40], "little")

    @property
    def is_genuine(self) -> bool:
        return is_signed(self.key, hashlib.sha256(self.body).digest(), self.signature)

    @property
    def _after_signer(self) -> bytes:
        """Borsh gives the signer's length in four bytes, and the key's curve in one."""
        return self.body[4 + len(self.signer) + 1 :]

    def as_bytes(self) -> bytes:
        return self.body + _ED25519 + self.signature


def endorse(key: Key, signer: str, receiver: str, actions: Sequence[Action], anchor: Anchor) -> Endorsement:
    digest = hashlib.sha256(_body(signer, key.public, receiver, actions, anchor)).digest()
    return Endorsement(key.public, anchor, key.sign(digest))


def is_account_id(text: str) -> bool:
    return 2 <= len(text) <= 64 and bool(re.fullmatch(r"[a-z0-9]+([._-][a-z0-9]+)*", text))


def account_of(name: str, contract: str) -> str:
    return f"{name}.{contract}"


def name_problem(name: str, contract: str) -> str:
    """Why an agent of this name can have no sub-account, if it cannot."""
    if "." not in name and is_account_id(account_of(name, contract)):
        return ""
    room = 63 - len(contract)
    return f"on this market a name is at most {room} of a-z and 0-9, with single dashes or underscores between them"


def call_gas(call: calls.Call) -> int:
    return ENDING_GAS if isinstance(call, calls.Settle | calls.Timeout | calls.Withdraw) else CALL_GAS


def market_action(call: calls.Call) -> Action:
    deposit = call.amount if isinstance(call, calls.Deposit) else 0
    return function_call(call.tag, call, deposit, call_gas(call))


def function_call(method: str, arguments: object, deposit: int = 0, gas: int = ENDING_GAS) -> Action:
    return primitives.FunctionCallAction(method, to_json(arguments).encode(), gas, int(deposit))


def _body(signer: str, key: bytes, receiver: str, actions: Sequence[Action], anchor: Anchor) -> bytes:
    return bytes(
        primitives.Transaction(signer, key, anchor.nonce, receiver, anchor.block_hash, actions).serialize()
    )
