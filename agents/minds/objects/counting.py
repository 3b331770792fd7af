"""Outputs that show a number: as the size of a block, or as so many cells along a path."""

from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np

from agents.minds.objects.scene import Scene
from agents.minds.search.problem import Finding, Problem
from agents.minds.synthesis.last_steps import filled_paths
from agents.minds.synthesis.output_sizes import TOTALS, formulas
from dsl.language.expression import INPUT, Argument, Expression, call, cost_of
from dsl.language.values import DOWN, RIGHT
from dsl.ops import colours, figures, logic, selection
from dsl.ops import objects as ops
from dsl.ops.geometry import side_length
from dsl.ops.panels import panel_colours

_ROLES = tuple(call(role, INPUT) for role in (colours.commonest, colours.rarest, colours.second_commonest))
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
    else:
        shown = simplest([int(np.count_nonzero(output)) for output in outputs])
        for path, turn in filled_paths(problem):
            for count, height, width, ink in product(shown, simplest(heights)[:1], simplest(widths)[:1], inks):
                canvas = call(selection.block, height, width, 0)
                programs.append(
                    call(figures.filled_along, call(figures.path_number, canvas, path, turn), count, ink)
                )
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
