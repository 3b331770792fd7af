"""Reads a journal as it grows, and keeps what the page may know of it.

No end is final: a run that was interrupted may resume, and a folder may be emptied for another run. So each look
compares the journal's last hash with the last that was read. The journal cannot tell that its run was killed; the
lock on its folder does.
"""

import time
from typing import Any

from agents.minds.skills.library import Library
from broker.journal.replay import Replay
from broker.journal.store import BadEventError, chained_rows, last_hash
from broker.journal.verify import blaming
from broker.reports.run_history import RunHistory
from dsl.inputs import InputError
from protocols.run_folder import RunFolder
from society.dashboard.waiting import is_running
from society.results.briefs import Brief, brief_of
from society.results.index import overview_of, read_index

# How often the page hears of progress through a long journal, against the time that telling it takes. Not measured.
_EVENTS_AT_A_TIME = 20_000


class Follower:
    """One thread calls `catch_up`. Others may read: a run's `briefs` only grow, and `overview` is replaced."""

    def __init__(self, replay: Replay, unseal: bool) -> None:
        self.replay = replay
        self.unseal = unseal
        self._begin()

    def hides(self, brief: Brief) -> bool:
        return brief.held_out and not self.unseal

    def shown(self, start: int) -> list[Brief]:
        return [Brief(brief.round) if self.hides(brief) else brief for brief in self.briefs[start:]]

    def catch_up(self) -> None:
        # Asked first, so that a run which ends between the two is not taken for a killed one.
        self._is_running = is_running(self.replay.journal)
        try:
            with blaming(self.replay.journal):
                self._read_on()
            self.overview = self._overview()
        except (BadEventError, InputError) as error:
            self.overview = self._overview(problem=str(error))

    def _begin(self) -> None:
        journal, started = self.replay.journal, self.replay.started()
        self._library = _first_skills(RunFolder(journal.parent), started.settings.skills_sha256)
        self._first = self._last = next(chained_rows(journal))
        self._history = RunHistory(started)
        self._head, self._grew_at = last_hash(journal), time.monotonic()
        self._is_running = is_running(journal)
        index = read_index(RunFolder(journal.parent), self._head)
        self.briefs = index[0] if index else []
        self._indexed = index[1] if index else None
        self.overview = self._overview(reading=not self._indexed)

    def _read_on(self) -> None:
        """With an index, all that is left to do is to check the hashes that lead to the one which it names."""
        if (head := last_hash(self.replay.journal)) != self._head:
            if next(chained_rows(self.replay.journal)) != self._first:
                self._begin()
            else:
                self._head, self._grew_at = head, time.monotonic()
                if self._indexed:
                    # The run has resumed. The index's briefs hold, but to go on takes the history that it spared.
                    self._last, self._indexed = self._first, None
        for count, row in enumerate(chained_rows(self.replay.journal, self._last), 1):
            if self._indexed and self._last.hash == self._head:
                break
            if not self._indexed:
                if (record := self._history.apply(row.event())) and record.number > len(self.briefs):
                    self.briefs.append(brief_of(record))
                if count % _EVENTS_AT_A_TIME == 0:
                    self.overview = self._overview(reading=True)
            self._last = row

    def _overview(self, reading: bool = False, problem: str = "") -> dict[str, Any]:
        told = self._indexed or overview_of(self._history)
        state = "unreadable" if problem else "reading" if reading else told["status"]
        if state == "unfinished" and self._is_running is not None:
            state = "live" if self._is_running else "stalled"
        return {
            **told,
            "id": self._first.hash.hex(),
            "unsealed": self.unseal,
            "name": self.replay.name,
            "library": self._library,
            "state": state,
            "running": bool(self._is_running),
            "quiet_minutes": int(time.monotonic() - self._grew_at) // 60 if state == "live" else 0,
            "reading": reading,
            "done": bool(self._indexed or self._history.is_closed) and not (reading or problem),
            "problem": problem,
        }


def _first_skills(folder: RunFolder, digest: str) -> dict[str, str]:
    """The library that the run began with, if its copy is still beside the journal."""
    library = Library.read(folder.first_skills) if folder.first_skills.is_file() else None
    return {skill.name: skill.steps for skill in library.skills} if library and library.digest == digest else {}
