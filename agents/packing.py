"""Between the arrays that solvers work on and the bytes that the bus carries."""

from typing import Any

import numpy as np

from dsl.grid import Grid
from dsl.task import Puzzle
from protocols.grids import PackedGrid, PackedPuzzle


def packed_grid(grid: Grid) -> PackedGrid:
    return PackedGrid.from_array(grid)


def unpacked_grid(packed: PackedGrid) -> Grid:
    return np.ndarray((packed[0], packed[1]), np.uint8, packed, 2).copy()


def packed_puzzle(puzzle: Puzzle) -> PackedPuzzle:
    return PackedPuzzle.from_arrays(puzzle.demonstrations, puzzle.test_inputs)


def unpacked_puzzle(puzzle: PackedPuzzle) -> Puzzle:
    pairs = tuple((unpacked_grid(before), unpacked_grid(after)) for before, after in puzzle.demonstrations)
    return Puzzle(pairs, tuple(map(unpacked_grid, puzzle.test_inputs)))


def tasks_of(puzzle: Puzzle) -> list[dict[str, Any]]:
    """ARC's JSON, once for each test input, as outside solvers are given it."""
    train = [{"input": before.tolist(), "output": after.tolist()} for before, after in puzzle.demonstrations]
    return [{"train": train, "test": [{"input": grid.tolist()}]} for grid in puzzle.test_inputs]
