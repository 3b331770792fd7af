"""Segmentations that the outputs suggest.

There is work for only a few scenes, and the prior does not look at which cells change. But it is quick to check
whether a segmentation's objects change as wholes, turn up elsewhere, or lie on a ground that is drawn on.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import chain, islice, product

import numpy as np

from agents.minds.objects.parameters import targets
from agents.minds.objects.progress import RIGHT, TO_FIX
from agents.minds.search.problem import Problem
from dsl.grid import MAX_SIDE, Grid
from dsl.language.expression import INPUT, Argument, Expression, call
from dsl.language.values import CLEAR, TURNS, Mask
from dsl.ops import colours
from dsl.ops.objects import objects

# These cut pieces into parts.
FINER = ("limbs", "bars", "rows", "columns")
# A scene with more objects is skipped: it is slow, and probably cuts up noise. Set by hand, not measured.
MAX_OBJECTS = 80
# Among more, copies are slow to find. Set by hand, not measured.
_MAX_COPIED = 24

_COPIED = [call(objects, INPUT, name) for name in ("figures", "strokes", "colours", "clusters", "rectangles")]
_INLAYS = call(objects, INPUT, "inlays")


def suggested(problem: Problem, likeliest: Sequence[Expression]) -> list[Expression]:
    """One of the `likeliest`, and then any others that suit the outputs better than those do."""
    first, others = likeliest[0], [*_by_changes(problem, likeliest)]
    # A row of the grid must fit in a word.
    if max(max(grid.shape) for grid in problem.inputs) <= MAX_SIDE:
        pairs = zip(problem.inputs, problem.outputs, strict=False)
        drawings = [drawing for pair in pairs if (drawing := _Drawing(problem, *pair)).cells]
        copies = {found: _copies(drawings, found) for found in dict.fromkeys((*likeliest, *_COPIED))}
        if (best := min(copies, key=copies.__getitem__)) not in likeliest:
            first, others = min(likeliest, key=copies.__getitem__), [*others, best]
    return [first, *others]


def _by_changes(problem: Problem, likeliest: Sequence[Expression]) -> Iterator[Expression]:
    """By which cells change, whatever their new colours."""
    pairs = list(zip(problem.inputs, problem.outputs, strict=False))
    problem.meter.spend(25 * len(pairs))
    changes = [before != after for before, after in pairs]
    were_blank = np.concatenate([before[cells] == 0 for (before, _), cells in zip(pairs, changes, strict=True)])
    is_drawn = all(after[cells].all() for (_, after), cells in zip(pairs, changes, strict=True))
    if is_drawn and not were_blank.all() and _is_on_grounds(problem, changes):
        yield _INLAYS
    if were_blank.all() != were_blank.any():
        return
    choices = _blank_choices(problem) if were_blank.any() else _coloured_choices(problem)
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
    """Whether these cells are all of large pieces, with smaller things on them."""
    inlays = zip(problem.batch.values(_INLAYS) or (), changes, strict=False)
    return all(found.count and not (found.labels[changed] >= 0).any() for found, changed in inlays)


class _Drawing:
    """The cells to which one demonstration gives a new colour, other than the background."""

    def __init__(self, problem: Problem, before: Grid, after: Grid) -> None:
        self._batch, is_drawn = problem.batch.with_inputs([before]), (before != after) & (after > 0)
        self._rows = targets.bit_rows(
            after.astype(np.int32), np.where(is_drawn, TO_FIX, RIGHT).astype(np.int32), before
        )
        self.cells = int(np.count_nonzero(is_drawn))
        self._known: dict[bytes, float] = {}
        problem.meter.spend(25 + before.size / 40)

    def copies(self, segmentation: Expression) -> float:
        """About how many copies of its objects would make up those cells; infinite if they cannot."""
        [found] = self._batch.values(segmentation) or [None]
        if found is None or not 0 < found.count <= _MAX_COPIED:
            return math.inf
        if (key := found.labels.tobytes()) not in self._known:
            patterns = np.empty(len(TURNS) * found.count, np.int32)
            rows, steps = targets.copies(self._rows, found.grid, found.labels, found.table, patterns)
            self._batch.meter.spend(60 + found.grid.size / 25 + steps / 300)
            totals = np.sort(rows[:, targets.WEIGHT])[::-1].cumsum()
            self._known[key] = (
                float(totals.searchsorted(self.cells)) if totals[-1:].sum() >= self.cells else math.inf
            )
        return self._known[key]


def _copies(drawings: Sequence[_Drawing], segmentation: Expression) -> float:
    total = 0.0
    for drawing in drawings:
        if (total := total + drawing.copies(segmentation)) == math.inf:
            break
    return total
