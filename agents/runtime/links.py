"""An agent's sockets: to a broker on this machine, or to a gate on another."""

import asyncio
import time
from collections.abc import Callable, Iterable
from typing import Protocol

import zmq
from zmq.utils.monitor import parse_monitor_message

from dsl.inputs import InputError
from protocols.codec import MalformedError, from_msgpack
from protocols.connection import Connection, Welcome
from protocols.invite import HELLO, REFUSED, WELCOME, Invite, endpoint, keep_alive
from protocols.signing import MAX_BULLETIN_BYTES
from protocols.sockets import Watch
from protocols.values import clip

# These trade noticing soon that a host has gone against giving up on a slow one. Not measured.
_MAX_FAILED_CONNECTS = 10
_HELLO_SECONDS = 1.0
_CONNECT_MILLISECONDS = 3000
# For a moment after a cut or a stop, the gate takes the old connection for a rival.
_REFUSED_SECONDS = 8.0


class BrokerGoneError(Exception):
    """Nothing listens at the run's address, or another run does."""


class Link(Protocol):
    """It may lose, repeat or reorder frames."""

    async def receive(self) -> list[bytes]: ...

    def send(self, frame: bytes) -> None: ...


class _Dealer:
    def __init__(self, events: int) -> None:
        self._context = zmq.Context()
        self._context.setsockopt(zmq.LINGER, 0)
        self._context.setsockopt(zmq.MAXMSGSIZE, MAX_BULLETIN_BYTES)
        self._dealer = self._context.socket(zmq.DEALER)
        self._monitor = self._dealer.get_monitor_socket(events)
        self._watch: Watch

    def send(self, frame: bytes) -> None:
        self._watch.send(self._dealer, frame)

    def close(self) -> None:
        self._watch.close()
        self._context.destroy()

    @staticmethod
    def _events(messages: Iterable[list[zmq.Frame]]) -> list[int]:
        return [parse_monitor_message([part.bytes for part in parts])["event"] for parts in messages]


class LocalLink(_Dealer):
    def __init__(self, connection: Connection) -> None:
        super().__init__(zmq.EVENT_CONNECTED | zmq.EVENT_CONNECT_RETRIED)
        self._dealer.connect(connection.requests)
        subscriber = self._context.socket(zmq.SUB)
        subscriber.subscribe(b"")
        subscriber.connect(connection.announcements)
        self._watch = Watch(subscriber, self._dealer, self._monitor)
        self._failures = 0

    async def receive(self) -> list[bytes]:
        found = await self._watch.messages()
        for event in self._events(found.pop(self._monitor, ())):
            self._failures = self._failures + 1 if event == zmq.EVENT_CONNECT_RETRIED else 0
        if self._failures >= _MAX_FAILED_CONNECTS:
            raise BrokerGoneError
        return [parts[0].bytes for messages in found.values() for parts in messages]


class RemoteLink(_Dealer):
    """It connects again by itself, for as long as it takes. `complain` is told of a host that is not the gate."""

    def __init__(self, invite: Invite, complain: Callable[[str], None]) -> None:
        super().__init__(zmq.EVENT_HANDSHAKE_FAILED_AUTH | zmq.EVENT_HANDSHAKE_FAILED_NO_DETAIL)
        self._invite = invite
        self._complain: Callable[[str], None] | None = complain
        dealer = self._dealer
        dealer.curve_publickey, dealer.curve_secretkey = invite.key.curve_keys()
        dealer.curve_serverkey = invite.gate
        # What could not be sent would be stale by the time that a connection is made.
        dealer.immediate, dealer.connect_timeout, dealer.reconnect_ivl = True, _CONNECT_MILLISECONDS, 500
        dealer.ipv6 = invite.address.startswith("[")
        keep_alive(dealer)
        dealer.connect(endpoint(invite.address))
        self._watch = Watch(dealer, self._monitor)
        self._welcome: Welcome | None = None
        self._hello_due = 0.0
        self._refused_since: float | None = None

    async def welcome(self) -> Welcome:
        """Waits for a run. From then on, a welcome from another run raises `BrokerGoneError`."""
        self._welcome = None
        while not self._welcome:
            await self.receive()
        return self._welcome

    async def receive(self) -> list[bytes]:
        if time.monotonic() >= self._hello_due:
            self._hello_due = time.monotonic() + _HELLO_SECONDS
            self.send(HELLO)
        # A gate that never pauses must not keep this loop from its other work.
        await asyncio.sleep(0)
        found = await self._watch.messages(_HELLO_SECONDS)
        for event in self._events(found.get(self._monitor, ())):
            if event == zmq.EVENT_HANDSHAKE_FAILED_AUTH:
                raise InputError(f"{self._invite.address} does not accept this invite: it was revoked or replaced")
            if self._complain and not self._welcome:
                self._complain(f"{self._invite.address} hung up. It may not be the host that made this invite")
                self._complain = None
        messages = [[part.bytes for part in parts] for parts in found.get(self._dealer, ())]
        for parts in messages:
            if parts[0] == WELCOME:
                self._take_welcome(parts[-1])
            elif parts[0] == REFUSED:
                self._refused_since = self._refused_since or time.monotonic()
                if time.monotonic() - self._refused_since > _REFUSED_SECONDS:
                    raise InputError(clip(parts[-1].decode(errors="replace")))
        return [parts[0] for parts in messages if len(parts) == 1]

    def _take_welcome(self, data: bytes) -> None:
        try:
            welcome = from_msgpack(data, Welcome)
            welcome.check_version()
        except MalformedError as error:
            raise InputError(f"{self._invite.address}: {error}") from None
        if self._welcome and self._welcome.run != welcome.run:
            raise BrokerGoneError
        self._welcome, self._refused_since = welcome, None
