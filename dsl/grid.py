"""The grid: a small two-dimensional array of colours."""

import numpy as np
from numpy.typing import NDArray

from dsl.inputs import InputError, brief, is_list

# ARC's own bounds.
MAX_SIDE = 30
COLOURS = 10
_PALETTE = frozenset(range(COLOURS))
# By exact type, since `True` is an `int` too.
_NUMBERS = {int, float, *(np.dtype(code).type for code in np.typecodes["AllInteger"] + np.typecodes["Float"])}

Grid = NDArray[np.uint8]


def parse_grid(rows: object) -> Grid:
    """A grid from ARC's JSON form, or from tuples or arrays. Rows and columns are counted from 1 in errors."""
    if not is_list(rows):
        raise InputError(f"a grid is a list of rows, not {brief(rows)}")
    if len(rows) == 0 or (is_list(rows[0]) and len(rows[0]) == 0):
        raise InputError("the grid is empty")
    if len(rows) > MAX_SIDE:
        raise InputError(f"the grid has {len(rows)} rows; the most is {MAX_SIDE}")
    plain = rows.tolist() if isinstance(rows, np.ndarray) else rows
    for number, row in enumerate(plain, 1):
        if not is_list(row):
            raise InputError(f"row {number} is {brief(row)}, not a list of colours")
        if len(row) > MAX_SIDE:
            raise InputError(f"row {number} has {len(row)} cells; the most is {MAX_SIDE}")
        if len(row) != len(plain[0]):
            raise InputError(f"ragged grid: row {number} has {len(row)} cells, row 1 has {len(plain[0])}")
        for column, cell in enumerate(row, 1):
            if type(cell) not in _NUMBERS or cell not in _PALETTE:
                raise InputError(f"row {number}, column {column}: {brief(cell)} is not a colour from 0 to 9")
    return np.array(plain, dtype=np.uint8)


def is_grid(grid: Grid) -> bool:
    """Whether ARC allows this array."""
    return grid.ndim == 2 and grid.size > 0 and max(grid.shape) <= MAX_SIDE and grid.max() < COLOURS


def fingerprint(grid: Grid) -> bytes:
    """Equal for equal grids only, and hashable."""
    return bytes(grid.shape) + grid.tobytes()


def same(first: Grid | None, second: Grid) -> bool:
    return first is not None and first.shape == second.shape and first.tobytes() == second.tobytes()
