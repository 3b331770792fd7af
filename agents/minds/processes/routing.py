"""Outputs that draw shortest paths.

A path starts and ends beside colours that touch the changed cells in every demonstration, and it passes through the
colours that change. That leaves few routes to try. The ways of breaking ties are tried only for those whose
shortest paths, all taken together, cover what was drawn.
"""

from collections.abc import Iterator
from itertools import product

import numpy as np

from agents.minds.processes.walking import coloured_trails
from agents.minds.rules.cell_table import CellTable
from agents.minds.search.problem import Finding, Problem
from dsl.cell_sets import CellSets, next_to
from dsl.language.expression import INPUT, Argument, Expression, call
from dsl.language.values import DIRECTIONS, Grid
from dsl.ops import colours, lines, logic, neighbours, routes, walks

# The numbers below were set by hand, and checked only by what they solve of `dev-study`.

# The most of the changed cells that may lie inside a block of others, and the fewest for each demonstration.
_MOST_THICK, _FEWEST_CELLS = 0.3, 3
# The share of the changed cells that all shortest paths must cover, and how well the chosen ones must agree.
_LEAST_COVER, _LEAST_OVERLAP = 0.8, 0.7
# How many routes have their ties broken, and how many of those are coloured.
_REFINED, _COLOURED = 4, 2


def shortest_paths(problem: Problem) -> Iterator[Finding]:
    if not problem.keeps_size or not _are_paths(problem):
        return
    table = CellTable(problem)
    changed, before = table.unlike(INPUT), table.flatten(problem.inputs)
    ground = int(np.bincount(before[changed]).argmax())
    if (before[changed] == ground).mean() < _LEAST_COVER or (table.wanted[before == ground] != ground).all():
        return
    changed &= before == ground

    def overlap(trails: Expression) -> float:
        steps = table.row(call(walks.trail_number, trails, "steps"))
        path = steps is not None and (steps >= 0) & (before == ground)
        return np.count_nonzero(path & changed) / np.count_nonzero(path | changed)

    covering = []
    for (starts, ends, goal), passable in product(_journeys(problem, ground), _passables(problem, ground)):
        for moves in (("upright_first", "across_first"), ("diagonal_first", "straight_first")):
            every = call(routes.route, INPUT, starts, ends, passable, goal, moves[0], "all")
            if _covers(problem, every, ground):
                covering.append((every.cost / 50 - overlap(every), every, moves))
    refined = [
        call(routes.route, *every.arguments[:5], each, ties)
        for _, every, moves in sorted(covering, key=lambda entry: entry[0])[:_REFINED]
        for each, ties in [(moves[0], "all"), *product(moves, routes.TIES[:2])]
    ]
    for trails in sorted(refined, key=lambda each: each.cost / 50 - overlap(each))[:_COLOURED]:
        if overlap(trails) >= _LEAST_OVERLAP:
            yield from coloured_trails(problem, [trails], trails.cost - 3)


def _are_paths(problem: Problem) -> bool:
    """Whether the changed cells are mostly thin, and joined to each other."""
    total = thick = joined = 0
    for before, after in zip(problem.inputs, problem.outputs, strict=False):
        sets = CellSets(before.shape)
        cells, ring = sets.of((before != after) & (after != 0)), [sets.offset(step) for step in DIRECTIONS]
        total, joined = total + cells.bit_count(), joined + (cells & next_to(cells, ring)).bit_count()
        thick += (cells & ~next_to(sets.inside & ~cells, ring)).bit_count()
        problem.meter.spend(35)
    return total >= _FEWEST_CELLS * len(problem.outputs) and thick <= _MOST_THICK * total < joined / 2


def _covers(problem: Problem, trails: Expression, ground: int) -> bool:
    """Judged on the first demonstration alone, which is enough to drop most."""
    first = problem.batch.compute(trails, first=1)
    changed = (problem.inputs[0] == ground) & (problem.outputs[0] != ground)
    covered = np.count_nonzero(walks.trail_number(first[0], "steps")[changed] >= 0) if first else -1
    return bool(covered >= _LEAST_COVER * np.count_nonzero(changed))


def _journeys(problem: Problem, ground: int) -> Iterator[tuple[Expression, Expression, str]]:
    """Starts, ends and goals."""
    touched = [_touched(before, after) for before, after in zip(problem.inputs, problem.outputs, strict=False)]
    roles: list[Argument] = [*problem.shared_colours, call(colours.rarest, INPUT)]
    distinct = {problem.batch.values(role): role for role in roles[::-1]}
    marks = [
        call(logic.equal, INPUT, role)
        for values, role in distinct.items()
        if values and ground not in values and all(map(set.__contains__, touched, values))
    ]
    problem.meter.spend(60 * len(touched))
    edge = call(logic.equal, call(lines.ring_number, INPUT), 0)
    exits = call(logic.every, edge, call(logic.equal, INPUT, ground))
    few = [
        each for each in marks if max(map(np.count_nonzero, problem.batch.values(each) or ())) <= routes.MAX_ROUTES
    ]
    for starts in few:
        yield from ((starts, ends, "nearest") for ends in (*marks, exits))
        yield from ((starts, ends, "chain") for ends in few if ends is not starts)
    yield exits, exits, "nearest"
    scenery: list[Argument] = [0, *problem.shared_colours[-1:]]
    for colour in scenery:
        others = call(logic.coloured, call(colours.without, INPUT, colour) if colour else INPUT)
        yield others, others, "alike"


def _touched(before: Grid, after: Grid) -> set[int]:
    sets = CellSets(before.shape)
    cells = sets.of(before != after)
    return set(before[sets.mask(next_to(cells, [0, *map(sets.offset, DIRECTIONS)]) & sets.inside)].tobytes())


def _passables(problem: Problem, ground: int) -> list[Expression]:
    """The colour that changes; all but one other; or the first, but for what lies beside another."""
    on_ground, others = (
        call(logic.equal, INPUT, ground),
        [each for each in problem.shared_colours if each != ground],
    )
    ring = call(neighbours.palette, call(neighbours.around, INPUT, "ring"))
    masks = [on_ground, *(call(logic.no, call(logic.equal, INPUT, colour)) for colour in others[-1:])]
    pairs = list(zip(problem.outputs, problem.inputs, problem.batch.values(ring) or (), strict=False))
    beside = np.bitwise_or.reduce(np.concatenate([near[after != before] for after, before, near in pairs]))
    avoided = [colour for colour in others if not beside >> colour & 1]
    return masks + [call(logic.every, on_ground, call(logic.no, call(logic.has, ring, each))) for each in avoided]
