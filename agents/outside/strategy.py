"""A solver with a strategy: it is told the market's terms and results, and may price, hire and keep a state.

Each request has a `call`, which docs/strategies.md lists. A reply may carry the strategy's whole state. The last
one is what a new process is restored from, so a step that was cut short leaves no trace.
"""

import json
from dataclasses import replace
from typing import Annotated, Any

from msgspec import Meta, Struct

from agents.offers.purchase import PricingSolver, Purchase
from agents.outside.program import Program
from agents.outside.replies import Reply, SolverError, as_guesses, parse_reply, solution_of
from agents.outside.work_offers import StrategyPurchase
from agents.packing import tasks_of
from agents.solver import HELPER_SHARE_BPS, Job, Solution, Solver, SubTask
from agents.spec import AgentSpec
from dsl.grid import parse_grid
from dsl.inputs import InputError, brief, checked
from dsl.task import Puzzle
from protocols.values import UNIT_BPS

# The state is sent after every step, so more than this belongs in a file of the strategy's own.
_MAX_LINE_BYTES = 8 << 20


class _Abilities(Struct, forbid_unknown_fields=True):
    """The reply to `start`: which of the optional calls it takes, and whether its replies carry a state."""

    settled: bool = False
    help: bool = False
    saves: bool = False
    work_offer: bool = False


class _Pair(Struct):
    input: Any
    output: Any = None


class _Task(Struct):
    train: Annotated[list[_Pair], Meta(min_length=1)]
    test: Annotated[list[_Pair], Meta(min_length=1, max_length=1)]


class _Hire(Struct, forbid_unknown_fields=True):
    helper: str
    share: Annotated[float, Meta(ge=1 / UNIT_BPS, le=0.5)] = HELPER_SHARE_BPS / UNIT_BPS
    task: _Task | None = None


class StrategySolver(PricingSolver):
    has_strategy = True

    def __init__(self, program: Program, spec: AgentSpec, mind: Solver | None) -> None:
        try:
            self._abilities = checked(program.greeting, _Abilities)
        except InputError as error:
            raise InputError(f"{spec.description}: its reply to start: {error}") from None
        if spec.jobs > 1 and (self._abilities.settled or self._abilities.saves):
            raise InputError("a strategy with settled or a state takes its tasks in turn, so its jobs must be 1")
        if spec.jobs > 1 and self._abilities.work_offer:
            raise InputError("a strategy with work_offer does all of a task's slices itself, so its jobs must be 1")
        program.max_line_bytes = _MAX_LINE_BYTES
        self._program, self._description, self._mind = program, spec.description, mind
        # So that the second `bid` of a hirer does not make the mind think again.
        self._last_found: tuple[Puzzle, Solution] | None = None
        self.helps = self._abilities.help
        self.prices_work = self._abilities.work_offer
        if mind:
            self.parameters, self.has_just_compiled = mind.parameters, mind.has_just_compiled

    def solve(self, job: Job) -> Solution:
        if job.results:
            results = job.results if self._abilities.settled else ()
            return solution_of([self._call(job, "settled", result=result) for result in results])
        return self._bid(job, self._candidates(job))

    def buy(self, job: Job) -> Purchase:
        return StrategyPurchase(job, self._mind, self._program.ask, self._bid)

    def _bid(self, job: Job, found: Solution) -> Solution:
        """`found` is the mind's, with the work that it has just taken."""
        if self._mind:
            self.grids = self._mind.grids
        if "hirer" not in job.context:
            self._last_found = job.puzzle, found
        replies = []
        for test, task in enumerate(tasks_of(job.puzzle)):
            context = {**job.context, "test": test + 1, "work": job.work, "helpers": list(job.helpers)}
            context["candidates"] = as_guesses(found.candidates[test])
            context["help"] = as_guesses(job.help.candidates[test]) if job.help else None
            replies.append(self._call(job, "help" if "hirer" in context else "bid", task=task, context=context))
        subtask = _subtask(job, replies)
        return replace(solution_of(replies), subtask=subtask, work=found.work)

    def restore(self, state: bytes) -> None:
        if self._keep(state):
            assert self._program.restore
            self._program.send_first(self._program.restore)

    def forget(self) -> None:
        self._keep(b"")
        self._program.kill()

    def close(self) -> None:
        self._program.close()

    def _keep(self, state: bytes) -> bool:
        self.state = state
        self._program.restore = {"call": "restore", "state": json.loads(state)} if state else None
        return bool(state)

    def _candidates(self, job: Job) -> Solution:
        """The mind's. It learns nothing, so that only the strategy has a past."""
        if not self._mind:
            return Solution.empty(job)
        if job.help and self._last_found and self._last_found[0] is job.puzzle:
            return replace(self._last_found[1], work=0)
        return self._mind.solve(Job(job.puzzle, job.work, job.held_out, abandoned=job.abandoned))

    def _call(self, job: Job, call: str, **fields: Any) -> Reply:
        try:
            content = self._program.ask({"call": call, **fields}, job)
            reply = parse_reply(content, self._description)
        except SolverError as error:
            content, reply = error.reply, Reply(trouble=str(error))
        # Hires come in no fixed order, so what a strategy did as a helper must not be part of its state.
        if isinstance(content, dict) and "state" in content and call != "help":
            self._keep(json.dumps(content["state"]).encode())
        if reply.is_rubbish:
            self._program.doubt()
        return reply


def _subtask(job: Job, replies: list[Reply]) -> SubTask | None:
    """A round has one hire. The first test input that asks decides its terms, and each gives its own input."""
    hires: dict[int, _Hire] = {}
    inputs, pairs = list(job.puzzle.test_inputs), job.puzzle.demonstrations
    for test, reply in enumerate(replies):
        with reply.reading("hire"):
            if reply.hire is None or job.help:
                continue
            hire = checked({"helper": reply.hire} if isinstance(reply.hire, str) else reply.hire, _Hire)
            if hire.helper not in job.helpers:
                raise InputError(
                    f"{brief(hire.helper)} cannot be hired; there are {', '.join(job.helpers) or 'none'}"
                )
            if hire.task:
                own = tuple((parse_grid(pair.input), parse_grid(pair.output)) for pair in hire.task.train)
                inputs[test], pairs = parse_grid(hire.task.test[0].input), pairs if hires else own
            hires[test] = hire
    if not (first := next(iter(hires.values()), None)):
        return None
    return SubTask(first.helper, Puzzle(pairs, tuple(inputs)), job.work, share_bps=round(first.share * UNIT_BPS))
