"""The second reading of an ambiguous test input.

A program breaks ties by reading order: of two largest objects, it takes the one nearer the top left. If no
demonstration had a tie, nothing says that this is right. The same program, run on the grid turned upside down and
then turned back, breaks every tie the other way. Where that fits the demonstrations as well but answers the test
differently, the demonstrations leave the answer open. Both grids are then bid, and share the first one's
confidence.
"""

from collections.abc import Sequence
from dataclasses import replace

from agents.minds.search.evidence import Evidence
from agents.minds.search.problem import sequence
from agents.solver import Candidate
from dsl.grid import is_grid, same
from dsl.language.evaluation import Batch, Meter
from dsl.language.expression import INPUT, call
from dsl.ops.geometry import rotate
from dsl.programs.running import run_on_all
from dsl.task import Puzzle

# The second reading's part of the confidence. It is under a half, so that the first attempt stays as it was. Not
# measured.
_SECOND_SHARE = 0.4


def with_second_reading(
    candidates: tuple[Candidate, ...], gathered: Sequence[Evidence], puzzle: Puzzle, test: int, meter: Meter
) -> tuple[Candidate, ...]:
    """`gathered` is the evidence that the `candidates` for this `test` input came from."""
    fitting = [each for each in gathered if not each.wrong_cells and same(each.grid, candidates[0].grid)]
    if not fitting:
        return candidates
    first, shortest = candidates[0], min(fitting, key=lambda each: each.finding.cost).finding.program
    program = call(rotate, sequence(call(rotate, INPUT, 2), shortest), 2)
    grids = run_on_all(program, Batch((*puzzle.inputs[: len(puzzle.outputs)], puzzle.test_inputs[test]), meter))
    if (
        not grids
        or not all(map(same, grids, puzzle.outputs))
        or not is_grid(grids[-1])
        or same(grids[-1], first.grid)
    ):
        return candidates
    moved = _SECOND_SHARE * first.confidence
    others = [each for each in candidates[1:] if not same(each.grid, grids[-1])]
    held = sum(each.confidence for each in candidates[1:] if each not in others)
    both = replace(first, confidence=first.confidence - moved), Candidate(grids[-1], held + moved, str(program))
    return tuple(sorted((*both, *others), key=lambda each: -each.confidence)[:2])
