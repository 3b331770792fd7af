"""Masks made from masks: rays, floods, outlines and boxes.

A `step` and a `fan` name a set of directions. The fan is the step `alone`, with its `opposite`, the two
directions at right angles (`across`), the two beside it (`fork`), those and itself (`wide`), those at right angles
and itself (`tee`), its four quarter turns (`cross`), or all eight (`ring`).
"""

from __future__ import annotations

import numpy as np

from dsl import bitboards
from dsl.kernels import kernel
from dsl.language.expression import Family
from dsl.language.types import one_of
from dsl.language.values import CLEAR, Choice, Colour, Direction, Grid, Mask, Step
from dsl.perception.objects import Objects

operation = Family("masks").operation

# The directions of each fan of `up`.
FANS = {
    "alone": 0x01,
    "opposite": 0x11,
    "across": 0x44,
    "fork": 0x82,
    "wide": 0x83,
    "tee": 0x45,
    "cross": bitboards.CROSS,
    "ring": bitboards.RING,
}
CLOCKWISE = tuple(map(Step, bitboards.DY, bitboards.DX))
_FAN = {"fan": one_of(FANS)}


def directions_of(step: Step, fan: str) -> int:
    eighths = CLOCKWISE.index(Step((step.dy > 0) - (step.dy < 0), (step.dx > 0) - (step.dx < 0)))
    return FANS[fan] * 0x101 << eighths >> 8 & 0xFF


def _made(code: int, mask: Mask, other: Mask, step: Step = CLOCKWISE[0], fan: str = "alone") -> Mask | None:
    return _through_boards(code, directions_of(step, fan), mask, other) if mask.shape == other.shape else None


@kernel
def _through_boards(code: int, directions: int, mask: Mask, other: Mask) -> Mask:
    height, width = mask.shape
    boards, spare = np.zeros((3, height), np.int64), np.zeros(2 * height, np.int64)
    for y in range(height):
        for x in range(width):
            boards[0, y] |= np.int64(mask[y, x]) << x
            boards[1, y] |= np.int64(other[y, x]) << x
    bitboards.apply(code, directions, boards[0], boards[1], width, boards[2], spare)
    result = np.empty((height, width), np.bool_)
    for y in range(height):
        for x in range(width):
            result[y, x] = boards[2, y] >> x & 1
    return result


@operation(cost=0.3)
def all_cells(grid: Grid) -> Mask:
    """Every cell of the grid."""
    return np.ones(grid.shape, np.bool_)


@operation(cost=0.5, overhead=7)
def cells_of(found: Objects, choice: Choice) -> Mask:
    """The cells of the chosen objects."""
    return np.asarray(np.append(choice, False)[found.labels])


@operation(cost=0.5)
def this_object(grid: Grid) -> Mask | None:
    """Within `each_object`, the cells of the object whose turn it is."""
    return None


@operation(cost=0.5, overhead=9, accepts={"rank": one_of(("commonest", "rarest"))})
def colour_under(grid: Grid, mask: Mask, rank: str) -> Colour | None:
    """The commonest or the rarest colour of the mask's cells. It is clear if there is a tie."""
    if grid.shape != mask.shape:
        return None
    counts = np.bincount(grid[mask]).tolist()
    count = (max if rank == "commonest" else min)(filter(None, counts), default=0)
    return counts.index(count) if counts.count(count) == 1 else CLEAR


@operation(cost=0.7, overhead=6)
def minus(mask: Mask, other: Mask) -> Mask | None:
    """The first mask's cells that are not in the other."""
    return _made(bitboards.MINUS, mask, other)


@operation(cost=1.2, overhead=6)
def union(mask: Mask, other: Mask) -> Mask | None:
    """The cells of either."""
    return _made(bitboards.UNION, mask, other)


@operation(cost=0.8, overhead=6, accepts=_FAN)
def flooded(mask: Mask, free: Mask, step: Direction, fan: str) -> Mask | None:
    """The free cells that the mask reaches, by any steps in these directions through free cells."""
    return _made(bitboards.FLOOD, mask, free, step, fan)


@operation(cost=1.0, overhead=6)
def bounding_box(mask: Mask) -> Mask | None:
    """The box around all its cells."""
    return _made(bitboards.BOX, mask, mask)


@operation(cost=1.2, overhead=6)
def bounding_boxes(mask: Mask) -> Mask | None:
    """The box around each connected part, merged where boxes touch."""
    return _made(bitboards.BOXES, mask, mask)


@operation(cost=1.0, overhead=6)
def holes_in(mask: Mask) -> Mask | None:
    """The cells that it cuts off from the grid's edge."""
    return _made(bitboards.HOLES, mask, mask)


@operation(cost=1.3, overhead=6)
def corner_cells(mask: Mask) -> Mask | None:
    """Its cells that have just one neighbour in their row and one in their column."""
    return _made(bitboards.CORNERS, mask, mask)


