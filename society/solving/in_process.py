"""`society.solve`: one blind round, without a market around it."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from threading import Lock

from threadpoolctl import ThreadpoolController

from agents.learning.training_inputs import curriculum_hashes
from agents.minds.skills.library import EMPTY_LIBRARY, Library
from agents.offers.buyers import buyer_for
from agents.packing import packed_puzzle
from agents.registry import solver_for
from agents.registry.plugins import Files, choose_plugins, using
from agents.runtime import hiring
from agents.runtime.bidding import Bidder
from agents.solver import Job, ShowProgress, Solution, Solver, quietly
from agents.spec import Launch
from agents.upbringing import Upbringing
from chain.rules import DEFAULT_RULES, RULES
from chain.rules.base import Contest, Entry
from chain.settlement import judge
from dsl.inputs import InputError
from dsl.plugins.declarations import declarations_in_use
from dsl.sources import Source, load_tasks
from dsl.task import Puzzle, Task
from protocols.messages import HelpWanted, Opening, RoundOpened, backing_of
from protocols.signing import Key
from protocols.values import UNIT_BPS, Amount
from society.runs.allocation import auction_terms
from society.runs.budgets import WORK_PER_SECOND, budget_seconds
from society.runs.roster import load_roster
from society.solving.auction import auctioned

_RULES = RULES[DEFAULT_RULES]
# Memory, against building a solver again. It holds a few societies.
_SOLVERS_KEPT = 32
# Solvers are kept between calls, and each is for one thread at a time.
_ONE_AT_A_TIME = Lock()


@dataclass(frozen=True)
class Attempt:
    """One of the society's grids.

    `confidence` is its mean among the agents who bid, and `program` the surest one's.
    """

    grid: list[list[int]]
    confidence: float
    program: str


def solve(
    task: Source, *, society: str | Path = "arc", budget: str | float = "standard", plugins: Files = ()
) -> list[list[Attempt]]:
    """For each test input, the attempts that a blind run would make, best first. There may be fewer than two."""
    return Members(society, budget, plugins=plugins).solve(one_task(task).puzzle)


def one_task(source: Source) -> Task:
    tasks = () if source is None else load_tasks(source).tasks
    if len(tasks) != 1:
        raise InputError(f"solve takes one task, not {len(tasks)}; run takes any number")
    return tasks[0]


class Members:
    """The ranked agents of a society at a budget. Their solvers are built when they are first needed."""

    def __init__(
        self, society: str | Path, budget: str | float, show_progress: ShowProgress = quietly, plugins: Files = ()
    ) -> None:
        seconds = budget_seconds(budget)
        roster = load_roster(society, plugins=choose_plugins(plugins)).at(seconds)
        ranked = [agent for agent in roster.agents if not agent.shadow]
        for agent in ranked:
            if not agent.upbringing:
                raise InputError(f"agent {agent.name} needs a process of its own, so use run, which starts one")
        self._budget = work = round(seconds * WORK_PER_SECOND)
        self._work = {agent.name: work * roster.budget_bps(agent) // UNIT_BPS for agent in ranked}
        self._upbringings = {agent.name: roster.upbringings[agent.name] for agent in ranked}
        self._terms = auction_terms(roster)
        self._launches = {
            agent.name: Launch(
                agent,
                str(roster.folder),
                "",
                roster.upbringings[agent.name].plain(),
                budget_bps=roster.budget_bps(agent),
            )
            for agent in ranked
        }
        self._plugins, self._library = roster.plugins, roster.library or EMPTY_LIBRARY
        self._seats = dict.fromkeys(sorted(self._work), _RULES.starting_reputation) | roster.reputations
        self._show_progress = show_progress

    def solve(self, puzzle: Puzzle) -> list[list[Attempt]]:
        with using(self._plugins), _ONE_AT_A_TIME:
            upbringings = sorted(self._upbringings.items())
            solvers = {name: _solver(each, self._library, self._show_progress) for name, each in upbringings}
            # An agent's process has one thread, and sums in another order could round differently.
            with _thread_pools().limit(limits=1):
                openings = self._round(puzzle, solvers)
        return [_attempts(lot, openings, self._seats) for lot in range(len(puzzle.test_inputs))]

    def _round(self, puzzle: Puzzle, solvers: dict[str, Solver]) -> dict[str, tuple[Opening, ...]]:
        key, lots = Key(), tuple(range(len(puzzle.test_inputs)))
        helpers = tuple(name for name, solver in solvers.items() if solver.helps)
        judges = {name: key.public for name in helpers if solvers[name].judges}
        seats = self._seats
        opened = RoundOpened(1, packed_puzzle(puzzle), lots, Amount(0), seats, (), False, helpers, judges=judges)
        openings, bought = {}, self._auctioned(puzzle, solvers)
        for name, solver in solvers.items():
            others = tuple(other for other in helpers if other != name)
            job = Job(puzzle, self._work[name], helpers=others, judges=tuple(judges))
            solution = _with_help(bought.get(name) or solver.solve(job), name, opened, solvers, key)
            openings[name] = Bidder(name, "", _RULES, 0).seal(opened, solution).reveal.openings
        return openings

    def _auctioned(self, puzzle: Puzzle, solvers: dict[str, Solver]) -> dict[str, Solution]:
        if not self._terms:
            return {}
        buyers = {name: buyer for name in solvers if (buyer := buyer_for(self._launches[name], solvers[name]))}
        return auctioned(Job(puzzle, self._budget), self._terms, buyers)


def _with_help(
    solution: Solution, name: str, opened: RoundOpened, solvers: dict[str, Solver], key: Key
) -> Solution:
    """Through parcels, as on the bus, since those round the confidences."""
    if not (subtask := solution.subtask) or not subtask.finish:
        return solution
    hire = hiring.posting(opened, subtask)
    wanted = HelpWanted(opened.round, name, key.public, hire.helper, hire.puzzle, hire.work, hire.rivals)
    job = hiring.hired_job(wanted, key, held_out=False)
    parcel = hiring.delivery(wanted, solvers[hire.helper].solve(job) if job else None).parcel
    found = hiring.received(parcel, key, len(opened.lots))
    return subtask.finish(found) if found else solution


def _attempts(lot: int, openings: dict[str, tuple[Opening, ...]], seats: dict[str, int]) -> list[Attempt]:
    bids = {name: each for name, own in openings.items() for each in own if each.call.lot == lot}
    entries = tuple(Entry(name, seats[name], each.call.bid) for name, each in bids.items())
    ended = judge(_RULES, Contest(lot, 0, 0, entries, ()), "settled", None, lambda _: _RULES.starting_reputation)
    return [Attempt(grid.rows(), *backing_of(grid, list(bids.values()))) for grid in ended.attempts]


_built: dict[tuple[object, ...], Solver] = {}


def _solver(upbringing: Upbringing, library: Library, show_progress: ShowProgress) -> Solver:
    """With no past. One whose weights file, curriculum's files or plug-ins have changed is built again."""
    weights = Path(getattr(upbringing, "weights", ""))
    files = weights.stat().st_mtime_ns if weights.is_file() else 0, *curriculum_hashes(upbringing).values()
    key = upbringing, files, library, declarations_in_use()
    _built[key] = solver = _built.pop(key, None) or solver_for(upbringing, show_progress, library)
    if len(_built) > _SOLVERS_KEPT:
        del _built[next(iter(_built))]
    solver.forget()
    return solver


@lru_cache(1)
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()
