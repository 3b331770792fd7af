"""What is asked of a NEAR node: blocks, views and transactions."""

import asyncio
import json
import math
import time
from base64 import b64encode
from contextlib import suppress
from dataclasses import dataclass
from ipaddress import ip_address
from itertools import pairwise
from typing import Any
from urllib.parse import urlsplit

from base58 import b58decode, b58encode

from chain.ledger import ChainError
from chain.near.timing import about
from chain.near.transactions import Signed
from chain.near.transport import PATIENCE_SECONDS, REQUESTS_A_SECOND, NodeError, Reminder, Transport
from protocols.codec import to_json

# Two such spans are timed and the shorter counts, so that one stall does not shorten every deadline.
_SPAN_BLOCKS = 15
# A quicker node on this machine is asked as often, for each of its blocks, as a public one.
_REQUESTS_A_BLOCK = 3
# How stale a wait's news of the chain may be, against requests.
_POLL_BLOCKS = 10
# How far a node may lag behind another at the same address.
_LAG_BLOCKS = 20
_HEIGHTS_REMEMBERED = 256


class RejectedError(ChainError):
    """The transaction did not run, and cost nothing. `reason` is nearcore's `InvalidTxError`."""

    def __init__(self, signer: str, reason: str | dict[str, Any]) -> None:
        super().__init__(f"the chain rejected a transaction of {signer}: {json.dumps(reason)}")
        self.reason = reason


@dataclass(frozen=True)
class Status:
    """The node has pruned all before `earliest_height`."""

    chain_id: str
    protocol_version: int
    earliest_height: int


@dataclass(frozen=True)
class Block:
    height: int
    hash: bytes
    seconds: float


@dataclass(frozen=True)
class Execution:
    """A transaction that ran, at `height`. `failure` is empty if it succeeded, and `fee` is what its gas cost."""

    hash: str
    transaction: dict[str, Any]
    height: int
    logs: list[str]
    failure: str
    fee: int


