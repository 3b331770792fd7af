"""The paper's hard-coded subjects, which have no weights."""

import numpy as np

from agents.paper.learner import first_fit
from agents.paper.upbringing import Catalogue, Mapfit
from agents.solver import Candidate, Job, Solution, Solver
from dsl.grid import COLOURS, same
from dsl.paper.operations import catalogue, program_text, run_program


class CatalogueSubject(Solver):
    """Tries one family's operations, alone and in pairs."""

    def __init__(self, upbringing: Catalogue) -> None:
        self._upbringing = upbringing

    def solve(self, job: Job) -> Solution:
        upbringing = self._upbringing
        program = first_fit(job.puzzle, catalogue(upbringing.family), upbringing.programs)
        if program is None:
            return Solution.empty(job)
        grids = (run_program(program, grid) for grid in job.puzzle.test_inputs)
        how = upbringing.confidence, program_text(program)
        return Solution(tuple(() if grid is None else (Candidate(grid, *how),) for grid in grids))


class MapfitSubject(Solver):
    """Bids when one colour map fits every demonstration. Colours that it has not seen stay as they are."""

    is_instant = True

    def __init__(self, upbringing: Mapfit) -> None:
        self._confidence = upbringing.confidence

    def solve(self, job: Job) -> Solution:
        pairs, table = job.puzzle.demonstrations, np.arange(COLOURS, dtype=np.uint8)
        for before, after in pairs:
            if before.shape == after.shape:
                table[before] = after
        if not all(same(table[before], after) for before, after in pairs):
            return Solution.empty(job)
        changes = "".join(f", {old}, {new}" for old, new in enumerate(table.tolist()) if old != new)
        how = self._confidence, f"recolour(input{changes})"
        return Solution(tuple((Candidate(table[grid], *how),) for grid in job.puzzle.test_inputs))
