"""The language's types, and the values that a parameter accepts.

Annotations have more names than there are types: a `Colour` and a `Height` are both numbers, and differ in the
range that they allow and in how a search fills them in. `DOMAINS` gives the meaning of each name.
"""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass
from enum import Enum
from functools import partial
from typing import Any

import numpy as np

from dsl.grid import MAX_SIDE
from dsl.language.values import CLEAR, Partners, Step

# A grid on the way may be larger than ARC's, as when a mosaic is then cropped. Some kernels' time grows with the
# fifth power of the side, so twice is as far as it goes. Chosen by hand, not measured.
MAX_WORKING_SIDE = 2 * MAX_SIDE
# Kernels keep numbers in 32 bits.
_MAX_NUMBER = 2**31 - 1
# Operations take parts one by one, in Python. This allows a table of ten by ten. Chosen by hand, not measured.
MAX_PARTS = 100


class Type(Enum):
    GRID = "a grid"
    FIELD = "a number for each cell"
    MASK = "a test of each cell"
    OBJECTS = "objects"
    NUMBERS = "a number for each object"
    CHOICE = "a test of each object"
    STEPS = "a step for each object"
    MARKS = "marks"
    PARTS = "parts"
    SIGHT = "what `look` gives"
    SURROUNDINGS = "what `around` gives"
    NEAREST = "what `nearest` gives"
    TRAILS = "what `walk` gives"
    NUMBER = "a number"
    STEP = "a direction"
    TEXT = "text"


FOR_EACH_CELL = (Type.GRID, Type.FIELD, Type.MASK)
FOR_EACH_OBJECT = (Type.NUMBERS, Type.CHOICE, Type.STEPS)
# For each type that is an array: its dimensions and its elements.
_ARRAYS = {
    Type.GRID: (2, np.uint8),
    Type.FIELD: (2, np.int32),
    Type.MASK: (2, np.bool_),
    Type.NUMBERS: (1, np.int32),
    Type.CHOICE: (1, np.bool_),
    Type.STEPS: (2, np.int32),
    Type.SIGHT: (3, np.int32),
    Type.SURROUNDINGS: (3, np.int32),
    Type.NEAREST: (3, np.int32),
    Type.TRAILS: (3, np.int32),
}
LITERAL_TYPES: dict[type, Type] = {int: Type.NUMBER, Step: Type.STEP, str: Type.TEXT}
_CELL_VALUES = bytes(range(CLEAR + 1))


def bounds_test(kind: Type) -> Callable[[Any], bool]:
    """The test of whether kernels may be given a value of this type. A value of another type is a `TypeError`."""
    if kind in (Type.OBJECTS, Type.MARKS):
        grid_test = bounds_test(Type.GRID)
        return lambda value: grid_test(value.grid)
    if kind is Type.PARTS:
        return lambda parts: 0 < len(parts) <= MAX_PARTS and all(map(bounds_test(Type.GRID), parts))
    if kind not in _ARRAYS:
        return partial(_is_small_literal, kind)
    dimensions, element = _ARRAYS[kind]
    dtype, has_cells = np.dtype(element), kind in FOR_EACH_CELL
    has_colours, has_steps = kind is Type.GRID, kind is Type.STEPS

    def test(value: Any) -> bool:
        if not (isinstance(value, np.ndarray) and value.ndim == dimensions and value.dtype == dtype):
            raise TypeError(f"{kind.value} is a {dimensions}-dimensional array of {dtype}")
        if has_cells:
            height, width = value.shape
            fits = 0 < height <= MAX_WORKING_SIDE and 0 < width <= MAX_WORKING_SIDE
            return fits and not (has_colours and value.tobytes().translate(None, _CELL_VALUES))
        return not has_steps or value.shape[1] == 2

    return test


def _is_small_literal(kind: Type, value: Any) -> bool:
    if LITERAL_TYPES.get(type(value)) is not kind:
        raise TypeError(f"{type(value).__name__} is not {kind.value}")
    if isinstance(value, Step):
        return max(map(abs, value)) <= MAX_WORKING_SIDE
    return isinstance(value, str) or bool(abs(value) <= _MAX_NUMBER)


