"""Last steps that only present a result, read off the outputs: lines, a margin, a motif for each cell, or a figure.

Each is undone on the outputs, which leaves smaller grids for a search to explain. One may be inside another.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import groupby, product

import numpy as np

from agents.minds.search.problem import Problem
from agents.minds.synthesis.output_sizes import counted, predicted_sizes
from dsl.grid import Grid, same
from dsl.language.expression import INPUT, Argument, Expression, call
from dsl.language.values import DIAGONAL, DOWN, RIGHT, TURNS, UP_LEFT
from dsl.ops import colours, figures, geometry, logic, resizing, selection
from dsl.ops import objects as ops

Grids = tuple[Grid, ...]
Finish = Callable[[Expression], Expression]
# What the grids were before a last step, and how to add that step to a program for those.
Undone = tuple[Grids, Finish]

_PIECES = call(ops.objects, INPUT, "pieces")
_ROLES = (
    *(call(role, INPUT) for role in (colours.commonest, colours.rarest, colours.second_commonest)),
    *(call(colours.dominant, call(geometry.corner, INPUT, step, 1, 1)) for step in DIAGONAL),
    *(
        call(pick, call(ops.colour_of, _PIECES, "main"), call(ops.measure, _PIECES, "area"))
        for pick in (ops.of_greatest, ops.of_least)
    ),
    call(colours.dominant, call(geometry.middle, INPUT, 1, 1)),
    call(colours.dominant, call(geometry.corner, call(geometry.crop, INPUT), UP_LEFT, 1, 1)),
)
# The turns that give each figure in a different position. The paths of single cells take all.
_FIGURE_TURNS = {"stripes": (0, 2, 4, 5), "rings": (0,), "corners": (0, 1, 2, 3), "diagonal": (0, 1)}
# The side of a figure, as a factor and an offset on the length of the line that it shows.
_SIDES = ((1, 0), (2, -1), (2, 0))
# Set by hand. Larger canvases are not tried as paths of single cells, which takes a pass for each path and turn.
_MAX_PATH_CELLS = 64


def last_steps(problem: Problem) -> Iterator[Undone]:
    yield from _unpadded(problem, problem.outputs)
    if not problem.keeps_size:
        for step in (_unruled, _unrepeated, _unstretched):
            for grids, finish in step(problem, problem.outputs):
                yield grids, finish
                for inner in (*_untiled(grids), *_unspelled(problem, grids)):
                    yield inner[0], partial(_in_turn, inner[1], finish)
        yield from _unspelled(problem, problem.outputs)
        problem.meter.spend(250 * len(problem.outputs))


def _in_turn(first: Finish, second: Finish, program: Expression) -> Expression:
    return second(first(program))


def _step(function: Callable[..., object], *arguments: Argument) -> Finish:
    return lambda program: call(function, program, *arguments)


def colour_for(problem: Problem, wanted: Sequence[int]) -> Argument | None:
    if len(set(wanted)) == 1:
        return wanted[0]
    return next((role for role in _ROLES if list(problem.batch.values(role) or ())[: len(wanted)] == wanted), None)


def _untiled(grids: Grids) -> Iterator[Undone]:
    motifs = tuple(map(resizing.motif, grids))
    counts = {(len(a) / len(b), a.shape[1] / b.shape[1]) for a, b in zip(grids, motifs, strict=True)}
    down, across = min(counts)
    if down * across > 1 and down.is_integer() and across.is_integer():
        tiles = tuple(grid[: len(grid) // int(down), : grid.shape[1] // int(across)] for grid in grids)
        if all(same(resizing.tile(a, int(down), int(across)), b) for a, b in zip(tiles, grids, strict=True)):
            yield tiles, _step(resizing.tile, int(down), int(across))


def _unrepeated(problem: Problem, grids: Grids) -> Iterator[Undone]:
    """Copies of a motif, perhaps a cell apart, as many as there are of something in the input."""
    for gap in (0, 1):
        problem.meter.spend(25 * len(grids))
        counts = [[_copies(grid.T if axis else grid, gap) for grid in grids] for axis in (0, 1)]
        motifs = tuple(
            grid[: (len(grid) + gap) // down - gap, : (grid.shape[1] + gap) // across - gap]
            for grid, down, across in zip(grids, *counts, strict=True)
        )
        if any(len(set(each)) > 1 for each in counts) and all(each.size > 1 or gap for each in motifs):
            down, across = (counted(problem, each) for each in counts)
            if down and across:
                yield motifs, _step(figures.spaced, down, across, gap)


def _copies(grid: Grid, gap: int) -> int:
    """How many equal bands the grid is, from the top down."""
    cells, width = grid.tobytes() + bytes(gap * grid.shape[1]), grid.shape[1]
    length = len(grid) + gap
    periods = (period for period in range(1 + gap, length + 1) if not length % period)
    return next(length // period for period in periods if cells == cells[: period * width] * (length // period))


def _unstretched(problem: Problem, grids: Grids) -> Iterator[Undone]:
    """Each cell as a block, whose sides are so many as there are of something in the input."""
    factors = []
    for grid in grids:
        problem.meter.spend(30)
        runs = [[len(list(run)) for _, run in groupby(map(bytes, lines.copy()))] for lines in (grid, grid.T)]
        factors.append([math.gcd(*each) for each in runs])
        if max(map(len, runs)) == 1:
            return
    squares = [math.gcd(*each) for each in factors]
    for downs, acrosses in dict.fromkeys([(tuple(squares),) * 2, tuple(zip(*factors, strict=True))]):
        if max(len(set(downs)), len(set(acrosses))) > 1:
            down, across = counted(problem, downs), counted(problem, acrosses)
            if down and across:
                cells = tuple(grid[::a, ::b] for grid, a, b in zip(grids, downs, acrosses, strict=True))
                yield (
                    cells,
                    _step(resizing.scale, down) if down is across else _step(resizing.stretch, down, across),
                )


def _unpadded(problem: Problem, grids: Grids) -> Iterator[Undone]:
    """A drawing in a corner or the middle of a blank canvas: all of it, or its rows or its columns."""
    boxes = [box for box in map(geometry.bounding_box, grids) if box]
    problem.meter.spend(8 * len(grids))
    if len(boxes) < len(grids) or all(
        grid[box].shape == grid.shape for grid, box in zip(grids, boxes, strict=True)
    ):
        return
    for cut in ((True, True), (True, False), (False, True)):
        parts = tuple(
            grid[tuple(span if is_cut else slice(None) for span, is_cut in zip(box, cut, strict=True))]
            for grid, box in zip(grids, boxes, strict=True)
        )
        if all(part.shape == grid.shape for part, grid in zip(parts, grids, strict=True)):
            continue
        problem.meter.spend(60)
        pairs = list(zip(parts, grids, strict=True))
        corners = (s for s in DIAGONAL if all(same(resizing.pad_to(a, s, *b.shape), b) for a, b in pairs))
        corner = next(corners, None)
        if corner or all(same(resizing.centred(*pair), pair[1]) for pair in pairs):
            for size in predicted_sizes(problem)[:1]:
                canvas = call(selection.block, *size, 0)
                yield parts, _step(resizing.pad_to, corner, *size) if corner else _step(resizing.centred, canvas)
            return


def _unruled(problem: Problem, grids: Grids) -> Iterator[Undone]:
    """Lines between equal parts or around them. Along each side, the parts' number or their size is constant."""
    for ruling in figures.RULINGS:
        downs = _rulings(grids, ruling)
        for plans in product(downs, _rulings(tuple(grid.T for grid in grids), ruling) if downs else ()):
            inner, inks = [], []
            for grid, *cuts in zip(grids, plans[0][1], plans[1][1], strict=True):
                rows, columns = (figures.ruled_lines(*cut, ruling) for cut in cuts)
                lines, crossings = grid[rows[:, np.newaxis] ^ columns], grid[rows][:, columns]
                if not lines.size or np.ptp(lines) or (crossings.size and np.ptp(crossings)):
                    break
                inner.append(grid[~rows][:, ~columns])
                inks.append((int(lines[0]), int(crossings[0, 0] if crossings.size else lines[0])))
            else:
                colour, crossing = (colour_for(problem, list(each)) for each in zip(*inks, strict=True))
                if colour is not None and crossing is not None:
                    yield tuple(inner), partial(_ruled, plans[0][0], plans[1][0], ruling, colour, crossing)
                    break


