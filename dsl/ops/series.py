"""A series of pictures, and the one that would come next."""

from __future__ import annotations

from itertools import product

import numpy as np

from dsl.language.expression import Family
from dsl.language.types import one_of
from dsl.language.values import Grid, Parts
from dsl.ops.colours import by_frequency, dominant
from dsl.ops.geometry import bounding_box

operation = Family("series").operation

WAYS = {"either": (0, 1), "down": (0,), "across": (1,)}
# Fewer pictures than this are no series, and narrower ones are stripes. Chosen by hand, not measured.
_LEAST = 3


@operation(cost=1.5, effort=40, overhead=40, accepts={"way": one_of(WAYS)})
def frames(grid: Grid, way: str) -> Parts | None:
    """The equal parts, down or across, that are most like each other. Neighbours may share a line."""
    options = []
    for axis, shared in product(WAYS[way], (0, 1)):
        lying = grid.T if axis else grid
        length, ground = len(lying) - shared, dominant(grid)
        for period in range(_LEAST, length // _LEAST + 1):
            if not length % period:
                drawn = (lying[period:] != ground) | (lying[:-period] != ground)
                alike = np.count_nonzero(drawn & (lying[period:] == lying[:-period]))
                parts = [lying[start : start + period + shared] for start in range(0, length, period)]
                options.append(
                    (alike / (1 + np.count_nonzero(drawn)), [part.T if axis else part for part in parts])
                )
    return tuple(max(options, key=lambda option: option[0])[1]) if options else None


@operation(cost=2.0, overhead=150)
def next_part(parts: Parts) -> Grid | None:
    """The part after the last two, in which each colour moves, grows or shrinks as it did between those. A last
    part that has lost a colour is taken for the place of the answer."""
    if len(parts) > 2 and set(parts[-2].tobytes()) - set(parts[-1].tobytes()):
        parts = parts[:-1]
    if len(parts) < 2 or parts[-1].shape != parts[-2].shape:
        return None
    before, last = parts[-2:]
    ground, shape = dominant(last), last.shape
    # What stays as it is in every part is scenery, even in a colour that also moves.
    is_fixed = (before == last) & (last == parts[0]) if parts[0].shape == shape else before == last
    result = np.full(shape, ground, np.uint8)
    for colour in sorted({0, *by_frequency(last)} - {ground}, key=lambda each: -last.tobytes().count(each)):
        masks = [(part == colour).view(np.uint8) for part in (before, last)]
        drawn = _continued(*masks)
        if drawn is None:
            drawn = _continued(*(mask & ~is_fixed for mask in masks))
            result[is_fixed & (last == colour)] = colour
        result[(masks[1] if drawn is None else drawn) != 0] = colour
    return result


def _continued(before: Grid, last: Grid) -> Grid | None:
    """The box moves on as far again, and the rows and columns that came or went do so again."""
    old, new = bounding_box(before), bounding_box(last)
    if not old or not new:
        return None
    grown = _grown(before[old], last[new])
    if grown is None:
        return None
    ys, xs = (places + 2 * b.start - a.start for places, a, b in zip(grown.nonzero(), old, new, strict=True))
    inside = (ys >= 0) & (ys < len(last)) & (xs >= 0) & (xs < last.shape[1])
    result = np.zeros_like(last)
    result[ys[inside], xs[inside]] = 1
    return result


def _grown(before: Grid, last: Grid) -> Grid | None:
    for rows, columns in product(*(_splices(a, b) for a, b in zip(before.shape, last.shape, strict=True))):
        if before[rows[0]][:, columns[0]].tobytes() == last[rows[1]][:, columns[1]].tobytes():
            return last[rows[2]][:, columns[2]]
    return None


def _splices(old: int, new: int) -> list[tuple[list[int], list[int], list[int]]]:
    """For each place of the change, from the middle out: the lines of each that agree, and those of the next."""
    short, change = min(old, new), abs(new - old)
    found = []
    for at in sorted(range(short + 1), key=lambda at: abs(2 * at - short)) if change else (0,):
        kept, whole = [*range(at), *range(at + change, short + change)], list(range(short))
        if new >= old:
            found.append((whole, kept, [*range(at + change), *range(at, new)]))
        else:
            found.append((kept, whole, [*range(min(at, max(0, new - change))), *range(at + change, new)]))
    return found
