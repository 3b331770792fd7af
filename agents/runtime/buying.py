"""An agent's part in one round's auction: spend a slice, offer for the next, and stop when none is sold to it.

Nothing is stored. The answer to an offer is all the work that the agent has bought in that round, so a process that
starts again spends its opening slice, repeats its first offer, and learns from the answer how far it had come.
"""

import traceback
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple, Protocol, TypeVar

from agents.offers.purchase import Buyer, Purchase
from agents.offers.slices import Quote
from agents.runtime.bus_client import BusClient
from agents.solver import Job, Solution
from protocols.messages import RoundOpened

T = TypeVar("T")


class InSolverThread(Protocol):
    """Calls are made in the order given, whether or not anything waits for them."""

    def __call__(self, call: Callable[[], T], /) -> Awaitable[T]: ...


class Bought(NamedTuple):
    work: int
    solution: Solution
    sureness_bps: int


class _Thinking:
    """All that happens in the solver's thread, in as few visits as can be. A failure ends the job with a pass."""

    def __init__(self, buyer: Buyer, job: Job) -> None:
        self.solution: Solution | None = None
        self._buyer, self._job = buyer, job
        self._purchase: Purchase | None = None

    def spend(self, work: int) -> Quote:
        try:
            self._purchase = self._purchase or self._buyer.buy(self._job)
            quote = self._purchase.spend(work)
        except Exception:
            self.solution, quote = Solution.empty(self._job, traceback.format_exc()), Quote(0, (), 0.0)
        if not quote.work:
            self.finish()
        return quote

    def finish(self) -> Solution:
        try:
            if not self.solution and self._purchase:
                self.solution = self._purchase.solution()
        except Exception:
            self.solution = Solution.empty(self._job, traceback.format_exc())
        self.close()
        return self.solution or Solution.empty(self._job)

    def close(self) -> None:
        purchase, self._purchase = self._purchase, None
        if purchase:
            purchase.close()


@dataclass(frozen=True)
class Buying:
    buyer: Buyer
    in_solver_thread: InSolverThread
    bus: BusClient

    async def solve(self, opened: RoundOpened, job: Job) -> Bought:
        """Cancelling this abandons the job."""
        thinking, spent, bought = _Thinking(self.buyer, job), 0, opened.opening_work
        try:
            while bought > spent:
                quote, spent = await self.in_solver_thread(partial(thinking.spend, bought - spent)), bought
                if quote.work:
                    bought = (await self.bus.ask(quote.offer(opened.round, spent))).bought
            solution = thinking.solution or await self.in_solver_thread(thinking.finish)
            return Bought(spent, solution, quote.sureness_bps)
        finally:
            job.abandoned.set()
            if not thinking.solution:
                self.in_solver_thread(thinking.close)
