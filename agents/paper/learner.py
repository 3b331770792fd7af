"""The paper's search: the prior's best operations, alone and in pairs, until a program fits."""

import hashlib
from itertools import product

import numpy as np

from agents.learning.mlp import Weights, count_parameters, is_network, logits
from agents.paper.features import FEATURES, features
from agents.paper.upbringing import Paper
from agents.solver import Candidate, Job, Solution, Solver
from dsl.grid import Grid, fingerprint, same
from dsl.inputs import InputError
from dsl.paper.operations import OPERATIONS, Program, program_text, run_program
from dsl.task import Puzzle

_SPECIALISTS = {"geometry": "geo", "colour": "colour", "object": "object"}


def first_fit(puzzle: Puzzle, operations: Program, most: int) -> Program | None:
    """Tries the operations alone and then in pairs, up to so many programs."""
    for program in [program for depth in (1, 2) for program in product(operations, repeat=depth)][:most]:
        if all(same(run_program(program, before), after) for before, after in puzzle.demonstrations):
            return program
    return None


class PaperLearner(Solver):
    """Its budget is its upbringing's number of programs, whatever work the job allows."""

    def __init__(self, weights: Weights, upbringing: Paper) -> None:
        if not is_network(weights, FEATURES, len(OPERATIONS)):
            raise InputError("the weights do not have this mind's shapes")
        self.parameters = count_parameters(weights)
        self.helps = not upbringing.curiosity
        self._weights = weights
        self._upbringing = upbringing
        self._archive: set[bytes] = set()

    def solve(self, job: Job) -> Solution:
        before, after = job.puzzle.demonstrations[0]
        behaviours = [_behaviour(each.apply(before)) for each in OPERATIONS if self._upbringing.curiosity]
        self._archive.update(seen for memo in job.memos for seen in memo.split())
        beam = self._ranked(before, after, behaviours)[: self._upbringing.beam]
        kept = [] if job.held_out else behaviours
        self._archive.update(kept)
        program = first_fit(job.puzzle, beam, self._upbringing.programs)
        lots = tuple(self._candidates(program, grid) if program else () for grid in job.puzzle.test_inputs)
        return Solution(lots, memo=b" ".join(kept))

    def forget(self) -> None:
        self._archive = set()

    def _ranked(self, before: Grid, after: Grid, behaviours: list[bytes]) -> Program:
        """Curiosity favours an operation whose result on the first input is not yet in the archive."""
        [scores] = logits(self._weights, features(before, after, self._upbringing.curriculum.residuals)[np.newaxis])
        if behaviours:
            scores += [self._upbringing.curiosity * bool(seen and seen not in self._archive) for seen in behaviours]
        return tuple(OPERATIONS[index] for index in np.argsort(-scores, kind="stable"))

    def _candidates(self, program: Program, test_input: Grid) -> tuple[Candidate, ...]:
        grid = run_program(program, test_input)
        if grid is None:
            return ()
        spans_families = program[0].family != program[-1].family
        helper = _SPECIALISTS[program[-1].family] if self._upbringing.hires and spans_families else ""
        return (Candidate(grid, self._upbringing.confidence, program_text(program), helper),)


def _behaviour(result: Grid | None) -> bytes:
    return b"" if result is None else hashlib.blake2b(fingerprint(result), digest_size=8).hexdigest().encode()
