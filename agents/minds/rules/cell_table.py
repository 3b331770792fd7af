"""The demonstrations' cells in one row, over which decision lists are learned."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from agents.minds.search.problem import Problem
from dsl.language.expression import INPUT, Argument, Expression


class CellTable:
    """Values over all demonstration cells, as rows padded to whole words. All have the canvas's shapes."""

    def __init__(self, problem: Problem, canvas: Expression = INPUT) -> None:
        self.problem = problem
        self.canvas = canvas
        self.sizes = [output.size for output in problem.outputs]
        self.cells = sum(self.sizes)
        self.length = -(-self.cells // 64) * 64
        self.wanted = self.flatten(problem.outputs)
        self.shapes = [grid.shape for grid in problem.batch.values(canvas) or ()]
        self._rows: dict[Argument, NDArray[np.int32] | None] = {}

    def flatten(self, grids: Sequence[NDArray[np.generic]]) -> NDArray[np.int32]:
        row = np.full(self.length, -1, np.int32)
        np.concatenate(grids[: len(self.sizes)], axis=None, out=row[: self.cells])
        return row

    def unlike(self, default: Argument) -> NDArray[np.bool_]:
        """The cells that this grid or colour gets wrong."""
        return np.asarray((self.row(default) != self.wanted) & (self.wanted >= 0))

    def adopt(self, expression: Expression, cells: NDArray[np.uint8]) -> None:
        """Takes a row that is already known."""
        self._rows[expression] = self.flatten([cells])

    def row(self, expression: Argument) -> NDArray[np.int32] | None:
        """None for an expression that fails, or has other shapes."""
        if expression not in self._rows:
            values = self.problem.batch.values(expression)
            if isinstance(expression, int):
                self._rows[expression] = np.full(self.length, expression, np.int32)
            else:
                self.problem.meter.spend(8)
                fits = values and [value.shape for value in values] == self.shapes
                self._rows[expression] = self.flatten(values) if values and fits else None
        return self._rows[expression]
