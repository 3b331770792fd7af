"""Tests, and painting by them. A test works alike on a value for each cell or for each object."""

from __future__ import annotations

from functools import reduce

import numpy as np

from dsl.language.expression import Family
from dsl.language.types import Type, between, or_colour
from dsl.language.values import CLEAR, Colour, Field, Grid, Layer, Mask, Palettes

operation = Family("logic").operation


@operation(cost=0.5, elementwise=("values", "other"))
def equal(values: Field, other: Field) -> Mask:
    """Where two values are the same."""
    return np.equal(values, other)


@operation(cost=0.5, elementwise=("values",))
def at_least(values: Field, limit: int) -> Mask:
    """Where a number reaches the limit."""
    return values >= limit


@operation(cost=0.5, elementwise=("values",))
def at_most(values: Field, limit: int) -> Mask:
    """Where there is a number, and it is within the limit."""
    return (values >= 0) & (values <= limit)


@operation(cost=0.5, overhead=6, elementwise=("palettes", "colour"))
def has(palettes: Palettes, colour: Colour) -> Mask:
    """Where a set of colours holds this one."""
    return (palettes >> colour) & 1 == 1


@operation(cost=0.3, elementwise=("layer",))
def coloured(layer: Layer) -> Mask:
    """Where there is a colour, and it is not the background."""
    return np.logical_and(layer != 0, layer != CLEAR)


@operation(cost=0.3, elementwise=("mask",))
def no(mask: Mask) -> Mask:
    """The opposite."""
    return np.logical_not(mask)


@operation(cost=0.0, elementwise=("masks",))
def every(*masks: Mask) -> Mask:
    """Where all hold."""
    return reduce(np.logical_and, masks)


@operation(cost=1.0, accepts={"divisor": between(1)}, elementwise=("values",))
def remainder(values: Field, divisor: int) -> Field:
    """Each number modulo the divisor."""
    return np.where(values < 0, values, values % divisor)


@operation(cost=0.5, elementwise=("number",))
def linear(number: int, factor: int, offset: int) -> int:
    """The number times the factor, plus the offset."""
    return number * factor + offset


@operation(cost=0.5, accepts={"divisor": between(1)}, elementwise=("number",))
def quotient(number: int, divisor: int) -> int:
    """The number divided, and rounded down."""
    return number // divisor


@operation(cost=0.5, accepts={"layer": or_colour(Type.GRID)})
def where(mask: Mask, layer: Layer) -> Layer:
    """A layer or a colour, clear outside the mask."""
    return np.where(mask, layer, CLEAR).astype(np.uint8)


@operation(cost=0.0, overhead=12)
def stack(*layers: Layer) -> Layer | None:
    """Layers from the top down: each cell shows the first that is not clear there."""
    if any(layer.shape != layers[0].shape for layer in layers):
        return None
    return reduce(lambda upper, lower: np.where(upper == CLEAR, lower, upper), layers)


@operation(cost=0.0)
def filled(grid: Grid, colour: Colour) -> Layer:
    """One colour, in the shape of the grid."""
    return np.full(grid.shape, colour, np.uint8)
