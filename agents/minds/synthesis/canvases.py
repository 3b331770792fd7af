"""Cheap first steps for outputs of another size: a part of the input, copies of it, or room around it."""

from collections.abc import Iterator
from itertools import product

import numpy as np

from agents.minds.search.problem import Problem
from agents.minds.synthesis.goals import best_layout
from agents.minds.synthesis.output_sizes import TOTALS, formulas, predicted_sizes
from dsl.language.expression import INPUT, Argument, Expression, call
from dsl.language.values import DIAGONAL, DOWN, DOWN_RIGHT, RIGHT, UP_LEFT
from dsl.ops import colours, geometry, logic, panels, resizing, selection, symmetry
from dsl.ops.objects import objects

# The numbers below were set by hand, and no measurement of any one of them is on record.

# The most parts along a side. More finds finer splits, and offers more candidates.
_MAX_PARTS = 5
_CROPPED = call(geometry.crop, INPUT)
_CRITERIA = ("largest", "smallest", "most_colours", "widest")
_AROUND = ("000;000;000", "323;101;323")
REGULAR = call(symmetry.regular, INPUT)
# The cells that break the input's periods.
IRREGULAR = call(logic.stack, call(logic.where, call(logic.equal, INPUT, REGULAR), 0), INPUT)


def canvases(problem: Problem) -> Iterator[Expression]:
    for kind in (parts, tilings, framings):
        yield from kind(problem)
    for size in predicted_sizes(problem)[:1]:
        yield from (call(resizing.pad_to, INPUT, step, *size) for step in DIAGONAL)
        yield call(resizing.centred, INPUT, call(selection.block, *size, 0))


def parts(problem: Problem) -> Iterator[Expression]:
    """The input's parts that are as large as the output."""
    if problem.keeps_size:
        return
    for down, across in product(range(1, _MAX_PARTS + 1), repeat=2):
        firsts = [panels.part(grid, down, across, 0) for grid in problem.inputs]
        if all(first is not None for first in firsts) and problem.has_output_shapes(tuple(firsts)):
            yield from (call(panels.part, INPUT, down, across, index) for index in range(down * across))
            return
    for size in predicted_sizes(problem)[:1]:
        yield from (call(geometry.corner, grid, step, *size) for grid in (INPUT, _CROPPED) for step in DIAGONAL)


def tilings(problem: Problem) -> Iterator[Expression]:
    """Copies of the input or of its drawing: turned, scaled, or one for each cell of some colour."""
    for source in (INPUT, _CROPPED, call(resizing.squeeze, _CROPPED)):
        grids, (downs, acrosses) = problem.batch.values(source) or (), _factors(problem, source)
        if not downs:
            continue
        if len(set(downs)) == len(set(acrosses)) == 1:
            yield call(resizing.mosaic, source, best_layout(grids, problem.outputs, downs[0], acrosses[0])[0])
        yield from enlargements(problem, source)
        motifs = (source, call(colours.negative, source), call(colours.exchanged, source))
        yield from (call(resizing.fractal, mask, motif) for mask in _masks(problem, source) for motif in motifs)


def surroundings(problem: Problem) -> Iterator[Expression]:
    """The input amid its own copies or mirror images, of which the output shows only part."""
    pairs = zip(problem.inputs, problem.outputs, strict=False)
    if all(np.less(a.shape, b.shape).all() for a, b in pairs) and not _factors(problem, INPUT)[0]:
        for size in predicted_sizes(problem)[:1]:
            yield from (call(geometry.middle, call(resizing.mosaic, INPUT, each), *size) for each in _AROUND)
            yield call(geometry.corner, call(resizing.mosaic, INPUT, "010;232;010"), UP_LEFT, *size)


def enlargements(problem: Problem, source: Expression = INPUT) -> Iterator[Expression]:
    """The source tiled, and stretched, to the output's size."""
    downs, acrosses = _factors(problem, source)
    numbers = (*TOTALS, *(call(geometry.side_length, source, side) for side in (DOWN, RIGHT)))
    if downs and max(*downs, *acrosses) > 1:
        for counts in product(*(list(formulas(problem, numbers, each))[:2] for each in (downs, acrosses))):
            yield from (call(repeat, source, *counts) for repeat in (resizing.tile, resizing.stretch))


def _factors(problem: Problem, source: Expression) -> tuple[list[int], list[int]]:
    """How often the source goes into each output, down and across; nothing unless it always goes evenly."""
    pairs = list(zip(problem.batch.values(source) or (), problem.outputs, strict=False))
    if any(len(b) % len(a) or b.shape[1] % a.shape[1] for a, b in pairs):
        return [], []
    return [len(b) // len(a) for a, b in pairs], [b.shape[1] // a.shape[1] for a, b in pairs]


def framings(problem: Problem) -> Iterator[Expression]:
    marked: list[Argument] = [
        *problem.shared_colours,
        *(call(role, INPUT) for role in (colours.commonest, colours.rarest)),
    ]
    boxes = [call(geometry.crop, INPUT)]
    for colour in marked:
        only, rest = call(colours.only, INPUT, colour), call(colours.without, INPUT, colour)
        boxes += [call(geometry.crop_to, INPUT, only), call(geometry.crop, only), call(geometry.crop, rest)]
        yield from (call(resizing.compact, grid) for grid in (rest, only))
        yield from (call(geometry.crop_around, INPUT, only, margins) for margins in (DOWN, RIGHT, DOWN_RIGHT))
    for name in ("figures", "pieces", "panels"):
        boxes += [call(selection.picked_box, call(objects, INPUT, name), criterion) for criterion in _CRITERIA]
    yield from boxes
    yield from (call(geometry.trim, box) for box in (INPUT, *boxes))
    yield from (call(resizing.squeeze, box) for box in (INPUT, *boxes))
    yield from (call(whole, INPUT) for whole in (resizing.compact, panels.panel_colours))


def _masks(problem: Problem, source: Expression) -> Iterator[Expression]:
    choices: list[Argument] = [
        *problem.shared_colours,
        call(colours.commonest, source),
        call(colours.rarest, source),
    ]
    yield from (source, call(colours.negative, source))
    yield from (call(colours.only, source, colour) for colour in choices)
