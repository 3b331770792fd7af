"""A new fact for the cell rules, which can then learn "a cell with a knight's move to a coloured one turns red".

society run --society cells --plugin examples/gallery/knight.py
"""

import numpy as np

from society import Grid, fact

MOVES = [(down, right) for down in range(-2, 3) for right in range(-2, 3) if abs(down * right) == 2]


@fact(cost=1.5)
def knights(grid: Grid):
    """For each cell, how many coloured cells are a knight's move away."""
    coloured = np.pad(grid != 0, 2)
    return sum(np.roll(coloured, move, axis=(0, 1)) for move in MOVES)[2:-2, 2:-2]
