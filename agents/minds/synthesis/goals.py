"""The outputs, and what they were before an easy last step, so that a search need only get that far."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial, reduce
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from agents.minds.search.problem import Finding, Problem
from agents.minds.synthesis.last_steps import colour_for, last_steps
from agents.minds.synthesis.output_sizes import TOTALS
from dsl.grid import COLOURS, Grid, same
from dsl.kernels import kernel
from dsl.language.expression import INPUT, Argument, Expression, call
from dsl.language.values import AXES, CLEAR, DOWN, RIGHT, TURNS, Step
from dsl.ops.colours import recolour, tinted
from dsl.ops.geometry import crop, flip, rotate, side_length, turn_grid
from dsl.ops.resizing import fractal, mosaic, scale, stretch, unfold, unfold_on_edge

Cells = NDArray[np.uint8]
Shapes = tuple[tuple[int, ...], ...]

# The numbers below were set by hand, and no measurement of any one of them is on record.

# For each colour that a last step changes. Less lets recolouring make more wrong programs fit.
_RECOLOURING_COST = 1.5


def joined(grids: tuple[Grid, ...]) -> Cells:
    return np.frombuffer(b"".join([grid.tobytes() for grid in grids]), np.uint8)


@dataclass(frozen=True, eq=False)
class Goal:
    """`finish` turns a program for these grids into one for the outputs. An outline may be in any colours."""

    grids: tuple[Grid, ...]
    finish: Callable[[Expression], Expression]
    is_outline: bool = False

    @cached_property
    def shapes(self) -> Shapes:
        return tuple(grid.shape for grid in self.grids)

    @cached_property
    def cells(self) -> Cells:
        return joined(self.grids)

    def errors(self, cells: Cells) -> tuple[int, int]:
        """The wrong cells as they are, and after the best recolouring."""
        return _errors(cells, self.cells)

    def finding(self, expression: Expression, cells: Cells) -> Finding:
        """For cells that a recolouring makes right."""
        table = np.arange(CLEAR + 1)
        table[cells[: len(self.cells)]] = self.cells
        pairs = [int(colour) for old in range(COLOURS) if table[old] != old for colour in (old, table[old])]
        if self.is_outline and 0 not in pairs:
            pairs = []
        program = self.finish(call(recolour, expression, *pairs) if pairs else expression)
        # A recolouring that has few cells to go by can make almost anything fit.
        luck = len(pairs) * _RECOLOURING_COST * (1 + 30 / len(self.cells)) / 2
        return Finding(program, program.cost + luck + 20 / len(self.cells))


@kernel
def _errors(cells: Cells, wanted: Cells) -> tuple[int, int]:
    counts = np.zeros((CLEAR + 1, COLOURS), np.int32)
    for cell in range(len(wanted)):
        counts[cells[cell], wanted[cell]] += 1
    as_they_are = recoloured = len(wanted)
    for colour in range(COLOURS):
        as_they_are -= counts[colour, colour]
        best = 0
        for count in counts[colour]:
            best = max(best, count)
        recoloured -= best
    return as_they_are, recoloured


def goals(problem: Problem) -> Iterator[Goal]:
    """The outputs themselves come first."""
    yield Goal(problem.outputs, lambda program: program)
    if not problem.keeps_size:
        yield from (_before(flip, problem, axis, axis) for axis in AXES)
        yield from (_before(rotate, problem, quarters, 4 - quarters) for quarters in (1, 2, 3))
    yield from _unrepeated(problem)
    yield from _unstriped(problem)
    for grids, finish in last_steps(problem):
        yield Goal(grids, finish)
    yield from _untinted(problem)
    yield from _unfolded(problem)
    yield from plans_of_copies(problem)


def _unrepeated(problem: Problem) -> Iterator[Goal]:
    for factor in (2, 3, 4, 5, *TOTALS):
        yield from _unscaled(problem, factor)
    for down, across in ((1, 2), (2, 1), (2, 2), (1, 3), (3, 1), (3, 3)):
        yield from _untiled(problem, down, across)


def plans_of_copies(problem: Problem) -> Iterator[Goal]:
    """Outputs whose blocks are each blank or a copy of the input's drawing: a cell for each block."""
    for motif in () if problem.keeps_size else (INPUT, call(crop, INPUT)):
        plans = []
        for copy, output in zip(problem.batch.values(motif) or (), problem.outputs, strict=False):
            if len(output) % len(copy) or output.shape[1] % copy.shape[1] or not 1 < copy.size < output.size:
                break
            problem.meter.spend(25)
            blocks = output.reshape(-1, len(copy), output.shape[1] // copy.shape[1], copy.shape[1])
            plan = np.asarray(blocks.any(axis=(1, 3)), np.uint8)
            if not same(fractal(plan, copy), output):
                break
            plans.append(plan)
        if len(plans) == len(problem.outputs) and not all(map(np.all, plans)):
            yield Goal(tuple(plans), partial(_copied, motif), is_outline=True)
            return


def _copied(motif: Expression, plan: Expression) -> Expression:
    return call(fractal, plan, motif)


def _untinted(problem: Problem) -> Iterator[Goal]:
    """Outputs that are each a shape in one colour, which has a role in the input."""
    inks = [set(output.tobytes()) for output in problem.outputs]
    are_shapes = all(len(each) == 2 and 0 in each for each in inks) and len(set.union(*inks)) > 2
    if ink := are_shapes and colour_for(problem, list(map(max, inks))):
        shapes = Problem(problem.inputs, [np.sign(output) for output in problem.outputs], problem.meter)
        for goal in (Goal(shapes.outputs, lambda program: program), *_unrepeated(shapes), *_unfolded(shapes)):
            yield Goal(goal.grids, partial(_tinted, goal, ink), is_outline=True)


def _tinted(goal: Goal, ink: Argument, program: Expression) -> Expression:
    return call(tinted, goal.finish(program), ink)


def _unfolded(problem: Problem) -> Iterator[Goal]:
    """Each half or quarter of outputs that are their own mirror images, with the middle line if there is one."""
    ways: list[list[tuple[Callable[..., Any], Step]]] = []
    for axis, side in enumerate(() if problem.keeps_size else (DOWN, RIGHT)):
        problem.meter.spend(10)
        parities = {output.shape[axis] % 2 if output.shape[axis] > 2 else None for output in problem.outputs}
        if parities in ({0}, {1}) and all(same(flip(output, side), output) for output in problem.outputs):
            ways.append([(unfold_on_edge if 1 in parities else unfold, step) for step in (side, -side)])
    for steps in product(*ways) if ways else ():
        grids = problem.outputs
        for _, step in steps:
            grids = tuple(_first_half(grid, step) for grid in grids)
        yield Goal(grids, partial(reduce, lambda program, way: call(way[0], program, way[1]), steps))


def _first_half(grid: Grid, step: Step) -> Grid:
    way = step.dy + step.dx
    return grid[::way][: (len(grid) + 1) // 2][::way] if step.dy else _first_half(grid.T, Step(way, 0)).T


def _before(function: Callable[..., Grid], problem: Problem, argument: Argument, inverse: Argument) -> Goal:
    grids = tuple(function(output, inverse) for output in problem.outputs)
    return Goal(grids, lambda program: call(function, program, argument))


def _unscaled(problem: Problem, factor: Argument) -> Iterator[Goal]:
    factors = problem.batch.values(factor) or (0,)
    if min(factors) > 0 and max(factors) > 1:
        grids = tuple(output[::by, ::by] for output, by in zip(problem.outputs, factors, strict=False))
        if all(map(same, map(scale, grids, factors), problem.outputs)):
            yield Goal(grids, lambda program: call(scale, program, factor))


def _untiled(problem: Problem, down: int, across: int) -> Iterator[Goal]:
    if not any(len(output) % down or output.shape[1] % across for output in problem.outputs):
        grids = tuple(output[: len(output) // down, : output.shape[1] // across] for output in problem.outputs)
        layout, errors = best_layout(grids, problem.outputs, down, across)
        if not errors and layout.strip(".;") != "0":
            yield Goal(grids, lambda program: call(mosaic, program, layout))


def _unstriped(problem: Problem) -> Iterator[Goal]:
    """Outputs whose rows, or columns, are each of one colour: a line of cells, stretched."""
    for axis, side in enumerate((DOWN, RIGHT)):
        lines = tuple(output.take([0], 1 - axis) for output in problem.outputs)
        widths = [output.shape[1 - axis] for output in problem.outputs]
        if max(widths) > 1 and all((a == b).all() for a, b in zip(lines, problem.outputs, strict=True)):
            if len(set(widths)) == 1:
                yield Goal(lines, partial(_striped, side, widths[0]))
            elif widths == [line.size for line in lines]:
                yield Goal(lines, partial(_striped, side, None))


def _striped(side: Step, width: int | None, line: Expression) -> Expression:
    """With no width, as a square."""
    across = width or call(side_length, line, side)
    return call(stretch, line, *((1, across) if side == DOWN else (across, 1)))


def best_layout(sources: tuple[Grid, ...], outputs: tuple[Grid, ...], down: int, across: int) -> tuple[str, int]:
    """The `mosaic` of the sources that comes nearest to the outputs, and its wrong cells."""
    errors = np.zeros((len(TURNS) + 1, down, across))
    for source, output in zip(sources, outputs, strict=False):
        blocks = output.reshape(down, len(source), across, -1).swapaxes(1, 2)
        for turn, image in enumerate([*(turn_grid(source, turn) for turn in TURNS), 0 * source]):
            errors[turn] += (blocks != image).sum(axis=(2, 3)) if image.shape == source.shape else np.inf
    layout = ";".join("".join("01234567."[turn] for turn in row) for row in errors.argmin(axis=0))
    return layout, int(errors.min(axis=0).sum())
