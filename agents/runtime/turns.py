"""The turns of a solver with a strategy, which has a past, so that a run with one can be repeated and resumed.

A turn is a round's bid, with any hire, or a round's result. Turns are taken one at a time in the order of the
broker's announcements, and that order does not depend on timing. After each, the solver's state is saved together
with the bid that it made. A process that starts again hears the recent announcements again, and skips the turns
that were taken.
"""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

from msgspec.structs import replace

from agents.packing import tasks_of, unpacked_puzzle
from agents.runtime.bidding import Sealed
from agents.solver import Job, Solution, Solver
from protocols.calls import Bid
from protocols.codec import MalformedError, from_msgpack, to_msgpack
from protocols.connection import Terms
from protocols.grids import PackedGrid
from protocols.messages import LotResult, RoundOpened, RoundSettled
from protocols.storage import write_atomically
from protocols.values import UNIT_BPS, Record

_UNTOLD = LotResult({}, (), {}, {})


class _Checkpoint(Record, frozen=True):
    """`last_result` is the last round whose result the state has taken in."""

    version: Literal[1] = 1
    state: bytes = b""
    last_result: int = 0
    last_bid: Sealed | None = None


class Turns:
    """Whoever holds `lock` has the turn.

    With several copies of the solver, which then has no past, bids share it.
    """

    def __init__(self, solvers: Sequence[Solver], name: str, terms: Terms, seed: int, folder: Path) -> None:
        self.lock = asyncio.Semaphore(len(solvers))
        self._solver, self._name, self._terms, self._seed = solvers[0], name, terms, seed
        self._path = folder / "strategy"
        self._checkpoint = _Checkpoint()
        # Only a power cut damages it, and then only if it holds no state.
        with suppress(FileNotFoundError, MalformedError):
            self._checkpoint = from_msgpack(self._path.read_bytes(), _Checkpoint)
        self._solver.restore(self._checkpoint.state)
        self._unsettled: dict[int, RoundOpened] = {}
        self._taking_result: asyncio.Task[Any] | None = None

    def open(self, opened: RoundOpened) -> None:
        if opened.round > self._checkpoint.last_result:
            self._unsettled[opened.round] = opened

    def context(self, opened: RoundOpened) -> dict[str, Any]:
        terms = self._terms
        return {
            "name": self._name,
            "round": opened.round,
            "held_out": opened.held_out,
            "bounty": int(opened.bounty),
            "rules": terms.rules_name or terms.rules,
            "rules_parameters": terms.rules_parameters,
            "balance": int(opened.balances.get(self._name, 0)),
            "reputation": opened.seats.get(self._name, 0),
            "seats": opened.seats,
            "seed": self._seed,
        }

    def sealed(self, number: int) -> Sealed | None:
        """The last bid, which a crash may have kept from being stored anywhere else."""
        last = self._checkpoint.last_bid
        return last if last and last.commit.round == number else None

    def end_bid(self, sealed: Sealed) -> None:
        self._save(last_bid=sealed)

    async def tell(
        self, settled: RoundSettled, solve: Callable[[RoundOpened, Job], Awaitable[Solution]]
    ) -> Solution | None:
        """Takes the turn for a round's result, if the agent had a seat in it."""
        if not (opened := self._unsettled.pop(settled.round, None)):
            return None
        puzzle = unpacked_puzzle(opened.puzzle)
        lots = zip(tasks_of(puzzle), settled.results or (None,) * len(opened.lots), settled.answers, strict=True)
        results = tuple(self._result(opened, test, *lot) for test, lot in enumerate(lots, 1))
        async with self.lock:
            self._taking_result = asyncio.current_task()
            try:
                solution = await solve(opened, Job(puzzle, 0, opened.held_out, results=results))
            finally:
                self._taking_result = None
            self._save(last_result=settled.round)
            return solution

    def abandon_result(self) -> None:
        """A result that is still being taken in has made a bid late."""
        if self._taking_result:
            self._taking_result.cancel()

    def _result(
        self,
        opened: RoundOpened,
        test: int,
        task: dict[str, Any],
        result: LotResult | None,
        answer: PackedGrid | None,
    ) -> dict[str, Any]:
        told, answer = (result, answer) if result else (_UNTOLD, None)
        return {
            "round": opened.round,
            "test": test,
            "task": task,
            "answer": answer.rows() if answer else None,
            "attempts": [grid.rows() for grid in told.attempts],
            "earned": int(told.earnings.get(self._name, 0)),
            "reputation": told.reputations.get(self._name, opened.seats.get(self._name, 0)),
            "bids": [_bid(agent, bid, answer, told) for agent, bid in told.bids.items()],
        }

    def _save(self, **changes: Any) -> None:
        self._checkpoint = saved = replace(self._checkpoint, state=self._solver.state, **changes)
        write_atomically(self._path, to_msgpack(saved), private=True, durable=bool(saved.state))


def _bid(agent: str, bid: Bid, answer: PackedGrid | None, result: LotResult) -> dict[str, Any]:
    return {
        "agent": agent,
        "guesses": [
            {"grid": each.grid.rows(), "confidence": each.confidence_bps / UNIT_BPS} for each in bid.guesses
        ],
        "price": int(bid.price),
        "right": any(each.grid == answer for each in bid.guesses),
        "earned": int(result.earnings.get(agent, 0)),
    }
