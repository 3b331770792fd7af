"""A simulated run's tasks and solvers.

A bid depends only on the puzzle and on what the solver was told.
"""

import asyncio
import hashlib
from dataclasses import replace
from random import Random

import numpy as np

from agents.solver import Candidate, Job, Solution, Solver, SubTask
from dsl.task import Puzzle, Task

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


class Guesser(Solver):
    """Is right, is wrong, passes or hires. `pace` decides only how long that takes, and whether it hangs."""

    def __init__(self, name: str, pace: Random, hang: float) -> None:
        self._hang = hang
        self._name = name
        self._pace = pace
        self.forget()

    def forget(self) -> None:
        self._lessons = 0
        self._seen: set[bytes] = set()

    async def think(self, job: Job) -> Solution:
        solution = self.solve(job)
        longest = _LONGEST_HANG_SECONDS if self._pace.random() < self._hang else _LONGEST_THOUGHT_SECONDS
        await asyncio.sleep(self._pace.random() * longest)
        return solution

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
