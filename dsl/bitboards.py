"""Operations on masks as bitboards: a word for each row, in which bit `x` is column `x`.

A whole row moves in one instruction, so a ray or a flood takes some tens of nanoseconds, and a search can try
millions of them a second. `apply` is the only entry. The language's mask operations and the search for them both
call it, so they cannot disagree.

A set of directions is a byte. Its bits go clockwise from up.
"""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from dsl.kernels import leaf

# Signed, since Numba makes a float of an unsigned word and an integer. No grid is wide enough to reach the sign.
Board = NDArray[np.int64]

# Those of each row, then those of the whole mask, then those that are united over a set of directions.
OPERAND, SAME, AND, MINUS, UNION, NOT = range(6)
FLOOD, BOX, BOXES, HOLES, CORNERS, SQUARES, ALONE, TIPS = range(6, 14)
NEXT, DILATE, ERODE, RIM, ADJOIN, RAYS, ENDS, HITS, AWAY, BETWEEN, DASHES, FARTHEST, MIDDLES = range(14, 27)
MIRROR, FOLD = range(27, 29)

DY, DX = (-1, -1, 0, 1, 1, 1, 0, -1), (0, 1, 1, 1, 0, -1, -1, -1)
CROSS, RING = 0x55, 0xFF


@leaf
def apply(code: int, directions: int, mask: Board, other: Board, width: int, out: Board, spare: Board) -> int:
    """`other` is the second operand, and `spare` has room for two masks. Returns the passes made over the rows."""
    height, full = len(mask), (1 << width) - 1
    first, second = spare[:height], spare[height : 2 * height]
    if code <= NOT:
        _by_rows(code, mask, other, full, out)
        return 1
    if code == FLOOD:
        return _flood(mask, other, directions, out)
    if code < NEXT:
        return _by_shape(code, mask, full, out, first, second)
    passes = 1
    for y in range(height):
        out[y] = 0
    for direction in range(8):
        if directions >> direction & 1:
            passes += _along(code, DY[direction], DX[direction], mask, other, full, out, first, second)
    for y in range(height):
        out[y] = mask[y] & ~out[y] if code == ERODE else (out[y] | mask[y] if code == DILATE else out[y]) & full
    return passes


@leaf
def _row(mask: Board, y: int) -> int:
    # An unsigned index spares Numba's test for one that counts from the end.
    return mask[np.uint64(y)] if 0 <= y < len(mask) else 0


@leaf
def _moved(row: int, dx: int) -> int:
    return row << (dx + 1) >> 1


@leaf
def _spread(row: int, free: int, dx: int) -> int:
    """The row's cells, and those that they reach to one side through free ones."""
    for power in range(6 if row else 0):
        span = 1 << power
        row |= free & (row << span if dx > 0 else row >> span)
        free &= free << span if dx > 0 else free >> span
    return row


@leaf
def _by_rows(code: int, mask: Board, other: Board, full: int, out: Board) -> None:
    """Each is a truth table, with a word of ones for each case in which it holds."""
    both, alone = -(code != MINUS and code != NOT), -(code in (SAME, MINUS, UNION))
    given, neither = -(code in (OPERAND, UNION, NOT)), -(code == NOT) & full
    for y in range(len(mask)):
        own, its = mask[y], other[y]
        out[y] = own & (its & both | ~its & alone) | ~own & (its & given | ~its & neither)


@leaf
def _ray(mask: Board, free: Board, also_free: int, dy: int, dx: int, out: Board) -> None:
    height, carried = len(mask), 0
    for place in range(height):
        y = height - 1 - place if dy < 0 else place
        passable = free[y] | also_free
        out[y] = _moved(carried, dx) & passable if dy else _spread(_moved(mask[y], dx) & passable, passable, dx)
        carried = out[y] | mask[y]


@leaf
def _along(
    code: int, dy: int, dx: int, mask: Board, other: Board, full: int, out: Board, first: Board, second: Board
) -> int:
    """Adds one direction's cells to `out`."""
    height = len(mask)
    if code <= ADJOIN:
        for y in range(height):
            if code <= DILATE:
                out[y] |= _moved(_row(mask, y - dy), dx)
            elif code == ADJOIN:
                out[y] |= mask[y] & _moved(_row(other, y + dy), -dx)
            else:
                out[y] |= mask[y] & ~_moved(_row(mask, y + dy), -dx)
        return 1
    if code <= HITS:
        _ray(mask, other, 0, dy, dx, first)
        for y in range(height):
            if code == HITS:
                out[y] |= _moved(_row(first, y - dy) | _row(mask, y - dy), dx) & ~other[y] & ~mask[y]
            else:
                out[y] |= first[y] & ~_moved(_row(other, y + dy), -dx) if code == ENDS else first[y]
        return 2
    if code <= BETWEEN:
        for y in range(height):
            second[y] = mask[y] & _moved(_row(other, y - dy), dx) if code == AWAY else mask[y]
        _ray(second, mask, full, dy, dx, first)
        if code == BETWEEN:
            _ray(other, mask, full, -dy, -dx, second)
        for y in range(height):
            out[y] |= first[y] & second[y] if code == BETWEEN else first[y]
        return 4
    if code == DASHES:
        _dashes(mask, dy, dx, full, out, first)
    elif code == MIDDLES:
        return _middles(mask, dy, dx, out, first, second)
    else:
        _by_box(code, dy, dx, mask, other if code == MIRROR else mask, full, out)
    return 3


