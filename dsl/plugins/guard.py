"""Calling a user's function from a search, which trusts what it is given.

The function gets a copy of an ARC grid, and never a layer or a larger grid. What it returns is checked and copied.
Where it fails, it is taken not to apply, so that one odd grid among a search's thousands does not end a run.
"""

import traceback
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import cycle, product
from pathlib import Path
from typing import Any

import numpy as np

from dsl.grid import COLOURS, MAX_SIDE, Grid, is_grid, same
from dsl.inputs import InputError, InputWarning
from dsl.language.types import MAX_WORKING_SIDE
from dsl.plugins.declarations import Declaration
from dsl.plugins.parameters import Choices

_MAX_DETAIL_CHARS = 200
_MAX_NUMBER = np.iinfo(np.int32).max
_SAMPLE_SHAPES = ((3, 3), (4, 7), (7, 4), (10, 10), (1, 5), (5, 1), (1, 1), (MAX_SIDE, MAX_SIDE))


class FaultError(Exception):
    """What a user's code did wrong. `detail` is its own text, which may hold a held-out grid."""

    def __init__(self, fault: str, detail: str = "") -> None:
        super().__init__(fault)
        self.detail = f": {detail}" if detail else ""


@contextmanager
def catching(file: str) -> Iterator[None]:
    """Turns whatever the block raises into a `FaultError`, with the last line of this file that it came through."""
    try:
        yield
    except (Exception, SystemExit) as error:
        frames = traceback.walk_tb(error.__traceback__)
        lines = [f" at line {line}" for frame, line in frames if frame.f_code.co_filename == file]
        detail = " ".join(str(error).split())[:_MAX_DETAIL_CHARS]
        raise FaultError(f"raised {type(error).__name__}{''.join(lines[-1:])}", detail) from error


def _warn(message: str) -> None:
    warnings.warn(message, InputWarning, stacklevel=1)


class Guard:
    """A declared function as the language calls it. `read` checks a result, given the grid that it is for."""

    # An agent's process sets this, to send its messages to the run.
    tell: Callable[[str], None] = _warn

    def __init__(
        self, declaration: Declaration, parameters: Sequence[Choices], read: Callable[[Any, Grid], Any]
    ) -> None:
        self._declaration, self._parameters, self._read = declaration, parameters, read
        self._has_told = False

    def __call__(self, grid: Grid, *arguments: Any) -> Any:
        try:
            return self._checked(grid, arguments) if is_grid(grid) else None
        except FaultError as fault:
            if not self._has_told:
                self._has_told, file = True, Path(self._declaration.file).name
                Guard.tell(f"the {self._declaration} of {file} {fault}; it is left out wherever it fails")
            return None

    def try_out(self) -> None:
        """Every sample grid and every list of arguments is tried at least once."""
        grids, versions = sample_grids(), list(product(*(each.values for each in self._parameters)))
        for _, grid, arguments in zip(range(max(len(grids), len(versions))), cycle(grids), cycle(versions)):
            try:
                first, second = (self._checked(grid, arguments) for _ in range(2))
                if first is not second and (second is None or not same(first, second)):
                    raise FaultError("gave two different results")
            except FaultError as fault:
                given = "".join(f" with {name}={value!r}" for name, value in self._named(arguments).items())
                sample = f"a {'sample' if grid.any() else 'blank'} grid of {len(grid)} by {grid.shape[1]}{given}"
                advice = ". Return None where it does not apply" * bool(fault.__cause__)
                raise InputError(f"the {self._declaration}, on {sample}, {fault}{fault.detail}{advice}") from None

    def _named(self, arguments: tuple[Any, ...]) -> dict[str, Any]:
        return {each.name: value for each, value in zip(self._parameters, arguments, strict=True)}

    def _checked(self, grid: Grid, arguments: tuple[Any, ...]) -> Any:
        own, named = grid.copy(), self._named(arguments)
        with catching(self._declaration.file):
            result = self._declaration.function(own, **named)
        if not same(own, grid):
            raise FaultError("changed the grid that it was given, where it should work on grid.copy()")
        return None if result is None else self._read(result, grid)


def sample_grids() -> list[Grid]:
    """Sparse ones of several shapes, a full one and a blank one."""
    rng = np.random.default_rng(0)
    sparse = [rng.integers(1, COLOURS, shape) * (rng.random(shape) < 0.5) for shape in _SAMPLE_SHAPES]
    return [grid.astype(np.uint8) for grid in (*sparse, rng.integers(1, COLOURS, (5, 5)), np.zeros((4, 4)))]


def any_grid(result: Any, _given: Grid) -> Grid | None:
    """One that is empty or too large is no fault: a search meets sizes that no task has."""
    cells = _whole_numbers(result, "iuf", 0, COLOURS - 1)
    return cells.astype(np.uint8, order="C") if cells.size and max(cells.shape) <= MAX_WORKING_SIDE else None


def colour_for_each_cell(result: Any, given: Grid) -> Any:
    return _for_each_cell(_whole_numbers(result, "iuf", 0, COLOURS - 1), given).astype(np.uint8, order="C")


def number_for_each_cell(result: Any, given: Grid) -> Any:
    return _for_each_cell(_whole_numbers(result, "biuf", -1, _MAX_NUMBER), given).astype(np.int32, order="C")


def _for_each_cell(cells: Any, given: Grid) -> Any:
    if cells.shape != given.shape:
        raise FaultError("returned an array of another shape than its grid's")
    return cells


def _whole_numbers(result: Any, kinds: str, least: int, most: int) -> Any:
    """`kinds` are NumPy's letters for the types that are allowed."""
    try:
        cells = np.asarray(result)
    except (ValueError, TypeError):
        raise FaultError("returned rows of different lengths, not a grid") from None
    if cells.shape == (0,):
        return cells.reshape(0, 0)
    if cells.ndim != 2 or cells.dtype.kind not in kinds:
        what = f"a {cells.ndim}-dimensional array of {cells.dtype}" if cells.ndim else type(result).__name__
        raise FaultError(f"returned {what}, not a grid")
    is_whole = cells.dtype.kind != "f" or (cells == cells.round()).all()
    if cells.size and not (is_whole and least <= cells.min().item() and cells.max().item() <= most):
        raise FaultError(f"returned a cell that is not a whole number from {least} to {most}")
    return cells
