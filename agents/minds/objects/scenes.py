"""The ways in which the inputs are cut into objects, the likeliest first."""

from collections.abc import Iterable, Iterator

from agents.minds.objects.scene import Scene
from agents.minds.objects.suggestions import FINER, MAX_OBJECTS, suggested
from agents.minds.search.problem import Problem
from agents.minds.search.segmentations import segmentations
from dsl.language.expression import INPUT, Argument, Expression, call
from dsl.ops import colours
from dsl.ops.objects import objects

_SEGMENTATIONS = (
    "figures",
    "pieces",
    "strokes",
    "colours",
    "blocks",
    "panels",
    "clusters",
    "rectangles",
    "gaps",
    "inlays",
    "enclosures",
    "regions",
    "squares",
    "cells",
)
# The numbers below were set by hand, and no measurement of any one of them is on record.

# How many of those segmentations go before one that leaves out the commonest colour.
_COMMON = 6
# How many are reached even with little work.
_LIKELIEST = 2
# Fewer lone cells of one colour in a grid are markers, not noise.
_LEAST_NOISE = 6


def scenes_of(problem: Problem, choices: Iterable[str | Expression] = ()) -> Iterator[Scene]:
    """By these segmentations, or else by all."""
    for found in segmentations(problem.batch, choices or problem.prior.ranked(_scene_choices(problem))):
        scene = Scene(problem, found)
        if scene.total and max(each.count for each in scene.objects) <= MAX_OBJECTS:
            yield scene


def suggested_first(problem: Problem) -> Iterator[Scene]:
    """By all segmentations. Those that the outputs suggest come early, however unlikely they are."""
    ranked = [*problem.prior.ranked(_scene_choices(problem))]
    yield from scenes_of(problem, [*suggested(problem, ranked[:_LIKELIEST]), *ranked]) if ranked else ()


def _scene_choices(problem: Problem) -> Iterator[Expression]:
    """The whole input cut in each way; then with some colours left out, since they may be noise or walls."""
    yield call(objects, INPUT, _SEGMENTATIONS[0])
    if _has_noise(problem):
        yield call(objects, call(colours.without, INPUT, call(colours.scattered, INPUT)), "pieces")
    yield from (call(objects, INPUT, name) for name in _SEGMENTATIONS[1:_COMMON])
    yield call(objects, call(colours.without, INPUT, call(colours.commonest, INPUT)), "figures")
    yield from (call(objects, INPUT, name) for name in _SEGMENTATIONS[_COMMON:])
    marked: list[Argument] = [call(colours.rarest, INPUT), *problem.shared_colours[:2]]
    for colour in marked:
        yield from (call(objects, call(colours.only, INPUT, colour), name) for name in ("clusters", "strokes"))
    yield call(objects, call(colours.without, INPUT, call(colours.commonest, INPUT)), "colours")
    yield from (call(objects, INPUT, name) for name in ("clearings", *FINER))


def _has_noise(problem: Problem) -> bool:
    problem.meter.spend(30)
    return all(colours.lone_counts(grid).max() >= _LEAST_NOISE for grid in problem.inputs)
