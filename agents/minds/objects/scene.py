"""One segmentation of every input, with the tests that tell its objects apart."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from agents.minds.objects.joined import JoinedObjects
from agents.minds.objects.joined_marks import MOVES, JoinedBeams, JoinedMoves
from agents.minds.objects.partners import (
    aimers,
    aims,
    chief_partners,
    close_partners,
    cyclic_partners,
    far_ends,
    further_numbers,
    further_partners,
    whole_colours,
    whole_numbers,
)
from agents.minds.rules.conjunctions import TEST_COST, best_rule
from agents.minds.rules.object_facts import fact, object_facts
from agents.minds.rules.predicates import BitRows, Costs, Fact, Kind, Predicates, pack
from agents.minds.search.problem import Problem
from agents.minds.search.roles import other_colours
from dsl.language.expression import INPUT, Argument, Expression, call, cost_of
from dsl.language.values import STRAIGHT, Choice
from dsl.ops import beams, colour_lists, colours, contacts, logic, relations
from dsl.ops import objects as ops
from dsl.perception.objects import Table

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
        self.counted = tuple(problem.shared_colours[:_PARTNER_COLOURS])
        self.joined = JoinedObjects(problem.batch, found)
        self._owners = self.joined.grids
        self._length = -(-len(self._owners) // 64) * 64
        self._selections: dict[bytes, Selection | None] = {}

    def distinct(self, expressions: Iterable[Expression]) -> Iterator[Expression]:
        """Leaves out each that fails, or gives what an earlier one does."""
        seen = set()
        for expression in expressions:
            values = self.joined.value(expression)
            if values is not None and (key := values.tobytes()) not in seen:
                seen.add(key)
                yield expression

    @cached_property
    def partners(self) -> list[Expression]:
        """The chief ways of pairing the objects, for which every drawing is tried."""
        return self._some(chief_partners(self.found, self.counted))

    @cached_property
    def all_partners(self) -> list[Expression]:
        further = [*further_partners(self.found), *self.close_partners, *cyclic_partners(self.found, self.counted)]
        headings = (each for each in aims(self.found) if self.joined[each].any())
        targets = self._some(call(contacts.aimed_at, self.found, each) for each in headings)
        further += [*targets, *(aimers(self.found, each) for each in targets), *far_ends(self.found)]
        return self._some([*self.partners, *further])

    @cached_property
    def close_partners(self) -> list[Expression]:
        return self._some(close_partners(self.found, self.counted))

    def _some(self, partners: Iterable[Expression]) -> list[Expression]:
        """Those that are not -1 throughout."""
        return [each for each in self.distinct(partners) if self.joined[each].tobytes().strip(b"\xff")]

    @cached_property
    def colour_facts(self) -> list[Fact]:
        """Colours that an object may be given: its own, the grid's and its partners'."""
        roles = [call(ops.all_get, self.found, call(role, INPUT)) for role in (colours.commonest, colours.rarest)]
        own = [known.expression for known in object_facts(self.found) if known.kind is Kind.COLOUR]
        chief = (self.main, call(ops.colour_of, self.found, "minor"))
        theirs = [
            call(relations.their_colour, partners, colour) for colour in chief for partners in self.all_partners
        ]
        theirs += whole_colours(self.found)
        theirs += [call(ops.all_get, self.found, role) for role in other_colours(self.problem)]
        keys = call(ops.objects, INPUT, "blocks")
        theirs += [call(ops.looked_up, call(colour_lists.next_colours, keys, step), self.main) for step in STRAIGHT]
        return [
            fact(colour, Kind.COLOUR, reference=colour in (self.main, *roles))
            for colour in self.distinct([*own, *roles, *theirs])
        ]

    @cached_property
    def inks(self) -> tuple[list[Argument], Table, Costs]:
        """What marks may be inked with, each object's colours in those, and their costs, then 0 for none."""
        wanted = sorted(set(b"".join(output.tobytes() for output in self.problem.outputs)))
        inks: list[Argument] = [*wanted, *(known.expression for known in self.colour_facts)]
        rows = np.empty((len(inks), self.total), np.int32)
        for row, ink in zip(rows, inks, strict=True):
            row[:] = ink if isinstance(ink, int) else self.joined[ink][: self.total]
        self.problem.meter.spend(30 + 2 * len(inks))
        return inks, rows.T.copy(), np.array([*map(cost_of, inks), 0.0])

    def marks(self, action: Expression) -> Table:
        """What it draws in the demonstrations, with objects and cells numbered through them all."""
        if action.operation.function in MOVES:
            return self._moves.marks(action)
        if action.operation.function is beams.beam:
            return self._beams.marks(action)
        values = self.problem.batch.compute(action, len(self.counts))
        if values is None:
            return np.empty((0, 3), np.int32)
        tables = [each.table for each in values]
        rows: Table = np.concatenate(tables) + self._starts.repeat([len(each) for each in tables], axis=0)
        self.problem.meter.spend(22 + len(rows) / 60)
        return rows

    @cached_property
    def _beams(self) -> JoinedBeams:
        return JoinedBeams(self.joined, self.objects[: len(self.counts)])

    @cached_property
    def _moves(self) -> JoinedMoves:
        return JoinedMoves(self.joined, self.objects[: len(self.counts)])

    @cached_property
    def _starts(self) -> Table:
        sizes = ([count, grid.size, 0] for count, grid in zip(self.counts, self.problem.inputs, strict=False))
        return np.cumsum([[0, 0, 0], *sizes], axis=0, dtype=np.int32)[:-1]

    def select(self, good: Choice, bad: Choice, base_cost: float) -> Selection | None:
        """The simplest tests that hold for many good objects and no bad one."""
        self.problem.meter.spend(20)
        if (key := good.tobytes() + bad.tobytes()) not in self._selections:
            self._selections[key] = self._select(good, bad, base_cost)
        return self._selections[key]

    def _select(self, good: Choice, bad: Choice, base_cost: float) -> Selection | None:
        if good.any() and not bad.any():
            return Selection(None, 0.0, np.ones(self.total, np.bool_))
        predicates = self._predicates
        action, tests, work = best_rule(
            predicates.bits,
            self._test_costs,
            self._pack(good),
            self._pack(bad),
            np.array([base_cost]),
            0.7,
            _BEAM_WIDTH,
            2,
        )
        self.problem.meter.spend(work + 110)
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

    def rival_tests(self, good: Choice, bad: Choice, most: int) -> list[Selection]:
        """The simplest single tests that hold for every good object and no bad one, and differ on the
        test inputs.
        """
        bits = self._predicates.bits
        tests = np.flatnonzero(~(bits & self._pack(bad).T | ~bits & self._pack(good).T).any(axis=0)).tolist()
        self.problem.meter.spend(60 + bits.size / 200 + 2 * len(tests))
        asked, firsts = self._pack(self._owners >= len(self.counts))[0], dict[bytes, int]()
        for test in sorted(tests, key=self._predicates.costs.__getitem__):
            firsts.setdefault((bits[:, test] & asked).tobytes(), test)
        return [self._selection([test]) for test in [*firsts.values()][: most + 1]]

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
    def _test_costs(self) -> Costs:
        return self.problem.guide.noisy(self._predicates.costs, self._predicates.facts_asked)

    @cached_property
    def _predicates(self) -> Predicates:
        facts = [
            *self.colour_facts,
            *(known for known in object_facts(self.found, self.counted) if known.kind is not Kind.COLOUR),
        ]
        facts += [fact(call(relations.gap_to, self.found, partners), Kind.NUMBER) for partners in self.partners]
        measures = [call(ops.measure, self.found, name) for name in ("size", "holes")]
        theirs = [
            call(relations.their_number, partners, each) for partners in self.partners[:3] for each in measures
        ]
        numbers = [*theirs, *further_numbers(self.found), *whole_numbers(self.found)]
        facts += [fact(number, Kind.NUMBER) for number in numbers]
        table = np.full((len(facts), self._length), -1, np.int32)
        table[:, : len(self._owners)] = [self.joined[known.expression] for known in facts]
        layout = np.arange(len(facts), dtype=np.int32)
        predicates = Predicates(facts, table, layout[:, np.newaxis], self._pack(self._owners >= 0)[0])
        self.problem.meter.spend(predicates.work)
        return predicates
