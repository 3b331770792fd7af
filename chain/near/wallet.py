"""Signing with the operator's key, so that no fault and no restart makes a transaction run twice."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from chain.ledger import ChainError
from chain.near.rpc import Execution, RejectedError, Rpc
from chain.near.transactions import Action, Signed, endorse
from protocols.codec import from_msgpack, to_msgpack
from protocols.messages import Anchor
from protocols.signing import Key
from protocols.storage import write_atomically
from protocols.values import Record

_NONCES_A_BLOCK = 10**6
# Outlasting stale nonces, against fighting another user of the key for ever. Not measured.
_MAX_SIGNINGS = 5


class _Pending(Record, frozen=True):
    label: str
    signed: Signed


class Wallet:
    """`account` pays for everything. Its key also has full access to the market's account and its sub-accounts.

    Each transaction is written to `pending` before it is sent, and signed again only once it can never run.
    """

    def __init__(self, rpc: Rpc, account: str, key: Key, pending: Path | None = None) -> None:
        self.rpc = rpc
        self.account = account
        self.key = key
        self._pending = pending
        self._recovered: dict[str, Execution] = {}
        self._nonces: Counter[str] = Counter()

    async def recover(self) -> None:
        """Sees through the transaction that an earlier process was last sending."""
        if self._pending and self._pending.exists():
            pending = from_msgpack(self._pending.read_bytes(), _Pending)
            with suppress(RejectedError):
                self._recovered[pending.label] = await self.rpc.send(pending.signed)

    def forget(self) -> None:
        """The last transaction had no effect, and the next process should make it anew."""
        if self._pending:
            self._pending.unlink(missing_ok=True)

    async def anchor(self, signer: str) -> Anchor:
        """A nonce may be as high as a million times the block height, so a fresh one needs no query."""
        head = await self.rpc.head()
        return Anchor(max(self._nonces[signer], (head.height - 1) * _NONCES_A_BLOCK) + 1, head.block_hash)

    def note_nonce(self, signer: str, nonce: int) -> None:
        self._nonces[signer] = max(self._nonces[signer], nonce)

    async def send(self, signer: str, receiver: str, actions: Sequence[Action], label: str = "") -> Execution:
        """A `label` names this transaction across restarts."""
        if label and label in self._recovered:
            return self._recovered.pop(label)
        for _ in range(_MAX_SIGNINGS):
            anchor = await self.anchor(signer)
            signed = Signed.of(signer, receiver, actions, endorse(self.key, signer, receiver, actions, anchor))
            if self._pending:
                write_atomically(self._pending, to_msgpack(_Pending(label, signed)), private=True)
            self.note_nonce(signer, anchor.nonce)
            try:
                return await self.rpc.send(signed)
            except RejectedError as rejection:
                match rejection.reason:
                    case {"InvalidNonce": {"ak_nonce": int(used)}}:
                        self.note_nonce(signer, used)
                    case reason if reason != "Expired":
                        raise
        raise ChainError(
            f"{_MAX_SIGNINGS} transactions of {signer} in a row were stale; is its key in use elsewhere?"
        )

    async def perform(self, signer: str, receiver: str, *actions: Action) -> Execution:
        """Like `send`, for what must succeed."""
        execution = await self.send(signer, receiver, actions)
        if execution.failure:
            raise ChainError(f"transaction {execution.hash} of {signer} failed: {execution.failure}")
        return execution
