"""A search that pauses and continues exactly.

A search's state is its whole call stack, deep inside some learner. So it runs on a thread of its own, and the meter
blocks that thread when a slice is spent. Only one of the two threads runs at any moment, and the search never
learns that it was paused, so the slices' sizes cannot change what it finds.
"""

from collections.abc import Callable
from contextlib import suppress
from contextvars import copy_context
from threading import Semaphore, Thread

from agents.minds.base.overlap import let_searches_overlap
from agents.minds.search.agenda import Agenda
from agents.solver import Effort, Progress, Solution
from dsl.language.evaluation import Spending


class _Closed(BaseException):
    """Unwinds a paused search. No search catches it."""


class SearchEffort(Effort):
    """`search` follows the `agenda`, and counts its work in `count`."""

    def __init__(self, search: Callable[[], None], agenda: Agenda, count: Spending) -> None:
        let_searches_overlap()
        self._agenda = agenda
        self._count = count
        self._search_turn, self._caller_turn = Semaphore(0), Semaphore(0)
        self._failure: Exception | None = None
        count.pause_at, count.pause = 0.0, self._pause
        Thread(target=copy_context().run, args=(self._run, search), daemon=True).start()
        self._caller_turn.acquire()

    def advance(self, work: int) -> None:
        self._count.pause_at += work
        if not self.is_finished and self._count.work <= self._count.pause_at:
            self._resume()
        if failure := self._failure:
            self._failure = None
            raise failure

    def solution(self) -> Solution:
        return self._agenda.findings.bid()

    def progress(self) -> Progress:
        return self._agenda.progress()

    def close(self) -> None:
        if not self.is_finished:
            self.is_finished = True
            self._resume()

    def _resume(self) -> None:
        self._search_turn.release()
        self._caller_turn.acquire()

    def _pause(self) -> None:
        self._caller_turn.release()
        self._search_turn.acquire()
        if self.is_finished:
            raise _Closed

    def _run(self, search: Callable[[], None]) -> None:
        try:
            with suppress(_Closed):
                self._pause()
                search()
        except Exception as failure:
            self._failure = failure
        self.is_finished = True
        self._caller_turn.release()
