"""Where candidate grids are tried against the outputs: alone, recoloured, or as layers of a decision list."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from agents.minds.rules.cell_rules import BeamSettings, RuleLearner
from agents.minds.rules.cell_table import CellTable
from agents.minds.rules.object_facts import fact
from agents.minds.rules.predicates import Fact, Kind
from agents.minds.search.problem import Finding, Problem
from agents.minds.synthesis.goals import Cells, Goal, Shapes, goals
from dsl.language.evaluation import Values
from dsl.language.expression import INPUT, Expression, call
from dsl.ops.painting import solid

# The numbers below were set by hand, and no measurement of any one of them is on record.

# These two bound the memory of the layers, and the time to learn rules over them.
_MAX_LAYER_CELLS = 4_000_000
_MAX_LAYERS = 4000
# How many layers a rule may paint with. Each is one more action for the beam search.
_SOURCES = 24
# How many exact fits are reported. More give the vote more rivals, and each must be run and weighed.
_MAX_ALTERNATIVES = 12
# What it costs to use a part of a program again.
_REPEAT_COST = 0.5


# A candidate's grids, as their shapes and all their cells.
Result = tuple[Shapes, bytes]


class Layer(NamedTuple):
    """A candidate with the outputs' shapes. `errors` is its wrong cells after the best recolouring."""

    expression: Expression
    shapes: Shapes
    cells: Cells
    errors: int


class CandidatePool:
    """The distinct results of one search so far. Those with the outputs' shapes are kept as `layers`."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.layers: list[Layer] = []
        self._goals: defaultdict[Shapes, list[Goal]] = defaultdict(list)
        self.goals = list(goals(problem))
        self._outputs = self.goals[0]
        for goal in self.goals:
            self._goals[goal.shapes].append(goal)
        self._seen: set[int] = set()
        self._findings = 0
        problem.meter.spend(600)

    def offer(self, expression: Expression) -> Iterator[Finding]:
        values = self.problem.batch.values(expression)
        result = values and self.unseen(values)
        return iter(self.examine(expression, result) if result else ())

    def offer_all(self, expressions: Iterable[Expression]) -> Iterator[Finding]:
        """For programs that repeat a part which they chose only once. The repeats are nearly free."""
        for expression in expressions:
            for finding in self.offer(expression):
                yield Finding(finding.program, finding.cost - _repeats_cost(expression, set()))

    def unseen(self, values: Values) -> Result | None:
        """None if an earlier candidate gave the same grids."""
        result = tuple([grid.shape for grid in values]), b"".join([grid.tobytes() for grid in values])
        self.problem.meter.spend(4 + len(result[1]) / 600)
        if (key := hash(result)) in self._seen:
            return None
        self._seen.add(key)
        return result

    def examine(self, expression: Expression, result: Result) -> list[Finding]:
        shapes, findings, work = result[0], [], 5.0
        for goal in self._goals.get(shapes[: len(self.problem.outputs)], ()):
            work += 4 + len(goal.cells) / 800
            cells = np.frombuffer(result[1], np.uint8)
            _, errors = goal.errors(cells)
            if not errors and self._findings < _MAX_ALTERNATIVES:
                self._findings += 1
                findings.append(goal.finding(expression, cells))
            if goal is self._outputs and len(self.layers) < min(_MAX_LAYERS, _MAX_LAYER_CELLS / len(cells)):
                self.layers.append(Layer(expression, shapes, cells[: len(goal.cells)], errors))
        self.problem.meter.spend(work)
        return findings

    def nearest(self, count: int) -> list[Layer]:
        """The layers that would need least mending, for their cost."""
        problem_cells = len(self._outputs.cells)
        return sorted(self.layers, key=lambda layer: layer.errors / problem_cells + layer.expression.cost / 60)[
            :count
        ]

    def near_misses(self) -> Iterator[Finding]:
        """For a second pass to go on from."""
        return (Finding(layer.expression, layer.expression.cost) for layer in self.nearest(2))

    def combine(self, beams: Sequence[BeamSettings], facts: Sequence[Fact] = ()) -> Iterator[Finding]:
        """Paints the layers over each other, and through each other's outlines."""
        if not self.layers:
            return
        canvas = INPUT if self.problem.keeps_size else self._canvas()
        table = CellTable(self.problem, canvas)
        layers = [layer for layer in self.layers if list(layer.shapes) == table.shapes]
        self.problem.meter.spend(len(layers) * (12 + table.cells / 150))
        for layer in layers:
            table.adopt(layer.expression, layer.cells)
        known = [fact(canvas, Kind.COLOUR, reference=True), *facts, *self._sources(layers, table)]
        learner = RuleLearner(table, known + [fact(layer.expression, Kind.OUTLINE) for layer in layers])
        for beam in beams:
            for default in (canvas, 0):
                yield from learner.learn(default, beam)

    def _canvas(self) -> Expression:
        [(shapes, _)] = Counter(layer.shapes for layer in self.nearest(5)).most_common(1)
        return next(layer.expression for layer in self.nearest(5) if layer.shapes == shapes)

    def _sources(self, layers: list[Layer], table: CellTable) -> Iterator[Fact]:
        """The layers most worth painting with, whole or with their background clear."""
        if not layers:
            return
        cells, wanted = np.stack([layer.cells for layer in layers]), self._outputs.cells
        costs = np.array([layer.expression.cost for layer in layers])
        right = cells == wanted
        sources: dict[Expression, None] = {}
        for needed in (table.unlike(table.canvas)[: table.cells], wanted != 0):
            for shown in (cells != 0, np.True_):
                gains, errors = (right & needed & shown).sum(axis=1), (~right & shown).sum(axis=1)
                merits = gains * (gains / (1 + gains + errors)) / (3 + costs)
                for index in np.argsort(-merits, kind="stable")[: _SOURCES // 2]:
                    expression = layers[index].expression
                    sources[expression if shown is np.True_ else call(solid, expression)] = None
        yield from (fact(source, Kind.COLOUR) for source in sources)


def _repeats_cost(expression: Expression, seen: set[Expression]) -> float:
    """What the expression's cost would lose if each repeated part were only referred to."""
    if expression in seen:
        return max(0.0, expression.cost - _REPEAT_COST)
    seen.add(expression)
    counted = expression.arguments[: expression.operation.counted]
    return sum(_repeats_cost(each, seen) for each in counted if isinstance(each, Expression))
