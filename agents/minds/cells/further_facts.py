"""Facts that fewer puzzles need, or that take longer to work out than those of `vocabulary`.

A beam search over all of them at once loses rules that it finds among fewer. So they are learned from apart, with
only the cheapest of the usual facts.
"""

from functools import cache
from itertools import product

from agents.minds.rules.object_facts import fact, for_cells
from agents.minds.rules.predicates import Fact, Kind
from agents.minds.search.problem import Problem
from agents.minds.search.segmentations import segmentations
from dsl.language.expression import INPUT, Argument, Expression, call
from dsl.language.values import DIAGONAL, DIRECTIONS, DOWN, LEFT, RIGHT, STRAIGHT, UP
from dsl.ops import (
    colours,
    layers,
    lines,
    logic,
    marks,
    masks,
    neighbours,
    painting,
    paths,
    reflections,
    relations,
    selection,
    symmetry,
)
from dsl.ops import objects as ops

# The costs below were set by hand, and checked only by what they solve of `dev-study`. A fact's own operations
# count its set of objects or its step each time that they name it, which would overprice these.

# Each part of the drawing takes about a millisecond.
_MOST_PARTS = 5
_PART_DISCOUNT = 0.5

_PIECES = call(ops.objects, INPUT, "pieces")
_RAREST, _COMMONEST = (call(role, INPUT) for role in (colours.rarest, colours.commonest))
_CUTS = ("rectangles", call(ops.objects, call(colours.negative, INPUT), "rectangles"), "clusters", "enclosures")


def further_facts(problem: Problem) -> list[Fact]:
    facts = list(_of_any_grid())
    for part in _parts(problem):
        facts += _seen_in(part)
    for found in segmentations(problem.batch, _CUTS):
        facts += _of_objects(found)
    # What hides other things is gone from the outputs.
    left = set(b"".join(output.tobytes() for output in problem.outputs))
    hiding = [colour for colour in problem.shared_colours if colour not in left][:2]
    uncovered = (call(layers.restacked, call(symmetry.unknown, INPUT, colour), "top") for colour in hiding)
    facts += [Fact(each, Kind.COLOUR, 2.5) for each in uncovered]
    return facts


def _parts(problem: Problem) -> list[Expression]:
    """Distinct parts of the drawing: one colour, all but one, or the largest piece."""
    named: list[Argument] = [*problem.shared_colours[:2], _RAREST, _COMMONEST]
    options = [call(keep, INPUT, colour) for colour in named for keep in (colours.only, colours.without)]
    options.insert(2, call(selection.picked, _PIECES, "largest"))
    distinct = {b"".join(grid.tobytes() for grid in problem.inputs): INPUT}
    for part in options:
        if (grids := problem.batch.values(part)) and all(grid.any() for grid in grids):
            distinct.setdefault(b"".join(grid.tobytes() for grid in grids), part)
    return list(distinct.values())[1 : 1 + _MOST_PARTS]


@cache
def _seen_in(part: Expression) -> tuple[Fact, ...]:
    """What a cell would see if the grid held nothing else."""
    near = [call(neighbours.nearest, part, name) for name in ("sides", "ring")]
    sights = {step: call(lines.look, part, step) for step in DIRECTIONS}
    distances = [call(neighbours.how_far, each) for each in near]
    seen = [*(call(neighbours.its_colour, each) for each in near), *(call(lines.first, s) for s in sights.values())]
    clusters = call(ops.objects, part, "clusters")
    seen += [call(painting.enclosed, part), call(painting.connect, part, "straight")]
    seen.append(call(ops.painted, call(ops.boxes, clusters), call(ops.colour_of, clusters, "main")))
    counts = [
        call(lines.total, *(call(lines.coloured_ahead, sights[way]) for way in (step, -step)))
        for step in (DOWN, RIGHT)
    ]
    numbers = [
        *counts,
        call(paths.walk_from, INPUT, part),
        call(neighbours.coloured_count, call(neighbours.around, part, "ring")),
        *distances,
        *(call(logic.remainder, each, 2) for each in distances),
        *(call(neighbours.how_far_along, near[0], step) for step in (DOWN, RIGHT)),
        *(call(neighbours.lies_toward, near[0], step) for step in STRAIGHT),
        *(call(lines.distance, sights[step]) for step in STRAIGHT),
    ]
    return (
        *(Fact(each, Kind.COLOUR, each.cost - _PART_DISCOUNT) for each in seen),
        *(Fact(each, Kind.NUMBER, each.cost - _PART_DISCOUNT) for each in numbers),
        Fact(call(logic.filled, INPUT, call(colours.rarest, part)), Kind.COLOUR, 2.5, reference=True),
    )


