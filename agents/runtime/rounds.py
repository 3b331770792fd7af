"""An agent's part in a run: think, hire, commit and reveal, and help whoever hires it."""

import asyncio
import dataclasses
import math
from collections.abc import Awaitable, Callable
from contextlib import nullcontext
from dataclasses import dataclass, field
from threading import Event

from msgspec.structs import replace

from agents.packing import unpacked_puzzle
from agents.runtime import hiring
from agents.runtime.bidding import Bidder, Sealed
from agents.runtime.bus_client import BusClient
from agents.runtime.buying import Buying
from agents.runtime.near_signer import NearSigner
from agents.runtime.reports import Played, Reporter, Trouble
from agents.runtime.state_store import StateStore
from agents.runtime.turns import Turns
from agents.solver import Job, Solution, SubTask
from protocols.messages import (
    Ack,
    BidsClosed,
    Commit,
    Costs,
    HelpGiven,
    HelpWanted,
    Hire,
    Reveal,
    RoundOpened,
    RoundSettled,
    RunOver,
    added_costs,
    market_calls,
)
from protocols.signing import Key
from protocols.values import UNIT_BPS, Amount

# A strategy has so long for the last results, which is within the time that the broker waits for a farewell.
_LAST_RESULTS_SECONDS = 2.5


@dataclass
class _Round:
    opened: RoundOpened
    play: asyncio.Task[None] = field(init=False)
    closed: asyncio.Event = field(default_factory=asyncio.Event)
    help_given: asyncio.Future[bytes] = field(default_factory=asyncio.Future)
    # Its work for others, by hirer.
    hired_jobs: dict[str, asyncio.Task[None]] = field(default_factory=dict)
    bids: int = 0
    is_done: bool = False
    solution: Solution | None = None

    def cancel(self) -> None:
        for task in (self.play, *self.hired_jobs.values()):
            task.cancel()


