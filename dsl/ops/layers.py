"""Drawings that lie over or within each other."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from dsl.cell_sets import CellSets, next_to, reached
from dsl.language.expression import Family
from dsl.language.types import one_of
from dsl.language.values import CLEAR, STRAIGHT, Colour, Field, Grid, Layer, Mask, Numbers
from dsl.ops.geometry import bounding_box

operation = Family("layers").operation

ENDS = ("top", "bottom")


def stacking_depths(shown: NDArray[np.integer], colours: int) -> Numbers:
    """How many layers lie over each colour, from how many cells of each other colour are `shown` in its box.

    Of two colours, the lower shows more of the other.
    """
    is_under, depths = shown > shown.T, np.zeros(len(shown), np.int32)
    for _ in range(colours - 1):
        depths = (is_under * (depths + 1)).max(axis=1)
    return depths


@operation(cost=1.5, effort=60, overhead=130, accepts={"end": one_of(ENDS)})
def layered(grid: Grid, unknown: Colour, end: str) -> Layer:
    """Each colour but the unknown one taken for a rectangle, and at each cell the `top` one, or the last above the
    ground.
    """
    present = [colour for colour in dict.fromkeys(grid.tobytes()) if colour != unknown]
    boxes = {colour: bounding_box((grid == colour).view(np.uint8)) for colour in present}
    shown = np.zeros((CLEAR + 1, CLEAR + 1), np.int32)
    for colour, box in boxes.items():
        shown[colour] = np.bincount(grid[box].ravel(), minlength=CLEAR + 1)
    shown[:, unknown] = 0
    depths, result = stacking_depths(shown, len(present)), np.full(grid.shape, CLEAR, np.uint8)
    order = sorted(present, key=lambda colour: (-depths[colour], -grid[boxes[colour]].size))
    # The lowest of all is the ground, and shows only where nothing else does.
    for colour in order if end == "top" else order[:1] + order[:0:-1]:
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
