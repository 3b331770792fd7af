"""`@operation` and `@fact`, by which a user's function joins the language."""

import inspect
import keyword
import uuid
from collections.abc import Callable
from functools import partial
from typing import Any, overload

from dsl.inputs import InputError, brief, inside
from dsl.language.expression import ADDED, ADDED_FACTS, ADDED_OPERATIONS, OPERATIONS, Function, Operation
from dsl.language.signature import Parameter, Signature, type_name
from dsl.language.types import DOMAINS, Type, any_of
from dsl.language.values import DIRECTION_NAMES
from dsl.ops import all_operations
from dsl.plugins.declarations import Declaration, declare
from dsl.plugins.guard import Guard, any_grid, colour_for_each_cell, number_for_each_cell
from dsl.plugins.parameters import parameters_of

# About what the language's own operations of one idea cost. Chosen by hand.
DEFAULT_COST = 2.0
# A few NumPy calls, with the guard's own checks; and in ns a cell, a light Python loop. Guessed.
DEFAULT_WORK = 30
_EFFORT = 100
_MAX_COST = 100
_MAX_WORK = 1_000_000
# Programs have these names for other things.
_RESERVED = ("input", "core", *DIRECTION_NAMES.values())


class _OperationDeclaration(Declaration):
    noun, namespace, family = "operation", "language", ADDED_OPERATIONS

    def __init__(self, function: Callable[..., Any], cost: float, work: int) -> None:
        super().__init__(function)
        with inside(f"the {self}"):
            _check_number("cost", cost, _MAX_COST)
            _check_number("work", work, _MAX_WORK)
            all_operations()
            if self.name in OPERATIONS or self.name in _RESERVED or keyword.iskeyword(self.name):
                raise InputError("the language has that name already; choose another")
            parameters = parameters_of(function)
        # A function with no file may depend on anything in its process, so it is never taken for another.
        self._unique = uuid.uuid4().hex
        gives, read = self._result()
        self._guard = Guard(self, parameters, read)
        fixed = [("grid", any_of(Type.GRID)), *((each.name, each.domain) for each in parameters)]
        self._operation = Operation(
            self.name,
            self.family,
            self._guard,
            ("Grid", *(each.kind for each in parameters)),
            gives,
            float(cost),
            _EFFORT,
            work,
            signature=Signature(tuple(Parameter(*each, False) for each in fixed), (), DOMAINS[gives].types[0]),
            choices=tuple(each.values for each in parameters),
        )

    def try_out(self) -> None:
        self._guard.try_out()

    def add(self, origin: str) -> None:
        ADDED[self._operation] = origin or self._unique

    def remove(self) -> None:
        del ADDED[self._operation]

    def _result(self) -> tuple[str, Callable[..., Any]]:
        return "Grid", any_grid


class _FactDeclaration(_OperationDeclaration):
    noun, family = "fact", ADDED_FACTS

    def _result(self) -> tuple[str, Callable[..., Any]]:
        is_colour = type_name(inspect.signature(self.function, eval_str=True).return_annotation) == "Grid"
        return ("Grid", colour_for_each_cell) if is_colour else ("Field", number_for_each_cell)


@overload
def operation(function: Function, /) -> Function: ...
@overload
def operation(*, cost: float = ..., work: int = ...) -> Callable[[Function], Function]: ...
def operation(function: Any = None, /, *, cost: float = DEFAULT_COST, work: int = DEFAULT_WORK) -> Any:
    """Adds a function from a grid to a grid to the minds' language. It returns None where it does not apply.

    `cost` is its description length: a cheaper one is tried sooner and believed more readily. `work` is what one
    call counts against the budget, in units of about a microsecond, besides a tenth of a unit for each cell.
    """
    return _decorated(partial(_OperationDeclaration, cost=cost, work=work), function)


@overload
def fact(function: Function, /) -> Function: ...
@overload
def fact(*, cost: float = ..., work: int = ...) -> Callable[[Function], Function]: ...
def fact(function: Any = None, /, *, cost: float = DEFAULT_COST, work: int = DEFAULT_WORK) -> Any:
    """Adds something that the cell rules may ask about each cell. `cost` and `work` are as for `operation`.

    The function returns an array of its grid's shape, of whole numbers or of truth values. If it is annotated
    `-> Grid`, they are colours, which a rule may also paint with.
    """
    return _decorated(partial(_FactDeclaration, cost=cost, work=work), function)


def _decorated(declaration: Callable[[Any], Declaration], function: Any) -> Any:
    """The function stays as it is, so that its owner can still call it."""
    if function is None:
        return partial(_decorated, declaration)
    if isinstance(function, int | float):
        raise InputError(f"give the cost by name, as in (cost={function})")
    declare(declaration(function))
    return function


def _check_number(name: str, value: object, most: int) -> None:
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 < value <= most:
        raise InputError(f"its {name} is a number above 0 and up to {most:,}, not {brief(value)}")
