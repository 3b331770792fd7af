"""An agent's part in a run: think, hire, commit and reveal, and help whoever hires it."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from msgspec.structs import replace

from agents import hiring
from agents.bidding import Bidder, Sealed
from agents.bus_client import BusClient
from agents.endorser import Endorser
from agents.packing import unpacked_grid, unpacked_puzzle
from agents.reports import Played, Report, Trouble
from agents.solver import Job, Lesson, Solution
from agents.workshop import Workshop
from protocols.codec import from_msgpack, to_msgpack
from protocols.messages import (
    BidsClosed,
    Commit,
    HelpGiven,
    HelpWanted,
    Hire,
    Reveal,
    RoundOpened,
    RoundSettled,
    RunOver,
    market_calls,
)
from protocols.signing import Key
from protocols.storage import write_atomically


@dataclass
class _Round:
    opened: RoundOpened
    lessons: tuple[Lesson, ...]
    play: asyncio.Task[None] = field(init=False)
    closed: asyncio.Event = field(default_factory=asyncio.Event)
    help_given: asyncio.Future[bytes] = field(default_factory=asyncio.Future)
    # Its work for others, by hirer.
    errands: dict[str, asyncio.Task[None]] = field(default_factory=dict)
    bids: int = 0
    solution: Solution | None = None

    def cancel(self) -> None:
        for task in (self.play, *self.errands.values()):
            task.cancel()


@dataclass
class Participant:
    bidder: Bidder
    key: Key
    bus: BusClient
    workshop: Workshop
    work: int
    state_dir: Path
    cpu_seconds: Callable[[], float]
    report: Callable[[Report], None]
    endorser: Endorser | None = None
    _rounds: dict[int, _Round] = field(default_factory=dict)
    _lessons: list[Lesson] = field(default_factory=list)

    async def take_part(self) -> None:
        """Returns when the run is over."""
        name = self.bidder.name
        async with asyncio.TaskGroup() as plays:
            while not isinstance(news := await self.bus.announcements.get(), RunOver):
                if isinstance(news, RoundOpened) and name in (*news.seats, *news.shadows):
                    round_ = self._rounds[news.round] = _Round(news, tuple(self._lessons))
                    self._lessons.clear()
                    round_.play = plays.create_task(self._play(round_))
                elif news.round not in self._rounds:
                    continue
                elif isinstance(news, HelpWanted) and news.helper == name:
                    round_ = self._rounds[news.round]
                    round_.errands[news.hirer] = plays.create_task(self._help(round_.opened, news))
                elif isinstance(news, HelpGiven):
                    self._end_hire(self._rounds[news.round], news)
                elif isinstance(news, BidsClosed):
                    self._close(self._rounds[news.round], late=name in news.late)
                elif isinstance(news, RoundSettled):
                    self._forget(self._rounds.pop(news.round), news)
            for round_ in self._rounds.values():
                round_.cancel()

    async def _play(self, round_: _Round) -> None:
        sealed = await self._sealed(round_)
        round_.bids = len(sealed.commit.bids)
        refusal = await self._request(round_.opened, replace(sealed.commit, cpu_seconds=self.cpu_seconds()))
        if round_.bids and not refusal:
            await round_.closed.wait()
            refusal = await self._request(round_.opened, sealed.reveal)
        if refusal:
            self.report(Trouble(round_.opened.round, f"refused: {refusal}"))

    async def _request(self, opened: RoundOpened, request: Hire | Commit | Reveal) -> str:
        if self.endorser and (calls := market_calls(request, opened.lots)):
            return await self.endorser.request(request, calls)
        return await self.bus.request(request)

    async def _sealed(self, round_: _Round) -> Sealed:
        """An agent that was started again finds its bids here, and can still reveal them."""
        opened, path = round_.opened, self._sealed_path(round_.opened.round)
        if path.exists():
            return from_msgpack(path.read_bytes(), Sealed)
        helpers = tuple(
            name for name in opened.helpers if name != self.bidder.name and self.bidder.name in opened.seats
        )
        job = Job(
            unpacked_puzzle(opened.puzzle),
            self.work,
            opened.held_out,
            helpers,
            round_.lessons,
            judges=tuple(opened.judges),
        )
        solution = await self._solve(opened, job)
        if solution.subtask and not await self._request(opened, hiring.posting(opened, solution.subtask)):
            found = hiring.received(await round_.help_given, self.key, len(opened.lots))
            solution = solution.subtask.finish(found) if found else solution
        sealed, round_.solution = self.bidder.seal(opened, solution), solution
        if sealed.commit.bids:
            write_atomically(path, to_msgpack(sealed), private=True)
        return sealed

    async def _help(self, opened: RoundOpened, wanted: HelpWanted) -> None:
        job = hiring.errand(wanted, self.key, opened.held_out)
        await self.bus.request(hiring.delivery(wanted, await self._solve(opened, job) if job else None))

    async def _solve(self, opened: RoundOpened, job: Job) -> Solution:
        solution = await self.workshop.solve(job)
        if solution.trouble:
            cause = "the solver failed on a held-out task" if opened.held_out else solution.trouble
            self.report(Trouble(opened.round, cause))
        return solution

    def _end_hire(self, round_: _Round, given: HelpGiven) -> None:
        if given.hirer == self.bidder.name and not round_.help_given.done():
            round_.help_given.set_result(given.parcel)
        elif given.hirer in round_.errands:
            round_.errands.pop(given.hirer).cancel()

    def _close(self, round_: _Round, late: bool) -> None:
        round_.closed.set()
        if late:
            round_.play.cancel()
            self.report(Trouble(round_.opened.round, "late: no answer by the run's --deadline, so work on it ends"))

    def _forget(self, round_: _Round, settled: RoundSettled) -> None:
        round_.cancel()
        self._sealed_path(settled.round).unlink(missing_ok=True)
        if round_.opened.learn and round_.solution:
            answers = tuple(None if answer is None else unpacked_grid(answer) for answer in settled.answers)
            self._lessons.append(Lesson(unpacked_puzzle(round_.opened.puzzle), round_.solution, answers))
        if not round_.opened.held_out:
            earned = int(settled.earnings.get(self.bidder.name, 0))
            self.report(Played(settled.round, round_.bids, earned))
            if round_.solution and round_.solution.on_settled:
                round_.solution.on_settled(settled, earned)

    def _sealed_path(self, round_number: int) -> Path:
        return self.state_dir / f"round-{round_number}.sealed"
