"""The 64 numbers that describe a demonstration to the prior."""

import numpy as np
from numpy.typing import NDArray

from dsl.grid import COLOURS, MAX_SIDE, Grid
from dsl.paper.operations import OPERATIONS

FEATURES = 64


def features(before: Grid, after: Grid, residuals: bool) -> NDArray[np.float32]:
    """Features 0 to 32 describe the grids. The residuals, 33 to 48, say how near each operation comes alone."""
    histograms = [np.bincount(grid.ravel(), minlength=COLOURS) / grid.size for grid in (before, after)]
    centres = [_centre_of_mass(grid) for grid in (before, after)]
    described = np.concatenate(
        [
            np.array([*before.shape, *after.shape]) / MAX_SIDE,
            *histograms,
            [np.abs(histograms[0] - histograms[1]).sum(), before.shape != after.shape],
            *centres,
            centres[1] - centres[0],
            [np.log2(after.size / before.size)],
            [_matched(operation.apply(before), after) for operation in OPERATIONS if residuals],
        ]
    )
    return np.pad(described, (0, FEATURES - described.size)).astype(np.float32)


def _matched(result: Grid | None, after: Grid) -> float:
    return float(np.mean(result == after)) if result is not None and result.shape == after.shape else 0.0


def _centre_of_mass(grid: Grid) -> NDArray[np.float64]:
    """From -1 to 1 along each side."""
    cells = np.argwhere(grid)
    if not cells.size:
        return np.zeros(2)
    centre: NDArray[np.float64] = (2 * cells.mean(axis=0) + 1) / grid.shape - 1
    return centre
