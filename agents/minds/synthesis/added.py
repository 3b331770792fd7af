"""The operations and facts that plug-ins add, as a search takes them."""

from collections.abc import Iterator
from itertools import product

from agents.minds.search.problem import Problem
from dsl.language.expression import ADDED, ADDED_OPERATIONS, INPUT, Argument, Expression, call
from dsl.ops import colours


def added_calls(problem: Problem) -> Iterator[Expression]:
    """Each added operation and fact on the input, with every list of arguments that is worth trying here."""
    for operation in ADDED:
        columns = [
            _colours(problem) if kind == "Colour" else choices
            for kind, choices in zip(operation.takes[1:], operation.choices, strict=True)
        ]
        yield from (Expression(operation, (INPUT, *arguments)) for arguments in product(*columns))


def added_steps(problem: Problem) -> list[Expression]:
    """Without the facts."""
    return [each for each in added_calls(problem) if each.operation.family == ADDED_OPERATIONS]


def _colours(problem: Problem) -> tuple[Argument, ...]:
    """It may look for its colour or paint with it, so those that all outputs have are tried too."""
    painted = set.intersection(*(set(grid.tobytes()) for grid in problem.outputs))
    roles = (call(role, INPUT) for role in (colours.commonest, colours.rarest))
    return tuple(dict.fromkeys((*problem.shared_colours, *sorted(painted), *roles)))
