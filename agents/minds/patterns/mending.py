"""Candidates that mend, continue or complete a pattern."""

from collections.abc import Iterator

import numpy as np

from agents.minds.search.problem import Problem
from agents.minds.synthesis.output_sizes import predicted_sizes
from dsl.language.expression import INPUT, Argument, Expression, call
from dsl.language.values import AXES, DIAGONAL, UP_LEFT
from dsl.ops import colours, geometry, lines, logic, painting, resizing, selection, sequences, symmetry
from dsl.ops.objects import objects

_LARGEST_PATCH = call(selection.picked, call(objects, INPUT, "rectangles"), "largest")


def repairs(problem: Problem) -> Iterator[Expression]:
    """Something hides part of a pattern. The output is the mended grid, or the mended part."""
    hiding = list(_hiding_colours(problem))
    layers = [
        call(hide, INPUT, colour) for hide in (symmetry.unknown, symmetry.unknown_blocks) for colour in hiding
    ]
    seen = set()
    for layer in (*layers, call(symmetry.unknown_intruders, INPUT), call(symmetry.unknown_patches, INPUT)):
        gaps = call(symmetry.gaps_in, layer)
        key = b"".join(grid.tobytes() for grid in problem.batch.values(gaps) or ())
        if key in seen or 1 not in key:
            continue
        shown = (each for each in (gaps, _LARGEST_PATCH) if _is_output_sized(problem, call(geometry.crop, each)))
        if window := gaps if problem.keeps_size else next(shown, None):
            seen.add(key)
            for motions in reversed(symmetry.MOTIONS):
                yield (mended := call(symmetry.mend, layer, motions))
                yield call(geometry.crop_to, mended, window)


def continuations(problem: Problem) -> Iterator[Expression]:
    """The pattern goes on over the blank part of the grid, or into a larger one."""
    known = [call(symmetry.beyond_the_drawing, INPUT)]
    if problem.keeps_size:
        yield call(symmetry.mend, known[0], "shifts")
        yield from (call(symmetry.repeated_to_fill, INPUT, axis) for axis in AXES)
    elif all(output.size > grid.size for grid, output in zip(problem.inputs, problem.outputs, strict=False)):
        for size in predicted_sizes(problem)[:2]:
            for layer in (INPUT, *known):
                for corner in DIAGONAL:
                    yield call(symmetry.mend, call(symmetry.widened, layer, corner, *size), "shifts")


def cycles(problem: Problem) -> Iterator[Expression]:
    """Lines or rings of one colour each go on in turn, in the grid or in a larger one."""
    larger = [call(resizing.pad_to, INPUT, UP_LEFT, *size) for size in predicted_sizes(problem)[:1]]
    for grid in [INPUT] if problem.keeps_size else larger:
        numberings = [call(lines.line_number, grid, axis) for axis in AXES]
        numberings += [call(sequences.corner_ring, grid, corner) for corner in DIAGONAL]
        for classes in (*numberings, call(lines.ring_number, grid), call(sequences.centre_ring, grid)):
            yield from (
                call(logic.stack, call(sequences.cycled, grid, classes, gaps), grid) for gaps in sequences.GAPS
            )
            yield call(sequences.in_reverse, grid, classes)


def images(problem: Problem) -> Iterator[Expression]:
    """The grid with its noise voted away, and its images under the symmetries that it nearly has."""
    if not problem.keeps_size:
        return
    yield call(symmetry.regular, INPUT)
    yield call(painting.despeckle, INPUT)
    mirrors = [call(symmetry.best_mirror, INPUT, axis) for axis in AXES]
    turns = [call(symmetry.best_rotation, INPUT, quarters) for quarters in (1, 2, 3)]
    yield from (*mirrors, *turns)
    yield from (call(geometry.flip, INPUT, axis) for axis in AXES)
    yield from (call(geometry.rotate, INPUT, quarters) for quarters in (1, 2, 3))
    yield from (call(logic.stack, call(lines.continued, INPUT, axis), INPUT) for axis in AXES)
    for kind in symmetry.SYMMETRIES:
        yield call(symmetry.symmetrized, INPUT, kind)


def _hiding_colours(problem: Problem) -> Iterator[Argument]:
    shared = [0] * (not any(grid.all() for grid in problem.inputs)) + problem.shared_colours
    if problem.keeps_size:
        pairs = zip(problem.inputs, problem.outputs, strict=False)
        changed = [set(np.unique(before[before != after]).tolist()) for before, after in pairs]
        shared = [colour for colour in shared if all(colour in each for each in changed)]
        if max(map(len, changed)) > 1:
            return iter(shared[:3])
    return iter([*shared, call(colours.patch_colour, INPUT)])


def _is_output_sized(problem: Problem, expression: Expression) -> bool:
    grids = problem.batch.values(expression)
    return grids is not None and all(a.size == b.size for a, b in zip(grids, problem.outputs, strict=False))