@operation(cost=1.3, overhead=6)
def thick_cells(mask: Mask) -> Mask | None:
    """Its cells that are in a square of four."""
    return _made(bitboards.SQUARES, mask, mask)


@operation(cost=1.2, overhead=6)
def lone_cells(mask: Mask) -> Mask | None:
    """Its cells that touch no other."""
    return _made(bitboards.ALONE, mask, mask)


@operation(cost=1.3, overhead=6)
def end_cells(mask: Mask) -> Mask | None:
    """Its cells that have just one side neighbour."""
    return _made(bitboards.TIPS, mask, mask)


@operation(cost=0.4, overhead=6, accepts=_FAN)
def next_cells(mask: Mask, step: Direction, fan: str) -> Mask | None:
    """The cells one step from it."""
    return _made(bitboards.NEXT, mask, mask, step, fan)


@operation(cost=0.4, overhead=6, accepts=_FAN)
def dilated(mask: Mask, step: Direction, fan: str) -> Mask | None:
    """The mask and the cells one step from it."""
    return _made(bitboards.DILATE, mask, mask, step, fan)


@operation(cost=0.7, overhead=6, accepts=_FAN)
def eroded(mask: Mask, step: Direction, fan: str) -> Mask | None:
    """Its cells from which each of these steps stays in it."""
    return _made(bitboards.ERODE, mask, mask, step, fan)


@operation(cost=0.7, overhead=6, accepts=_FAN)
def rim(mask: Mask, step: Direction, fan: str) -> Mask | None:
    """Its cells from which one of these steps leaves it."""
    return _made(bitboards.RIM, mask, mask, step, fan)


@operation(cost=0.7, overhead=6, accepts=_FAN)
def adjoining(mask: Mask, other: Mask, step: Direction, fan: str) -> Mask | None:
    """Its cells from which one of these steps reaches the other mask."""
    return _made(bitboards.ADJOIN, mask, other, step, fan)


@operation(cost=0.1, overhead=6, accepts=_FAN)
def ray_cells(mask: Mask, free: Mask, step: Direction, fan: str) -> Mask | None:
    """The rays from each of its cells, as far as they stay on free cells."""
    return _made(bitboards.RAYS, mask, free, step, fan)


@operation(cost=1.0, overhead=6, accepts=_FAN)
def ray_ends(mask: Mask, free: Mask, step: Direction, fan: str) -> Mask | None:
    """The last cell of each such ray."""
    return _made(bitboards.ENDS, mask, free, step, fan)


@operation(cost=1.0, overhead=6, accepts=_FAN)
def ray_hits(mask: Mask, free: Mask, step: Direction, fan: str) -> Mask | None:
    """The cell that stops each such ray, unless it is the mask's own."""
    return _made(bitboards.HITS, mask, free, step, fan)


@operation(cost=0.8, overhead=6, accepts=_FAN)
def rays_away(mask: Mask, other: Mask, step: Direction, fan: str) -> Mask | None:
    """The rays to the edge from its cells that have a cell of the other mask just behind them."""
    return _made(bitboards.AWAY, mask, other, step, fan)


@operation(cost=0.4, overhead=6, accepts=_FAN)
def cells_between(mask: Mask, other: Mask, step: Direction, fan: str) -> Mask | None:
    """The cells with the mask somewhere behind them, and the other somewhere ahead."""
    return _made(bitboards.BETWEEN, mask, other, step, fan)


@operation(cost=1.5, overhead=6, accepts=_FAN)
def dashes(mask: Mask, step: Direction, fan: str) -> Mask | None:
    """Every second cell of the rays from it."""
    return _made(bitboards.DASHES, mask, mask, step, fan)


@operation(cost=0.8, overhead=6, accepts=_FAN)
def farthest_cells(mask: Mask, step: Direction, fan: str) -> Mask | None:
    """Its cells on that side or corner of its box."""
    return _made(bitboards.FARTHEST, mask, mask, step, fan)


@operation(cost=1.0, overhead=6, accepts=_FAN)
def middle_cells(mask: Mask, step: Direction, fan: str) -> Mask | None:
    """The middle one or two cells of each of its runs."""
    return _made(bitboards.MIDDLES, mask, mask, step, fan)


@operation(cost=1.2, overhead=6, accepts=_FAN)
def mirrored_in(mask: Mask, other: Mask, step: Direction, fan: str) -> Mask | None:
    """Its mirror image in the middle of the other's box. A diagonal step mirrors it both ways."""
    return _made(bitboards.MIRROR, mask, other, step, fan)


@operation(cost=1.2, overhead=6, accepts=_FAN)
def folded_out(mask: Mask, step: Direction, fan: str) -> Mask | None:
    """Its mirror image beyond that side or corner of its box."""
    return _made(bitboards.FOLD, mask, mask, step, fan)
