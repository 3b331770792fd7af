"""What lies hidden: under a patch, along a line that repeats, or under rectangles that overlap."""

from __future__ import annotations

import numpy as np

from dsl.kernels import kernel
from dsl.language.expression import Family
from dsl.language.types import one_of
from dsl.language.values import CLEAR, Grid, Layer, Side
from dsl.ops.geometry import bounding_box
from dsl.ops.layers import stacking_depths

operation = Family("occlusion").operation

SHOWN = ("top", "bottom")


@operation(cost=1.5, effort=30, overhead=8)
def mend_lines(layer: Layer, step: Side) -> Grid:
    """The clear cells of each row, or of each column, filled by that line's own shortest period."""
    return _mend_rows(layer.T.copy()).T if step.dy else _mend_rows(layer.copy())


@kernel
def _mend_rows(layer: Layer) -> Grid:
    """In place. A period counts only if each of its cells is known somewhere."""
    width = layer.shape[1]
    cycle = np.empty(width, np.uint8)
    for y in range(len(layer)):
        for period in range(1, width + 1):
            fits, known = True, 0
            for x in range(width):
                if x < period:
                    cycle[x] = CLEAR
                if layer[y, x] != CLEAR:
                    known += cycle[x % period] == CLEAR
                    fits = fits and (cycle[x % period] == CLEAR or cycle[x % period] == layer[y, x])
                    cycle[x % period] = layer[y, x]
            if fits and (known == period or period == width):
                for x in range(width):
                    layer[y, x] = cycle[x % period] % CLEAR
                break
    return layer


@operation(cost=2.0, effort=20, overhead=70, accepts={"shown": one_of(SHOWN)})
def restacked(layer: Layer, shown: str) -> Grid:
    """Each colour as the solid rectangle around its cells. Where several overlap, the one that was on `top` shows,
    or the one at the `bottom`. The background never comes to the top."""
    cells = layer.tobytes()
    present = sorted(set(cells) - {CLEAR}, key=cells.index)
    boxes = [box for colour in present if (box := bounding_box((layer == colour).view(np.uint8)))]
    result = np.zeros(layer.shape, np.uint8)
    if not boxes:
        return result
    within = np.array([np.bincount(layer[box].ravel(), minlength=CLEAR + 1)[present] for box in boxes])
    depths = stacking_depths(within, len(present))
    for index in np.argsort(-depths if shown == "top" else depths, kind="stable").tolist():
        if present[index] or shown == "top":
            result[boxes[index]] = present[index]
    return result
