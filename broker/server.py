"""The shell around the core: sockets, clocks and the journal. Nothing is sent before it is durable."""

import hmac
import math
import secrets
import time
from collections.abc import Callable, Iterable
from contextlib import aclosing, closing
from queue import SimpleQueue

from broker import events
from broker.bus_server import BusServer
from broker.core import Core
from broker.journal import JournalWriter
from broker.requester import Requester
from chain.ledger import ChainError
from chain.outcomes import RefusalError, require
from protocols.codec import MalformedError
from protocols.connection import Connection, admission
from protocols.logs import Log
from protocols.messages import Ack, Join, Poll, Prepare
from protocols.run_folder import RunFolder
from protocols.signing import WIRE_VERSION, Key, Letter, open_frame

SILENCE_SECONDS = 10.0
MIN_REVEAL_SECONDS = 10.0
_FAREWELL_SECONDS = 2.0
_TICK_SECONDS = 0.1


class _Clock:
    """Seconds in which the broker was running, so that suspending the machine misses no deadline."""

    def __init__(self) -> None:
        self.now = 0.0
        self._last = time.monotonic()

    def tick(self) -> None:
        last, self._last = self._last, time.monotonic()
        self.now += min(self._last - last, 10 * _TICK_SECONDS)


class Broker:
    """`observe` is given each event once it is durable. `past` is the rest of the journal of a run that resumes."""

    def __init__(
        self,
        started: events.RunStarted,
        requester: Requester,
        key: Key,
        folder: RunFolder,
        log: Log,
        observe: Callable[[events.Event], None],
        past: Iterable[events.Event] | None = None,
    ) -> None:
        self._core = Core(started)
        self._requester = requester
        self._run = key.public
        self._folder = folder
        self._log = log
        self._observe = observe
        self._journal = JournalWriter(folder.journal, key, is_new=past is None)
        # Three announcements a round and two a hire: this reaches back to the opening of the oldest in flight.
        self._bus = BusServer(key, backlog=(3 + 4 * started.settings.max_seats) * started.settings.window + 4)
        self._token = secrets.token_bytes(32)
        self._clock = _Clock()
        self._last_heard: dict[str, float] = {}
        self._waiting: tuple[events.DeadlineMissed | None, float] = (None, 0.0)
        self._unobserved: list[events.Event] = []
        self._acks: list[tuple[bytes, Ack]] = []
        self._status: events.Status | None = None
        self._from_outside: SimpleQueue[events.TaskArrived | events.EarningsShared] = SimpleQueue()
        if past is None:
            self._append(started)
        else:
            self._recall(past, started.members)

    def _recall(self, past: Iterable[events.Event], members: Iterable[str]) -> None:
        for event in past:
            self._core.apply(event)
            self._bus.announce(self._core.announcements)
            self._core.announcements.clear()
        # The members are being started again, and every clock waits for them.
        self._last_heard = dict.fromkeys(self._core.membership.present(), 0.0) | dict.fromkeys(members, math.inf)

    def tell(self, event: events.TaskArrived | events.EarningsShared) -> None:
        """News from the outer run. May be called from any thread."""
        self._from_outside.put(event)

    def stop(self, status: events.Status) -> None:
        """May be called from any thread."""
        self._status = self._status or status

    def report_death(self, agent: str) -> None:
        """Spares the rounds the wait for an agent that is known to be dead."""
        self._last_heard[agent] = -SILENCE_SECONDS

    async def serve(self, closing_event: Callable[[], events.RunClosed]) -> None:
        """If a chain fails, the journal is left unclosed, so that the run can resume."""
        with closing(self._journal), closing(self._bus):
            async with aclosing(self._requester.ledger) as ledger:
                await ledger.open()
                await self._play()
            await self._see_agents_off()
            self._append(closing_event())
            self._flush()

    async def _play(self) -> None:
        core = self._core
        if core.stopped:
            return
        try:
            await self._follow_instructions()
            self._flush()
            self._connection().save(self._folder.connection)
            self._log.info("listening", requests=self._bus.requests_address)
            while not self._status and (core.settings.outer or not core.finished):
                await self._take_requests()
                await self._take_outside_news()
                await self._watch_clocks()
                self._flush()
        finally:
            self._folder.connection.unlink(missing_ok=True)
        await self._take_outside_news()
        await self._record(events.RunStopped("complete" if core.finished else self._status or "aborted"))
        self._log.info("stopped", rounds_offered=core.rounds_offered)

    async def _take_outside_news(self) -> None:
        while not self._from_outside.empty():
            event = self._from_outside.get()
            await self._record(event, getattr(event, "round", 0))

    def _connection(self) -> Connection:
        settings = self._core.settings
        return Connection(
            version=WIRE_VERSION,
            run=self._run,
            token=self._token,
            requests=self._bus.requests_address,
            announcements=self._bus.announcements_address,
            market=settings.market,
            rules=settings.rules,
            work=settings.work,
            deadline_seconds=settings.deadline_seconds,
            chain="near" if settings.chain else "local",
        )

    async def _see_agents_off(self) -> None:
        """Their farewells carry their last CPU times."""
        self._flush()
        until = self._clock.now + _FAREWELL_SECONDS
        while self._clock.now < until and not all(map(self._is_silent, self._core.membership.present())):
            await self._take_requests()
            self._flush()

    async def _take_requests(self) -> None:
        requests = await self._bus.receive(_TICK_SECONDS)
        self._clock.tick()
        for route, frame in requests:
            try:
                letter = open_frame(frame, self._run)
            except MalformedError as error:
                self._log.warning("malformed", cause=str(error))
                continue
            try:
                if isinstance(letter.message, Prepare):
                    anchor = await self._requester.ledger.anchor(self._core.membership.name_of(letter.sender))
                    self._bus.reply(route, Ack(letter.number, anchor=anchor))
                    continue
                agent = self._admit(route, letter)
            except RefusalError as refusal:
                self._log.warning("refused", request=type(letter.message).__name__, cause=str(refusal))
                self._acks.append((route, Ack(letter.number, str(refusal))))
                continue
            if agent:
                self._last_heard[agent] = self._clock.now
                await self._record(events.Heard(agent, frame), getattr(letter.message, "round", 0))
            if not isinstance(letter.message, Poll):
                self._acks.append((route, Ack(letter.number)))

    def _admit(self, route: bytes, letter: Letter) -> str | None:
        """The sender's name, if the request belongs in the journal."""
        message = letter.message
        if isinstance(message, Poll):
            self._last_heard[self._core.membership.name_of(letter.sender)] = self._clock.now
            self._bus.catch_up(route, message.start)
            return None
        if isinstance(message, Join):
            proof = admission(self._token, letter.sender)
            require(hmac.compare_digest(message.admission, proof), "the admission is not from this run's token")
        return self._core.check(letter)

    async def _watch_clocks(self) -> None:
        for agent in filter(self._is_silent, self._core.membership.present()):
            self._log.warning("departed", agent=agent)
            await self._record(events.Departed(agent))
        deadline, since = self._waiting
        if deadline != self._core.deadline or math.inf in self._last_heard.values():
            self._waiting = (self._core.deadline, self._clock.now)
        elif deadline:
            allowed = max(self._core.settings.deadline_seconds, MIN_REVEAL_SECONDS * (deadline.phase == "reveals"))
            if self._clock.now - since >= allowed:
                self._log.warning("deadline missed", round=deadline.round, phase=deadline.phase)
                await self._record(deadline, deadline.round)

    def _is_silent(self, agent: str) -> bool:
        return self._clock.now - self._last_heard[agent] >= SILENCE_SECONDS

    async def _record(self, event: events.Event, round_number: int = 0) -> None:
        self._append(event, round_number)
        self._core.apply(event)
        await self._follow_instructions()

    async def _follow_instructions(self) -> None:
        while self._core.instructions:
            if self._core.settings.chain:
                # A chain does not forget, so the journal must not forget why it was called.
                self._journal.commit()
            event = await self._requester.carry_out(self._core.instructions[0])
            try:
                self._core.apply(event)
            except RefusalError as refusal:
                raise ChainError(f"{refusal}. Is something else using this market?") from None
            self._append(event, getattr(event, "round", 0))

    def _append(self, event: events.Event, round_number: int = 0) -> None:
        self._journal.append(event, round_number)
        self._unobserved.append(event)

    def _flush(self) -> None:
        self._journal.commit()
        for route, ack in self._acks:
            self._bus.reply(route, ack)
        self._bus.announce(self._core.announcements)
        for event in self._unobserved:
            self._observe(event)
        for sent in (self._acks, self._core.announcements, self._unobserved):
            sent.clear()
