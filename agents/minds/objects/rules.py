"""Finding the next rule of a list: which objects draw what, in which colour.

A rule is found in two steps. An action is drawn once for all objects, as marks that each have an owner. One kernel
then scores every action, in every colour and over or behind the input, by the cells that its faultless objects
would fix. Only for the best few is a test sought that tells those objects from the ones that would do harm.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import accumulate
from typing import NamedTuple, Protocol

import numpy as np

from agents.minds.objects.gains import shortlist
from agents.minds.objects.partners import depth_orders
from agents.minds.objects.progress import Progress
from agents.minds.objects.rivals import replaced, stand_ins
from agents.minds.objects.scene import Scene, Selection
from agents.minds.rules.cell_table import CellTable
from agents.minds.rules.predicates import Costs
from dsl.language.expression import INPUT, Argument, Expression, call
from dsl.language.values import Choice, Mask, Numbers
from dsl.ops import colours, contacts, logic, marks
from dsl.ops.marks import CELL, INK, OWNER
from dsl.ops.placements import frontmost
from dsl.perception.objects import Table

# The numbers below were set by hand, and no measurement of any one of them is on record.

# What a rule costs beyond its action, colour and test. More favours few broad rules.
_RULE_COST = 1.5
# A rule that only one demonstration shows is probably chance. It is chosen as if it cost this much more, unless it
# finishes the list.
_LONE_COST = 10.0
# How many rivals are tried for each part of a rule. They may give the second attempt, but each takes work.
_MAX_RIVALS = 3
# The share of a rule's merit that a rival with another action needs.
RIVAL_SHARE = 0.6
# Overlapping drawings are put in order only if they cover this much of what changes.
_LEAST_LAYERED_COVER = 0.15
# The same for a drawing that keeps to some cells, and what that costs.
_LEAST_TRIMMED_COVER, _TRIM_COST = 0.15, 1.5
# The measured steps of `shortlist` in a microsecond.
_STEPS_A_UNIT = 180


@dataclass(frozen=True)
class Proposal:
    """`merit` is about its `gain` in cells for each unit of its cost.

    `rivals` gives other layers that would do as well in the demonstrations, each with what it costs more.
    """

    layer: Expression
    cost: float
    gain: int
    merit: float
    rivals: Callable[[], Iterable[tuple[Expression, float]]]


class _Drawing(NamedTuple):
    """With no test it is for all objects, and with no ink in the marks' own colours."""

    action: Expression
    test: Expression | None
    ink: Argument | None
    is_behind: bool

    @property
    def layer(self) -> Expression:
        drawn = self.action if self.test is None else call(marks.chosen, self.action, self.test)
        drawn = drawn if self.ink is None else call(marks.inked, drawn, self.ink)
        return call(marks.draw, call(marks.behind, drawn, INPUT) if self.is_behind else drawn)


