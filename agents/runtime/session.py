"""One stay in one run, over any link: join, take part and leave."""

import asyncio
import os
from collections.abc import Awaitable, Callable, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path

from agents.offers.buyers import buyer_for
from agents.runtime import reports, usage
from agents.runtime.bidding import Bidder
from agents.runtime.bus_client import BusClient
from agents.runtime.buying import Buying, InSolverThread
from agents.runtime.links import Link
from agents.runtime.near_signer import NearSigner
from agents.runtime.rounds import RoundHandler
from agents.runtime.state_store import StateStore
from agents.runtime.turns import Turns
from agents.solver import Job, Solution, Solver
from agents.spec import WIND_DOWN_SECONDS, Launch
from agents.upbringing import DEFAULT_PRICE_BPS, described
from chain.rules import RULES
from dsl.inputs import InputError
from protocols.connection import Welcome
from protocols.messages import RUN_IS_OVER, Join, Leave, RunOver
from protocols.signing import Key
from protocols.values import UNIT_BPS, clip

# Getting the last usage figures through, against a slow exit. Not measured.
_LEAVE_SECONDS = 1.0


@dataclass
class Session:
    """Only one that is given `on_leaving` takes its leave when it is cancelled. Any other just stops."""

    launch: Launch
    solvers: Sequence[Solver]
    solve: Callable[[Job], Awaitable[Solution]]
    in_solver_thread: InSolverThread
    report: reports.Reporter
    has_joined: bool = False
    on_leaving: Callable[[], object] | None = None

    async def take_part(self, link: Link, welcome: Welcome, key: Key, state_dir: Path) -> RunOver:
        bus = BusClient(link, welcome.run, key)
        serving = asyncio.create_task(bus.serve())
        playing = asyncio.create_task(self._play(bus, welcome, key, state_dir))
        try:
            await asyncio.wait([serving, playing], return_when=asyncio.FIRST_COMPLETED)
        except asyncio.CancelledError:
            # It can still say farewell.
            playing.cancel()
            await asyncio.wait([playing])
            raise
        finally:
            is_cut_off = serving.done()
            serving.cancel()
            playing.cancel()
            # Neither may outlast the link.
            await asyncio.wait([serving, playing])
        return await (serving if is_cut_off else playing)

    async def _play(self, bus: BusClient, welcome: Welcome, key: Key, state_dir: Path) -> RunOver:
        """An agent that crashes does not leave, nor does a member that is stopped: each keeps its seats."""
        launch, startup = self.launch, self._cpu_seconds()
        chain_key = Key.kept_in(state_dir / "near") if welcome.chain == "near" and not launch.spec.shadow else None
        buyer = buyer_for(launch, self.solvers[0]) if welcome.allocation == "auction" else None
        ack = await bus.join(self._join(welcome, chain_key, startup, offers=bool(buyer)))
        if ack.refusal == RUN_IS_OVER:
            return RunOver(complete=False)
        if ack.refusal:
            raise InputError(ack.refusal)
        # The store gives the whole run's lessons again, and another run's must not count.
        for solver in self.solvers if self.has_joined else ():
            solver.forget()
        self.has_joined = True
        self.report(reports.Joined())

        def cpu_seconds() -> float:
            return max(0.0, self._cpu_seconds() - startup)

        price_bps = launch.upbringing["price_bps"] if launch.upbringing else DEFAULT_PRICE_BPS
        bidder = Bidder(self.launch.spec.name, welcome.market, RULES[welcome.rules], price_bps)
        signer = NearSigner(bus, chain_key, self.launch.spec.name, welcome.market) if chain_key else None
        with closing(StateStore(state_dir)) as store:
            has_strategy = self.solvers[0].has_strategy
            turns = Turns(self.solvers, launch.spec.name, welcome, ack.seed, state_dir) if has_strategy else None
            # A strategy with no share gets the whole budget, as an attached agent does, to spend on a helper.
            budget = (welcome.work, launch.budget_bps or UNIT_BPS * has_strategy)
            buying = Buying(buyer, self.in_solver_thread, bus) if buyer else None
            handler = RoundHandler(
                bidder, key, bus, self.solve, *budget, store, cpu_seconds, self.report, signer, turns, buying
            )
            playing = asyncio.create_task(handler.take_part(ack))
            try:
                over = await asyncio.shield(playing)
            except asyncio.CancelledError:
                if self.on_leaving and not launch.member and bus.is_served:
                    self.on_leaving()
                    if await self._wind_down(handler):
                        await self._leave(bus, handler, farewell=False)
                raise
            finally:
                playing.cancel()
                await asyncio.wait([playing])
        await self._leave(bus, handler, farewell=True)
        return over

    async def _wind_down(self, handler: RoundHandler) -> bool:
        """Whether it may leave. With bids to reveal it does not, so that rounds wait a little for its return."""
        with suppress(TimeoutError):
            await asyncio.wait_for(handler.wind_down(), WIND_DOWN_SECONDS)
        if handler.unrevealed:
            self.report(reports.Unrevealed(tuple(handler.unrevealed)))
        return not handler.unrevealed

    def _join(self, welcome: Welcome, chain_key: Key | None, startup_cpu_seconds: float, offers: bool) -> Join:
        spec, upbringing, solver = self.launch.spec, self.launch.upbringing, self.solvers[0]
        plugins = [(plugin.name, plugin.sha256) for plugin in self.launch.plugins]
        return Join(
            name=spec.name,
            admission=welcome.admission,
            shadow=spec.shadow,
            description=clip(spec.description),
            parameters=solver.parameters,
            pid=os.getpid(),
            startup_cpu_seconds=startup_cpu_seconds,
            helps=solver.helps,
            chain_key=chain_key.public if chain_key else None,
            payout=spec.payout,
            upbringing=clip(described(upbringing, plugins)) if upbringing and spec.upbringing else "",
            judges=solver.judges,
            follows=solver.has_strategy,
            offers=offers,
        )

    async def _leave(self, bus: BusClient, handler: RoundHandler, farewell: bool) -> None:
        bus.stop_polling()
        grids = sum(solver.grids for solver in self.solvers)
        leave = Leave(handler.cpu_seconds(), usage.peak_memory_bytes(), grids, farewell, handler.unreported_costs)
        with suppress(TimeoutError):
            await asyncio.wait_for(bus.request(leave), _LEAVE_SECONDS)

    def _cpu_seconds(self) -> float:
        spec = self.launch.spec
        here = usage.cpu_seconds(with_children=bool(spec.solver or spec.exec or spec.society))
        return here + sum(solver.cpu_seconds_elsewhere for solver in self.solvers)
