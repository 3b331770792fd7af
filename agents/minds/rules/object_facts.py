"""What can be said of each object, for minds that choose among objects or colour cells by them."""

from functools import lru_cache

from agents.minds.rules.predicates import Fact, Kind
from dsl.language.expression import Expression, call
from dsl.language.values import AXES, DOWN, RIGHT, STRAIGHT
from dsl.ops import objects as ops
from dsl.ops.logic import remainder

_RANKED = ("size", "area", "length", "holes", "colours", "odd_cells", "inner_cells", "hole_cells")


def fact(expression: Expression, kind: Kind, reference: bool = False) -> Fact:
    return Fact(expression, kind, expression.cost, reference)


@lru_cache(maxsize=256)
def object_facts(found: Expression, counted: tuple[int, ...] = ()) -> tuple[Fact, ...]:
    """`counted` are the colours whose cells are counted in each object."""
    measures = {name: call(ops.measure, found, name) for name in ops.MEASURES}
    extents = [call(ops.extent, found, step) for step in (DOWN, RIGHT)]
    margins = [call(ops.margin, found, step) for step in STRAIGHT]
    identities = [call(ops.identity, found, name) for name in ops.IDENTITIES]
    colours = [call(ops.colour_of, found, role) for role in ops.COLOUR_ROLES]
    counts = [call(ops.count_of, found, colour) for colour in counted]
    ranked = [*(measures[name] for name in _RANKED), *extents, *counts]
    numbers = [
        *measures.values(),
        *extents,
        *counts,
        *(call(remainder, numbers, 2) for numbers in (measures["size"], measures["length"])),
        *(call(remainder, call(ops.rank_up, margin), 2) for margin in margins),
        *margins,
        *(call(rank, numbers) for numbers in ranked for rank in (ops.rank_down, ops.rank_up)),
        *(call(ops.rank_up, margin) for margin in margins),
        *(call(ops.symmetric, found, step) for step in AXES),
    ]
    frequencies = [
        call(ops.frequency, values)
        for values in (*identities, call(ops.colour_of, found, "main"), measures["size"])
    ]
    numbers += [*frequencies, *(call(rank, each) for each in frequencies for rank in (ops.rank_down, ops.rank_up))]
    return (
        *(fact(expression, Kind.COLOUR) for expression in colours),
        *(fact(expression, Kind.NUMBER) for expression in numbers),
        *(fact(call(ops.identity, found, name), Kind.CODE) for name in ("shape", "form")),
        *(fact(call(ops.palette_of, found, role), Kind.PALETTE) for role in ops.PALETTE_ROLES),
    )


def for_cells(owner: Expression, known: Fact) -> Fact:
    """A fact about each of these objects, as one about each of its cells."""
    expression = call(ops.painted if known.kind is Kind.COLOUR else ops.spread, owner, known.expression)
    return Fact(expression, known.kind, known.cost + owner.cost + 1.0)
