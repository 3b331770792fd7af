"""A loopback JSON-RPC node around the runtime, with nearcore's replies and errors."""

import json
import threading
from base64 import b64decode
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.near.runtime import GAS_PRICE, InvalidTx, digest
from tests.near.vm import Call, compiled

# Blocks are made only when they are needed. Whoever keeps asking for the height is waiting for some.
IDLE_POLLS = 2
IDLE_BLOCKS = 60


class RpcError(Exception):
    def __init__(self, name, data, info=None):
        self.reply = error_reply(name, data, info)


def error_reply(name, data, info=None):
    cause = {"name": name} | ({} if info is None else {"info": info})
    error = {"name": "HANDLER_ERROR", "cause": cause, "code": -32000, "message": "Server error", "data": data}
    return (408 if name == "TIMEOUT_ERROR" else 200), {"jsonrpc": "2.0", "id": "dontcare", "error": error}


@contextmanager
def serving(answer):
    """`answer(request, handler)` gives a status and a body, or None to hang up. Yields the address."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            with suppress(ConnectionError):
                if reply := answer(json.loads(self.rfile.read(int(self.headers["Content-Length"]))), self):
                    self.send_response(reply[0])
                    self.end_headers()
                    self.wfile.write(reply[1] if isinstance(reply[1], bytes) else json.dumps(reply[1]).encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


class Node:
    lock = threading.Lock()

    def __init__(self, runtime, chain_id="localnet"):
        self.runtime, self.chain_id, self._polls = runtime, chain_id, 0

    def answer(self, request, _handler):
        with self.lock:
            self._polls = self._polls + 1 if request["method"] == "status" else 0
            try:
                result = getattr(self, request["method"])(request["params"])
            except RpcError as error:
                return error.reply
            return 200, json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}).encode()

    def status(self, _):
        if self._polls > IDLE_POLLS:
            self.runtime.advance(IDLE_BLOCKS)
        latest = {"latest_block_hash": self.runtime.head, "latest_block_height": self.runtime.height}
        return {"chain_id": self.chain_id, "sync_info": latest | {"syncing": False}}

    def gas_price(self, _):
        return {"gas_price": str(GAS_PRICE)}

    def block(self, params):
        return {"header": {"hash": params["block_id"], "height": self.runtime.blocks[params["block_id"]]}}

    def send_tx(self, params):
        try:
            return self.runtime.submit(b64decode(params["signed_tx_base64"]))
        except InvalidTx as error:
            raise RpcError(
                "INVALID_TRANSACTION", {"TxExecutionError": {"InvalidTxError": error.args[0]}}, {}
            ) from None

    def tx(self, params):
        name = params["tx_hash"]
        outcome = self.runtime.outcomes.get(name)
        if outcome and outcome["transaction"]["signer_id"] == params["sender_account_id"]:
            return outcome
        if params.get("wait_until") != "NONE":
            raise RpcError("TIMEOUT_ERROR", "Timeout")
        raise RpcError(
            "UNKNOWN_TRANSACTION", f"Transaction {name} doesn't exist", {"requested_transaction_hash": name}
        )

    def query(self, params):
        runtime, name = self.runtime, params["account_id"]
        at, account = {"block_hash": runtime.head, "block_height": runtime.height}, runtime.accounts.get(name)
        if not account:
            raise RpcError(
                "UNKNOWN_ACCOUNT",
                f"account {name} does not exist while viewing",
                at | {"requested_account_id": name},
            )
        match params["request_type"]:
            case "view_account":
                code_hash = digest(account.code) if account.code else "1" * 32
                return at | {
                    "amount": str(account.amount),
                    "locked": "0",
                    "code_hash": code_hash,
                    "storage_usage": account.usage,
                }
            case "view_access_key_list":
                return at | {
                    "keys": [{"public_key": text, "access_key": key} for text, key in account.keys.items()]
                }
        if not account.code:
            raise RpcError("NO_CONTRACT_CODE", "no code has been observed", at | {"contract_account_id": name})
        call = Call(name, None, params["method_name"], b64decode(params["args_base64"]), runtime.height)
        result = compiled(account.code).run(call, account.storage)
        if result.failure:
            return at | {"error": f"wasm execution failed with error: {result.failure}", "logs": []}
        return at | {"result": list(result.value), "logs": result.logs}
