"""The names that an operation's annotations use, and from which its kernel's signature follows.

Each carries its own name, so that it can be told from the others even where annotations are not kept as text.
"""

from typing import Annotated, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dsl.grid import Grid as Grid

# A layer is a grid in which some cells are clear: they hold no colour, and what lies under them shows.
CLEAR = 10
Layer = Annotated[Grid, "Layer"]
Mask = Annotated[NDArray[np.bool_], "Mask"]
# A number for each cell; -1 where there is none.
Field = Annotated[NDArray[np.int32], "Field"]
# A set of colours for each cell, as bits.
Palettes = Annotated[NDArray[np.int32], "Palettes"]
# For each object: a number, a colour (or CLEAR), a yes or no.
Numbers = Annotated[NDArray[np.int32], "Numbers"]
Colours = Annotated[NDArray[np.int32], "Colours"]
Choice = Annotated[NDArray[np.bool_], "Choice"]
Colour = Annotated[int, "Colour"]
# For each object: another object's index or -1; a row and a column step.
Partners = Annotated[NDArray[np.int32], "Partners"]
Steps = Annotated[NDArray[np.int32], "Steps"]
# Several numbers for each cell, about the walkers that passed it.
Trails = Annotated[NDArray[np.int32], "Trails"]
# Small grids to build a new one from. Their background is see-through.
Parts = Annotated[tuple[Grid, ...], "Parts"]
# Whole numbers that a search fills in differently: a small factor, and the outputs' own height and width.
Count = Annotated[int, "Count"]
Height = Annotated[int, "Height"]
Width = Annotated[int, "Width"]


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
Direction = Annotated[Step, "Direction"]
Straight = Annotated[Step, "Straight"]
Diagonal = Annotated[Step, "Diagonal"]
Axis = Annotated[Step, "Axis"]
Side = Annotated[Step, "Side"]

TURNS = range(8)
UP = Step(-1, 0)
DOWN = Step(1, 0)
LEFT = Step(0, -1)
RIGHT = Step(0, 1)
UP_LEFT = Step(-1, -1)
UP_RIGHT = Step(-1, 1)
DOWN_LEFT = Step(1, -1)
DOWN_RIGHT = Step(1, 1)
STRAIGHT = (UP, DOWN, LEFT, RIGHT)
DIAGONAL = (UP_LEFT, UP_RIGHT, DOWN_LEFT, DOWN_RIGHT)
DIRECTIONS = (*STRAIGHT, *DIAGONAL)
AXES = (DOWN, RIGHT, DOWN_RIGHT, DOWN_LEFT)
DIRECTION_NAMES = {
    UP: "up",
    DOWN: "down",
    LEFT: "left",
    RIGHT: "right",
    UP_LEFT: "up_left",
    UP_RIGHT: "up_right",
    DOWN_LEFT: "down_left",
    DOWN_RIGHT: "down_right",
}
