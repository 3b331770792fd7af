"""The files of a run's folder that are derived from its journal."""

import json
import shutil
import time
from dataclasses import asdict

from broker.chronicle import Chronicle
from broker.summary import Summary
from protocols.run_folder import RunFolder
from protocols.storage import write_atomically
from society.dashboard.index import IndexWriter

_MIN_PAUSE_SECONDS = 1.0
_PAUSE_PER_WRITING_SECOND = 100


class RunFiles:
    def __init__(self, folder: RunFolder, chronicle: Chronicle) -> None:
        self._folder = folder
        self._chronicle = chronicle
        self._tasks_written = -1
        self._due = 0.0
        self.index = IndexWriter(folder)

    def refresh(self) -> None:
        """Each write is of the whole submission, so they are spaced to take about 1% of the time."""
        began = time.monotonic()
        if began >= self._due and self._tasks_written != self._chronicle.tally.tasks:
            self._write_submission()
            self._due = began + max(_MIN_PAUSE_SECONDS, _PAUSE_PER_WRITING_SECOND * (time.monotonic() - began))

    def finish(self) -> Summary:
        summary = self._chronicle.summary()
        self._write_submission()
        write_atomically(self._folder.summary, json.dumps(asdict(summary), indent=2).encode() + b"\n")
        self.index.finish(self._chronicle)
        self._folder.plan.unlink(missing_ok=True)
        return summary

    def discard(self) -> None:
        """For a run that bad input kept from starting, so that the same `--out` serves the next try."""
        for file in (
            self._folder.journal,
            self._folder.submission,
            self._folder.summary,
            self._folder.first_skills,
        ):
            file.unlink(missing_ok=True)
        for name in ("logs", "state", "societies"):
            shutil.rmtree(self._folder.path / name, ignore_errors=True)

    def _write_submission(self) -> None:
        self._tasks_written = self._chronicle.tally.tasks
        write_atomically(self._folder.submission, json.dumps(self._chronicle.submission()).encode())
