"""The objects of one segmentation, with the tests that choose among them and the numbers that order them."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from agents.minds.rules.object_facts import fact
from agents.minds.rules.predicates import Fact, Kind, Predicates, pack
from agents.minds.search.problem import Problem
from agents.minds.search.segmentations import segmentations
from dsl.language.expression import INPUT, Expression, call
from dsl.language.values import AXES, DOWN, LEFT, RIGHT, STRAIGHT, UP, Choice, Mask
from dsl.ops import colours, geometry, logic, parts, relations
from dsl.ops import objects as ops

# The numbers below were set by hand, and no measurement of any one of them is on record.

# More objects than this are probably noise, and slow.
_MAX_OBJECTS = 64
# Depth compares every two objects, and says little of a crowd.
_MAX_LAYERED = 12
# How many choices, and orders, are reported. They agree on the demonstrations, and differ on a test input.
_MAX_ALTERNATIVES = 2
# How many of the cheapest tests that choose too much are tried in pairs. The pairs grow as the square.
_PAIRED_TESTS = 24
# For an order that leaves a tie to the reading order, which may then be the true one.
_TIE_COST = 2.0

_NAMES = (
    "figures",
    "pieces",
    "colours",
    "panels",
    "strokes",
    "blocks",
    "clusters",
    "squares",
    "rectangles",
    "gaps",
)
_REST = call(colours.without, INPUT, call(colours.commonest, INPUT))
_SEGMENTATIONS: tuple[str | Expression, ...] = (
    *_NAMES,
    *(call(ops.objects, _REST, name) for name in ("figures", "colours")),
    call(ops.objects, call(geometry.crop, INPUT), "panels"),
)
_MEASURES = ("size", "area", "holes", "odd_cells", "inner_cells", "colours", "length", "hole_cells", "gaps")

# Something to match for each object of each demonstration, or for each place in its output.
Keys = Sequence[Sequence[Hashable]]


class Known(NamedTuple):
    """An expression, and its value for each object of each input."""

    expression: Expression
    values: list[list[int]]


class Selection(NamedTuple):
    """Tests, all of which hold for the objects that are `chosen` in each input. With none, all are chosen."""

    tests: tuple[Expression, ...]
    chosen: list[list[int]]
    cost: float


class Order(NamedTuple):
    """`arguments` are for `ordered`. `sequences` are the objects that it gives, in each input."""

    arguments: tuple[Expression, ...]
    sequences: list[list[int]]
    cost: float


def all_things(problem: Problem) -> list["Things"]:
    scenes = (Things(problem, found) for found in segmentations(problem.batch, _SEGMENTATIONS))
    return [each for each in scenes if 0 < min(each.counts) <= max(each.counts) <= _MAX_OBJECTS]


class Things:
    """`objects` and `counts` are for every input, and `shown` for the demonstrations'."""

    def __init__(self, problem: Problem, found: Expression) -> None:
        self.problem = problem
        self.found = found
        self.objects = problem.batch.values(found) or ()
        self.shown = self.objects[: len(problem.outputs)]
        self.counts = [each.count for each in self.objects]
        self.main = call(ops.colour_of, found, "main")
        self._starts = np.cumsum([0, *self.counts]).tolist()

    def known(self, expressions: Iterable[Expression]) -> list[Known]:
        """Leaves out each that fails, or gives what an earlier one does."""
        distinct: dict[bytes, Known] = {}
        for expression in expressions:
            self.problem.meter.spend(12)
            values = self.problem.batch.values(expression)
            if values and (key := b"".join([each.tobytes() for each in values])) not in distinct:
                distinct[key] = Known(expression, [each.tolist() for each in values])
        return list(distinct.values())

    @cached_property
    def colours(self) -> list[Known]:
        return self.known(call(ops.colour_of, self.found, role) for role in ops.COLOUR_ROLES)

    @cached_property
    def borrowed_colours(self) -> list[Known]:
        partners = (call(relations.partner, self.found, name) for name in ("other_colour", "in_line_other_colour"))
        return self.known(call(relations.their_colour, each, self.main) for each in partners)

    @cached_property
    def quantities(self) -> list[Known]:
        found = self.found
        numbers = [call(ops.measure, found, name) for name in _MEASURES]
        if found.operation.function is parts.equal_parts or found.arguments[-1] in ("panels", "squares"):
            numbers.append(call(ops.count_of, found, 0))
        numbers += [call(ops.extent, found, side) for side in (DOWN, RIGHT)]
        numbers += [call(ops.frequency, each) for each in (self.main, *self._identities)]
        numbers += [call(ops.count_of, found, colour) for colour in self.problem.shared_colours[:3]]
        return self.known([*numbers, *[call(parts.depth, found)] * (max(self.counts) <= _MAX_LAYERED)])

    @cached_property
    def margins(self) -> list[Known]:
        return self.known(call(ops.margin, self.found, step) for step in STRAIGHT)

    @cached_property
    def _identities(self) -> list[Expression]:
        return [call(ops.identity, self.found, name) for name in ops.IDENTITIES]

    @cached_property
    def _related(self) -> list[Known]:
        """The size or the place of each object's partner."""
        numbers = []
        theirs = [
            call(ops.measure, self.found, "size"),
            *(call(ops.margin, self.found, step) for step in (UP, LEFT)),
        ]
        for relation in ("same_colour", "nearest", "same_shape"):
            partners = call(relations.partner, self.found, relation)
            numbers += [call(relations.their_number, partners, each) for each in theirs]
        return self.known(numbers)

    def _numbers(self, found: list[Order]) -> Iterator[tuple[Known, int]]:
        """Each both ways. The dearer ones come only if the caller has `found` nothing with the others."""
        yield from product((*self.margins, *self.quantities), (1, -1))
        if not found:
            yield from product(self._related, (1, -1))

    def orders(self, keys: Keys, wanted: Keys) -> list[Order]:
        """The simplest ways to choose objects and order them, so that their keys are the wanted ones in turn."""
        found = []
        for selection in self.selections(keys, wanted):
            ranked = list[Order]()
            for known, sign in self._numbers(ranked):
                self.problem.meter.spend(6)
                sequences = _sorted(selection.chosen, known.values, sign, keys, wanted)
                if sequences:
                    number = known.expression if sign > 0 else call(ops.rank_down, known.expression)
                    is_tied = any(
                        values[a] == values[b] and own[a] != own[b]
                        for each, values, own in zip(sequences, known.values, keys, strict=False)
                        for a, b in pairwise(each)
                    )
                    cost = selection.cost + number.cost + _TIE_COST * is_tied
                    ranked.append(Order((number, *selection.tests), sequences, cost))
            distinct = {str(order.sequences): order for order in sorted(ranked, key=lambda each: -each.cost)}
            found += sorted(distinct.values(), key=lambda order: order.cost)[:_MAX_ALTERNATIVES]
        return found

    def selections(self, keys: Keys, wanted: Keys) -> list[Selection]:
        """The simplest tests that choose objects with just the wanted keys, in any order."""
        needs = [Counter(each) for each in wanted]
        if any(need - Counter(own) for need, own in zip(needs, keys, strict=True)):
            return []
        if all(len(own) == len(each) for own, each in zip(keys, wanted, strict=True)):
            return [Selection((), [list(range(count)) for count in self.counts], 0.0)]
        items = [(index, key) for index, own in enumerate(keys) for key in own]
        kinds = {item: place for place, item in enumerate(dict.fromkeys(items))}
        members = np.eye(len(kinds), dtype=np.float32)[[kinds[item] for item in items]]
        counts = np.array([needs[index][key] for index, key in kinds])
        return self._selections(members, counts, counts)

    def single_out(self, good: Sequence[Choice]) -> list[Selection]:
        """The simplest tests that choose an object in every input, and in a demonstration only good ones."""
        kinds = np.concatenate([np.where(each, index + 1, 0) for index, each in enumerate(good)])
        least = np.arange(len(good) + 1) > 0
        if max(self.counts) == 1:
            return [Selection((), [[0]] * len(self.counts), 0.0)]
        return self._selections(np.eye(len(least), dtype=np.float32)[kinds], least, least * _MAX_OBJECTS)

    def choice(self, selection: Selection) -> Expression:
        if len(selection.tests) == 1:
            return selection.tests[0]
        anything = call(logic.at_least, call(ops.measure, self.found, "size"), 0)
        return call(logic.every, *selection.tests) if selection.tests else anything

    def _selections(self, members: NDArray[np.float32], least: np.ndarray, most: np.ndarray) -> list[Selection]:
        """Objects are `members` of kinds. Of each kind, from `least` to `most` must be chosen."""
        holds, costs = self.tests
        self.problem.meter.spend(120 + holds.size * len(least) / 2000 + holds.size / 200)

        def judged(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            chosen = rows[:, : len(members)].astype(np.float32) @ members
            everywhere = np.logical_or.reduceat(rows, self._starts[:-1], axis=1)
            enough = np.minimum.reduce(np.hstack([chosen >= least, everywhere]), axis=1)
            return enough, enough & (chosen <= most).all(axis=1)

        enough, exact = judged(holds)
        options = np.flatnonzero(exact)[:, np.newaxis]
        if not len(options):
            loose = np.flatnonzero(enough)
            loose = loose[np.argsort(costs[loose], kind="stable")[:_PAIRED_TESTS]]
            pairs = loose[np.argwhere(loose[:, np.newaxis] < loose)]
            options = pairs[judged(holds[pairs[:, 0]] & holds[pairs[:, 1]])[1]]
            self.problem.meter.spend(150)
        prices = costs[options].sum(axis=1) + options.shape[1]
        return [
            Selection(
                tuple(map(self.test, options[index].tolist())),
                [np.flatnonzero(each).tolist() for each in self._split(holds[options[index]].all(axis=0))],
                float(prices[index]),
            )
            for index in np.argsort(prices, kind="stable")[:_MAX_ALTERNATIVES]
        ]

    def _split(self, row: Choice) -> list[Choice]:
        return np.split(row, self._starts[1:-1])

    def test(self, index: int) -> Expression:
        return self._predicates.expression(index)

    @cached_property
    def tests(self) -> tuple[Mask, NDArray[np.float64]]:
        """For each test, a row of the objects that it holds for, and its cost."""
        words = np.ascontiguousarray(self._predicates.bits.T)
        holds = np.unpackbits(words.view(np.uint8), axis=1, count=self._starts[-1], bitorder="little")
        return holds.view(np.bool_), self._predicates.costs

    @cached_property
    def _predicates(self) -> Predicates:
        facts, length = list(self._facts()), -(-self._starts[-1] // 64) * 64
        table = np.full((len(facts), length), -1, np.int32)
        for row, known in zip(table, facts, strict=True):
            row[: self._starts[-1]] = np.concatenate(self.problem.batch.values(known.expression) or ())
        used = pack(np.arange(length) < self._starts[-1])
        predicates = Predicates(facts, table, np.arange(len(facts), dtype=np.int32)[:, np.newaxis], used)
        self.problem.meter.spend(predicates.work + 12 * len(facts))
        return predicates

    def _facts(self) -> Iterator[Fact]:
        found = self.found
        roles = self.known(
            call(ops.all_get, found, call(role, INPUT)) for role in (colours.commonest, colours.rarest)
        )
        yield from (fact(known.expression, Kind.COLOUR, known.expression is self.main) for known in self.colours)
        yield from (fact(known.expression, Kind.COLOUR, reference=True) for known in roles)
        numbers = [known.expression for known in self.quantities]
        numbers += [call(rank, each) for each in numbers for rank in (ops.rank_down, ops.rank_up)]
        numbers += [call(ops.rank_up, known.expression) for known in self.margins]
        numbers += [call(ops.measure, found, name) for name in ("breadth", "square", "at_edge")]
        numbers += [call(ops.symmetric, found, step) for step in AXES]
        numbers += [call(parts.earlier_alike, each) for each in (self.main, *self._identities)]
        yield from (fact(number, Kind.NUMBER) for number in numbers)
        yield from (fact(identity, Kind.CODE) for identity in self._identities[:2])
        yield from (fact(call(ops.palette_of, found, role), Kind.PALETTE) for role in ops.PALETTE_ROLES)


def _sorted(
    chosen: list[list[int]], numbers: list[list[int]], sign: int, keys: Keys, wanted: Keys
) -> list[list[int]]:
    """The chosen objects of each input in order, or nothing if that is not the wanted one."""
    sequences = []
    for index, (each, values) in enumerate(zip(chosen, numbers, strict=True)):
        sequences.append(sequence := sorted(each, key=values.__getitem__, reverse=sign < 0))
        if index < len(keys) and [keys[index][at] for at in sequence] != list(wanted[index]):
            return []
    return sequences
