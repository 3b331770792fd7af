"""Numba's cache on disk, made so that nothing that happens to it costs more than compiling again.

Numba trusts its files. It raises on one that is empty or cut off, and runs whatever machine code it finds in one
that is garbled. So each entry here carries a checksum, and any entry that cannot be loaded counts as missing: the
kernel is then compiled, and saving it replaces the damaged files.
"""

import pickle
import zlib
from contextlib import suppress
from typing import Any

from numba.core.caching import CompileResultCacheImpl, FunctionCache
from numba.core.runtime import rtsys
from numba.core.serialize import dumps


def enable_cache(compiled: Any) -> None:
    """In place of `cache=True`. Where Numba finds no folder that it can write, the kernel has no cache."""
    with suppress(RuntimeError):
        compiled._cache = _TolerantCache(compiled.py_func)


def seems_cached(compiled: Any) -> bool:
    """Whether the cache has an entry for the kernel's present source."""
    with suppress(Exception):
        return bool(compiled._cache._cache_file._load_index())
    return False


def is_unsaved(compiled: Any) -> bool:
    """Whether a new process would have to compile this kernel again."""
    return not isinstance(compiled._cache, _TolerantCache) or compiled._cache.has_failed


class _Checksummed(CompileResultCacheImpl):  # type: ignore[misc]
    def get_filename_base(self, fullname: str, abiflags: str) -> str:
        """Apart from plain entries, which have another form."""
        return f"{super().get_filename_base(fullname, abiflags)}.crc"

    def reduce(self, result: Any) -> tuple[int, bytes]:
        data = dumps(super().reduce(result))
        return zlib.crc32(data), data

    def rebuild(self, target_context: Any, payload: tuple[int, bytes]) -> Any:
        checksum, data = payload
        return super().rebuild(target_context, pickle.loads(data)) if zlib.crc32(data) == checksum else None


class _TolerantCache(FunctionCache):  # type: ignore[misc]
    """Unpickling damaged bytes can raise any exception at all."""

    _impl_class = _Checksummed
    has_failed = False

    def load_overload(self, signature: Any, target_context: Any) -> Any:
        """Numba's own first imports all that compiling needs, a third of a second.

        Loading needs only its runtime.
        """
        with suppress(Exception):
            rtsys.initialize(target_context)
            return self._load_overload(signature, target_context)
        return None

    def save_overload(self, signature: Any, result: Any) -> None:
        try:
            super().save_overload(signature, result)
        except Exception:
            # Saving reads the index first, so a damaged one is emptied. A full disk leaves the kernel unsaved.
            try:
                self.flush()
                super().save_overload(signature, result)
            except OSError:
                self.has_failed = True
