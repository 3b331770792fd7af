"""What can be said of each object, for minds that choose among objects or colour cells by them."""

from collections.abc import Iterable, Iterator
from functools import cache

from agents.minds.predicates import Fact, Kind
from dsl.language.evaluation import Batch
from dsl.language.expression import INPUT, Expression, call
from dsl.language.values import DOWN, RIGHT, STRAIGHT
from dsl.ops import objects as ops

_RANKED = ("size", "area", "length", "holes", "colours", "odd_cells", "inner_cells", "hole_cells")


def segmentations(batch: Batch, names: Iterable[str], grid: Expression = INPUT) -> Iterator[Expression]:
    """Those that apply to every input, less any that cuts them all as an earlier one does."""
    seen = set()
    for name in names:
        found = batch.values(expression := call(ops.objects, grid, name))
        if found and any(each.count for each in found):
            labels = tuple(each.labels.tobytes() for each in found)
            if labels not in seen:
                seen.add(labels)
                yield expression


def fact(expression: Expression, kind: Kind, reference: bool = False) -> Fact:
    return Fact(expression, kind, expression.cost, reference)


@cache
def object_facts(found: Expression) -> tuple[Fact, ...]:
    measures = {name: call(ops.measure, found, name) for name in ops.MEASURES}
    extents = [call(ops.extent, found, step) for step in (DOWN, RIGHT)]
    margins = [call(ops.margin, found, step) for step in STRAIGHT]
    identities = [call(ops.identity, found, name) for name in ops.IDENTITIES]
    colours = [call(ops.colour_of, found, role) for role in ops.COLOUR_ROLES]
    ranked = [*(measures[name] for name in _RANKED), *extents]
    numbers = [
        *measures.values(),
        *extents,
        *margins,
        *(call(rank, numbers) for numbers in ranked for rank in (ops.rank_down, ops.rank_up)),
        *(call(ops.rank_up, margin) for margin in margins),
        *(call(ops.symmetric, found, step) for step in (DOWN, RIGHT)),
    ]
    frequencies = [call(ops.frequency, values) for values in (*identities, colours[0], measures["size"])]
    numbers += [*frequencies, *(call(ops.rank_down, counts) for counts in frequencies)]
    return (
        *(fact(expression, Kind.COLOUR) for expression in colours),
        *(fact(expression, Kind.NUMBER) for expression in numbers),
        *(fact(expression, Kind.CODE) for expression in identities[:2]),
        *(fact(call(ops.palette_of, found, role), Kind.PALETTE) for role in ops.PALETTE_ROLES),
    )
