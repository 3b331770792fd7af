"""A program as a row of stages, each of which sees only the grid that the one before it made.

A program can be cut at a part that gives a grid if every use of `input` lies within that part. Then the rest needs
nothing but that grid, and is the same expression with `input` in the part's place.
"""

from collections import Counter
from collections.abc import Iterator
from functools import lru_cache

from dsl.language.expression import INPUT, Argument, Expression, call
from dsl.ops.forms import skill, then


def followed_by(first: Expression, second: Expression) -> Expression:
    """Nested where that repeats nothing, and otherwise joined by `then`."""
    if INPUT in (first, second):
        return second if first is INPUT else first
    parts = list(_parts(second))
    if parts.count(INPUT) == 1 and all(part is INPUT or not part.operation.is_form for part in parts):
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
    if all(part is INPUT or not part.operation.is_form for part in (program, *parts)):
        uses = Counter(parts)
        for part in uses:
            is_step = part is not INPUT and part.operation.gives == "Grid"
            if is_step and uses[part] * _inputs_in(part) == uses[INPUT]:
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
    waiting = [expression]
    while waiting:
        yield (part := waiting.pop())
        waiting += [argument for argument in reversed(part.arguments) if isinstance(argument, Expression)]


@lru_cache(maxsize=1 << 12)
def _inputs_in(expression: Expression) -> int:
    parts = (argument for argument in expression.arguments if isinstance(argument, Expression))
    return 1 if expression is INPUT else sum(map(_inputs_in, parts))


def _replaced(expression: Expression, old: Expression, new: Expression) -> Expression:
    if expression is old:
        return new
    arguments: list[Argument] = [
        _replaced(part, old, new) if isinstance(part, Expression) else part for part in expression.arguments
    ]
    return Expression(expression.operation, tuple(arguments))
