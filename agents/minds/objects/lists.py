"""Learning a decision list of object rules.

This is sequential covering, as for cells. Rules are added from the top down, and none may err on a cell that is
still undecided. That fails where something small lies on something large: the small thing is not worth a rule yet,
and the large one errs under it. So a list that is stuck gets an *underlay*. This is a rule that may err on such
cells, and goes beneath the others. What it leaves wrong is then little, and is worth rules of its own.
"""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from agents.minds.objects.progress import DECIDED, TO_FIX, Progress
from agents.minds.objects.rivals import other_segmentations
from agents.minds.objects.rules import Proposal, RuleSource
from agents.minds.rules.cell_table import CellTable
from agents.minds.rules.rule_list import Rule, RuleList
from agents.minds.search.problem import Finding
from dsl.language.evaluation import Values
from dsl.language.expression import INPUT, Argument, Expression, call
from dsl.language.values import CLEAR
from dsl.ops import colours, logic

# The numbers below were set by hand, and no measurement of any one of them is on record.

# A list ends at the first cost, or when its best rule suggests that finishing would take the second. Higher limits
# finish more long lists, which take work and are seldom right.
_MAX_COST = 60.0
_HOPELESS_COST = 120.0
# A list that fits for at most this cost is also tried with rivals in place of its parts. A longer one is tried
# again with an underlay.
_SHORT = 24.0
# A broad rule puts right this share of what is still wrong, and an underlay must do so beyond what it spoils. Less
# lets in chance drawings.
_BROAD_SHARE = 0.4
# About the most that an underlay costs. Less passes over more drawings unseen.
_DEAR_RULE = 11.0


def learn(
    table: CellTable,
    sources: Sequence[RuleSource],
    bottoms: Sequence[Argument],
    most_cost: float = math.inf,
    rule_cost: float = 0.0,
) -> Iterator[Finding]:
    """A list over each of the `bottoms`; and if none is complete and short, the first again with an underlay.

    A list stops when more rules like its best would take it past `most_cost`.
    """
    lists = []
    for bottom in bottoms:
        lists.append(_List(table, bottom, most_cost, rule_cost))
        yield from lists[-1].grown(sources)
    if not any(each.is_convincing for each in lists) and (underlaid := lists[0].underlaid(sources)):
        yield from underlaid.grown(sources)


