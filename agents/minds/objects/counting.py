"""Outputs that show a number: as the size of a block or a diagonal, or as cells coloured in a fixed order."""

from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np

from agents.minds.objects.scene import Scene
from agents.minds.search.problem import Finding, Problem
from agents.minds.synthesis.output_sizes import TOTALS, formulas
from dsl.grid import same
from dsl.language.expression import INPUT, Argument, Expression, call, cost_of
from dsl.language.values import DOWN, RIGHT
from dsl.ops import colours, logic, selection
from dsl.ops import objects as ops
from dsl.ops.geometry import side_length
from dsl.ops.panels import panel_colours

_ROLES = tuple(call(role, INPUT) for role in (colours.commonest, colours.rarest, colours.second_commonest))
# A tally names its cells by the letters of the alphabet.
_MAX_PLACES = 26
# Set by hand. More formulas for a number give the vote more rivals, and multiply the programs.
_MAX_FORMULAS = 2


def counts(problem: Problem, scenes: Sequence[Scene]) -> Iterator[Finding]:
    if any(len(set(output.tobytes()) - {0}) > 1 for output in problem.outputs):
        return
    outputs, inks = problem.outputs, _inks(problem)
    numbers = sorted(_numbers(problem, scenes), key=cost_of) if inks else []

    def simplest(wanted: list[int]) -> list[Argument]:
        return sorted(formulas(problem, numbers, wanted), key=cost_of)[:_MAX_FORMULAS]

    programs: list[Expression] = []
    heights, widths = ([output.shape[axis] for output in outputs] for axis in (0, 1))
    if not any(np.ptp(output) for output in outputs):
        programs += [call(selection.block, *parts) for parts in product(simplest(heights), simplest(widths), inks)]
    if all(same(selection.diagonal(len(output), output.max()), output) for output in outputs):
        programs += [call(selection.diagonal, *parts) for parts in product(simplest(heights), inks)]
    if len({output.shape for output in outputs}) == 1 and outputs[0].size <= _MAX_PLACES:
        shown = simplest([int(np.count_nonzero(output)) for output in outputs])
        programs += [call(selection.tally, *parts) for parts in product(shown, inks, _orders(problem))]
    # A number that is the same in every demonstration may be any of many.
    penalty = 4 if len({(output.shape, np.count_nonzero(output)) for output in outputs}) > 1 else 12
    for program in programs:
        if problem.is_solved_by(problem.batch.values(program)):
            yield Finding(program, program.cost + penalty)


def _inks(problem: Problem) -> list[Argument]:
    wanted = [int(output.max()) for output in problem.outputs]
    options: list[Argument] = [max(wanted), *_ROLES]
    return [
        ink
        for ink in options
        if (values := problem.batch.values(ink))
        and all(colour in (0, value) for colour, value in zip(wanted, values, strict=False))
    ][:2]


def _numbers(problem: Problem, scenes: Sequence[Scene]) -> Iterator[Expression]:
    yield from TOTALS
    present = set.union(*(set(grid.tobytes()) for grid in problem.inputs)) - {0}
    inks: list[Argument] = [*sorted(present), *_ROLES]
    yield from (call(colours.cell_total, call(colours.only, INPUT, colour)) for colour in inks)
    yield from (call(side_length, call(panel_colours, INPUT), side) for side in (DOWN, RIGHT))
    for scene in scenes:
        size = call(ops.measure, scene.found, "size")
        by_colour = [call(logic.equal, scene.main, colour) for colour in inks]
        by_size = [
            call(logic.at_least, size, 2),
            call(logic.equal, size, 1),
            call(logic.equal, call(ops.rank_down, size), 0),
        ]
        by_size += [
            call(logic.at_least, call(ops.measure, scene.found, name), 1) for name in ("holes", "odd_cells")
        ]
        both = [call(logic.every, colour, by_size[0]) for colour in by_colour]
        yield call(selection.object_total, scene.found)
        yield from (call(selection.how_many, choice) for choice in (*by_colour, *by_size, *both))


def _orders(problem: Problem) -> Iterator[str]:
    """Reading order; and the order in which the demonstrations fill the cells, then the rest as they are read."""
    uses = np.count_nonzero(problem.outputs, axis=0)
    for order in dict.fromkeys(
        (tuple(range(uses.size)), tuple(np.argsort(-uses, axis=None, kind="stable").argsort()))
    ):
        letters = np.array([chr(ord("a") + place) for place in order]).reshape(uses.shape)
        yield ";".join(map("".join, letters))
