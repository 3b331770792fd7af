"""What every mind does around its search: look through views, go on from near misses, and check what is found."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from agents.minds.evidence import Evidence, Features, vote
from agents.minds.expectations import Expectations
from agents.minds.problem import Finding, Problem, Search
from agents.minds.views import View, further_views, main_views
from agents.solver import Job, Solution, Solver
from dsl.grid import Grid
from dsl.language.evaluation import Batch, Meter, OutOfWorkError
from dsl.language.expression import Expression
from dsl.language.programs import is_grid, run_on_all
from dsl.task import Puzzle

_SURE = 0.9
_ENOUGH_FITS = 4
_MAIN_SHARE = 0.65
_FURTHER_SHARE = 0.2
# A search needs this much work to get past its preparations.
_LEAST_WORK = 90_000
_SECOND_PASSES = 30
_CHECKING_WORK = 300


@dataclass
class Mind(Solver):
    """`trust` weighs the evidence. `finishers` are searches for what a near miss leaves undone."""

    search: Search
    trust: Features
    finishers: tuple[Search, ...] = ()

    def __post_init__(self) -> None:
        self.parameters = len(self.trust)

    def solve(self, job: Job) -> Solution:
        gathered = self.gather(job.puzzle, meter := Meter(job.work))
        self.grids += meter.count.grids
        return Solution(tuple(vote(evidence, self.trust) for evidence in gathered))

    def gather(self, puzzle: Puzzle, meter: Meter) -> list[list[Evidence]]:
        """For each test input. It stops when the work is spent, or when it is sure of every one."""
        inquiry = _Inquiry(puzzle, self.trust, meter)
        with suppress(OutOfWorkError):
            for search, view, share in self._stages(Problem(puzzle.inputs, puzzle.outputs, meter), inquiry):
                inquiry.pursue(search, view, share)
                if inquiry.is_sure() or meter.left <= 0:
                    break
        return inquiry.gathered

    def _stages(self, problem: Problem, inquiry: "_Inquiry") -> Iterator[tuple[Search, View, float]]:
        main = main_views(problem)
        base = next(view for view in main if view.problem.batch.cells == problem.batch.cells)
        yield from ((self.search, view, _MAIN_SHARE) for view in main[: main.index(base) + 1])
        further = [*main[main.index(base) + 1 :], *further_views(base)]
        for turn in range(max(len(further), _SECOND_PASSES)):
            yield from ((self.search, view, _FURTHER_SHARE) for view in further[turn : turn + 1])
            if turn < _SECOND_PASSES and (rest := inquiry.best_near_miss()):
                yield from ((search, rest, _FURTHER_SHARE) for search in self.finishers)


class _Inquiry:
    """One puzzle's findings so far."""

    def __init__(self, puzzle: Puzzle, trust: Features, meter: Meter) -> None:
        self.gathered: list[list[Evidence]] = [[] for _ in puzzle.test_inputs]
        self._puzzle = puzzle
        self._trust = trust
        self._meter = meter
        self._expectations = Expectations(puzzle)
        self._changes = sum(map(_differences, puzzle.inputs, puzzle.outputs))
        self._tried: set[tuple[Expression, bool]] = set()
        self._near_misses: dict[bytes, tuple[float, View] | None] = {}
        self._fits = 0

    def pursue(self, search: Search, view: View, share: float) -> None:
        view.problem.batch.meter = self._meter.part(share, _LEAST_WORK)
        try:
            for finding in search(view.problem):
                self._check(view, finding)
                if self._fits >= _ENOUGH_FITS and self.is_sure():
                    break
        except OutOfWorkError:
            pass
        view.problem.batch.meter = self._meter
        view.problem.batch.forget()

    def is_sure(self) -> bool:
        votes = (vote(evidence, self._trust) for evidence in self.gathered)
        return all(candidates and candidates[0].confidence >= _SURE for candidates in votes)

    def best_near_miss(self) -> View | None:
        """What is left after the program that explains most for its cost. Each is given out once."""
        waiting = {key: entry for key, entry in self._near_misses.items() if entry}
        if not waiting:
            return None
        best = min(waiting, key=lambda key: waiting[key][0])
        self._near_misses[best] = None
        return waiting[best][1]

    def _check(self, view: View, finding: Finding) -> None:
        """Runs the program as it would be printed. A finding is never lost for want of the work to do so."""
        reported, outputs = view.report(finding), self._puzzle.outputs
        if (reported.program, view.omits) in self._tried:
            return
        self._tried.add((reported.program, view.omits))
        unlimited = Meter(count=self._meter.count)
        unlimited.spend(_CHECKING_WORK * (1 + len(self.gathered)))
        grids = run_on_all(reported.program, Batch(self._puzzle.inputs, unlimited))
        if grids is None:
            return
        errors = list(map(_differences, grids, outputs))
        misfit, wrong = sum(map(bool, errors)) / len(errors), sum(errors)
        self._fits += not wrong
        fit = (misfit, wrong, self._changes, len(outputs))
        discovery = (self._meter.count.work, view.omits and not wrong)
        for evidence, before, grid in zip(
            self.gathered, self._puzzle.test_inputs, grids[len(outputs) :], strict=True
        ):
            if is_grid(grid) and 4 * wrong <= self._changes:
                surprises = self._expectations.surprises(before, grid)
                strangeness = self._expectations.strangeness(before, grid)
                evidence.append(Evidence(grid, reported, surprises, strangeness, *fit, *discovery))
        if 0 < wrong < 0.9 * self._changes and not view.omits:
            self._note_near_miss(view, finding, wrong / self._changes + reported.cost / 40, unlimited)

    def _note_near_miss(self, view: View, finding: Finding, badness: float, meter: Meter) -> None:
        grids = Batch(view.problem.inputs, meter).values(finding.program)
        if grids and view.problem.has_output_shapes(grids) and all(map(is_grid, grids)):
            key = b"".join(grid.tobytes() for grid in grids)
            self._near_misses.setdefault(key, (badness, view.from_result(finding, grids)))


def _differences(grid: Grid, output: Grid) -> int:
    return int(np.count_nonzero(grid != output)) if grid.shape == output.shape else output.size
