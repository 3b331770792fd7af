"""What every mind does around its search: look through views, run what is found, weigh it, and vote."""

import math
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from agents.minds.expectations import Expectations
from agents.minds.problem import Finding, Problem, Search
from agents.minds.views import views
from agents.solver import Candidate, Job, Solution, Solver
from dsl.grid import Grid, fingerprint, same
from dsl.language.evaluation import Batch, Meter, OutOfWorkError
from dsl.language.programs import is_grid
from dsl.task import Puzzle

_SURE = 0.9
_LEAST_CONFIDENCE = 0.002
_FIRST_VIEW_SHARE = 0.7


@dataclass(frozen=True)
class Trust:
    """The log-odds that a program is right: `base`, less these for its log-cost, its surprises and its misfits."""

    base: float
    per_log_cost: float
    per_surprise: float = 1.5
    per_misfit: float = 5.0


@dataclass(frozen=True)
class Evidence:
    """`misfit` is the share of the demonstrations that the program gets wrong."""

    grid: Grid
    finding: Finding
    surprises: int
    misfit: float

    def odds(self, trust: Trust) -> float:
        doubt = trust.per_log_cost * math.log(1 + self.finding.cost) + trust.per_surprise * self.surprises
        return math.exp(trust.base - doubt - trust.per_misfit * math.sqrt(self.misfit))


class Mind(Solver):
    def __init__(self, search: Search, trust: Trust) -> None:
        self._search = search
        self._trust = trust

    def solve(self, job: Job) -> Solution:
        gathered = self.gather(job.puzzle, Meter(job.work))
        return Solution(tuple(_vote(evidence, self._trust) for evidence in gathered))

    def gather(self, puzzle: Puzzle, meter: Meter) -> list[list[Evidence]]:
        """For each test input. It stops when the work is spent, or when it is sure of every one."""
        gathered: list[list[Evidence]] = [[] for _ in puzzle.test_inputs]
        expectations, checker, tried = Expectations(puzzle), Batch(puzzle.inputs), set()
        for finding in self._findings(Problem(puzzle.inputs, puzzle.outputs, meter)):
            grids = None if finding.program in tried else checker.values(finding.program)
            tried.add(finding.program)
            if grids is None:
                continue
            misfit = 1 - sum(map(same, grids, puzzle.outputs)) / len(puzzle.outputs)
            answers = grids[len(puzzle.outputs) :]
            for evidence, test_input, grid in zip(gathered, puzzle.test_inputs, answers, strict=True):
                if is_grid(grid):
                    evidence.append(Evidence(grid, finding, expectations.surprises(test_input, grid), misfit))
            if all(any(c.confidence >= _SURE for c in _vote(evidence, self._trust)) for evidence in gathered):
                break
        return gathered

    def _findings(self, problem: Problem) -> Iterator[Finding]:
        meter, all_views = problem.meter, views(problem)
        for view in all_views:
            view.problem.batch.meter = meter.part(1.0 if view is all_views[-1] else _FIRST_VIEW_SHARE)
            with suppress(OutOfWorkError):
                yield from map(view.report, self._search(view.problem))


def _vote(gathered: list[Evidence], trust: Trust) -> tuple[Candidate, ...]:
    """Programs that agree are far from independent, so each further one adds less."""
    backers: defaultdict[bytes, list[Evidence]] = defaultdict(list)
    for evidence in sorted(gathered, key=lambda evidence: -evidence.odds(trust)):
        backers[fingerprint(evidence.grid)].append(evidence)
    odds = [sum(one.odds(trust) / 2**rank for rank, one in enumerate(group)) for group in backers.values()]
    ranked = sorted(zip(odds, backers.values(), strict=True), key=lambda pair: -pair[0])[:2]
    candidates = (
        Candidate(group[0].grid, own / (1 + sum(odds)), repr(group[0].finding.program)) for own, group in ranked
    )
    return tuple(candidate for candidate in candidates if candidate.confidence >= _LEAST_CONFIDENCE)
