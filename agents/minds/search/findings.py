"""One puzzle's findings so far: each is run as it will be printed, and weighed."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from agents.minds.guidance.prior import Guide
from agents.minds.search.delegation import PartialSolution
from agents.minds.search.description import bits_left
from agents.minds.search.evidence import Evidence, EvidenceWeights, vote
from agents.minds.search.expectations import Expectations
from agents.minds.search.problem import Finding
from agents.minds.search.readings import with_second_reading
from agents.minds.search.step import SearchStep
from agents.minds.search.views import View
from agents.solver import Progress, Solution
from dsl.grid import Grid, is_grid
from dsl.language.evaluation import Batch, Meter, OutOfWorkError
from dsl.language.expression import Expression
from dsl.programs.running import run_on_all
from dsl.task import Puzzle

# The numbers below were set by hand, and no measurement of any one of them is on record.

# A mind stops at this confidence in every test input. Lower saves work, and settles for more coincidences.
_SURE = 0.9
# A search is cut short only once so many programs fit, so that rivals to the first have been looked for.
_ENOUGH_FITS = 4
# The estimated work of weighing one program, for the demonstrations and again for each test input.
_CHECKING_WORK = 300
# The estimated work of starting a search, so that even one which does nothing uses up a budget.
_STEP_WORK = 60
# The most evidence that is kept for a test input. Past this, the weaker half is dropped.
_MOST_EVIDENCE = 400


@dataclass
class StepResult:
    """What a step found, each with the step's work until then; and the step's `work` in all."""

    step: SearchStep
    findings: list[tuple[Finding, float]] = field(default_factory=list)
    work: float = 0.0


class Findings:
    """All that a mind has found for one puzzle. `gathered` has the evidence for each test input."""

    def __init__(self, puzzle: Puzzle, trust: EvidenceWeights, meter: Meter, guide: Guide) -> None:
        self.gathered: list[list[Evidence]] = [[] for _ in puzzle.test_inputs]
        self.results: list[StepResult] = []
        self.partial_solution: PartialSolution | None = None
        self._least_badness = float("inf")
        self._puzzle = puzzle
        self.trust = trust
        self._meter = meter
        self._guide = guide
        self._changes = sum(map(_differences, puzzle.inputs, puzzle.outputs))
        self._tried: set[tuple[Expression, bool]] = set()
        self._near_misses: dict[bytes, tuple[float, View] | None] = {}
        self._solution: Solution | None = None
        self._fits = 0
        # The least share of wrong cells so far, and the least cost at that share.
        self._nearest = (1.0, 0.0)
        self._improved_at = 0.0
        self._step_began = 0.0

    def run(self, step: SearchStep, allowance: Meter) -> None:
        """Until the allowance is spent; or until enough programs fit, one of them its own, and the vote is sure."""
        guide = replace(self._guide, tolerance=step.tolerance, noise=step.noise)
        problem, count, result = step.view.problem.for_search(allowance, guide), allowance.count, StepResult(step)
        searched, began, fits = replace(step.view, problem=problem), count.work, self._fits
        self.results.append(result)
        self._step_began = began
        count.work += _STEP_WORK
        with suppress(OutOfWorkError):
            for finding in step.search(problem):
                result.findings.append((finding, count.work - began))
                self._check(searched, finding)
                if self._fits >= max(_ENOUGH_FITS, fits + 1) and self.is_sure():
                    break
        result.work = count.work - began
        problem.batch.forget()

    def is_sure(self) -> bool:
        """Never of near misses alone, however short they are."""
        return self._fits > 0 and all(lot and lot[0].confidence >= _SURE for lot in self.solution().candidates)

    def solution(self) -> Solution:
        self._solution = self._solution or Solution(tuple(vote(evidence, self.trust) for evidence in self.gathered))
        return self._solution

    def bid(self) -> Solution:
        """The solution with its second readings. They have their own meter, so asking changes no search."""
        meter, lots = Meter(), zip(self.solution().candidates, self.gathered, strict=True)
        readings = tuple(
            candidates and with_second_reading(candidates, gathered, self._puzzle, test, meter)
            for test, (candidates, gathered) in enumerate(lots)
        )
        return Solution(readings, work=round(self._meter.count.work + meter.count.work))

    def progress(self) -> Progress:
        lots = ([*(each.confidence for each in lot), 0.0, 0.0] for lot in self.solution().candidates)
        work, (confidence, rival, *_) = self._meter.count.work, min(lots)
        step = self.results[-1].step if self.results else None
        return Progress(
            work,
            confidence,
            rival,
            self._fits,
            self._nearest[1] if self._fits else 0.0,
            self._nearest[0],
            work - self._improved_at,
            len(self.results),
            step.promise if step else 1.0,
            step.value.chance if step and step.value else 0.0,
            work - self._step_began,
        )

    def best_near_miss(self) -> View | None:
        """What is left after the program that explains most for its cost. Each is given out once."""
        waiting = {key: entry for key, entry in self._near_misses.items() if entry}
        if not waiting:
            return None
        best = min(waiting, key=lambda key: waiting[key][0])
        self._near_misses[best] = None
        return waiting[best][1]

    @cached_property
    def _expectations(self) -> Expectations:
        return Expectations(self._puzzle)

    @cached_property
    def _bits(self) -> float:
        return bits_left(self._puzzle.inputs, self._puzzle.outputs, Meter()) or 1.0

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
        if (nearness := (wrong / max(1, self._changes), reported.cost)) < self._nearest:
            self._nearest, self._improved_at = nearness, self._meter.count.work
        fit = (misfit, wrong, self._changes, len(outputs))
        discovery = (self._meter.count.work, view.omits and not wrong)
        for evidence, before, grid in zip(
            self.gathered, self._puzzle.test_inputs, grids[len(outputs) :], strict=True
        ):
            if is_grid(grid) and 4 * wrong <= self._changes:
                surprises = self._expectations.surprises(before, grid)
                strangeness = self._expectations.strangeness(before, grid)
                evidence.append(Evidence(grid, reported, surprises, strangeness, *fit, *discovery))
                self._solution = None
            if len(evidence) > _MOST_EVIDENCE:
                evidence[:] = sorted(evidence, key=lambda each: -each.odds(self.trust))[: _MOST_EVIDENCE // 2]
        if not wrong or view.omits:
            return
        left = min(wrong / max(1, self._changes), bits_left(grids, outputs, unlimited) / self._bits)
        if left < 0.9:
            badness = left + reported.cost / 40
            self._note_near_miss(view, finding, badness, unlimited)
            if badness < self._least_badness and all(map(is_grid, grids)):
                self.partial_solution, self._least_badness = PartialSolution(reported, grids), badness

    def _note_near_miss(self, view: View, finding: Finding, badness: float, meter: Meter) -> None:
        grids = Batch(view.problem.inputs, meter).values(finding.program)
        if grids and view.problem.has_output_shapes(grids) and all(map(is_grid, grids)):
            key = b"".join(grid.tobytes() for grid in grids)
            self._near_misses.setdefault(key, (badness, view.from_result(finding, grids, self._meter)))


def _differences(grid: Grid, output: Grid) -> int:
    return int(np.count_nonzero(grid != output)) if grid.shape == output.shape else output.size
