"""Programs that run a process, and cell rules for what the nearest of them leave undone."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from agents.minds.rules.cell_rules import BeamSettings, RuleLearner
from agents.minds.rules.cell_table import CellTable
from agents.minds.rules.object_facts import fact
from agents.minds.rules.predicates import Fact, Kind
from agents.minds.rules.revising import revised
from agents.minds.search.problem import Finding, Problem
from dsl.language.expression import INPUT, Expression, call
from dsl.language.values import CLEAR
from dsl.ops import colours, logic

# The numbers below were set by hand, and checked only by what they solve of `dev-study`.

# How many near misses are finished, and the share of the changed cells that one may leave unexplained.
_FINISHED, _MOST_UNEXPLAINED = 2, 0.45
# One that leaves up to this share is only yielded, for another process to go on from.
_FARTHEST = 0.75
# The most that the cell rules may cost, and the work of revising them.
_MOST_COST, _REVISING_WORK = 16, 2_000


class _NearMiss(NamedTuple):
    unexplained: float
    finding: Finding
    trail: Expression | None
    facts: Sequence[Fact]


class Finisher:
    """A cell counts as explained if the process changes it or passes over it, whatever colour it gets."""

    def __init__(self, problem: Problem) -> None:
        self._table = table = CellTable(problem)
        self._before, self._changed = table.flatten(problem.inputs), table.unlike(INPUT)
        self._near: dict[bytes, _NearMiss] = {}
        self.fits = False

    def offer(
        self, program: Expression, cost: float, trail: Expression | None = None, facts: Sequence[Fact] = ()
    ) -> Iterator[Finding]:
        """Yields the program if it fits. The cell rules may read the `trail`, which is a layer, and the `facts`."""
        table = self._table
        if (row := table.row(program)) is None:
            return
        table.problem.meter.spend(30 + table.cells / 100)
        if (row == table.wanted).all():
            self.fits = True
            yield Finding(program, cost)
        elif not self.fits and (key := row.tobytes()) not in self._near:
            touched = row != self._before
            strays = np.count_nonzero(touched & ~self._changed)
            if 2 * strays < np.count_nonzero(touched) and trail and (passed := table.row(trail)) is not None:
                touched |= passed != CLEAR
            wrong = strays + np.count_nonzero(self._changed & ~touched) + np.count_nonzero(row != table.wanted) / 8
            unexplained = float(wrong / (1 + self._changed.sum()))
            self._near[key] = _NearMiss(unexplained, Finding(program, cost), trail, facts)

    def finished(self) -> Iterator[Finding]:
        near = [each for each in self._near.values() if each.unexplained < _FARTHEST and not self.fits]
        roles = [call(logic.filled, INPUT, call(role, INPUT)) for role in (colours.commonest, colours.rarest)]
        for unexplained, finding, trail, known in sorted(
            near, key=lambda each: each.unexplained + each.finding.cost / 100
        )[:_FINISHED]:
            yield finding
            if unexplained > _MOST_UNEXPLAINED:
                continue
            facts = [fact(each, Kind.COLOUR, reference=True) for each in (INPUT, *roles)]
            facts += [Fact(each, Kind.COLOUR, 0.5, True) for each in (finding.program, trail) if each]
            beam = BeamSettings(max_cost=finding.program.cost + _MOST_COST)
            learner = RuleLearner(self._table, [*facts, *known])
            greedy = learner.learn(finding.program, beam)
            for rest in chain(greedy, revised(learner, finding.program, _REVISING_WORK, _MOST_COST)):
                yield Finding(rest.program, rest.cost - finding.program.cost + finding.cost)
