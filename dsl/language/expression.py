"""Operations, each declared once, and the expressions built from them."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, ClassVar, TypeVar
from weakref import WeakValueDictionary

from dsl.language.values import DIRECTION_NAMES, TURNS, Step

Function = TypeVar("Function", bound=Callable[..., Any])


@dataclass(frozen=True, eq=False)
class Operation:
    """`cost` is its description length, to which its first `counted` arguments add theirs, or all of them.

    Its work is about `overhead` microseconds and `effort` ns a cell.
    """

    name: str
    family: str
    function: Callable[..., Any]
    takes: tuple[str, ...]
    gives: str
    cost: float
    effort: int
    overhead: int
    counted: int | None = None


OPERATIONS: dict[str, Operation] = {}


def operation(
    cost: float, effort: int = 3, overhead: int = 4, counted: int | None = None
) -> Callable[[Function], Function]:
    """Declares a pure function of one example's values. It returns None where it does not apply."""

    def declare(function: Function) -> Function:
        *takes, gives = function.__annotations__.values()
        name, family = function.__name__, function.__module__.rpartition(".")[2]
        assert name not in OPERATIONS, name
        OPERATIONS[name] = Operation(
            name, family, function, tuple(takes), gives.removesuffix(" | None"), cost, effort, overhead, counted
        )
        return function

    return declare


class Expression:
    """An operation applied to expressions and literals. Each exists once, so comparing and hashing cost nothing."""

    __slots__ = ("__weakref__", "arguments", "cost", "operation")
    _all: ClassVar[WeakValueDictionary[object, "Expression"]] = WeakValueDictionary()
    operation: Operation
    arguments: tuple["Argument", ...]
    cost: float

    def __new__(cls, operation: Operation, arguments: tuple["Argument", ...]) -> "Expression":
        expression = cls._all.get(key := (operation, arguments))
        if expression is None:
            expression = cls._all[key] = super().__new__(cls)
            expression.operation, expression.arguments = operation, arguments
            expression.cost = operation.cost + sum(map(cost_of, arguments[: operation.counted]))
        return expression

    def __repr__(self) -> str:
        name = self.operation.name
        return f"{name}({', '.join(map(text_of, self.arguments))})" if self.operation.takes else name


Argument = Expression | Step | int | str


def call(function: Callable[..., Any], *arguments: Argument) -> Expression:
    return Expression(OPERATIONS[function.__name__], arguments)


def cost_of(argument: Argument) -> float:
    """All colours but the background cost the same, so that no result depends on the palette."""
    if isinstance(argument, Expression):
        return argument.cost
    if isinstance(argument, Step):
        return 0.5 + math.log2(1 + abs(argument.dy) + abs(argument.dx)) / 2 + (argument not in DIRECTION_NAMES)
    return 0.5 if isinstance(argument, str) or not argument else 1.0


def text_of(argument: Argument) -> str:
    if isinstance(argument, Step):
        return DIRECTION_NAMES.get(argument) or f"({argument.dy}, {argument.dx})"
    return repr(argument)


@lru_cache(maxsize=1 << 12)
def all_turned(expression: Expression) -> tuple[Expression, ...]:
    """The expression for each turn, with every direction in it turned."""
    versions = [_versions(argument) for argument in expression.arguments]
    return tuple(Expression(expression.operation, tuple(each[turn] for each in versions)) for turn in TURNS)


def _versions(argument: Argument) -> tuple[Argument, ...]:
    if isinstance(argument, Expression):
        return all_turned(argument)
    return tuple(argument.turned(turn) if isinstance(argument, Step) else argument for turn in TURNS)


INPUT = Expression(Operation("input", "forms", lambda: None, (), "Grid", 0.0, 0, 0), ())
