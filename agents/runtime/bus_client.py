"""An agent's end of the bus: requests that are retried until acknowledged, and announcements in order."""

import asyncio
import time
from contextlib import suppress
from dataclasses import dataclass
from typing import NoReturn

from agents.runtime.links import Link
from protocols.codec import MalformedError
from protocols.messages import (
    JOINS_TOO_OFTEN,
    NOT_JOINED,
    POLL_SECONDS,
    RUN_IS_OVER,
    Ack,
    Announcement,
    Bulletin,
    Endorsement,
    Join,
    Poll,
    Request,
)
from protocols.signing import Key, open_frame

# A busy broker is spared polls and repeats for so long after it has acknowledged a request.
_TRUSTING_SECONDS = 2


@dataclass
class _Pending:
    frame: bytes
    reply: asyncio.Future[Ack]
    seconds: int = 0


class BusClient:
    """`serve` must be running for anything else to work."""

    def __init__(self, link: Link, run: bytes, key: Key) -> None:
        self.announcements: asyncio.Queue[Announcement] = asyncio.Queue()
        self.is_served = True
        self._link = link
        self._run = run
        self._key = key
        # From the clock, so that numbers keep rising when an agent is started again with the same key.
        self._number = time.time_ns()
        self._expected = 0
        self._pending: dict[int, _Pending] = {}
        self._subscribed = asyncio.Event()
        self._membership: Join | None = None
        self._may_rejoin = True
        self._unanswered_seconds = _TRUSTING_SECONDS
        self._solvers_reloading = 0

    async def serve(self) -> NoReturn:
        keeping_alive = asyncio.create_task(self._keep_alive())
        try:
            while True:
                for frame in await self._link.receive():
                    self._take(frame)
        finally:
            self.is_served = False
            keeping_alive.cancel()

    async def join(self, join: Join) -> Ack:
        # Waiting for the subscription only saves time: polls make up for whatever it misses.
        with suppress(TimeoutError):
            await asyncio.wait_for(self._subscribed.wait(), POLL_SECONDS)
        ack = await self.ask(join)
        if not ack.refusal:
            self._membership = join
            self._poll()
        return ack

    def stop_polling(self) -> None:
        self._membership = None

    def tell_reloading(self, begins: bool) -> None:
        self._solvers_reloading += 1 if begins else -1
        self._poll()

    async def request(self, message: Request) -> str:
        """Returns the broker's refusal, or nothing."""
        return (await self.ask(message)).refusal

    async def ask(self, message: Request, endorsements: tuple[Endorsement, ...] = ()) -> Ack:
        frame, number = self._send(message, endorsements), self._number
        pending = self._pending[number] = _Pending(frame, asyncio.get_running_loop().create_future())
        try:
            return await pending.reply
        finally:
            del self._pending[number]

    def _send(self, message: Request, endorsements: tuple[Endorsement, ...] = ()) -> bytes:
        self._number += 1
        self._link.send(frame := self._key.frame(self._run, self._number, message, endorsements))
        return frame

    def _poll(self) -> None:
        if self._membership:
            self._send(Poll(self._expected, self._solvers_reloading > 0))

    async def _keep_alive(self) -> None:
        while True:
            await asyncio.sleep(POLL_SECONDS)
            self._may_rejoin = True
            self._unanswered_seconds += 1
            if (is_doubtful := self._unanswered_seconds > _TRUSTING_SECONDS) or self._solvers_reloading:
                self._poll()
            for pending in self._pending.values():
                pending.seconds += 1
                if pending.seconds > (1 if is_doubtful else 2 * _TRUSTING_SECONDS):
                    self._link.send(pending.frame)

    def _take(self, frame: bytes) -> None:
        with suppress(MalformedError):
            letter = open_frame(frame, self._run)
            if letter.sender == self._run and isinstance(letter.message, Ack):
                self._take_ack(letter.message)
            elif letter.sender == self._run and isinstance(letter.message, Bulletin):
                self._take_bulletin(letter.message)

    def _take_ack(self, ack: Ack) -> None:
        pending = self._pending.get(ack.request)
        if ack.refusal == NOT_JOINED and self._membership:
            # The broker took this agent for dead. The request stays pending, since its round may still be open.
            if self._may_rejoin:
                self._may_rejoin = False
                self._send(self._membership)
        elif ack.refusal == RUN_IS_OVER and self._membership:
            # It may resume, so no bid must be sealed in the belief that a hire was turned down.
            return
        elif pending and not pending.reply.done() and ack.refusal != JOINS_TOO_OFTEN:
            pending.reply.set_result(ack)
            if self._membership and not ack.refusal:
                # An offer's acknowledgement may come long after the broker heard it.
                self._unanswered_seconds = min(self._unanswered_seconds, pending.seconds)

    def _take_bulletin(self, bulletin: Bulletin) -> None:
        self._subscribed.set()
        if bulletin.start > max(self._expected, bulletin.oldest):
            self._poll()
            return
        fresh = bulletin.announcements[max(0, self._expected - bulletin.start) :]
        for announcement in fresh:
            self.announcements.put_nowait(announcement)
        self._expected = max(self._expected, bulletin.start + len(bulletin.announcements))
        if bulletin.more and fresh:
            self._poll()
