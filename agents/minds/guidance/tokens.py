"""What a network predicts of a program: its operations, their named choices, and which feeds which."""

from functools import lru_cache

from dsl.language.expression import INPUT, Expression
from dsl.language.values import DIAGONAL, STRAIGHT, Step

# These join a program's parts, and no search chooses them.
_GLUE = {"input", "then", "skill", "stack", "where", "every", "no", "equal", "draw", "chosen", "inked", "behind"}


@lru_cache(maxsize=1 << 14)
def tokens_of(expression: Expression, given: Expression = INPUT) -> frozenset[str]:
    """Without those of `given`, a part that has already been chosen."""
    if expression is given:
        return frozenset()
    name, tokens = expression.operation.name, set[str]()
    own = {name}
    for argument in expression.arguments:
        if isinstance(argument, Expression):
            tokens |= tokens_of(argument, given)
            if argument is not given and argument.operation.name not in _GLUE:
                own.add(f"{name}<{argument.operation.name}")
        elif isinstance(argument, Step):
            own.add(
                f"{name}:{'straight' if argument in STRAIGHT else 'diagonal' if argument in DIAGONAL else 'far'}"
            )
        elif isinstance(argument, str) and len(argument) > 2 and argument.isidentifier():
            own.add(f"{name}:{argument}")
    return frozenset(tokens if name in _GLUE else tokens | own)
