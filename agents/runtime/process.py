"""The life of an agent process: get ready, find a run, and play in it."""

import asyncio
import signal
import time
from collections.abc import Callable, Coroutine
from contextlib import AbstractContextManager, ExitStack, closing, suppress
from dataclasses import dataclass
from pathlib import Path

from agents.learning.cache import cache_folder
from agents.runtime import reports
from agents.runtime.links import BrokerGoneError, LocalLink, RemoteLink
from agents.runtime.locks import alone_in
from agents.runtime.session import Session
from agents.runtime.solver_pool import SolverPool
from agents.solver import Solver
from agents.spec import Launch, read_invite
from dsl.inputs import InputError
from protocols.codec import MalformedError
from protocols.connection import Connection
from protocols.run_folder import RunFolder, agent_process
from protocols.signing import Key
from protocols.storage import make_folder

# How soon a run is noticed, against idle wake-ups. Not measured.
_LOOK_AGAIN_SECONDS = 0.05

MakeSolver = Callable[[Launch, reports.Reporter], Solver]


class StartAgain(BaseException):
    """The compiler keeps about 100 MB for good. A new process loads the kernels from the cache without that."""


def live(
    launch: Launch, report: reports.Reporter, start_log: Callable[[Path], None], make_solver: MakeSolver
) -> None:
    with ExitStack() as stack:
        solvers = [stack.enter_context(closing(make_solver(launch, report))) for _ in range(launch.spec.jobs)]
        if solvers[0].has_just_compiled and not launch.restarted:
            raise StartAgain
        pool = SolverPool(solvers)
        agent = _Agent(launch, Session(launch, solvers, pool.solve, pool.call, report), report, start_log)
        if launch.invite:
            _until_told_to_stop(agent.visit())
        else:
            agent.stay_near()


def await_connection(folder: RunFolder, report: reports.Reporter, dead: Connection | None = None) -> Connection:
    """`dead` is one that a killed broker left behind."""
    if dead or not (folder.connection.exists() or folder.is_over):
        report(reports.Waiting())
    while not folder.is_over:
        try:
            if (connection := Connection.load(folder.connection)) != dead:
                return connection
        except FileNotFoundError:
            dead = None
        except (MalformedError, OSError) as error:
            raise InputError(f"{folder.connection}: {error}") from None
        time.sleep(_LOOK_AGAIN_SECONDS)
    raise InputError(f"{folder.path}: this run is over")


@dataclass
class _Agent:
    launch: Launch
    session: Session
    report: reports.Reporter
    start_log: Callable[[Path], None]

    def stay_near(self) -> None:
        """One launch of one run on this machine."""
        folder, process = RunFolder(Path(self.launch.run_dir)), agent_process(self._name, self.launch.member)
        connection = await_connection(folder, self.report)
        with self._alone_in(state_dir := folder.state(process)) as self.session.on_leaving:
            self.start_log(folder.log(process))
            while True:
                try:
                    return _until_told_to_stop(self._take_part_nearby(connection, state_dir))
                except BrokerGoneError:
                    if self.session.has_joined or self.launch.member:
                        raise
                connection = await_connection(folder, self.report, dead=connection)

    async def visit(self) -> None:
        """Runs on another machine, until one is complete or, if it is to stay, for ever."""
        invite, ended = read_invite(Path(self.launch.invite)), b""
        with closing(RemoteLink(invite, lambda line: self.report(reports.Printed(line)))) as link:
            self.report(reports.Waiting())
            while not ended or self.launch.stays:
                if (welcome := await link.welcome()).run == ended:
                    continue
                state_dir = cache_folder("visits") / f"{welcome.run.hex()[:16]}-{self._name}"
                make_folder(state_dir, 0o700)
                with self._alone_in(state_dir) as self.session.on_leaving, suppress(BrokerGoneError):
                    self.start_log(state_dir / "log.jsonl")
                    if (await self.session.take_part(link, welcome, invite.key, state_dir)).complete:
                        ended = welcome.run
                if not ended or self.launch.stays:
                    self.report(reports.Waiting())

    @property
    def _name(self) -> str:
        return self.launch.spec.name

    def _alone_in(self, state_dir: Path) -> AbstractContextManager[Callable[[], object]]:
        # When a run resumes, a member's last process may still be on its way out.
        return alone_in(state_dir, f"the name {self._name} is taken", waits=self.launch.member)

    async def _take_part_nearby(self, connection: Connection, state_dir: Path) -> None:
        key = Key.kept_in(state_dir)
        with closing(LocalLink(connection)) as link:
            await self.session.take_part(link, connection.welcome(key.public), key, state_dir)


def _until_told_to_stop(work: Coroutine[None, None, None]) -> None:
    async def cancellable() -> None:
        task, loop = asyncio.create_task(work), asyncio.get_running_loop()
        # The loop's own handler would go with the loop, and the signal would then cut short the solvers' closing.
        signal.signal(signal.SIGTERM, lambda *_: loop.is_closed() or loop.call_soon_threadsafe(task.cancel))
        with suppress(asyncio.CancelledError):
            await task

    before = signal.getsignal(signal.SIGTERM)
    try:
        asyncio.run(cancellable())
    except BrokerGoneError:
        signal.signal(signal.SIGTERM, before)
        raise
