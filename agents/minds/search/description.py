"""How many bits it takes to describe the outputs to someone who has some other grids.

Counting wrong cells gives nothing to a step that draws the right shapes in the wrong colours. Here a grid's colour
predicts the output's colour in that cell, by a table that each demonstration pays for, so such a step counts.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from dsl.grid import Grid
from dsl.kernels import kernel
from dsl.language.evaluation import Meter
from dsl.language.values import CLEAR

# For each colour that a grid's colour turns into: naming it, and about as much again for how often. Set by hand.
_ENTRY_BITS = 6.0


def bits_left(grids: Sequence[Grid], outputs: Sequence[Grid], meter: Meter) -> float:
    """A grid of another shape predicts nothing."""
    meter.spend(4 * len(outputs))
    pairs = zip(grids, outputs, strict=False)
    bits = sum(_bits(grid if grid.shape == output.shape else output * 0 + CLEAR, output) for grid, output in pairs)
    # Machines' logarithms may differ in the last place.
    return round(bits, 3)


@kernel
def _bits(grid: Grid, output: Grid) -> float:
    counts, totals, bits = np.zeros((CLEAR + 1, CLEAR + 1), np.int32), np.zeros(CLEAR + 1, np.int32), 0.0
    for y in range(grid.shape[0]):
        for x in range(grid.shape[1]):
            counts[grid[y, x], output[y, x]] += 1
            totals[grid[y, x]] += 1
    for before in range(CLEAR + 1):
        for after in range(CLEAR + 1):
            count = counts[before, after]
            if count:
                bits += count * np.log2(totals[before] / count) + _ENTRY_BITS * (before != after)
    return bits
