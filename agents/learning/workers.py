"""Forked processes that share a raising's work."""

import multiprocessing
import os
import signal
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from functools import partial
from threading import Thread
from typing import Any, TypeVar

from threadpoolctl import threadpool_limits

Order = TypeVar("Order")
Result = TypeVar("Result")

# In a worker, the function that it was forked with. It is never pickled.
_inherited: list[Callable[[Any], Any]] = []


@contextmanager
def workers(
    function: Callable[[Order], Result], jobs: int
) -> Iterator[Callable[[Iterable[Order]], Iterator[Result]]]:
    """Gives a `map` of the function. With one BLAS thread each, their sums are the same for any number of jobs."""
    with threadpool_limits(1):
        if jobs == 1:
            yield partial(map, function)
            return
        pool = ProcessPoolExecutor(jobs, multiprocessing.get_context("fork"), _begin, (function,))
        try:
            yield partial(pool.map, _carry_out)
        finally:
            pool.shutdown(cancel_futures=True)


def _carry_out(order: Any) -> Any:
    return _inherited[0](order)


def _begin(function: Callable[[Any], Any]) -> None:
    """A worker leaves Ctrl-C to its parent, and does not outlive it."""

    def leave() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
        os._exit(1)

    _inherited.append(function)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=leave, daemon=True).start()
