"""The ways in which a scene's objects may face and be paired, and the values that each way gives a formula."""

from collections.abc import Iterator
from functools import cached_property, lru_cache
from itertools import product
from typing import NamedTuple

import numpy as np

from agents.minds.objects.parameters.terms import ROW_COSTS, ZERO, Term, terms
from agents.minds.objects.partners import close_steps
from agents.minds.objects.scene import Scene
from agents.minds.rules.predicates import Costs
from dsl.language.expression import Expression, call
from dsl.language.values import DOWN, LEFT, RIGHT, UP, Numbers
from dsl.ops import logic, motions, placements, quantities, relations
from dsl.ops import objects as ops
from dsl.perception.objects import Table

# The numbers below were set by hand, and no measurement of any one of them is on record.

# Only the likeliest numbers are kept. The time grows in proportion.
_MAX_NUMBERS = 22
# A long expression for a number is still only one of those few.
_MAX_NUMBER_COST = 2.8
# A pointing object gets only so many kinds of partner, and only so many give their own heading to an object.
_POINTED_PARTNERS = 4

_MEASURES = ("size", "length", "breadth", "odd_cells", "holes", "colours", "inner_cells", "hole_cells", "gaps")
_THEIR_MEASURES = ("size", "odd_cells")


class Frame(NamedTuple):
    partners: Expression
    headings: Expression
    cost: float


class Frames:
    """Arrays have a column for each of the demonstrations' objects in the first frame, then in the second..."""

    def __init__(self, scene: Scene, most: int, packs: bool) -> None:
        """Only the cheapest so many are kept. With `packs`, formulas may lay objects side by side."""
        self.scene, self._packs = scene, packs
        joined, total = scene.joined, scene.total
        distinct: dict[bytes, Frame] = {}
        for frame in sorted(_frames(scene), key=lambda frame: frame.cost):
            if len(distinct) == most:
                break
            if (headings := joined[frame.headings].tobytes()).strip(b"\0"):
                distinct.setdefault(joined[frame.partners].tobytes() + headings, frame)
        self.listed = list(distinct.values())
        self.costs = np.array([frame.cost for frame in self.listed])
        self.partners = np.concatenate([joined[frame.partners][:total] for frame in self.listed])
        self.headings = np.concatenate([joined[frame.headings][:total] for frame in self.listed])
        each = [placements.survey(one.grid, one.labels, one.table) for one in scene.objects[: len(scene.counts)]]
        surveyed = np.concatenate(each, axis=1)
        self.coordinates = [
            placements.coordinates(surveyed, self.partners, self.headings, axis) for axis in range(2)
        ]
        scene.problem.meter.spend(150 + 6 * len(distinct) + len(self.partners) / 8)

    @cached_property
    def numbers(self) -> list[Expression]:
        return varying_numbers(self.scene) + (_packings(self.scene) if self._packs else [])

    @cached_property
    def _their_numbers(self) -> list[Expression]:
        return [call(ops.measure, self.scene.found, name) for name in _THEIR_MEASURES]

    @cached_property
    def row_costs(self) -> Costs:
        costs = [0.3 + min(each.cost, _MAX_NUMBER_COST) / 2 for each in self.numbers] + [
            0.6 + each.cost / 2 for each in self._their_numbers
        ]
        return np.array([*ROW_COSTS, *costs])

    @cached_property
    def terms(self) -> tuple[Table, Costs]:
        """The formulas and their whole costs, the cheapest first."""
        table, costs = terms(len(self.row_costs))
        costs = costs + self.row_costs[table[:, 1]] + self.row_costs[table[:, 3]]
        order = costs.argsort(kind="stable")
        self.scene.problem.meter.spend(len(order) / 10)
        return table[order], costs[order]

    @cached_property
    def values(self) -> Numbers:
        """For each axis: the rows that formulas name."""
        joined, total, first = self.scene.joined, self.scene.total, ZERO + 1
        values = np.zeros((2, len(self.row_costs), len(self.partners)), np.int32)
        values[:, :ZERO] = self.coordinates
        if self.numbers:
            own = 2 * np.array([joined[each][:total] for each in self.numbers])
            values[:, first : first + len(own)] = np.tile(own, len(self.listed))
        for row, each in enumerate(self._their_numbers, first + len(self.numbers)):
            values[:, row] = 2 * relations.their_number(self.partners, joined[each])
        self.scene.problem.meter.spend(100 + values.size / 1000)
        return values

    def coordinate(self, frame: Frame, axis: int, name: str) -> Expression:
        return call(
            placements.coordinate, self.scene.found, frame.partners, frame.headings, placements.AXES[axis], name
        )

    def formula(self, frame: Frame, axis: int, term: Term) -> Expression:
        offset, parts = term.offset, []
        numbers = [
            *self.numbers,
            *(call(relations.their_number, frame.partners, each) for each in self._their_numbers),
        ]
        for row, factor in ((term.first, term.factor), (term.second, term.other_factor)):
            if row != ZERO:
                value = (
                    self.coordinate(frame, axis, placements.COORDINATES[row])
                    if row < ZERO
                    else numbers[row - ZERO - 1]
                )
                scale = factor if row < ZERO else 2 * factor
                parts.append(value if (scale, offset) == (1, 0) else call(logic.linear, value, scale, offset))
                offset = 0
        if not parts:
            return call(quantities.all_count, self.scene.found, offset)
        return call(quantities.plus, *parts) if len(parts) > 1 else parts[0]


