"""The order in which segmentations and kinds of rule are tried."""

from collections.abc import Iterator

from agents.minds.base.mind import Mind
from agents.minds.cells.search import plain_rules
from agents.minds.cells.vocabulary import vocabulary
from agents.minds.objects.actions import actions
from agents.minds.objects.counting import counts
from agents.minds.objects.extraction import chosen_colours, cut_outs, layouts
from agents.minds.objects.rules import ActionTable, learn
from agents.minds.objects.scene import Scene
from agents.minds.rules.cell_rules import BeamSettings, RuleLearner
from agents.minds.rules.cell_table import CellTable
from agents.minds.rules.object_facts import fact
from agents.minds.rules.predicates import Kind
from agents.minds.search.evidence import EvidenceWeights
from agents.minds.search.problem import Finding, Problem
from agents.minds.search.segmentations import segmentations
from agents.minds.synthesis.candidate_pool import CandidatePool
from agents.minds.synthesis.canvases import canvases
from dsl.language.expression import INPUT, Argument, Expression, call
from dsl.ops import colours
from dsl.ops.objects import objects

_SEGMENTATIONS = (
    "figures",
    "pieces",
    "strokes",
    "colours",
    "panels",
    "clusters",
    "rectangles",
    "gaps",
    "regions",
    "squares",
    "blocks",
    "cells",
)
# The numbers below were set by hand, and no measurement of any one of them is on record.

# How many of those segmentations go before one that leaves out the commonest colour.
_COMMON = 5
# A scene with more objects is skipped: it is slow, and probably cuts up noise.
_MAX_OBJECTS = 80
# An output this small may be a summary of the objects even though it has the input's size.
_SMALL_OUTPUT_CELLS = 25
# The most of the work that is left for one scene's actions. More tries fewer scenes more fully.
_SCENE_SHARE = 0.25
# After so many scenes, their rules are learned together. That is slow, but finds lists that mix segmentations.
_SCENES_TOGETHER = 3
# How many of a scene's actions the cell rules then get as facts.
_DRAWINGS = 30


def search(problem: Problem) -> Iterator[Finding]:
    if not problem.keeps_size or max(output.size for output in problem.outputs) <= _SMALL_OUTPUT_CELLS:
        with problem.using(0.3 if problem.keeps_size else 1.0):
            yield from _extract(problem, list(_scenes(problem)))
    if problem.keeps_size:
        yield from _act(problem)


def _scenes(problem: Problem) -> Iterator[Scene]:
    for found in segmentations(problem.batch, problem.prior.ranked(_scene_choices(problem))):
        scene = Scene(problem, found)
        if scene.total and max(each.count for each in scene.objects) <= _MAX_OBJECTS:
            yield scene


def _scene_choices(problem: Problem) -> Iterator[Expression]:
    """The whole input cut in each way; then with some colours left out, since they may be noise or walls."""
    yield from (call(objects, INPUT, name) for name in _SEGMENTATIONS[:_COMMON])
    yield call(objects, call(colours.without, INPUT, call(colours.commonest, INPUT)), "figures")
    yield from (call(objects, INPUT, name) for name in _SEGMENTATIONS[_COMMON:])
    marked: list[Argument] = [call(colours.rarest, INPUT), *problem.shared_colours[:2]]
    for colour in marked:
        yield from (call(objects, call(colours.only, INPUT, colour), name) for name in ("clusters", "strokes"))
    yield call(objects, call(colours.without, INPUT, call(colours.commonest, INPUT)), "colours")
    yield call(objects, call(colours.negative, INPUT), "rectangles")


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
    erases = bool(((table.wanted == 0) & table.unlike(INPUT)).any())
    for scene in _scenes(problem):
        action_tables.append(action_table := ActionTable(scene, table))
        with problem.using(_SCENE_SHARE):
            for action in problem.prior.ranked(actions(scene, erases), scene.found):
                action_table.add(action)
        action_table.finalize()
        for default in (INPUT, 0) if erases else (INPUT,):
            yield from learn(table, [action_table], default)
        if len(action_tables) % _SCENES_TOGETHER == 0:
            yield from _together(table, action_tables)
    if len(action_tables) % _SCENES_TOGETHER:
        yield from _together(table, action_tables)


def _together(table: CellTable, action_tables: list[ActionTable]) -> Iterator[Finding]:
    """Rules from any scene; then cell rules, to which the likeliest drawings are facts like any other."""
    yield from learn(table, action_tables, INPUT) if len(action_tables) > 1 else ()
    drawings = [drawing for each in action_tables[-_SCENES_TOGETHER:] for drawing in each.likeliest(_DRAWINGS)]
    facts = [*vocabulary(table.problem), *(fact(drawing, Kind.COLOUR) for drawing in drawings)]
    yield from RuleLearner(table, facts).learn(INPUT, BeamSettings(max_cost=50))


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
MIND = Mind(search, _TRUST, finishers=(search, plain_rules))
