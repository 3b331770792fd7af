"""Compiling the kernels before the first round. Agents that start together share the work."""

import fcntl
import gc
from contextlib import ExitStack, suppress
from typing import Any

from agents.learning.cache import cache_folder
from agents.solver import COMPILING, LOADS_ON_DEMAND, ShowProgress
from dsl.kernel_cache import is_unsaved, seems_cached
from dsl.kernels import KERNELS, prepare, prepare_on_first_call
from dsl.ops import all_operations


def warm_up(show_progress: ShowProgress) -> bool:
    """Each takes the kernels that nobody else is compiling, then finds the rest in Numba's cache.

    Returns whether this process compiled any, and a new one could load them all instead.
    """
    all_operations()
    wanted = [compiled for compiled in KERNELS if not compiled.signatures]
    if LOADS_ON_DEMAND.get():
        for compiled in filter(seems_cached, tuple(wanted)):
            prepare_on_first_call(compiled)
            wanted.remove(compiled)
    for wait in (False, True):
        for compiled in wanted:
            if not compiled.signatures and _prepare_alone(compiled, wait) and compiled.stats.cache_misses:
                show_progress(COMPILING, sum(bool(each.signatures) for each in KERNELS), len(KERNELS))
    # Numba leaves so many objects that each full collection of garbage would stall on them.
    gc.freeze()
    return any(compiled.stats.cache_misses for compiled in KERNELS) and not any(map(is_unsaved, KERNELS))


def _prepare_alone(compiled: Any, wait: bool) -> bool:
    with ExitStack() as stack:
        # Without a folder for locks, every agent compiles for itself.
        with suppress(OSError):
            if not seems_cached(compiled) and not _lock(compiled, wait, stack):
                return False
        prepare(compiled)
    return True


def _lock(compiled: Any, wait: bool, stack: ExitStack) -> bool:
    lock = stack.enter_context((cache_folder("locks") / f"{compiled.__module__}.{compiled.__name__}").open("w"))
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
    except BlockingIOError:
        return False
    return True
