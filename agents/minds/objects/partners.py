"""The ways in which a scene's objects may be paired, and the numbers that compare them."""

from collections.abc import Iterable
from functools import lru_cache, partial
from itertools import product

from dsl.language.expression import INPUT, Expression, call
from dsl.language.values import DOWN, LEFT, RIGHT, STRAIGHT, UP
from dsl.ops import colours, contacts, logic, motions, parts, quantities, relations, sequences
from dsl.ops import objects as ops

# How many of the relations get every drawing. The others serve only colours and computed parameters. Set by hand.
_CHIEF_RELATIONS = 16
# A partner's partner: what stands by an object's like, or the like of what it stands by.
_CHAINS = [
    *product(("same_colour", "same_shape"), ("other_colour", "container")),
    *product(("container", "other_colour"), ("same_colour", "same_shape")),
]
# The second segmentations, whose objects those of a scene may be parts of.
_WHOLES = tuple(call(ops.objects, INPUT, name) for name in ("figures", "enclosures"))


@lru_cache(maxsize=256)
def chief_partners(found: Expression, coloured: tuple[int, ...]) -> list[Expression]:
    main = call(ops.colour_of, found, "main")
    related = [call(relations.partner, found, relation) for relation in relations.RELATIONS[:_CHIEF_RELATIONS]]
    return related + [call(relations.nearest_of, found, call(logic.equal, main, colour)) for colour in coloured]


@lru_cache(maxsize=256)
def further_partners(found: Expression) -> list[Expression]:
    main, minor, inner = (call(ops.colour_of, found, role) for role in ("main", "minor", "inner"))
    size, holes, room, marks = (
        call(ops.measure, found, name) for name in ("size", "holes", "hole_cells", "odd_cells")
    )
    kinds = [call(logic.equal, main, call(role, INPUT)) for role in (colours.rarest, colours.commonest)]
    kinds += [call(logic.equal, number, 1) for number in (call(ops.frequency, main), size)]
    kinds += [call(logic.at_least, call(ops.measure, found, name), 1) for name in ("at_edge", "gaps")]
    places = [call(ops.margin, found, step) for step in (UP, LEFT)]
    keys = [(main, minor), (main, inner), (inner, main), (size, room), (room, size), (holes, size), (marks, size)]
    # The object that sorting by size would bring to this one's place.
    keys += product(
        (call(ops.rank_up, place) for place in places), (call(ops.rank_up, size), call(ops.rank_down, size))
    )
    return [
        *(call(relations.partner, found, relation) for relation in relations.RELATIONS[_CHIEF_RELATIONS:]),
        *(call(relations.ahead, found, step) for step in STRAIGHT),
        *(
            call(sequences.in_order, *how)
            for how in product([call(ops.measure, found, "area"), *places], sequences.PLACES)
        ),
        *(call(relations.nearest_of, found, kind) for kind in kinds),
        *(call(relations.partner_with, found, *pair) for pair in keys),
        *(
            call(relations.their_number, *(call(relations.partner, found, name) for name in names))
            for names in _CHAINS
        ),
    ]


@lru_cache(maxsize=256)
def close_partners(found: Expression, coloured: tuple[int, ...]) -> list[Expression]:
    """By their closest cells, or as parts of one whole."""
    main, size = call(ops.colour_of, found, "main"), call(ops.measure, found, "size")
    kinds = [call(logic.at_least, size, least) for least in (1, 2)]
    kinds += [call(logic.equal, main, colour) for colour in coloured[:2]]
    fellows = [call(contacts.largest_fellow, found, wholes) for wholes in _WHOLES]
    return [fellows[0], *(call(contacts.closest_of, found, kind) for kind in kinds), *fellows[1:]]


@lru_cache(maxsize=256)
def aims(found: Expression) -> list[Expression]:
    """The ways in which objects may point at others."""
    marked, light = (call(motions.pointing, found, name) for name in ("odd_cells", "light_side"))
    return [marked, light, call(motions.backwards, marked)]


def aimers(found: Expression, targets: Expression) -> Expression:
    """For each object, the nearest that has it as its target."""
    return call(relations.partner_with, found, call(quantities.itself, found), targets)


def far_ends(found: Expression) -> list[Expression]:
    return [] if found is _WHOLES[0] else [call(contacts.farthest_fellow, found, _WHOLES[0])]


