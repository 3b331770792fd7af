"""Everything that the cell rules may ask about a cell. Each colour fact is also a colour that a rule may give."""

from collections.abc import Callable, Iterator
from functools import cache

from agents.minds.rules.object_facts import fact, for_cells, object_facts
from agents.minds.rules.predicates import Fact, Kind
from agents.minds.search.problem import Problem
from agents.minds.search.segmentations import segmentations
from agents.minds.synthesis.added import added_calls
from dsl.language.expression import INPUT, Expression, call
from dsl.language.values import AXES, DIAGONAL, DIRECTIONS, DOWN, RIGHT, STRAIGHT, TURNS, Step
from dsl.ops import colour_lists, colours, geometry, lines, logic, neighbours, paths
from dsl.ops import objects as object_ops

# The operation that reads a table of colours from the grid.
Legend = Callable[..., object]

_SEGMENTATIONS = ("pieces", "figures", "regions", "panels", "colours", "strokes")
_RARE_CLUSTERS = call(object_ops.objects, call(colours.only, INPUT, call(colours.rarest, INPUT)), "clusters")
_FAR_STEPS = tuple(
    dict.fromkeys(Step(*far).turned(turn) for far in ((0, 2), (2, 2), (1, 2), (0, 3)) for turn in TURNS)
)
_SIGHTS = {step: call(lines.look, INPUT, step) for step in DIRECTIONS}


def vocabulary(problem: Problem, legend: Legend = colour_lists.next_colours) -> list[Fact]:
    prior = problem.prior
    facts = list(_grid_facts(legend))
    facts += [
        fact(each, Kind.COLOUR if each.operation.gives == "Grid" else Kind.NUMBER) for each in added_calls(problem)
    ]
    choices = (call(object_ops.objects, INPUT, name) for name in _SEGMENTATIONS)
    for found in segmentations(problem.batch, (each for each in choices if prior.admits(each))):
        facts += _facts_from_objects(found)
    return [known for known in facts if known.reference or prior.admits(known.expression)]


def every_fact(legend: Legend) -> list[Fact]:
    """All that `vocabulary` may give, whatever the problem, but for what plug-ins add."""
    choices = (call(object_ops.objects, INPUT, name) for name in _SEGMENTATIONS)
    return [*_grid_facts(legend), *(known for found in choices for known in _facts_from_objects(found))]


@cache
def local_facts() -> tuple[Fact, ...]:
    """Only what lies within two cells."""
    rings = [call(neighbours.around, INPUT, name) for name in ("sides", "corners", "ring")]
    steps = (*DIRECTIONS, *(step for step in _FAR_STEPS if max(map(abs, step)) == 2 and not sum(step) % 2))
    return (
        fact(INPUT, Kind.COLOUR, reference=True),
        *(fact(call(neighbours.neighbour, INPUT, step), Kind.COLOUR) for step in steps),
        *(fact(call(neighbours.majority, ring), Kind.COLOUR) for ring in rings),
        *(fact(call(neighbours.palette, ring), Kind.PALETTE) for ring in rings),
        *(fact(call(neighbours.coloured_count, ring), Kind.NUMBER) for ring in rings),
    )


@cache
def _grid_facts(legend: Legend) -> tuple[Fact, ...]:
    roles = [call(role, INPUT) for role in (colours.commonest, colours.rarest)]
    return (
        fact(INPUT, Kind.COLOUR, reference=True),
        *(fact(call(logic.filled, INPUT, role), Kind.COLOUR, reference=True) for role in roles),
        *(fact(expression, Kind.COLOUR) for expression in _colours(legend)),
        *(fact(expression, Kind.NUMBER) for expression in _numbers()),
        *(fact(expression, Kind.PALETTE) for expression in _palettes()),
    )


def _colours(legend: Legend) -> Iterator[Expression]:
    yield from (call(neighbours.neighbour, INPUT, step) for step in (*DIRECTIONS, *_FAR_STEPS))
    yield from (call(lines.first, sight) for sight in _SIGHTS.values())
    for step in STRAIGHT:
        for read in (lines.last, lines.next_other, lines.beyond, lines.reflected, lines.at_edge):
            yield call(read, _SIGHTS[step])
    for step in AXES:
        yield call(lines.agreed, call(lines.first, _SIGHTS[step]), call(lines.first, _SIGHTS[-step]))
        yield call(lines.agreed, *(call(neighbours.neighbour, INPUT, side) for side in (step, -step)))
        yield call(colours.class_colour, INPUT, call(lines.line_number, INPUT, step))
        yield call(lines.continued, INPUT, step)
        yield call(geometry.flip, INPUT, step)
        yield call(geometry.in_place, INPUT, call(geometry.flip, call(geometry.crop, INPUT), step))
    for step in STRAIGHT:
        yield call(
            object_ops.looked_up,
            call(legend, call(object_ops.objects, INPUT, "blocks"), step),
            INPUT,
        )
    for quarters in (1, 2, 3):
        yield call(geometry.rotate, INPUT, quarters)
        yield call(geometry.in_place, INPUT, call(geometry.rotate, call(geometry.crop, INPUT), quarters))
    for name in neighbours.NEIGHBOURHOODS:
        yield call(neighbours.majority, call(neighbours.around, INPUT, name))
    for name in ("sides", "ring"):
        yield call(neighbours.its_colour, call(neighbours.nearest, INPUT, name))
    yield call(colours.class_colour, INPUT, call(lines.ring_number, INPUT))
    yield call(logic.filled, INPUT, call(colours.second_commonest, INPUT))
    pieces = call(object_ops.objects, INPUT, "pieces")
    main, size = call(object_ops.colour_of, pieces, "main"), call(object_ops.measure, pieces, "size")
    for pick in (object_ops.of_greatest, object_ops.of_least):
        yield call(logic.filled, INPUT, call(pick, main, size))


