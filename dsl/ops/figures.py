"""Ways of showing a small grid at large: along a path or in rings, between lines, or with a motif for each cell."""

from __future__ import annotations

from functools import lru_cache

import numpy as np

from dsl.grid import MAX_SIDE
from dsl.language.expression import Family
from dsl.language.types import between, one_of
from dsl.language.values import Colour, Field, Grid, Mask
from dsl.ops.colours import by_frequency
from dsl.ops.geometry import turn_grid
from dsl.ops.resizing import tile_to

operation = Family("figures").operation

# The first three give a number to whole lines of cells, and the others to one cell at a time.
PATHS = ("stripes", "rings", "corners", "diagonal", "rows", "snake", "spiral", "alternate")
ORDERS = ("commonest", "rarest", "earliest")
RULINGS = ("between", "around")


@operation(cost=0.5, overhead=6, counted=0, accepts={"path": one_of(PATHS), "turn": between(0, 7)})
def path_number(grid: Grid, path: str, turn: int) -> Field:
    """Each cell's place along a path from the top left, as it lies after this turn."""
    return path_numbers(grid.shape, path, turn)


@lru_cache(maxsize=1 << 10)
def path_numbers(shape: tuple[int, int], path: str, turn: int) -> Field:
    height, width = shape[::-1] if turn & 4 else shape
    y, x = np.indices((height, width), np.int32)
    ring, reading = np.minimum(np.minimum(y, y[::-1]), np.minimum(x, x[:, ::-1])), y * width + x
    if path in ("spiral", "alternate"):
        is_outward = (y == ring) | (x == width - 1 - ring)
        keys = (
            (reading, (y + x) % 2)
            if path == "alternate"
            else (np.where(is_outward, y + x, -y - x), ~is_outward, ring)
        )
        numbers = np.lexsort([key.ravel() for key in keys]).argsort().reshape(height, width)
    else:
        numbers = {
            "stripes": y,
            "rings": ring,
            "corners": np.maximum(y, x),
            "diagonal": np.where(y == x, y, -1),
            "rows": reading,
            "snake": np.where(y % 2, reading[:, ::-1], reading),
        }[path]
    return turn_grid(numbers.astype(np.int32), turn)  # type: ignore[return-value]


# This and `ruled` count only their first argument, since the others are mostly its size, spelled out again.
@operation(cost=3.0, overhead=8, counted=1)
def spelled(line: Grid, places: Field) -> Grid:
    """For each number, the cell at that place in the line. Past the line's end it is blank."""
    return np.append(line, np.uint8(0)).take(np.where((places < 0) | (places > line.size), line.size, places))


@operation(cost=3.0, overhead=18, counted=1, accepts={"first": one_of(ORDERS)})
def sorted_cells(grid: Grid, places: Field, first: str) -> Grid:
    """The coloured cells along a path, colour by colour: the `commonest`, the `rarest` or the `earliest` first."""
    cells, ranked = grid.tobytes(), by_frequency(grid)
    colours = {"commonest": ranked, "rarest": ranked[::-1], "earliest": sorted(ranked, key=cells.index)}[first]
    return spelled(np.array(colours, np.uint8).repeat([cells.count(colour) for colour in colours]), places)


@operation(cost=0.0, overhead=8)
def filled_along(places: Field, count: int, colour: Colour) -> Grid:
    """This colour in so many of the first places."""
    return ((places >= 0) & (places < count)) * np.uint8(colour)


@operation(cost=0.5, overhead=10, accepts={"down": between(1), "across": between(1), "gap": between(0, MAX_SIDE)})
def spaced(grid: Grid, down: int, across: int, gap: int) -> Grid | None:
    """This many copies down and across, with so many blank cells between them."""
    motif = np.zeros((len(grid) + gap, grid.shape[1] + gap), np.uint8)
    motif[: len(grid), : grid.shape[1]] = grid
    return tile_to(motif, len(motif) * down - gap, motif.shape[1] * across - gap)


@operation(
    cost=3.5, overhead=35, counted=1, accepts={"down": between(1), "across": between(1), "ruling": one_of(RULINGS)}
)
def ruled(grid: Grid, down: int, across: int, ruling: str, colour: Colour, crossing: Colour) -> Grid | None:
    """In so many equal parts, with lines `between` them or all `around` each, and a colour where they meet."""
    if len(grid) % down or grid.shape[1] % across:
        return None
    rows, columns = (
        ruled_lines(len(grid) // down, down, ruling),
        ruled_lines(grid.shape[1] // across, across, ruling),
    )
    if max(len(rows), len(columns)) > MAX_SIDE:
        return None
    result = np.where(rows[:, np.newaxis] & columns, crossing, colour).astype(np.uint8)
    result[np.ix_(~rows, ~columns)] = grid
    return result


def ruled_lines(size: int, count: int, ruling: str) -> Mask:
    """Which rows are lines, for so many parts of this height."""
    lines = np.arange(count * (size + 1) + 1) % (size + 1) == 0
    return lines if ruling == "around" else lines[1:-1]
