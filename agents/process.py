"""The life of an agent process: get ready, find the run, join it, take part and leave."""

import asyncio
import fcntl
import os
import signal
import time
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from functools import partial
from pathlib import Path

from agents import reports, usage
from agents.bidding import Bidder
from agents.bus_client import BusClient
from agents.endorser import Endorser
from agents.library import EMPTY_LIBRARY, Library
from agents.outside.command import CommandSolver, python_solver
from agents.outside.submission import SubmissionSolver
from agents.participant import Participant
from agents.raising import solver_for
from agents.solver import Solver
from agents.spec import Launch
from agents.upbringing import DEFAULT_PRICE_BPS, described
from agents.workshop import Workshop
from chain.rules import RULES
from dsl.inputs import InputError
from protocols.codec import MalformedError
from protocols.connection import Connection, admission
from protocols.messages import Join, Leave
from protocols.run_folder import RunFolder, agent_process
from protocols.signing import Key
from protocols.values import UNIT_BPS, clip

_LEAVE_SECONDS = 1.0
_LOOK_AGAIN_SECONDS = 0.05

Reporter = Callable[[reports.Report], None]
MakeSolver = Callable[[Launch, Reporter], Solver]


class StartAgain(BaseException):
    """The compiler keeps about 100 MB for good. A new process loads the kernels from the cache without that."""


def live(launch: Launch, report: Reporter, start_log: Callable[[Path], None], make_solver: MakeSolver) -> None:
    spec, folder = launch.spec, RunFolder(Path(launch.run_dir))
    with ExitStack() as stack:
        solvers = [stack.enter_context(closing(make_solver(launch, report))) for _ in range(spec.jobs)]
        if solvers[0].has_just_compiled and not launch.restarted:
            raise StartAgain
        connection = await_connection(folder, report)
        process = agent_process(spec.name, launch.member)
        state_dir = folder.state(process)
        try:
            # When a run resumes, a member's last process may still be on its way out.
            mode = fcntl.LOCK_EX | (0 if launch.member else fcntl.LOCK_NB)
            fcntl.flock(stack.enter_context((state_dir / "lock").open("w")), mode)
        except BlockingIOError:
            raise InputError(f"the name {spec.name} is taken") from None
        start_log(folder.log(process))
        asyncio.run(_take_part(launch, connection, state_dir, solvers, report))


def own_solver(launch: Launch, report: Reporter) -> Solver:
    def show_line(line: str) -> None:
        report(reports.Printed(line))

    spec = launch.spec
    if launch.upbringing:
        given = RunFolder(Path(launch.run_dir)).first_skills
        library = Library.read(given) if launch.member and given.exists() else EMPTY_LIBRARY
        return solver_for(launch.upbringing, lambda *step: report(reports.Progress(*step)), library)
    if spec.submission:
        return SubmissionSolver(Path(spec.submission), spec.tasks)
    if spec.solver:
        return python_solver(spec.python, *spec.solver_parts, spec.description, show_line)
    return CommandSolver(spec.command, spec.description, show_line)


def await_connection(folder: RunFolder, report: Reporter) -> Connection:
    if not folder.connection.exists() and not folder.summary.exists():
        report(reports.Waiting())
    while not folder.summary.exists():
        try:
            return Connection.load(folder.connection)
        except FileNotFoundError:
            time.sleep(_LOOK_AGAIN_SECONDS)
        except (MalformedError, OSError) as error:
            raise InputError(f"{folder.connection}: {error}") from None
    raise InputError(f"{folder.path}: this run is over")


async def _take_part(
    launch: Launch, connection: Connection, state_dir: Path, solvers: list[Solver], report: Reporter
) -> None:
    spec, key = launch.spec, Key.kept_in(state_dir)
    total_cpu_seconds = partial(usage.cpu_seconds, with_children=bool(spec.solver or spec.exec or spec.society))
    startup = total_cpu_seconds()
    price_bps = launch.upbringing.price_bps if launch.upbringing else DEFAULT_PRICE_BPS
    bidder = Bidder(spec.name, connection.market, RULES[connection.rules], price_bps)
    proof = admission(connection.token, key.public)
    about = (clip(spec.description), solvers[0].parameters, os.getpid(), startup, solvers[0].helps)
    chain_key = Key.kept_in(state_dir / "near") if connection.chain == "near" and not spec.shadow else None
    raised = clip(described(launch.upbringing)) if launch.upbringing else ""
    join = Join(
        spec.name,
        proof,
        spec.shadow,
        *about,
        chain_key.public if chain_key else None,
        spec.payout,
        raised,
        solvers[0].judges,
    )

    def cpu_seconds() -> float:
        return max(0.0, total_cpu_seconds() - startup)

    async def join_and_play(bus: BusClient) -> None:
        if refusal := await bus.join(join):
            raise InputError(refusal)
        report(reports.Joined())
        work = connection.work * launch.budget_bps // UNIT_BPS
        endorser = Endorser(bus, chain_key, spec.name, connection.market) if chain_key else None
        participant = Participant(
            bidder, key, bus, Workshop(solvers), work, state_dir, cpu_seconds, report, endorser
        )
        try:
            await participant.take_part()
        finally:
            bus.stop_polling()
            with suppress(TimeoutError):
                leave = Leave(cpu_seconds(), usage.peak_memory_bytes(), sum(solver.grids for solver in solvers))
                await asyncio.wait_for(bus.request(leave), _LEAVE_SECONDS)

    with closing(BusClient(connection, key)) as bus:
        serving, playing = asyncio.create_task(bus.serve()), asyncio.create_task(join_and_play(bus))
        # The loop's own handler would go with the loop, and the signal would then cut short the solvers' closing.
        loop = asyncio.get_running_loop()
        signal.signal(signal.SIGTERM, lambda *_: loop.is_closed() or loop.call_soon_threadsafe(playing.cancel))
        await asyncio.wait([serving, playing], return_when=asyncio.FIRST_COMPLETED)
        for task in (serving, playing):
            task.cancel()
        for ending in await asyncio.gather(serving, playing, return_exceptions=True):
            if isinstance(ending, Exception):
                raise ending
