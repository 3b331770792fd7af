"""What this process and those below it have cost."""

import os
import resource
import sys
import time
from contextlib import suppress

import psutil


def cpu_seconds(with_children: bool) -> float:
    """Finding living children means reading the whole process table, so it is done only when asked."""
    if not with_children:
        return time.process_time()
    ended = os.times()
    total = time.process_time() + ended.children_user + ended.children_system
    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            total += sum(child.cpu_times()[:4])
    return total


def peak_memory_bytes() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
