"""Where each of the demonstrations' cells stands while a list of rules is learned from the top down."""

from copy import copy
from itertools import accumulate

import numpy as np

from agents.minds.rules.cell_table import CellTable
from dsl.language.expression import Argument
from dsl.language.values import Field, Numbers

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

    def split(self, row: Numbers) -> list[Field]:
        """A value for each cell, in the shapes of the demonstrations."""
        ends = zip(accumulate(self.table.sizes), self.table.problem.outputs, strict=True)
        return [row[end - grid.size : end].reshape(grid.shape) for end, grid in ends]
