"""The compiled part of the mask search: running steps on an atlas, and scoring each edit of a chain.

A step is a row of an operation's code, its directions, and the place of its second operand in the pool, or -1 for
the mask itself. A tile is a row of its first row in the atlas, its height, its width and its first
row in the goal. Tiles of one demonstration share their rows of the goal, so it is their union that is scored.

A mask's merit is its correlation with the goal's cells, less a price on its length. Correlation rises both with the
share of those cells that it covers and with the share of its own that are right. So a climb can start from a mask
that is far too large, such as rays from every cell, and then choose among the cells that they start from.
"""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from agents.minds.rules.conjunctions import popcount
from agents.minds.rules.predicates import Costs
from dsl import bitboards
from dsl.bitboards import Board
from dsl.kernels import kernel, leaf
from dsl.perception.objects import Table

Boards = NDArray[np.int64]

# The columns of a step, and of a tile.
CODE, DIRECTIONS, OPERAND = range(3)
START, HEIGHT, WIDTH, GOAL_START = range(4)
# The rows of a goal: the cells to cover, those to keep off, and those that another layer may paint over.
WANTED, FORBIDDEN, OVERPAINTED = range(3)

# The numbers below were set by hand, and checked only by what they solve of `dev-study`.

# In units of correlation: the price of a unit of cost, and the prize for covering no forbidden cell.
COST_WEIGHT, _SOUND_BONUS = 0.02, 0.1
# How much of an error it is to cover a cell that another layer may paint over.
_OVERPAINTED_WEIGHT = 0.15
# Measured: the passes over a row in a microsecond, and what starting on a tile is worth in passes.
_ROWS_A_UNIT, _TILE_ROWS = 420, 12


@leaf
def _run(step: Table, mask: Board, pool: Boards, tiles: Table, out: Board, spare: Board) -> int:
    """Returns the rows passed over. Adding 0 widens a number to 64 bits, so that `apply` is compiled once."""
    code, ways, rows = step[CODE] + 0, step[DIRECTIONS] + 0, 0
    other = mask if step[OPERAND] < 0 else pool[step[OPERAND]]
    if code < bitboards.NOT:
        # These need no tile's bounds.
        return _TILE_ROWS + len(mask) * bitboards.apply(code, code, mask, other, code, out, spare) // 4
    for tile in tiles:
        start, end, some = tile[START], tile[START] + tile[HEIGHT], 0
        own, result = mask[start:end], out[start:end]
        for y in range(len(own)):
            some |= own[y]
            result[y] = 0
        rows += _TILE_ROWS
        if some or code == bitboards.NOT:
            rows += len(own) * bitboards.apply(code, ways, own, other[start:end], tile[WIDTH] + 0, result, spare)
    return rows


@leaf
def _is_new(mask: Board, seen: Board) -> bool:
    """Whether it has a cell and was not met before. `seen` is a hash table, which may forget."""
    mixed = some = 0
    for y in range(len(mask)):
        row = mask[y] * (2 * y + 0x2545F4914F6CDD1D)
        mixed, some = mixed + (row ^ row >> 29) * 0x5851F42D4C957F2D, some | mask[y]
    slot = mixed >> 40 & len(seen) - 1
    was, seen[slot] = seen[slot], mixed
    return bool(some != 0 and was != mixed)


@leaf
def _fit(mask: Board, tiles: Table, goal: Boards, totals: tuple[int, float], united: Board) -> tuple[float, bool]:
    """The mask's correlation with the goal, and whether it is sound: it covers no forbidden cell."""
    for y in range(len(united)):
        united[y] = 0
    for tile in tiles:
        own, its = united[tile[GOAL_START] :], mask[tile[START] : tile[START] + tile[HEIGHT]]
        for y in range(len(its)):
            own[y] |= its[y]
    hits = forbidden = overpainted = 0
    for y in range(len(united)):
        hits += popcount(united[y] & goal[WANTED, y])
        forbidden += popcount(united[y] & goal[FORBIDDEN, y])
        overpainted += popcount(united[y] & goal[OVERPAINTED, y])
    (wanted, others), errors = totals, forbidden + _OVERPAINTED_WEIGHT * overpainted
    spread = wanted * others * (hits + errors) * (wanted + others - hits - errors)
    correlation = (hits * others - errors * wanted) / np.sqrt(spread) if spread > 1e-6 else 0.0
    return correlation + _SOUND_BONUS * (hits > 0 and not forbidden), hits > 0 and not forbidden


@kernel
def edits(
    chain: Table,
    chain_costs: Costs,
    steps: Table,
    costs: Costs,
    ranges: Table,
    pool: Boards,
    tiles: Table,
    goal: Boards,
    made: Boards,
) -> tuple[Costs, float]:
    """Tries steps at places of the chain. Each row of `ranges` is a place, how many steps are dropped there, and
    the first and last of the `steps` to try. Cheaper steps must come first, since one that repeats a mask is
    skipped.

    Returns the work done, and three numbers for each try: its merit, 1 if it is sound, and 1 if its mask is new.
    The new masks are put in `made`, while it has room.
    """
    rows, length = pool.shape[1], len(chain)
    masks, spare = np.zeros((length + 3, rows), np.int64), np.zeros(128, np.int64)
    united, seen = np.zeros(goal.shape[1], np.int64), np.zeros(1 << 12, np.int64)
    results = np.zeros(3 * len(ranges) * len(steps))
    passed = _try_all(
        chain, chain_costs, steps, costs, ranges, pool, tiles, goal, made, masks, spare, united, seen, results
    )
    return results, passed / _ROWS_A_UNIT + len(results) / 3000


@leaf
def _try_all(
    chain: Table,
    chain_costs: Costs,
    steps: Table,
    costs: Costs,
    ranges: Table,
    pool: Boards,
    tiles: Table,
    goal: Boards,
    made: Boards,
    masks: Boards,
    spare: Board,
    united: Board,
    seen: Board,
    results: Costs,
) -> int:
    length, passed, count, wanted, others, whole_cost = len(chain), 0, 0, 0, 0.0, 0.0
    for y in range(len(united)):
        wanted += popcount(goal[WANTED, y])
        others += popcount(goal[FORBIDDEN, y]) + _OVERPAINTED_WEIGHT * popcount(goal[OVERPAINTED, y])
    for place in range(length):
        passed += _run(chain[place], masks[place], pool, tiles, masks[place + 1], spare)
        whole_cost += chain_costs[place]
    for number in range(len(ranges)):
        place, dropped = ranges[number, 0], ranges[number, 1]
        cost = whole_cost - (chain_costs[place] if dropped else 0.0)
        for slot in range(len(seen)):
            seen[slot] = 0
        for index in range(ranges[number, 2], ranges[number, 3]):
            mask, following = masks[length + 1], masks[length + 2]
            passed += _run(steps[index], masks[place], pool, tiles, mask, spare) + len(mask)
            if not _is_new(mask, seen):
                continue
            for later in range(place + dropped, length):
                passed += _run(chain[later], mask, pool, tiles, following, spare)
                mask, following = following, mask
            for y in range(len(mask) if count < len(made) else 0):
                made[count, y] = mask[y]
            fit, is_sound = _fit(mask, tiles, goal, (wanted, others), united)
            at, count = 3 * (number * len(steps) + index), count + 1
            results[at], results[at + 1] = fit - COST_WEIGHT * (cost + costs[index]), is_sound
            results[at + 2] = 1.0
            passed += len(mask) + 3 * len(united)
    return passed
