"""Running a coroutine from plain code."""

import asyncio
from collections.abc import Coroutine
from concurrent.futures import Future
from threading import Thread
from typing import TypeVar

T = TypeVar("T")


def apart(work: Coroutine[None, None, T]) -> T:
    """In a thread of its own, since a notebook's already has a loop. Ctrl-C does not wait for it."""
    result = Future[T]()

    def run() -> None:
        try:
            result.set_result(asyncio.run(work))
        except Exception as error:
            result.set_exception(error)

    Thread(target=run, daemon=True).start()
    return result.result()
