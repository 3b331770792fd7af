"""A NEAR node's JSON-RPC, through py-near. Whatever may be a passing fault is tried again.

py-near's own helpers lose errors, sign again on doubt and look a transaction up under the wrong account, so
only its transport is used.
"""

import asyncio
import json
import time
from base64 import b64decode, b64encode
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from base58 import b58decode, b58encode
from loguru import logger
from py_near.providers import JsonProvider

from chain.ledger import ChainError
from chain.near.transactions import Signed
from protocols.codec import to_json

# These trade outlasting a node's outage against a quick error and a light load on it. They have met no real node.
PATIENCE_SECONDS = 120.0
_REQUEST_SECONDS = 30
_FIRST_PAUSE_SECONDS = 0.05
_LONGEST_PAUSE_SECONDS = 5.0
_BLOCK_POLL_SECONDS = 0.3
_LASTING_ERRORS = (
    "INVALID_TRANSACTION",
    "UNKNOWN_TRANSACTION",
    "UNKNOWN_ACCOUNT",
    "INVALID_ACCOUNT",
    "NO_CONTRACT_CODE",
    "CONTRACT_EXECUTION_ERROR",
    "METHOD_NOT_FOUND",
    "PARSE_ERROR",
)
_PASSING_REJECTIONS = ("ShardCongested", "ShardStuck")

logger.disable("py_near")


class NodeError(ChainError):
    """The node understood the request, and turned it down."""

    def __init__(self, name: str, detail: object) -> None:
        super().__init__(f"the node answered {name}: {json.dumps(detail)[:500]}")
        self.name = name
        self.detail = detail


class RejectedError(ChainError):
    """The transaction did not run, and cost nothing. `reason` is nearcore's `InvalidTxError`."""

    def __init__(self, signer: str, reason: str | dict[str, Any]) -> None:
        super().__init__(f"the chain rejected a transaction of {signer}: {json.dumps(reason)}")
        self.reason = reason


@dataclass(frozen=True)
class Head:
    chain_id: str
    height: int
    block_hash: bytes


@dataclass(frozen=True)
class Execution:
    """A transaction that ran. `failure` is empty if it succeeded, and `fee` is what its gas cost."""

    hash: str
    transaction: dict[str, Any]
    block_hash: str
    value: bytes
    failure: str
    fee: int


