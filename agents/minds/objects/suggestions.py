"""Segmentations that the outputs suggest.

There is work for only a few scenes, and the prior does not look at which cells change. But it is quick to check
whether a segmentation's objects change as wholes, turn up elsewhere, or lie on a ground that is drawn on.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import chain, islice, product

import numpy as np

from agents.minds.search.problem import Problem
from dsl.language.expression import INPUT, Argument, Expression, call
from dsl.language.values import CLEAR, Mask
from dsl.ops import colours
from dsl.ops.objects import objects
from dsl.perception.objects import FORM

# These cut pieces into parts.
FINER = ("limbs", "bars", "rows", "columns")
# A scene with more objects is skipped: it is slow, and probably cuts up noise. Set by hand, not measured.
MAX_OBJECTS = 80

_COPIED = [call(objects, INPUT, name) for name in ("colours", "clusters", "rectangles")]
_INLAYS = call(objects, INPUT, "inlays")


def suggested(problem: Problem, likeliest: Sequence[Expression]) -> Iterator[Expression]:
    """Only those that suit the outputs better than the `likeliest`, which are tried anyway."""
    pairs = list(zip(problem.inputs, problem.outputs, strict=False))
    problem.meter.spend(40 * len(pairs))
    changed = [before != after for before, after in pairs]
    coloured = [cells & (before > 0) for cells, (before, _) in zip(changed, pairs, strict=True)]
    blank = [cells ^ others for cells, others in zip(changed, coloured, strict=True)]
    erases, repaints, adds = (
        2 * sum(cells.any() for cells in each) > len(pairs)
        for each in (
            [cells & (after == 0) for cells, (_, after) in zip(coloured, pairs, strict=True)],
            coloured,
            blank,
        )
    )
    if erases and adds:
        yield from _with_fewest_copies(problem, likeliest)
    elif repaints and not erases and _is_on_grounds(problem, coloured):
        yield _INLAYS
    if repaints != adds:
        changes, choices = (coloured, _coloured_choices(problem)) if repaints else (blank, _blank_choices(problem))
        whole = (found for found in chain(likeliest, choices) if _has_as_wholes(problem, found, changes))
        yield from (found for found in islice(whole, 1) if found not in likeliest)


def _coloured_choices(problem: Problem) -> Iterator[Expression]:
    names = ("figures", "strokes", "pieces", "rectangles", "inlays", *FINER)
    yield from (call(objects, INPUT, name) for name in names)
    yield from (call(objects, call(colours.without, INPUT, colour), "figures") for colour in _scenery(problem))


def _blank_choices(problem: Problem) -> Iterator[Expression]:
    """Among them, the areas that one colour bounds, whatever else lies in them."""
    yield from (call(objects, INPUT, name) for name in ("gaps", "clearings"))
    for colour, kept in product(_scenery(problem), (colours.only, colours.without)):
        yield call(objects, call(kept, INPUT, colour), "gaps")


def _scenery(problem: Problem) -> list[Argument]:
    return [*problem.shared_colours[:-3:-1]] or [call(colours.commonest, INPUT)]


def _has_as_wholes(problem: Problem, found: Expression, changes: Sequence[Mask]) -> bool:
    """Whether these cells make up whole objects, apart from cells of other colours."""
    for shown, (grid, changed) in enumerate(zip(problem.inputs, changes, strict=False), 1):
        if not (values := problem.batch.compute(found, shown)) or values[-1].count > MAX_OBJECTS:
            return False
        problem.meter.spend(20 + grid.size / 60)
        labels, may_change, is_hit = (
            values[-1].labels,
            np.zeros(CLEAR, np.bool_),
            np.zeros(MAX_OBJECTS + 1, np.bool_),
        )
        may_change[grid[changed]] = is_hit[labels[changed]] = True
        if is_hit[-1] or (is_hit[labels] & may_change[grid] & ~changed).any():
            return False
    return True


def _is_on_grounds(problem: Problem, changes: Sequence[Mask]) -> bool:
    """Whether these coloured cells are all of large pieces, with smaller things on them."""
    inlays = zip(problem.batch.values(_INLAYS) or (), changes, strict=False)
    return all(found.count and not (found.labels[changed] >= 0).any() for found, changed in inlays)


def _with_fewest_copies(problem: Problem, likeliest: Sequence[Expression]) -> list[Expression]:
    counts = {found: _copies(problem, found) for found in _COPIED}
    best = min(counts, key=counts.__getitem__)
    is_better = counts[best] < math.inf and all(counts[best] < _copies(problem, found) for found in likeliest)
    return [best] if is_better else []


def _copies(problem: Problem, found: Expression) -> float:
    """How many of the outputs' objects have newly drawn cells; infinite unless each has an input object's form."""
    total = 0
    for before, after in zip(problem.inputs, problem.outputs, strict=False):
        if not (pair := problem.batch.with_inputs((before, after)).values(found)):
            return math.inf
        problem.meter.spend(70 + before.size / 10)
        drawn = np.unique(pair[1].labels[(before != after) & (after > 0)])
        if (drawn < 0).any() or not set(pair[1].row(FORM)[drawn].tolist()) <= set(pair[0].row(FORM).tolist()):
            return math.inf
        total += len(drawn)
    return total
