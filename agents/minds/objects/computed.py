"""Rules whose actions are read from the outputs anew before each rule is chosen."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from agents.minds.objects.parameters.proposals import Match, Matcher, Unexplained
from agents.minds.objects.progress import Progress
from agents.minds.objects.rules import ActionTable, Proposal, RuleSource, has_erasures, learn
from agents.minds.objects.scene import Scene
from agents.minds.objects.scenes import scenes_of
from agents.minds.rules.cell_table import CellTable
from agents.minds.search.problem import Finding, Problem
from dsl.grid import MAX_SIDE
from dsl.language.expression import INPUT, Expression, call
from dsl.language.values import Step
from dsl.ops import copies, motions, shapes

# The numbers below were set by hand, and no measurement of any one of them is on record.

# How many matches are drawn and judged for each rule, and the share of the best one's merit that they need.
_SHORTLIST = 5
_RIVAL_SHARE = 0.6
# Among more objects in all the demonstrations, some object reaches any target by chance.
_MAX_OBJECTS = 100


class _Breadth(NamedTuple):
    """How many segmentations are tried together, what a formula and its frame may cost, and what a list may."""

    scenes: int
    reach: float
    most_cost: float


def computed_rules(problem: Problem) -> Iterator[Finding]:
    return _search(problem, [_Breadth(2, 3.0, 36.0)])


def wider_computed_rules(problem: Problem) -> Iterator[Finding]:
    return _search(problem, [_Breadth(5, 3.8, 44.0), _Breadth(3, 7.0, 52.0), _Breadth(12, 4.5, 52.0)])


def _search(problem: Problem, breadths: Sequence[_Breadth]) -> Iterator[Finding]:
    # A row of targets must fit in a word.
    if not problem.keeps_size or max(max(grid.shape) for grid in problem.inputs) > MAX_SIDE:
        return
    table, matchers, plain = CellTable(problem), list[Matcher](), list[RuleSource]()
    scenes = (scene for scene in scenes_of(problem) if scene.total <= _MAX_OBJECTS)
    for breadth in breadths:
        for scene in islice(scenes, max(0, breadth.scenes - len(plain))):
            matchers.append(Matcher(scene))
            plain.append(ActionTable(scene, table, ((each, each.cost) for each in _plain(scene))))
        sources = [*plain[: breadth.scenes], ComputedActions(matchers[: breadth.scenes], table, breadth.reach)]
        for default in (INPUT, 0) if has_erasures(table) else (INPUT,):
            yield from learn(table, sources, default, breadth.most_cost)


class ComputedActions:
    """Those of several scenes."""

    def __init__(self, matchers: Sequence[Matcher], table: CellTable, reach: float) -> None:
        self._matchers = matchers
        self._table = table
        self._reach = reach

    def best_rule(self, progress: Progress, to_beat: float) -> Proposal | None:
        best = None
        for match in self._shortlist(Unexplained(progress), to_beat):
            if best and best.merit >= match.merit:
                break
            actions = ActionTable(match.frames.scene, self._table, [(match.action, match.cost)])
            best = actions.best_rule(progress, best.merit if best else to_beat) or best
        return best

    def _shortlist(self, unexplained: Unexplained, to_beat: float) -> list[Match]:
        found: list[Match] = []
        for matcher in self._matchers:
            for match in matcher.matches(unexplained, to_beat, self._reach):
                found.append(match)
                to_beat = max(to_beat, _RIVAL_SHARE * match.merit)
        return sorted((each for each in found if each.merit >= to_beat), key=lambda each: -each.merit)[:_SHORTLIST]


def _plain(scene: Scene) -> Iterator[Expression]:
    """Staying, and being recoloured or erased."""
    yield call(shapes.shape, scene.found, "body")
    yield call(copies.moved, scene.found, call(motions.all_go, scene.found, Step(0, 0)))
