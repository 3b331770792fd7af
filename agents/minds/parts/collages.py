"""Outputs in which a few regions of the input lie at fixed places, each perhaps turned, on a ground of one colour.

Each region is sought in the outputs. A place is explained for rows and for columns separately: so many of the
region's own lengths and a few cells from either edge, or in the middle. The places that cover most are then taken.
"""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from agents.minds.parts.regions import Region, Regions, places_of, region_of
from agents.minds.search.problem import Finding, Problem
from agents.minds.synthesis.goals import joined
from agents.minds.synthesis.last_steps import colour_for
from agents.minds.synthesis.output_sizes import formulas
from dsl.grid import Grid, fingerprint
from dsl.language.expression import INPUT, Argument, Expression, call, cost_of
from dsl.language.values import CLEAR, DOWN, RIGHT, STRAIGHT, TURNS, Step
from dsl.ops import colours, geometry, layouts, logic, normal_forms, painting, selection

# The numbers below were set by hand, and no measurement of any one of them is on record.

# So many of the simplest regions are sought. One that is in more places than this is too plain to tell much.
_MAX_REGIONS = 10
_MAX_PLACES = 40
_MAX_PIECES = 12
_PIECE_COST = 1.5
# A collage that leaves more than this share of the cells wrong is not worth finishing.
_MOST_WRONG = 0.25


class _Offset(NamedTuple):
    """Pushed this `way`, and then back by so many of the part's `lengths` and so many `cells`."""

    way: int
    lengths: int
    cells: int

    @property
    def cost(self) -> float:
        return 0.3 * (not self.way) + 0.5 * bool(self.lengths) + 0.7 * bool(self.cells)


_OFFSETS = sorted(
    [_Offset(0, 0, 0), *map(_Offset._make, product((-1, 1), range(4), range(-1, 4)))], key=lambda o: o.cost
)


class _Piece(NamedTuple):
    part: Expression
    down: _Offset
    across: _Offset
    cost: float


def collages(problem: Problem, regions: Regions, grids: Sequence[Grid]) -> Iterator[Finding]:
    if problem.keeps_size or all(grid.size <= 4 for grid in grids):
        return
    yield from _collage(problem, _regions(problem, regions), grids, is_on_blank=False)
    yield from _collage(problem, _overlapping(problem, regions), grids, is_on_blank=True)


def _collage(
    problem: Problem, regions: Iterator[Region], grids: Sequence[Grid], is_on_blank: bool
) -> Iterator[Finding]:
    pieces, layers = list[_Piece](), list[np.ndarray]()
    for region in regions:
        for piece, images in _pieces(problem, region, grids):
            problem.meter.spend(12 * len(grids))
            step, backs = Step(piece.down.way, piece.across.way), (piece.down, piece.across)
            laid = (
                layouts.laid(
                    image,
                    grid,
                    step,
                    *(o.lengths * side + o.cells for o, side in zip(backs, image.shape, strict=True)),
                )
                for image, grid in zip(images, grids, strict=False)
            )
            pieces.append(piece)
            layers.append(joined(tuple(layer for layer in laid if layer is not None)) != CLEAR)
    if not pieces:
        return
    covers, wanted, costs = np.array(layers), joined(tuple(grids)), np.array([piece.cost for piece in pieces])
    left, taken = np.ones(len(wanted), np.bool_), list[_Piece]()
    starts = np.cumsum([grid.size for grid in grids])[:-1]
    while True:
        problem.meter.spend(60 + covers.size / 500)
        rests = [cells[mask] for cells, mask in zip(np.split(wanted, starts), np.split(left, starts), strict=True)]
        grounds = [0 if is_on_blank else int(np.bincount(rest, minlength=1).argmax()) for rest in rests]
        wrong = left & (wanted != np.repeat(grounds, [grid.size for grid in grids]))
        gains = (covers & (left if not taken else wrong)).sum(axis=1)
        if not gains.any() or len(taken) == _MAX_PIECES:
            break
        best = int((gains / (3 + costs)).argmax())
        taken.append(pieces[best])
        left &= ~covers[best]
    ground = colour_for(problem, grounds)
    if ground is not None and np.count_nonzero(wrong) <= _MOST_WRONG * len(wanted):
        yield from _programs(problem, taken, ground, grids)


