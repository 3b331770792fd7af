"""The 16 operations. Colour 0 is the background, and an operation that cannot apply gives no grid."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from dsl.grid import COLOURS, MAX_SIDE, Grid

Family = Literal["geometry", "colour", "object"]


@dataclass(frozen=True)
class Operation:
    name: str
    family: Family
    apply: Callable[[Grid], Grid | None]


Program = tuple[Operation, ...]


def run_program(program: Program, grid: Grid) -> Grid | None:
    for operation in program:
        result = operation.apply(grid)
        if result is None:
            return None
        grid = result
    return grid


def program_text(program: Program) -> str:
    text = "input"
    for operation in program:
        text = f"{operation.name}({text})"
    return text


def _recolouring(table: Sequence[int]) -> Callable[[Grid], Grid]:
    return np.array(table, dtype=np.uint8).take


def _swap_top2(grid: Grid) -> Grid | None:
    counts = np.bincount(grid.ravel(), minlength=COLOURS)
    first, second = 1 + np.argsort(-counts[1:], kind="stable")[:2]
    if not counts[second]:
        return None
    table = np.arange(COLOURS, dtype=np.uint8)
    table[[first, second]] = second, first
    return table.take(grid)


def _crop_bbox(grid: Grid) -> Grid | None:
    rows, columns = grid.nonzero()
    return grid[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1] if rows.size else None


def _largest_object(grid: Grid) -> tuple[list[int], list[int]] | None:
    """Rows and columns of the largest 4-connected one-colour object; of equals, the first to be read."""
    colours = {(y, x): cell for y, row in enumerate(grid.tolist()) for x, cell in enumerate(row) if cell}
    largest: list[tuple[int, int]] = []
    for start in list(colours):
        colour = colours.pop(start, None)
        cells = [start] if colour else []
        for y, x in cells:
            for neighbour in ((y - 1, x), (y + 1, x), (y, x - 1), (y, x + 1)):
                if colours.get(neighbour) == colour:
                    del colours[neighbour]
                    cells.append(neighbour)
        largest = max(largest, cells, key=len)
    return ([y for y, _ in largest], [x for _, x in largest]) if largest else None


def _keep_largest(grid: Grid) -> Grid | None:
    cells = _largest_object(grid)
    if cells is None:
        return None
    result = np.zeros_like(grid)
    result[cells] = grid[cells]
    return result


def _paint_largest(grid: Grid) -> Grid | None:
    cells = _largest_object(grid)
    if cells is None:
        return None
    result = grid.copy()
    result[cells] = 1
    return result


def _gravity(axis: int) -> Callable[[Grid], Grid]:
    return lambda grid: np.take_along_axis(grid, np.argsort(grid != 0, axis, kind="stable"), axis)


def _tile2(grid: Grid) -> Grid | None:
    return np.tile(grid, (2, 2)) if 2 * max(grid.shape) <= MAX_SIDE else None


# The order is that of the prior's 16 outputs.
OPERATIONS = (
    Operation("rot90", "geometry", lambda grid: grid[::-1].T),
    Operation("rot180", "geometry", lambda grid: grid[::-1, ::-1]),
    Operation("rot270", "geometry", lambda grid: grid.T[::-1]),
    Operation("flip_h", "geometry", lambda grid: grid[:, ::-1]),
    Operation("flip_v", "geometry", lambda grid: grid[::-1]),
    Operation("transpose", "geometry", lambda grid: grid.T),
    Operation("cycle_fg", "colour", _recolouring([0, 2, 3, 4, 5, 6, 7, 8, 9, 1])),
    Operation("fg_to_one", "colour", _recolouring([0, 1, 1, 1, 1, 1, 1, 1, 1, 1])),
    Operation("invert_fg", "colour", _recolouring([0, 9, 8, 7, 6, 5, 4, 3, 2, 1])),
    Operation("swap_top2", "colour", _swap_top2),
    Operation("crop_bbox", "object", _crop_bbox),
    Operation("keep_largest", "object", _keep_largest),
    Operation("paint_largest", "object", _paint_largest),
    Operation("gravity_down", "object", _gravity(0)),
    Operation("gravity_right", "object", _gravity(1)),
    Operation("tile2", "object", _tile2),
)
BY_NAME = {operation.name: operation for operation in OPERATIONS}


def catalogue(family: Family | None) -> Program:
    """One family's operations, or all of them."""
    return tuple(operation for operation in OPERATIONS if family in (None, operation.family))
