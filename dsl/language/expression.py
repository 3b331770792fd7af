"""Operations, each declared once, and the expressions built from them."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, ClassVar, TypeVar
from weakref import WeakValueDictionary

from dsl.language.signature import Accepts, Signature, signature_of, type_name
from dsl.language.types import Type
from dsl.language.values import DIRECTION_NAMES, TURNS, Step

Function = TypeVar("Function", bound=Callable[..., Any])

FORMS = "forms"
# The families of what plug-ins declare.
ADDED_OPERATIONS = "added operations"
ADDED_FACTS = "added facts"
_NO_ARGUMENTS = Signature((), (), Type.GRID)


@dataclass(frozen=True, eq=False)
class Operation:
    """A function that programs can call.

    `takes` and `gives` are its annotations' names, by which a search fills in its arguments. `cost` is its
    description length, to which its first `counted` arguments add theirs, or all of them. Its work is about
    `overhead` microseconds and `effort` ns a cell. An added one lists the `choices` for each argument after its
    grid.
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
    signature: Signature = _NO_ARGUMENTS
    choices: tuple[tuple[Step | int | str, ...], ...] = ()
    # A form runs other expressions, and so is given the batch and its arguments unevaluated.
    is_form: bool = field(init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "is_form", self.family == FORMS)


# By name, in the order of import. `dsl.ops.all_operations` gives them in an order that can be relied on.
OPERATIONS: dict[str, Operation] = {}
# Those of the plug-ins that are in use, in the order of their names, each with a hash of its code.
ADDED: dict[Operation, str] = {}


@dataclass(frozen=True)
class Family:
    """A group of operations, which the manual lists together and the composer prices together."""

    name: str

    def operation(
        self,
        cost: float,
        effort: int = 3,
        overhead: int = 4,
        counted: int | None = None,
        accepts: Accepts | None = None,
        elementwise: Sequence[str] = (),
    ) -> Callable[[Function], Function]:
        """Declares a pure function of one example's values. It returns None where it does not apply.

        Its annotations say what programs may pass to it. `accepts` says so for parameters that take less or more
        than that, and `elementwise` names those that take a value for each cell or each object alike.
        """

        def declare(function: Function) -> Function:
            name, signature = function.__name__, signature_of(function, accepts or {}, elementwise)
            if name in OPERATIONS:
                raise ValueError(f"there is already an operation named {name}")
            *takes, gives = map(type_name, function.__annotations__.values())
            OPERATIONS[name] = Operation(
                name, self.name, function, tuple(takes), gives, cost, effort, overhead, counted, signature
            )
            return function

        return declare


operation = Family("other").operation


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


# A search writes the same expressions for each view and task, so the latest are kept alive and not made again.
_recent = lru_cache(maxsize=1 << 15)(Expression)


def call(function: Callable[..., Any], *arguments: Argument) -> Expression:
    return _recent(OPERATIONS[function.__name__], arguments)


def cost_of(argument: Argument) -> float:
    """All colours but the background cost the same, so that no result depends on the palette.

    A longer step costs more, being likelier to fit by chance. The amounts were chosen by hand, not measured.
    """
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


INPUT = Expression(Operation("input", FORMS, lambda: None, (), "Grid", 0.0, 0, 0), ())
