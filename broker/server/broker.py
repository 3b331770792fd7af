"""The shell around the state machine: the bus, clocks and the journal. Nothing is sent before it is durable."""

import asyncio
import hashlib
import math
from collections.abc import Callable, Coroutine, Iterable
from contextlib import aclosing, closing
from dataclasses import dataclass, field
from pathlib import Path
from queue import SimpleQueue
from typing import TYPE_CHECKING, TypeVar

from msgspec.structs import replace

from broker import events
from broker.journal.store import JournalWriter
from broker.machine.state import BrokerState
from broker.server.bus import BusServer
from broker.server.chain_calls import ChainCalls
from broker.server.liveness import Liveness
from broker.server.pacer import Pacer
from broker.server.requester import Requester
from broker.server.transport import LoopbackTransport, Transport
from broker.server.waiting_offers import WaitingOffers
from chain.ledger import ChainError
from chain.rules.checked import RulesError
from protocols.allowance import REQUESTS_A_SECOND, Allowance
from protocols.clock import Clock
from protocols.codec import MalformedError
from protocols.connection import Connection, is_admitted
from protocols.messages import JOINS_TOO_OFTEN, Ack, Join, Poll, Prepare, WorkOffer
from protocols.outcomes import RefusalError, require
from protocols.signing import WIRE_VERSION, Key, Letter, open_frame

if TYPE_CHECKING:
    from protocols.logs import Log

T = TypeVar("T")

# Long enough for an agent that missed the last bulletin to poll for it.
_FAREWELL_SECONDS = 4.0
# How exactly deadlines are kept, against idle wake-ups. None of these times was measured apart; `bench bus`
# measures them together.
_TICK_SECONDS = 0.1
# An acknowledgement is held until the bus has been quiet for so long, and at most for so long.
_LULL_SECONDS, _HOLD_SECONDS = 0.01, 0.5
# News is held only for the requests that have already come. More of it then shares a commit and a bulletin.
_NEWS_LULL_SECONDS, _NEWS_HOLD_SECONDS = 1e-6, 0.05
# Joins and complaints go to the disk, so an agent cannot cause many: so many at once, then so many a second.
_RARE_AT_ONCE, _RARE_A_SECOND = 20, 0.1
# An anchor costs a call to the chain.
_ANCHOR_WEIGHT = 20
# A receipt that is taken late may miss a block, and a block takes 0.1 s or more.
_RECEIPT_TICK_SECONDS = 0.01


class _StoppedError(Exception):
    """The run was told to stop while it waited for its chain."""


@dataclass(frozen=True)
class BrokerDeps:
    """What a broker works with. `observe` is given events once they are durable."""

    key: Key
    journal: JournalWriter
    requester: Requester
    connection_file: Path
    log: "Log"
    observe: Callable[[list[events.Event]], None]
    transport: Transport = field(default_factory=LoopbackTransport)
    pacer: Pacer | None = None