def _rulings(grids: Grids, ruling: str) -> list[tuple[tuple[int, bool], list[tuple[int, int]]]]:
    """Finest first: a constant and whether that is the parts' number, and each grid's size and number."""
    fitting = []
    for grid in grids:
        rows, spare = [row.tobytes() for row in grid], len(grid) + (1 if ruling == "between" else -1)
        cuts = [(spare // count - 1, count) for count in range(spare // 2, 0, -1) if not spare % count]
        lines = [set(rows[size * (ruling == "between") :: size + 1]) for size, _ in cuts]
        fitting.append(
            [cut for cut, each in zip(cuts, lines, strict=True) if len(each) < 2 and len(set(b"".join(each))) < 3]
        )
    plans = []
    for cut, is_count in product(fitting[0], (True, False)):
        matches = [next((each for each in cuts if each[is_count] == cut[is_count]), None) for cuts in fitting]
        if all(matches):
            plans.append(((cut[is_count], is_count), [match for match in matches if match]))
    return plans


def _ruled(
    down: tuple[int, bool],
    across: tuple[int, bool],
    ruling: str,
    colour: Argument,
    crossing: Argument,
    grid: Expression,
) -> Expression:
    counts = (
        number if is_count else call(logic.quotient, call(geometry.side_length, grid, side), number)
        for (number, is_count), side in ((down, DOWN), (across, RIGHT))
    )
    return call(figures.ruled, grid, *counts, ruling, colour, crossing)


def _unspelled(problem: Problem, grids: Grids) -> Iterator[Undone]:
    """A line of colours, shown as stripes, rings or a diagonal, or filling a fixed canvas along a path."""
    figures_tried = [(path, turn) for path, turns in _FIGURE_TURNS.items() for turn in turns]
    is_fixed = len({grid.shape for grid in grids}) == 1 and grids[0].size <= _MAX_PATH_CELLS
    if is_fixed and len({np.count_nonzero(grid) for grid in grids}) > 1:
        figures_tried += product([path for path in figures.PATHS if path not in _FIGURE_TURNS], TURNS)
    seen, largest = set(), max(grids, key=lambda grid: (len(set(grid.tobytes())), grid.size))
    for path, turn in figures_tried:
        problem.meter.spend(12)
        if _line(largest, path, turn) is None:
            continue
        lines = tuple(line for grid in grids if (line := _line(grid, path, turn)) is not None)
        key = tuple(min(line.tobytes(), line[:, ::-1].tobytes()) for line in lines)
        if len(lines) == len(grids) and key not in seen and any(len(set(line)) > 1 for line in key):
            sides = [_side(problem, grids, lines, axis) for axis in (0, 1)]
            if sides[0] and sides[1]:
                seen.add(key)
                yield lines, partial(_spelled, sides[0], sides[1], path, turn)


def filled_paths(problem: Problem) -> list[tuple[str, int]]:
    """The first two paths, each with its turn, along which every output's coloured cells come first."""
    found = []
    for path, turn in product(figures.PATHS[figures.PATHS.index("diagonal") :], TURNS):
        problem.meter.spend(10)
        places = (figures.path_numbers(grid.shape, path, turn)[grid != 0] for grid in problem.outputs)
        if all(sorted(each.tolist()) == list(range(len(each))) for each in places):
            found.append((path, turn))
    return found[:2]


def _line(grid: Grid, path: str, turn: int) -> Grid | None:
    """None unless the grid shows a line with no blank cell in it."""
    places, line = figures.path_numbers(grid.shape, path, turn), np.zeros(grid.size + 1, np.uint8)
    line[places] = grid
    cells = line.tobytes().rstrip(b"\0")
    if not cells or 0 in cells or line.take(places).tobytes() != grid.tobytes():
        return None
    return line[np.newaxis, : len(cells)]


def _side(problem: Problem, grids: Grids, lines: Grids, axis: int) -> Callable[[Expression], Argument] | None:
    """The canvas's height or width, for a program that gives the line."""
    wanted = [grid.shape[axis] for grid in grids]
    for factor, offset in _SIDES:
        if wanted == [factor * line.size + offset for line in lines]:
            return lambda line: call(logic.linear, call(geometry.side_length, line, RIGHT), factor, offset)
    if len(set(wanted)) == 1:
        return lambda line: wanted[0]
    sizes = predicted_sizes(problem) if grids is problem.outputs else []
    return (lambda line: sizes[0][axis]) if sizes else None


def _spelled(
    height: Callable[[Expression], Argument],
    width: Callable[[Expression], Argument],
    path: str,
    turn: int,
    line: Expression,
) -> Expression:
    canvas = call(selection.block, height(line), width(line), 0)
    return call(figures.spelled, line, call(figures.path_number, canvas, path, turn))
