"""The minds that have been registered in this process."""

from collections.abc import Mapping
from typing import Any

from agents.minds.base.kind import BuiltIn, MindKind
from dsl.inputs import InputError, repeats

SOCIETIES = ("arc", "hand-set", "paper")

_KINDS: dict[str, MindKind[Any]] = {}


def register(kind: MindKind[Any]) -> None:
    """From now on, an upbringing can name this mind, and a roster its built-in upbringings."""
    if kind.name in _KINDS:
        raise InputError(f"there is already a mind named {kind.name}")
    for name, _ in repeats([*built_in_upbringings(), *(each.name for each in kind.built_in)]):
        raise InputError(f"there is already an upbringing named {name}")
    _KINDS[kind.name] = kind


def unregister(kind: MindKind[Any]) -> None:
    del _KINDS[kind.name]


def is_built_in(name: str) -> bool:
    """Whether a mind or an upbringing has this name that no plug-in brought. Only a plug-in's have no file."""
    own = [kind for kind in _KINDS.values() if all(each.file for each in kind.built_in)]
    return any(name in (kind.name, *(each.name for each in kind.built_in)) for kind in own)


def mind_kinds() -> Mapping[str, MindKind[Any]]:
    return _KINDS


def built_in_upbringings() -> dict[str, BuiltIn]:
    """By name, in the order in which their minds were registered."""
    return {each.name: each for kind in _KINDS.values() for each in kind.built_in}
