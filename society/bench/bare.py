"""The least that rounds of signed messages can cost: blocking ZeroMQ, msgpack and ed25519, and nothing else.

The shape is that of a real run at its best. One bulletin opens a window of rounds and another closes them. For each
round, each agent sends a commit and a reveal, and each is acknowledged.
`python -m society.bench.bare REQUESTS ANNOUNCEMENTS` is one agent.
"""

import sys
import time
from contextlib import ExitStack
from itertools import cycle
from typing import Any, NamedTuple

import msgpack
import zmq
from nacl.signing import SigningKey, VerifyKey

from protocols.sockets import Socket
from society.processes.children import start_module

_PATIENCE_MILLISECONDS = 300_000


class Shape(NamedTuple):
    """The content of a real round's messages, as plain data."""

    window: int
    opening: Any
    closing: Any
    commit: Any
    reveal: Any
    ack: Any


class _Signer:
    def __init__(self) -> None:
        self._key = SigningKey.generate()
        self._public = bytes(self._key.verify_key)

    def frame(self, content: object) -> bytes:
        return self._public + self._key.sign(msgpack.packb(content))


def _opened(frame: bytes) -> Any:
    return msgpack.unpackb(VerifyKey(frame[:32]).verify(frame[32:]))


def rounds_a_second(agents: int, rounds: int, shape: Shape) -> float:
    with zmq.Context() as context, ExitStack() as stack:
        context.setsockopt(zmq.RCVTIMEO, _PATIENCE_MILLISECONDS)
        router, publisher = (stack.enter_context(context.socket(kind)) for kind in (zmq.ROUTER, zmq.XPUB))
        publisher.setsockopt(zmq.XPUB_VERBOSE, 1)
        ports = [socket.bind_to_random_port("tcp://127.0.0.1") for socket in (router, publisher)]
        for _ in range(agents):
            stack.callback((child := stack.enter_context(start_module(__spec__.name, *ports))).kill)
            assert child.stdin
            child.stdin.write(msgpack.packb((shape.window, shape.commit, shape.reveal)))
            child.stdin.close()
        for _ in range(agents):
            publisher.recv()
        signer, windows = _Signer(), rounds // shape.window
        _serve(router, publisher, signer, shape, agents, windows // 10)
        began = time.monotonic()
        _serve(router, publisher, signer, shape, agents, windows)
        return windows * shape.window / (time.monotonic() - began)


def _serve(router: Socket, publisher: Socket, signer: _Signer, shape: Shape, agents: int, windows: int) -> None:
    for bulletin in (shape.opening, shape.closing) * windows:
        publisher.send(signer.frame(bulletin))
        for _ in range(shape.window * agents):
            route, frame = router.recv(), router.recv()
            _opened(frame)
            router.send(route, zmq.SNDMORE)
            router.send(signer.frame(shape.ack))


def _answer(requests_port: str, announcements_port: str) -> None:
    (window, *requests), signer, context = msgpack.unpackb(sys.stdin.buffer.read()), _Signer(), zmq.Context()
    context.setsockopt(zmq.RCVTIMEO, _PATIENCE_MILLISECONDS)
    dealer, subscriber = context.socket(zmq.DEALER), context.socket(zmq.SUB)
    dealer.connect(f"tcp://127.0.0.1:{requests_port}")
    subscriber.connect(f"tcp://127.0.0.1:{announcements_port}")
    subscriber.subscribe(b"")
    for request in cycle(requests):
        _opened(subscriber.recv())
        for _ in range(window):
            dealer.send(signer.frame(request))
        for _ in range(window):
            _opened(dealer.recv())


if __name__ == "__main__":
    _answer(*sys.argv[1:])
