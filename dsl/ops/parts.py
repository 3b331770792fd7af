"""Parts: a small grid for each object, from which `layouts` and `assembly` build a new grid.

How each part is drawn, which are taken and in what order are separate steps, so that any can go with any other.
"""

from __future__ import annotations

import numpy as np

from dsl.grid import MAX_SIDE
from dsl.language.expression import Family
from dsl.language.types import MAX_PARTS, Domain, Type, between, one_of
from dsl.language.values import CLEAR, Choice, Colours, Grid, Numbers, Parts
from dsl.ops.colours import keep
from dsl.perception import objects as rows
from dsl.perception.objects import Objects

operation = Family("parts").operation

CUTS = ("alone", "box")
_NUMBER_OR_EACH = Domain((Type.NUMBERS, Type.NUMBER), "a number, or one for each object")


@operation(cost=0.0, overhead=25, accepts={"cut": one_of(CUTS)})
def parts_of(found: Objects, cut: str) -> Parts | None:
    """Each object `alone`, or with all else that is in its `box`."""
    if not 0 < found.count <= MAX_PARTS:
        return None
    return tuple(found.patches(found.grid) if cut == "box" else map(found.cut_out, range(found.count)))


@operation(cost=0.0, overhead=25, accepts={"heights": _NUMBER_OR_EACH, "widths": _NUMBER_OR_EACH})
def blocks(colours: Colours, heights: Numbers, widths: Numbers) -> Parts | None:
    """A rectangle of one colour for each object: a cell, a bar or a square. A side is from 1 to 30."""
    if not 0 < len(colours) <= MAX_PARTS:
        return None
    sides = (np.broadcast_to(side, len(colours)).clip(1, MAX_SIDE).tolist() for side in (heights, widths))
    return tuple(np.full(shape, ink, np.uint8) for ink, *shape in zip(_inks(colours), *sides, strict=True))


@operation(cost=0.5, overhead=25)
def dyed(parts: Parts, colours: Colours) -> Parts | None:
    """Each part's coloured cells in its own one of these colours."""
    if len(parts) != len(colours):
        return None
    return tuple((part != 0) * np.uint8(ink) for part, ink in zip(parts, _inks(colours), strict=True))


def _inks(colours: Colours) -> list[int]:
    return [colour if 0 <= colour < CLEAR else 0 for colour in colours.tolist()]


@operation(cost=0.3, overhead=8)
def ordered(parts: Parts, numbers: Numbers, *choices: Choice) -> Parts | None:
    """The parts that every choice holds for, the one with the least number first."""
    if any(len(values) != len(parts) for values in (numbers, *choices)):
        return None
    order = np.argsort(numbers, kind="stable").tolist()
    return tuple(parts[index] for index in order if all(choice[index] for choice in choices)) or None


@operation(cost=0.3, effort=5, overhead=10)
def erased(found: Objects, choice: Choice) -> Grid:
    """The grid without the chosen objects."""
    return keep(found.grid, np.append(~choice, True).take(found.labels))


@operation(cost=0.5, overhead=25, accepts={"down": between(1, MAX_SIDE), "across": between(1, MAX_SIDE)})
def equal_parts(grid: Grid, down: int, across: int) -> Objects | None:
    """So many equal parts down and across, as objects. Lines may lie between them."""
    numbers = []
    for length, count in zip(grid.shape, (down, across), strict=True):
        gap = int(length % count > 0)
        size, spare = divmod(length + gap, count)
        if spare or size <= gap:
            return None
        places = np.arange(length, dtype=np.int32)
        numbers.append(np.where(places % size < size - gap, places // size, -down * across))
    return Objects(grid, np.maximum(numbers[0][:, np.newaxis] * across + numbers[1], -1))


@operation(cost=0.3, accepts={"values": _NUMBER_OR_EACH, "others": _NUMBER_OR_EACH})
def if_else(choice: Choice, values: Numbers, others: Numbers) -> Numbers:
    """The first value for the chosen objects, and the second for the rest."""
    return np.where(choice, values, others).astype(np.int32)


@operation(cost=0.7, overhead=8)
def earlier_alike(numbers: Numbers) -> Numbers:
    """How many objects before this one have the same value: 0 for the first of each kind."""
    return np.tril(numbers[:, np.newaxis] == numbers, -1).sum(axis=1, dtype=np.int32)


@operation(cost=1.5, effort=20, overhead=90)
def depth(found: Objects) -> Numbers | None:
    """How many layers of objects lie over each. One lies over another if it cuts its outline, or is in it."""
    if not 0 < found.count <= MAX_PARTS:
        return None
    cuts, inside = np.zeros((2, found.count, found.count + 1), np.int32)
    for index, patch in enumerate(found.patches(found.labels + 1)):  # type: ignore[arg-type]
        inside[index] = np.bincount(patch[1:-1, 1:-1].ravel(), minlength=found.count + 1)
        cuts[index] = np.bincount(patch.ravel(), minlength=found.count + 1) - inside[index]
    # What is within a hollow object is not on it.
    is_filled = inside.diagonal(1) > 0
    covers = cuts[:, 1:] + found.row(rows.SIZE) * (inside[:, 1:] == found.row(rows.SIZE)) * is_filled[:, np.newaxis]
    is_under, depths = covers > covers.T, np.zeros(found.count, np.int32)
    for _ in range(min(found.count - 1, CLEAR)):
        depths = (is_under * (depths + 1)).max(axis=1)
    return depths
