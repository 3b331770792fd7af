"""A fixed grid as a part of a program."""

from dsl.grid import Grid
from dsl.language.expression import Expression, call
from dsl.ops.selection import picture


def picture_of(grid: Grid) -> Expression:
    return call(picture, ";".join("".join(map(str, row)) for row in grid.tolist()))
