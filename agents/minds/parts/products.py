"""Outputs that are a function of a few regions of the input: one's shape in another's colours, one for each cell of
another, or one inside another.

A frame gives the size: a region that is as large as the output, or the product of two. Every region that goes
evenly into the frame is stretched and tiled over it. The output is then painted from these layers, through their
outlines.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations, product

import numpy as np

from agents.minds.parts.painting import Painter, RuleList
from agents.minds.parts.regions import Region, Regions, region_of
from agents.minds.search.problem import Finding, Problem
from agents.minds.synthesis.goals import joined
from agents.minds.synthesis.output_sizes import predicted_sizes
from dsl.grid import Grid
from dsl.language.expression import Argument, Expression, call, cost_of
from dsl.language.values import TURNS
from dsl.ops import colours, logic, neighbours, normal_forms, panels, resizing, selection
from dsl.perception.panels import find_panels

# The numbers below were set by hand, and no measurement of any one of them is on record.

# Frames that are alike on the demonstrations may differ on a test. Each is a search of its own.
_MAX_FRAMES = 2
# The work of painting grows as the square of the layers.
_MAX_LAYERS = 48
_MAX_RULES = 3
# So many of the cheapest layers are also compared with each other, and so many regions are put inside a frame.
_COMPARED = 5
_INSET = 12
# So many regions of the frame's size are also layers in every turn.
_TURNED = 2
# Rules that have few cells to go by can make almost anything fit. This is spread over the cells.
_LUCK = 25.0
_LEAST_CELLS = 16

# An expression, and its cost apart from the frame, which a program repeats but chooses once.
Priced = tuple[Argument, float]


def products(problem: Problem, regions: Regions, grids: Sequence[Grid]) -> Iterator[Finding]:
    wanted = joined(tuple(grids))
    if len(wanted) < _LEAST_CELLS:
        return
    for frame in _frames(problem, regions, [grid.shape for grid in grids]):
        layers = _distinct(problem, _layers(problem, regions, frame), len(wanted), _MAX_LAYERS)
        inks = _inks(problem, regions, grids)
        tests = _distinct(problem, _tests(problem, list(layers)), len(wanted), 6 * _MAX_LAYERS)
        sizes = [grid.size for grid in grids]
        sources = layers | {ink: np.repeat(values, sizes).astype(np.uint8) for ink, values in inks.items()}
        if not tests or not (np.array(list(sources.values())) == wanted).any(axis=0).all():
            continue
        test_costs, source_costs = (np.array([cost for _, cost in each]) for each in (tests, sources))
        holds, table = np.array(list(tests.values())).view(np.bool_), np.array(list(sources.values()))
        for found in Painter(holds, test_costs, table, source_costs, problem.meter).lists(wanted, _MAX_RULES)[:2]:
            program = _program(frame, found, list(tests), list(sources))
            yield Finding(program, 2 + frame.cost / 2 + found.cost * (1 + _LUCK / len(wanted)))


def _program(frame: Expression, found: RuleList, tests: list[Priced], sources: list[Priced]) -> Expression:
    default = sources[found.default][0]
    if not (isinstance(default, Expression) and default.operation.gives != "Colour"):
        default = call(logic.filled, frame, default)
    rules = [call(logic.where, tests[test][0], sources[source][0]) for test, source in found.rules]
    return call(logic.stack, *rules, default) if rules else default


def _frames(problem: Problem, regions: Regions, shapes: list[tuple[int, ...]]) -> list[Expression]:
    """The simplest for each size that they give on the tests."""
    by_shapes = {region.shapes: region.expression for region in reversed(regions.plain)}
    frames = [each for own, each in by_shapes.items() if list(own[: len(shapes)]) == shapes]
    factors = {own: each for own, each in by_shapes.items() if _divides(own, shapes) and max(own) > (1, 1)}
    problem.meter.spend(3 * len(by_shapes) + 3 * len(factors) ** 2)
    for (first, mask), (second, motif) in product(factors.items(), repeat=2):
        if [(a[0] * b[0], a[1] * b[1]) for a, b, _ in zip(first, second, shapes, strict=False)] == shapes:
            frames.append(call(resizing.fractal, mask, motif))
    if not frames and factors and shapes == [output.shape for output in problem.outputs]:
        frames = [call(selection.block, *size, 0) for size in predicted_sizes(problem)[:1]]
    distinct: dict[object, Expression] = {}
    for frame in sorted(frames, key=cost_of):
        if grids := problem.batch.values(frame):
            distinct.setdefault(tuple(grid.shape for grid in grids), frame)
    return list(distinct.values())[:_MAX_FRAMES]


def _divides(shapes: Sequence[tuple[int, ...]], wholes: Sequence[tuple[int, ...]], margin: int = 0) -> bool:
    return all(
        min(whole) > 2 * margin and not ((whole[0] - 2 * margin) % shape[0] or (whole[1] - 2 * margin) % shape[1])
        for shape, whole in zip(shapes, wholes, strict=False)
    )


def _layers(problem: Problem, regions: Regions, frame: Expression) -> Iterator[Priced]:
    shapes = tuple(grid.shape for grid in problem.batch.values(frame) or ())
    framing = [region for region in regions.plain if region.shapes == shapes]
    for region in (*regions.plain, *regions.derived):
        part, cost = region.expression, region.expression.cost
        problem.meter.spend(8)
        if region.shapes == shapes:
            yield part, cost / 2
        elif _divides(region.shapes, shapes) and max(region.shapes) > (1, 1):
            yield call(resizing.fitted, part, frame, 0), cost / 2 + 0.5
            yield call(resizing.tiled, part, frame), cost / 2 + 0.5
    yield from _panel_layers(problem, regions, framing[0]) if framing else ()
    for region, turn in product(framing[:_TURNED], TURNS[1:]):
        if turn < 4 or all(height == width for height, width in shapes):
            yield call(normal_forms.turned, region.expression, turn), region.expression.cost / 2 + 1.5
    inner = [region for region in regions.plain if _is_inside(region, shapes)] if framing else []
    for region in inner[:_INSET]:
        cost = region.expression.cost / 2 + 1
        yield call(resizing.centred, region.expression, frame), cost
        if _divides(region.shapes, shapes, 1) or _divides([each[::-1] for each in region.shapes], shapes, 1):
            yield call(resizing.fitted, region.expression, frame, 1), cost + 0.1
    for region in framing[:2] if inner else ():
        yield call(neighbours.its_colour, call(neighbours.nearest, region.expression, "sides")), 3.0


def _panel_layers(problem: Problem, regions: Regions, frame: Region) -> Iterator[Priced]:
    """In a frame that has lines, a region may give each panel a colour, or be drawn in every one."""
    problem.meter.spend(20)
    if not find_panels(frame.grids[0]):
        return
    table = region_of(problem, call(panels.panel_colours, frame.expression))
    first = region_of(problem, call(panels.panel, frame.expression, 0))
    for region in (*regions.plain, *regions.derived) if table and first else ():
        for model, draw in ((table, panels.paint_panels), (first, panels.in_every_panel)):
            if model and region.shapes == model.shapes:
                yield call(draw, region.expression, frame.expression), region.expression.cost / 2 + 0.5


def _is_inside(region: Region, shapes: Sequence[tuple[int, ...]]) -> bool:
    pairs = zip(region.shapes, shapes, strict=True)
    return max(region.shapes) > (1, 1) and all(min(a) <= min(b) - 2 and max(a) <= max(b) - 2 for a, b in pairs)


def _inks(problem: Problem, regions: Regions, grids: Sequence[Grid]) -> dict[Priced, tuple[int, ...]]:
    """Colours that every output has: constants, and those that play a role in a region."""
    palettes = [set(grid.tobytes()) for grid in grids]
    constants = [colour for colour in dict.fromkeys(grids[0].tobytes()) if all(colour in each for each in palettes)]
    found: dict[tuple[int, ...], Priced] = {(c,) * len(problem.inputs): (c, cost_of(c)) for c in (0, *constants)}
    if any(each - {0, *constants} for each in palettes):
        for region, role in product((*regions.plain, *regions.derived), (colours.commonest, colours.rarest)):
            problem.meter.spend(10)
            if role(region.grids[0]) in palettes[0]:
                values = problem.batch.values(ink := call(role, region.expression))
                if values and all(value in each for value, each in zip(values, palettes, strict=False)):
                    found.setdefault(values, (ink, 0.5 + ink.cost / 2))
    return {ink: values[: len(grids)] for values, ink in found.items()}


def _tests(problem: Problem, layers: list[Priced]) -> Iterator[Priced]:
    for layer, cost in layers:
        yield from ((call(logic.coloured, layer), cost), (call(logic.equal, layer, 0), cost))
    for layer, cost in layers[: 2 * _COMPARED]:
        marked: list[Argument] = [
            *problem.shared_colours[:3],
            call(colours.commonest, layer),
            call(colours.rarest, layer),
        ]
        for colour in marked:
            yield (test := call(logic.equal, layer, colour)), cost + 1.5
            yield call(logic.no, test), cost + 1.8
    for (first, cost), (second, more) in combinations(layers[:_COMPARED], 2):
        yield call(logic.equal, first, second), cost + more + 1


def _distinct(problem: Problem, candidates: Iterable[Priced], cells: int, most: int) -> dict[Priced, np.ndarray]:
    """The cheapest for each result, with its cells in the demonstrations."""
    found: dict[bytes, Priced] = {}
    for candidate in sorted(candidates, key=lambda each: each[1]):
        problem.meter.spend(14)
        if len(found) < most and (values := problem.batch.values(candidate[0])):
            found.setdefault(b"".join([value.tobytes() for value in values]), candidate)
    return {candidate: np.frombuffer(key, np.uint8, cells) for key, candidate in found.items()}
