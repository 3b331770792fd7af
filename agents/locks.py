"""A lock goes with the process that holds it, so a dead one frees it."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from dsl.inputs import InputError


@contextmanager
def alone_in(folder: Path, refusal: str, waits: bool = False) -> Iterator[None]:
    """If another process is there, it `waits` its turn, or else raises `InputError`."""
    folder.mkdir(exist_ok=True)
    with (folder / "lock").open("a") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | (0 if waits else fcntl.LOCK_NB))
        except BlockingIOError:
            raise InputError(refusal) from None
        yield
