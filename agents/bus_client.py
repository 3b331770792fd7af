"""An agent's end of the bus: requests that are retried until acknowledged, and announcements in order."""

import asyncio
import time
from contextlib import suppress
from typing import NoReturn

import zmq
import zmq.asyncio
from zmq.utils.monitor import parse_monitor_message

from protocols.codec import MalformedError
from protocols.connection import Connection
from protocols.messages import POLL_SECONDS, Ack, Announcement, Bulletin, Endorsement, Join, Poll, Request
from protocols.signing import MAX_BULLETIN_BYTES, Key, open_frame

_RETRY_SECONDS = 2.0
_MAX_FAILED_CONNECTS = 10


class BrokerGoneError(Exception):
    """Nothing listens at the run's address."""


class BusClient:
    """`serve` must be running for anything else to work."""

    def __init__(self, connection: Connection, key: Key) -> None:
        self.announcements: asyncio.Queue[Announcement] = asyncio.Queue()
        self._run = connection.run
        self._key = key
        self._context = zmq.asyncio.Context()
        self._context.setsockopt(zmq.LINGER, 0)
        self._context.setsockopt(zmq.MAXMSGSIZE, MAX_BULLETIN_BYTES)
        self._dealer = self._context.socket(zmq.DEALER)
        self._monitor = self._dealer.get_monitor_socket(zmq.EVENT_CONNECTED | zmq.EVENT_CONNECT_RETRIED)
        self._dealer.connect(connection.requests)
        self._subscriber = self._context.socket(zmq.SUB)
        self._subscriber.subscribe(b"")
        self._subscriber.connect(connection.announcements)
        # From the clock, so that numbers keep rising when an agent is started again with the same key.
        self._number = time.time_ns()
        self._expected = 0
        self._replies: dict[int, asyncio.Future[Ack]] = {}
        self._subscribed = asyncio.Event()
        self._membership: Join | None = None
        self._last_poll = 0

    async def serve(self) -> NoReturn:
        loops = [self._listen(self._dealer), self._listen(self._subscriber), self._keep_alive()]
        tasks = [asyncio.create_task(loop) for loop in (*loops, self._watch_connection())]
        try:
            await asyncio.gather(*tasks)
        finally:
            for task in tasks:
                task.cancel()
        raise AssertionError("the loops end only by raising")

    async def join(self, join: Join) -> str:
        """Returns the broker's refusal, or nothing."""
        # Waiting for the subscription only saves time: polls make up for whatever it misses.
        with suppress(TimeoutError):
            await asyncio.wait_for(self._subscribed.wait(), POLL_SECONDS)
        refusal = await self.request(join)
        if not refusal:
            self._membership = join
            await self._poll()
        return refusal

    def stop_polling(self) -> None:
        self._membership = None

    async def request(self, message: Request) -> str:
        """Returns the broker's refusal, or nothing."""
        return (await self.ask(message)).refusal

    async def ask(self, message: Request, endorsements: tuple[Endorsement, ...] = ()) -> Ack:
        number, frame = self._frame(message, endorsements)
        reply: asyncio.Future[Ack] = asyncio.get_running_loop().create_future()
        self._replies[number] = reply
        try:
            while not reply.done():
                await self._send(frame)
                await asyncio.wait([reply], timeout=_RETRY_SECONDS)
            return reply.result()
        finally:
            del self._replies[number]

    def close(self) -> None:
        self._context.destroy()

    def _frame(self, message: Request, endorsements: tuple[Endorsement, ...] = ()) -> tuple[int, bytes]:
        self._number += 1
        return self._number, self._key.frame(self._run, self._number, message, endorsements)

    async def _send(self, frame: bytes) -> None:
        with suppress(zmq.Again):
            await self._dealer.send(frame, zmq.NOBLOCK)

    async def _poll(self) -> None:
        if self._membership:
            self._last_poll, frame = self._frame(Poll(self._expected))
            await self._send(frame)

    async def _keep_alive(self) -> None:
        while True:
            await asyncio.sleep(POLL_SECONDS)
            await self._poll()

    async def _watch_connection(self) -> None:
        failures = 0
        while failures < _MAX_FAILED_CONNECTS:
            event = parse_monitor_message(await self._monitor.recv_multipart())["event"]
            failures = failures + 1 if event == zmq.EVENT_CONNECT_RETRIED else 0
        raise BrokerGoneError

    async def _listen(self, socket: zmq.asyncio.Socket) -> None:
        while True:
            try:
                letter = open_frame(await socket.recv(), self._run)
            except MalformedError:
                continue
            if letter.sender == self._run and isinstance(letter.message, Ack):
                await self._take_ack(letter.message)
            elif letter.sender == self._run and isinstance(letter.message, Bulletin):
                await self._take_bulletin(letter.message, published=socket is self._subscriber)

    async def _take_ack(self, ack: Ack) -> None:
        reply = self._replies.get(ack.request)
        if reply and not reply.done():
            reply.set_result(ack)
        elif ack.request == self._last_poll and self._membership:
            # A refused poll means that the broker took this agent for dead.
            await self._send(self._frame(self._membership)[1])

    async def _take_bulletin(self, bulletin: Bulletin, published: bool) -> None:
        if published:
            self._subscribed.set()
            if bulletin.start > self._expected:
                await self._poll()
                return
        # The reply to a poll starts later than asked only when all before it is settled.
        for announcement in bulletin.announcements[max(0, self._expected - bulletin.start) :]:
            self.announcements.put_nowait(announcement)
        expected, self._expected = self._expected, max(self._expected, bulletin.start + len(bulletin.announcements))
        if not published and self._expected > expected:
            # A reply holds only so many.
            await self._poll()