@lru_cache(maxsize=256)
def cyclic_partners(found: Expression, coloured: tuple[int, ...]) -> list[Expression]:
    """The next of an object's kind: round the grid's centre, or by size."""
    main, size, bearing = (
        call(ops.colour_of, found, "main"),
        call(ops.measure, found, "size"),
        call(contacts.bearing, found),
    )
    groups = [call(ops.measure, found, "at_edge"), call(ops.identity, found, "shape")]
    # Colours that every input has are often scenery, which takes no turn.
    scenery = [call(ops.count_of, found, colour) for colour in coloured[-2:]]
    scenery += [call(quantities.plus, *scenery)] if len(scenery) == 2 else []
    groups += [call(quantities.comparison, cells, size) for cells in scenery]
    ways = ("next", "previous")
    return [
        *(call(sequences.in_order, bearing, way) for way in ways),
        *(call(sequences.in_group_order, bearing, *how) for how in product(groups, ways)),
        *(call(sequences.in_group_order, size, main, way) for way in sequences.PLACES),
    ]


def close_steps(found: Expression, partners: Iterable[Expression]) -> list[Expression]:
    """Towards where these partners come closest, and out of the whole."""
    sides = [call(contacts.closest_side, found, each) for each in partners]
    return [*sides, call(contacts.outward, found, _WHOLES[0])]


@lru_cache(maxsize=256)
def whole_colours(found: Expression) -> list[Expression]:
    return [
        call(contacts.whole_colour, wholes, call(ops.colour_of, wholes, role), found)
        for wholes, role in product(_WHOLES, ("main", "minor"))
    ]


@lru_cache(maxsize=256)
def whole_numbers(found: Expression) -> list[Expression]:
    figures = _WHOLES[0]
    size, *others = (call(ops.measure, figures, name) for name in ("size", "colours", "holes", "at_edge"))
    numbers = [size, *others, call(ops.rank_down, size), call(ops.rank_up, size)]
    return [call(contacts.whole_number, figures, each, found) for each in numbers]


@lru_cache(maxsize=256)
def further_numbers(found: Expression) -> list[Expression]:
    """For tests: which half an object is in, which way it lies, and how it stands to its partners."""
    margins, size = {step: call(ops.margin, found, step) for step in STRAIGHT}, call(ops.measure, found, "size")
    nearest, alike, container, larger = (
        call(relations.partner, found, name) for name in ("nearest", "same_colour", "container", "larger")
    )
    pairs = [(margins[UP], margins[DOWN]), (margins[LEFT], margins[RIGHT])]
    pairs += [(call(ops.extent, found, DOWN), call(ops.extent, found, RIGHT))]
    pairs += [(size, call(relations.their_number, partners, size)) for partners in (nearest, alike)]
    of_colour = call(quantities.cells_coloured, found, call(ops.colour_of, found, "main"))
    claims = [call(quantities.claims, partners) for partners in (container, larger, nearest)]
    return [
        *(call(quantities.comparison, *pair) for pair in pairs),
        *claims,
        *(call(ops.rank_up, call(relations.gap_to, found, partners)) for partners in (larger, nearest)),
        *(call(rank, each) for each in (*claims[:2], of_colour) for rank in (ops.rank_down, ops.rank_up)),
        *(call(logic.remainder, call(ops.rank_up, margin), 3) for margin in margins.values()),
        *(
            call(logic.remainder, call(ops.frequency, each), 2)
            for each in (call(ops.colour_of, found, "main"), call(quantities.all_count, found, 0))
        ),
    ]


@lru_cache(maxsize=256)
def depth_orders(found: Expression) -> list[Expression]:
    """Numbers that may say which of two objects draws in front."""
    numbers = [call(ops.measure, found, name) for name in ("size", "area")]
    numbers += [call(ops.margin, found, step) for step in (UP, LEFT)]
    numbers += [
        call(quantities.comparison, *(call(ops.extent, found, step) for step in (DOWN, RIGHT))),
        call(parts.depth, found),
    ]
    return numbers + [call(ops.rank_down, each) for each in numbers]


@lru_cache(maxsize=256)
def carried_moves(found: Expression) -> list[Expression]:
    """The moves that take what an object stands in or by to another of its kind."""
    related = partial(call, relations.partner, found)
    pairs = product(("container", "larger"), ("same_colour", "same_shape", "in_line", "same_size"))
    return [
        call(quantities.their_step, related(by), call(relations.onto, found, related(like))) for by, like in pairs
    ]
