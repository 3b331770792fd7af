"""Rules that go through the cells in order, each cell following from those already drawn.

Such a rule could be hard to find by trial, since one wrong cell spoils all that follow. But the outputs show what
every cell saw on its turn: the output where cells come earlier, and the input elsewhere. So the cell rules learn it
from those neighbours in one pass, and it is run only when it fits.
"""

from collections.abc import Iterator
from functools import cache
from itertools import product

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from agents.minds.rules.cell_rules import BeamSettings, RuleLearner
from agents.minds.rules.cell_table import CellTable
from agents.minds.rules.object_facts import fact
from agents.minds.rules.predicates import Kind
from agents.minds.search.problem import Finding, Problem
from dsl.language.expression import INPUT, Expression, call
from dsl.language.values import CLEAR, DIAGONAL, DIRECTIONS, STRAIGHT, Field, Grid, Step
from dsl.ops import lines, logic, neighbours
from dsl.ops.sweeps import sweep

# The numbers below were set by hand, and checked only by what they solve of `dev-study`.

# How far a cell sees.
_REACH = 3
# An order is tried if this share of the changed cells see an earlier one, and this share a coloured cell at all.
_LEAST_CHAINED, _LEAST_CAUSED = 0.4, 0.995
# How many orders are tried.
_ORDERS = 3
_BEAM = BeamSettings(penalty=1.2, width=5, depth=4, max_cost=55)
_STEPS = [
    Step(dy, dx)
    for dy, dx in product(range(-_REACH, _REACH + 1), repeat=2)
    if max(abs(dy), abs(dx)) < _REACH or abs(dy) + abs(dx) == _REACH
]
_ROWS, _COLUMNS = np.array(_STEPS).T + _REACH


def sweeps(problem: Problem) -> Iterator[Finding]:
    if not problem.keeps_size:
        return
    table = CellTable(problem)
    changed, shown = table.unlike(INPUT)[: table.cells], len(problem.outputs)
    if 2 * np.count_nonzero(table.flatten(problem.inputs)[: table.cells][changed]) >= np.count_nonzero(changed):
        return
    before, after = (_around(grids[:shown], CLEAR) for grids in (problem.inputs, problem.outputs))
    problem.meter.spend(100 * shown + before.size / 150)
    options = []
    for order, is_symmetric in _orders():
        if not (fields := problem.batch.values(order)):
            continue
        turns = _around(fields[:shown], -1)
        is_earlier = turns < turns[_STEPS.index(Step(0, 0))]
        seen = np.where(is_earlier, after, before)
        problem.meter.spend(80 * shown + before.size / 150)
        chained = (seen != before)[:, changed].any(axis=0).mean()
        if chained >= _LEAST_CHAINED and (seen[:, changed] % CLEAR).any(axis=0).mean() >= _LEAST_CAUSED:
            options.append((order, is_symmetric, seen))
    for order, is_symmetric, seen in sorted(options, key=lambda each: _disorder(each[2], table))[:_ORDERS]:
        yield from _learned(problem, order, is_symmetric, seen)


def _around(grids: tuple[Grid | Field, ...], outside: int) -> Grid:
    """A row for each step, and a column for each cell."""
    parts = []
    for grid in grids:
        padded = np.full(np.add(grid.shape, 2 * _REACH), outside, np.int8)
        padded[_REACH:-_REACH, _REACH:-_REACH] = grid
        parts.append(sliding_window_view(padded, grid.shape)[_ROWS, _COLUMNS].reshape(len(_STEPS), -1))
    return np.concatenate(parts, axis=1).view(np.int8)


def _disorder(seen: Grid, table: CellTable) -> float:
    """The fewest cells that differ from what they see at one step."""
    return float(np.count_nonzero(seen % CLEAR != table.wanted[: table.cells], axis=1).min())


def _learned(problem: Problem, order: Expression, is_symmetric: bool, seen: Grid) -> Iterator[Finding]:
    table, facts = CellTable(problem), [fact(INPUT, Kind.COLOUR, reference=True)]
    for step, row in zip(_STEPS, seen, strict=True):
        if any(step):
            table.adopt(neighbour := call(neighbours.neighbour, INPUT, step), row)
            facts.append(fact(neighbour, Kind.COLOUR))
    for name, steps in (("sides", STRAIGHT), ("corners", DIAGONAL), ("ring", DIRECTIONS)):
        around, colours = call(neighbours.around, INPUT, name), seen[[*map(_STEPS.index, steps)]].astype(np.int32)
        table.adopt(count := call(neighbours.coloured_count, around), np.count_nonzero(colours % CLEAR, axis=0))
        table.adopt(palette := call(neighbours.palette, around), np.bitwise_or.reduce(1 << colours) & ~(1 << CLEAR))
        facts += [fact(count, Kind.NUMBER), fact(palette, Kind.PALETTE)]
    if not is_symmetric:
        facts += [fact(call(logic.remainder, order, period), Kind.NUMBER) for period in (2, 3)]
    for finding in RuleLearner(table, facts, is_symmetric).learn(INPUT, _BEAM):
        if finding.cost < _BEAM.max_cost:
            problem.meter.spend(200)
            yield Finding(call(sweep, order, finding.program), finding.cost + order.cost + 1.5)
        return


@cache
def _orders() -> list[tuple[Expression, bool]]:
    """Line by line from a side, or outwards from the drawing. The second kind is the same in all directions."""
    outward = [call(neighbours.how_far, call(neighbours.nearest, INPUT, name)) for name in ("ring", "sides")]
    by_lines = [call(lines.room, call(lines.look, INPUT, step)) for step in STRAIGHT]
    return [*((order, False) for order in by_lines), *((order, True) for order in outward)]
