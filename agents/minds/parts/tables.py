"""Outputs that keep the objects' rows and columns: a cell for each object, or each object itself."""

from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np

from agents.minds.parts.painting import Painter
from agents.minds.parts.things import Things
from agents.minds.search.problem import Finding, Problem
from dsl.grid import Grid
from dsl.language.expression import INPUT, Argument, Expression, call, cost_of
from dsl.language.values import CLEAR, DOWN, RIGHT, Step
from dsl.ops import colours, geometry, layouts, motions, parts, selection, series
from dsl.ops import objects as ops

# The numbers below were set by hand, and no measurement of any one of them is on record.

_MAX_RULES = 4
# So many of the objects' simplest numbers are tried as the order of a table.
_MAX_ORDERS = 4
# Rules that have few cells to go by can make almost anything fit. This is spread over the cells.
_LUCK = 8.0


def summaries(things: Things, grids: Sequence[Grid]) -> Iterator[Finding]:
    """A cell for each object, coloured by a short list of rules."""
    problem = things.problem
    if any(not 1 < count <= grid.size <= 4 * count for count, grid in zip(things.counts, grids, strict=False)):
        return
    wanted = []
    for found, grid in zip(things.shown, grids, strict=True):
        places = np.array([selection.bands(found, side) for side in (DOWN, RIGHT)]).T
        problem.meter.spend(50)
        if tuple(places.max(axis=0) + 1) != grid.shape:
            return
        wanted.append(grid[tuple(places.T)])
        if np.count_nonzero(wanted[-1]) != np.count_nonzero(grid):
            return
    cells = np.concatenate(wanted)
    roles = (call(ops.all_get, things.found, call(role, INPUT)) for role in (colours.commonest, colours.rarest))
    known = [*things.colours, *things.known(roles)]
    constants = list(dict.fromkeys(cells.tolist()))
    sources: list[Argument] = [*constants, *(each.expression for each in known)]
    table = np.array(
        [
            *([colour] * len(cells) for colour in constants),
            *(np.concatenate(each.values)[: len(cells)] for each in known),
        ]
    )
    holds, costs = things.tests
    painter = Painter(
        holds[:, : len(cells)],
        costs,
        table * (table != CLEAR),
        np.array(list(map(cost_of, sources))),
        problem.meter,
    )
    for found in painter.lists(cells, _MAX_RULES)[:2]:
        values = sources[found.default]
        for test, source in reversed(found.rules):
            values = call(parts.if_else, things.test(test), sources[source], values)
        if isinstance(values, Expression):
            program = call(selection.as_cells, things.found, values)
            yield Finding(program, 3 + things.found.cost + found.cost * (1 + _LUCK / len(cells)))


def divisions(problem: Problem, grids: Sequence[Grid]) -> Iterator[Things]:
    """More things to sum up: the input's equal parts."""
    if len(shapes := {grid.shape for grid in grids}) == 1 and 1 < grids[0].size * 4 <= problem.inputs[0].size:
        for source in (INPUT, call(geometry.crop, INPUT)):
            if problem.batch.values(found := call(parts.equal_parts, source, *min(shapes))):
                yield Things(problem, found)
                break


def tables(things: Things, grids: Sequence[Grid]) -> Iterator[Expression]:
    """Each object on the side that it points to."""
    found, shown = things.found, things.shown[0]
    if not 2 <= min(things.counts) <= max(things.counts) <= 9:
        return
    things.problem.meter.spend(15)
    if np.count_nonzero(grids[0]) == np.count_nonzero(shown.grid[shown.labels >= 0]):
        pointings = [call(motions.pointing, found, pointer) for pointer in ("odd_cells", "light_side")]
        places = [*pointings, *(call(motions.backwards, each) for each in pointings)]
        alone = call(parts.parts_of, found, "alone")
        yield from (call(layouts.in_table, alone, each, gap) for each in places for gap in (0, 1))


def wrappings(things: Things, grids: Sequence[Grid]) -> Iterator[Expression]:
    """The objects, or a cell for each, in full rows of one length: roughly as they lie, or in some order."""
    found, counts = things.found, things.counts[: len(grids)]
    if min(things.counts) < 4:
        return
    things.problem.meter.spend(15 * len(grids))
    sizes = [(each.table[2:4] - each.table[:2]).max(axis=1).tolist() for each in things.shown]
    for is_whole, gap in ((False, 0), (True, 0), (True, 1)):
        shapes = [
            [(side + gap) / (own + gap if is_whole else 1) for side, own in zip(grid.shape, size, strict=True)]
            for grid, size in zip(grids, sizes, strict=True)
        ]
        if [down * across for down, across in shapes] != counts or min(map(min, shapes)) < 2:
            continue
        cells = [call(parts.blocks, known.expression, 1, 1) for known in things.colours[:2]]
        numbers = [each.expression for each in things.quantities if len(set(each.values[0])) > 1][:_MAX_ORDERS]
        orders = [(each, each) for number in numbers for each in (number, call(ops.rank_down, number))]
        for axis, (step, other) in enumerate(((DOWN, RIGHT), (RIGHT, DOWN))):
            lengths = {int(shape[axis]) for shape in shapes}
            if len(lengths) > 1 and any(down != across for down, across in shapes):
                continue
            as_they_lie = call(ops.margin, found, -other), call(ops.margin, found, -step)
            drawings = [call(parts.parts_of, found, "alone")] if is_whole else cells
            for drawn, order in product(drawings, (as_they_lie, *orders)):
                places = call(layouts.wrapped, *order, step, min(lengths) * (len(lengths) == 1))
                yield call(layouts.in_table, drawn, places, gap)


def sequels(problem: Problem) -> Iterator[Expression]:
    """The input is a series of pictures of the output's size: the next one, or what most of them show."""
    panels = call(parts.parts_of, call(ops.objects, INPUT, "panels"), "box")
    if 2 * problem.outputs[0].size > problem.inputs[0].size:
        return
    for pictures in (*(call(series.frames, INPUT, way) for way in series.WAYS), panels):
        groups = problem.batch.values(pictures)
        if groups and problem.has_output_shapes(tuple(group[-1] for group in groups)):
            yield call(series.next_part, pictures)
            yield from (call(layouts.overlaid, pictures, Step(0, 0), rule, 0) for rule in layouts.RULES)
