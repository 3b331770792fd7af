"""Rules whose actions are read from the outputs anew before each rule is chosen."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice, product
from typing import NamedTuple

from agents.minds.objects.likenesses import staying
from agents.minds.objects.lists import defaults, learn
from agents.minds.objects.parameters.frames import varying_numbers
from agents.minds.objects.parameters.proposals import Match, Matcher, Unexplained
from agents.minds.objects.parameters.series import Series
from agents.minds.objects.parameters.tables import tabled_moves
from agents.minds.objects.progress import Progress
from agents.minds.objects.rules import RIVAL_SHARE, ActionTable, Proposal, RuleSource
from agents.minds.objects.scene import Scene
from agents.minds.objects.scenes import suggested_first
from agents.minds.rules.cell_table import CellTable
from agents.minds.search.problem import Finding, Problem
from dsl.grid import MAX_SIDE
from dsl.language.expression import Expression, call
from dsl.ops import logic, shapes

# The numbers below were set by hand, and no measurement of any one of them is on record.

# How many matches are drawn and judged for each rule.
_SHORTLIST = 5
# Among more objects in all the demonstrations, some object reaches any target by chance.
_MAX_OBJECTS = 100

_Matches = list[tuple[Scene, Match | Series]]


class _Breadth(NamedTuple):
    """How many segmentations and frames are tried, what a formula with its frame may cost, and what a list may."""

    scenes: int
    frames: int
    reach: float
    most_cost: float
    rule_cost: float
    has_margins: bool = False


_FIRST = [_Breadth(2, 48, 3.0, 36.0, 4.0)]
_WIDER = [_Breadth(5, 70, 3.8, 44.0, 8.0, has_margins=True), _Breadth(1, 200, 4.6, 40.0, 8.0)]
_WIDEST = [_Breadth(4, 200, 4.6, 48.0, 0.0), _Breadth(3, 40, 7.0, 52.0, 8.0), _Breadth(18, 70, 4.2, 52.0, 4.0)]


def computed_rules(problem: Problem) -> Iterator[Finding]:
    return _search(problem, _FIRST)


def wider_computed_rules(problem: Problem) -> Iterator[Finding]:
    return _search(problem, _WIDER)


def widest_computed_rules(problem: Problem) -> Iterator[Finding]:
    return _search(problem, _WIDEST)


def _search(problem: Problem, breadths: Sequence[_Breadth]) -> Iterator[Finding]:
    # A row of targets must fit in a word.
    if not problem.keeps_size or max(max(grid.shape) for grid in problem.inputs) > MAX_SIDE:
        return
    table, listed = CellTable(problem), dict[Scene, ActionTable]()
    scenes = (scene for scene in suggested_first(problem) if scene.total <= _MAX_OBJECTS)
    for breadth in breadths:
        for scene in islice(scenes, max(0, breadth.scenes - len(listed))):
            listed[scene] = staying(scene, table, tabled_moves(scene))
        chosen = [*listed][: breadth.scenes]
        computed = ComputedActions([Matcher(scene, breadth.frames, breadth.reach) for scene in chosen], table)
        sources: list[RuleSource] = [*(listed[scene] for scene in chosen), computed]
        if breadth.has_margins:
            sources += [ActionTable(scene, table, _margins(scene)) for scene in chosen]
        yield from learn(table, sources, defaults(table), breadth.most_cost, breadth.rule_cost)


class ComputedActions:
    """Those of several scenes."""

    def __init__(self, matchers: Sequence[Matcher], table: CellTable) -> None:
        self._matchers = matchers
        self._table = table

    def best_rule(self, progress: Progress, to_beat: float) -> Proposal | None:
        best, matches = None, self._shortlist(Unexplained(progress), to_beat)
        for scene, match in matches:
            if match.merit > to_beat and (rule := self._rule(scene, match, progress, to_beat)):
                best, to_beat = rule, rule.merit
        return best and replace(best, rivals=partial(self._rivals, best, matches, progress.copy()))

    def _rule(self, scene: Scene, match: Match | Series, progress: Progress, to_beat: float) -> Proposal | None:
        return ActionTable(scene, self._table, match.actions).best_rule(progress, to_beat)

    def _rivals(self, best: Proposal, matches: _Matches, progress: Progress) -> Iterator[tuple[Expression, float]]:
        yield from best.rivals()
        for scene, match in matches:
            if (rule := self._rule(scene, match, progress, RIVAL_SHARE * best.merit)) and rule.gain >= best.gain:
                yield rule.layer, rule.cost - best.cost

    def _shortlist(self, unexplained: Unexplained, to_beat: float) -> _Matches:
        found: _Matches = []
        for matcher in self._matchers:
            for match in matcher.matches(unexplained, to_beat):
                found.append((matcher.scene, match))
                # A series counts each cell as often as it is drawn, so its merit sets no standard.
                to_beat = max(to_beat, RIVAL_SHARE * match.merit * isinstance(match, Match))
        found.sort(key=lambda each: -each[1].merit)
        series, matches = ([each for each in found if isinstance(each[1], kind)] for kind in (Series, Match))
        shortlist = [each for kind in (series, matches) for each in kind[:_SHORTLIST] if each[1].merit >= to_beat]
        # One scene's matches may crowd out the others', and then all find no test.
        bests = dict(reversed(matches))
        return shortlist + [each for each in bests.items() if not any(each[1] is match for _, match in shortlist)]


def _margins(scene: Scene) -> Iterator[tuple[Expression, float]]:
    """One number for all four sides, which would otherwise take four formulas."""
    for numbers, offset, corners in product(varying_numbers(scene), (0, -1), ("with", "without")):
        action = call(
            shapes.grown, scene.found, call(logic.linear, numbers, 1, offset) if offset else numbers, corners
        )
        yield action, action.cost
