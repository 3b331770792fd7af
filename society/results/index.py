"""`index.jsonl`: what the dashboard would work out from a long journal, written as the run goes.

It has a line for each round, then one about the whole run, which names the journal's last hash. It may be deleted.
"""

from contextlib import suppress
from dataclasses import asdict
from typing import Any, Literal

import msgspec

from broker.journal.store import last_hash
from broker.reports.population import Descent, descents
from broker.reports.records import RoundRecord
from broker.reports.run_history import RunHistory
from protocols.run_folder import RunFolder
from society.results.briefs import Brief, brief_of

_SETTINGS_SHOWN = ("source", "society", "rules", "budget_seconds", "seed", "blind", "learn")
_ON_A_CARD = ("name", "description", "shadow", "parameters", "upbringing")
# Fewer writes during the run, against the length from which a run has an index at all. Not measured.
_LINES_AT_A_TIME = 256


class _Ending(msgspec.Struct):
    version: Literal[1]
    journal: bytes
    rounds: int
    overview: dict[str, Any]


def overview_of(history: RunHistory) -> dict[str, Any]:
    settings, summary = history.started.settings, history.summary()
    return {
        **{name: getattr(settings, name) for name in _SETTINGS_SHOWN},
        "starting_reputation": settings.starting_reputation,
        "reputations": settings.reputations or {},
        "descent": [_descent(each) for each in descents(history)] if settings.economy else None,
        "status": summary.status,
        "planned": summary.tasks_planned,
        "agents": [{name: getattr(join, name) for name in _ON_A_CARD} for join in history.joins()],
        "minds": sorted(history.minds()),
        # Totals taken twice while a run goes would give away each held-out task between them.
        "summary": None if summary.status == "unfinished" else asdict(summary),
    }


def _descent(descent: Descent) -> dict[str, Any]:
    """An agent's card has its upbringing."""
    return {name: value for name, value in vars(descent).items() if name != "upbringing"}


class IndexWriter:
    """A short run gets no index, since its journal is read at once."""

    def __init__(self, folder: RunFolder) -> None:
        self._folder = folder
        self._lines: list[object] = []
        folder.index.unlink(missing_ok=True)

    def add(self, record: RoundRecord) -> None:
        self._lines.append(brief_of(record))
        if len(self._lines) == _LINES_AT_A_TIME:
            self._write()

    def finish(self, history: RunHistory) -> None:
        if self._folder.index.exists():
            self._lines.append(
                _Ending(1, last_hash(self._folder.journal), history.tally.tasks, overview_of(history))
            )
            self._write()

    def _write(self) -> None:
        with self._folder.index.open("ab") as file:
            file.write(msgspec.json.Encoder().encode_lines(self._lines))
        self._lines.clear()


def read_index(folder: RunFolder, journal_hash: bytes) -> tuple[list[Brief], dict[str, Any]] | None:
    """None unless it is whole, and of the journal that ends in this hash."""
    with suppress(OSError, msgspec.DecodeError):
        lines, _, last = folder.index.read_bytes().rstrip().rpartition(b"\n")
        ending, briefs = msgspec.json.decode(last, type=_Ending), msgspec.json.Decoder(Brief).decode_lines(lines)
        if (ending.journal, ending.rounds) == (journal_hash, len(briefs)):
            return briefs, ending.overview
    return None
