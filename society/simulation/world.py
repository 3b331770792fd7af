"""One simulated run. As in a real one, members die with the broker and guests on other machines outlive it."""

import asyncio
import io
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, field
from random import Random

from agents.runtime.session import Session
from agents.spec import AgentSpec, Launch
from broker import events
from broker.journal.store import JournalWriter, chained_rows
from broker.machine.local_ledger import local_ledger, repeat_on
from broker.server.broker import Broker, BrokerDeps
from broker.server.requester import Requester
from chain.local import LocalLedger
from dsl.inputs import InputError
from protocols.connection import Connection
from protocols.logs import json_log
from protocols.run_folder import RunFolder
from protocols.signing import Key
from society.runs.plan import Plan
from society.simulation.faulty_bus import FaultRates, Network, SimulatedLink, SimulatedTransport
from society.simulation.fixtures import Guesser, Strategist
from society.simulation.invariants import CheckedLedger, InvariantChecker

# A pause is well within the broker's patience, and a cut can be well past it.
_LONGEST_PAUSE_SECONDS = 2.0
_LONGEST_CUT_SECONDS = 25.0
_STRATEGISTS = ("member-1", "guest-0")


@dataclass(frozen=True)
class Faults:
    """`crash` is the broker's chance at each commit and each send, and `hang` a solver's at each job.

    The last three are chances in a second.
    """

    rates: FaultRates = field(default_factory=FaultRates)
    crash: float = 0.0
    hang: float = 0.0
    agent_crash: float = 0.0
    interrupt: float = 0.0
    cut: float = 0.0


class _Crash(BaseException):
    pass


class _Journal(JournalWriter):
    def __init__(self, world: "World") -> None:
        super().__init__(world.folder.journal, world.key, durable=False)
        self._world = world
        self._uncommitted: list[events.Event] = []

    def append(self, event: events.Event, round_number: int = 0) -> None:
        super().append(event, round_number)
        self._uncommitted.append(event)

    def commit(self) -> None:
        if self._uncommitted:
            self._world.may_crash()
            super().commit()
            self._world.checker.commit(self._uncommitted)
            self._uncommitted.clear()


