"""Outputs that show only the workspace. Each is put back in its input, where the key can be seen."""

from collections.abc import Iterator

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from agents.minds.search.problem import Problem
from dsl.language.expression import INPUT, Expression, call
from dsl.language.values import Grid
from dsl.ops import geometry, panels, selection
from dsl.ops.objects import objects


def workspace(problem: Problem) -> tuple[Expression, list[Grid]] | None:
    """The part of the input that is most like the outputs, and the inputs with the outputs in its place."""
    if any(after.size >= before.size for before, after in zip(problem.inputs, problem.outputs, strict=False)):
        return None
    sized = [(region, parts) for region in _regions() if (parts := problem.batch.values(region))]
    sized = [(region, parts) for region, parts in sized if problem.has_output_shapes(parts)]
    for region, parts in sorted(sized, key=lambda each: sum(map(_unlikeness, each[1], problem.outputs))):
        wholes = list(map(_put_back, problem.inputs, parts, problem.outputs))
        problem.meter.spend(
            sum(90 + part.size * whole.size / 600 for part, whole in zip(parts, wholes, strict=False))
        )
        if problem.is_solved_by(problem.starting_from(tuple(wholes)).batch.values(region)):
            return region, wholes
    return None


def _unlikeness(part: Grid, output: Grid) -> int:
    return int(np.count_nonzero(part != output) + np.count_nonzero((part == 0) != (output == 0)))


def _regions() -> Iterator[Expression]:
    for name, criterion in (("panels", "largest"), ("figures", "widest"), ("gaps", "largest")):
        yield (box := call(selection.picked_box, call(objects, INPUT, name), criterion))
        if name == "figures":
            yield call(geometry.trim, box)
    yield from (call(panels.panel, INPUT, index) for index in (-1, 0))


def _put_back(grid: Grid, part: Grid, output: Grid) -> Grid:
    places = (sliding_window_view(grid, part.shape) == part).all(axis=(2, 3))
    (top, left), whole = np.unravel_index(places.argmax(), places.shape), grid.copy()
    whole[top:, left:][: len(part), : len(part.T)] = output
    return whole