def _regions(problem: Problem, regions: Regions) -> Iterator[Region]:
    yield from (*regions.plain[:_MAX_REGIONS], *regions.halves)
    for source, change in product(regions.plain[:2], (colours.negative, colours.exchanged)):
        is_small = all(2 * a.size <= b.size for a, b in zip(source.grids, problem.outputs, strict=False))
        if is_small and (changed := region_of(problem, call(change, source.expression))):
            yield changed
    for step in STRAIGHT:
        size = (1, call(geometry.side_length, INPUT, RIGHT if step.dy else DOWN))[:: 1 if step.dy else -1]
        if edge := region_of(problem, call(geometry.corner, INPUT, Step(step.dy or -1, step.dx or -1), *size)):
            yield edge


def _overlapping(problem: Problem, regions: Regions) -> Iterator[Region]:
    """The drawing with its background clear, if the outputs have its colours and more than its cells."""
    for source in regions.plain[:2]:
        problem.meter.spend(25)
        if all(
            set(own.tobytes()) == {0, *output.tobytes()} and np.count_nonzero(own) < np.count_nonzero(output)
            for own, output in zip(source.grids, problem.outputs, strict=False)
        ) and (clear := region_of(problem, call(painting.solid, source.expression))):
            yield clear


def _places(problem: Problem, image: Grid, grid: Grid) -> list[tuple[int, int]]:
    if CLEAR not in image.tobytes() or np.greater(image.shape, grid.shape).any():
        return places_of(problem, image, grid)
    windows = sliding_window_view(grid, image.shape)
    problem.meter.spend(50 + windows.size / 250)
    return [(y, x) for y, x in np.argwhere(((windows == image) | (image == CLEAR)).all(axis=(2, 3))).tolist()]


def _pieces(problem: Problem, region: Region, grids: Sequence[Grid]) -> Iterator[tuple[_Piece, list[Grid]]]:
    if all(len(set(grid.tobytes())) < 2 for grid in region.grids[: len(grids)]):
        return
    seen = set()
    for turn in TURNS:
        images, places = [geometry.turn_grid(grid, turn) for grid in region.grids], []
        for image, grid in zip(images, grids, strict=False):
            places.append(_places(problem, image, grid))
            if not places[-1]:
                break
        if (
            not places[-1]
            or min(map(len, places)) > _MAX_PLACES
            or (key := b"".join(map(fingerprint, images))) in seen
        ):
            continue
        seen.add(key)
        part = call(normal_forms.turned, region.expression, turn) if turn else region.expression
        problem.meter.spend(60 * len(grids))
        corners = list(map(set, places))
        for (ys, down), (xs, across) in product(
            *(_offsets(images, grids, places, axis).items() for axis in (0, 1))
        ):
            if all(corner in each for corner, each in zip(zip(ys, xs, strict=True), corners, strict=True)):
                cost = _PIECE_COST + region.expression.cost / 2 + bool(turn) / 2 + down.cost + across.cost
                yield _Piece(part, down, across, cost), images


def _offsets(
    images: Sequence[Grid], grids: Sequence[Grid], places: list[list[tuple[int, int]]], axis: int
) -> dict[tuple[int, ...], _Offset]:
    """The simplest for each list of starts at which every demonstration has a copy."""
    found: dict[tuple[int, ...], _Offset] = {}
    sides = [(grid.shape[axis], image.shape[axis]) for grid, image in zip(grids, images, strict=False)]
    allowed = [{place[axis] for place in each} for each in places]
    for offset in _OFFSETS:
        starts = tuple(
            layouts.pushed(whole, side, offset.way, offset.lengths * side + offset.cells) for whole, side in sides
        )
        if all(start in each for start, each in zip(starts, allowed, strict=True)):
            found.setdefault(starts, offset)
    return found


def _programs(problem: Problem, pieces: list[_Piece], ground: Argument, grids: Sequence[Grid]) -> Iterator[Finding]:
    """The canvas's size comes from that of the input or of the largest piece."""
    lengths = [call(geometry.side_length, grid, side) for grid in (INPUT, pieces[0].part) for side in (DOWN, RIGHT)]
    problem.meter.spend(300)
    sides = [
        sorted(formulas(problem, lengths, [grid.shape[axis] for grid in grids]), key=cost_of) for axis in (0, 1)
    ]
    for size in product(sides[0][:1], sides[1][:1]):
        canvas, layers = call(selection.block, *size, ground), []
        for piece in pieces:
            backs = (
                call(logic.linear, call(geometry.side_length, piece.part, side), offset.lengths, offset.cells)
                if offset.lengths
                else offset.cells
                for offset, side in ((piece.down, DOWN), (piece.across, RIGHT))
            )
            layers.append(call(layouts.laid, piece.part, canvas, Step(piece.down.way, piece.across.way), *backs))
        yield Finding(call(logic.stack, *layers, canvas), 2 + canvas.cost / 2 + sum(piece.cost for piece in pieces))