class Rpc:
    """For one event loop. The node at `archive_address` is asked only for what this one has pruned.

    `height` is the highest block that it has heard of.
    """

    def __init__(self, address: str, patience_seconds: float = PATIENCE_SECONDS, archive_address: str = "") -> None:
        self.height = 0
        self._heard_at = 0.0
        self._transport = Transport(address, patience_seconds)
        self._is_local = _is_loopback(address)
        self._archive = Rpc(archive_address, patience_seconds) if archive_address else None
        self._block_seconds = 0.0
        self._final: tuple[Block, float] | None = None
        self._heights: dict[str, int] = {}
        self._measuring, self._following, self._placing = asyncio.Lock(), asyncio.Lock(), asyncio.Lock()
        self._reminder = Reminder()

    @property
    def requests_a_second(self) -> int:
        return self._transport.throttle.requests_a_second

    async def aclose(self) -> None:
        await self._transport.aclose()
        if self._archive:
            await self._archive.aclose()

    async def status(self, patience_seconds: float | None = None) -> Status:
        status = await self._transport.call("status", None, patience_seconds=patience_seconds)
        earliest = status["sync_info"].get("earliest_block_height") or 0
        return Status(status["chain_id"], status["protocol_version"], earliest)

    async def keeping(self, height: int) -> "Rpc | None":
        """A node that has not pruned this block, if there is one."""
        return self if (await self.status()).earliest_height <= height else self._archive

    async def block_seconds(self) -> float:
        """Measured once, from the times of recent blocks."""
        async with self._measuring:
            if not self._block_seconds:
                self._block_seconds = await self._measure()
                if self._is_local:
                    allowed = round(_REQUESTS_A_BLOCK / self._block_seconds)
                    self._transport.throttle.requests_a_second = max(REQUESTS_A_SECOND, allowed)
        return self._block_seconds

    async def final_block(self, stale_blocks: int = 0) -> Block:
        """One that was fetched at most so many blocks ago will do."""
        async with self._following:
            if not self._final or time.monotonic() - self._final[1] >= stale_blocks * self._block_seconds:
                self._final = await self._block({"finality": "final"}), time.monotonic()
            return self._final[0]

    async def estimated_height(self) -> int:
        seconds = await self.block_seconds()
        return self.height + int((time.monotonic() - self._heard_at) / seconds)

    async def reach(self, height: int, why: str) -> int:
        """Waits until this height is final. Returns the highest heard of, which no receipt so far is beyond."""
        seconds, blocks = await self.block_seconds(), _POLL_BLOCKS
        while (left := height - (await self.final_block(blocks)).height) > 0:
            self._reminder.tell(f"Waiting {about(left * seconds)} for block {height:,}, {why}", left * seconds)
            await asyncio.sleep((blocks := min(left, _POLL_BLOCKS)) * seconds)
        return self.height

    async def gas_price(self) -> int:
        return int((await self._transport.call("gas_price", {"block_id": None}))["gas_price"])

    async def account(self, account_id: str) -> dict[str, Any] | None:
        return await self._if_known("UNKNOWN_ACCOUNT", "view_account", account_id)

    async def access_key(self, account_id: str, public_key: bytes) -> dict[str, Any] | None:
        """Its `nonce` and `permission`."""
        key = await self._if_known(
            "UNKNOWN_ACCESS_KEY", "view_access_key", account_id, public_key=key_text(public_key)
        )
        # For old clients' sake, nearcore may give this error as a result, and a view's too.
        return None if not key or "error" in key else key

    async def keys(self, account_id: str) -> dict[str, Any]:
        """Each key's permission. Only for the market's own accounts, since a node lists at most 100."""
        listed = await self._query("view_access_key_list", account_id)
        return {key["public_key"]: key["access_key"]["permission"] for key in listed["keys"]}

    async def view(self, contract: str, method: str, **arguments: object) -> bytes:
        encoded = b64encode(to_json(arguments).encode()).decode()
        reply = await self._query("call_function", contract, method_name=method, args_base64=encoded)
        if "error" in reply:
            raise NodeError("CONTRACT_EXECUTION_ERROR", reply["error"])
        return bytes(reply["result"])

    async def send(self, signed: Signed, final: bool) -> Execution:
        """Returns once it has run, or is `final`. The same bytes can run only once, so it is safe to send again."""
        request = {"signed_tx_base64": b64encode(signed.as_bytes()).decode(), "wait_until": _awaited(final)}
        try:
            return await self._execution(await self._transport.call("send_tx", request))
        except NodeError as error:
            match error.detail:
                case {"TxExecutionError": {"InvalidTxError": reason}}:
                    # It may be invalid now only because it has already run.
                    if earlier := await self.look_up(signed.hash, signed.signer, final):
                        return earlier
                    raise RejectedError(signed.signer, reason) from None
            raise

    async def look_up(self, transaction_hash: str, signer: str, final: bool) -> Execution | None:
        """Asked to wait, a node would wait for an unknown transaction too; so it is first asked not to."""
        request = {"tx_hash": transaction_hash, "sender_account_id": signer}
        try:
            result = await self._transport.call("tx", request | {"wait_until": "NONE"})
        except NodeError as error:
            if error.name != "UNKNOWN_TRANSACTION":
                raise
            return None
        if result["final_execution_status"] != "FINAL":
            result = await self._transport.call("tx", request | {"wait_until": _awaited(final)})
        return await self._execution(result)

    async def _measure(self) -> float:
        # The genesis block is as old as the chain's files, so a new sandbox first makes a few more.
        until = time.monotonic() + self._transport.patience_seconds
        while (final := await self.final_block()).height < 2 * _SPAN_BLOCKS // 3:
            if time.monotonic() > until:
                raise ChainError("the NEAR node makes no blocks")
        blocks, span = [final], min(_SPAN_BLOCKS, (final.height - 1) // 3)
        for height in (final.height - span, final.height - 2 * span):
            blocks.append(await self._block_near(height, span))
        return min((a.seconds - b.seconds) / (a.height - b.height) for a, b in pairwise(blocks))

    async def _block_near(self, height: int, span: int) -> Block:
        """Some heights have no block."""
        for each in range(height, height + span - 1):
            with suppress(NodeError):
                return await self._block({"block_id": each}, "UNKNOWN_BLOCK")
        return await self._block({"block_id": height + span - 1})

    async def _block(self, which: dict[str, Any], *lasting: str) -> Block:
        header = (await self._transport.call("block", which, lasting))["header"]
        self._hear_of(height := header["height"])
        return Block(height, b58decode(header["hash"]), int(header["timestamp_nanosec"]) / 1e9)

    def _hear_of(self, height: int) -> None:
        if height > self.height:
            self.height, self._heard_at = height, time.monotonic()

    async def _height_of(self, block_hash: str) -> int:
        async with self._placing:
            if block_hash not in self._heights:
                self._heights[block_hash] = (await self._block({"block_id": block_hash})).height
                if len(self._heights) > _HEIGHTS_REMEMBERED:
                    del self._heights[next(iter(self._heights))]
            return self._heights[block_hash]

    async def _if_known(self, unknown: str, kind: str, account_id: str, **more: str) -> dict[str, Any] | None:
        try:
            return await self._query(kind, account_id, **more)
        except NodeError as error:
            if error.name != unknown:
                raise
        return None

    async def _query(self, kind: str, account_id: str, **more: str) -> dict[str, Any]:
        """The answer is of a block in which all that this client has seen run has run."""
        request = {"request_type": kind, "account_id": account_id, "finality": "optimistic"} | more
        least = self.height
        for _ in range(_LAG_BLOCKS):
            try:
                if (reply := await self._transport.call("query", request))["block_height"] >= least:
                    return reply
            except NodeError as error:
                if not isinstance(error.info, dict) or error.info.get("block_height", math.inf) >= least:
                    raise
            await asyncio.sleep(await self.block_seconds())
        raise ChainError(f"the NEAR node is still behind block {least:,}, which it has shown before")

    async def _execution(self, result: dict[str, Any]) -> Execution:
        transaction, status, receipts = result["transaction"], result["status"], result["receipts_outcome"]
        match status:
            case {"Failure": {"InvalidTxError": reason}}:
                raise RejectedError(transaction["signer_id"], reason)
            case {"Failure": {"ActionError": {"kind": {"FunctionCallError": {"ExecutionError": failure}}}}}:
                pass
            case _:
                failure = json.dumps(status["Failure"]) if "Failure" in status else ""
        fee = sum(int(each["outcome"]["tokens_burnt"]) for each in (result["transaction_outcome"], *receipts))
        height = await self._height_of(receipts[0]["block_hash"])
        return Execution(transaction["hash"], transaction, height, receipts[0]["outcome"]["logs"], failure, fee)


def key_text(public_key: bytes) -> str:
    return f"ed25519:{b58encode(public_key).decode()}"


def _awaited(final: bool) -> str:
    return "FINAL" if final else "EXECUTED_OPTIMISTIC"


def _is_loopback(address: str) -> bool:
    with suppress(ValueError):
        return (host := urlsplit(address).hostname or "") == "localhost" or ip_address(host).is_loopback
    return False
