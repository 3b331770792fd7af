"""Reads a journal as it grows, and keeps what the page may know of it."""

from typing import Any

from broker.journal.replay import Replay
from broker.journal.store import BadEventError, chained_rows, last_hash
from broker.journal.verify import blaming
from broker.reports.run_history import RunHistory
from dsl.inputs import InputError
from protocols.run_folder import RunFolder
from society.results.briefs import Brief, brief_of
from society.results.index import overview_of, read_index

_EVENTS_AT_A_TIME = 20_000


class Follower:
    """One thread calls `catch_up`. Others may read: `briefs` only grows, and `overview` is replaced whole."""

    def __init__(self, replay: Replay, unseal: bool) -> None:
        self.replay = replay
        self.unseal = unseal
        self._last = next(chained_rows(replay.journal))
        self._history = RunHistory(replay.started())
        index = read_index(RunFolder(replay.journal.parent), last_hash(replay.journal))
        self.briefs = index[0] if index else []
        self._indexed = index[1] if index else None
        self.overview = self._overview(reading=not index)

    def hides(self, brief: Brief) -> bool:
        return brief.held_out and not self.unseal

    def shown(self, start: int) -> list[Brief]:
        return [Brief(brief.round) if self.hides(brief) else brief for brief in self.briefs[start:]]

    def catch_up(self) -> None:
        """With an index, all that is left to do is to check the hashes that lead to the one which it names."""
        try:
            with blaming(self.replay.journal):
                self._read_on()
            self.overview = self._overview(done=bool(self._indexed or self._history.is_closed))
        except (BadEventError, InputError) as error:
            self.overview = self._overview(problem=str(error))

    def _read_on(self) -> None:
        for count, row in enumerate(chained_rows(self.replay.journal, self._last), 1):
            if not self._indexed:
                if record := self._history.apply(row.event()):
                    self.briefs.append(brief_of(record))
                if count % _EVENTS_AT_A_TIME == 0:
                    self.overview = self._overview(reading=True)
            self._last = row

    def _overview(self, reading: bool = False, done: bool = False, problem: str = "") -> dict[str, Any]:
        told = self._indexed or overview_of(self._history)
        return {**told, "name": self.replay.name, "reading": reading, "done": done, "problem": problem}
