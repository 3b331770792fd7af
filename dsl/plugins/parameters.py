"""The parameters of a user's operation or fact, after its grid."""

import inspect
import math
import re
from collections.abc import Callable
from typing import Any, Literal, NamedTuple, get_args, get_origin

from dsl.grid import COLOURS
from dsl.inputs import InputError
from dsl.language.signature import type_name
from dsl.language.types import Domain, Type, between, one_of
from dsl.language.values import DIRECTIONS, Step

# Each list of arguments is a move of the search, which has about a thousand of its own. Chosen by hand.
MAX_VERSIONS = 256
_MAX_NUMBER = 10**6
_GRID_ANNOTATIONS = ("Grid", "ndarray", "_empty")
_FORMS = 'Colour, Direction, or its choices, as in Literal[1, 2, 3] or Literal["rows", "columns"]'


class Choices(NamedTuple):
    """A parameter's name, its type's name in the language, what a program may give it, and all such values."""

    name: str
    kind: str
    domain: Domain
    values: tuple[Step | int | str, ...]


def parameters_of(function: Callable[..., Any]) -> list[Choices]:
    """One that has a default, and no annotation that a search could fill in, keeps that default."""
    try:
        first, *others = inspect.signature(function, eval_str=True).parameters.values()
    except ValueError:
        raise InputError("it must take a grid") from None
    except (NameError, AttributeError, SyntaxError) as error:
        raise InputError(f"its annotations cannot be read: {error}") from None
    is_positional = first.kind in (first.POSITIONAL_ONLY, first.POSITIONAL_OR_KEYWORD)
    if not is_positional or type_name(first.annotation) not in _GRID_ANNOTATIONS:
        raise InputError(f"its first parameter must be a Grid, not {first}")
    found = []
    for parameter in others:
        if parameter.kind not in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY):
            raise InputError(f"its parameter {parameter} must be one that can be given by name")
        if choices := _choices(parameter.name, parameter.annotation):
            found.append(choices)
        elif parameter.default is parameter.empty:
            raise InputError(f"annotate its parameter {parameter.name} with {_FORMS}")
    if (versions := math.prod(len(each.values) for each in found)) > MAX_VERSIONS:
        raise InputError(f"its parameters can be filled in {versions:,} ways; the most is {MAX_VERSIONS}")
    return found


def _choices(name: str, annotation: Any) -> Choices | None:
    if get_origin(annotation) is Literal:
        return _listed(name, get_args(annotation))
    if (kind := type_name(annotation)) == "Colour":
        return Choices(name, kind, between(0, COLOURS - 1), tuple(range(COLOURS)))
    if kind == "Direction":
        domain = Domain((Type.STEP,), "one of the eight directions", DIRECTIONS.__contains__)
        return Choices(name, kind, domain, DIRECTIONS)
    return None


def _listed(name: str, values: tuple[Any, ...]) -> Choices:
    if all(type(value) is int and abs(value) <= _MAX_NUMBER for value in values):
        domain = Domain((Type.NUMBER,), f"one of {', '.join(map(str, values))}", values.__contains__)
        return Choices(name, "int", domain, values)
    if all(type(value) is str and re.fullmatch(r"\w{1,32}", value, re.ASCII) for value in values):
        return Choices(name, "str", one_of(values), values)
    raise InputError(f"the choices of {name} must be all single words, or all whole numbers up to a million")
