"""Learning a decision list whose rules say which objects draw what, in which colour.

This is sequential covering, as for cells, but a rule is found in two steps. An action is drawn once for all
objects, as marks that each have an owner. One kernel then scores every action, in every colour and over or behind
the input, by the cells that its faultless objects would fix. Only for the best few is a test sought that tells
those objects from the ones that would do harm.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Protocol

import numpy as np

from agents.minds.objects.gains import shortlist
from agents.minds.objects.progress import DECIDED, TO_FIX, Progress
from agents.minds.objects.scene import Scene
from agents.minds.rules.cell_table import CellTable
from agents.minds.rules.rule_list import Rule, RuleList
from agents.minds.search.problem import Finding
from dsl.language.expression import INPUT, Argument, Expression, call
from dsl.language.values import CLEAR
from dsl.ops import marks
from dsl.ops.marks import CELL
from dsl.perception.objects import Table

# The numbers below were set by hand, and no measurement of any one of them is on record.

# What a rule costs beyond its action, colour and test. More favours few broad rules.
_RULE_COST = 1.5
# A list ends at the first cost, or when its best rule suggests that finishing would take the second. Higher limits
# finish more long lists, which take work and are seldom right.
_MAX_COST = 60.0
_HOPELESS_COST = 120.0


@dataclass(frozen=True)
class Proposal:
    layer: Expression
    cost: float
    gain: int

    @property
    def merit(self) -> float:
        return self.gain / self.cost


class RuleSource(Protocol):
    def best_rule(self, progress: Progress, to_beat: float) -> Proposal | None:
        """The next rule, if it fixes more cells than this for each unit of its cost."""


class ActionTable:
    """A scene's actions, with all their marks in one table."""

    def __init__(
        self, scene: Scene, table: CellTable, actions: Iterable[tuple[Expression, float]], share: float = 1.0
    ) -> None:
        """Each action comes with its cost. They are drawn until this share of the work that is left is spent."""
        self._scene = scene
        self._table = table
        self._actions: list[Expression] = []
        self._marks: list[Table] = []
        costs, seen = [], set()
        with scene.problem.using(share):
            for action, cost in actions:
                rows = scene.marks(action)
                if len(rows) and (key := hash(rows.tobytes())) not in seen:
                    seen.add(key)
                    self._actions.append(action)
                    self._marks.append(rows)
                    costs.append(cost)
        self._inks, self._ink_rows, self._ink_costs = scene.inks
        self._all_marks = np.concatenate([np.empty((0, 3), np.int32), *self._marks])
        self._ends = np.array([*accumulate(map(len, self._marks))], np.int32)
        self._costs = np.array(costs) + _RULE_COST

    def likeliest(self, count: int) -> list[Expression]:
        """As layers, the actions that best cover the cells that change, in whatever colour."""
        changed = self._table.unlike(INPUT)
        sizes = np.diff(self._ends, prepend=0)
        hits = np.add.reduceat(changed[self._all_marks[:, CELL]], self._ends - sizes, dtype=np.int32)
        merits = np.minimum(hits, changed.sum()) * np.sqrt(hits / sizes) / (2 + self._costs)
        self._scene.problem.meter.spend(50 + len(self._all_marks) / 200)
        return [call(marks.draw, self._actions[index]) for index in np.argsort(-merits, kind="stable")[:count]]

    def best_rule(self, progress: Progress, to_beat: float) -> Proposal | None:
        scene, best = self._scene, None
        drawings, gains, steps = shortlist(
            *(self._all_marks, self._ends, self._costs, self._ink_rows, self._ink_costs),
            *(self._table.wanted, progress.canvas, progress.state, to_beat),
        )
        scene.problem.meter.spend(18 + steps / 350)
        ranked = sorted(zip(drawings.tolist(), gains, strict=False), key=lambda pair: -pair[0][0])
        for (_, merit, cost, action, ink, behind, _), each in ranked:
            if merit > to_beat and (found := scene.select(each > 0, each < 0, cost)):
                gain, cost = min(int(each[found.holds].sum()), progress.left), cost + found.cost
                if gain > to_beat * cost:
                    best = Proposal(self._layer(int(action), found.test, int(ink), behind), cost, gain)
                    to_beat = best.merit
        return best

    def _layer(self, action: int, test: Expression | None, ink: int, is_behind: bool) -> Expression:
        drawn = self._actions[action] if test is None else call(marks.chosen, self._actions[action], test)
        drawn = call(marks.inked, drawn, self._inks[ink]) if ink < len(self._inks) else drawn
        return call(marks.draw, call(marks.behind, drawn, INPUT) if is_behind else drawn)


def learn(
    table: CellTable, sources: Sequence[RuleSource], default: Argument, most_cost: float = math.inf
) -> Iterator[Finding]:
    """Greedily takes the rule that errs on no undecided cell and fixes most for its length.

    It stops when more rules like the best would take the whole list past `most_cost`.
    """
    progress, rules = Progress(table, default), RuleList(table, default)
    while rules.left and rules.cost < min(_MAX_COST, most_cost):
        best, needed = None, rules.left / min(_HOPELESS_COST, most_cost - rules.cost)
        for source in sources:
            best = source.best_rule(progress, best.merit if best else needed) or best
        row = best and table.row(best.layer)
        if best is None or row is None:
            break
        rules.add(Rule(best.layer, best.cost, (row == table.wanted) & (progress.state == TO_FIX)))
        progress.state[row != CLEAR], progress.left = DECIDED, rules.left
    return rules.findings()


def has_erasures(table: CellTable) -> bool:
    return bool(((table.wanted == 0) & table.unlike(INPUT)).any())
