"""What a program makes of a grid."""

import numpy as np

from dsl.grid import Grid, is_grid
from dsl.language.checking import MAX_CPU_SECONDS, CheckedBatch, Limits
from dsl.language.evaluation import Batch, Values
from dsl.language.expression import Expression


def run_program(program: Expression, grid: Grid) -> Grid | None:
    """None if the program does not apply to this grid, or gives something that is no ARC grid.

    It is safe for any parsed program. One that needs more than the limits allow is an `InputError`.
    """
    batch = CheckedBatch([grid], limits=Limits(MAX_CPU_SECONDS))
    values = run_on_all(program, batch)
    batch.limits.check()
    if values and is_grid(result := values[0]) and result.min() >= 0:
        return np.asarray(result, np.uint8)
    return None


def run_on_all(program: Expression, batch: Batch) -> Values | None:
    """For grids that the program was not made from, on which its layers may differ in shape."""
    try:
        return batch.values(program)
    except ValueError:
        return None
