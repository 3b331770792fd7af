"""A new operation. The minds search with it at once, alone and composed with their own.

society run examples/gallery/shear_tasks.json --budget fast --plugin examples/gallery/shear.py
"""

import numpy as np

from society import Grid, operation


@operation(cost=2.0)
def shear(grid: Grid) -> Grid:
    """Each row moves one cell further right than the row above it, and wraps around."""
    return np.array([np.roll(row, number) for number, row in enumerate(grid)])
