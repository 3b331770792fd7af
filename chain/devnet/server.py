"""A node on a loopback port, in a thread of its own."""

import asyncio
from collections.abc import Iterator
from contextlib import closing, contextmanager
from threading import Thread

from aiohttp import web

from chain.devnet import vm
from chain.devnet.node import Node
from chain.near.contract import WASM

# nearcore's `json_payload_max_size`.
_MAX_REQUEST_BYTES = 10 << 20
# Requests that still wait for a block are cut off.
_SHUTDOWN_SECONDS = 0.05


@contextmanager
def serving(node: Node, port: int = 0) -> Iterator[str]:
    """Yields the address. Port 0 takes any free one."""

    async def handle(request: web.Request) -> web.Response:
        status, reply = await node.answer(await request.read())
        return web.json_response(reply, status=status) if reply else web.Response(status=status)

    app = web.Application(client_max_size=_MAX_REQUEST_BYTES)
    app.router.add_post("/", handle)
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=_SHUTDOWN_SECONDS, handler_cancellation=True)
    with closing(asyncio.new_event_loop()) as loop:
        loop.run_until_complete(runner.setup())
        try:
            loop.run_until_complete(web.TCPSite(runner, "127.0.0.1", port).start())
            # Compiling takes a second or more, which would otherwise hold up a block.
            vm.compiled(WASM.read_bytes())
            (thread := Thread(target=loop.run_forever, daemon=True)).start()
            try:
                yield f"http://127.0.0.1:{runner.addresses[0][1]}"
            finally:
                loop.call_soon_threadsafe(loop.stop)
                thread.join()
        finally:
            loop.run_until_complete(runner.cleanup())
