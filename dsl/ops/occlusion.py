"""What lies hidden along a line that repeats."""

from __future__ import annotations

import numpy as np

from dsl.kernels import kernel
from dsl.language.expression import Family
from dsl.language.values import CLEAR, Grid, Layer, Side

operation = Family("occlusion").operation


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