def _numbers() -> Iterator[Expression]:
    for name in neighbours.NEIGHBOURHOODS:
        for count in (neighbours.coloured_count, neighbours.alike_count):
            yield call(count, call(neighbours.around, INPUT, name))
    periodic = [call(neighbours.how_far, call(neighbours.nearest, INPUT, name)) for name in ("sides", "ring")]
    periodic.append(call(lines.ring_number, INPUT))
    periodic.append(call(paths.walk_from, INPUT, call(colours.only, INPUT, call(colours.rarest, INPUT))))
    for step in STRAIGHT:
        periodic += [call(read, _SIGHTS[step]) for read in (lines.room, lines.distance)]
        yield call(lines.run, _SIGHTS[step])
        yield call(lines.coloured_ahead, _SIGHTS[step])
        yield call(logic.remainder, call(lines.run, _SIGHTS[step]), 2)
    yield from (call(lines.distance, _SIGHTS[step]) for step in DIAGONAL)
    for marks in (INPUT, call(colours.only, INPUT, call(colours.rarest, INPUT))):
        near = call(neighbours.nearest, marks, "sides")
        offsets = [call(neighbours.how_far_along, near, step) for step in (DOWN, RIGHT)]
        yield from (*offsets, *(call(logic.remainder, offset, 2) for offset in offsets))
        yield from (call(lines.balance, *pair) for pair in (offsets, offsets[::-1]))
        yield from (call(neighbours.lies_toward, near, step) for step in STRAIGHT)
        periodic += [call(neighbours.how_far, call(neighbours.nearest, marks, "ring"))] * (marks is not INPUT)
    for numbers in periodic:
        yield from (numbers, call(logic.remainder, numbers, 2), call(logic.remainder, numbers, 3))
    yield call(
        object_ops.spread,
        call(object_ops.boxes, _RARE_CLUSTERS),
        call(object_ops.measure, _RARE_CLUSTERS, "square"),
    )
    for step in (DOWN, RIGHT):
        for read in (lines.room, lines.distance, lines.run):
            yield call(lines.balance, call(read, _SIGHTS[step]), call(read, _SIGHTS[-step]))
        for read in (lines.run, lines.coloured_ahead):
            yield (both_ways := call(lines.total, call(read, _SIGHTS[step]), call(read, _SIGHTS[-step])))
            yield call(lines.extremity, both_ways)
    yield from (call(count, INPUT) for count in (neighbours.thickness, colours.colour_rank, colours.colour_count))


def _palettes() -> Iterator[Expression]:
    seen = {step: call(lines.seen, sight) for step, sight in _SIGHTS.items()}
    yield from seen.values()
    for combine in (lines.either, lines.common):
        yield from (call(combine, seen[step], seen[-step]) for step in AXES)
    yield from (
        call(neighbours.palette, call(neighbours.around, INPUT, name)) for name in neighbours.NEIGHBOURHOODS
    )
    yield call(colours.spans, INPUT)


@cache
def _facts_from_objects(found: Expression) -> tuple[Fact, ...]:
    name = found.arguments[1]
    facts = [for_cells(found, known) for known in object_facts(found)]
    owners = [found]
    if name in ("pieces", "figures"):
        owners.append(call(object_ops.boxes, found))
        cheap = [known for known in object_facts(found) if known.cost <= 1.2]
        facts += [for_cells(owners[1], known) for known in cheap]
    for owner in owners:
        insets = {step: call(object_ops.inset, owner, step) for step in STRAIGHT}
        numbers = [*insets.values(), *(call(lines.balance, insets[s], insets[-s]) for s in (DOWN, RIGHT))]
        images = [
            *(call(object_ops.flip_each, owner, step) for step in AXES),
            call(object_ops.rotate_each, owner, 2),
        ]
        images += [call(colours.class_colour, INPUT, call(object_ops.place, owner))] * (owner is owners[-1])
        facts += [Fact(expression, Kind.NUMBER, expression.cost + 0.5) for expression in numbers]
        facts += [Fact(expression, Kind.COLOUR, expression.cost + 0.5) for expression in images]
    return tuple(facts)
