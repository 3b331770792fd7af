"""Compiled loops. A kernel's annotations are its signature, so each is compiled once and cached on disk.

Kernels do not check their indices. `dsl.language.checking` keeps values that are out of bounds away from them.
"""

import inspect
import sys
import zlib
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar, cast

import numba
from numba.core.registry import CPUDispatcher

from dsl.kernel_cache import enable_cache

Function = TypeVar("Function", bound=Callable[..., Any])

_GRID, _FIELD, _VECTOR = numba.uint8[:, :], numba.int32[:, :], numba.int32[:]
_TYPES = {
    "int": numba.int64,
    "Colour": numba.int64,
    "float": numba.float64,
    "bool": numba.boolean,
    "Grid": _GRID,
    "Layer": _GRID,
    "Mask": numba.boolean[:, :],
    "Field": _FIELD,
    "Table": _FIELD,
    "Steps": _FIELD,
    "Cells": numba.types.Array(numba.uint8, 1, "C", readonly=True),
    "Partners": _VECTOR,
    "Numbers": _VECTOR,
    "Colours": _VECTOR,
    "Choice": numba.boolean[:],
    "Fields": numba.int32[:, :, ::1],
    "BitPlanes": numba.uint64[:, :, ::1],
    "Bits": numba.uint64[::1],
    "BitRows": numba.uint64[:, ::1],
    "Board": numba.int64[::1],
    "Boards": numba.int64[:, ::1],
    "Costs": numba.float64[::1],
    "Matrix": numba.float32[:, ::1],
    "Vector": numba.float32[::1],
    "Links": numba.int32[:, ::1],
    "Codes": numba.uint8[:, ::1],
}

KERNELS: list[Any] = []
_source = cache(inspect.getsource)


def kernel(function: Function) -> Function:
    """For a loop that Python calls. Its module needs `from __future__ import annotations`."""
    function.__qualname__ += f"_{_digest_of_imports(function):08x}"
    KERNELS.append(compiled := numba.njit(nogil=True, no_cfunc_wrapper=True)(function))
    enable_cache(compiled)
    return cast(Function, compiled)


def helper(function: Function) -> Function:
    """For a function that only kernels call."""
    return cast(Function, _Helper.of(function))


def leaf(function: Function) -> Function:
    """For a helper that allocates nothing. Numba then counts no references to its arrays, which is most of the time
    of a short one.
    """
    return cast(Function, _Helper.of(function, _nrt=False))


class _Helper(CPUDispatcher):  # type: ignore[misc]
    """Numba would compile a version for each literal argument and each width of integer, and each with wrappers for
    Python and C to call. This has one version for them all, and no wrappers.
    """

    @classmethod
    def of(cls, function: Callable[..., Any], **options: bool) -> "_Helper":
        options |= {"nopython": True, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
        return cls(function, targetoptions=options)

    def get_call_template(self, args: tuple[Any, ...], kws: dict[str, Any]) -> Any:
        return super().get_call_template(tuple(map(_widened, args)), kws)

    def __call__(self, *_: object) -> None:
        raise TypeError(f"only a kernel can call {self.__name__}")


def _widened(kind: Any) -> Any:
    kind = numba.types.unliteral(kind)
    if isinstance(kind, numba.types.BaseAnonymousTuple):
        return numba.types.Tuple(list(map(_widened, kind)))
    return numba.int64 if isinstance(kind, numba.types.Integer) and kind.bitwidth < 64 else kind


def prepare(compiled: Any) -> None:
    """Compiles a kernel or loads it from the cache. Arrays of any layout then use this one version."""
    if not compiled.signatures:
        names = [name for key, name in compiled.py_func.__annotations__.items() if key != "return"]
        compiled.compile(tuple(_TYPES[name] for name in names))
        compiled.disable_compile()


def prepare_on_first_call(compiled: Any) -> None:
    """Numba asks a kernel that has no version yet to compile one for the arguments.

    It then gets the declared one.
    """

    def prepared(*_: object) -> Any:
        del compiled._compile_for_args
        prepare(compiled)
        return compiled

    compiled._compile_for_args = prepared


def prepare_all() -> None:
    for compiled in KERNELS:
        prepare(compiled)


def compiled_count() -> int:
    """It rises whenever a kernel is compiled or loaded."""
    return sum([len(compiled.overloads) for compiled in KERNELS])


def _digest_of_imports(function: Callable[..., Any]) -> int:
    """Numba's cache watches only a kernel's own file, yet bakes in other files' constants and helpers."""
    return zlib.crc32(repr(_baked_in(function)).encode())


def _baked_in(function: Callable[..., Any]) -> list[object]:
    """The constants that its file names; and for each helper from another file, that file and what it bakes in."""
    parts: list[object] = []
    for value in function.__globals__.values():
        if isinstance(value, int):
            parts.append(value)
        elif hasattr(value, "py_func") and value.__module__ != function.__module__:
            parts += [_source(sys.modules[value.__module__]), _baked_in(value.py_func)]
    return parts
