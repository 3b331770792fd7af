"""What a cell and a cell of the key may have in common. Only traits of one sort are compared."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cache, lru_cache
from itertools import product

import numpy as np

from agents.minds.rules.predicates import Fact, Kind
from agents.minds.search.problem import Problem
from agents.minds.search.segmentations import segmentations
from dsl.language.expression import INPUT, Argument, Expression, call
from dsl.language.values import AXES, CLEAR, DIAGONAL, DOWN, DOWN_RIGHT, RIGHT, STRAIGHT, UP, UP_LEFT, Numbers, Step
from dsl.ops import colour_lists, colours, geometry, keys, lines, logic, neighbours, paths, relations, routes
from dsl.ops import objects as ops
from dsl.perception.objects import Table

# The numbers below were set by hand, and checked only by what they solve of `dev-study`.

# A cut with more objects in a grid is of noise, and its territories and partners take long.
_MOST_OBJECTS = 80
# How many of the colours that all inputs share are tried as markers, and as scenery.
_MARKER_COLOURS = 2
# The cuts that a first, quicker search has.
_PLAIN_CUTS = ("strokes", "figures", "panels")
_WHOLE_GRID = call(ops.objects, call(logic.filled, INPUT, 1), "whole")


class Sort(IntEnum):
    COLOUR = 0
    COUNT = 1
    INDEX = 2
    PLACE = 3
    SHAPE = 4
    FORM = 5
    PATTERN = 6
    PALETTE = 7
    # Compared only with itself.
    OWN = 8


@dataclass(frozen=True)
class Trait:
    """`name` is shared by the same trait of other cuts into objects. With `marks_key`, its tests choose the key."""

    expression: Expression
    sort: Sort
    cost: float
    name: str
    marks_key: bool = False

    @property
    def fact(self) -> Fact:
        return Fact(self.expression, Kind.COLOUR if self.sort is Sort.COLOUR else Kind.NUMBER, self.cost)


class Traits:
    """`values` has a row for each trait and a column for each of `cells`, with -1 for none.

    The cells are numbered through the demonstrations' inputs. Of traits that agree on them, the cheapest is kept.
    """

    def __init__(self, problem: Problem, cells: Numbers, is_wide: bool) -> None:
        self._problem, self._cells = problem, cells
        self._demonstrations = len(problem.outputs)
        self._traits: list[Trait] = []
        self._rows: list[Table] = []
        self._add_cell_traits([each for each in _cell_traits(is_wide) if problem.batch.values(each.expression)])
        if is_wide:
            self._add_cell_traits(_place_traits(_WHOLE_GRID, False))
        for found in _cuts(problem, is_wide):
            self._add_object_traits(found)
            self._add_cell_traits(_place_traits(found, is_wide and found.arguments[1] in ("figures", "panels")))
        values = np.concatenate(self._rows)
        values[(values == CLEAR) & np.array([[trait.sort is Sort.COLOUR] for trait in self._traits])] = -1
        cheapest: dict[tuple[Sort, bytes], int] = {}
        for index in sorted(range(len(values)), key=lambda index: self._traits[index].cost):
            cheapest.setdefault((self._traits[index].sort, values[index].tobytes()), index)
        self.traits = [self._traits[index] for index in cheapest.values()]
        self.values: Table = values[list(cheapest.values())]
        problem.meter.spend(6 * len(values) + values.size / 150)

    def _laid(self, expression: Expression) -> list[Numbers]:
        return [*(self._problem.batch.values(expression) or ())[: self._demonstrations]]

    def _add_cell_traits(self, traits: Sequence[Trait]) -> None:
        fields = [field for trait in traits for field in self._laid(trait.expression)]
        self._rows.append(
            np.concatenate(fields, axis=None, dtype=np.int32).reshape(len(traits), -1)[:, self._cells]
        )
        self._traits += traits

    def _add_object_traits(self, found: Expression) -> None:
        """Gathered from the objects' own values, which is much quicker than spreading each over its grid."""
        traits = _object_traits(found)
        owners = (self._problem.batch.values(call(keys.territories, found)) or ())[: self._demonstrations]
        firsts = np.cumsum([0, *(each.count for each in owners)])
        labels = np.concatenate(
            [each.labels + first for each, first in zip(owners, firsts, strict=False)], axis=None
        )
        numbers = [each for trait in traits for each in self._laid(_of_objects(trait.expression))]
        self._rows.append(np.concatenate(numbers).reshape(len(traits), -1)[:, labels[self._cells]])
        self._traits += traits


