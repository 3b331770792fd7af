"""Choosing objects, and making new grids from them: cut out, counted, sorted or laid in a row."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from dsl.grid import MAX_SIDE
from dsl.kernels import kernel
from dsl.language.expression import Family
from dsl.language.types import Type, any_of, one_of, rows_of
from dsl.language.values import (
    CLEAR,
    DOWN,
    RIGHT,
    Choice,
    Colour,
    Colours,
    Count,
    Field,
    Grid,
    Height,
    Numbers,
    Side,
    Width,
)
from dsl.ops.objects import extent, frequency, symmetric
from dsl.perception import objects as rows
from dsl.perception.objects import Objects

operation = Family("selection").operation

Criterion = str
Anchor = str
ANCHORS = ("centre", "corner", "colour")
# `piled` gives up on more objects, to save the time of cutting each out. Chosen by hand, not measured.
_MAX_PILED = 9


def _most(row: int) -> Callable[[Objects], Numbers]:
    return lambda found: found.row(row)


def _least(row: int) -> Callable[[Objects], Numbers]:
    return lambda found: -found.row(row)


# Each gives a number for every object. Those with the greatest are picked.
CRITERIA: dict[str, Callable[[Objects], Numbers]] = {
    "largest": _most(rows.SIZE),
    "smallest": _least(rows.SIZE),
    "widest": _most(rows.AREA),
    "most_colours": _most(rows.COLOUR_COUNT),
    "most_odd_cells": _most(rows.ODD_CELLS),
    "fewest_odd_cells": _least(rows.ODD_CELLS),
    "most_holes": _most(rows.HOLES),
    "solid": _least(rows.GAPS),
    "inland": _least(rows.AT_EDGE),
    "rarest_colour": lambda found: -frequency(found.row(rows.MAIN)),
    "rarest_pattern": lambda found: -frequency(found.row(rows.PATTERN)),
    "commonest_pattern": lambda found: frequency(found.row(rows.PATTERN)),
    "symmetric": lambda found: symmetric(found, DOWN) | symmetric(found, RIGHT),
}


@kernel
def _kept(grid: Grid, labels: Field, numbers: Numbers, keeps_greatest: bool) -> Grid:
    """The objects that have the greatest number, or all else."""
    result, greatest = np.zeros(grid.shape, np.uint8), numbers[0]
    for number in numbers:
        greatest = max(greatest, number)
    for y in range(grid.shape[0]):
        for x in range(grid.shape[1]):
            if (labels[y, x] >= 0 and numbers[labels[y, x]] == greatest) == keeps_greatest:
                result[y, x] = grid[y, x]
    return result


@operation(cost=0.7, effort=10, overhead=6, accepts={"criterion": one_of(CRITERIA)})
def picked(found: Objects, criterion: Criterion) -> Grid | None:
    """Only the objects that best meet the criterion."""
    return _kept(found.grid, found.labels, CRITERIA[criterion](found), True) if found.count else None


@operation(cost=1.2, effort=10, overhead=6, accepts={"criterion": one_of(CRITERIA)})
def unpicked(found: Objects, criterion: Criterion) -> Grid | None:
    """All but the objects that best meet the criterion."""
    return _kept(found.grid, found.labels, CRITERIA[criterion](found), False) if found.count else None


@operation(cost=0.7, overhead=7, accepts={"criterion": one_of(CRITERIA)})
def picked_box(found: Objects, criterion: Criterion) -> Grid | None:
    """What is in the box of the first object that best meets the criterion."""
    return found.grid[found.box(int(CRITERIA[criterion](found).argmax()))] if found.count else None


@operation(cost=0.5, overhead=6)
def box_of(found: Objects, choice: Choice) -> Grid | None:
    """What is in the box of the first chosen object."""
    return found.grid[found.box(int(choice.argmax()))] if choice.any() else None


@operation(cost=0.5, overhead=11)
def cut_out(found: Objects, choice: Choice) -> Grid | None:
    """The first chosen object, alone in its box."""
    return found.cut_out(int(choice.argmax())) if choice.any() else None


@operation(cost=0.5)
def first_colour(colours: Colours, choice: Choice) -> Colour | None:
    """The colour of the first chosen object."""
    return int(colours[choice.argmax()]) if choice.any() else None


@operation(cost=0.5)
def object_total(found: Objects) -> Count:
    """How many objects there are."""
    return found.count


@operation(cost=0.5)
def how_many(choice: Choice) -> int:
    """How many objects are chosen."""
    return int(choice.sum())


@operation(cost=0.0)
def block(height: int, width: int, colour: Colour) -> Grid | None:
    """A grid of one colour."""
    return (
        np.full((height, width), colour, np.uint8)
        if 0 < min(height, width) <= max(height, width) <= MAX_SIDE
        else None
    )


@operation(cost=1.0)
def diagonal(side: int, colour: Colour) -> Grid | None:
    """A square with its main diagonal in this colour."""
    return np.eye(side, dtype=np.uint8) * np.uint8(colour) if 0 < side <= MAX_SIDE else None


@operation(cost=0.5, effort=90, overhead=10, accepts={"order": rows_of("[a-z.]")})
def tally(count: int, colour: Colour, order: str) -> Grid:
    """So many cells in this colour. `order` is a grid of letters: `a` is coloured first, and a dot never."""
    places = np.array([[ord(letter) - ord("a") for letter in row] for row in order.split(";")])
    return np.where((places >= 0) & (places < count), colour, 0).astype(np.uint8)


@operation(cost=1.0)
def listed(colours: Colours, numbers: Numbers, step: Side) -> Grid | None:
    """A line with a cell for each object, the one with the greatest number first."""
    if not 0 < len(colours) <= MAX_SIDE:
        return None
    line = colours[np.argsort(-numbers, kind="stable")].astype(np.uint8)
    return line[:, np.newaxis] if step.dy else line[np.newaxis]


@operation(cost=1.5, overhead=20)
def bar_chart(colours: Colours, numbers: Numbers) -> Grid | None:
    """A column for each object, as long as its number, the longest first."""
    if not 0 < len(colours) <= MAX_SIDE or not 0 < numbers.max() <= MAX_SIDE:
        return None
    order = np.argsort(-numbers, kind="stable")
    return ((np.arange(numbers.max())[:, np.newaxis] < numbers[order]) * colours[order]).astype(np.uint8)


@operation(cost=1.5, effort=14, overhead=55)
def lined_up(found: Objects, numbers: Numbers, step: Side) -> Grid | None:
    """The objects side by side, the one with the greatest number first."""
    if found.count < 2 or extent(found, step).sum() > MAX_SIDE:
        return None
    patches = [found.cut_out(index) for index in np.argsort(-numbers, kind="stable")]
    patches = patches if step.dy else [patch.T for patch in patches]
    result, top = np.zeros((sum(map(len, patches)), max(patch.shape[1] for patch in patches)), np.uint8), 0
    for patch in patches:
        result[top : top + len(patch), : patch.shape[1]] = patch
        top += len(patch)
    return result if step.dy else result.T


@operation(cost=1.5, overhead=80, accepts={"anchor": one_of(ANCHORS)})
def piled(found: Objects, anchor: Anchor) -> Grid | None:
    """The objects over each other, the smallest on top, lined up by their centres, a corner or a shared colour."""
    if not 1 < found.count <= _MAX_PILED:
        return None
    patches = [found.cut_out(index) for index in np.argsort(-found.row(rows.AREA), kind="stable")]
    shared = int(np.bitwise_and.reduce(found.row(rows.PALETTE))) >> 1
    if anchor == "colour" and not shared:
        return None
    points = np.array([_anchor(patch, anchor, shared.bit_length()) for patch in patches])
    corners = points.max(axis=0) - points
    result = np.zeros((corners + [patch.shape for patch in patches]).max(axis=0), np.uint8)
    for patch, (top, left) in zip(patches, corners, strict=True):
        np.copyto(result[top : top + len(patch), left : left + patch.shape[1]], patch, where=patch != 0)
    return result if max(result.shape) <= MAX_SIDE else None


def _anchor(patch: Grid, anchor: Anchor, colour: Colour) -> tuple[int, int]:
    if anchor == "colour":
        return divmod(int((patch == colour).argmax()), patch.shape[1])
    return (len(patch) // 2, patch.shape[1] // 2) if anchor == "centre" else (0, 0)


@operation(cost=1.5, effort=30, overhead=65)
def arranged(found: Objects) -> Grid | None:
    """The objects pushed together, each keeping its row and column among them."""
    if not 1 < found.count <= MAX_SIDE:
        return None
    height, width = (int((found.row(end) - found.row(end - 2)).max()) for end in (rows.BOTTOM, rows.RIGHT))
    down, across = bands(found, DOWN), bands(found, RIGHT)
    if max(height * (max(down) + 1), width * (max(across) + 1)) > MAX_SIDE:
        return None
    result = np.zeros((height * (max(down) + 1), width * (max(across) + 1)), np.uint8)
    for index, (row, column) in enumerate(zip(down, across, strict=True)):
        patch = found.cut_out(index)
        result[row * height :, column * width :][: len(patch), : patch.shape[1]] = patch
    return result


def bands(found: Objects, side: Side) -> list[int]:
    """Objects that overlap along this side share a band."""
    starts, ends = (found.row(edge + (not side.dy)) for edge in (rows.TOP, rows.BOTTOM))
    numbers, band, reach = [0] * len(starts), -1, 0
    for start, end, index in sorted(zip(starts.tolist(), ends.tolist(), range(len(starts)), strict=True)):
        band += start >= reach
        numbers[index], reach = band, max(reach, end)
    return numbers


@operation(cost=0.0, accepts={"rows_of_digits": rows_of("[0-9]")})
def picture(rows_of_digits: str) -> Grid:
    """A grid written out: `12;30`."""
    return np.array([list(map(int, row)) for row in rows_of_digits.split(";")], np.uint8)


@operation(cost=0.5, accepts={"keys_and_grids": (any_of(Type.NUMBER), any_of(Type.GRID))})
def cases(key: int, *keys_and_grids: Grid) -> Grid | None:
    """The grid that follows this key among the pairs."""
    return dict(zip(keys_and_grids[::2], keys_and_grids[1::2], strict=True)).get(key)  # type: ignore[call-overload]


@operation(cost=0.0)
def of_first(numbers: Numbers) -> int | None:
    """The first object's number."""
    return int(numbers[0]) if len(numbers) else None


@operation(cost=1.5, effort=15, overhead=35)
def as_cells(found: Objects, values: Numbers) -> Grid | None:
    """A cell for each object, in its row and column among them, showing its colour or its number up to 9."""
    if not 1 < found.count <= 4 * MAX_SIDE:
        return None
    down, across = bands(found, DOWN), bands(found, RIGHT)
    result = np.zeros((max(down) + 1, max(across) + 1), np.uint8)
    result[down, across] = np.where(values == CLEAR, 0, values).clip(0, 9)
    return result


@operation(cost=1.5, effort=9, overhead=20)
def richest_window(grid: Grid, height: Height, width: Width) -> Grid | None:
    """The cells of this size that hold most colour."""
    if not (0 < height <= len(grid) and 0 < width <= grid.shape[1]):
        return None
    sums = np.zeros((len(grid) + 1, grid.shape[1] + 1), np.int32)
    sums[1:, 1:] = (grid != 0).cumsum(0).cumsum(1)
    counts = sums[height:, width:] - sums[:-height, width:] - sums[height:, :-width] + sums[:-height, :-width]
    top, left = divmod(int(counts.argmax()), counts.shape[1])
    return grid[top : top + height, left : left + width]
