"""Learning a decision list over cells: each rule says where, by a few tests, and what, by a source of colour."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from agents.minds.conjunctions import TEST_COST, best_rule
from agents.minds.predicates import Bits, Fact, Kind, Predicates, pack
from agents.minds.problem import Finding, Problem
from dsl.language.expression import INPUT, Argument, Expression, all_turned, call, cost_of
from dsl.language.values import CLEAR, TURNS
from dsl.ops.forms import all_turns
from dsl.ops.logic import every, filled, stack, where
from dsl.perception.objects import Table

_RULE_COST = 1.0
_LONE_RULE_COST = 6.0
_HOPELESS_COST = 200.0
_UNEXPLAINED_COST = 45.0


@dataclass(frozen=True)
class Style:
    """How one list is learned: the penalty on a rule's length, the beam, and the cost at which to give up."""

    penalty: float = 1.0
    width: int = 6
    depth: int = 3
    max_cost: float = 110.0


class RuleList:
    """Layers from the top down, as a learner finds them."""

    def __init__(self, bottom: Expression, to_fix: int) -> None:
        self.cost = bottom.cost
        self._bottom = bottom
        self._to_fix = to_fix
        self._layers: list[Expression] = []
        self._stages: list[tuple[float, int]] = []

    def add(self, layer: Expression, cost: float, demonstrations: int, left: int) -> None:
        """A rule that only one demonstration shows is probably a coincidence, and costs more."""
        self.cost += cost + _LONE_RULE_COST * (demonstrations == 1)
        self._layers.append(layer)
        self._stages.append((self.cost, left))

    def findings(self) -> Iterator[Finding]:
        """The whole list; and its beginning, if the later rules cost more than they explain."""
        worth = [cost + _UNEXPLAINED_COST * left / self._to_fix for cost, left in self._stages]
        for count in dict.fromkeys((len(worth), 1 + worth.index(min(worth)))) if worth else ():
            yield Finding(call(stack, *self._layers[:count], self._bottom), self._stages[count - 1][0])


