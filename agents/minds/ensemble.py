"""Several minds in one process, with no market between them. It is the control for a society."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from agents.solver import Candidate, Job, Solution, Solver
from dsl.grid import fingerprint


class EnsembleSolver(Solver):
    """Each member has its share of the work. Grids rank by the sum of their confidences, as in a blind market."""

    def __init__(self, members: Sequence[tuple[Solver, int]]) -> None:
        self._members = members
        self.parameters = sum(solver.parameters for solver, _ in members)
        self.has_just_compiled = any(solver.has_just_compiled for solver, _ in members)

    def solve(self, job: Job) -> Solution:
        shares = sum(share for _, share in self._members)
        found = [
            solver.solve(replace(job, work=job.work * share // shares, helpers=()))
            for solver, share in self._members
        ]
        self.grids = sum(solver.grids for solver, _ in self._members)
        opinions = zip(*(each.candidates for each in found), strict=True)
        return Solution(tuple(map(_best_two, opinions)), work=sum(each.work for each in found))

    def forget(self) -> None:
        for solver, _ in self._members:
            solver.forget()


def _best_two(opinions: Sequence[tuple[Candidate, ...]]) -> tuple[Candidate, ...]:
    """The two are bid at their mean confidence among the members who have any candidate."""
    totals: Counter[bytes] = Counter()
    surest: dict[bytes, Candidate] = {}
    for candidate in sorted((each for opinion in opinions for each in opinion), key=lambda each: -each.confidence):
        totals.update({fingerprint(candidate.grid): candidate.confidence})
        surest.setdefault(fingerprint(candidate.grid), candidate)
    voters = sum(map(bool, opinions))
    return tuple(replace(surest[key], confidence=total / voters) for key, total in totals.most_common(2))
