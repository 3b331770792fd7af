"""A whole mind. It tries the eight turns of a square, and bids those that fit every demonstration.

society run examples/tasks --society turner --plugin examples/gallery/turner.py
"""

import numpy as np

from society import mind


def turned(grid, turn):
    return np.rot90(grid.T if turn >= 4 else grid, turn)


@mind
def turner(demonstrations, grid, meter, confidence=0.9):
    for turn in range(8):
        meter.spend(20 * len(demonstrations))
        if all(np.array_equal(turned(before, turn), after) for before, after in demonstrations):
            yield turned(grid, turn), confidence, f"turn {turn}"
