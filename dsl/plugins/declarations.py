"""What users' decorators declare, and which of it is in use in this process.

A declaration that is made while a plug-in is being loaded belongs to that plug-in, and is in use only when it is
given to `use`. Any other is the script's own: it is in use at once, and a later one of its name replaces it, as
when a notebook's cell is run again.
"""

import inspect
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from threading import RLock
from typing import Any, ClassVar

from dsl.inputs import InputError, brief


class Declaration:
    """A user's function under one of the decorators. Names are unique within a `namespace`."""

    noun: ClassVar[str]
    namespace: ClassVar[str]

    def __init__(self, function: Callable[..., Any]) -> None:
        plain = inspect.unwrap(function)
        if not inspect.isfunction(plain) or inspect.iscoroutinefunction(plain):
            name = getattr(function, "__name__", function)
            raise InputError(f"@{self.noun} goes on a plain function, which {brief(name)} is not")
        self.function, self.name = function, plain.__name__
        self.file, self.line = plain.__code__.co_filename, plain.__code__.co_firstlineno
        if not (self.name.isidentifier() and self.name.isascii()):
            raise InputError(f"the {self}: its name must have only a to z, digits and underscores")

    def __str__(self) -> str:
        return f"{self.noun} {self.name}"

    @property
    def key(self) -> tuple[str, str]:
        return self.namespace, self.name

    @property
    def place(self) -> tuple[str, Path, int]:
        """The same for a declaration that was reached twice, such as by two plug-ins that import one module."""
        return self.noun, Path(self.file).resolve(), self.line

    def try_out(self) -> None:
        """Raises `InputError` if the function fails on samples."""
        raise NotImplementedError

    def add(self, origin: str) -> None:
        """`origin` is a hash of the code that it came from, or empty if there is no file to hash."""
        raise NotImplementedError

    def remove(self) -> None:
        raise NotImplementedError


# Each declaration with its origin.
Declared = tuple[Declaration, str]

_collected: ContextVar[list[Declaration] | None] = ContextVar("collected", default=None)
_scripts_own: dict[tuple[str, str], Declared] = {}
_of_plugins: dict[tuple[str, str], Declared] = {}
_added: list[Declaration] = []
# The language's tables are the whole process's, so threads take turns with them.
TABLES_LOCK = RLock()


def declare(declaration: Declaration) -> None:
    vars(declaration.function)["__declaration__"] = declaration
    if (collected := _collected.get()) is not None:
        collected.append(declaration)
        return
    with TABLES_LOCK:
        _scripts_own[declaration.key] = declaration, ""
        _update_tables()


def declaration_of(value: object) -> Declaration | None:
    found = inspect.getattr_static(value, "__declaration__", None)
    return found if isinstance(found, Declaration) else None


def scripts_own() -> list[Declaration]:
    """Those in use that no file stands behind, and that no other process can therefore have."""
    return [declaration for key, (declaration, _) in _scripts_own.items() if key not in _of_plugins]


@contextmanager
def collecting() -> Iterator[list[Declaration]]:
    """Gathers what the block declares, and puts none of it in use."""
    token = _collected.set(collected := list[Declaration]())
    try:
        yield collected
    finally:
        _collected.reset(token)


def is_collecting() -> bool:
    return _collected.get() is not None


def declarations_in_use() -> tuple[Declaration, ...]:
    return tuple(_added)


def use(declared: Iterable[Declared]) -> list[Declared]:
    """These in place of the plug-ins' that were in use, which it returns. They hide the script's of their names."""
    before = list(_of_plugins.values())
    _of_plugins.clear()
    _of_plugins.update({declaration.key: (declaration, origin) for declaration, origin in declared})
    _update_tables()
    return before


def _update_tables() -> None:
    """In the order of their names, so that no result depends on the order of loading."""
    while _added:
        _added.pop().remove()
    for _, (declaration, origin) in sorted((_scripts_own | _of_plugins).items()):
        declaration.add(origin)
        _added.append(declaration)
