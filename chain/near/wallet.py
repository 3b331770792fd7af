"""Sending transactions so that each runs exactly once, whatever faults, expiries and restarts come between.

A signer has one transaction in flight at a time. A node may get two out of order, and the later nonce would then
kill the earlier. Different signers' transactions go at once.

A rejection does not prove that a transaction never ran. It may have been pruned since, or an earlier attempt may
have reached another node. So an expired one is signed again with its nonce, and both are looked for.
"""

import asyncio
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress

from msgspec.structs import replace

from chain.ledger import ChainError
from chain.near.outbox import Outbox, Sending, setup_label
from chain.near.rpc import Execution, RejectedError, Rpc
from chain.near.transactions import NONCES_A_BLOCK, Action, Signed, endorse
from protocols.messages import Anchor
from protocols.signing import Key

# A fifth of the 100 blocks for which a sandbox takes a block's hash.
ANCHOR_BLOCKS = 20
# Outlasting stale nonces, against fighting another user of the key for ever. Not measured.
_MAX_SIGNINGS = 5


class PrunedError(ChainError):
    """The transaction has run, but no node still has its result."""

    def __init__(self, sending: Sending) -> None:
        super().__init__(f"transaction {sending.attempts[-1].hash} has run, but the node has pruned it")
        self.sending = sending


class Wallet:
    """`account` pays for everything. Its key also has full access to the market's account and its sub-accounts.

    It waits for each transaction to be `final`, or else only for it to run.
    """

    def __init__(self, rpc: Rpc, account: str, key: Key, outbox: Outbox, final: bool = True) -> None:
        self.rpc = rpc
        self.account = account
        self.key = key
        self.outbox = outbox
        self._final = final
        self._nonces: Counter[str] = Counter()
        self._turns: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def recover(self) -> None:
        """Sees through the setting up that an earlier process had in flight, so that views show all of it."""
        for sending in self.outbox.setups():
            with suppress(RejectedError):
                await self.rpc.send(sending.attempts[-1], self._final)
            self.outbox.remove(sending.labels)

    def fresh_nonce(self, used: int) -> int:
        """A nonce may be as high as a million times the block height, so a fresh one needs no query."""
        return max(used, (self.rpc.height - 1) * NONCES_A_BLOCK) + 1

    def note_nonce(self, signer: str, nonce: int) -> None:
        self._nonces[signer] = max(self._nonces[signer], nonce)

    async def perform(self, signer: str, receiver: str, *actions: Action) -> Execution:
        """Like `send`, for what must succeed."""
        execution = await self.send(signer, receiver, actions)
        if execution.failure:
            raise ChainError(f"transaction {execution.hash} of {signer} failed: {execution.failure}")
        return execution

    async def send(
        self,
        signer: str,
        receiver: str,
        actions: Sequence[Action],
        labels: tuple[str, ...] = (),
        endorsed: Signed | None = None,
    ) -> Execution:
        """The `labels` name it across restarts. If an agent has `endorsed` it, those bytes are tried first."""
        async with self._turns[signer]:
            if not labels or not (sending := self.outbox.get(labels[0])):
                height = await self.rpc.estimated_height()
                first = endorsed or await self._sign(signer, receiver, actions, None, ANCHOR_BLOCKS)
                self.outbox.put(sending := Sending(labels or (setup_label(signer),), (first,), height))
            try:
                execution = await self._see_through(sending, receiver, actions)
            except RejectedError:
                self.outbox.remove(sending.labels)
                raise
            if not labels:
                self.outbox.remove(sending.labels)
            return execution

    async def _see_through(self, sending: Sending, receiver: str, actions: Sequence[Action]) -> Execution:
        for _ in range(_MAX_SIGNINGS):
            *earlier, signed = sending.attempts
            try:
                execution = await self.rpc.send(signed, self._final)
            except RejectedError as rejection:
                if found := await self._look_up(self.rpc, earlier) or await self._look_up_pruned(sending):
                    return found
                nonce = self._nonce_after(signed, rejection)
            else:
                # The contract refuses a call that an earlier attempt has made.
                found = await self._look_up(self.rpc, earlier) if execution.failure else None
                return found or execution
            again = await self._sign(signed.signer, receiver, actions, nonce, 0)
            height = await self.rpc.estimated_height()
            self.outbox.put(sending := replace(sending, attempts=(*sending.attempts, again), height=height))
        stale = f"{_MAX_SIGNINGS} transactions of {signed.signer} in a row were stale"
        raise ChainError(f"{stale}; is its key in use elsewhere, or is the node far behind?")

    def _nonce_after(self, signed: Signed, rejection: RejectedError) -> int | None:
        """For the next attempt, or None for a fresh one. Raises the rejection if signing again cannot help."""
        is_own = signed.key == self.key.public
        match rejection.reason:
            case "Expired" if signed.is_genuine:
                return signed.nonce if is_own else None
            case {"InvalidNonce": {"ak_nonce": int(used)}}:
                self.note_nonce(signed.signer, used * is_own)
                return None
        raise rejection

    async def _sign(
        self, signer: str, receiver: str, actions: Sequence[Action], nonce: int | None, stale_blocks: int
    ) -> Signed:
        """It names a final block, which every node has seen."""
        block = await self.rpc.final_block(stale_blocks)
        self.note_nonce(signer, nonce := nonce or self.fresh_nonce(self._nonces[signer]))
        endorsement = endorse(self.key, signer, receiver, actions, Anchor(nonce, block.hash))
        return Signed.of(signer, receiver, actions, endorsement)

    async def _look_up(self, node: Rpc, attempts: Sequence[Signed]) -> Execution | None:
        for signed in attempts:
            with suppress(RejectedError):
                if found := await node.look_up(signed.hash, signed.signer, self._final):
                    return found
        return None

    async def _look_up_pruned(self, sending: Sending) -> Execution | None:
        """A key's nonce outlasts pruning, and shows whether the key's last transaction ran."""
        if (node := await self.rpc.keeping(sending.height)) is self.rpc:
            return None
        last = sending.attempts[-1]
        if not (key := await self.rpc.access_key(last.signer, last.key)) or key["nonce"] < last.nonce:
            return None
        if not node:
            raise PrunedError(sending)
        return await self._look_up(node, sending.attempts)
