"""Learning a decision list whose rules say which objects draw what, in which colour.

This is sequential covering, as for cells, but a rule is found in two steps. An action is drawn once for all
objects, as marks that each have an owner. One kernel then scores every action, in every colour and over or behind
the input, by the cells that its faultless objects would fix. Only for the best few is a test sought that tells
those objects from the ones that would do harm.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from agents.minds.objects.scene import Scene
from agents.minds.rules.cell_table import CellTable
from agents.minds.rules.predicates import Costs
from agents.minds.rules.rule_list import Rule, RuleList
from agents.minds.search.problem import Finding
from dsl.grid import COLOURS
from dsl.kernels import kernel
from dsl.language.expression import INPUT, Argument, Expression, call, cost_of
from dsl.language.values import CLEAR, Numbers
from dsl.ops import marks
from dsl.ops.marks import CELL, INK, OWNER
from dsl.perception.objects import Table

_DECIDED, _RIGHT, _TO_FIX = range(3)
# The numbers below were set by hand, and no measurement of any one of them is on record.

# What a rule costs beyond its action, colour and test. More favours few broad rules.
_RULE_COST = 1.5
# A list ends at the first cost, or when its best rule suggests that finishing would take the second. Higher limits
# finish more long lists, which take work and are seldom right.
_MAX_COST = 60.0
_HOPELESS_COST = 120.0
# How many of the best actions get a search for a test, each at the cost of a beam search.
_SHORTLIST = 8


@dataclass(frozen=True)
class _Proposal:
    layer: Expression
    cost: float
    gain: int

    @property
    def merit(self) -> float:
        return self.gain / self.cost


class ActionTable:
    """A scene's actions, with all their marks in one table."""

    def __init__(self, scene: Scene, table: CellTable) -> None:
        self._scene = scene
        self._table = table
        self._actions: list[Expression] = []
        self._marks: list[Table] = []
        self._seen: set[int] = set()
        starts = np.cumsum(
            [[0, 0, 0], *([count, size, 0] for count, size in zip(scene.counts, table.sizes, strict=True))], axis=0
        )
        self._starts = starts[:-1].astype(np.int32)
        self._canvas = table.flatten(scene.problem.inputs)

    def add(self, action: Expression) -> None:
        values = self._scene.problem.batch.compute(action, len(self._starts))
        if values is None:
            return
        tables = [each.table for each in values]
        rows = np.concatenate(tables) + self._starts.repeat([len(each) for each in tables], axis=0)
        self._scene.problem.meter.spend(32 + len(rows) / 40)
        key = hash(rows.tobytes())
        if len(rows) and key not in self._seen:
            self._seen.add(key)
            self._actions.append(action)
            self._marks.append(rows)

    def finalize(self) -> None:
        """No more actions are added after this."""
        scene = self._scene
        wanted = dict.fromkeys(self._table.wanted[: self._table.cells].tolist())
        options: list[tuple[Argument, float]] = [(ink, cost_of(ink)) for ink in sorted(wanted)]
        options += [(known.expression, known.cost) for known in scene.colour_facts]
        inks = [(ink, cost, row) for ink, cost in options if (row := scene.row(ink)) is not None]
        self._inks = [ink for ink, _, _ in inks]
        self._ink_rows = np.array([row[: scene.total] for _, _, row in inks])
        self._all_marks = np.concatenate([np.empty((0, 3), np.int32), *self._marks])
        self._ends = np.cumsum([len(rows) for rows in self._marks], dtype=np.int32)
        action_costs = np.array([_action_cost(action) for action in self._actions]).reshape(-1, 1, 1)
        self._costs = _RULE_COST + action_costs + [[0.0], [0.3]] + np.array([*(cost for _, cost, _ in inks), 0.0])

    def likeliest(self, count: int) -> list[Expression]:
        """As layers, the actions that best cover the cells that change, in whatever colour."""
        changed = self._table.unlike(INPUT)
        hits = np.array([np.count_nonzero(changed[rows[:, CELL]]) for rows in self._marks])
        sizes = np.array([len(rows) for rows in self._marks])
        merits = np.minimum(hits, changed.sum()) * np.sqrt(hits / sizes) / (2 + self._costs[:, 0, -1])
        self._scene.problem.meter.spend(4 * len(hits))
        return [call(marks.draw, self._actions[index]) for index in np.argsort(-merits, kind="stable")[:count]]

    def best_rule(self, state: Numbers, to_beat: float) -> _Proposal | None:
        gains, promises, _ = _judge(
            self._all_marks, self._ends, self._ink_rows, self._table.wanted, self._canvas, state
        )
        self._scene.problem.meter.spend(
            120 + len(self._all_marks) / 70 + gains.size * (8 + self._scene.total) / 700
        )
        best = None
        for flat in np.argsort(-promises.ravel() / self._costs.ravel(), kind="stable")[:_SHORTLIST]:
            place = np.unravel_index(flat, gains.shape)
            if gains[place] / self._costs[place] > to_beat:
                rule = self._rule(state, *map(int, place))
                if rule and rule.merit > to_beat:
                    best, to_beat = rule, rule.merit
        return best

    def _rule(self, state: Numbers, action: int, behind: int, ink: int) -> _Proposal | None:
        rows, cost = self._marks[action], float(self._costs[action, behind, ink])
        ends = np.array([len(rows)], np.int32)
        gains = _judge(rows, ends, self._ink_rows, self._table.wanted, self._canvas, state)[2][behind, ink]
        found = self._scene.select(gains > 0, gains < 0, cost)
        if found is None:
            return None
        test, test_cost, holds = found.test, found.cost, found.holds
        drawn = self._actions[action] if test is None else call(marks.chosen, self._actions[action], test)
        drawn = call(marks.inked, drawn, self._inks[ink]) if ink < len(self._inks) else drawn
        layer = call(marks.draw, call(marks.behind, drawn, INPUT) if behind else drawn)
        return _Proposal(layer, cost + test_cost, min(int(gains[holds].sum()), int((state == _TO_FIX).sum())))


