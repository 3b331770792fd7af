"""Candidates that mend, continue or complete a pattern."""

from collections.abc import Iterator

import numpy as np

from agents.minds.search.problem import Problem
from agents.minds.synthesis.canvases import IRREGULAR, REGULAR
from agents.minds.synthesis.output_sizes import predicted_sizes
from dsl.grid import same
from dsl.language.expression import INPUT, Argument, Expression, call
from dsl.language.values import AXES, CLEAR, DIAGONAL, DOWN, RIGHT, UP_LEFT
from dsl.ops import (
    colours,
    geometry,
    layers,
    lines,
    logic,
    occlusion,
    painting,
    resizing,
    routes,
    selection,
    sequences,
    symmetry,
)
from dsl.ops.objects import objects

_LARGEST_PATCH = call(selection.picked, call(objects, INPUT, "rectangles"), "largest")
# A grid with a smaller share of coloured cells is not searched for periods. Set by hand.
_LEAST_PATTERN_SHARE = 0.35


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
            for mended in _other_repairs(problem, layer):
                yield mended if problem.keeps_size else call(geometry.crop_to, mended, window)


def _other_repairs(problem: Problem, layer: Expression) -> Iterator[Expression]:
    """For a pattern that no one motion keeps exactly, where the outputs keep all that is known of it."""
    pairs = zip(problem.batch.values(layer) or (), problem.outputs, strict=False)
    problem.meter.spend(10)
    if problem.keeps_size and any(((known != after) & (known != CLEAR)).any() for known, after in pairs):
        return
    yield from (call(occlusion.mend_lines, layer, side) for side in (DOWN, RIGHT))
    yield call(logic.stack, layer, call(layers.restacked, layer, "top"))
    blanked = call(logic.stack, layer, call(logic.filled, INPUT, 0))
    yield call(symmetry.symmetrized, blanked, "both_mirrors")


def extracts(problem: Problem) -> Iterator[Expression]:
    """From a grid that nearly repeats: its tile, or the box around what breaks the pattern."""
    pairs = zip(problem.inputs, problem.outputs, strict=False)
    if all(2 * after.size <= before.size for before, after in pairs) and _is_patterned(problem):
        yield from (call(resizing.motif, REGULAR), call(geometry.crop, IRREGULAR))
        yield from (call(geometry.crop_to, grid, IRREGULAR) for grid in (INPUT, REGULAR))
        if all(grid.all() for grid in problem.outputs) and not any(grid.all() for grid in problem.inputs):
            yield call(resizing.motif, call(symmetry.mend, call(symmetry.unknown, INPUT, 0), "shifts"))


def _is_patterned(problem: Problem) -> bool:
    """Whether every input is mostly a repeating pattern of several colours."""
    for grid in problem.inputs:
        problem.meter.spend(6)
        if np.count_nonzero(grid) < _LEAST_PATTERN_SHARE * grid.size:
            return False
    return all(np.ptp(grid) for grid in problem.batch.values(REGULAR) or ())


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
            for axis, side in enumerate((RIGHT, DOWN)):
                if problem.inputs[0].shape[axis] == problem.outputs[0].shape[axis]:
                    wider = (call(symmetry.widened, INPUT, corner, *size) for corner in (UP_LEFT, -UP_LEFT))
                    yield from (call(occlusion.mend_lines, layer, side) for layer in wider)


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
    yield REGULAR
    yield call(painting.despeckle, INPUT)
    mirrors = [call(symmetry.best_mirror, INPUT, axis) for axis in AXES]
    turns = [call(symmetry.best_rotation, INPUT, quarters) for quarters in (1, 2, 3)]
    yield from (*mirrors, *turns)
    yield from (call(geometry.flip, INPUT, axis) for axis in AXES)
    yield from (call(geometry.rotate, INPUT, quarters) for quarters in (1, 2, 3))
    yield from (call(logic.stack, call(lines.continued, INPUT, axis), INPUT) for axis in AXES)
    for kind in symmetry.SYMMETRIES:
        yield call(symmetry.symmetrized, INPUT, kind)


def reorderings(problem: Problem) -> Iterator[Expression]:
    """The drawing keeps its outline and gains no colour: its layers are restacked, or its lines reversed."""
    for before, after in zip(problem.inputs, problem.outputs, strict=False):
        problem.meter.spend(10)
        if not same(np.sign(before), np.sign(after)) or set(after.tobytes()) - set(before.tobytes()):
            return
    yield from (call(layers.restacked, INPUT, shown) for shown in layers.SHOWN)
    yield call(logic.stack, call(sequences.in_reverse, INPUT, call(routes.steps_along, INPUT, DOWN)), INPUT)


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
