"""Bounding the memory of a mind's paused searches.

In an auction a mind has a paused search for each round in flight, and one that paused in a long step may hold
hundreds of megabytes. A search depends only on its work, so it can be dropped and later repeated up to the same
point. That changes no result. Slices double, so it at most doubles the search's time.
"""

import ctypes
import gc
from collections.abc import Callable

import psutil

from agents.solver import Effort, Progress, Solution

# Past this, paused searches are dropped. The running one was measured to add up to 430 MB, on the largest puzzles
# of noise, and an agent should stay under 1 GB.
MOST_RESIDENT_BYTES = 500 * 10**6
# A search that has done less work holds too little to matter. Guessed.
_LEAST_WORK = 200_000
# glibc keeps what a thread has freed for that thread, unless it is asked. Other allocators have no such call.
_malloc_trim = getattr(ctypes.CDLL(None), "malloc_trim", int)


class DroppableEffort(Effort):
    """`start` begins the same search each time. `paused` is shared by all the efforts of one mind."""

    def __init__(self, start: Callable[[], Effort], paused: list["DroppableEffort"]) -> None:
        self._start, self._paused, self._work = start, paused, 0
        self._search = start()

    def advance(self, work: int) -> None:
        if self.is_finished:
            return
        self._leave_paused()
        self._work += work
        if is_large := self._work >= _LEAST_WORK:
            self._make_room()
        if isinstance(self._search, _Dropped):
            self._search, work = self._start(), self._work
        try:
            self._search.advance(work)
        finally:
            self.is_finished = self._search.is_finished
        if is_large and not self.is_finished:
            self._paused.append(self)

    def solution(self) -> Solution:
        return self._search.solution()

    def progress(self) -> Progress:
        return self._search.progress()

    def close(self) -> None:
        self._leave_paused()
        self.is_finished = True
        self._search.close()

    def _leave_paused(self) -> None:
        if self in self._paused:
            self._paused.remove(self)

    def _make_room(self) -> None:
        """The latest to pause goes first, since the rounds take turns and it will be needed last."""
        while _is_over_the_limit() and self._paused:
            self._paused.pop()._drop()
            gc.collect()

    def _drop(self) -> None:
        search, self._search = self._search, _Dropped(self._search)
        search.close()


class _Dropped(Effort):
    """What a search had found when it was dropped."""

    def __init__(self, search: Effort) -> None:
        self._solution, self._progress = search.solution(), search.progress()

    def solution(self) -> Solution:
        return self._solution

    def progress(self) -> Progress:
        return self._progress


def _is_over_the_limit() -> bool:
    """Even after giving back what is free."""
    process = psutil.Process()
    if process.memory_info().rss > MOST_RESIDENT_BYTES:
        _malloc_trim(0)
    return process.memory_info().rss > MOST_RESIDENT_BYTES