@leaf
def _dashes(mask: Board, dy: int, dx: int, full: int, out: Board, ray: Board) -> None:
    for place in range(len(mask)):
        y = len(mask) - 1 - place if dy < 0 else place
        row = (_row(ray, y - 2 * dy) if dy else 0) | _row(mask, y - 2 * dy)
        row = _moved(_moved(row, dx) & full, dx) & full
        for power in range(1, 6 if row and not dy else 0):
            row |= row << (1 << power) & full if dx > 0 else row >> (1 << power)
        ray[y] = row
        out[y] |= row


@leaf
def _middles(mask: Board, dy: int, dx: int, out: Board, left: Board, inner: Board) -> int:
    """Runs lose a cell at each end in turn. What is left of one just before it vanishes is its middle."""
    passes, some = 1, 1
    for y in range(len(mask)):
        left[y] = mask[y]
    while some:
        passes, some = passes + 3, 0
        for y in range(len(mask)):
            inner[y] = left[y] & _moved(_row(left, y - dy), dx) & _moved(_row(left, y + dy), -dx)
            some |= inner[y]
        for y in range(len(mask)):
            out[y] |= left[y] & ~(inner[y] | _moved(_row(inner, y - dy), dx) | _moved(_row(inner, y + dy), -dx))
            left[y] = inner[y]
    return passes


@leaf
def _box(mask: Board) -> tuple[int, int, int, int]:
    """Its first and last row and column. The top is below the bottom if it is empty."""
    top, bottom, columns, left, right = len(mask), -1, 0, 0, 0
    for y in range(len(mask)):
        if mask[y]:
            top, bottom, columns = min(top, y), y, columns | mask[y]
    while columns and not columns >> left & 1:
        left += 1
    while columns >> right > 1:
        right += 1
    return top, bottom, left, right


@leaf
def _by_box(code: int, dy: int, dx: int, mask: Board, boxed: Board, full: int, out: Board) -> None:
    top, bottom, left, right = _box(boxed)
    row, column = top if dy < 0 else bottom, left if dx < 0 else right
    # A cell and its mirror image have these sums of rows and of columns.
    rows, columns = (top + bottom, left + right) if code == MIRROR else (2 * row + dy, 2 * column + dx)
    for y in range(len(mask) if top <= bottom else 0):
        if code == FARTHEST:
            out[y] |= mask[y] & (1 << column if dx else full) if y == row or not dy else 0
            continue
        cells = _row(mask, rows - y if dy else y)
        for x in range(max(0, columns - 61), min(61, columns + 1) if dx and cells else 0):
            out[y] |= (cells >> x & 1) << (columns - x)
        out[y] |= 0 if dx else cells


@leaf
def _flood(mask: Board, free: Board, directions: int, out: Board) -> int:
    """Sweeps down and up until a sweep adds nothing."""
    height, sweeps, grew = len(mask), 0, True
    for y in range(height):
        out[y] = mask[y]
    while grew or sweeps < 2:
        sweeps, grew = sweeps + 1, False
        for place in range(height):
            y = place if sweeps & 1 else height - 1 - place
            above, below = _row(out, y - 1), _row(out, y + 1)
            row = above & -(directions >> 4 & 1) | below & -(directions & 1)
            row |= (above & -(directions >> 3 & 1) | below & -(directions >> 1 & 1)) << 1
            row |= (above & -(directions >> 5 & 1) | below & -(directions >> 7 & 1)) >> 1
            row = row & free[y] | out[y]
            if row != out[y] or sweeps == 1:
                row = _spread(row, free[y], 1) if directions & 4 else row
                row = _spread(row, free[y], -1) if directions & 64 else row
                out[y], grew = row, True
    for y in range(height):
        out[y] &= free[y]
    return 3 * sweeps


@leaf
def _by_shape(code: int, mask: Board, full: int, out: Board, first: Board, second: Board) -> int:
    height = len(mask)
    if code == BOX:
        top, bottom, left, right = _box(mask)
        for y in range(height):
            out[y] = (2 << right) - (1 << left) if top <= y <= bottom else 0
        return 3
    if code == BOXES:
        return _boxes(mask, out)
    if code == HOLES:
        for y in range(height):
            first[y] = full & ~mask[y]
            second[y] = first[y] & (1 | (full + 1) >> 1 if 0 < y < height - 1 else full)
        passes = _flood(second, first, CROSS, out)
        for y in range(height):
            out[y] = first[y] & ~out[y]
        return passes + 2
    for y in range(height):
        row, up, down = mask[y], _row(mask, y - 1), _row(mask, y + 1)
        east, west = row >> 1, row << 1
        upright, across = up | down, east | west
        if code == CORNERS:
            out[y] = row & (up ^ down) & (east ^ west)
        elif code == SQUARES:
            pairs = row & up & east & up >> 1 | row & down & east & down >> 1
            out[y] = pairs | pairs << 1
        elif code == ALONE:
            out[y] = row & ~(upright | across | upright << 1 | upright >> 1)
        else:
            out[y] = row & ((up ^ down) & ~across | (east ^ west) & ~upright)
    return 2


@leaf
def _boxes(mask: Board, out: Board) -> int:
    """A cell that completes a square of four is filled, until there is none."""
    height, sweeps, grew = len(mask), 0, True
    for y in range(height):
        out[y] = mask[y]
    while grew:
        sweeps, grew = sweeps + 1, False
        for place in range(height):
            y = place if sweeps & 1 else height - 1 - place
            row = out[y]
            for beside in (_row(out, y - 1), _row(out, y + 1)):
                row |= _spread(row & beside, beside, 1) | _spread(row & beside, beside, -1)
            out[y], grew = row, grew or row != out[y]
    return 4 * sweeps
