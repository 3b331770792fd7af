"""An agent's part in a run: think, commit and reveal, for each round in which it has a seat."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from agents.bidding import Bidder, Sealed
from agents.bus_client import BusClient
from agents.reports import Played, Report, Trouble
from agents.solver import Job
from agents.workshop import Workshop
from dsl.grid import Grid
from dsl.task import Puzzle
from protocols.codec import from_msgpack, to_msgpack
from protocols.grids import PackedGrid, PackedPuzzle
from protocols.messages import BidsClosed, RoundOpened, RoundSettled, RunOver
from protocols.storage import write_atomically


@dataclass
class _Round:
    opened: RoundOpened
    play: asyncio.Task[None] = field(init=False)
    closed: asyncio.Event = field(default_factory=asyncio.Event)
    bids: int = 0


@dataclass
class Participant:
    bidder: Bidder
    bus: BusClient
    workshop: Workshop
    work: int
    state_dir: Path
    cpu_seconds: Callable[[], float]
    report: Callable[[Report], None]
    _rounds: dict[int, _Round] = field(default_factory=dict)

    async def take_part(self) -> None:
        """Returns when the run is over."""
        name = self.bidder.name
        async with asyncio.TaskGroup() as plays:
            while not isinstance(news := await self.bus.announcements.get(), RunOver):
                if isinstance(news, RoundOpened) and name in (*news.seats, *news.shadows):
                    round_ = self._rounds[news.round] = _Round(news)
                    round_.play = plays.create_task(self._play(round_))
                elif isinstance(news, BidsClosed) and news.round in self._rounds:
                    self._close(self._rounds[news.round], late=name in news.late)
                elif isinstance(news, RoundSettled) and news.round in self._rounds:
                    self._forget(self._rounds.pop(news.round), news)
            for round_ in self._rounds.values():
                round_.play.cancel()

    async def _play(self, round_: _Round) -> None:
        sealed = await self._sealed(round_.opened)
        round_.bids = len(sealed.commit.bids)
        refusal = await self.bus.request(replace(sealed.commit, cpu_seconds=self.cpu_seconds()))
        if round_.bids and not refusal:
            await round_.closed.wait()
            refusal = await self.bus.request(sealed.reveal)
        if refusal:
            self.report(Trouble(round_.opened.round, f"refused: {refusal}"))

    async def _sealed(self, opened: RoundOpened) -> Sealed:
        """An agent that was started again finds its bids here, and can still reveal them."""
        path = self._sealed_path(opened.round)
        if path.exists():
            return from_msgpack(path.read_bytes(), Sealed)
        solution = await self.workshop.solve(Job(_unpacked(opened.puzzle), self.work, opened.held_out))
        if solution.trouble:
            cause = "the solver failed on a held-out task" if opened.held_out else solution.trouble
            self.report(Trouble(opened.round, cause))
        sealed = self.bidder.seal(opened, solution)
        if sealed.commit.bids:
            write_atomically(path, to_msgpack(sealed), private=True)
        return sealed

    def _close(self, round_: _Round, late: bool) -> None:
        round_.closed.set()
        if late:
            round_.play.cancel()
            self.report(Trouble(round_.opened.round, "late: no answer by the run's --deadline, so work on it ends"))

    def _forget(self, round_: _Round, settled: RoundSettled) -> None:
        round_.play.cancel()
        self._sealed_path(settled.round).unlink(missing_ok=True)
        if not round_.opened.held_out:
            self.report(Played(settled.round, round_.bids, int(settled.earnings.get(self.bidder.name, 0))))

    def _sealed_path(self, round_number: int) -> Path:
        return self.state_dir / f"round-{round_number}.sealed"


def _unpacked(puzzle: PackedPuzzle) -> Puzzle:
    def grid(packed: PackedGrid) -> Grid:
        return np.frombuffer(packed.cells, np.uint8).reshape(packed.shape).copy()

    pairs = tuple((grid(before), grid(after)) for before, after in puzzle.demonstrations)
    return Puzzle(pairs, tuple(map(grid, puzzle.test_inputs)))