class _Pick(NamedTuple):
    """A drawing with its places among the actions and inks. `gains` are each object's, or -1 for any harm."""

    drawing: _Drawing
    cost: float
    gain: int
    merit: float
    action: int
    ink: int
    gains: Numbers
    selection: Selection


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
        self._marks: list[Table] = []
        # For each drawing, the actions that make it, with their costs. The cheapest stands for all.
        twins: dict[int, list[tuple[Expression, float]]] = {}
        with scene.problem.using(share):
            for action, cost in actions:
                if len(rows := scene.marks(action)):
                    if (key := hash(rows.tobytes())) not in twins:
                        self._marks.append(rows)
                    twins.setdefault(key, []).append((action, cost))
        self._twins = [sorted(each, key=lambda twin: twin[1]) for each in twins.values()]
        self._actions, costs = [each[0][0] for each in self._twins], [each[0][1] for each in self._twins]
        self._all_marks = np.concatenate([np.empty((0, 3), np.int32), *self._marks])
        self._ends = np.array([*accumulate(map(len, self._marks))], np.int32)
        self._costs = np.array(costs) + _RULE_COST

    def likeliest(self, count: int) -> list[Expression]:
        """As layers, the actions that best cover the cells that change, in whatever colour."""
        order = np.argsort(-self.covers / (2 + self._costs), kind="stable")
        return [call(marks.draw, self._actions[index]) for index in order[:count]]

    def layered(self, count: int) -> ActionTable:
        """The likeliest actions in which objects draw over each other, with each order of who is in front."""
        actions = []
        for index in np.argsort(-self.covers, kind="stable")[:count].tolist():
            rows, (action, cost) = self._marks[index], self._twins[index][0]
            shown, is_right = np.empty(self._table.length, np.int32), np.zeros(self._table.length, np.bool_)
            shown[rows[:, CELL]] = rows[:, INK]
            is_right[rows[rows[:, INK] == self._table.wanted[rows[:, CELL]], CELL]] = True
            contested = rows[shown[rows[:, CELL]] != rows[:, INK], CELL]
            self._scene.problem.meter.spend(25 + len(rows) / 40)
            if len(contested) and is_right[contested].all() and self.covers[index] >= _LEAST_LAYERED_COVER:
                actions += [
                    (call(frontmost, action, order), cost + 1.5) for order in depth_orders(self._scene.found)
                ]
        return ActionTable(self._scene, self._table, actions[: 2 * len(depth_orders(self._scene.found))])

    def trimmed(self, count: int) -> ActionTable:
        """The likeliest actions on fewer cells: of one colour, an object's ground, or where objects do or do not
        cross.
        """
        table, rows, problem = self._table, self._all_marks, self._scene.problem
        changed, starts = table.unlike(INPUT), self._ends - np.diff(self._ends, prepend=0)
        actions = []
        for trim, kept in self._trims() if self._actions else ():
            hits, sizes = (
                np.add.reduceat(each, starts, dtype=np.int32) for each in (kept & changed[rows[:, CELL]], kept)
            )
            problem.meter.spend(60 + len(rows) / 60)
            covers = np.minimum(hits / max(1, changed.sum()), 1) * (hits / np.maximum(sizes, 1)) ** 2
            covers *= sizes < self._ends - starts
            for index in np.argsort(-covers / (2 + self._costs), kind="stable")[:count].tolist():
                if covers[index] >= _LEAST_TRIMMED_COVER:
                    action, cost = self._twins[index][0]
                    actions.append((trim(action), cost + _TRIM_COST))
        for index in np.argsort(-self.covers, kind="stable")[:count].tolist():
            own, (action, cost) = self._marks[index], self._twins[index][0]
            shared = own[marks.are_shared(own, table.length), CELL]
            problem.meter.spend(25 + len(own) / 40)
            if 2 * np.count_nonzero(changed[shared]) > len(shared):
                actions += [(call(part, action), cost + _TRIM_COST) for part in (marks.crossings, marks.uncrossed)]
        return ActionTable(self._scene, table, actions)

    def _trims(self) -> Iterator[tuple[Callable[[Expression], Expression], Choice]]:
        """Each way of trimming an action, with the marks that it keeps."""
        scene, rows = self._scene, self._all_marks
        for mask, cells in _changing_masks(self._table):
            yield partial(_kept_to, mask), cells[rows[:, CELL]]
        regions, own = zip(*map(contacts.grounds, scene.objects[: len(scene.counts)]), strict=True)
        scene.problem.meter.spend(75 * len(own) + self._table.cells / 14)
        if any(len(set(each.tolist())) > 1 for each in own):
            row = self._table.flatten(regions)
            yield (
                partial(call, contacts.on_own_ground, scene.found),
                row[rows[:, CELL]] == np.concatenate(own)[rows[:, OWNER]],
            )

    @cached_property
    def covers(self) -> Costs:
        """For each action, the share of the changed cells that it draws on; less if it draws on many others."""
        changed, sizes = self._table.unlike(INPUT), np.diff(self._ends, prepend=0)
        hits = np.add.reduceat(changed[self._all_marks[:, CELL]], self._ends - sizes, dtype=np.int32)
        self._scene.problem.meter.spend(60 + len(self._all_marks) / 60)
        return np.asarray(np.minimum(hits / max(1, changed.sum()), 1) * np.sqrt(hits / sizes))

    def best_rule(self, progress: Progress, to_beat: float) -> Proposal | None:
        if not self._actions or not (pick := self._pick(progress, to_beat, self._costs)):
            return None
        rivals = partial(self._rivals, pick, progress.copy())
        return Proposal(pick.drawing.layer, pick.cost, pick.gain, pick.merit, rivals)

    def _pick(self, progress: Progress, to_beat: float, costs: Costs) -> _Pick | None:
        scene, best, inks = self._scene, None, [*self._scene.inks[0], None]
        drawings, gains, steps = shortlist(
            *(self._all_marks, self._ends, costs + progress.rule_cost, *scene.inks[1:]),
            *(self._table.wanted, progress.canvas, progress.state, to_beat),
            scene.problem.meter.left * _STEPS_A_UNIT,
        )
        scene.problem.meter.spend(30 + steps / _STEPS_A_UNIT)
        ranked = sorted(zip(drawings.tolist(), gains, strict=False), key=lambda pair: -pair[0][0])
        for (_, merit, cost, action, ink, behind, _), each in ranked:
            if merit > to_beat and (found := scene.select(each > 0, each < 0, cost)):
                gain, cost = min(int(each[found.holds].sum()), progress.left), cost + found.cost
                grids = scene.joined.grids[: scene.total][found.holds & (each > 0)]
                is_lone = gain < progress.left and not (grids != grids[:1]).any()
                if (merit := gain / (cost + _LONE_COST * is_lone)) > to_beat:
                    drawing = _Drawing(self._actions[int(action)], found.test, inks[int(ink)], bool(behind))
                    best, to_beat = _Pick(drawing, cost, gain, merit, int(action), int(ink), each, found), merit
        return best

    def _rivals(self, pick: _Pick, progress: Progress) -> Iterator[tuple[Expression, float]]:
        """With another action, test, ink, partner or heading in turn."""
        drawing, found, ink = pick.drawing, pick.selection, pick.ink
        (_, least), *twins = self._twins[pick.action][: _MAX_RIVALS + 1]
        for twin, cost in twins:
            yield drawing._replace(action=twin).layer, cost - least
        helpful, (inks, rows, costs) = found.holds & (pick.gains > 0), self._scene.inks
        for other in self._scene.rival_tests(helpful, pick.gains < 0, _MAX_RIVALS) if found.test else ():
            yield drawing._replace(test=other.test).layer, other.cost - found.cost
        if ink < len(inks):
            alike = np.flatnonzero((rows[helpful] == rows[helpful, ink : ink + 1]).all(axis=0)).tolist()
            for index in sorted(alike, key=costs.__getitem__)[: _MAX_RIVALS + 1]:
                yield drawing._replace(ink=inks[index]).layer, costs[index] - costs[ink]
        for old, new, extra in stand_ins(self._scene, drawing.action, found.test, helpful, _MAX_RIVALS):
            yield replaced(drawing.layer, old, new), extra
        yield from self._runners_up(pick, progress)

    def _runners_up(self, best: _Pick, progress: Progress) -> Iterator[tuple[Expression, float]]:
        """Actions that draw something else, but put as much right."""
        costs, last = self._costs.copy(), best
        for _ in range(min(_MAX_RIVALS, len(costs) - 1)):
            costs[last.action] = math.inf
            pick = self._pick(progress, RIVAL_SHARE * best.merit, costs)
            if not pick or pick.gain < best.gain:
                return
            yield pick.drawing.layer, pick.cost - best.cost
            last = pick


def _kept_to(mask: Expression, action: Expression) -> Expression:
    return call(marks.kept_to, action, mask)


def _changing_masks(table: CellTable) -> Iterator[tuple[Expression, Mask]]:
    """The coloured cells, and those of one colour, where they have most of the changes."""
    changed, seen = table.unlike(INPUT), set()
    roles: list[Argument] = [*table.problem.shared_colours, call(colours.commonest, INPUT)]
    for mask in (call(logic.coloured, INPUT), *(call(logic.equal, INPUT, role) for role in roles)):
        row = table.row(mask)
        table.problem.meter.spend(15)
        if row is not None and (key := row.tobytes()) not in seen:
            seen.add(key)
            if 2 * np.count_nonzero(changed & (row > 0)) > np.count_nonzero(changed):
                yield mask, row > 0