def varying_numbers(scene: Scene) -> list[Expression]:
    """Those that are not the same for all the demonstrations' objects."""
    distinct = scene.distinct(_numbers(scene.found, scene.counted))
    return [each for each in distinct if len(set(scene.joined[each][: scene.total].tolist())) > 1][:_MAX_NUMBERS]


def _packings(scene: Scene) -> list[Expression]:
    """Where each object would start if all were laid side by side, by size or in their own order."""
    found, size = scene.found, call(ops.measure, scene.found, "size")
    numbers = []
    for side, gap in product((DOWN, RIGHT), (0, 1)):
        lengths = call(ops.extent, found, side)
        lengths = call(logic.linear, lengths, 1, gap) if gap else lengths
        for order in (size, call(ops.rank_down, size), call(ops.margin, found, -side)):
            numbers.append(call(quantities.total_before, lengths, order))
    return [*scene.distinct(numbers)]


def _frames(scene: Scene) -> Iterator[Frame]:
    found = scene.found
    alone, fixed = call(quantities.itself, found), call(motions.all_go, found, DOWN)
    pointers = [*scene.distinct(call(motions.pointing, found, pointer) for pointer in motions.POINTERS)]
    yield Frame(alone, fixed, 0.0)
    yield from (Frame(alone, headings, 1.0) for headings in pointers)
    for partners in scene.close_partners:
        yield from (Frame(partners, headings, 2.2) for headings in close_steps(found, [partners]))
    for rank, partners in enumerate(scene.all_partners):
        # What is not the segmentation, which the rule pays for.
        cost = 0.5 + min(2.0, (partners.cost - found.cost) / 2) + rank / 50
        yield from _with_partners(found, partners, cost)
        for headings in pointers if rank < _POINTED_PARTNERS else ():
            yield Frame(partners, headings, cost + 1.0)
            yield Frame(partners, call(quantities.their_step, partners, headings), cost + 1.2)


@lru_cache(maxsize=4096)
def _with_partners(found: Expression, partners: Expression, cost: float) -> tuple[Frame, ...]:
    centred = call(relations.onto, found, partners)
    return (
        Frame(partners, call(motions.all_go, found, DOWN), cost),
        Frame(partners, call(relations.toward, found, partners), cost + 0.2),
        Frame(partners, call(quantities.mainly, centred), cost + 0.7),
        Frame(partners, call(quantities.quadrant, call(relations.opposite, found, partners)), cost + 0.8),
    )


@lru_cache(maxsize=256)
def _numbers(found: Expression, counted: tuple[int, ...]) -> list[Expression]:
    """The likeliest first."""
    measures = {name: call(ops.measure, found, name) for name in _MEASURES}
    main, size = call(ops.colour_of, found, "main"), measures["size"]
    places = [call(ops.margin, found, step) for step in (UP, LEFT)]
    return [
        *measures.values(),
        call(logic.quotient, measures["breadth"], 2),
        call(ops.frequency, call(quantities.all_count, found, 0)),
        call(ops.frequency, main),
        *(call(quantities.cells_coloured, found, call(ops.all_get, found, colour)) for colour in counted[:3]),
        *(call(rank, size) for rank in (ops.rank_up, ops.rank_down)),
        *(call(ops.rank_up, place) for place in places),
        *(call(ops.count_of, found, colour) for colour in counted[:3]),
        call(quantities.cells_coloured, found, main),
        *(call(quantities.claims, call(relations.partner, found, name)) for name in ("container", "larger")),
        call(ops.frequency, call(ops.identity, found, "shape")),
        *(call(ops.rank_down, place) for place in places),
    ]
