"""What this process and those below it have cost."""

import os
import re
import resource
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil

# A look reads the whole process table. This trades that cost against missing a short-lived process. Guessed.
_LOOK_SECONDS = 0.5


class _Children:
    """The most memory that the living processes below this one have been seen to hold, and when they were seen."""

    peak_bytes = 0
    seen_at = 0.0


def cpu_seconds(with_children: bool) -> float:
    """Finding living children means reading the whole process table, so it is done only when asked."""
    if not with_children:
        return time.process_time()
    ended = os.times()
    total = time.process_time() + ended.children_user + ended.children_system
    for child in _living_children():
        with suppress(psutil.Error):
            total += sum(child.cpu_times()[:4])
    return total


def watch_children(at_once: bool = False) -> None:
    """Notes their memory. It may be called often, and looks only now and then unless `at_once`."""
    if at_once or time.monotonic() - _Children.seen_at >= _LOOK_SECONDS:
        _living_children()


def peak_memory_bytes() -> int:
    """This process's peak, and that of those below it."""
    own = _peak_bytes(psutil.Process()) if sys.platform == "linux" else _rusage_bytes(resource.RUSAGE_SELF)
    # A child's count starts from its parent's, so only one that is larger says anything of the child.
    ended = _rusage_bytes(resource.RUSAGE_CHILDREN)
    return own + max(_Children.peak_bytes, ended if ended > own else 0)


def _living_children() -> list[psutil.Process]:
    children = psutil.Process().children(recursive=True)
    _Children.peak_bytes = max(_Children.peak_bytes, sum(map(_peak_bytes, children)))
    _Children.seen_at = time.monotonic()
    return children


def _peak_bytes(process: psutil.Process) -> int:
    """Linux's `ru_maxrss` survives `exec`, and so may be the launcher's. `VmHWM` does not."""
    with suppress(OSError, psutil.Error):
        if sys.platform != "linux":
            return process.memory_info().rss
        if found := re.search(rb"VmHWM:\s*(\d+) kB", Path(f"/proc/{process.pid}/status").read_bytes()):
            return 1024 * int(found[1])
    return 0


def _rusage_bytes(who: int) -> int:
    return resource.getrusage(who).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
