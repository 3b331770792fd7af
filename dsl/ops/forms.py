"""Operations that run other expressions. Each is given the batch and its arguments unevaluated."""

from __future__ import annotations

from itertools import islice

import numpy as np

from dsl.grid import is_grid, same
from dsl.language.checking import checked
from dsl.language.evaluation import Batch, Values
from dsl.language.expression import FORMS, INPUT, Expression, Family, all_turned, call
from dsl.language.types import Type, any_of
from dsl.language.values import CLEAR
from dsl.ops.logic import stack
from dsl.ops.masks import this_object
from dsl.perception.objects import SIZE

operation = Family(FORMS).operation

PartsOfEach = Values

# Enough for a change to go down an ARC grid and across it. More would finish longer growths, and waste more on
# steps that never settle. Chosen by hand, not measured.
_MAX_REPEATS = 64


@operation(cost=0.5)
def then(batch: Batch, first: Expression, second: Expression) -> Values | None:
    """The second, with the first as its `input`."""
    grids = batch.values(first)
    return grids and batch.with_inputs(grids).values(second)


@operation(cost=1.0, counted=2)
def skill(batch: Batch, name: str, grid: Expression, steps: Expression) -> Values | None:
    """A library's skill applied to the grid. Its steps are spelled out, but only its name counts as length."""
    grids = batch.values(grid)
    batch.meter.spend(6 * len(batch.inputs))
    if not grids or not all(map(is_grid, grids)):
        return None
    try:
        # A library may have come from anyone, so its steps are checked even in a search.
        results = checked(batch, grids).values(steps)
    except ValueError:
        # The steps were made for other grids, and their layers may differ in shape on these.
        return None
    return results if results and all(map(is_grid, results)) else None


@operation(cost=0.0)
def all_turns(batch: Batch, layer: Expression) -> Values | None:
    """The layer stacked with its copies for every rotation and reflection of the directions in it."""
    return batch.values(call(stack, *dict.fromkeys(all_turned(layer))))


@operation(cost=1.0, accepts={"found": any_of(Type.OBJECTS)})
def each_object(batch: Batch, found: Expression, layer: Expression) -> Values | None:
    """The layer for each object as `this_object(input)`, stacked with the smaller objects' on top."""
    scenes = batch.values(found)
    if not scenes or any(each.grid.shape != grid.shape for each, grid in zip(scenes, batch.inputs, strict=True)):
        return None
    results = tuple(np.full(grid.shape, CLEAR, np.uint8) for grid in batch.inputs)
    orders = [np.argsort(-scene.row(SIZE), kind="stable").tolist() for scene in scenes]
    turns = [(place, index) for place, order in enumerate(orders) for index in order]
    inner = batch.with_inputs([batch.inputs[place] for place, _ in turns])
    inner.remember(call(this_object, INPUT), tuple(scenes[place].labels == index for place, index in turns))
    layers = inner.values(layer) if turns else ()
    if layers is None or any(each.shape != grid.shape for each, grid in zip(layers, inner.inputs, strict=True)):
        return None
    for (place, _), each in zip(turns, layers, strict=True):
        np.copyto(results[place], each, where=each != CLEAR)
    return results


@operation(cost=1.0)
def until_stable(batch: Batch, step: Expression) -> Values | None:
    """The step, applied to its own result until nothing changes."""
    for _ in range(_MAX_REPEATS):
        grids = batch.values(step)
        if grids is None or all(map(same, grids, batch.inputs)):
            return grids
        batch = batch.with_inputs(grids)
    return None


@operation(cost=1.5, accepts={"found": any_of(Type.OBJECTS)})
def in_each_box(batch: Batch, found: Expression, step: Expression) -> Values | None:
    """The step, applied to what is in each object's box. Only the cells that it changes are put back."""
    scenes = batch.values(found)
    patches = scenes and batch.with_inputs([patch for scene in scenes for patch in scene.patches(scene.grid)])
    changed = patches and patches.inputs and patches.values(step)
    if not (scenes and patches and changed) or any(
        a.shape != b.shape for a, b in zip(patches.inputs, changed, strict=True)
    ):
        return None
    results = tuple(scene.grid.copy() for scene in scenes)
    targets = (patch for scene, result in zip(scenes, results, strict=True) for patch in scene.patches(result))
    for target, before, after in zip(targets, patches.inputs, changed, strict=True):
        np.copyto(target, after, where=before != after)
    return results


@operation(cost=0.5, accepts={"parts": any_of(Type.PARTS)})
def each(batch: Batch, parts: Expression, step: Expression) -> PartsOfEach | None:
    """The step, applied to each part."""
    groups = batch.values(parts)
    changed = groups and batch.with_inputs([part for group in groups for part in group]).values(step)
    if not (groups and changed):
        return None
    rest = iter(changed)
    return tuple(tuple(islice(rest, len(group))) for group in groups)
