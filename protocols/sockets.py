"""Plain ZeroMQ sockets in an asyncio loop, at a fraction of what `zmq.asyncio` costs for each message."""

import asyncio

import zmq

Socket = zmq.Socket[bytes]

# Fewer turns of the loop, against one sender holding it. Not measured.
_MAX_BATCH = 256
# As plain numbers, since arithmetic on flags is slow.
_EVENTS, _POLLIN, _NOBLOCK, _MORE = int(zmq.EVENTS), int(zmq.POLLIN), int(zmq.NOBLOCK), int(zmq.SNDMORE)


class Watch:
    """A socket's descriptor signals only changes, and a send may swallow one, so sends go through here too."""

    def __init__(self, *sockets: Socket) -> None:
        self._sockets = sockets
        self._loop = asyncio.get_running_loop()
        self._waiter: asyncio.Future[None] | None = None
        # Those that may have a message. Asking a socket costs a system call.
        self._stirred = dict.fromkeys(sockets)
        for socket in sockets:
            self._loop.add_reader(socket.fileno(), self._look_at, socket)

    async def messages(self, timeout_seconds: float | None = None) -> dict[Socket, list[list[zmq.Frame]]]:
        """By socket; none if the time ran out."""
        if found := self._take():
            return found
        self._waiter = self._loop.create_future()
        timer = self._loop.call_later(timeout_seconds, self._wake) if timeout_seconds else None
        try:
            await self._waiter
        finally:
            self._waiter = None
            if timer:
                timer.cancel()
        return self._take()

    def send(self, socket: Socket, *parts: bytes) -> None:
        send(socket, *parts)
        if self._waiter:
            self._look_at(socket)
        else:
            self._stirred[socket] = None

    def close(self) -> None:
        for socket in self._sockets:
            self._loop.remove_reader(socket.fileno())

    def _take(self) -> dict[Socket, list[list[zmq.Frame]]]:
        found = {socket: messages for socket in self._stirred if (messages := drain(socket))}
        self._stirred = {socket: None for socket, messages in found.items() if len(messages) == _MAX_BATCH}
        return found

    def _look_at(self, socket: Socket) -> None:
        if _has_message(socket):
            self._stirred[socket] = None
            self._wake()

    def _wake(self) -> None:
        if self._waiter and not self._waiter.done():
            self._waiter.set_result(None)


def send(socket: Socket, *parts: bytes) -> None:
    """What cannot be sent at once is dropped, and asked for again."""
    try:
        for part in parts[:-1]:
            socket.send(part, _NOBLOCK | _MORE)
        socket.send(parts[-1], _NOBLOCK)
    except zmq.Again:
        return


def drain(socket: Socket) -> list[list[zmq.Frame]]:
    """The messages that have come, but not so many that one sender could hold up the rest of the work."""
    messages: list[list[zmq.Frame]] = []
    while len(messages) < _MAX_BATCH and _has_message(socket):
        messages.append(parts := [socket.recv(_NOBLOCK, copy=False)])
        while parts[-1].more:
            parts.append(socket.recv(_NOBLOCK, copy=False))
    return messages


def _has_message(socket: Socket) -> bool:
    return bool(int(socket.get(_EVENTS)) & _POLLIN)