def _of_objects(spread: Expression) -> Expression:
    numbers = spread.arguments[1]
    assert isinstance(numbers, Expression)
    return numbers


def _cuts(problem: Problem, is_wide: bool) -> Iterator[Expression]:
    """The usual cuts into objects; then one colour's marks alone, and the figures without a colour of scenery."""
    shared = problem.shared_colours
    markers: list[Argument] = [*shared[:_MARKER_COLOURS], *shared[-1:], call(colours.rarest, INPUT)]
    scenery: list[Argument] = [*shared[-1:], call(colours.commonest, INPUT)]
    choices: list[str | Expression] = [*_PLAIN_CUTS, "pieces", "colours", "clusters", "gaps"]
    choices += [call(ops.objects, call(colours.only, INPUT, colour), "strokes") for colour in markers]
    choices += [call(ops.objects, call(colours.without, INPUT, colour), "figures") for colour in scenery]
    for found in segmentations(problem.batch, choices if is_wide else _PLAIN_CUTS):
        if all(0 < each.count <= _MOST_OBJECTS for each in problem.batch.values(found) or ()):
            yield found


@cache
def _cell_traits(is_wide: bool) -> tuple[Trait, ...]:
    sights = {step: call(lines.look, INPUT, step) for step in STRAIGHT}
    near = [*STRAIGHT, *(Step(2 * dy, 2 * dx) for dy, dx in STRAIGHT)]
    reads = (lines.first, lines.last, lines.next_other)
    by_sort = {
        Sort.COLOUR: [
            *(call(neighbours.neighbour, INPUT, step) for step in near),
            *(call(read, sight) for read in reads for sight in sights.values()),
        ],
        Sort.COUNT: [
            call(colours.colour_count, INPUT),
            *(call(lines.distance, sight) for sight in sights.values()),
        ],
        Sort.INDEX: [
            call(lines.ring_number, INPUT),
            call(colours.colour_rank, INPUT),
            *(call(read, sight) for read in (lines.room, lines.coloured_ahead) for sight in sights.values()),
        ],
        Sort.OWN: [call(lines.line_number, INPUT, step) for step in AXES[2:]],
    }
    by_sort[Sort.COLOUR].append(call(colour_lists.other_end, call(ops.objects, INPUT, "figures")))
    if is_wide:
        by_sort[Sort.COLOUR].append(call(colour_lists.other_end, call(ops.objects, INPUT, "clusters")))
        marks = call(colours.only, INPUT, call(colours.rarest, INPUT))
        origins = product((INPUT, call(colours.negative, INPUT), marks), ("ring", "sides"))
        by_sort[Sort.INDEX] += [call(neighbours.how_far, call(neighbours.nearest, *each)) for each in origins]
        by_sort[Sort.INDEX].append(call(paths.walk_from, INPUT, marks))
        by_sort[Sort.INDEX] += [call(routes.steps_along, INPUT, step) for step in (DOWN, UP)]
        by_sort[Sort.COLOUR] += [call(geometry.flip, INPUT, step) for step in (DOWN, RIGHT)]
    return (
        Trait(INPUT, Sort.COLOUR, 0.0, "main", marks_key=True),
        *(
            Trait(each, sort, each.cost, str(each), marks_key=sort is Sort.INDEX or each.arguments[-1] in STRAIGHT)
            for sort, expressions in by_sort.items()
            for each in expressions
        ),
    )


