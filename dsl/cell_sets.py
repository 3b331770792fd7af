"""Sets of cells as Python integers, for processes that take many small steps.

A bit stands for each cell of the grid and of a border around it, in reading order. So a set moves by one shift, and
meets the edge as it meets any other obstacle.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from dsl.language.values import Field, Mask, Step


class CellSets:
    """For grids of one shape. `inside` has all their cells, and `border` those around them."""

    def __init__(self, shape: tuple[int, ...]) -> None:
        self._height, self._stride = shape[0] + 2, shape[1] + 2
        row = (1 << shape[1] + 1) - 2
        self.inside = row * ((1 << shape[0] * self._stride) - 1) // ((1 << self._stride) - 1) << self._stride
        self.border = (1 << self._height * self._stride) - 1 ^ self.inside

    def of(self, mask: Mask) -> int:
        padded = np.zeros((self._height, self._stride), np.bool_)
        padded[1:-1, 1:-1] = mask
        return int.from_bytes(np.packbits(padded, bitorder="little").tobytes(), "little")

    def of_labels(self, labels: Field, count: int) -> list[int]:
        sets, (rows, columns) = [0] * count, (labels >= 0).nonzero()
        bits = (rows + 1) * self._stride + columns + 1
        for label, bit in zip(labels[rows, columns].tolist(), bits.tolist(), strict=True):
            sets[label] |= 1 << bit
        return sets

    def mask(self, cells: int) -> Mask:
        size = self._height * self._stride
        bits = np.unpackbits(np.frombuffer(cells.to_bytes(size // 8 + 1, "little"), np.uint8), bitorder="little")
        return bits[:size].reshape(self._height, -1)[1:-1, 1:-1].astype(np.bool_)

    def place(self, cell: int) -> tuple[int, int]:
        """The row and column of a set's last cell."""
        row, column = divmod(cell.bit_length() - 1, self._stride)
        return row - 1, column - 1

    def offset(self, step: Step | Sequence[int]) -> int:
        """For `moved`: one cell in this direction."""
        dy, dx = step
        return ((dy > 0) - (dy < 0)) * self._stride + (dx > 0) - (dx < 0)


def moved(cells: int, offset: int) -> int:
    return cells << offset if offset > 0 else cells >> -offset


def next_to(cells: int, offsets: Sequence[int]) -> int:
    result = 0
    for offset in offsets:
        result |= cells << offset if offset > 0 else cells >> -offset
    return result


def reached(cells: int, free: int, offsets: Sequence[int]) -> int:
    """The cells, and all that these steps lead to through free ones."""
    new = cells
    while new := next_to(new, offsets) & free & ~cells:
        cells |= new
    return cells


def each_cell(cells: int) -> Iterator[int]:
    """In reading order."""
    while cells:
        yield (cell := cells & -cells)
        cells ^= cell