@cache
def _of_objects(found: Expression) -> tuple[Fact, ...]:
    sizes = [call(ops.measure, found, name) for name in ("size", "length", "breadth")]
    numbers = [
        *sizes,
        call(ops.rank_down, sizes[0]),
        call(ops.rank_up, sizes[0]),
        call(ops.measure, found, "square"),
    ]
    known = [Fact(each, Kind.NUMBER, each.cost - found.cost) for each in numbers]
    known += [Fact(call(ops.colour_of, found, role), Kind.COLOUR, 0.5) for role in ("main", "minor")]
    return tuple(Fact(for_cells(found, each).expression, each.kind, each.cost + 2.0) for each in known)


@cache
def _of_any_grid() -> tuple[Fact, ...]:
    strokes, sights = call(ops.objects, INPUT, "strokes"), {s: call(lines.look, INPUT, s) for s in DIRECTIONS}
    image = call(marks.draw, call(reflections.image_in, strokes, call(relations.partner, strokes, "longest")))
    facts = [Fact(image, Kind.COLOUR, 3.5), Fact(call(layers.restacked, INPUT, "bottom"), Kind.COLOUR, 3.0)]
    facts += [fact(call(lines.run, sights[step]), Kind.NUMBER) for step in DIAGONAL]
    facts += [fact(call(lines.extremity, call(lines.run, sights[step])), Kind.NUMBER) for step in STRAIGHT]
    sides = {step: call(logic.equal, call(lines.room, sights[step]), 0) for step in STRAIGHT}
    corners = [call(logic.every, sides[one], sides[other]) for one, other in product((UP, DOWN), (LEFT, RIGHT))]
    for starts, cost in ((call(logic.equal, call(lines.ring_number, INPUT), 0), 2.5), *((c, 3.5) for c in corners)):
        borders = call(layers.borders_from, INPUT, starts)
        # Two borders, into a wall and out of it, lie between one room and the next.
        facts += [
            Fact(borders, Kind.NUMBER, cost),
            Fact(call(logic.remainder, borders, 4), Kind.NUMBER, cost + 0.5),
        ]
    roles = [call(masks.colour_under, INPUT, each, "commonest") for each in corners]
    roles += [call(role, INPUT) for role in (colours.scattered, colours.patch_colour)]
    facts += [Fact(call(logic.filled, INPUT, role), Kind.COLOUR, 2.5) for role in roles]
    facts += [
        fact(call(read, sights[s]), Kind.COLOUR) for s in DIAGONAL for read in (lines.next_other, lines.at_edge)
    ]
    boxes = call(ops.boxes, call(ops.objects, INPUT, "figures"))
    for pair in product((UP, DOWN), (LEFT, RIGHT)):
        facts.append(Fact(call(lines.balance, *(call(lines.room, sights[s]) for s in pair)), Kind.NUMBER, 3.5))
        facts.append(Fact(call(lines.balance, *(call(lines.distance, sights[s]) for s in pair)), Kind.NUMBER, 4.0))
        facts.append(Fact(call(lines.balance, *(call(ops.inset, boxes, s) for s in pair)), Kind.NUMBER, 4.0))
        facts.append(Fact(call(lines.agreed, *(call(lines.first, sights[s]) for s in pair)), Kind.COLOUR, 4.0))
    return tuple(facts)
