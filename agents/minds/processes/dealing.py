"""Colours that are dealt in turn from a list in the grid: to rings, stripes, ranks or a walker's steps."""

from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np

from agents.minds.rules.predicates import Fact, Kind
from agents.minds.search.problem import Problem
from dsl.language.expression import INPUT, Argument, Expression, call
from dsl.language.values import DOWN, RIGHT, Grid, Numbers
from dsl.ops import colour_lists, colours, geometry, resizing, selection
from dsl.ops.objects import objects
from dsl.perception.objects import Table

# The numbers below were set by hand, and checked only by what they solve of `dev-study`.

# The share of the cells that a layer must get right, and how many layers are given.
_LEAST_RIGHT, _LAYERS = 0.85, 6
# The numbers that the first colour may go to.
_FIRSTS = np.arange(4)


def dealt_layers(problem: Problem, facts: Sequence[Fact], values: Table, grids: Numbers, inks: Grid) -> list[Fact]:
    """`values` has each fact's number at some cells, which are in demonstrations `grids` and must get `inks`."""
    one, other = np.nonzero((grids == grids[:, np.newaxis]) & (inks < inks[:, np.newaxis]))
    problem.meter.spend(40 + len(one) * len(values) / 150)
    if len(set(grids[one].tolist())) < min(2, len(problem.outputs)):
        return []
    clashes = (values[:, one] == values[:, other]).mean(axis=1)
    usable = np.flatnonzero(clashes < (1 - _LEAST_RIGHT) / 3)
    places = values[usable] - _FIRSTS[:, np.newaxis, np.newaxis]
    drawn = [set(inks[grids == index].tolist()) for index in range(len(problem.outputs))]
    layers = []
    for listed in _lists(problem, drawn) if len(usable) else ():
        rows = (problem.batch.values(listed) or ())[: len(drawn)]
        lengths = np.array([row.size for row in rows])
        flat, starts, ends = np.concatenate(rows, axis=None), (np.cumsum(lengths) - lengths)[grids], lengths[grids]
        within = {"repeat": places % ends, "last": np.clip(places, 0, ends - 1)}
        problem.meter.spend(60 + places.size / 30)
        for ending, at in within.items():
            shares = ((flat[starts + at] == inks) & (places >= 0)).mean(axis=2)
            for first, row in np.argwhere(shares >= _LEAST_RIGHT).tolist():
                known, is_short = facts[usable[row]], (places[first, row] < ends).all()
                for name in ("clear", ending) if is_short else (ending,):
                    layer = call(colour_lists.listed_colour, listed, known.expression, first, name)
                    cost = 1 + listed.cost + known.cost + first / 3 + colour_lists.ENDINGS.index(name) / 5
                    layers.append((cost - 40 * shares[first, row], Fact(layer, Kind.COLOUR, cost)))
    ranked = [known for _, known in sorted(layers, key=lambda pair: pair[0])]
    for_each_number = {known.expression.arguments[1]: known for known in ranked[::-1]}
    return [*dict.fromkeys([*ranked[:2], *sorted(for_each_number.values(), key=ranked.index)])][:_LAYERS]


def _lists(problem: Problem, drawn: Sequence[set[int]]) -> Iterator[Expression]:
    """The distinct ones that have the colours which each demonstration draws."""
    seen: set[tuple[bytes, ...]] = set()

    def is_new(expression: Expression) -> bool:
        cells = tuple(grid.tobytes() for grid in problem.batch.values(expression) or ())
        is_useful = cells and cells not in seen and all(map(set.issubset, drawn, cells))
        seen.add(cells)
        return bool(is_useful)

    orders: list[Argument] = [DOWN, RIGHT, *colour_lists.ORDERS]
    for key, order in product(filter(is_new, _keys(problem)), orders):
        if is_new(spaced := call(colour_lists.colour_list, key, order)):
            close = call(resizing.compact, spaced)
            forwards = [spaced, *filter(is_new, (close, call(resizing.squeeze, close)))]
            yield from (*forwards, *filter(is_new, (call(geometry.flip, each, RIGHT) for each in forwards)))


def _keys(problem: Problem) -> Iterator[Expression]:
    yield INPUT
    scenery: list[Argument] = [*problem.shared_colours[:-3:-1], call(colours.commonest, INPUT)]
    cleared = [call(colours.without, INPUT, colour) for colour in scenery]
    yield from cleared
    if len(scenery) > 2:
        yield call(colours.without, cleared[0], scenery[1])
    for grid, name in product((INPUT, cleared[0]), ("figures", "clusters")):
        yield call(selection.picked, call(objects, grid, name), "most_colours")
    yield call(selection.picked, call(objects, INPUT, "pieces"), "smallest")
