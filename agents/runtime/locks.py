"""A lock goes with the process that holds it, so a dead one frees it."""

import fcntl
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from dsl.inputs import InputError


@contextmanager
def alone_in(folder: Path, refusal: str, waits: bool = False) -> Iterator[Callable[[], object]]:
    """If another process is there, it `waits` its turn, or else raises `InputError`.

    It yields a function that says that this process is on its way out, after which any other waits.
    """
    folder.mkdir(exist_ok=True)
    with (folder / "lock").open("a") as lock:
        try:
            # A lock file that is not empty has a holder who is leaving.
            fcntl.flock(lock, fcntl.LOCK_EX | (0 if waits or lock.tell() else fcntl.LOCK_NB))
        except BlockingIOError:
            raise InputError(refusal) from None
        lock.truncate(0)
        yield lambda: lock.truncate(1)
