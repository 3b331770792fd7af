"""Outputs in which an area is filled piece by piece: paved with tiles, or with the input's own cells in order."""

from collections.abc import Iterator
from itertools import groupby, product

import numpy as np

from agents.minds.search.problem import Finding, Problem
from agents.minds.search.segmentations import segmentations
from agents.minds.synthesis.candidate_pool import CandidatePool
from agents.minds.synthesis.last_steps import colour_for
from agents.minds.synthesis.output_sizes import predicted_sizes
from dsl.grid import Grid
from dsl.language.expression import INPUT, Expression, call
from dsl.language.values import TURNS
from dsl.ops import assembly, colours, figures, painting, parts, selection
from dsl.ops.objects import objects
from dsl.perception.objects import SIZE

# The numbers below were set by hand, and no measurement of any one of them is on record.

# Fixed tiles are a few small ones, and each is as dear as a rule.
_MAX_TILES = 4
_MAX_TILE_CELLS = 9
_TILE_COST = 3.0


def pavings(problem: Problem) -> Iterator[Finding]:
    """All the cells of one colour take several others, from tiles that the input shows or that never change."""
    if not problem.keeps_size:
        return
    grounds = list[int]()
    for before, after in zip(problem.inputs, problem.outputs, strict=False):
        problem.meter.spend(15)
        repainted = set(before[(before != after) & (after != 0)].tobytes())
        if len(repainted) != 1 or 0 in repainted or len(set(after[before == min(repainted)].tobytes())) < 2:
            return
        grounds += repainted
    if (ground := colour_for(problem, grounds)) is None:
        return
    area, pool = call(colours.only, INPUT, ground), CandidatePool(problem)
    rest = (call(objects, call(colours.without, INPUT, ground), name) for name in ("pieces", "figures"))
    scenes = dict.fromkeys(segmentations(problem.batch, rest), 0.0)
    if tiles := _fixed_tiles(problem, grounds):
        scenes[call(objects, _picture(tiles), "pieces")] = _TILE_COST * len(tiles)
    for (found, cost), freedom, use in product(scenes.items(), assembly.FREEDOMS, assembly.USES):
        paved = call(assembly.paved, area, call(parts.parts_of, found, "alone"), freedom, use)
        for program in (paved, call(painting.over, paved, INPUT)):
            yield from (Finding(each.program, each.cost + cost) for each in pool.offer(program))


def _fixed_tiles(problem: Problem, grounds: list[int]) -> list[Grid]:
    """For each new colour its smallest piece, since tiles that touch make a larger one."""
    tiles: dict[int, Grid] = {}
    for before, after, ground in zip(problem.inputs, problem.outputs, grounds, strict=False):
        found = objects(colours.keep(after, before == ground), "pieces")
        assert found
        problem.meter.spend(60 + 10 * found.count)
        for piece in map(found.cut_out, np.argsort(found.row(SIZE), kind="stable").tolist()):
            if np.count_nonzero(piece) < np.count_nonzero(tiles.setdefault(int(piece.max()), piece)):
                tiles[int(piece.max())] = piece
    are_small = all(1 < np.count_nonzero(tile) <= _MAX_TILE_CELLS for tile in tiles.values())
    return list(tiles.values()) if are_small and len(tiles) <= _MAX_TILES else []


def _picture(tiles: list[Grid]) -> Expression:
    width = max(tile.shape[1] for tile in tiles)
    rows = ("".join(map(str, row)).ljust(width, "0") for tile in tiles for row in tile.tolist())
    return call(selection.picture, ";".join(rows))


def sortings(problem: Problem) -> Iterator[Finding]:
    """The output has the input's coloured cells, each colour in one run along a path."""
    for before, after in zip(problem.inputs, problem.outputs, strict=False):
        problem.meter.spend(15)
        if (colours.histogram(before) != colours.histogram(after))[1:].any():
            return
    canvases = (
        [INPUT] if problem.keeps_size else [call(selection.block, *size, 0) for size in predicted_sizes(problem)]
    )
    for canvas, path, turn in product(canvases[:1], ("rows", "snake", "spiral"), TURNS):
        problem.meter.spend(20)
        if all(_is_in_runs(output, path, turn) for output in problem.outputs):
            for first in figures.ORDERS:
                program = call(figures.sorted_cells, INPUT, call(figures.path_number, canvas, path, turn), first)
                if problem.is_solved_by(problem.batch.values(program)):
                    yield Finding(program, program.cost + 3)


def _is_in_runs(grid: Grid, path: str, turn: int) -> bool:
    cells = grid.take(figures.path_numbers(grid.shape, path, turn).argsort(axis=None)).tobytes()
    return len(list(groupby(cells))) == len(set(cells))
