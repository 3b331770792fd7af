"""Outputs of the input's size in which panels, or other boxes of one kind, take after each other.

Each way of finding a partner gives layers: what the partner shows at each cell's own place, and the partner's
colours. Only the layers that bear on the changed cells are kept, and the cell rules paint the output from those.
"""

from collections.abc import Iterator
from itertools import product

import numpy as np

from agents.minds.rules.cell_rules import BeamSettings, RuleLearner
from agents.minds.rules.cell_table import CellTable
from agents.minds.rules.object_facts import fact
from agents.minds.rules.predicates import Fact, Kind
from agents.minds.search.problem import Finding, Problem
from agents.minds.search.segmentations import segmentations
from dsl.language.expression import INPUT, Expression, call
from dsl.language.values import AXES, CLEAR, DIAGONAL, DOWN_RIGHT, LEFT, STRAIGHT, TURNS, UP
from dsl.ops import colours, counterparts, lines, logic, parts, relations
from dsl.ops import objects as ops
from dsl.perception import objects as rows
from dsl.perception.objects import Objects

# The numbers below were set by hand, and no measurement of any one of them is on record.

# More boxes than this are a lattice of cells, and each segmentation is a search of its own.
_MAX_BOXES = 100
_MAX_SCENES = 2
# So many partners are also tried in every turn, and so many layers go to the rules.
_TURNED = 5
_LAYERS = 40
_BEAM = BeamSettings(max_cost=60)
_SEGMENTATIONS: tuple[str | Expression, ...] = (
    "panels",
    "squares",
    call(ops.boxes, call(ops.objects, INPUT, "figures")),
    call(ops.boxes, call(ops.objects, call(colours.without, INPUT, call(colours.commonest, INPUT)), "figures")),
    *(call(parts.equal_parts, INPUT, *counts) for counts in ((2, 2), (3, 3))),
)


def from_counterparts(problem: Problem) -> Iterator[Finding]:
    if not problem.keeps_size:
        return
    scenes = (found for found in segmentations(problem.batch, _SEGMENTATIONS) if _holds_changes(problem, found))
    for found, _ in zip(scenes, range(_MAX_SCENES), strict=False):
        table = CellTable(problem)
        facts = [*_own_facts(found), *_borrowed_facts(table, found)]
        yield from RuleLearner(table, facts).learn(INPUT, _BEAM)


def _holds_changes(problem: Problem, found: Expression) -> bool:
    """There are several boxes, which are panels, hollow or partly of one size, and nothing changes outside them."""
    scenes = problem.batch.values(found) or ()
    is_lined = found.operation.function is not parts.equal_parts
    for each, before, after in zip(scenes, problem.inputs, problem.outputs, strict=False):
        problem.meter.spend(25)
        if not 1 < each.count <= _MAX_BOXES or (before != after)[each.labels < 0].any():
            return False
        if not (_has_twins(each) or found.arguments[1:] == ("panels",)) or not (is_lined or before.size <= 200):
            return False
    return all(each.count <= _MAX_BOXES for each in scenes)


def _has_twins(found: Objects) -> bool:
    areas = [area for area in found.row(rows.AREA).tolist() if area >= 4]
    return len(set(areas)) < len(areas) or int(np.count_nonzero(found.row(rows.HOLES))) > 1


def _own_facts(found: Expression) -> Iterator[Fact]:
    yield fact(INPUT, Kind.COLOUR, reference=True)
    for role in ("main", "minor", "centre"):
        yield _dearer(call(ops.painted, found, call(ops.colour_of, found, role)), Kind.COLOUR, role == "main")
    numbers = [call(ops.measure, found, name) for name in ("odd_cells", "colours")]
    numbers += [call(ops.frequency, call(ops.identity, found, "pattern"))]
    numbers += [call(rank, each) for each in numbers for rank in (ops.rank_down, ops.rank_up)]
    places = [call(ops.rank_up, call(ops.margin, found, step)) for step in STRAIGHT]
    numbers += [*places, *(call(logic.remainder, each, 2) for each in places)]
    yield from (_dearer(call(ops.spread, found, each), Kind.NUMBER) for each in numbers)
    yield _dearer(call(ops.spread, found, call(ops.palette_of, found, "own")), Kind.PALETTE)


def _dearer(expression: Expression, kind: Kind, reference: bool = False) -> Fact:
    return Fact(expression, kind, expression.cost + 0.5, reference)


