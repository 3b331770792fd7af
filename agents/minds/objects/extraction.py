"""Outputs made from objects: one cut out, their colours in order, their number, or all laid together."""

from collections.abc import Iterator
from itertools import product

import numpy as np

from agents.minds.objects.scene import Scene
from agents.minds.rules.object_facts import object_facts
from agents.minds.rules.predicates import Kind
from agents.minds.search.problem import Finding
from agents.minds.synthesis.goals import Goal
from dsl.grid import Grid, same
from dsl.language.expression import Expression, call
from dsl.language.values import DOWN, RIGHT, STRAIGHT, Choice
from dsl.ops import geometry, logic, selection
from dsl.ops import objects as ops
from dsl.perception.objects import Objects

# The numbers below were set by hand, and no measurement of any one of them is on record.

# How many tests that pick the same objects are reported. They may differ on a test input, but each must be weighed.
_MAX_ALTERNATIVES = 3


def cut_outs(scene: Scene, goal: Goal) -> Iterator[tuple[Expression, float]]:
    """Programs that pick one object of the goal's size from each input, with their costs.

    Objects that match the goal are sought first; failing those, any of the right size.
    """
    for margin in (0, 2):
        sized = [
            _sized(found, np.add(grid.shape, margin))
            for found, grid in zip(scene.objects, goal.grids, strict=False)
        ]
        if not all(each.any() for each in sized):
            continue
        for cut in (selection.box_of, selection.cut_out)[: 1 if margin else 2]:
            matching = [
                np.array(
                    [
                        fits and _matches(cut(found, np.arange(found.count) == index), grid, margin)
                        for index, fits in enumerate(each)
                    ]
                )
                for found, grid, each in zip(scene.objects, goal.grids, sized, strict=False)
            ]
            scene.problem.meter.spend(40 * len(sized) + 30 * sum(int(each.sum()) for each in sized))
            for test, cost in _tests(scene, matching if all(each.any() for each in matching) else sized):
                program = call(cut, scene.found, test)
                yield (call(geometry.trim, program), cost + 3) if margin else (program, cost + 2)


def _sized(found: Objects, shape: np.ndarray) -> Choice:
    return (ops.extent(found, DOWN) == shape[0]) & (ops.extent(found, RIGHT) == shape[1])


def _matches(patch: Grid | None, wanted: Grid, margin: int) -> bool:
    assert patch is not None
    return same(geometry.trim(patch) if margin else patch, wanted)


def _tests(scene: Scene, right: list[Choice]) -> Iterator[tuple[Expression, float]]:
    anything = call(logic.at_least, call(ops.measure, scene.found, "size"), 0)
    for selected in scene.single_out(np.concatenate(right), _MAX_ALTERNATIVES):
        yield selected.test or anything, selected.cost


def chosen_colours(scene: Scene) -> Iterator[Finding]:
    """Where each output is one colour, it may be that of one object."""
    problem = scene.problem
    if len({output.shape for output in problem.outputs}) > 1 or any(np.ptp(output) for output in problem.outputs):
        return
    for known in object_facts(scene.found):
        colours = problem.batch.values(known.expression) if known.kind is Kind.COLOUR else None
        right = [each == output[0, 0] for each, output in zip(colours or (), problem.outputs, strict=False)]
        if right and all(each.any() for each in right):
            for test, cost in _tests(scene, right):
                colour = call(selection.first_colour, known.expression, test)
                yield Finding(call(selection.block, *problem.outputs[0].shape, colour), cost + known.cost + 5)


def layouts(scene: Scene) -> Iterator[Expression]:
    found = scene.found
    sizes = [call(ops.measure, found, name) for name in ("size", "area", "odd_cells", "inner_cells", "holes")]
    orders = [*sizes, *(call(ops.rank_down, size) for size in sizes[:2]), call(ops.frequency, scene.main)]
    orders = list(scene.distinct([*orders, *(call(ops.margin, found, step) for step in STRAIGHT)]))
    yield call(selection.arranged, found)
    yield from (call(selection.piled, found, anchor) for anchor in selection.ANCHORS)
    summaries = [*(call(ops.colour_of, found, role) for role in ("main", "minor", "inner", "centre")), *sizes[2:]]
    summaries += [call(ops.rank_down, size) for size in sizes[::2]]
    if _has_cell_for_each(scene):
        yield from (call(selection.as_cells, found, summary) for summary in summaries)
    first = scene.problem.outputs[0]
    is_striped = (first == first[:1]).all() or (first == first[:, :1]).all()
    if is_striped:
        yield from (call(selection.listed, scene.main, *way) for way in product(orders, (DOWN, RIGHT)))


def _has_cell_for_each(scene: Scene) -> bool:
    cells = scene.problem.batch.values(call(selection.as_cells, scene.found, scene.main)) or ()
    return any(output.size % grid.size == 0 for grid, output in zip(cells, scene.problem.outputs[:1], strict=False))
