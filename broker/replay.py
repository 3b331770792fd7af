"""Reading a run back from its journal alone."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import cast

from broker.chronicle import Chronicle
from broker.counterfactual import Counterfactual, Resettler
from broker.events import RunStarted, Settings
from broker.journal import chained_rows, round_rows
from broker.records import Recorder, RoundRecord
from broker.summary import Summary
from broker.verify import Verification, verify_journal
from chain.rules import RULES
from dsl.inputs import InputError
from protocols.run_folder import RunFolder


@dataclass(frozen=True)
class Replay:
    """A run, finished or not. Each method reads the journal afresh, and checks the hashes on the way."""

    journal: Path

    @classmethod
    def of(cls, path: Path) -> "Replay":
        """`path` is a run's folder or a journal by itself."""
        if not path.exists():
            raise InputError(f"{path}: no such run folder or journal")
        return cls(RunFolder(path).journal if path.is_dir() else path)

    def started(self) -> RunStarted:
        return self._read()[0].started

    def summary(self) -> Summary:
        return self.chronicle().summary()

    def rounds(self, unseal: bool = False) -> Iterator[RoundRecord]:
        """The settled rounds in order, but for the held-out ones."""
        return (record for record in self._read()[1] if unseal or not record.held_out)

    def round(self, number: int, unseal: bool = False) -> RoundRecord:
        first, *rows = round_rows(self.journal, min(max(1, number), 2**62))
        started = cast(RunStarted, first.event())
        if number < 1 or (number > len(started.tasks) and not started.settings.outer):
            raise InputError(f"{self.journal}: no round {number}; the rounds are 1 to {len(started.tasks)}")
        recorder = Recorder(started.run)
        record = next(filter(None, (recorder.apply(row.event()) for row in rows)), None)
        if record is None:
            raise InputError(f"{self.journal}: round {number} has not settled")
        if record.held_out and not unseal:
            raise InputError(f"{self.journal}: round {number} is a held-out task; --unseal shows it")
        return record

    def verify(self) -> Verification:
        """Raises `BadEventError`, which names the first bad event."""
        return verify_journal(self.journal)

    def under(self, rules: str) -> Counterfactual:
        """What the same bids would have earned under these rules."""
        chronicle, rounds = self._read()
        resettler = _resettler(chronicle.started.settings, rules)
        for record in rounds:
            resettler.add(record)
        return resettler.result()

    def round_under(self, number: int, rules: str, unseal: bool = False) -> RoundRecord:
        """One round, with its attempts and payments as they would have been under these rules."""
        wanted = self.round(number, unseal)
        chronicle, rounds = self._read()
        resettler = _resettler(chronicle.started.settings, rules)
        for record in islice(rounds, number - 1):
            resettler.add(record)
        for lot, ended in zip(wanted.lots, resettler.add(wanted), strict=True):
            lot.ended = ended
        return wanted

    def chronicle(self) -> Chronicle:
        chronicle, rounds = self._read()
        for _ in rounds:
            pass
        return chronicle

    def _read(self) -> tuple[Chronicle, Iterator[RoundRecord]]:
        rows = chained_rows(self.journal)
        chronicle = Chronicle(cast(RunStarted, next(rows).event()))
        return chronicle, filter(None, (chronicle.apply(row.event()) for row in rows))


def _resettler(settings: Settings, rules: str) -> Resettler:
    if rules not in RULES:
        raise InputError(f"no rules named {rules}; there are {', '.join(RULES)}")
    return Resettler(settings, RULES[rules])
