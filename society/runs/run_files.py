"""The files of a run's folder that are derived from its journal."""

import json
import shutil
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict
from functools import cache
from itertools import islice
from tempfile import TemporaryFile

from broker.reports.records import RoundRecord
from broker.reports.run_history import RunHistory
from broker.reports.submissions import submission_entries
from broker.reports.summary import Summary
from protocols.grids import PackedGrid
from protocols.run_folder import RunFolder
from protocols.storage import replacing, write_atomically
from society.results.index import IndexWriter

# A fresh submission, against time spent writing it. Not measured.
_MIN_PAUSE_SECONDS = 1.0
_PAUSE_PER_WRITING_SECOND = 100


class RunFiles:
    """The settled part of the submission waits in a nameless file, so that memory does not grow with the run."""

    def __init__(self, folder: RunFolder, history: RunHistory) -> None:
        self._folder = folder
        self._history = history
        self._index = IndexWriter(folder)
        self._settled = TemporaryFile(dir=folder.plan.parent)  # noqa: SIM115
        self._tasks_settled = 0
        self._tasks_written = -1
        self._due = 0.0

    def add(self, record: RoundRecord) -> None:
        self._index.add(record)
        self._settled.write(_member(record.number, record.task_id, _entries(lot.attempts for lot in record.lots)))
        self._tasks_settled = record.number

    def refresh(self) -> None:
        """Each write is of the whole submission, so they are spaced to take about 1% of the time."""
        began = time.monotonic()
        if began >= self._due and self._tasks_written != self._tasks_settled:
            self._write_submission()
            self._due = began + max(_MIN_PAUSE_SECONDS, _PAUSE_PER_WRITING_SECOND * (time.monotonic() - began))

    def finish(self) -> Summary:
        summary = self._history.summary()
        self._write_submission()
        write_atomically(self._folder.summary, json.dumps(asdict(summary), indent=2).encode() + b"\n")
        self._index.finish(self._history)
        return summary

    def discard(self) -> None:
        """For a run that bad input kept from starting, so that the same `--out` serves the next try."""
        for file in (self._folder.journal, self._folder.submission, self._folder.first_skills):
            file.unlink(missing_ok=True)
        for name in ("logs", "societies", "state"):
            shutil.rmtree(self._folder.path / name, ignore_errors=True)

    def close(self) -> None:
        with suppress(OSError):
            self._settled.close()

    def _write_submission(self) -> None:
        self._tasks_written = self._tasks_settled
        unsettled = islice(enumerate(self._history.listings, 1), self._tasks_settled, None)
        with replacing(self._folder.submission) as file:
            file.write(b"{")
            self._settled.seek(0)
            shutil.copyfileobj(self._settled, file)
            file.writelines(_member(number, each.task_id, _fillers(each.tests)) for number, each in unsettled)
            file.write(b"}")


def _member(number: int, task_id: str, entries: str) -> bytes:
    return f"{', ' * (number > 1)}{json.dumps(task_id)}: {entries}".encode()


def _entries(lots: Iterable[tuple[PackedGrid, ...]]) -> str:
    return json.dumps(submission_entries(lots))


@cache
def _fillers(tests: int) -> str:
    return _entries([()] * tests)
