"""The paper's search: the prior's six best operations, alone and in pairs, until a program fits."""

import hashlib
from itertools import product

import numpy as np

from agents.network import Weights, count_parameters, logits
from agents.paper.features import features
from agents.solver import Candidate, Job, Solution, Solver
from dsl.grid import Grid, fingerprint, same
from dsl.paper.operations import OPERATIONS, Program, program_text, run_program

_BEAM = 6
_MAX_PROGRAMS = 48
_SPECIALISTS = {"geometry": "geo", "colour": "colour", "object": "object"}


class PaperLearner(Solver):
    """Its budget is the paper's 48 programs, whatever work the job allows."""

    def __init__(self, weights: Weights, confidence: float, curiosity: float = 0, hires: bool = False) -> None:
        self.parameters = count_parameters(weights)
        self._weights = weights
        self._confidence = confidence
        self._curiosity = curiosity
        self._hires = hires
        self._archive: set[bytes] = set()

    def solve(self, job: Job) -> Solution:
        beam = self.ranked_operations(job)[:_BEAM]
        programs = [program for depth in (1, 2) for program in product(beam, repeat=depth)]
        for program in programs[:_MAX_PROGRAMS]:
            if all(same(run_program(program, before), after) for before, after in job.puzzle.demonstrations):
                return Solution(tuple(self._candidates(program, grid) for grid in job.puzzle.test_inputs))
        return Solution(((),) * len(job.puzzle.test_inputs))

    def ranked_operations(self, job: Job) -> Program:
        """Curiosity favours an operation whose result on the first input is not yet in the archive."""
        before, after = job.puzzle.demonstrations[0]
        scores = logits(self._weights, features(before, after)[np.newaxis])[0]
        if self._curiosity:
            behaviours = [_behaviour(operation.apply(before)) for operation in OPERATIONS]
            scores += [self._curiosity * bool(seen and seen not in self._archive) for seen in behaviours]
            if not job.held_out:
                self._archive.update(behaviours)
        return tuple(OPERATIONS[index] for index in np.argsort(-scores, kind="stable"))

    def _candidates(self, program: Program, test_input: Grid) -> tuple[Candidate, ...]:
        grid = run_program(program, test_input)
        if grid is None:
            return ()
        spans_families = program[0].family != program[-1].family
        helper = _SPECIALISTS[program[-1].family] if self._hires and spans_families else ""
        return (Candidate(grid, self._confidence, program_text(program), helper),)


def _behaviour(result: Grid | None) -> bytes:
    return b"" if result is None else hashlib.blake2b(fingerprint(result), digest_size=8).digest()