class Rpc:
    """For one event loop. The address may hold a secret, so no error names it."""

    def __init__(self, address: str, patience_seconds: float = PATIENCE_SECONDS) -> None:
        self.patience_seconds = patience_seconds
        self._provider = JsonProvider(address, allow_broadcast=False, timeout=_REQUEST_SECONDS)
        self._is_started = False

    async def aclose(self) -> None:
        if self._is_started:
            await self._provider.shutdown()

    async def head(self) -> Head:
        status = await self._call("status", [])
        latest = status["sync_info"]
        return Head(status["chain_id"], latest["latest_block_height"], b58decode(latest["latest_block_hash"]))

    async def reach(self, height: int) -> int:
        while (head := await self.head()).height < height:
            await asyncio.sleep(_BLOCK_POLL_SECONDS)
        return head.height

    async def height_of(self, block_hash: str) -> int:
        return int((await self._call("block", {"block_id": block_hash}))["header"]["height"])

    async def gas_price(self) -> int:
        return int((await self._call("gas_price", [None]))["gas_price"])

    async def account(self, account_id: str) -> dict[str, Any] | None:
        try:
            return await self._query("view_account", account_id)
        except NodeError as error:
            if error.name != "UNKNOWN_ACCOUNT":
                raise
        return None

    async def keys(self, account_id: str) -> dict[str, Any]:
        """Each key's permission."""
        listed = await self._query("view_access_key_list", account_id)
        return {key["public_key"]: key["access_key"]["permission"] for key in listed["keys"]}

    async def view(self, contract: str, method: str, **arguments: object) -> bytes:
        encoded = b64encode(to_json(arguments).encode()).decode()
        reply = await self._query("call_function", contract, method_name=method, args_base64=encoded)
        # For old clients' sake, a failed view comes back as a result.
        if "error" in reply:
            raise NodeError("CONTRACT_EXECUTION_ERROR", reply["error"])
        return bytes(reply["result"])

    async def send(self, signed: Signed) -> Execution:
        """Returns once it is final. The same bytes can run only once, so sending them again is always safe."""
        request = {"signed_tx_base64": b64encode(signed.as_bytes()).decode(), "wait_until": "FINAL"}
        try:
            return _execution(await self._call("send_tx", request))
        except NodeError as error:
            match error.detail:
                case {"TxExecutionError": {"InvalidTxError": reason}}:
                    # It may be invalid now only because it has already run.
                    if earlier := await self.look_up(signed.hash, signed.signer):
                        return earlier
                    raise RejectedError(signed.signer, reason) from None
            raise

    async def look_up(self, transaction_hash: str, signer: str) -> Execution | None:
        """Asked to wait, a node would wait for an unknown transaction too; so it is first asked not to."""
        request = {"tx_hash": transaction_hash, "sender_account_id": signer}
        try:
            await self._call("tx", request | {"wait_until": "NONE"})
        except NodeError as error:
            if error.name != "UNKNOWN_TRANSACTION":
                raise
            return None
        return _execution(await self._call("tx", request | {"wait_until": "FINAL"}))

    async def _query(self, kind: str, account_id: str, **more: str) -> dict[str, Any]:
        return await self._call(
            "query", {"request_type": kind, "account_id": account_id, "finality": "final"} | more
        )

    async def _call(self, method: str, params: object) -> dict[str, Any]:
        self._is_started = True
        pause, until = _FIRST_PAUSE_SECONDS, time.monotonic() + self.patience_seconds
        while True:
            reply = await self._provider.call_rpc_request(method, params)
            if isinstance(reply, dict) and isinstance(result := reply.get("result"), dict):
                return result
            name, detail = _error(reply)
            if name in _LASTING_ERRORS and not any(word in str(detail) for word in _PASSING_REJECTIONS):
                raise NodeError(name, detail)
            if time.monotonic() + pause > until:
                raise ChainError(f"the NEAR node failed at {method} for {self.patience_seconds:g} s: {name}")
            await asyncio.sleep(pause)
            pause = min(2 * pause, _LONGEST_PAUSE_SECONDS)


def key_text(public_key: bytes) -> str:
    return f"ed25519:{b58encode(public_key).decode()}"


def _error(reply: object) -> tuple[str, object]:
    match reply:
        case {"error": {"cause": {"name": "RPC_ERROR", "message": status}, "data": body}}:
            # This is py-near's wrapping of any HTTP status but 200. The node's own error is inside.
            with suppress(ValueError):
                if (inner := _error(json.loads(body)))[1] is not None:
                    return inner
            return f"HTTP {status.lower()}", None
        case {"error": {"cause": {"name": name}} as error}:
            return name, error.get("data", "")
    return "no JSON-RPC reply", None


def _execution(result: dict[str, Any]) -> Execution:
    transaction, status, receipts = result["transaction"], result["status"], result["receipts_outcome"]
    match status:
        case {"Failure": {"InvalidTxError": reason}}:
            raise RejectedError(transaction["signer_id"], reason)
        case {"Failure": {"ActionError": {"kind": {"FunctionCallError": {"ExecutionError": failure}}}}}:
            pass
        case _:
            failure = json.dumps(status["Failure"]) if "Failure" in status else ""
    fee = sum(int(each["outcome"]["tokens_burnt"]) for each in (result["transaction_outcome"], *receipts))
    value = b64decode(status.get("SuccessValue", ""))
    return Execution(transaction["hash"], transaction, receipts[0]["block_hash"], value, failure, fee)
