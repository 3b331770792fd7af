"""Looking for a shorter list of cell rules than the greedy one, and for its rivals.

Working out the facts takes ten times as long as learning a list from them, and the greedy list is often not the
shortest: its first rule may cover much by chance, and leave the rest in pieces. So the best list so far is revised.
A revision keeps some of its rules, perhaps bars a fact or a source, and learns the rest greedily again. It is given
up as soon as it cannot come near the best.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate, pairwise

from agents.minds.rules.cell_rules import NONE_BARRED, Barred, BeamSettings, Clause, RuleLearner, cell_set
from agents.minds.rules.rule_list import LONE_RULE_COST, RuleList
from agents.minds.search.problem import Finding
from dsl.language.expression import Argument

# The numbers below were set by hand, and checked only by what they solve of `dev-study` and its fresh draws.

# A list that costs more is seldom right, and one that costs this much more than the best seldom wins a vote.
_MOST_COST, _MARGIN = 45.0, 3.0
# How many lists are yielded, and how many of a list's first rules are revised.
_RIVALS, _REVISED_RULES = 3, 4
# How much more than those so far a list's later rules are hoped to fix for their cost.
_HOPE = 2.0
_BEAM = BeamSettings()
_PENALTIES = (0.4, 2.0)

Clauses = tuple[Clause, ...]


def revised(
    learner: RuleLearner, default: Argument, work: float, most_cost: float = _MOST_COST
) -> Iterator[Finding]:
    """The shortest complete lists that are found with so much work, but for the greedy one."""
    reviser = _Reviser(learner, default, most_cost)
    greedy = reviser.finish((), _BEAM)
    with learner.table.problem.using(1.0, at_most=work):
        reviser.revise()
    for clauses in reviser.shortest():
        rules, unfixed = RuleList(learner.table, default), reviser.unfixed
        for clause in clauses if clauses != greedy else ():
            rules.add(learner.rule(clause, unfixed))
            unfixed &= ~clause.right
        yield from [*rules.findings()][:1]


class _Reviser:
    def __init__(self, learner: RuleLearner, default: Argument, most_cost: float) -> None:
        self._most_cost = most_cost
        self._learner, self._cells = learner, (1 << learner.table.cells) - 1
        self.unfixed = cell_set(learner.table.unlike(default))
        self._demonstrations = [
            (1 << b) - (1 << a) for a, b in pairwise(accumulate(learner.table.sizes, initial=0))
        ]
        self._complete: dict[Clauses, float] = {}

    def shortest(self) -> list[Clauses]:
        """One for each set of rules, in whatever order."""
        ranked = sorted(self._complete, key=self._complete.__getitem__)
        distinct = {frozenset(each): each for each in ranked[::-1] if self._complete[each] <= self._bound()}
        return [each for each in ranked if each in distinct.values()][:_RIVALS]

    def revise(self) -> None:
        for penalty in _PENALTIES:
            self.finish((), replace(_BEAM, penalty=penalty))
        done = set[Clauses]()
        while (clauses := self._best()) not in done:
            done.add(clauses)
            for place, clause in enumerate(clauses[:_REVISED_RULES]):
                self.finish(clauses[:place] + clauses[place + 1 :], _BEAM)
                self.finish((clause,), _BEAM)
                for test in clause.tests:
                    self.finish(clauses[:place], _BEAM, Barred(test=test))
                self.finish(clauses[:place], _BEAM, Barred(source=clause.source))

    def finish(self, beginning: Clauses, beam: BeamSettings, barred: Barred = NONE_BARRED) -> Clauses | None:
        clauses, cost, undecided = self._sound(beginning)
        while unfixed := undecided & self.unfixed:
            clause = self._learner.best(unfixed, undecided, beam, barred)
            if not clause:
                return None
            rules_left = unfixed.bit_count() / (clause.right & unfixed).bit_count()
            if cost + clause.cost * max(1, rules_left / _HOPE) > self._bound():
                return None
            clauses, cost, undecided = self._sound((*clauses, clause))
        self._complete[clauses] = cost
        return clauses

    def _best(self) -> Clauses:
        """With no complete list yet, the greedy first rule."""
        if self._complete:
            return min(self._complete, key=self._complete.__getitem__)
        first = self._learner.best(self.unfixed, self._cells, _BEAM)
        return (first,) if first else ()

    def _bound(self) -> float:
        return min([self._most_cost, *(cost + _MARGIN for cost in self._complete.values())])

    def _sound(self, clauses: Clauses) -> tuple[Clauses, float, int]:
        """Those that fix something and spoil nothing in this order, their cost, and the cells left undecided."""
        kept, cost, undecided = [], 0.0, self._cells
        for clause in clauses:
            fixed = clause.right & undecided & self.unfixed
            if fixed and not clause.wrong & undecided:
                is_lone = sum(bool(fixed & cells) for cells in self._demonstrations) == 1
                kept.append(clause)
                cost, undecided = cost + clause.cost + LONE_RULE_COST * is_lone, undecided & ~clause.right
        self._learner.table.problem.meter.spend(4 + 3 * len(clauses))
        return tuple(kept), cost, undecided
