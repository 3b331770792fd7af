"""Learning a decision list over cells: each rule says where, by a few tests, and what, by a source of colour.

This is sequential covering. The list starts from a default, such as the input. The learner takes the rule that is
wrong on no undecided cell and fixes the most cells for its cost, marks the cells that it covers as decided, and
repeats until none is left to fix. Later rules lie under earlier ones, so they may be wrong on decided cells, and
stay short.

A source is a constant or any fact that is a colour, so one rule can say "the colour seen to the left". The
symmetric learner lays each fact's eight turned versions end to end in one bitset, so the same search finds rules
that hold in every direction, even one that no demonstration shows.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from agents.minds.rules.cell_table import CellTable
from agents.minds.rules.conjunctions import TEST_COST, best_rule
from agents.minds.rules.predicates import Bits, Fact, Kind, Predicates, pack
from agents.minds.rules.rule_list import Rule, RuleList
from agents.minds.search.problem import Finding
from dsl.language.expression import Argument, Expression, all_turned, call, cost_of
from dsl.language.values import CLEAR, TURNS, Mask
from dsl.ops.forms import all_turns
from dsl.ops.logic import every, filled, where
from dsl.perception.objects import Table

# The numbers below were set by hand, and no measurement of any one of them is on record.

# What a rule costs beyond its source and tests. More favours few broad rules.
_RULE_COST = 1.0
# A list is given up when its latest rule suggests that finishing would cost this much. Higher finishes more long
# lists, which take work and are seldom right.
_HOPELESS_COST = 200.0
# So dear that a test is taken only where no other will do.
_BARRED_COST = 1000.0


@dataclass(frozen=True)
class BeamSettings:
    """How one list is learned: the penalty on a rule's length, the beam, and the cost at which to give up."""

    penalty: float = 1.0
    width: int = 6
    depth: int = 3
    max_cost: float = 110.0


class Clause(NamedTuple):
    """A rule by the places of its source and tests, with the cells that it would get right and wrong if on top."""

    source: int
    tests: tuple[int, ...]
    cost: float
    right: int
    wrong: int


class Barred(NamedTuple):
    """A source that a rule may not have, and a test whose fact it may not ask about."""

    source: int | None = None
    test: int | None = None


NONE_BARRED = Barred()


def cell_set(cells: Mask) -> int:
    """A row of the table as an integer, with a bit for each cell."""
    return int.from_bytes(pack(cells).data, "little")


