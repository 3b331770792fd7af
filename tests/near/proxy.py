"""Stand-ins for a service, and for the way to a node."""

import json
import threading
import urllib.error
import urllib.request
from base64 import b64decode
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from chain.devnet.borsh import read_transaction
from chain.devnet.node import RpcError
from society.near.settings import rpc_address


class _Server(ThreadingHTTPServer):
    request_queue_size = 64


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

    with _Server(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def forward(network, request):
    address = rpc_address(network.near.network, False)
    sent = urllib.request.Request(address, json.dumps(request).encode(), {"Content-Type": "application/json"})
    try:
        with urllib.request.urlopen(sent) as reply:
            return reply.status, reply.read()
    except urllib.error.HTTPError as error:
        return error.code, error.read()


def error_reply(name, data, info=None):
    error = RpcError(name, data, info)
    return error.status, {"jsonrpc": "2.0", "id": "dontcare", "error": error.error}


def rejection(reason):
    return error_reply("INVALID_TRANSACTION", {"TxExecutionError": {"InvalidTxError": reason}}, {})


def transaction_in(request):
    return read_transaction(b64decode(request["params"]["signed_tx_base64"]))


def methods_in(request):
    """Those of the contract that it calls."""
    actions = transaction_in(request).actions if request["method"] == "send_tx" else ()
    return [fields["method_name"] for _, fields in actions if "method_name" in fields]
