"""Candidates made of parts: equal parts or panels of the input, and copies of it."""

from collections.abc import Iterator
from itertools import product

from agents.minds.framings import framings
from agents.minds.goals import best_layout
from agents.minds.problem import Problem
from agents.minds.sizes import TOTALS, formulas, predicted_sizes
from dsl.grid import fingerprint
from dsl.language.evaluation import Values
from dsl.language.expression import INPUT, Argument, Expression, call
from dsl.language.values import DIAGONAL
from dsl.ops import colours, geometry, panels, resizing, selection

_MAX_PARTS = 5
_MAX_PIECES = 20
_CROPPED = call(geometry.crop, INPUT)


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
        grids = problem.batch.values(source) or ()
        pairs = list(zip(grids, problem.outputs, strict=False))
        if not pairs or any(len(b) % len(a) or b.shape[1] % a.shape[1] for a, b in pairs):
            continue
        downs, acrosses = ([b.shape[axis] // a.shape[axis] for a, b in pairs] for axis in (0, 1))
        if len(set(downs)) == len(set(acrosses)) == 1:
            yield call(resizing.mosaic, source, best_layout(grids, problem.outputs, downs[0], acrosses[0])[0])
        for counts in product(formulas(problem, TOTALS, downs), formulas(problem, TOTALS, acrosses)):
            yield from (call(repeat, source, *counts) for repeat in (resizing.tile, resizing.stretch))
        motifs = (source, call(colours.negative, source), call(colours.exchanged, source))
        yield from (call(resizing.fractal, mask, motif) for mask in _masks(problem, source) for motif in motifs)


def panel_grids(problem: Problem) -> Iterator[Expression]:
    if problem.batch.values(call(panels.panel, INPUT, 0)) is None:
        return
    merged, cells = call(panels.merged_panels, INPUT), call(panels.panel_colours, INPUT)
    singles = [merged, *(call(panels.panel, INPUT, index) for index in (0, 1, -1))]
    yield from (*singles, cells, call(geometry.crop, cells), call(panels.without_lines, INPUT))
    yield from (call(panels.in_every_panel, single, INPUT) for single in singles)
    yield from (call(panels.paint_panels, single, INPUT) for single in (cells, *singles))


def assemblies(problem: Problem) -> Iterator[Expression]:
    """One part of the input gives the output its size, and other parts are brought to that size."""
    if problem.keeps_size:
        return
    pieces: dict[bytes, tuple[Expression, Values]] = {}
    for piece in sorted((INPUT, *framings(problem)), key=lambda piece: piece.cost):
        if grids := problem.batch.values(piece):
            pieces.setdefault(b"".join(map(fingerprint, grids)), (piece, grids))
    frames = [piece for piece, grids in pieces.values() if problem.has_output_shapes(grids)]
    yield from frames
    frames += [call(selection.block, *size, 0) for size in predicted_sizes(problem)[:1]]
    simplest = [piece for piece, _ in pieces.values()][:_MAX_PIECES]
    for frame, piece in product(frames[:1], simplest):
        yield from (call(resizing.fitted, piece, frame, margin) for margin in (0, 1))
        yield from (call(place, piece, frame) for place in (resizing.centred, resizing.tiled))
    if problem.outputs[0].size >= 16:
        for mask, motif in product(simplest, repeat=2):
            shapes = zip(
                problem.batch.values(mask) or (), problem.batch.values(motif) or (), problem.outputs, strict=False
            )
            if all(a.size * b.size == output.size for a, b, output in shapes):
                yield call(resizing.fractal, mask, motif)


def _masks(problem: Problem, source: Expression) -> Iterator[Expression]:
    choices: list[Argument] = [
        *problem.shared_colours,
        call(colours.commonest, source),
        call(colours.rarest, source),
    ]
    yield from (source, call(colours.negative, source))
    yield from (call(colours.only, source, colour) for colour in choices)
