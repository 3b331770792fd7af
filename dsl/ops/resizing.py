"""Making grids larger by repeating them, and smaller by dropping what repeats."""

from __future__ import annotations

import numpy as np

from dsl.grid import MAX_SIDE
from dsl.kernels import kernel
from dsl.language.expression import Family
from dsl.language.types import MARGIN, rows_of
from dsl.language.values import CLEAR, Count, Diagonal, Grid, Height, Layer, Side, Straight, Width
from dsl.ops.geometry import flip, turn_grid

operation = Family("resizing").operation


def _fits(height: int, width: int) -> bool:
    return 0 < height <= MAX_SIDE and 0 < width <= MAX_SIDE


@operation(cost=0.5)
def scale(grid: Grid, factor: Count) -> Grid | None:
    """Each cell as a square of this side."""
    return stretch(grid, factor, factor)


@operation(cost=1.5)
def stretch(grid: Grid, down: int, across: int) -> Grid | None:
    """Each cell as a block of this height and width."""
    return grid.repeat(down, 0).repeat(across, 1) if _fits(len(grid) * down, grid.shape[1] * across) else None


@operation(cost=0.5, effort=10)
def stretch_to(grid: Grid, height: Height, width: Width) -> Grid | None:
    """Stretched to this size, which its own must divide."""
    (down, spare_rows), (across, spare_columns) = divmod(height, len(grid)), divmod(width, grid.shape[1])
    return None if spare_rows or spare_columns else stretch(grid, down, across)


@operation(cost=1.0)
def tile(grid: Grid, down: int, across: int) -> Grid | None:
    """This many copies down and across."""
    return tile_to(grid, len(grid) * down, grid.shape[1] * across)


@operation(cost=0.5)
def tile_to(grid: Grid, height: Height, width: Width) -> Grid | None:
    """Repeated from the top left corner to this size."""
    if not _fits(height, width):
        return None
    return grid.take(np.arange(height), 0, mode="wrap").take(np.arange(width), 1, mode="wrap")


@operation(cost=1.0, overhead=12, accepts={"layout": rows_of("[0-7.]")})
def mosaic(grid: Grid, layout: str) -> Grid | None:
    """Copies in rows, each turned by its digit or blank for a dot: `01;23` mirrors both ways."""
    rows = [[0 * grid if turn == "." else turn_grid(grid, int(turn)) for turn in row] for row in layout.split(";")]
    if len({block.shape for row in rows for block in row}) > 1:
        return None
    return np.concatenate([np.concatenate(row, 1) for row in rows])


@operation(cost=0.7)
def unfold(grid: Grid, step: Straight) -> Grid | None:
    """With its mirror image on this side."""
    first, second = (grid, flip(grid, step))[:: step.dy + step.dx]
    return join(first, second, step)


@operation(cost=1.5, overhead=6)
def unfold_on_edge(grid: Grid, step: Straight) -> Grid | None:
    """With its mirror image on this side, the two sharing that edge."""
    first, second = (grid, flip(grid, step))[:: step.dy + step.dx]
    return join(first, second[abs(step.dy) :, abs(step.dx) :], step)


@operation(cost=1.0)
def join(grid: Grid, other: Grid, step: Side) -> Grid | None:
    """The other grid below this one, or to its right."""
    axis = int(not step.dy)
    if grid.shape[1 - axis] != other.shape[1 - axis] or grid.shape[axis] + other.shape[axis] > MAX_SIDE:
        return None
    return np.concatenate((grid, other), axis)


@operation(cost=1.0, overhead=6)
def fractal(grid: Grid, motif: Grid) -> Grid | None:
    """A copy of the motif for each coloured cell."""
    height, width = len(grid) * len(motif), grid.shape[1] * motif.shape[1]
    if not _fits(height, width):
        return None
    return ((grid != 0)[:, None, :, None] * motif[None, :, None, :]).reshape(height, width)


@operation(cost=1.5)
def pad(grid: Grid) -> Grid | None:
    """With a blank border."""
    if not _fits(len(grid) + 2, grid.shape[1] + 2):
        return None
    result = np.zeros((len(grid) + 2, grid.shape[1] + 2), np.uint8)
    result[1:-1, 1:-1] = grid
    return result


@operation(cost=0.5)
def pad_to(grid: Grid, step: Diagonal, height: Height, width: Width) -> Grid | None:
    """In this corner of a blank grid of this size."""
    if height < len(grid) or width < grid.shape[1] or not _fits(height, width):
        return None
    result = np.zeros((height, width), np.uint8)
    result[:: -step.dy, :: -step.dx][: len(grid), : grid.shape[1]] = grid[:: -step.dy, :: -step.dx]
    return result