@lru_cache(maxsize=256)
def _object_traits(found: Expression) -> tuple[Trait, ...]:
    owners = call(keys.territories, found)

    def trait(numbers: Expression, sort: Sort, name: str, cost: float, marks_key: bool = False) -> Trait:
        over_cells = call(ops.painted if sort is Sort.COLOUR else ops.spread, owners, numbers)
        return Trait(over_cells, sort, cost + _cut_cost(found), name, marks_key)

    roles = {role: call(ops.colour_of, found, role) for role in ("main", "minor", "touched", "inner")}
    measures = {
        name: call(ops.measure, found, name)
        for name in ("size", "holes", "length", "colours", "odd_cells", "inner_cells", "gaps", "at_edge")
    }
    codes = {
        Sort.SHAPE: call(ops.identity, found, "shape"),
        Sort.FORM: call(ops.identity, found, "form"),
        Sort.PATTERN: call(ops.identity, found, "pattern"),
        Sort.PALETTE: call(ops.palette_of, found, "own"),
    }
    ranks = {f"from {step}": call(ops.rank_up, call(ops.margin, found, step)) for step in STRAIGHT}
    ranks |= {rank.__name__: call(rank, measures["size"]) for rank in (ops.rank_down, ops.rank_up)}
    ranks["nesting"] = call(keys.nesting, found)
    nearest = call(relations.partner, found, "nearest")
    holder = call(relations.partner, found, "container")
    theirs = {Sort.SHAPE: codes[Sort.SHAPE], Sort.FORM: codes[Sort.FORM], Sort.COUNT: measures["size"]}
    return (
        *(trait(each, Sort.COLOUR, name, 0.3 if name == "main" else 0.7, True) for name, each in roles.items()),
        *(trait(each, Sort.COUNT, name, 0.7, True) for name, each in measures.items()),
        trait(call(ops.frequency, roles["main"]), Sort.COUNT, "alike", 1.2, True),
        *(trait(each, sort, sort.name, 0.3 + sort / 40) for sort, each in codes.items()),
        *(trait(each, Sort.INDEX, name, 1.2, True) for name, each in ranks.items()),
        trait(call(relations.their_colour, nearest, roles["main"]), Sort.COLOUR, "main", 1.5, True),
        trait(call(relations.their_colour, holder, roles["main"]), Sort.COLOUR, "holder", 1.2, True),
        *(
            trait(call(relations.their_number, nearest, each), sort, sort.name, 1.5)
            for sort, each in theirs.items()
        ),
    )


@lru_cache(maxsize=256)
def _place_traits(found: Expression, is_turned: bool) -> tuple[Trait, ...]:
    options = [
        ("middle", DOWN_RIGHT, Sort.PLACE, 0.3),
        *(("middle", step, Sort.PLACE, 1.2) for step in DIAGONAL[:3]),
        *(("transposed", step, Sort.PLACE, 1.4) for step in DIAGONAL if is_turned),
        *(
            (scale, DOWN_RIGHT, Sort.OWN, 1.0)
            for scale in ("side", "nearer_side", "from_middle", "half", "band", "sector")
        ),
        *(("side", step, Sort.INDEX, 1.0) for step in STRAIGHT),
        *(("middle", step, Sort.OWN, 1.2) for step in (DOWN, RIGHT)),
        *(("depth", step, Sort.INDEX, 1.0) for step in (DOWN_RIGHT, UP_LEFT)),
    ]
    owners = call(keys.territories, found)
    return tuple(
        Trait(
            call(keys.box_place, owners, scale, step),
            sort,
            cost + _cut_cost(found),
            f"{scale} {step}",
            scale == "depth",
        )
        for scale, step, sort, cost in options
    )


def _cut_cost(found: Expression) -> float:
    return 0.3 + found.cost / 3 + 0.3 * (found.arguments[1] not in ("strokes", "figures"))
