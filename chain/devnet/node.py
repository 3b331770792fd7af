"""The JSON-RPC methods of a NEAR node, with nearcore's replies, errors and waits."""

import asyncio
import secrets
import time
from collections import deque
from contextlib import suppress
from typing import Any, Literal, TypeVar

import msgspec

from chain.devnet import views, vm
from chain.devnet.blocks import Blocks
from chain.devnet.borsh import AccessKey, Transaction, read_transaction
from chain.devnet.paces import Pace
from chain.devnet.runtime import GAS_PRICE, Account, InvalidTxError, Runtime
from chain.devnet.views import VALIDATOR, Json

T = TypeVar("T")
_Progress = Literal["NONE", "INCLUDED", "EXECUTED_OPTIMISTIC", "INCLUDED_FINAL", "EXECUTED", "FINAL"]

# As in nearcore: a billion NEAR for a sandbox's account, its `polling_timeout`, and its longest list of keys.
SUPPLY = 10**33
_WAIT_SECONDS = 10.0
_MAX_LISTED_KEYS = 100
_SHORT_OF = {
    "EXECUTED_OPTIMISTIC": {"INCLUDED", "INCLUDED_FINAL"},
    "INCLUDED_FINAL": {"INCLUDED", "EXECUTED_OPTIMISTIC"},
    "EXECUTED": {"INCLUDED", "INCLUDED_FINAL", "EXECUTED_OPTIMISTIC"},
    "FINAL": {"INCLUDED", "INCLUDED_FINAL", "EXECUTED_OPTIMISTIC", "EXECUTED"},
}
_HTTP_STATUS = {"TIMEOUT_ERROR": 408, "PARSE_ERROR": 400, "METHOD_NOT_FOUND": 400}


class RpcError(Exception):
    def __init__(self, name: str, data: object, info: Json | None = None) -> None:
        self.status = _HTTP_STATUS.get(name, 200)
        kind = "REQUEST_VALIDATION_ERROR" if self.status == 400 else "HANDLER_ERROR"
        cause = {"name": name} | ({} if info is None else {"info": info})
        self.error = {"name": kind, "cause": cause, "code": -32000, "message": "Server error", "data": data}


class _Request(msgspec.Struct):
    method: str
    id: Any = None
    params: Any = None


class _AtBlock(msgspec.Struct, kw_only=True):
    finality: Literal["optimistic", "near-final", "final"] | None = None
    block_id: int | str | None = None


class _Query(_AtBlock):
    request_type: Literal["view_account", "view_access_key", "view_access_key_list", "call_function"]
    account_id: str
    public_key: str = ""
    method_name: str = ""
    args_base64: bytes = b""


class _Send(msgspec.Struct):
    signed_tx_base64: bytes
    wait_until: _Progress = "EXECUTED_OPTIMISTIC"


class _LookUp(msgspec.Struct):
    tx_hash: str
    sender_account_id: str
    wait_until: _Progress = "EXECUTED_OPTIMISTIC"


