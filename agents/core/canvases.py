"""Where the core draws: under a view of the puzzle, on a canvas that has the output's predicted shape."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from agents.core.channels import MAX_LAYERS
from agents.minds.search.problem import Problem, sequence
from agents.minds.search.views import View, full_size, further_views, main_views
from agents.minds.synthesis.candidate_pool import CandidatePool
from agents.minds.synthesis.canvases import canvases
from dsl.grid import COLOURS, Grid, is_grid
from dsl.language.evaluation import Batch, Meter
from dsl.language.expression import INPUT, Expression, Operation
from dsl.language.values import CLEAR
from dsl.programs.running import run_on_all
from dsl.task import Puzzle

_FURTHER_VIEWS = ("window", "turn", "palette")
# The numbers below were set by hand, and no measurement of any one of them is on record.

# Where the size changes: how many canvases are tried, and the most work for finding them. Each is two more arms.
_CANVASES = 2
_CANVAS_WORK = 60_000
# Demonstrations beyond so many cells are left out. Five of the largest fit.
_MAX_CELLS = 4500


@dataclass(frozen=True, eq=False)
class Canvas:
    """What `expression` makes of a view's inputs, to draw on.

    `layers` are other grids of the canvas's shapes. Grids here have their colours renamed by role.
    """

    puzzle: Puzzle
    view: View
    expression: Expression
    layers: tuple[Expression, ...] = ()

    @cached_property
    def grids(self) -> list[Grid]:
        """The demonstrations', then the tests'."""
        return self._renamed(self.expression)

    @cached_property
    def layer_grids(self) -> list[list[Grid]]:
        return [self._renamed(layer) for layer in self.layers]

    @cached_property
    def outputs(self) -> list[Grid]:
        return [self._roles.take(output) for output in self.view.problem.outputs]

    @property
    def program(self) -> str:
        return repr(self._program(()))

    def answer(self, test: int, drawn: Grid) -> Grid | None:
        """A drawing for a test, in the puzzle's own terms."""
        program = self._program((self._roles.argsort().astype(np.uint8).take(drawn),))
        answers = run_on_all(program, Batch([self.puzzle.test_inputs[test]]))
        return answers[0] if answers and is_grid(answers[0]) else None

    def _program(self, drawn: tuple[Grid, ...]) -> Expression:
        core = Expression(Operation("core", "forms", lambda *_: drawn, ("Grid",), "Grid", 0.0, 0, 0), (INPUT,))
        return self.view.restore(core if self.expression is INPUT else sequence(self.expression, core))

    def _renamed(self, expression: Expression) -> list[Grid]:
        return [self._roles[grid] for grid in self.view.problem.batch.values(expression) or ()]

    @cached_property
    def _roles(self) -> Grid:
        """The background stays. Colours that are in most grids come next, and of those the commonest."""
        grids = [grid.tobytes() for grid in (*self.view.problem.inputs, *self.view.problem.outputs)]
        cells = b"".join(grids)

        def role(colour: int) -> tuple[int, int, int]:
            return -sum(colour in grid for grid in grids), -cells.count(colour), cells.find(colour)

        return np.argsort([0, *sorted(range(1, COLOURS), key=role), CLEAR]).astype(np.uint8)


def shortened(puzzle: Puzzle) -> Puzzle:
    cells = np.cumsum([max(before.size, after.size) for before, after in puzzle.demonstrations])
    return replace(puzzle, demonstrations=puzzle.demonstrations[: int((cells <= _MAX_CELLS).sum())])


def find_canvases(puzzle: Puzzle, meter: Meter) -> Iterator[Canvas]:
    """The likeliest first. There is none if the output's shape cannot be predicted."""
    main = main_views(problem := Problem(puzzle.inputs, puzzle.outputs, meter))
    base = full_size(problem, main)
    further = list(further_views(base, _FURTHER_VIEWS))
    if problem.keeps_size:
        yield from (Canvas(puzzle, view, INPUT) for view in (*main[: main.index(base) + 1], *further[:2]))
        return
    yield from (Canvas(puzzle, view, INPUT) for view in further if view.kind == "window")
    yield from _on_canvases(puzzle, base)


def _on_canvases(puzzle: Puzzle, view: View) -> Iterator[Canvas]:
    pool = CandidatePool(view.problem)
    with view.problem.using(1.0, at_most=_CANVAS_WORK):
        for expression in canvases(view.problem):
            pool.offer(expression)
    layers = [layer for layer in pool.nearest(len(pool.layers)) if _are_grids(view, layer.expression)]
    for best in layers[:_CANVASES]:
        others = [layer.expression for layer in layers if layer.shapes == best.shapes and layer is not best]
        yield Canvas(puzzle, view, best.expression, tuple(others[:MAX_LAYERS]))


def _are_grids(view: View, expression: Expression) -> bool:
    grids: Sequence[Grid] | None = view.problem.batch.values(expression)
    return grids is not None and all(map(is_grid, grids))
