"""The order in which segmentations and kinds of rule are tried."""

from collections.abc import Iterator

from agents.minds.base.mind import Mind
from agents.minds.cells.search import plain_rules
from agents.minds.cells.vocabulary import vocabulary
from agents.minds.objects.actions import action_cost, actions, common_moves
from agents.minds.objects.computed import computed_rules, wider_computed_rules, widest_computed_rules
from agents.minds.objects.counting import counts
from agents.minds.objects.decorations import decoration_rules
from agents.minds.objects.extraction import chosen_colours, cut_outs, layouts
from agents.minds.objects.likenesses import symmetry_rules, template_rules
from agents.minds.objects.lists import defaults, has_erasures, learn
from agents.minds.objects.rewrites import rewrite_rules
from agents.minds.objects.rules import ActionTable
from agents.minds.objects.scene import Scene
from agents.minds.objects.scenes import scenes_of, suggested_first
from agents.minds.parts.workspaces import in_a_workspace
from agents.minds.rules.cell_rules import BeamSettings, RuleLearner
from agents.minds.rules.cell_table import CellTable
from agents.minds.rules.object_facts import fact
from agents.minds.rules.predicates import Kind
from agents.minds.search.agenda import Searches
from agents.minds.search.evidence import EvidenceWeights
from agents.minds.search.problem import Finding, Problem
from agents.minds.synthesis.candidate_pool import CandidatePool
from agents.minds.synthesis.canvases import canvases
from dsl.language.expression import INPUT, Expression
from dsl.language.values import Step

# The numbers below were set by hand, and no measurement of any one of them is on record.

# An output this small may be a summary of the objects even though it has the input's size.
_SMALL_OUTPUT_CELLS = 25
# The most of the work that is left for one scene's actions. More tries fewer scenes more fully.
_SCENE_SHARE = 0.25
# After so many scenes, their rules are learned together. That is slow, but finds lists that mix segmentations.
_SCENES_TOGETHER = 3
# How many of a scene's actions the cell rules then get as facts.
_DRAWINGS = 30
# What makes a list prefer broad rules. On 67 study tasks, 5 solved two more than 0. A search under noise
# takes the others in turn.
_RULE_COSTS = (5.0, 0.0, 14.0)
# How many of them are looked at for objects that draw over each other.
_LAYERED = 24
# How many are tried again on fewer cells, in each way.
_TRIMMED = 12


def search(problem: Problem) -> Iterator[Finding]:
    if not problem.keeps_size or max(output.size for output in problem.outputs) <= _SMALL_OUTPUT_CELLS:
        with problem.using(0.3 if problem.keeps_size else 1.0):
            yield from _extract(problem, list(scenes_of(problem)))
    if problem.keeps_size:
        yield from _act(problem)
        yield from widest_computed_rules(problem)


def _extract(problem: Problem, scenes: list[Scene]) -> Iterator[Finding]:
    pool = CandidatePool(problem)
    for scene in scenes:
        for goal in pool.goals:
            for program, cost in cut_outs(scene, goal):
                for finding in pool.offer(program):
                    yield Finding(finding.program, finding.cost - program.cost + cost)
        yield from chosen_colours(scene)
    yield from counts(problem, scenes)
    for scene in scenes:
        for program in layouts(scene):
            yield from pool.offer(program)
    if not problem.keeps_size:
        for canvas in canvases(problem):
            yield from pool.offer(canvas)
        yield from pool.near_misses()
        yield from pool.combine([BeamSettings(max_cost=50)])


def _act(problem: Problem) -> Iterator[Finding]:
    """Scene by scene; and, now and then, with all the scenes so far together."""
    table, action_tables = CellTable(problem), list[ActionTable]()
    erases, moves = has_erasures(table), common_moves(problem)
    for scene in suggested_first(problem):
        action_table = ActionTable(scene, table, _ranked_actions(scene, moves, erases), _SCENE_SHARE)
        action_tables.append(action_table)
        sources = [action_table, action_table.layered(_LAYERED), action_table.trimmed(_TRIMMED)]
        rule_cost = _RULE_COSTS[problem.guide.noise % len(_RULE_COSTS)]
        yield from learn(table, sources, defaults(table), rule_cost=rule_cost)
        if len(action_tables) % _SCENES_TOGETHER == 0:
            yield from _together(table, action_tables)
    if len(action_tables) % _SCENES_TOGETHER:
        yield from _together(table, action_tables)


def _ranked_actions(scene: Scene, moves: list[Step], erases: bool) -> Iterator[tuple[Expression, float]]:
    for action in scene.problem.prior.ranked(actions(scene, moves, erases), scene.found):
        yield action, action_cost(action)


def _together(table: CellTable, action_tables: list[ActionTable]) -> Iterator[Finding]:
    """Rules from any scene; then cell rules, to which the likeliest drawings are facts like any other."""
    yield from learn(table, action_tables, [INPUT]) if len(action_tables) > 1 else ()
    drawings = [drawing for each in action_tables[-_SCENES_TOGETHER:] for drawing in each.likeliest(_DRAWINGS)]
    facts = [*vocabulary(table.problem), *(fact(drawing, Kind.COLOUR) for drawing in drawings)]
    yield from RuleLearner(table, facts).learn(INPUT, BeamSettings(max_cost=50))


def objects_in_workspace(problem: Problem) -> Iterator[Finding]:
    return in_a_workspace(problem, computed_rules, search)


_DIRECT = (rewrite_rules, computed_rules, template_rules, objects_in_workspace)
_LATE = (symmetry_rules, decoration_rules, wider_computed_rules)
# Rounded from a fit to this mind's findings on `dev-study`. A raised mind has its own.
_TRUST = EvidenceWeights(
    base=5.9,
    log_cost=-2.2,
    cost=-1.5,
    surprises=-1.6,
    strangeness=-2.3,
    misfit=-3.8,
    log_wrong_cells=-1.0,
    log_changes=0.5,
    log_demonstrations=0.6,
    log_work=-0.4,
    holdout_correct=2.6,
)
MIND = Mind(Searches(search, 400_000, finishers=(search, plain_rules), direct=_DIRECT, late=_LATE), _TRUST)