class Broker:
    """`past` is the rest of the journal, if the run resumes."""

    def __init__(self, started: events.RunStarted, deps: BrokerDeps, past: Iterable[events.Event] = ()) -> None:
        self.liveness = Liveness()
        self.rules_error: RulesError | None = None
        self._state = BrokerState(started)
        self._deps = deps
        self._chain_calls = ChainCalls(deps.requester)
        self._bus = BusServer(deps.transport, deps.key, started.settings.window)
        self._offers = WaitingOffers(self._bus)
        self._holds_answers = False
        # The same after a resume, so that an admission lasts.
        self._token = hashlib.sha256(deps.key.sign(b"token")).digest()
        self._clock = Clock(lambda: asyncio.get_running_loop().time())
        self._rare = Allowance(_RARE_AT_ONCE)
        # Only these may hold a deadline by reloading: a stranger could use that to slow a run at will.
        self._local_agents: set[str] = set()
        self._silence_checked = 0.0
        self._unobserved: list[events.Event] = []
        self._flushed = 0.0
        self._status: events.Status | None = None
        self._from_outside: SimpleQueue[events.TaskArrived | events.EarningsShared] = SimpleQueue()
        if deps.journal.is_empty:
            self._append(started)
        else:
            self._recall(past)

    @property
    def is_over(self) -> bool:
        """Whether nothing is left that agents are needed for."""
        return self._state.status == "complete"

    @property
    def has_stopped(self) -> bool:
        return bool(self._status or self._state.status)

    @property
    def present(self) -> tuple[str, ...]:
        return self._state.membership.present()

    @property
    def _has_news(self) -> bool:
        """Whether an agent waits for something that is held."""
        return self._holds_answers or bool(self._state.announcements)

    def tell(self, event: events.TaskArrived | events.EarningsShared) -> None:
        """News from the outer run. May be called from any thread."""
        self._from_outside.put(event)

    def stop(self, status: events.Status) -> None:
        """May be called from any thread."""
        self._status = self._status or status

    async def serve(self, closing_event: Callable[[], events.RunClosed]) -> None:
        """If a chain or the disk fails, the journal is left unclosed, and the run can resume."""
        deps = self._deps
        if not self.is_over:
            addresses = deps.transport.open()
            with closing(deps.transport):
                async with aclosing(deps.requester.ledger), aclosing(self._chain_calls):
                    await self._play(self._connection(*addresses))
                await self._see_agents_off()
        if not self._state.closed:
            await self._record(closing_event())
            self._flush()

    def _recall(self, past: Iterable[events.Event]) -> None:
        state = self._state
        for event in past:
            state.apply(event)
            if state.announcements:
                self._bus.remember(state.announcements)
                state.announcements.clear()
        if state.status and not self.is_over:
            self._append(events.RunResumed())
            state.apply(events.RunResumed())
        self.liveness.resume(state.membership.present(), state.membership.members)

    async def _play(self, connection: Connection) -> None:
        state, deps = self._state, self._deps
        try:
            await self._unless_stopped(deps.requester.ledger.open())
            await self._follow_instructions()
            await self._follow_chain()
            self._flush()
            connection.save(deps.connection_file)
            deps.log.info("listening", requests=connection.requests)
            while not self._status and (state.settings.outer or not state.finished):
                is_busy = await self._take_requests()
                await self._take_outside_news()
                await self._watch_clocks()
                await self._follow_chain()
                # Agents wait for news, not for acknowledgements, so a busy round needs only one commit.
                hold_seconds = _NEWS_HOLD_SECONDS if self._has_news else _HOLD_SECONDS
                if not is_busy or self._clock.now - self._flushed >= hold_seconds:
                    self._flush()
            if state.finished:
                await self._unless_stopped(deps.requester.ledger.finalise())
        except _StoppedError:
            pass
        except RulesError as error:
            self.rules_error, self._status = error, "aborted"
        finally:
            deps.connection_file.unlink(missing_ok=True)
        await self._take_outside_news()
        await self._record(events.RunStopped("complete" if state.finished else self._status or "aborted"))
        deps.log.info("stopped", rounds_offered=state.rounds_offered)

    async def _take_outside_news(self) -> None:
        while not self._from_outside.empty():
            event = self._from_outside.get()
            await self._record(event, getattr(event, "round", 0))

    def _connection(self, requests: str, announcements: str) -> Connection:
        settings = self._state.settings
        return Connection(
            version=WIRE_VERSION,
            run=self._deps.key.public,
            token=self._token,
            requests=requests,
            announcements=announcements,
            market=settings.market,
            rules=settings.rules_form,
            rules_name=settings.rules,
            rules_parameters=settings.rules_parameters,
            work=settings.work,
            deadline_seconds=settings.deadline_seconds,
            chain="near" if settings.chain else "local",
            allocation=settings.allocation,
        )

    async def _see_agents_off(self) -> None:
        """Their farewells carry their last CPU times."""
        self._flush()
        until, liveness = self._clock.now + _FAREWELL_SECONDS, self.liveness
        while self._clock.now < until and not all(
            liveness.is_silent(agent, self._clock.now) or liveness.is_expected(agent)
            for agent in self._state.membership.present()
        ):
            await self._take_requests()
            self._flush()

    async def _take_requests(self) -> bool:
        """Returns whether any came."""
        lull_seconds = _NEWS_LULL_SECONDS if self._has_news else _LULL_SECONDS
        # A time limit's deadlines can be shorter than a tick.
        pacer = self._deps.pacer
        tick_seconds = min(_TICK_SECONDS, pacer.deadline_seconds / 4) if pacer else _TICK_SECONDS
        if self._state.pending:
            tick_seconds = min(tick_seconds, _RECEIPT_TICK_SECONDS)
        requests = await self._bus.receive(
            lull_seconds if self._unobserved or self._holds_answers else tick_seconds
        )
        seconds = self._clock.tick()
        self._bus.allowance.grant(REQUESTS_A_SECOND * seconds)
        self._rare.grant(_RARE_A_SECOND * seconds)
        for route, frame in requests:
            try:
                letter = open_frame(frame, self._deps.key.public)
            except MalformedError as error:
                self._complain(route, "malformed", cause=str(error)[:200])
                continue
            try:
                await self._take(route, letter, frame)
            except RefusalError as refusal:
                self._complain(route, "refused", request=type(letter.message).__name__, cause=str(refusal))
                self._bus.hold(route, Ack(letter.number, str(refusal)))
        return bool(requests)

    async def _take(self, route: bytes, letter: Letter, frame: bytes) -> None:
        message, state = letter.message, self._state
        if isinstance(message, Poll):
            if self.liveness.is_new_poll(polling := state.membership.name_of(letter.sender), letter.number):
                self.liveness.hear(polling, self._clock.now, joins=False)
                if polling in self._local_agents:
                    self.liveness.hear_of_reloading(polling, message.reloading, self._clock.now)
                self._bus.catch_up(route, message.start)
            return
        if isinstance(message, Prepare):
            name = state.membership.name_of(letter.sender)
            if self._bus.allowance.take(route, _ANCHOR_WEIGHT):
                self._bus.reply(route, Ack(letter.number, anchor=await self._deps.requester.ledger.anchor(name)))
            return
        if joins := isinstance(message, Join):
            is_welcome = is_admitted(message.admission, self._token, letter.sender, message.name)
            require(is_welcome, "the admission is not from this run, or not for this name")
        agent = state.check(letter)
        if isinstance(message, WorkOffer):
            self._offers.add(state.membership.name_of(letter.sender), route, letter.number, message)
            self._answer_offers(message.round)
        if agent:
            require(not joins or self._rare.take(agent), JOINS_TOO_OFTEN)
            self.liveness.hear(agent, self._clock.now, joins)
            if isinstance(message, Join) and is_admitted(message.admission, self._token, letter.sender):
                self._local_agents.add(agent)
            await self._record(events.Heard(agent, frame), getattr(message, "round", 0), letter)
        ack = Ack(letter.number)
        if isinstance(message, Join):
            ack = replace(ack, settled=self._bus.settled, launch=state.launch, seed=self._seed_of(message.name))
        if not isinstance(message, WorkOffer):
            self._bus.hold(route, ack)

    def _answer_offers(self, round_number: int) -> None:
        self._holds_answers |= self._offers.answer(round_number, self._state.auction_of(round_number))

    def _seed_of(self, agent: str) -> int:
        """31 bits, which every library takes.

        It must not give away the run's seed, which may have drawn the tasks.
        """
        return int.from_bytes(hashlib.sha256(f"{self._state.settings.seed}|{agent}".encode()).digest()[:4]) >> 1

    def _complain(self, route: bytes, event: str, **fields: str) -> None:
        if self._rare.take(route):
            self._deps.log.warning(event, **fields)

    async def _watch_clocks(self) -> None:
        state, now, pacer = self._state, self._clock.now, self._deps.pacer
        # Going through every agent after every request would make a round's cost grow as their square.
        if now - self._silence_checked >= _TICK_SECONDS / 2 and not self._status:
            self._silence_checked = now
            for agent in (*state.membership.present(), *state.membership.newborn):
                # One departure can settle a round, and so end another agent.
                if self.liveness.is_silent(agent, now) and state.membership.may_depart(agent):
                    self._deps.log.warning("departed", agent=agent)
                    await self._record(events.Departed(agent))
        seconds = state.settings.deadline_seconds, pacer.deadline_seconds if pacer else math.inf
        if (deadline := state.deadline) and deadline.phase == "reveals" and state.settings.overlaps:
            # The round is only set aside, and still takes reveals for as long as the chain does.
            seconds = 0.0, 0.0
        if self.liveness.has_missed(deadline, *seconds, now) and deadline:
            self._deps.log.warning("deadline missed", round=deadline.round, phase=deadline.phase)
            await self._record(deadline, deadline.round)
        if pacer and pacer.seconds_left() <= 0:
            self.stop("out of time")

    async def _record(self, event: events.Event, round_number: int = 0, letter: Letter | None = None) -> None:
        self._append(event, round_number)
        self._state.apply(event, letter)
        await self._follow_instructions()

    async def _follow_instructions(self) -> None:
        state, deps = self._state, self._deps
        while state.instructions and not state.status:
            answer = deps.requester.carry_out(state.instructions[0])
            if state.settings.chain and not state.settings.overlaps:
                answer = self._unless_stopped(answer)
            event = await answer
            if deps.pacer and isinstance(event, events.TaskOffered):
                event = replace(event, work=deps.pacer.offer(event.round))
            self._take_answer(event)

    async def _follow_chain(self) -> None:
        """Takes the receipts that have come, and starts the calls that are due."""
        if self._state.settings.overlaps:
            for event in self._chain_calls.take_answers():
                if self._state.answered_by(event):
                    self._take_answer(event)
                    await self._follow_instructions()
            # A chain does not forget, so the journal must not forget why it was called.
            self._deps.journal.commit()
            await self._chain_calls.follow(self._state.pending)

    async def _unless_stopped(self, work: Coroutine[None, None, T]) -> T:
        """A chain can keep it waiting for minutes. As in `_follow_chain`, the journal comes first."""
        if not self._state.settings.chain:
            return await work
        self._deps.journal.commit()
        task = asyncio.create_task(work)
        while not task.done():
            if self._status:
                task.cancel()
                await asyncio.wait([task])
                raise _StoppedError
            await asyncio.wait([task], timeout=_TICK_SECONDS)
        return task.result()

    def _take_answer(self, event: events.Event) -> None:
        try:
            self._state.apply(event)
        except RefusalError as refusal:
            raise ChainError(f"{refusal}. Is something else using this market?") from None
        self._append(event, getattr(event, "round", 0))
        if isinstance(event, events.WorkSold):
            self._answer_offers(event.round)
        elif isinstance(event, events.Died):
            self.liveness.give_up_on(event.agent)

    def _append(self, event: events.Event, round_number: int = 0) -> None:
        self._deps.journal.append(event, round_number)
        self._unobserved.append(event)
        if self._deps.pacer:
            self._deps.pacer.note(event)

    def _flush(self) -> None:
        self._deps.journal.commit()
        durable, self._unobserved = self._unobserved, []
        self._bus.announce(self._state.announcements)
        self._state.announcements.clear()
        self._bus.release()
        self._holds_answers = False
        self._flushed = self._clock.now
        if durable:
            self._deps.observe(durable)
