"""A lock goes with the process that holds it, so a dead one frees it."""

import fcntl
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from dsl.inputs import InputError


@contextmanager
def alone_in(folder: Path, refusal: str, waits: bool = False) -> Iterator[Callable[[], object]]:
    """If another process is there, it `waits` its turn, or else raises `InputError`.

    It yields a function that says that this process is on its way out, after which any other waits.
    """
    folder.mkdir(exist_ok=True)
    with (folder / "lock").open("a") as lock:
        # A lock file that is not empty has a holder who is leaving.
        while not _takes(lock, fcntl.LOCK_EX | (0 if waits or lock.tell() else fcntl.LOCK_NB)):
            # A process that only asks `is_held` shares the lock for a moment, and must turn nobody away.
            if is_held(folder):
                raise InputError(refusal)
        lock.truncate(0)
        yield lambda: lock.truncate(1)


def is_held(folder: Path) -> bool:
    """Whether a process is `alone_in` it. Raises `OSError` if its lock is missing or cannot be read."""
    with (folder / "lock").open() as lock:
        return not _takes(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)


def _takes(lock: TextIO, how: int) -> bool:
    try:
        fcntl.flock(lock, how)
    except BlockingIOError:
        return False
    return True
