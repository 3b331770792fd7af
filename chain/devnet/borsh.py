"""Reading a signed transaction, by nearcore's layout and without py-near, which wrote it."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from io import BytesIO
from typing import Any, TypeVar

from base58 import b58encode

T = TypeVar("T")
Action = tuple[str, dict[str, Any]]


@dataclass(frozen=True)
class AccessKey:
    """With no `receiver_id`, it has full access."""

    nonce: int
    allowance: int | None = None
    receiver_id: str | None = None
    method_names: tuple[str, ...] = ()


@dataclass(frozen=True)
class Transaction:
    signer_id: str
    public_key: str
    nonce: int
    receiver_id: str
    block_hash: str
    actions: tuple[Action, ...]
    hash: str
    signature: bytes


def digest(data: bytes) -> str:
    return b58encode(hashlib.sha256(data).digest()).decode()


def read_transaction(signed: bytes) -> Transaction:
    """Raises `ValueError` for what is not one, or uses what the devnet lacks."""
    reader = _Reader(signed)
    head = (reader.text(), reader.key(), reader.number(8), reader.text(), b58encode(reader.exactly(32)).decode())
    actions = reader.several(reader.action)
    body, curve, signature = signed[: reader.tell()], reader.number(1), reader.exactly(64)
    if curve or reader.read():
        raise ValueError("it does not end in an ed25519 signature")
    return Transaction(*head, actions, digest(body), signature)


class _Reader(BytesIO):
    def exactly(self, size: int) -> bytes:
        if len(data := self.read(size)) < size:
            raise ValueError("the transaction is cut short")
        return data

    def number(self, size: int) -> int:
        return int.from_bytes(self.exactly(size), "little")

    def blob(self) -> bytes:
        return self.exactly(self.number(4))

    def text(self) -> str:
        return self.blob().decode()

    def key(self) -> str:
        if self.number(1):
            raise ValueError("the devnet knows only ed25519 keys")
        return "ed25519:" + b58encode(self.exactly(32)).decode()

    def several(self, read: Callable[[], T]) -> tuple[T, ...]:
        return tuple(read() for _ in range(self.number(4)))

    def access_key(self) -> AccessKey:
        nonce = self.number(8)
        if self.number(1) == 1:
            return AccessKey(nonce)
        return AccessKey(nonce, self.number(16) if self.number(1) else None, self.text(), self.several(self.text))

    def action(self) -> Action:
        match self.number(1):
            case 0:
                return "CreateAccount", {}
            case 1:
                return "DeployContract", {"code": self.blob()}
            case 2:
                call = {"method_name": self.text(), "args": self.blob()}
                return "FunctionCall", call | {"gas": self.number(8), "deposit": self.number(16)}
            case 3:
                return "Transfer", {"deposit": self.number(16)}
            case 5:
                return "AddKey", {"public_key": self.key(), "access_key": self.access_key()}
            case 6:
                return "DeleteKey", {"public_key": self.key()}
            case 7:
                return "DeleteAccount", {"beneficiary_id": self.text()}
        raise ValueError("the devnet does not run this kind of action")