class RuleLearner:
    """With `symmetric`, each rule holds in all eight orientations at once, and is learned from all of them."""

    def __init__(self, table: CellTable, facts: Sequence[Fact], symmetric: bool = False) -> None:
        self.used: set[Argument] = set()
        self.table = table
        self._turns = TURNS if symmetric else TURNS[:1]
        colours = sorted(set(table.wanted[: table.cells].tolist()))
        facts, rows, layout = self._lay_out(facts, colours)
        sourced = [index for index, fact in enumerate(facts) if fact.kind is Kind.COLOUR]
        self._sources: list[Argument] = [*colours, *(facts[index].expression for index in sourced)]
        self._source_costs = _RULE_COST + np.array([*map(cost_of, colours), *(facts[i].cost for i in sourced)])
        given = np.concatenate([np.outer(range(len(colours)), [1] * len(self._turns)), layout[sourced]])
        self._used = self._tiled((1 << table.cells) - 1).copy()
        self._right = pack(rows == table.wanted)[given].reshape(len(given), -1) & self._used
        self._wrong = pack(rows != CLEAR)[given].reshape(len(given), -1) & self._used & ~self._right
        self._predicates = Predicates(facts, rows, layout, self._used)
        self._costs = table.problem.guide.noisy(self._predicates.costs, self._predicates.facts_asked)
        self._best: dict[tuple[float | None, ...], Clause | None] = {}
        table.problem.meter.spend(self._predicates.work + rows.size / 700)

    def learn(self, default: Argument, beam: BeamSettings) -> Iterator[Finding]:
        rules = RuleList(self.table, default)
        for rule in self.rules(default, beam):
            if rules.is_hopeless(rule, _HOPELESS_COST):
                break
            rules.add(rule)
            if rules.cost >= beam.max_cost:
                break
        return rules.findings()

    def rules(self, default: Argument, beam: BeamSettings) -> Iterator[Rule]:
        """Greedily, each the rule that errs on no undecided cell and fixes most for its length."""
        undecided, unfixed = (1 << self.table.cells) - 1, cell_set(self.table.unlike(default))
        while unfixed and (clause := self.best(unfixed, undecided, beam)):
            self.used.update((self._sources[clause.source], *map(self._predicates.fact, clause.tests)))
            yield self.rule(clause, unfixed)
            undecided &= ~clause.right
            unfixed &= ~clause.right

    def best(self, unfixed: int, undecided: int, beam: BeamSettings, barred: Barred = NONE_BARRED) -> Clause | None:
        """The rule to put next."""
        key = (unfixed, undecided, beam.penalty, beam.width, beam.depth, *barred)
        if key not in self._best:
            predicates, asked = self._predicates, self._predicates.facts_asked
            costs = self._costs
            if barred.test is not None:
                costs = np.where(asked == asked[barred.test], _BARRED_COST, costs)
            goods, bads = self._right & self._tiled(unfixed), self._wrong & self._tiled(undecided)
            if barred.source is not None:
                goods[barred.source] = 0
            source, chosen, work = best_rule(predicates.bits, costs, goods, bads, self._source_costs, *key[2:5])
            self._best[key] = self._clause(source, chosen[chosen >= 0].tolist()) if source >= 0 else None
            self.table.problem.meter.spend(work + 150)
        return self._best[key]

    def rule(self, clause: Clause, unfixed: int) -> Rule:
        fixed = np.frombuffer((clause.right & unfixed).to_bytes(self.table.length // 8, "little"), np.uint8)
        return Rule(self._layer(clause.source, clause.tests), clause.cost, np.unpackbits(fixed, bitorder="little"))

    def _lay_out(self, facts: Sequence[Fact], colours: list[int]) -> tuple[list[Fact], Table, Table]:
        """The facts that apply; a row for each colour, then for each expression; each fact's row in each turn."""
        places: dict[Argument, int] = {colour: place for place, colour in enumerate(colours)}
        kept, layout = [], []
        for fact in facts:
            images = all_turned(fact.expression) if len(self._turns) > 1 else (fact.expression,)
            if all(image in places or self.table.row(image) is not None for image in images):
                kept.append(fact)
                layout.append([places.setdefault(image, len(places)) for image in images])
        self.table.problem.meter.spend(len(facts) * (2 + len(self._turns)))
        return kept, np.array([self.table.row(image) for image in places]), np.array(layout, np.int32)

    def _tiled(self, cells: int) -> Bits:
        return np.frombuffer(cells.to_bytes(self.table.length // 8, "little") * len(self._turns), np.uint64)

    def _clause(self, source: int, tests: list[int]) -> Clause:
        passing = np.bitwise_and.reduce(self._predicates.bits[:, tests], axis=1)
        right, wrong = (
            int.from_bytes(
                np.bitwise_or.reduce((bits[source] & passing).reshape(len(self._turns), -1)).data, "little"
            )
            for bits in (self._right, self._wrong)
        )
        cost = float(self._source_costs[source] + self._predicates.costs[tests].sum()) + TEST_COST * len(tests)
        return Clause(source, tuple(tests), cost, right, wrong)

    def _layer(self, source: int, tests: Sequence[int]) -> Expression:
        colour, masks = self._sources[source], [self._predicates.expression(test) for test in tests]
        if masks:
            layer = call(where, call(every, *masks) if len(masks) > 1 else masks[0], colour)
        else:
            layer = colour if isinstance(colour, Expression) else call(filled, self.table.canvas, colour)
        return call(all_turns, layer) if len(self._turns) > 1 and len(set(all_turned(layer))) > 1 else layer
