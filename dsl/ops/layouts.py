"""Parts laid out by a plan: in a row, in a table, or over each other."""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import accumulate

import numpy as np

from dsl.grid import MAX_SIDE
from dsl.language.expression import Family
from dsl.language.types import MARGIN, Type, any_of, between, one_of
from dsl.language.values import (
    CLEAR,
    Colour,
    Grid,
    Layer,
    Numbers,
    Parts,
    Side,
    Step,
    Steps,
)

operation = Family("layouts").operation

ALIGNMENTS = ("start", "end", "centre")
RULES = ("first", "commonest", "rarest", "agreed", "single")


def pasted(parts: Sequence[Grid], corners: Sequence[Sequence[int]]) -> Grid | None:
    """The least grid that holds each part with its top left at its corner. Earlier parts are on top."""
    top, left = map(min, zip(*corners, strict=True))
    placed = [(part, y - top, x - left) for part, (y, x) in zip(parts, corners, strict=True)]
    shape = max(y + len(part) for part, y, _ in placed), max(x + part.shape[1] for part, _, x in placed)
    if max(shape) > MAX_SIDE:
        return None
    result = np.zeros(shape, np.uint8)
    for part, y, x in reversed(placed):
        np.copyto(result[y : y + len(part), x : x + part.shape[1]], part, where=part != 0)
    return result


def indent(spare: int, alignment: str) -> int:
    return 0 if alignment == "start" else spare if alignment == "end" else spare // 2


@operation(cost=0.0, overhead=35, accepts={"alignment": one_of(ALIGNMENTS), "gap": MARGIN})
def in_row(parts: Parts, step: Side, alignment: str, gap: int) -> Grid | None:
    """The parts one after another, down or across, with so many cells between them."""
    lying = parts if step.dy else [part.T for part in parts]
    width = max(part.shape[1] for part in lying)
    tops = accumulate((len(part) + gap for part in lying), initial=0)
    lefts = [indent(width - part.shape[1], alignment) for part in lying]
    result = pasted(lying, list(zip(tops, lefts, strict=False)))
    return result if result is None or step.dy else result.T


@operation(cost=0.0, overhead=16, accepts={"length": between(0, MAX_SIDE)})
def wrapped(numbers: Numbers, within: Numbers, step: Side, length: int) -> Steps | None:
    """Places in lines that run this way, of this length or with 0 in a square. Least first, the numbers say which
    line, and the others where in it."""
    if len(numbers) != len(within) or not len(numbers):
        return None
    length = length or math.isqrt(len(numbers) - 1) + 1
    lines = numbers.argsort(kind="stable").argsort() // length
    return np.array([lines, np.lexsort((within, lines)).argsort() % length][:: -1 if step.dy else 1], np.int32).T


@operation(cost=0.5, overhead=70, accepts={"gap": MARGIN})
def in_table(parts: Parts, places: Steps, gap: int) -> Grid | None:
    """Each part in the row and the column that its place gives. A small part keeps to the table's outside."""
    if len(parts) != len(places):
        return None
    starts = [_starts(places[:, axis].tolist(), [part.shape[axis] for part in parts], gap) for axis in (0, 1)]
    return pasted(parts, list(zip(*starts, strict=True)))


def _starts(lines: list[int], lengths: list[int], gap: int) -> list[int]:
    sizes = dict(sorted(zip(lines, lengths, strict=True)))
    starts = dict(zip(sizes, accumulate((size + gap for size in sizes.values()), initial=0), strict=False))
    alignments = {max(lines): "end", min(lines): "start"}
    return [
        starts[line] + indent(sizes[line] - length, alignments.get(line, "centre"))
        for line, length in zip(lines, lengths, strict=True)
    ]


@operation(cost=0.5, effort=20, overhead=50, accepts={"step": any_of(Type.STEP), "rule": one_of(RULES)})
def overlaid(parts: Parts, step: Step, rule: str, ground: Colour) -> Grid:
    """The parts over each other, pushed this way or centred, with the ground colour see-through. The rule picks
    a cell's colour: the `first`, the `commonest` or `rarest`, one `agreed` by all, or that of a `single` part."""
    shape = max(map(len, parts)), max(part.shape[1] for part in parts)
    layers = np.full((len(parts), *shape), ground, np.uint8)
    for layer, part in zip(layers, parts, strict=True):
        top, left = map(pushed, shape, part.shape, step)
        layer[top : top + len(part), left : left + part.shape[1]] = part
    if ground:
        layers[layers == 0] = ground
    shown = layers != ground
    if rule == "commonest" or rule == "rarest":
        votes = np.stack([(layers == layer).sum(axis=0) for layer in layers])
        shown = votes if rule == "commonest" else -2 * votes + shown
    result = np.take_along_axis(layers, shown.argmax(axis=0)[np.newaxis], 0)[0]
    if rule == "agreed" or rule == "single":
        result[(layers != result).any(axis=0) if rule == "agreed" else shown.sum(axis=0) > 1] = ground
    return result


@operation(cost=0.0, overhead=9, accepts={"step": any_of(Type.STEP)})
def laid(part: Grid, canvas: Grid, step: Step, down: int, across: int) -> Layer | None:
    """The part on a clear canvas: pushed this way or centred, and then so many rows and columns back."""
    top, left = map(pushed, canvas.shape, part.shape, step, (down, across))
    if not (0 <= top <= len(canvas) - len(part) and 0 <= left <= canvas.shape[1] - part.shape[1]):
        return None
    result = np.full(canvas.shape, CLEAR, np.uint8)
    result[top : top + len(part), left : left + part.shape[1]] = part
    return result


def pushed(whole: int, side: int, way: int, back: int = 0) -> int:
    """Where a part starts, along one side."""
    return whole - side - back if way > 0 else back if way else (whole - side) // 2 + back