class _List:
    def __init__(self, table: CellTable, bottom: Argument, most_cost: float, rule_cost: float) -> None:
        self._table, self._bottom, self._most_cost = table, bottom, most_cost
        self._progress, self._rules = Progress(table, bottom, rule_cost), RuleList(table, bottom)
        self._taken: list[Proposal] = []
        self._underlay: Finding | None = None

    @property
    def left(self) -> int:
        return self._rules.left

    @property
    def is_convincing(self) -> bool:
        return not self.left and self._rules.cost <= _SHORT

    def grown(self, sources: Sequence[RuleSource]) -> Iterator[Finding]:
        """Greedily takes the rule that errs on no undecided cell and fixes most for its length."""
        yield from [self._underlay] if self._underlay else ()
        while self.left and (best := self._best(sources, self._progress)) and self._add(best):
            pass
        findings = [*self._rules.findings()]
        yield from findings
        if findings and self.is_convincing:
            yield from self._other_readings(findings[0])

    def underlaid(self, sources: Sequence[RuleSource]) -> "_List | None":
        """With an underlay in place of the first rule that one would improve on, and of all after that.

        Only the leading broad rules are kept, since later ones may be mere chance.
        """
        start = _List(self._table, self._bottom, self._most_cost, self._progress.rule_cost)
        for rule in (*self._taken, None):
            gain, least = rule.gain if rule else 0, _BROAD_SHARE * start.left
            if (result := start._over_underlay(sources, max(least, gain + 1))) or not rule or gain < least:
                return result
            start._add(rule)
        return None

    def _over_underlay(self, sources: Sequence[RuleSource], least: float) -> "_List | None":
        """These rules, over an underlay that leaves at least so many cells fewer wrong."""
        table, bottom, rule_cost = self._table, self._bottom, self._progress.rule_cost
        if not isinstance(bottom, Expression) or not (lenient := self._progress.lenient()) or lenient.left < least:
            return None
        if not (best := self._best(sources, lenient, least)) or best.gain < least:
            return None
        whole = call(logic.stack, *(rule.layer for rule in self._taken), best.layer, bottom)
        if table.row(whole) is None or np.count_nonzero(table.unlike(whole)) > self.left - least:
            return None
        result = _List(table, call(logic.stack, best.layer, bottom), self._most_cost, rule_cost)
        result._rules.cost = bottom.cost + best.cost - rule_cost
        for rule in self._taken:
            result._add(rule)
        result._underlay = Finding(whole, result._rules.cost)
        return result

    def _best(self, sources: Sequence[RuleSource], progress: Progress, least_gain: float = 0.0) -> Proposal | None:
        if self._rules.cost >= min(_MAX_COST, self._most_cost):
            return None
        allowed = min(_HOPELESS_COST, self._most_cost - self._rules.cost)
        needed = max(
            self.left / allowed / (1 + progress.rule_cost / 8), least_gain / (_DEAR_RULE + progress.rule_cost)
        )
        best = None
        for source in sources:
            best = source.best_rule(progress, best.merit if best else needed) or best
        return best

    def _add(self, rule: Proposal) -> bool:
        """Unless it fails on an input, or fixes nothing."""
        progress, row = self._progress, self._table.row(rule.layer)
        if row is None or not (fixed := (row == self._table.wanted) & (progress.state == TO_FIX)).any():
            return False
        self._rules.add(Rule(rule.layer, rule.cost - progress.rule_cost, fixed))
        progress.state[row != CLEAR], progress.left = DECIDED, self.left
        self._taken.append(rule)
        return True

    def _other_readings(self, found: Finding) -> Iterator[Finding]:
        """The list with a rival for one of its parts, where that still fits but gives a new answer to a test."""
        problem = self._table.problem
        answers = {_joined(problem.batch.values(found.program))}
        for program, extra in sorted(dict(self._rivals(found.program)).items(), key=lambda rival: rival[1]):
            grids = problem.batch.values(program)
            if problem.is_solved_by(grids) and (answer := _joined(grids)) not in answers:
                answers.add(answer)
                yield Finding(program, found.cost + max(0.0, extra))

    def _rivals(self, program: Expression) -> Iterator[tuple[Expression, float]]:
        layers = program.arguments
        for place, rule in enumerate(self._taken):
            for layer, extra in rule.rivals():
                yield call(logic.stack, *layers[:place], layer, *layers[place + 1 :]), extra
        yield from other_segmentations(self._table.problem, program)


def _joined(grids: Values | None) -> bytes:
    return b"".join(map(np.ndarray.tobytes, grids or ()))


def has_erasures(table: CellTable) -> bool:
    return bool(((table.wanted == 0) & table.unlike(INPUT)).any())


def defaults(table: CellTable) -> list[Argument]:
    """What a list may be drawn over: the input, less any colour that is wiped away; a blank; or a new colour, where
    most of the background takes it."""
    blank = table.wanted[table.row(INPUT) == 0]
    counts = np.bincount(blank, minlength=1)
    table.problem.meter.spend(20 + table.cells / 100)
    if (colour := int(counts.argmax())) and 2 * counts[colour] > len(blank):
        return [call(colours.recolour, INPUT, 0, colour), colour, INPUT]
    return [wiped(table), 0] if has_erasures(table) else [INPUT]


def wiped(table: CellTable) -> Expression:
    """The input without a colour that no output has, if most of the erased cells have it."""
    before = table.flatten(table.problem.inputs)
    erased = before[(table.wanted == 0) & (before > 0)]
    table.problem.meter.spend(30 + table.cells / 50)
    for colour in table.problem.shared_colours:
        if 2 * np.count_nonzero(erased == colour) > len(erased) and not (table.wanted == colour).any():
            return call(colours.without, INPUT, colour)
    return INPUT