@operation(cost=1.0)
def squeeze(grid: Grid) -> Grid:
    """Without any row or column that repeats the one before it."""
    return _distinct_rows(_distinct_rows(grid, 1).T, 1).T


@operation(cost=2.0, effort=10)
def distinct(grid: Grid) -> Grid:
    """Without any row or column that repeats an earlier one."""
    return _distinct_rows(_distinct_rows(grid, MAX_SIDE).T, MAX_SIDE).T


@kernel
def _distinct_rows(grid: Grid, memory: int) -> Grid:
    result, count = np.empty(grid.shape, np.uint8), 0
    for y in range(len(grid)):
        repeated = False
        for earlier in range(max(0, y - memory), y):
            x = 0
            while x < grid.shape[1] and grid[y, x] == grid[earlier, x]:
                x += 1
            repeated |= x == grid.shape[1]
        for x in range(grid.shape[1]):
            result[count, x] = grid[y, x]
        count += not repeated
    return result[:count]


@operation(cost=1.3, overhead=13)
def compact(grid: Grid) -> Grid | None:
    """Without its blank rows and columns."""
    result = grid[grid.any(1)][:, grid.any(0)]
    return result if result.size else None


@operation(cost=1.5, effort=19, overhead=7)
def motif(grid: Grid) -> Grid:
    """The smallest corner that gives the grid when it is repeated."""
    return grid[: _period(grid), : _period(grid.T)]


def _period(grid: Grid) -> int:
    cells, width = grid.tobytes(), grid.shape[1]
    periods = range(1, len(grid) * 2 // 3 + 1)
    return next((rows for rows in periods if cells[rows * width :] == cells[: -rows * width]), len(grid))


@operation(cost=1.0)
def pool(grid: Grid, height: Height, width: Width) -> Grid | None:
    """Cut into this many blocks, each as its commonest colour; as the background only if it is blank."""
    return _pool(grid, height, width, 0) if 0 < height <= len(grid) and 0 < width <= grid.shape[1] else None


@operation(cost=1.0)
def vote(grid: Grid, height: Height, width: Width) -> Grid | None:
    """Cut into this many blocks, each as its commonest colour, the background included."""
    return _pool(grid, height, width, 1) if 0 < height <= len(grid) and 0 < width <= grid.shape[1] else None


@operation(cost=1.0)
def shrink(grid: Grid, factor: Count) -> Grid | None:
    """Each square of this side as its commonest colour; as the background only if it is blank."""
    if factor < 2 or len(grid) % factor or grid.shape[1] % factor:
        return None
    return pool(grid, len(grid) // factor, grid.shape[1] // factor)


@kernel
def _pool(grid: Grid, height: int, width: int, background_weight: int) -> Layer:
    counts = np.zeros((height, width, CLEAR + 1), np.int32)
    for y in range(len(grid)):
        for x in range(grid.shape[1]):
            block = counts[y * height // len(grid), x * width // grid.shape[1]]
            block[grid[y, x]] += 1 if grid[y, x] else background_weight
    result = np.zeros((height, width), np.uint8)
    for y in range(height):
        for x in range(width):
            for colour in range(CLEAR):
                if counts[y, x, colour] > counts[y, x, result[y, x]]:
                    result[y, x] = colour
    return result


@operation(cost=1.0, overhead=25, accepts={"margin": MARGIN})
def fitted(grid: Grid, frame: Grid, margin: int) -> Grid | None:
    """Enlarged or reduced to the frame's size, less a blank margin."""
    height, width = len(frame) - 2 * margin, frame.shape[1] - 2 * margin
    if min(height, width) < 1:
        return None
    rows, columns = (
        (2 * np.arange(new) + 1) * old // (2 * new) for new, old in zip((height, width), grid.shape, strict=True)
    )
    return centred(grid[rows][:, columns], frame)


@operation(cost=1.0)
def centred(grid: Grid, frame: Grid) -> Grid | None:
    """In the middle of a blank grid of the frame's size."""
    top, left = (len(frame) - len(grid)) // 2, (frame.shape[1] - grid.shape[1]) // 2
    if min(top, left) < 0:
        return None
    result = np.zeros_like(frame)
    result[top : top + len(grid), left : left + grid.shape[1]] = grid
    return result


@operation(cost=1.2)
def tiled(grid: Grid, frame: Grid) -> Grid | None:
    """Repeated to the frame's size."""
    return tile_to(grid, *frame.shape)
