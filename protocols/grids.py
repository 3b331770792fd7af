"""Grids and puzzles as they are sent, hashed and stored."""

from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from protocols.values import Record

if TYPE_CHECKING:
    from numpy.typing import NDArray

MAX_SIDE = 30
_GRIDS_REMEMBERED = 256
_COLOURS = bytes(range(10))
_TO_DIGITS = bytes.maketrans(_COLOURS, b"0123456789")
_FROM_DIGITS = bytes.maketrans(b"0123456789" + _COLOURS, _COLOURS + b"?" * len(_COLOURS))


class PackedGrid(bytes):
    """One byte of height, one of width, then a byte for each cell, row by row."""

    @classmethod
    def checked(cls, data: object) -> "PackedGrid":
        if not isinstance(data, bytes) or len(data) < 3:
            raise ValueError("a grid is its height, its width and its cells, as bytes")
        if data[0] > MAX_SIDE or data[1] > MAX_SIDE or len(data) != 2 + data[0] * data[1]:
            raise ValueError(f"a grid has sides of 1 to {MAX_SIDE} and a byte for each cell")
        if data[2:].translate(None, _COLOURS):
            raise ValueError("a grid's colours are 0 to 9")
        return cls(data)

    @classmethod
    def from_rows(cls, rows: Sequence[Sequence[int]]) -> "PackedGrid":
        if len(set(map(len, rows))) > 1:
            raise ValueError("a grid's rows are equally long")
        return cls.checked(bytes([len(rows), len(rows[0])]) + b"".join(map(bytes, rows)))

    @classmethod
    def from_array(cls, grid: "NDArray[Any]") -> "PackedGrid":
        return cls.checked(bytes(grid.shape) + grid.astype("uint8").tobytes())

    @classmethod
    def from_canonical(cls, text: object) -> "PackedGrid":
        if not isinstance(text, str):
            raise ValueError("a canonical grid is a string")
        return _from_canonical(text)

    @property
    def shape(self) -> tuple[int, int]:
        return self[0], self[1]

    def rows(self) -> list[list[int]]:
        return [list(row) for row in self.row_bytes()]

    def canonical(self) -> str:
        """The form that hashes are taken over: `[[1, 2], [3, 0]]` is `12;30`."""
        return _canonical(self)

    def row_bytes(self) -> list[bytes]:
        width = self[1]
        return [self[start : start + width] for start in range(2, len(self), width)]


# A bid's grid is spelled out several times on its way to the journal, and often by several agents.
@lru_cache(_GRIDS_REMEMBERED)
def _canonical(grid: PackedGrid) -> str:
    return b";".join(grid.row_bytes()).translate(_TO_DIGITS).decode()


@lru_cache(_GRIDS_REMEMBERED)
def _from_canonical(text: str) -> PackedGrid:
    return PackedGrid.from_rows(text.encode().translate(_FROM_DIGITS).split(b";"))


class PackedPuzzle(Record, frozen=True):
    """All that agents are told of a task: no id and no test output."""

    demonstrations: tuple[tuple[PackedGrid, PackedGrid], ...]
    test_inputs: tuple[PackedGrid, ...]

    @classmethod
    def from_arrays(
        cls, demonstrations: Sequence[tuple["NDArray[Any]", "NDArray[Any]"]], test_inputs: Sequence["NDArray[Any]"]
    ) -> "PackedPuzzle":
        pack = PackedGrid.from_array
        return cls(
            tuple((pack(before), pack(after)) for before, after in demonstrations), tuple(map(pack, test_inputs))
        )