class CellTable:
    """Values over all demonstration cells, as rows padded to whole words. All have the canvas's shapes."""

    def __init__(self, problem: Problem, canvas: Expression = INPUT) -> None:
        self.problem = problem
        self.canvas = canvas
        self.sizes = [output.size for output in problem.outputs]
        self.cells = sum(self.sizes)
        self.length = -(-self.cells // 64) * 64
        self.wanted = self.flatten(problem.outputs)
        self.shapes = [grid.shape for grid in problem.batch.values(canvas) or ()]
        self._rows: dict[Argument, NDArray[np.int32] | None] = {}

    def flatten(self, grids: Sequence[NDArray[np.generic]]) -> NDArray[np.int32]:
        row = np.full(self.length, -1, np.int32)
        np.concatenate(grids[: len(self.sizes)], axis=None, out=row[: self.cells])
        return row

    def bottom(self, default: Argument) -> Expression:
        """What shows where no rule applies: a grid, or one colour."""
        return default if isinstance(default, Expression) else call(filled, self.canvas, default)

    def adopt(self, expression: Expression, cells: NDArray[np.uint8]) -> None:
        """Takes a row that is already known."""
        self._rows[expression] = self.flatten([cells])

    def row(self, expression: Argument) -> NDArray[np.int32] | None:
        """None for an expression that fails, or has other shapes."""
        if expression not in self._rows:
            values = self.problem.batch.values(expression)
            if isinstance(expression, int):
                self._rows[expression] = np.full(self.length, expression, np.int32)
            else:
                self.problem.meter.spend(8)
                fits = values and [value.shape for value in values] == self.shapes
                self._rows[expression] = self.flatten(values) if values and fits else None
        return self._rows[expression]


class RuleLearner:
    """With `symmetric`, each rule holds in all eight orientations at once, and is learned from all of them."""

    def __init__(self, table: CellTable, facts: Sequence[Fact], symmetric: bool = False) -> None:
        self.used: set[Argument] = set()
        self._table = table
        self._turns = TURNS if symmetric else TURNS[:1]
        colours = sorted(set(table.wanted[: table.cells].tolist()))
        facts, rows, layout = self._lay_out(facts, colours)
        sourced = [index for index, fact in enumerate(facts) if fact.kind is Kind.COLOUR]
        self._sources: list[Argument] = [*colours, *(facts[index].expression for index in sourced)]
        self._source_costs = _RULE_COST + np.array([*map(cost_of, colours), *(facts[i].cost for i in sourced)])
        given = np.concatenate([np.outer(range(len(colours)), [1] * len(self._turns)), layout[sourced]])
        self._used = self._tiled(pack(table.wanted >= 0))
        self._right = pack(rows == table.wanted)[given].reshape(len(given), -1) & self._used
        self._wrong = pack(rows != CLEAR)[given].reshape(len(given), -1) & self._used & ~self._right
        self._predicates = Predicates(facts, rows, layout, self._used)
        owners = np.repeat(np.arange(len(table.sizes) + 1), [*table.sizes, table.length - table.cells])
        self._demonstrations = pack(owners == np.arange(len(table.sizes))[:, np.newaxis])
        table.problem.meter.spend(self._predicates.work + rows.size / 700)

    def learn(self, default: Argument, style: Style) -> Iterator[Finding]:
        """Greedily takes the rule that errs on no undecided cell and fixes most for its length."""
        table, predicates = self._table, self._predicates
        default_row = table.row(default)
        assert default_row is not None
        undecided = pack(table.wanted >= 0)
        unfixed = undecided & pack(default_row != table.wanted)
        rules = RuleList(table.bottom(default), _count(unfixed))
        while unfixed.any() and rules.cost < style.max_cost:
            goods, bads = self._right & self._tiled(unfixed), self._wrong & self._tiled(undecided)
            source, chosen, work = best_rule(
                predicates.bits,
                predicates.costs,
                goods,
                bads,
                self._source_costs,
                style.penalty,
                style.width,
                style.depth,
            )
            table.problem.meter.spend(work + 150)
            if source < 0:
                break
            tests = [test for test in chosen.tolist() if test >= 0]
            covered = self._covered(source, tests)
            rule_cost = self._source_costs[source] + predicates.costs[tests].sum() + TEST_COST * len(tests)
            if rule_cost * _count(unfixed) / _count(covered & unfixed) > _HOPELESS_COST:
                break
            shown_by = (self._demonstrations & covered & unfixed).any(axis=1).sum()
            undecided &= ~covered
            unfixed &= ~covered
            rules.add(self._rule(source, tests), float(rule_cost), shown_by, _count(unfixed))
            self.used.update(self._predicates.fact(test) for test in tests)
            self.used.add(self._sources[source])
        return rules.findings()

    def _lay_out(self, facts: Sequence[Fact], colours: list[int]) -> tuple[list[Fact], Table, Table]:
        """The facts that apply; a row for each colour, then for each expression; each fact's row in each turn."""
        places: dict[Argument, int] = {colour: place for place, colour in enumerate(colours)}
        kept, layout = [], []
        for fact in facts:
            images = all_turned(fact.expression) if len(self._turns) > 1 else (fact.expression,)
            if all(image in places or self._table.row(image) is not None for image in images):
                kept.append(fact)
                layout.append([places.setdefault(image, len(places)) for image in images])
        self._table.problem.meter.spend(len(facts) * (2 + len(self._turns)))
        return kept, np.array([self._table.row(image) for image in places]), np.array(layout, np.int32)

    def _tiled(self, bits: Bits) -> Bits:
        return np.tile(bits, len(self._turns))

    def _covered(self, source: int, tests: list[int]) -> Bits:
        covered = self._right[source] | self._wrong[source]
        for test in tests:
            covered = covered & self._predicates.bits[:, test]
        return np.asarray(np.bitwise_or.reduce(covered.reshape(len(self._turns), -1)))

    def _rule(self, source: int, tests: list[int]) -> Expression:
        colour, masks = self._sources[source], [self._predicates.expression(test) for test in tests]
        if masks:
            layer = call(where, call(every, *masks) if len(masks) > 1 else masks[0], colour)
        else:
            layer = colour if isinstance(colour, Expression) else call(filled, self._table.canvas, colour)
        return call(all_turns, layer) if len(self._turns) > 1 and len(set(all_turned(layer))) > 1 else layer


def _count(bits: Bits) -> int:
    return int(np.bitwise_count(bits).sum())