@dataclass
class RoundHandler:
    """Its part of the run's `work` for a task is `budget_bps`, unless it is `buying` that in an auction."""

    bidder: Bidder
    key: Key
    bus: BusClient
    solve: Callable[[Job], Awaitable[Solution]]
    work: int
    budget_bps: int
    store: StateStore
    cpu_seconds: Callable[[], float]
    report: Reporter
    signer: NearSigner | None = None
    turns: Turns | None = None
    buying: Buying | None = None
    # The costs that no accepted message has carried. The agent reports them when it leaves.
    unreported_costs: Costs = field(default_factory=dict)
    _rounds: dict[int, _Round] = field(default_factory=dict)
    _last_round: float = math.inf
    _results: set[asyncio.Task[None]] = field(default_factory=set)

    async def take_part(self, joined: Ack) -> RunOver:
        """It may still hear of rounds that had settled when it joined, and of earlier stops."""
        name, last_opened = self.bidder.name, 0
        async with asyncio.TaskGroup() as plays:
            while True:
                news = await self.bus.announcements.get()
                if isinstance(news, RunOver):
                    if news.launch >= joined.launch:
                        break
                elif isinstance(news, RoundOpened):
                    last_opened = news.round
                    is_seated = name in news.seats or name in news.shadows
                    if is_seated and self.turns:
                        self.turns.open(news)
                    if is_seated and joined.settled < news.round <= self._last_round:
                        round_ = self._rounds[news.round] = _Round(news)
                        round_.play = plays.create_task(self._play(round_))
                elif isinstance(news, RoundSettled):
                    self.store.settle(news, last_opened)
                    self._forget(news)
                    if self.turns:
                        self._results.add(task := plays.create_task(self._tell(self.turns, news)))
                        task.add_done_callback(self._results.discard)
                elif news.round not in self._rounds:
                    continue
                elif isinstance(news, HelpWanted) and news.helper == name:
                    round_ = self._rounds[news.round]
                    round_.hired_jobs[news.hirer] = plays.create_task(self._help(round_.opened, news))
                elif isinstance(news, HelpGiven):
                    self._end_hire(self._rounds[news.round], news)
                elif isinstance(news, BidsClosed):
                    self._close(self._rounds[news.round], late=name in news.late)
            for round_ in self._rounds.values():
                round_.cancel()
            # If the run is to resume, the bids that were just cancelled must still come before these.
            if self._results and news.complete:
                await asyncio.wait(self._results, timeout=_LAST_RESULTS_SECONDS)
            for task in self._results:
                task.cancel()
        return news

    @property
    def unrevealed(self) -> list[int]:
        """The rounds in which it has a stake on a sealed bid."""
        staked = (each for each in self._rounds.values() if each.bids and self.bidder.name in each.opened.seats)
        return [each.opened.round for each in staked if not each.is_done]

    async def wind_down(self) -> None:
        """Begins no more rounds, and returns when its sealed bids are revealed. `take_part` must be running."""
        self._last_round = max(self.unrevealed, default=0)
        for round_ in self._rounds.values():
            if round_.opened.round > self._last_round:
                round_.cancel()
        if plays := [each.play for each in self._rounds.values()]:
            await asyncio.wait(plays)

    async def _play(self, round_: _Round) -> None:
        async with self.turns.lock if self.turns else nullcontext():
            sealed = await self._sealed(round_)
        round_.bids = len(sealed.commit.bids)
        refusal = await self._request(round_.opened, replace(sealed.commit, cpu_seconds=self.cpu_seconds()))
        if refusal:
            self.unreported_costs = added_costs(self.unreported_costs, sealed.commit.costs)
        elif round_.bids:
            await round_.closed.wait()
            refusal = await self._request(round_.opened, sealed.reveal)
        round_.is_done = True
        if refusal:
            self.report(Trouble(round_.opened.round, f"refused: {refusal}"))

    async def _request(self, opened: RoundOpened, request: Hire | Commit | Reveal) -> str:
        if self.signer and (calls := market_calls(request, opened.lots)):
            return await self.signer.request(request, calls)
        return await self.bus.request(request)

    async def _sealed(self, round_: _Round) -> Sealed:
        """An agent that was started again finds its bids here, and can still reveal them."""
        opened, name = round_.opened, self.bidder.name
        if kept := self.store.sealed(opened.round):
            return kept
        if self.turns and (kept := self.turns.sealed(opened.round)):
            self.store.keep(opened, kept, None)
            return kept
        helpers = tuple(other for other in opened.helpers if other != name) if name in opened.seats else ()
        job = Job(
            unpacked_puzzle(opened.puzzle),
            (opened.work or self.work) * opened.shares_bps.get(name, self.budget_bps) // UNIT_BPS,
            opened.held_out,
            helpers,
            self.store.take_lessons(opened.round),
            judges=tuple(opened.judges),
            memos=self.store.take_memos(opened.round),
            on_reloading=self._on_reloading(),
            context=self.turns.context(opened) if self.turns else {},
            round=opened.round,
        )
        if self.buying and name in opened.buyers:
            at_most = dataclasses.replace(job, work=opened.work or self.work)
            work, solution, sureness_bps = await self.buying.solve(opened, at_most)
            job = dataclasses.replace(job, work=work)
            self._own_up(opened, solution)
        else:
            solution, sureness_bps = await self._solve(opened, job), 0
        if solution.memo:
            self.store.note(opened.round, solution.memo)
        if solution.subtask and (finished := await self._hire(round_, job, solution.subtask)):
            solution = hiring.with_spending_of(solution, finished)
        sealed, round_.solution = self.bidder.seal(opened, solution, sureness_bps), solution
        if self.turns:
            self.turns.end_bid(sealed)
        # A strategy's pass is kept too, since asking it again would change its state.
        if sealed.commit.bids or self.turns or solution.trace:
            self.store.keep(opened, sealed, None if self.turns else solution)
        return sealed

    async def _hire(self, round_: _Round, job: Job, subtask: SubTask) -> Solution | None:
        """The solution with the helper's answer, or None if the first one stands."""
        opened, found = round_.opened, None
        if not (refusal := await self._request(opened, hiring.posting(opened, subtask))):
            found = hiring.received(await round_.help_given, self.key, len(opened.lots))
        elif self.turns:
            self.report(Trouble(opened.round, f"its hire was refused: {refusal}"))
        if subtask.finish:
            return subtask.finish(found) if found else None
        again = dataclasses.replace(job, helpers=(), abandoned=Event(), help=found or Solution.empty(job))
        return await self._solve(opened, again)

    async def _tell(self, turns: Turns, settled: RoundSettled) -> None:
        if solution := await turns.tell(settled, self._solve_watched):
            self.unreported_costs = added_costs(self.unreported_costs, solution.costs)

    async def _help(self, opened: RoundOpened, wanted: HelpWanted) -> None:
        job = hiring.hired_job(wanted, self.key, opened.held_out)
        if job and self.turns:
            job = dataclasses.replace(job, context={**self.turns.context(opened), "hirer": wanted.hirer})
        await self.bus.request(hiring.delivery(wanted, await self._solve_watched(opened, job) if job else None))

    async def _solve(self, opened: RoundOpened, job: Job) -> Solution:
        self._own_up(opened, solution := await self.solve(job))
        return solution

    async def _solve_watched(self, opened: RoundOpened, job: Job) -> Solution:
        """For a job that was made elsewhere, and so does not yet tell the broker of a reloading."""
        return await self._solve(opened, dataclasses.replace(job, on_reloading=self._on_reloading()))

    def _on_reloading(self) -> Callable[[bool], object]:
        soon = asyncio.get_running_loop().call_soon_threadsafe
        return lambda begins: soon(self.bus.tell_reloading, begins)

    def _own_up(self, opened: RoundOpened, solution: Solution) -> None:
        if solution.trouble:
            cause = "the solver failed on a held-out task" if opened.held_out else solution.trouble
            self.report(Trouble(opened.round, cause))

    def _end_hire(self, round_: _Round, given: HelpGiven) -> None:
        if given.hirer == self.bidder.name and not round_.help_given.done():
            round_.help_given.set_result(given.parcel)
        elif given.hirer in round_.hired_jobs:
            round_.hired_jobs.pop(given.hirer).cancel()

    def _close(self, round_: _Round, late: bool) -> None:
        round_.closed.set()
        if late:
            round_.play.cancel()
            round_.bids = 0
            if self.turns:
                self.turns.abandon_result()
            self.report(Trouble(round_.opened.round, "late: no answer by the run's --deadline, so work on it ends"))

    def _forget(self, settled: RoundSettled) -> None:
        """After a long cut, it has missed the end of some earlier rounds too."""
        for number in [number for number in self._rounds if number <= settled.round]:
            round_ = self._rounds.pop(number)
            round_.cancel()
            if number == settled.round and not round_.opened.held_out:
                earned = int(Amount.parse(settled.earnings.get(self.bidder.name, "0")))
                self.report(Played(settled.round, round_.bids, earned))
                if round_.solution and round_.solution.on_settled:
                    round_.solution.on_settled(settled, earned)