def _action_cost(action: Expression) -> float:
    """A stamp pays for what it spells out, blanks included, so that it cannot cheaply memorize an output."""
    if action.operation.name != "stamp":
        return action.cost
    pattern = str(action.arguments[1])
    return action.cost + sum(0.08 if letter in ".;" else 0.3 for letter in pattern)


@kernel
def _judge(
    all_marks: Table, ends: Numbers, inks: Table, wanted: Numbers, canvas: Numbers, state: Numbers
) -> tuple[Table, Costs, Table]:
    """For each action, drawn over or behind, in each ink and last in its own: the cells that faultless objects fix,
    and that again, less for the share of objects at fault. Then, for the last action, each object's gain or -1.
    """
    count, own = inks.shape[1], len(inks)
    gains, promises = np.zeros((len(ends), 2, own + 1), np.int32), np.zeros((len(ends), 2, own + 1))
    each = np.zeros((2, own + 1, count), np.int32)
    # By the colour that is wanted; then the marks' own colour where it is right; then all.
    undecided, to_fix = np.empty((2, count, COLOURS + 2), np.int32), np.empty((2, count, COLOURS + 2), np.int32)
    last_drawn, start = np.full(len(wanted), -1, np.int64), 0
    for action, end in enumerate(ends):
        undecided[:], to_fix[:] = 0, 0
        for row in range(start, end):
            owner, cell = all_marks[row, OWNER], all_marks[row, CELL]
            if state[cell] == _DECIDED or last_drawn[cell] == action * count + owner:
                continue
            last_drawn[cell], matches, unfixed = (
                action * count + owner,
                all_marks[row, INK] == wanted[cell],
                state[cell] == _TO_FIX,
            )
            for behind in range(1 + (canvas[cell] == 0)):
                undecided[behind, owner, wanted[cell]] += 1
                undecided[behind, owner, COLOURS] += matches
                undecided[behind, owner, COLOURS + 1] += 1
                to_fix[behind, owner, wanted[cell]] += unfixed
                to_fix[behind, owner, COLOURS] += unfixed and matches
        start = end
        for behind in range(2):
            for ink in range(own + 1):
                good = bad = 0
                for owner in range(count):
                    slot = inks[ink, owner] if ink < own else COLOURS
                    faultless = undecided[behind, owner, slot] == undecided[behind, owner, COLOURS + 1]
                    gain = 0 if ink < own and slot == CLEAR else to_fix[behind, owner, slot] if faultless else -1
                    each[behind, ink, owner], good, bad = gain, good + (gain > 0), bad + (gain < 0)
                    gains[action, behind, ink] += max(0, gain)
                promises[action, behind, ink] = (
                    gains[action, behind, ink] * (0.3 + 0.7 * (not bad)) * good / (good + 1)
                )
    return gains, promises, each


def learn(table: CellTable, action_tables: Sequence[ActionTable], default: Argument) -> Iterator[Finding]:
    """Greedily takes the rule that errs on no undecided cell and fixes most for its length."""
    state = np.where(table.unlike(default), _TO_FIX, _RIGHT).astype(np.int32)
    state[table.cells :] = _DECIDED
    rules = RuleList(table, default)
    while rules.left and rules.cost < _MAX_COST:
        best = None
        for action_table in action_tables:
            best = action_table.best_rule(state, best.merit if best else rules.left / _HOPELESS_COST) or best
        row = best and table.row(best.layer)
        if best is None or row is None:
            break
        rules.add(Rule(best.layer, best.cost, (row == table.wanted) & (state == _TO_FIX)))
        state[row != CLEAR] = _DECIDED
    return rules.findings()
