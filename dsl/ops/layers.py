"""Drawings that lie over or within each other."""

from __future__ import annotations

import numpy as np

from dsl.cell_sets import CellSets, next_to, reached
from dsl.language.expression import Family
from dsl.language.types import one_of
from dsl.language.values import CLEAR, STRAIGHT, Field, Grid, Layer, Mask
from dsl.ops.geometry import bounding_box

operation = Family("layers").operation

SHOWN = ("top", "bottom")


@operation(cost=1.5, effort=60, overhead=130, accepts={"shown": one_of(SHOWN)})
def restacked(layer: Layer, shown: str) -> Grid:
    """Each colour as the solid rectangle around its cells. Where several overlap, the one that was on `top` shows,
    or the one at the `bottom`. The lowest of all is the ground, and shows only where nothing else does.
    """
    present = [colour for colour in dict.fromkeys(layer.tobytes()) if colour != CLEAR]
    boxes = {colour: bounding_box((layer == colour).view(np.uint8)) for colour in present}
    within = np.zeros((CLEAR, CLEAR), np.int32)
    for colour, box in boxes.items():
        within[colour] = np.bincount(layer[box].ravel(), minlength=CLEAR)[:CLEAR]
    # Of two colours, the lower shows more of the other within its box.
    is_under, depths = within > within.T, np.zeros(CLEAR, np.int32)
    for _ in present[1:]:
        depths = (is_under * (depths + 1)).max(axis=1)
    order = sorted(present, key=lambda colour: (-depths[colour], -layer[boxes[colour]].size))
    result = np.zeros(layer.shape, np.uint8)
    for colour in order if shown == "top" else order[:1] + order[:0:-1]:
        result[boxes[colour]] = colour
    return result


@operation(cost=1.5, effort=150, overhead=70)
def borders_from(grid: Grid, starts: Mask) -> Field | None:
    """The fewest changes of colour on a way from the starts to each cell."""
    if starts.shape != grid.shape:
        return None
    sets, result = CellSets(grid.shape), np.full(grid.shape, -1, np.int32)
    sides, areas = [sets.offset(step) for step in STRAIGHT], [sets.of(grid == each) for each in set(grid.tobytes())]
    entered, done, borders = sets.of(starts), 0, 0
    while entered:
        new = sum(reached(entered & area, area, sides) for area in areas)
        result[sets.mask(new)], done, borders = borders, done | new, borders + 1
        entered = next_to(new, sides) & sets.inside & ~done
    return result