class World:
    """`happened` counts the faults, by kind."""

    def __init__(self, plan: Plan, faults: Faults, rng: Random) -> None:
        assert plan.out
        self.folder, self.key = RunFolder(plan.out), Key(rng.randbytes(32))
        self.checker = InvariantChecker(self.key.public)
        self.happened: Counter[str] = Counter()
        self._plan, self._faults, self._rng = plan, faults, rng
        self._members = [agent.name for agent in plan.roster.agents]
        self._founders = tuple(self._members)
        self._guests = [f"guest-{number}" for number in range(plan.settings.wait_for)]
        self._keys = {name: Key(rng.randbytes(32)) for name in (*self._members, *self._guests)}
        self._network = Network(rng, faults.rates, self._tap)
        self._processes: dict[str, tuple[SimulatedLink, asyncio.Task[None]]] = {}
        self._connection: Connection | None = None
        self._broker: Broker | None = None
        self._is_complete = False

    async def play(self) -> None:
        async with asyncio.TaskGroup() as self._tasks:
            mischief = self._tasks.create_task(self._make_mischief())
            for name in self._guests:
                self._start(name)
            while not self._is_complete:
                with suppress(_Crash):
                    await self._launch()
                self._broker = None
                for name in self._members:
                    self._kill(name)
                await asyncio.sleep(self._rng.random() * _LONGEST_PAUSE_SECONDS)
            mischief.cancel()
            for name in self._guests:
                self._kill(name)

    def may_crash(self) -> None:
        if self._befalls("broker crashes", self._faults.crash):
            raise _Crash

    async def _launch(self) -> None:
        plan, tasks = self._plan, self._plan.tasks.tasks
        members = {name: self._keys[name].public for name in self._founders}
        started = plan.first_event(self.key.public, members)
        ledger = CheckedLedger(local_ledger(plan.settings, plan.rules.checked()).market)
        with closing(_Journal(self)) as journal:
            requester = Requester(tasks, plan.settings.blind, self.key, ledger, self._key_of)
            log, transport = json_log(io.StringIO()), SimulatedTransport(self._network)
            deps = BrokerDeps(self.key, journal, requester, self.folder.connection, log, self._observe, transport)
            self._members = list(self._founders)
            self._broker = Broker(started, deps, self._past(ledger))
            for name in self._members:
                self._start(name)
            await self._broker.serve(lambda: events.RunClosed(0.0, 0.0, 0.0, 0.0))
            self._is_complete = self._broker.is_over

    def _past(self, ledger: LocalLedger) -> Iterator[events.Event]:
        for event in (row.event() for row in chained_rows(self.folder.journal) if row.seq > 1):
            repeat_on(ledger, event)
            self._follow(event)
            yield event

    def _key_of(self, child: str) -> bytes:
        """A birth that a crash undid comes again, with the same key."""
        return self._keys.setdefault(child, Key(self._rng.randbytes(32))).public

    def _follow(self, event: events.Event) -> None:
        if isinstance(event, events.Born):
            self._members.append(event.agent)
        elif isinstance(event, events.Died) and event.agent in self._members:
            self._members.remove(event.agent)
            self._kill(event.agent)

    def _observe(self, durable: list[events.Event]) -> None:
        for event in durable:
            self._follow(event)
            if isinstance(event, events.Born):
                self._start(event.agent)

    def _start(self, name: str) -> None:
        link = SimulatedLink(self._network, name.encode())
        self._processes[name] = link, self._tasks.create_task(self._live(name, link))

    def _kill(self, name: str) -> None:
        if process := self._processes.pop(name, None):
            process[0].is_dead = True
            process[1].cancel()

    async def _live(self, name: str, link: SimulatedLink) -> None:
        key, is_member = self._keys[name], name in self._members
        solver = (Strategist if name in _STRATEGISTS else Guesser)(name, self._rng, self._faults.hang)
        launch = Launch(AgentSpec(name, upbringing="guesser", shadow=name == "guest-1"), "", "", None, is_member)
        while not self._connection:
            await asyncio.sleep(self._rng.random())
            with suppress(FileNotFoundError):
                self._connection = Connection.load(self.folder.connection)
        await asyncio.sleep(self._rng.random() * _LONGEST_PAUSE_SECONDS)
        session = Session(launch, [solver], solver.think, solver.call, lambda _: None)
        welcome, state_dir = self._connection.welcome(key.public, name), self.folder.state(name)
        try:
            # A guest's process, and so its solver, outlasts a stop.
            while not (await session.take_part(link, welcome, key, state_dir)).complete and not is_member:
                await asyncio.sleep(self._rng.random())
        except InputError:
            # A guest that could not pay is rightly refused when it comes back. Any other refusal is a fault.
            if not any(isinstance(event, events.Died) and event.agent == name for event in self.checker.durable):
                raise

    async def _make_mischief(self) -> None:
        rng, faults, cut = self._rng, self._faults, self._network.cut
        while True:
            await asyncio.sleep(2 * rng.random())
            name = rng.choice(list(self._keys))
            if self._broker and self._befalls("interrupts", faults.interrupt):
                self._broker.stop("interrupted")
            if self._broker and name in self._processes and self._befalls("agent crashes", faults.agent_crash):
                self._kill(name)
                if name in self._members:
                    self._broker.liveness.expect(name)
                self._start(name)
            if self._befalls("cuts", faults.cut):
                cut.add(name.encode())
                asyncio.get_running_loop().call_later(
                    rng.random() * _LONGEST_CUT_SECONDS, cut.discard, name.encode()
                )

    def _tap(self, route: bytes, frame: bytes) -> None:
        self.checker.tap(route, frame)
        if frame.startswith(self.key.public):
            self.may_crash()

    def _befalls(self, fault: str, chance: float) -> bool:
        self.happened[fault] += (befalls := self._rng.random() < chance)
        return befalls
