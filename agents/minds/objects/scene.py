"""One segmentation of every input, with the tests that tell its objects apart."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np
from numpy.typing import NDArray

from agents.minds.rules.conjunctions import TEST_COST, best_rule
from agents.minds.rules.object_facts import fact, object_facts
from agents.minds.rules.predicates import BitRows, Fact, Kind, Predicates, pack
from agents.minds.search.problem import Problem
from dsl.language.expression import INPUT, Argument, Expression, call
from dsl.language.values import LEFT, STRAIGHT, UP, Choice
from dsl.ops import colour_lists, colours, logic, relations, sequences
from dsl.ops import objects as ops

# The numbers below were set by hand, and no measurement of any one of them is on record.

# Of the search for a test on objects. Wider finds more pairs of tests, in proportionally more time.
_BEAM_WIDTH = 4
# How many shared colours get a nearest partner and a count. Each adds facts and actions.
_PARTNER_COLOURS = 5


@dataclass(frozen=True)
class Selection:
    """`test` is None when all objects are meant. `holds` is for the demonstrations' objects."""

    test: Expression | None
    cost: float
    holds: Choice


class Scene:
    """Objects are numbered through all the inputs. `counts` and `total` are of the demonstrations' objects."""

    def __init__(self, problem: Problem, found: Expression) -> None:
        self.problem = problem
        self.found = found
        self.objects = problem.batch.values(found) or ()
        self.counts = [each.count for each in self.objects[: len(problem.outputs)]]
        self.total = sum(self.counts)
        self.main = call(ops.colour_of, found, "main")
        self._owners = np.repeat(np.arange(len(self.objects)), [each.count for each in self.objects])
        self._length = -(-len(self._owners) // 64) * 64

    def row(self, expression: Argument) -> NDArray[np.int32] | None:
        """Its value for every object, padded to whole words."""
        values = self.problem.batch.values(expression)
        if values is None:
            return None
        row = np.full(self._length, -1, np.int32)
        row[: len(self._owners)] = expression if isinstance(expression, int) else np.concatenate(values)
        self.problem.meter.spend(5)
        return row

    def distinct(self, expressions: Iterable[Expression]) -> Iterator[Expression]:
        """Leaves out each that fails, or gives what an earlier one does."""
        seen = set()
        for expression in expressions:
            values = self.problem.batch.values(expression)
            if values and (key := b"".join([value.tobytes() for value in values])) not in seen:
                seen.add(key)
                yield expression

    @cached_property
    def partners(self) -> list[Expression]:
        coloured = [call(logic.equal, self.main, colour) for colour in self.problem.shared_colours]
        related = [call(relations.partner, self.found, relation) for relation in relations.RELATIONS]
        related += [call(relations.nearest_of, self.found, choice) for choice in coloured[:_PARTNER_COLOURS]]
        values = self.problem.batch.values
        return [
            one for one in self.distinct(related) if any(max(each, default=-1) >= 0 for each in values(one) or ())
        ]

    @cached_property
    def colour_facts(self) -> list[Fact]:
        """Colours that an object may be given: its own, the grid's and its partners'."""
        roles = [call(ops.all_get, self.found, call(role, INPUT)) for role in (colours.commonest, colours.rarest)]
        own = [known.expression for known in object_facts(self.found) if known.kind is Kind.COLOUR]
        chief = (self.main, call(ops.colour_of, self.found, "minor"))
        theirs = [call(relations.their_colour, partners, colour) for colour in chief for partners in self.partners]
        keys = call(ops.objects, INPUT, "blocks")
        theirs += [call(ops.looked_up, call(colour_lists.next_colours, keys, step), self.main) for step in STRAIGHT]
        orders = [
            call(ops.measure, self.found, "area"),
            *(call(ops.margin, self.found, step) for step in (UP, LEFT)),
        ]
        theirs += [
            call(relations.their_colour, call(sequences.in_order, *how), self.main)
            for how in product(orders, sequences.PLACES)
        ]
        return [
            fact(colour, Kind.COLOUR, reference=colour in (self.main, *roles))
            for colour in self.distinct([*own, *roles, *theirs])
        ]

    def select(self, good: Choice, bad: Choice, base_cost: float) -> Selection | None:
        """The simplest tests that hold for many good objects and no bad one."""
        predicates = self._predicates
        action, tests, work = best_rule(
            predicates.bits,
            predicates.costs,
            self._pack(good),
            self._pack(bad),
            np.array([base_cost]),
            0.7,
            _BEAM_WIDTH,
            2,
        )
        self.problem.meter.spend(work + 150)
        return None if action < 0 else self._selection([test for test in tests.tolist() if test >= 0])

    def single_out(self, good: Choice, most: int) -> list[Selection]:
        """The simplest tests that pick an object in every input, and in a demonstration only good ones."""
        bits = self._predicates.bits
        sound = ~(bits & self._pack(~good).T).any(axis=0)
        for index in range(len(self.objects)):
            sound &= (bits & self._pack(self._owners == index).T).any(axis=0)
        self.problem.meter.spend(100 + bits.size * len(self.objects) / 200)
        tests = sorted(np.flatnonzero(sound).tolist(), key=self._predicates.costs.__getitem__)
        fallback = [] if tests and not good.all() else [self.select(good, ~good, 3.0)]
        return [self._selection([test]) for test in tests[:most]] + [each for each in fallback if each]

    def _selection(self, tests: list[int]) -> Selection:
        predicates = self._predicates
        bits = np.bitwise_and.reduce(predicates.bits[:, tests], axis=1)
        holds = np.unpackbits(bits.view(np.uint8), bitorder="little")[: self.total].view(np.bool_)
        masks = [predicates.expression(test) for test in tests]
        test = call(logic.every, *masks) if len(masks) > 1 else next(iter(masks), None)
        return Selection(test, float(predicates.costs[tests].sum()) + TEST_COST * len(tests), holds)

    def _pack(self, choice: Choice) -> BitRows:
        padded = np.zeros((1, self._length), np.bool_)
        padded[0, : len(choice)] = choice
        return pack(padded)

    @cached_property
    def _predicates(self) -> Predicates:
        counted = tuple(self.problem.shared_colours[:_PARTNER_COLOURS])
        facts = [
            *self.colour_facts,
            *(known for known in object_facts(self.found, counted) if known.kind is not Kind.COLOUR),
        ]
        facts += [fact(call(relations.gap_to, self.found, partners), Kind.NUMBER) for partners in self.partners]
        measures = [call(ops.measure, self.found, name) for name in ("size", "holes")]
        theirs = [
            call(relations.their_number, partners, each) for partners in self.partners[:3] for each in measures
        ]
        facts += [fact(number, Kind.NUMBER) for number in theirs]
        table = np.array([self.row(known.expression) for known in facts])
        layout = np.arange(len(facts), dtype=np.int32)
        predicates = Predicates(facts, table, layout[:, np.newaxis], self._pack(self._owners >= 0)[0])
        self.problem.meter.spend(predicates.work)
        return predicates
