"""The broker's end of the bus. It never waits for an agent: what one misses, it asks for again."""

from collections import deque
from collections.abc import Sequence
from contextlib import suppress

import zmq
import zmq.asyncio

from protocols.messages import MAX_PARCEL_BYTES, Ack, Announcement, Bulletin
from protocols.signing import MAX_BULLETIN_BYTES, MAX_REQUEST_BYTES, Key

_MAX_BATCH = 256
# So many of the largest announcements still fit in a frame.
_MAX_PER_BULLETIN = MAX_BULLETIN_BYTES // MAX_PARCEL_BYTES - 4
_LINGER_MILLISECONDS = 200


class BusServer:
    """`backlog` is how many announcements are kept for those who missed them."""

    def __init__(self, key: Key, backlog: int) -> None:
        self._key = key
        self._context = zmq.Context()
        self._context.setsockopt(zmq.LINGER, _LINGER_MILLISECONDS)
        self._context.setsockopt(zmq.MAXMSGSIZE, MAX_REQUEST_BYTES)
        self._router = self._context.socket(zmq.ROUTER)
        self._publisher = self._context.socket(zmq.XPUB)
        self._publisher.setsockopt(zmq.XPUB_VERBOSE, 1)
        self._poller = zmq.asyncio.Poller()
        for socket in (self._router, self._publisher):
            socket.bind("tcp://127.0.0.1:*")
            self._poller.register(socket, zmq.POLLIN)
        self.requests_address = self._router.getsockopt_string(zmq.LAST_ENDPOINT)
        self.announcements_address = self._publisher.getsockopt_string(zmq.LAST_ENDPOINT)
        self._backlog: deque[Announcement] = deque(maxlen=backlog)
        self._announced = 0

    async def receive(self, timeout_seconds: float) -> list[tuple[bytes, bytes]]:
        """The requests that have come, each as its route and its frame."""
        await self._poller.poll(round(1000 * timeout_seconds))
        if _drain(self._publisher):
            # A new subscriber learns from this empty bulletin that its subscription is live.
            self._publisher.send(self._frame(Bulletin(self._announced, ())))
        return [(parts[0], parts[1]) for parts in _drain(self._router) if len(parts) == 2]

    def announce(self, announcements: Sequence[Announcement]) -> None:
        for start in range(0, len(announcements), _MAX_PER_BULLETIN):
            batch = tuple(announcements[start : start + _MAX_PER_BULLETIN])
            self._publisher.send(self._frame(Bulletin(self._announced, batch)))
            self._backlog.extend(batch)
            self._announced += len(batch)

    def catch_up(self, route: bytes, start: int) -> None:
        missed = min(self._announced - start, len(self._backlog))
        if missed > 0:
            self.reply(
                route, Bulletin(self._announced - missed, tuple(self._backlog)[-missed:][:_MAX_PER_BULLETIN])
            )

    def reply(self, route: bytes, message: Ack | Bulletin) -> None:
        """A ROUTER drops what it cannot deliver, and the agent retries."""
        self._router.send_multipart([route, self._frame(message)])

    def close(self) -> None:
        self._context.destroy()

    def _frame(self, message: Ack | Bulletin) -> bytes:
        return self._key.frame(self._key.public, 0, message)


def _drain(socket: "zmq.Socket[bytes]") -> list[list[bytes]]:
    messages: list[list[bytes]] = []
    with suppress(zmq.Again):
        while len(messages) < _MAX_BATCH:
            messages.append(socket.recv_multipart(zmq.NOBLOCK))
    return messages