def _borrowed_facts(table: CellTable, found: Expression) -> Iterator[Fact]:
    problem = table.problem
    distinct: dict[bytes, Expression] = {}
    for each in sorted(_partners(problem, found), key=lambda each: each.cost):
        problem.meter.spend(12)
        if values := problem.batch.values(each):
            distinct.setdefault(b"".join([value.tobytes() for value in values]), each)
    layers = {each: _counterpart(found, each) for each in distinct.values()}
    merits = _merits(table, [*layers.values()])
    by_merit = sorted(layers, key=lambda each: -merits[layers[each]])
    more = list(_votes(found))
    for each in dict.fromkeys([*by_merit[:_TURNED], *list(layers)[:_TURNED]]):
        more += [_counterpart(found, each, turn) for turn in TURNS[1:]]
        more += [_counterpart(found, each, 0, shown, "edges") for shown in counterparts.SHOWN]
    for each in layers:
        more.append(_counterpart(found, each, 0, "odd_cells"))
        more.append(
            call(ops.painted, found, call(relations.their_colour, each, call(ops.colour_of, found, "main")))
        )
    merits |= _merits(table, more)
    yield from (_dearer(each, Kind.COLOUR) for each in sorted(merits, key=lambda each: -merits[each])[:_LAYERS])
    for each in layers:
        if each.operation.function is counterparts.greatest_among and len(each.arguments) == 1:
            yield _dearer(call(ops.painted, found, call(counterparts.mapped_by, found, each)), Kind.COLOUR)
    for each in by_merit[:_TURNED]:
        yield _dearer(_counterpart(found, each, 0, "odd_cells"), Kind.OUTLINE)


def _counterpart(
    found: Expression, partners: Expression, turn: int = 0, shown: str = "all", fit: str = "scaled"
) -> Expression:
    return call(counterparts.counterpart, found, partners, turn, shown, fit)


def _merits(table: CellTable, layers: list[Expression]) -> dict[Expression, float]:
    """By the changed cells that each gets right, or whose outline it has, against the others that it colours."""
    kept = {layer: row for layer in layers if (row := table.row(layer)) is not None}
    table.problem.meter.spend(40 + len(kept) * table.length / 250)
    cells, changed = np.array(list(kept.values())).reshape(-1, table.length), table.unlike(INPUT)
    drawn, right = (cells > 0) & (cells != CLEAR), cells == table.wanted
    fixed, marked = ((each & changed).sum(axis=1) for each in (right & (table.wanted != 0), drawn))
    spoiled = (drawn & ~right).sum(axis=1)
    merits = (fixed + marked / 4) ** 2 / (1 + marked + spoiled / 4)
    return {layer: merit / (4 + layer.cost) for layer, merit in zip(kept, merits.tolist(), strict=True)}


def _groups(found: Expression) -> list[Expression]:
    return [*(call(ops.margin, found, step) for step in (UP, LEFT)), call(ops.colour_of, found, "main")]


def _partners(problem: Problem, found: Expression) -> Iterator[Expression]:
    odd = call(ops.measure, found, "odd_cells")
    rarity = call(ops.rank_down, call(ops.frequency, call(ops.identity, found, "pattern")))
    numbers = [odd, call(ops.measure, found, "colours"), call(ops.rank_down, odd), rarity]
    numbers += [call(ops.count_of, found, colour) for colour in problem.shared_colours[:2]]
    numbers += [call(ops.margin, found, step) for step in STRAIGHT]
    yield from (call(counterparts.greatest_among, each) for each in numbers)
    groups = [*_groups(found), call(ops.colour_of, found, "minor"), call(ops.identity, found, "shape")]
    yield from (call(counterparts.greatest_among, odd, group) for group in groups)
    ways = [*product(STRAIGHT, counterparts.WAYS), (DOWN_RIGHT, "mirrored"), *product(DIAGONAL, ("marked",))]
    yield from (call(counterparts.in_table_beside, found, *way) for way in ways)
    for step, number in product((UP, LEFT), (odd, numbers[2])):
        yield call(counterparts.sorted_into, call(ops.margin, found, step), number)
    yield from (call(relations.partner, found, name) for name in ("same_colour", "same_shape", "richest"))


def _votes(found: Expression) -> Iterator[Expression]:
    """What the boxes show at one place, and what the marked boxes on both sides agree on."""
    place = call(ops.place, found)
    yield from (call(colours.class_colour, INPUT, each) for each in (place, call(counterparts.block_place, found)))
    for step in AXES:
        sides = (call(counterparts.in_table_beside, found, each, "marked") for each in (step, -step))
        yield call(lines.agreed, *(_counterpart(found, each) for each in sides))
    yield from (call(ops.flip_each, found, step) for step in AXES)
    yield from (call(ops.rotate_each, found, quarters) for quarters in (1, 2, 3))
