"""Files that other processes read while they are being replaced, and that must outlast a power cut."""

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO


@contextmanager
def replacing(path: Path, *, private: bool = False, durable: bool = True) -> Iterator[BinaryIO]:
    """Readers see the old content or the new, never a part. If it is `durable`, so it is after a power cut."""
    draft = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        draft.touch(mode=0o600 if private else 0o666)
        with draft.open("wb") as file:
            yield file
            if durable:
                file.flush()
                os.fsync(file.fileno())
        draft.replace(path)
        if durable:
            sync(path.parent)
    finally:
        draft.unlink(missing_ok=True)


def write_atomically(path: Path, data: bytes, *, private: bool = False, durable: bool = True) -> None:
    with replacing(path, private=private, durable=durable) as file:
        file.write(data)


def make_folder(path: Path, mode: int = 0o777) -> None:
    """With its parents. A file is durable only once every folder on the way to it is."""
    if not path.is_dir():
        if not path.parent.exists():
            make_folder(path.parent)
        path.mkdir(mode, exist_ok=True)
        sync(path.parent)


def sync(path: Path) -> None:
    """Puts a file, or a folder's list of names, on the disk."""
    # Some network file systems cannot sync a folder, and a folder may be writable but not readable.
    try:
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
    except OSError as error:
        if error.errno not in (errno.EINVAL, errno.ENOTSUP, errno.EACCES):
            raise


def remove_drafts(folder: Path) -> None:
    """Those that a killed writer left."""
    for draft in folder.glob(".*.tmp"):
        draft.unlink()


def is_disk_full(error: OSError) -> bool:
    return error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
