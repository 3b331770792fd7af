"""The ways in which the inputs are cut into objects, the likeliest first."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, product

import numpy as np

from agents.minds.objects.scene import Scene
from agents.minds.search.problem import Problem
from agents.minds.search.segmentations import segmentations
from dsl.language.expression import INPUT, Argument, Expression, call
from dsl.language.values import CLEAR, Mask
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
# These cut pieces into parts.
_FINER = ("limbs", "bars", "rows", "columns")
# The numbers below were set by hand, and no measurement of any one of them is on record.

# How many of those segmentations go before one that leaves out the commonest colour.
_COMMON = 6
# How many are reached even with little work.
_LIKELIEST = 2
# A scene with more objects is skipped: it is slow, and probably cuts up noise.
_MAX_OBJECTS = 80
# Fewer lone cells of one colour in a grid are markers, not noise.
_LEAST_NOISE = 6


def scenes_of(problem: Problem, choices: Iterable[str | Expression] = ()) -> Iterator[Scene]:
    """By these segmentations, or else by all."""
    for found in segmentations(problem.batch, choices or problem.prior.ranked(_scene_choices(problem))):
        scene = Scene(problem, found)
        if scene.total and max(each.count for each in scene.objects) <= _MAX_OBJECTS:
            yield scene


def fitting_first(problem: Problem) -> Iterator[Scene]:
    """By all segmentations. One whose objects are just what changes comes second, however unlikely it is."""
    ranked = [*problem.prior.ranked(_scene_choices(problem))]
    yield from scenes_of(problem, chain(ranked[:1], _fitting(problem, ranked[:_LIKELIEST]), ranked[1:]))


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
    yield from (call(objects, INPUT, name) for name in ("clearings", *_FINER))


def _fitting(problem: Problem, likeliest: Sequence[Expression]) -> Iterator[Expression]:
    """For the coloured cells that change, and then the blank ones: the first segmentation that has them as whole
    objects, unless one of the likeliest does."""
    pairs = list(zip(problem.inputs, problem.outputs, strict=False))
    for is_blank, choices in ((False, _coloured_choices(problem)), (True, _blank_choices(problem))):
        changes = [(before != after) & ((before == 0) == is_blank) for before, after in pairs]
        problem.meter.spend(15 * len(pairs))
        if sum(cells.any() for cells in changes) >= min(2, len(pairs)):
            fitting = (found for found in chain(likeliest, choices) if _fits(problem, found, changes))
            yield from (found for found in islice(fitting, 1) if found not in likeliest)


def _coloured_choices(problem: Problem) -> Iterator[Expression]:
    names = ("figures", "strokes", "pieces", "rectangles", "inlays", *_FINER)
    yield from (call(objects, INPUT, name) for name in names)
    for colour, name in product(_scenery(problem), ("figures", "blocks")):
        yield call(objects, call(colours.without, INPUT, colour), name)


def _blank_choices(problem: Problem) -> Iterator[Expression]:
    """Among them, the areas that one colour bounds, whatever else lies in them."""
    yield from (call(objects, INPUT, name) for name in ("gaps", "clearings"))
    for colour, kept in product(_scenery(problem), (colours.only, colours.without)):
        yield call(objects, call(kept, INPUT, colour), "gaps")


def _scenery(problem: Problem) -> list[Argument]:
    return [*problem.shared_colours[:-3:-1], call(colours.commonest, INPUT)]


def _fits(problem: Problem, found: Expression, changes: Sequence[Mask]) -> bool:
    """Whether these cells make up whole objects, apart from cells of other colours."""
    for shown, (grid, changed) in enumerate(zip(problem.inputs, changes, strict=False), 1):
        if not (values := problem.batch.compute(found, shown)) or values[-1].count > _MAX_OBJECTS:
            return False
        problem.meter.spend(20 + grid.size / 60)
        labels, may_change, is_hit = (
            values[-1].labels,
            np.zeros(CLEAR, np.bool_),
            np.zeros(_MAX_OBJECTS + 1, np.bool_),
        )
        may_change[grid[changed]] = is_hit[labels[changed]] = True
        if is_hit[-1] or (is_hit[labels] & may_change[grid] & ~changed).any():
            return False
    return True


def _has_noise(problem: Problem) -> bool:
    problem.meter.spend(30)
    return all(colours.lone_counts(grid).max() >= _LEAST_NOISE for grid in problem.inputs)
