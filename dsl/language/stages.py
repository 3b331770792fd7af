"""A program as a row of stages, each of which sees only the grid that the one before it made."""

from collections.abc import Iterator
from functools import lru_cache

from dsl.language.expression import INPUT, Argument, Expression, call
from dsl.ops.forms import skill, then


def followed_by(first: Expression, second: Expression) -> Expression:
    """Nested where that repeats nothing, and otherwise joined by `then`."""
    if INPUT in (first, second):
        return second if first is INPUT else first
    parts = list(_parts(second))
    if parts.count(INPUT) == 1 and all(part is INPUT or part.operation.family != "forms" for part in parts):
        return _replaced(second, INPUT, first)
    return call(then, first, second)


@lru_cache(maxsize=1 << 12)
def stages(program: Expression) -> tuple[Expression, ...]:
    if program is INPUT:
        return ()
    if program.operation.function is then:
        return tuple(stage for part in program.arguments if isinstance(part, Expression) for stage in stages(part))
    _, *parts = _parts(program)
    # Other forms give `input` a meaning of their own.
    if all(part is INPUT or part.operation.family != "forms" for part in (program, *parts)):
        inputs = parts.count(INPUT)
        for part in parts:
            is_step = part is not INPUT and part.operation.gives == "Grid"
            if is_step and parts.count(part) * list(_parts(part)).count(INPUT) == inputs:
                return (*stages(part), _replaced(program, part, INPUT))
    inner = program.arguments[0] if program.operation.takes[0] == "Grid" else None
    if isinstance(inner, Expression) and not any(isinstance(part, Expression) for part in program.arguments[1:]):
        return (*stages(inner), Expression(program.operation, (INPUT, *program.arguments[1:])))
    return (program,)


def without_skills(expression: Expression) -> Expression:
    """The same program, with each skill's steps in its place."""
    parts = [without_skills(part) if isinstance(part, Expression) else part for part in expression.arguments]
    match parts:
        case [_, Expression() as grid, Expression() as steps] if expression.operation.function is skill:
            return followed_by(grid, steps)
        case _:
            return Expression(expression.operation, tuple(parts))


def _parts(expression: Expression) -> Iterator[Expression]:
    """Itself first, and each part as often as it is written."""
    yield expression
    for argument in expression.arguments:
        if isinstance(argument, Expression):
            yield from _parts(argument)


def _replaced(expression: Expression, old: Expression, new: Expression) -> Expression:
    if expression is old:
        return new
    arguments: list[Argument] = [
        _replaced(part, old, new) if isinstance(part, Expression) else part for part in expression.arguments
    ]
    return Expression(expression.operation, tuple(arguments))
