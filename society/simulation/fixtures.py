"""A simulated run's tasks and solvers.

A bid depends only on the puzzle and on what the solver was told.
"""

import asyncio
import hashlib
from collections.abc import Callable
from dataclasses import replace
from random import Random
from typing import TypeVar

import numpy as np

from agents.offers.purchase import PricingSolver, Purchase
from agents.offers.slices import Quote
from agents.solver import Candidate, Job, Solution, SubTask
from dsl.task import Puzzle, Task

T = TypeVar("T")

# A thought is well within a trial's deadline, and a hang can be well past it.
_LONGEST_THOUGHT_SECONDS = 0.5
_LONGEST_HANG_SECONDS = 40


def mirror_tasks(rng: Random, count: int) -> tuple[Task, ...]:
    def task(number: int) -> Task:
        cells = np.random.default_rng(rng.getrandbits(32)).integers(0, 10, (1 + rng.randint(1, 2), 2, 3), np.uint8)
        shown, *tests = cells
        return Task(
            f"mirror-{number}", Puzzle(((shown, shown[::-1]),), tuple(tests)), tuple(each[::-1] for each in tests)
        )

    return tuple(map(task, range(1, count + 1)))


class _Slices(Purchase):
    """Its quotes and confidences depend on the work in all, so a slice that is lost or spent twice changes them."""

    def __init__(self, name: str, job: Job, found: Solution) -> None:
        self._seed, self._found, self._bought = name.encode() + job.puzzle.inputs[0].tobytes(), found, 0

    def spend(self, work: int) -> Quote:
        self._bought += work
        rng = Random(self._seed + self._bought.to_bytes(8))
        wanted, chance = rng.choice((0, 1, 100_000, 500_000)), rng.random() ** 4
        return Quote(wanted, (chance, chance / 10, 0.0), rng.random())

    def solution(self) -> Solution:
        scale = 1 - Random(self._bought).random() / 10
        lots = self._found.candidates
        scaled = (tuple(replace(each, confidence=scale * each.confidence) for each in lot) for lot in lots)
        return replace(self._found, candidates=tuple(scaled), work=self._bought // 2)

    def close(self) -> None:
        pass


class Guesser(PricingSolver):
    """Is right, is wrong, passes or hires. `pace` decides only how long that takes, and whether it hangs."""

    def __init__(self, name: str, pace: Random, hang: float) -> None:
        self._hang = hang
        self._name = name
        self._pace = pace
        self.prices_work = name != "member-2"
        self.forget()

    def forget(self) -> None:
        self._lessons = 0
        self._seen: set[bytes] = set()

    async def think(self, job: Job) -> Solution:
        return await self.call(lambda: self.solve(job))

    def call(self, call: Callable[[], T]) -> asyncio.Future[T]:
        result, loop = call(), asyncio.get_running_loop()
        longest = _LONGEST_HANG_SECONDS if self._pace.random() < self._hang else _LONGEST_THOUGHT_SECONDS
        done: asyncio.Future[T] = loop.create_future()
        loop.call_later(
            self._pace.random() * longest, lambda: None if done.cancelled() else done.set_result(result)
        )
        return done

    def buy(self, job: Job) -> Purchase:
        return _Slices(self._name, job, self.solve(job))

    def solve(self, job: Job) -> Solution:
        first = job.puzzle.inputs[0].tobytes()
        rng, memo = Random(self._name.encode() + first), b"" if job.lessons is None else first
        self._lessons += len(job.lessons or ())
        self._seen.update(filter(None, (memo, *job.memos)))
        confidence = 0.9 * rng.random() + (min(0.1, self._lessons / 100 + len(self._seen) / 1000) if memo else 0)
        guesses = ((rng.choice((grid, grid[::-1])), rng.random() < 0.8) for grid in job.puzzle.test_inputs)
        own = tuple((Candidate(grid, confidence, "a guess"),) * bids for grid, bids in guesses)
        if job.helpers and rng.random() < 0.25:
            return Solution(
                own, subtask=SubTask(rng.choice(job.helpers), job.puzzle, 0, lambda found: found), memo=memo
            )
        return Solution(own, memo=memo)


class Strategist(Guesser):
    """Its bids depend on all that it was told, in order, so a turn that is lost or taken twice changes them."""

    has_strategy = True

    def forget(self) -> None:
        super().forget()
        self.state = b""

    def restore(self, state: bytes) -> None:
        self.state = state

    def solve(self, job: Job) -> Solution:
        if "hirer" in job.context:
            return super().solve(job)
        self.state = hashlib.sha256(self.state + repr((job.context, job.results)).encode()).digest()
        found = super().solve(replace(job, lessons=None, memos=()))
        scaled = (tuple(replace(each, confidence=self.state[0] / 255) for each in lot) for lot in found.candidates)
        return replace(found, candidates=tuple(scaled))
