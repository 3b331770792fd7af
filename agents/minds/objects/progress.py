"""Where each of the demonstrations' cells stands while a list of rules is learned from the top down."""

from copy import copy
from itertools import accumulate
from typing import Any

import numpy as np
from numpy.typing import NDArray

from agents.minds.rules.cell_table import CellTable
from dsl.language.expression import Argument
from dsl.language.values import CLEAR, Numbers
from dsl.perception.segments import connected

# An earlier rule has painted it; the default has it right; or a rule must still paint it.
DECIDED, RIGHT, TO_FIX = range(3)


class Progress:
    """`state` has one of those for each of the table's cells, and `left` counts those still to fix."""

    def __init__(self, table: CellTable, default: Argument, rule_cost: float) -> None:
        """Rules are compared as if each cost `rule_cost` more. More favours broad rules over cheap ones."""
        self.rule_cost = rule_cost
        self.table = table
        self.canvas = table.flatten(table.problem.inputs)
        self.state: Numbers = np.where(table.unlike(default), TO_FIX, RIGHT).astype(np.int32)
        self.state[table.cells :] = DECIDED
        self.left = int(np.count_nonzero(self.state == TO_FIX))

    def copy(self) -> "Progress":
        result = copy(self)
        result.state = self.state.copy()
        return result

    def lenient(self) -> "Progress | None":
        """As if the cells were decided that may lie on top of a drawing; None if there are no such cells.

        Those are the cells outside the commonest colour of each connected change. Where the changes cover both
        blank and coloured cells, so are the coloured cells that stay.
        """
        wanted, result = self.table.wanted, self.copy()
        is_drawn = (self.state == TO_FIX) & (wanted > 0)
        grids = zip(self.split(is_drawn.view(np.uint8)), self.split(wanted), self.split(result.state), strict=True)
        for drawn, colours, state in grids:
            pieces, inks = connected(drawn, 1, True, True, False)[drawn > 0], colours[drawn > 0]
            counts = np.bincount(pieces * CLEAR + inks, minlength=CLEAR * len(pieces)).reshape(-1, CLEAR)
            state[drawn > 0] = np.where(counts[pieces, inks] < counts.max(axis=1)[pieces], DECIDED, TO_FIX)
        if 0 < np.count_nonzero(self.canvas[is_drawn]) < np.count_nonzero(is_drawn):
            result.state[(self.state == RIGHT) & (self.canvas > 0)] = DECIDED
        result.left = int(np.count_nonzero(result.state == TO_FIX))
        self.table.problem.meter.spend(45 * len(self.table.sizes) + self.table.cells / 15)
        return None if np.array_equal(result.state, self.state) else result

    def split(self, row: NDArray[Any]) -> list[NDArray[Any]]:
        """A value for each cell, in the shapes of the demonstrations."""
        ends = zip(accumulate(self.table.sizes), self.table.problem.outputs, strict=True)
        return [row[end - grid.size : end].reshape(grid.shape) for end, grid in ends]
