"""The order in which segmentations and kinds of rule are tried."""

from collections.abc import Iterator

from agents.minds.cell_rules import Style
from agents.minds.cell_table import CellTable
from agents.minds.cells.search import plain_rules
from agents.minds.mind import Mind
from agents.minds.object_facts import segmentations
from agents.minds.objects.actions import actions
from agents.minds.objects.counting import counts
from agents.minds.objects.extraction import chosen_colours, cut_outs, layouts
from agents.minds.objects.rules import Repertoire, learn
from agents.minds.objects.scene import Scene
from agents.minds.problem import Finding, Problem
from agents.minds.workbench import Workbench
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
_COMMON = 5
_MAX_OBJECTS = 80
_SMALL_OUTPUT_CELLS = 25
_SCENES_AT_ONCE = 3


def search(problem: Problem) -> Iterator[Finding]:
    scenes = [Scene(problem, found) for found in segmentations(problem.batch, _scene_choices(problem))]
    scenes = [
        scene for scene in scenes if scene.total and max(each.count for each in scene.objects) <= _MAX_OBJECTS
    ]
    if not problem.keeps_size or max(output.size for output in problem.outputs) <= _SMALL_OUTPUT_CELLS:
        yield from _extract(problem, scenes)
    if problem.keeps_size:
        yield from _act(problem, scenes)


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
    bench = Workbench(problem)
    for scene in scenes:
        for goal in bench.goals:
            for program, cost in cut_outs(scene, goal):
                for finding in bench.offer(program):
                    yield Finding(finding.program, finding.cost - program.cost + cost)
        yield from chosen_colours(scene)
    yield from counts(problem, scenes)
    for scene in scenes:
        for program in layouts(scene):
            yield from bench.offer(program)
    if not problem.keeps_size:
        yield from bench.combine([Style(max_cost=50)])


def _act(problem: Problem, scenes: list[Scene]) -> Iterator[Finding]:
    table, repertoires = CellTable(problem), []
    erases = any(
        ((before != 0) & (after == 0)).any() for before, after in zip(problem.inputs, problem.outputs, strict=False)
    )
    for index, scene in enumerate(scenes):
        repertoires.append(repertoire := Repertoire(scene, table))
        with problem.using(1 / (1 + min(_SCENES_AT_ONCE, len(scenes) - index))):
            for action in actions(scene):
                repertoire.add(action)
        repertoire.seal()
        for default in (INPUT, 0)[: 1 + erases]:
            yield from learn(table, [repertoire], default)
        if index and index in (2, len(scenes) - 1):
            yield from learn(table, repertoires, INPUT)


MIND = Mind(search, (8.5, -2.8, 0.7, -1.6, -1.9, -3.6, -0.8, 0.3, -0.3), finishers=(search, plain_rules))
