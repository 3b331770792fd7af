"""Candidates put together from the input's panels, or from other parts of it."""

from collections.abc import Iterator
from itertools import product

from agents.minds.search.problem import Problem
from agents.minds.synthesis.canvases import framings
from agents.minds.synthesis.output_sizes import predicted_sizes
from dsl.grid import fingerprint
from dsl.language.evaluation import Values
from dsl.language.expression import INPUT, Expression, call
from dsl.ops import geometry, panels, resizing, selection
from dsl.ops.objects import objects

# The numbers below were set by hand, and no measurement of any one of them is on record.

# How many parts of the input are tried in a frame and in pairs. The pairs grow as the square.
_MAX_PIECES = 20
_PANEL_CRITERIA = ("most_odd_cells", "fewest_odd_cells", "rarest_pattern")


def panel_grids(problem: Problem) -> Iterator[Expression]:
    if problem.batch.values(call(panels.panel, INPUT, 0)) is None:
        return
    merged, cells = call(panels.merged_panels, INPUT), call(panels.panel_colours, INPUT)
    singles = [merged, *(call(panels.panel, INPUT, index) for index in (0, 1, -1))]
    singles += [call(selection.picked_box, call(objects, INPUT, "panels"), name) for name in _PANEL_CRITERIA]
    yield from (*singles, cells, call(geometry.crop, cells))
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
    # A piece of another size may be right before a last step.
    yield from (piece for piece, _ in pieces.values())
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
