"""The language's types. An operation's annotations name them, and its kernel's signature follows from them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dsl.grid import Grid as Grid

# A layer is a grid in which some cells are clear: they hold no colour, and what lies under them shows.
CLEAR = 10
Layer = Grid
Mask = NDArray[np.bool_]
# A number for each cell; -1 where there is none.
Field = NDArray[np.int32]
# A set of colours for each cell, as bits.
Palettes = NDArray[np.int32]
# For each object: a number, a colour (or CLEAR), a yes or no.
Numbers = NDArray[np.int32]
Colours = NDArray[np.int32]
Choice = NDArray[np.bool_]
Colour = int
# For each object: another object's index or -1; a row and a column step.
Partners = NDArray[np.int32]
Steps = NDArray[np.int32]
# Whole numbers that a search fills in differently: a small factor, and the outputs' own height and width.
Count = int
Height = int
Width = int


class Step(NamedTuple):
    """A direction, or a move of several cells."""

    dy: int
    dx: int

    def __neg__(self) -> "Step":
        return Step(-self.dy, -self.dx)

    def turned(self, turn: int) -> "Step":
        """Turns 0 to 7 are the symmetries of a square: bit 2 transposes, then bit 1 flips up, bit 0 left."""
        dy, dx = (self.dx, self.dy) if turn & 4 else self
        return Step(-dy if turn & 2 else dy, -dx if turn & 1 else dx)


# Steps that a search fills in differently: any of the eight, one of four, or one for each line or side.
Direction = Step
Straight = Step
Diagonal = Step
Axis = Step
Side = Step

TURNS = range(8)
STRAIGHT = UP, DOWN, LEFT, RIGHT = Step(-1, 0), Step(1, 0), Step(0, -1), Step(0, 1)
DIAGONAL = UP_LEFT, UP_RIGHT, DOWN_LEFT, DOWN_RIGHT = Step(-1, -1), Step(-1, 1), Step(1, -1), Step(1, 1)
DIRECTIONS = (*STRAIGHT, *DIAGONAL)
AXES = (DOWN, RIGHT, DOWN_RIGHT, DOWN_LEFT)
_NAMES = ("up", "down", "left", "right", "up_left", "up_right", "down_left", "down_right")
DIRECTION_NAMES = dict(zip(DIRECTIONS, _NAMES, strict=True))
