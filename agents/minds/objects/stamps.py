"""Fixed patterns that the outputs show around all objects of one kind."""

from collections.abc import Iterator

import numpy as np

from agents.minds.objects.scene import Scene
from dsl.language.expression import Expression, call
from dsl.language.values import CLEAR, Colours, Grid
from dsl.ops.shapes import stamp
from dsl.perception.objects import AREA, MAIN, SHAPE, Objects
from dsl.perception.segments import connected

# The numbers below were set by hand, and no measurement of any one of them is on record.

# How far a stamp extends from an object's centre, and the largest object that has one. Larger stamps can memorize
# more of an output.
_REACH = 4
_MAX_AREA = 9
_OWN = CLEAR + 1


def learned_stamps(scene: Scene) -> Iterator[Expression]:
    problem, count = scene.problem, len(scene.counts)
    table = np.concatenate([each.table for each in scene.objects[:count]], axis=1)
    small = table[AREA] <= _MAX_AREA
    if small.sum() < 2:
        return
    problem.meter.spend(400 + 8 * scene.total)
    before, after = (
        np.concatenate([_windows(grid, each) for grid, each in zip(grids, scene.objects[:count], strict=False)])
        for grids in (problem.inputs, problem.outputs)
    )
    groups = [
        small,
        *(
            small & (table[row] == value)
            for row in (MAIN, SHAPE)
            for value in dict.fromkeys(table[row, small].tolist())
        ),
    ]
    patterns = (
        _pattern(before[group], after[group], table[MAIN, group]) for group in groups[:12] if group.sum() > 1
    )
    yield from (call(stamp, scene.found, pattern) for pattern in dict.fromkeys(filter(None, patterns)))


def _windows(grid: Grid, found: Objects) -> Grid:
    padded = np.full(np.add(grid.shape, 2 * _REACH), CLEAR, np.uint8)
    padded[_REACH:-_REACH, _REACH:-_REACH] = grid
    y, x = found.centres()
    span = np.arange(2 * _REACH + 1)
    return padded[y[:, None, None] + span[:, None], x[:, None, None] + span]


def _pattern(before: Grid, after: Grid, own: Colours) -> str:
    """The cells near the centre that always end in one colour, or the object's, and mostly change to it."""
    outside, highest = after == CLEAR, np.where(after == CLEAR, 0, after).max(axis=0)
    changes = (before != after).sum(axis=0) >= np.maximum(2, (~outside).sum(axis=0) / 2)
    pattern = np.where(((after == own[:, None, None]) | outside).all(axis=0), _OWN, CLEAR)
    pattern = np.where(((after == highest) | outside).all(axis=0), highest, pattern)
    drawn = changes & (pattern != CLEAR)
    drawn[_REACH, _REACH] = True
    labels = connected(drawn.view(np.uint8), 2, True, True, False)
    kept = changes & (pattern != CLEAR) & (labels == labels[_REACH, _REACH])
    if kept.sum() < 2:
        return ""
    down, across = np.abs(np.argwhere(kept) - _REACH).max(axis=0)
    shown = np.where(kept, pattern, CLEAR)[_REACH - down : _REACH + down + 1, _REACH - across : _REACH + across + 1]
    return ";".join("".join("0123456789.x"[cell] for cell in row) for row in shown)
