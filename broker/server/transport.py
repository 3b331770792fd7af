"""The broker's sockets, which are on loopback. Agents on other machines come through a gate."""

from typing import Protocol

import zmq

from protocols.signing import MAX_REQUEST_BYTES
from protocols.sockets import Watch

# Time for the last frames to leave, against a slow end. Not measured.
_LINGER_MILLISECONDS = 200
# Both sockets of a full roster can connect at once.
_BACKLOG = 512


class Transport(Protocol):
    """It may lose, repeat or reorder frames. `has_new_subscriber` is of the last `receive`."""

    has_new_subscriber: bool

    def open(self) -> tuple[str, str]:
        """Returns the addresses for requests and for announcements."""

    async def receive(self, timeout_seconds: float) -> list[tuple[bytes, bytes]]:
        """The requests that have come, each as its route and its frame."""

    def reply(self, route: bytes, frame: bytes) -> None: ...

    def publish(self, frame: bytes) -> None: ...

    def close(self) -> None: ...


class LoopbackTransport:
    has_new_subscriber = False

    def open(self) -> tuple[str, str]:
        self._context = zmq.Context()
        self._context.setsockopt(zmq.LINGER, _LINGER_MILLISECONDS)
        self._context.setsockopt(zmq.MAXMSGSIZE, MAX_REQUEST_BYTES)
        self._context.setsockopt(zmq.BACKLOG, _BACKLOG)
        self._router = self._context.socket(zmq.ROUTER)
        self._publisher = self._context.socket(zmq.XPUB)
        self._publisher.setsockopt(zmq.XPUB_VERBOSE, 1)
        for socket in (self._router, self._publisher):
            socket.bind("tcp://127.0.0.1:*")
        self._watch = Watch(self._router, self._publisher)
        return (
            self._router.getsockopt_string(zmq.LAST_ENDPOINT),
            self._publisher.getsockopt_string(zmq.LAST_ENDPOINT),
        )

    async def receive(self, timeout_seconds: float) -> list[tuple[bytes, bytes]]:
        found = await self._watch.messages(timeout_seconds)
        self.has_new_subscriber = self._publisher in found
        return [(parts[0].bytes, parts[1].bytes) for parts in found.get(self._router, ()) if len(parts) == 2]

    def reply(self, route: bytes, frame: bytes) -> None:
        self._watch.send(self._router, route, frame)

    def publish(self, frame: bytes) -> None:
        self._watch.send(self._publisher, frame)

    def close(self) -> None:
        self._watch.close()
        self._context.destroy()
