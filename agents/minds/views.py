"""Reversible views: other ways of looking at a puzzle, under which any search can run."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from agents.minds.problem import Finding, Problem
from dsl.language.expression import INPUT, Argument, Expression, call
from dsl.ops.colours import dominant, histogram, swap

_PLAIN_BACKGROUND_SHARE = 0.3


@dataclass(frozen=True)
class View:
    """`enter` makes the inputs of `problem`; `leave` turns an expression for its output into one for the true."""

    problem: Problem
    enter: Expression = INPUT
    leave: Callable[[Expression], Expression] = lambda program: program
    cost: float = 0.0

    def report(self, finding: Finding) -> Finding:
        return Finding(self.leave(finding.after(self.enter).program), finding.cost + self.cost)


def views(problem: Problem) -> list[View]:
    """The likeliest first."""
    return list(_backgrounds(problem))


def _backgrounds(problem: Problem) -> Iterator[View]:
    """Operations take 0 for the background, so another background is swapped with it."""
    colours = [dominant(grid) for grid in problem.inputs]
    black = sum(histogram(grid)[0] / grid.size for grid in problem.inputs) / len(colours)
    if not any(colours):
        yield View(problem)
        return
    background: Argument = colours[0] if len(set(colours)) == 1 else call(dominant, INPUT)
    inputs = [swap(grid, colour, 0) for grid, colour in zip(problem.inputs, colours, strict=True)]
    outputs = [swap(grid, colour, 0) for grid, colour in zip(problem.outputs, colours, strict=False)]
    swapped = Problem(inputs, outputs, problem.meter)
    enter = call(swap, INPUT, background, 0)
    both = [View(problem), View(swapped, enter, lambda program: call(swap, program, background, 0), 0.5)]
    commonest = sum(histogram(grid)[0] / grid.size for grid in inputs) / len(inputs)
    yield from both if black >= _PLAIN_BACKGROUND_SHARE or commonest < 0.4 else reversed(both)
