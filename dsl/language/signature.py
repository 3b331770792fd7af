"""What an operation takes and gives, read from its annotations."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from types import NoneType, UnionType
from typing import Annotated, Any, NamedTuple, Union, get_args, get_origin

from dsl.grid import Grid
from dsl.inputs import InputError
from dsl.language.types import DOMAINS, FOR_EACH_CELL, Domain, Type

# For each parameter whose annotation does not say it all. A `*parameter` may have a group that repeats.
Accepts = Mapping[str, Domain | tuple[Domain, ...]]

_TESTS = Domain((Type.MASK, Type.CHOICE), "a test of each cell or object")
_NUMERIC = (Type.GRID, Type.FIELD, Type.NUMBERS, Type.NUMBER)


class Parameter(NamedTuple):
    name: str
    domain: Domain
    is_elementwise: bool


@dataclass(frozen=True)
class Signature:
    """The `fixed` parameters are followed by any number of the `repeated` group.

    Elementwise parameters take a value for each cell, for each object or for all alike, and the result follows
    them.
    """

    fixed: tuple[Parameter, ...]
    repeated: tuple[Parameter, ...]
    gives: Type

    def parameters(self, count: int) -> tuple[Parameter, ...]:
        """One for each of so many arguments."""
        spare, group = count - len(self.fixed), len(self.repeated)
        if not group and spare:
            raise InputError(f"takes {len(self.fixed)} arguments, not {count}")
        if group and (spare < 0 or spare % group or not count):
            least = len(self.fixed) or group
            raise InputError(f"takes {least}, {least + group}, {least + 2 * group} or more arguments, not {count}")
        return self.fixed + self.repeated * (spare // max(1, group))

    def result(self, elementwise: Sequence[Type]) -> Type:
        """The type that it gives, for these types of its elementwise arguments."""
        arrays = [kind for kind in elementwise if kind is not Type.NUMBER]
        if not arrays:
            if elementwise and self.gives is not Type.NUMBER:
                raise InputError("needs a value for each cell or for each object")
            return self.gives
        if len({kind in FOR_EACH_CELL for kind in arrays}) > 1:
            raise InputError("cannot mix values for each cell with values for each object")
        if self.gives is Type.MASK:
            return Type.MASK if arrays[0] in FOR_EACH_CELL else Type.CHOICE
        return arrays[0]


def signature_of(function: Callable[..., Any], accepts: Accepts, elementwise: Sequence[str]) -> Signature:
    declared = inspect.signature(function)
    if unknown := {*accepts, *elementwise} - declared.parameters.keys():
        raise TypeError(f"operation {function.__name__} has no parameter {min(unknown)}")
    fixed: list[Parameter] = []
    repeated: list[Parameter] = []
    for name, parameter in declared.parameters.items():
        # A form's first parameter is the batch, which a program does not write.
        if type_name(parameter.annotation) != "Batch":
            given = accepts.get(name) or _domain(function, name, parameter.annotation)
            group = repeated if parameter.kind is parameter.VAR_POSITIONAL else fixed
            for domain in given if isinstance(given, tuple) else (given,):
                group.append(
                    Parameter(name, _widened(domain) if name in elementwise else domain, name in elementwise)
                )
    [gives] = _domain(function, "its result", declared.return_annotation).types
    return Signature(tuple(fixed), tuple(repeated), gives)


def type_name(annotation: Any) -> str:
    """The same whether or not the function's module keeps its annotations as text. `| None` is left out."""
    if isinstance(annotation, str):
        return annotation.removesuffix(" | None")
    if get_origin(annotation) in (Union, UnionType):
        return " | ".join(type_name(each) for each in get_args(annotation) if each is not NoneType)
    if get_origin(annotation) is Annotated:
        return str(annotation.__metadata__[-1])
    return "Grid" if annotation == Grid else str(getattr(annotation, "__name__", annotation))


def _domain(function: Callable[..., Any], place: str, annotation: Any) -> Domain:
    if (name := type_name(annotation)) not in DOMAINS:
        raise TypeError(f"operation {function.__name__}: annotate {place} with one of {', '.join(DOMAINS)}")
    return DOMAINS[name]


def _widened(domain: Domain) -> Domain:
    if Type.MASK in domain.types:
        return _TESTS
    allows, single = domain.allows, domain.description if Type.NUMBER in domain.types else "a number"
    return Domain(
        _NUMERIC,
        f"{single}, or one for each cell or object",
        allows and (lambda value: type(value) is not int or allows(value)),
    )
