"""Outputs in which each cell of a plan has become a fixed picture."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from agents.minds.parts.regions import Region, Regions
from agents.minds.search.problem import Finding, Problem
from agents.minds.synthesis.pictures import picture_of
from dsl.grid import Grid
from dsl.language.expression import Expression, call
from dsl.language.values import CLEAR
from dsl.ops import logic, resizing

# The numbers below were set by hand, and no measurement of any one of them is on record.

# So many of the simplest regions are tried as a plan.
_MAX_PLANS = 2
# The cost of a fixed motif, and what is added for the share of the plans' cells that show one for the first time.
_MOTIF_COST, _LUCK = 1.5, 40.0


def _tile_shapes(plan: Region, grids: Sequence[Grid]) -> list[tuple[int, int]]:
    """None unless the plan goes evenly into each grid, and cells of one colour have one tile."""
    shapes = []
    for cells, grid in zip(plan.grids, grids, strict=False):
        (height, rows_left), (width, columns_left) = map(divmod, grid.shape, cells.shape)
        if rows_left or columns_left or height * width < 2 or cells.size < 2:
            return []
        if len(_tiles(cells, grid)) > len(set(cells.tobytes())):
            return []
        shapes.append((height, width))
    return shapes


def _tiles(plan: Grid, grid: Grid) -> set[tuple[int, bytes]]:
    """Each colour of the plan, with the cells of each tile that stands for it."""
    tiles = grid.reshape(len(plan), len(grid) // len(plan), plan.shape[1], -1).swapaxes(1, 2)
    return set(zip(plan.tobytes(), map(bytes, tiles.reshape(plan.size, -1)), strict=True))


def fixed_motifs(problem: Problem, regions: Regions, grids: Sequence[Grid]) -> Iterator[Finding]:
    """Each colour has a picture. Colours may share one, which then shows in places the colour that it
    stands for.
    """
    plans = ((region, set(_tile_shapes(region, grids))) for region in (*regions.plain, *regions.derived))
    for plan, shapes in [each for each in plans if len(each[1]) == 1][:_MAX_PLANS]:
        problem.meter.spend(60 * len(grids))
        pairs = sorted(set.union(*map(_tiles, plan.grids, grids)))
        tiles = dict(pairs)
        patterns = {
            colour: tile.replace(bytes([colour]), bytes([CLEAR])) if colour else tile for colour, tile in pairs
        }
        [(shared, count)] = Counter(patterns.values()).most_common(1)
        own = {colour: tile for colour, tile in pairs if shared.replace(bytes([CLEAR]), bytes([colour])) != tile}
        is_known = count > 1 or all(tiles.keys() >= set(grid.tobytes()) for grid in plan.grids)
        share = (1 + len(own)) / sum(grid.size for grid in plan.grids[: len(grids)])
        if len(tiles) == len(pairs) > 1 and is_known and share <= 0.5 and (own or set(shared) != {CLEAR}):
            cost = 3 + plan.expression.cost + _MOTIF_COST * (1 + len(own)) + _LUCK * share
            yield Finding(_with_motifs(plan.expression, shapes.pop(), own, shared), cost)


def _with_motifs(plan: Expression, shape: tuple[int, int], own: dict[int, bytes], shared: bytes) -> Expression:
    large = call(resizing.stretch, plan, *shape)

    def everywhere(cells: Sequence[int]) -> Expression:
        return call(resizing.tiled, picture_of(np.reshape(list(cells), shape)), large)

    layers = [call(logic.where, call(logic.equal, large, colour), everywhere(tile)) for colour, tile in own.items()]
    if CLEAR in shared:
        layers.append(call(logic.where, call(logic.coloured, everywhere([int(c == CLEAR) for c in shared])), large))
    return call(logic.stack, *layers, everywhere([colour % CLEAR for colour in shared]))
