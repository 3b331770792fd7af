"""A strategy's `work_offer`: it is called after each slice that it has bought, and prices the next."""

from collections.abc import Callable
from dataclasses import replace
from typing import Annotated, Any

from msgspec import Meta, Struct

from agents.offers.purchase import Purchase
from agents.offers.slices import Quote, next_slice
from agents.outside.replies import SolverError, as_guesses
from agents.packing import tasks_of
from agents.solver import Job, Solution, Solver
from agents.upbringing import Chance
from dsl.inputs import InputError, checked
from protocols.prices import SURENESS_LEVELS_BPS
from protocols.values import UNIT_BPS, clip


class _Offer(Struct, forbid_unknown_fields=True):
    """Without a `chance` it wants no more. One chance is for a task that no other agent is sure of."""

    chance: Chance | Annotated[list[Chance], Meta(min_length=1, max_length=len(SURENESS_LEVELS_BPS))] | None = None
    work: Annotated[int, Meta(ge=1, le=2**53)] | None = None
    sureness: Chance = 0.0

    def quote(self, bought: int) -> Quote:
        if self.chance is None:
            return Quote(0, (), self.sureness)
        if isinstance(chances := self.chance, float):
            chances = [chances * (1 - level / UNIT_BPS) for level in SURENESS_LEVELS_BPS]
        return Quote(self.work or next_slice(bought), tuple(chances), self.sureness)


class StrategyPurchase(Purchase):
    """`ask` sends the strategy a request. `bid` is given the job, with the work bought, and the mind's solution."""

    def __init__(
        self,
        job: Job,
        mind: Solver | None,
        ask: Callable[[dict[str, Any], Job], Any],
        bid: Callable[[Job, Solution], Solution],
    ) -> None:
        self._job, self._mind, self._ask, self._bid = job, mind, ask, bid
        self._effort = mind and mind.begin(Job(job.puzzle, job.work, job.held_out, abandoned=job.abandoned))
        self._bought = 0
        self._found = Solution.empty(job)
        self._trouble = ""

    def spend(self, work: int) -> Quote:
        job, effort = self._job, self._effort
        self._bought += work
        if effort:
            effort.advance(work)
            self._found = effort.solution()
        elif self._mind:
            self._found = self._mind.solve(Job(job.puzzle, self._bought, job.held_out, abandoned=job.abandoned))
        tasks = tasks_of(job.puzzle)
        task = {"train": tasks[0]["train"], "test": [test for each in tasks for test in each["test"]]}
        context = {
            **job.context,
            "work": work,
            "bought": self._bought,
            "budget": job.work,
            "candidates": list(map(as_guesses, self._found.candidates)),
            "progress": effort.progress()._asdict() if effort else None,
        }
        try:
            reply = self._ask({"call": "work_offer", "task": task, "context": context}, job)
            quote = checked({} if reply is None else reply, _Offer).quote(self._bought)
        except (SolverError, InputError) as error:
            self._trouble = clip(f"work_offer: {error}")
            return Quote(0, (), 0.0)
        return replace(quote, work=0) if effort and effort.is_finished else quote

    def solution(self) -> Solution:
        """Without a mind, all that it bought counts as spent."""
        found = self._found if self._mind else replace(self._found, work=self._bought)
        solution = self._bid(replace(self._job, work=self._bought), found)
        return replace(solution, trouble=self._trouble or solution.trouble)

    def close(self) -> None:
        if self._effort:
            self._effort.close()
