"""Outputs that show only the workspace. Each is put back in its input, where the key can be seen."""

from collections.abc import Iterator

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from agents.minds.search.problem import Problem
from dsl.language.expression import INPUT, Expression, call
from dsl.language.values import Grid
from dsl.ops import geometry, panels, selection
from dsl.ops.objects import objects

# Set by hand. Each is a search of its own.
_MOST_WORKSPACES = 2


def workspaces(problem: Problem) -> Iterator[tuple[Expression, list[Grid]]]:
    """A part of the input that has the outputs' size, and the inputs with the outputs in that place."""
    shown = len(problem.outputs)
    if any(after.size >= before.size for before, after in zip(problem.inputs, problem.outputs, strict=False)):
        return
    found: set[bytes] = set()
    for region in _regions():
        parts = problem.batch.values(region)
        if not parts or not problem.has_output_shapes(parts):
            continue
        wholes = list(map(_put_back, problem.inputs[:shown], parts, problem.outputs))
        problem.meter.spend(
            60 * shown + sum(part.size * whole.size for part, whole in zip(parts, wholes, strict=False)) / 600
        )
        again = problem.starting_from(tuple(wholes)).batch.values(region)
        if (key := b"".join(map(np.ndarray.tobytes, wholes))) not in found and problem.is_solved_by(again):
            found.add(key)
            yield region, wholes
        if len(found) == _MOST_WORKSPACES:
            return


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