class Node:
    """A new chain, on which the validator's account has all the NEAR and this key.

    `busiest_second` is the most requests that have come within one second, and `turned_away` counts the 429s.
    """

    def __init__(self, pace: Pace, public_key: str) -> None:
        runtime = Runtime({VALIDATOR: Account(SUPPLY, {public_key: AccessKey(0)})})
        self.blocks = Blocks(f"devnet-{secrets.token_hex(3)}", pace, runtime)
        self.protocol_version = 88
        self.requests = self.busiest_second = self.turned_away = 0
        self._arrivals: deque[float] = deque()

    async def answer(self, body: bytes) -> tuple[int, Json | None]:
        """An HTTP status, and a reply unless the request was turned away."""
        if not self._admits():
            return 429, None
        envelope, one_way_seconds = {"jsonrpc": "2.0", "id": "dontcare"}, self.blocks.pace.round_trip_seconds / 2
        await asyncio.sleep(one_way_seconds)
        try:
            envelope["id"] = (request := _parsed(msgspec.json.decode, body, _Request)).id
            self.blocks.catch_up()
            status, reply = 200, {"result": await self._result(request.method, request.params)}
        except RpcError as error:
            status, reply = error.status, {"error": error.error}
        await asyncio.sleep(one_way_seconds)
        return status, envelope | reply

    def _admits(self) -> bool:
        self._arrivals.append(now := time.monotonic())
        while self._arrivals[0] <= now - 1:
            self._arrivals.popleft()
        self.requests, self.busiest_second = self.requests + 1, max(self.busiest_second, len(self._arrivals))
        is_over = len(self._arrivals) > (self.blocks.pace.requests_a_second or len(self._arrivals))
        self.turned_away += is_over
        return not is_over

    async def _result(self, method: str, params: object) -> Json:
        match method:
            case "status":
                return views.status_view(self.blocks, self.protocol_version)
            case "gas_price":
                return {"gas_price": str(GAS_PRICE)}
            case "block":
                height = self._height(_parsed(msgspec.convert, params, _AtBlock))
                return views.block_view(self.blocks, height, self.protocol_version)
            case "query":
                return self._query(_parsed(msgspec.convert, params, _Query))
            case "send_tx":
                return await self._send(_parsed(msgspec.convert, params, _Send))
            case "tx":
                wanted = _parsed(msgspec.convert, params, _LookUp)
                return await self._outcome(wanted.tx_hash, wanted.sender_account_id, wanted.wait_until)
        raise RpcError("METHOD_NOT_FOUND", method, {"method_name": method})

    def _height(self, at: _AtBlock) -> int:
        blocks = self.blocks
        if at.finality:
            heights = {"optimistic": blocks.height, "near-final": blocks.previous(blocks.height)}
            return heights.get(at.finality, blocks.final_height)
        if at.block_id is None:
            raise _parse_error("give finality or block_id")
        height = blocks.height_of(at.block_id) if isinstance(at.block_id, str) else at.block_id
        if height is None or not blocks.has_block(height):
            reference = {"block_reference": {"block_id": at.block_id}}
            raise RpcError("UNKNOWN_BLOCK", f"DB Not Found Error: BLOCK: {at.block_id}", reference)
        return height

    def _query(self, query: _Query) -> Json:
        height, name = self._height(query), query.account_id
        at = {"block_hash": self.blocks.hash_of(height), "block_height": height}
        if height < self.blocks.final_height:
            raise RpcError("GARBAGE_COLLECTED_BLOCK", "the devnet keeps no state from before the final block", at)
        account, about = self.blocks.accounts_at(height).get(name), at | {"requested_account_id": name}
        keys = account.keys if account else {}
        if query.request_type == "view_access_key_list":
            if len(keys) > _MAX_LISTED_KEYS:
                raise RpcError("TOO_MANY_ACCESS_KEYS", "too many access keys", about | {"limit": _MAX_LISTED_KEYS})
            return at | {"keys": [{"public_key": text, "access_key": views.key_view(keys[text])} for text in keys]}
        if query.request_type == "view_access_key":
            if not (key := keys.get(query.public_key)):
                missing = f"access key {query.public_key} does not exist while viewing"
                raise RpcError("UNKNOWN_ACCESS_KEY", missing, at | {"public_key": query.public_key})
            return at | views.key_view(key)
        if not account:
            raise RpcError("UNKNOWN_ACCOUNT", f"account {name} does not exist while viewing", about)
        if query.request_type == "view_account":
            return at | views.account_view(account)
        if not account.code:
            raise RpcError("NO_CONTRACT_CODE", "no code has been observed", at | {"contract_account_id": name})
        call = vm.Call(name, None, query.method_name, query.args_base64, height)
        if failure := (result := vm.run(account.code, call, dict(account.storage))).failure:
            cause = at | {"vm_error": failure, "error": {"ExecutionError": failure}}
            raise RpcError("CONTRACT_EXECUTION_ERROR", failure, cause)
        return at | {"result": list(result.value), "logs": result.logs}

    async def _send(self, send: _Send) -> Json:
        try:
            transaction = read_transaction(send.signed_tx_base64)
        except ValueError as error:
            raise _parse_error(str(error)) from None
        if send.wait_until == "NONE":
            with suppress(InvalidTxError):
                self.blocks.submit(transaction)
            return {"final_execution_status": "NONE"}
        try:
            self.blocks.submit(transaction)
        except InvalidTxError as error:
            # One that has run is answered again only if the nonce is all that is wrong with it.
            if "InvalidNonce" not in error.args[0] or transaction.hash not in self.blocks.traces:
                raise _invalid(error) from None
        return await self._outcome(transaction.hash, transaction.signer_id, send.wait_until, transaction)

    async def _outcome(self, name: str, signer: str, wanted: str, sent: Transaction | None = None) -> Json:
        blocks, until = self.blocks, time.monotonic() + _WAIT_SECONDS
        while time.monotonic() < until:
            blocks.catch_up()
            if (trace := blocks.traces.get(name)) and trace.transaction.signer_id == signer:
                if views.progress(blocks, trace) not in _SHORT_OF.get(wanted, ()):
                    return views.trace_view(blocks, trace)
            elif wanted == "NONE":
                info = {"requested_transaction_hash": name}
                raise RpcError("UNKNOWN_TRANSACTION", f"Transaction {name} doesn't exist", info)
            elif sent:
                try:
                    blocks.check(sent)
                except InvalidTxError as error:
                    raise _invalid(error) from None
            await asyncio.sleep(blocks.seconds_to_next)
        raise RpcError("TIMEOUT_ERROR", "Timeout")


def _parsed(read: Any, data: object, kind: type[T]) -> T:
    try:
        parsed: T = read(data, type=kind)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise _parse_error(str(error)) from None
    return parsed


def _parse_error(cause: str) -> RpcError:
    return RpcError("PARSE_ERROR", cause, {"error_message": cause})


def _invalid(error: InvalidTxError) -> RpcError:
    return RpcError("INVALID_TRANSACTION", {"TxExecutionError": {"InvalidTxError": error.args[0]}}, {})
