"""Where an agent thinks: threads apart from the loop that serves its sockets."""

import asyncio
import traceback
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from queue import SimpleQueue
from typing import TypeVar

from agents.solver import Job, Solution, Solver

T = TypeVar("T")


class SolverPool:
    """Jobs start in the order given, one for each solver at a time."""

    def __init__(self, solvers: Sequence[Solver]) -> None:
        self._threads = ThreadPoolExecutor(len(solvers))
        self._is_instant = solvers[0].is_instant
        self._idle: SimpleQueue[Solver] = SimpleQueue()
        for solver in solvers:
            self._idle.put(solver)

    async def solve(self, job: Job) -> Solution:
        """Cancelling this abandons the job."""
        if self._is_instant:
            return self._solve(job)
        try:
            return await asyncio.get_running_loop().run_in_executor(self._threads, self._solve, job)
        finally:
            job.abandoned.set()

    def call(self, call: Callable[[], T]) -> asyncio.Future[T]:
        """It takes its turn among the jobs, but holds no solver. So several solvers must allow calls at once."""
        return asyncio.get_running_loop().run_in_executor(self._threads, call)

    def _solve(self, job: Job) -> Solution:
        solver = self._idle.get()
        try:
            return solver.solve(job)
        except Exception:
            return Solution.empty(job, traceback.format_exc())
        finally:
            self._idle.put(solver)