@dataclass(frozen=True)
class Domain:
    """What a parameter accepts: values of these types, and with `allows` only some of them."""

    types: tuple[Type, ...]
    description: str
    allows: Callable[[Any], bool] | None = None


def any_of(kind: Type) -> Domain:
    return Domain((kind,), kind.value)


def between(least: int, most: int = _MAX_NUMBER) -> Domain:
    return Domain((Type.NUMBER,), f"a number from {least} to {most}", lambda number: least <= number <= most)


def one_of(choices: Collection[str]) -> Domain:
    return Domain((Type.TEXT,), f"one of {', '.join(map(repr, choices))}", frozenset(choices).__contains__)


def matching(pattern: str) -> Domain:
    return Domain((Type.TEXT,), f"text of the form {pattern}", lambda text: bool(re.fullmatch(pattern, text)))


def rows_of(letters: str) -> Domain:
    """A picture in text, no larger than a grid. `letters` is a class of characters, as in a regular expression."""

    def allows(text: str) -> bool:
        rows = text.split(";")
        is_rectangle = len(rows) <= MAX_SIDE and len(set(map(len, rows))) == 1
        return is_rectangle and all(re.fullmatch(f"{letters}{{1,{MAX_SIDE}}}", row) for row in rows)

    return Domain((Type.TEXT,), f"up to {MAX_SIDE} equal rows of {letters}, joined by ';'", allows)


def or_colour(kind: Type) -> Domain:
    """For a parameter that takes one colour for all, too."""
    description = f"{kind.value} or {COLOUR.description}"
    return Domain((kind, Type.NUMBER), description, lambda value: type(value) is not int or 0 <= value <= CLEAR)


def _are_partners(partners: Partners) -> bool:
    return bool(((partners >= -1) & (partners < len(partners))).all())


COLOUR = Domain((Type.NUMBER,), f"a colour from 0 to 9 ({CLEAR} is clear)", lambda colour: 0 <= colour <= CLEAR)
# Numbers that sort the cells into classes, for each of which a kernel keeps a slot. -1 is no class.
CLASSES = Domain(
    (Type.FIELD,), Type.FIELD.value, lambda field: bool(field.min() >= -1 and field.max() <= MAX_WORKING_SIDE**2)
)
MARGIN = between(-MAX_SIDE, MAX_SIDE)
_DIRECTION = Domain((Type.STEP,), "a direction other than (0, 0)", any)

DOMAINS = {
    **dict.fromkeys(("Grid", "Layer"), any_of(Type.GRID)),
    **dict.fromkeys(("Field", "Palettes"), any_of(Type.FIELD)),
    **dict.fromkeys(("Numbers", "Colours"), any_of(Type.NUMBERS)),
    **dict.fromkeys(("int", "Count", "Height", "Width", "Quarters"), any_of(Type.NUMBER)),
    **dict.fromkeys(("Direction", "Straight", "Diagonal", "Axis", "Side"), _DIRECTION),
    # A form takes expressions that give grids, and gives a grid for each of the batch's inputs.
    **dict.fromkeys(("Expression", "Values"), any_of(Type.GRID)),
    "Mask": any_of(Type.MASK),
    "Objects": any_of(Type.OBJECTS),
    "Partners": Domain((Type.NUMBERS,), "a partner for each object", _are_partners),
    "Choice": any_of(Type.CHOICE),
    "Steps": any_of(Type.STEPS),
    "Marks": any_of(Type.MARKS),
    **dict.fromkeys(("Parts", "PartsOfEach"), any_of(Type.PARTS)),
    "Sight": any_of(Type.SIGHT),
    "Surroundings": any_of(Type.SURROUNDINGS),
    "Nearest": any_of(Type.NEAREST),
    "Trails": any_of(Type.TRAILS),
    "Colour": COLOUR,
    "Step": any_of(Type.STEP),
    "str": any_of(Type.TEXT),
}
