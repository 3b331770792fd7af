"""Reading a run back from its journal alone."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from functools import wraps
from itertools import islice
from pathlib import Path
from typing import Concatenate, ParamSpec, TypeVar, cast

from broker.events import RunStarted
from broker.journal.store import chained_rows, round_rows
from broker.journal.verify import Verification, blaming, verify_journal
from broker.reports.agent_rounds import AgentRound, agent_rounds
from broker.reports.counterfactual import Counterfactual, Resettler
from broker.reports.records import Recorder, RoundRecord
from broker.reports.run_history import RunHistory
from broker.reports.submissions import attempts_of, attempts_without, submission_entries
from broker.reports.summary import Summary
from broker.reports.tables import Row, table_names, table_rows
from broker.rule_choice import RulesChoice, choose_rules, recorded_rules, refusing
from dsl.inputs import InputError, brief
from dsl.submission import Rows
from protocols.grids import PackedGrid
from protocols.run_folder import RunFolder

P = ParamSpec("P")
T = TypeVar("T")


def _blaming_the_journal(read: Callable[Concatenate["Replay", P], T]) -> Callable[Concatenate["Replay", P], T]:
    @wraps(read)
    def guarded(replay: "Replay", /, *arguments: P.args, **options: P.kwargs) -> T:
        with refusing(), blaming(replay.journal):
            return read(replay, *arguments, **options)

    return guarded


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

    @property
    def name(self) -> str:
        """Its folder's, or the file's if that was renamed."""
        path = self.journal.resolve()
        return path.parent.name if path == RunFolder(path.parent).journal else path.name

    def started(self) -> RunStarted:
        return self._read()[0].started

    @_blaming_the_journal
    def summary(self) -> Summary:
        return self.history().summary()

    def rounds(self, unseal: bool = False) -> Iterator[RoundRecord]:
        """The settled rounds in order, but for the held-out ones."""
        return (record for record in self._read()[1] if unseal or not record.held_out)

    @_blaming_the_journal
    def round(self, number: int, unseal: bool = False) -> RoundRecord:
        first, *rows = round_rows(self.journal, min(max(1, number), 2**62))
        started = cast(RunStarted, first.event())
        if number < 1 or (number > len(started.tasks) and not started.settings.outer):
            raise InputError(f"{self.journal}: no round {number}; the rounds are 1 to {len(started.tasks)}")
        recorder = Recorder(started)
        record = next(filter(None, (recorder.apply(row.event()) for row in rows)), None)
        if record is None:
            raise InputError(f"{self.journal}: round {number} has not settled")
        if record.held_out and not unseal:
            raise InputError(f"{self.journal}: round {number} is a held-out task; --unseal shows it")
        return record

    @_blaming_the_journal
    def tables(self, unseal: bool = False) -> dict[str, list[Row]]:
        """Those of docs/export.md by name, each as rows that `pandas.DataFrame` takes."""
        tables: dict[str, list[Row]] = {name: [] for name in table_names(self.started().settings)}
        for name, row in self.table_rows(unseal):
            tables[name].append(row)
        return tables

    def table_rows(self, unseal: bool) -> Iterator[tuple[str, Row]]:
        yield from table_rows(*self._read(), unseal)

    def agent_rounds(self) -> Iterator[tuple[RoundRecord, list[AgentRound]]]:
        """Every settled round, the held-out ones too, with each agent's part in it."""
        history, rounds = self._read()
        return ((record, list(agent_rounds(record, history))) for record in rounds)

    @_blaming_the_journal
    def submission(
        self, agent: str | None = None, without: Collection[str] = (), rules_file: str | Path | None = None
    ) -> dict[str, list[dict[str, Rows]]]:
        """The society's; or one agent's own guesses; or the society's had some agents never bid.

        The last ranks the bids again, so under a user's own rules it needs their `rules_file`.
        """
        history, rounds = self.history(), self.rounds(unseal=True)
        names = [join.name for join in history.joins()]
        without = [without] if isinstance(without, str) else without
        if agent is not None and without:
            raise InputError("choose one agent, or leave agents out; not both")
        for unknown in {*without, agent} - {*names, None}:
            raise InputError(f"{self.journal}: no agent {brief(unknown)}; there are {', '.join(names)}")
        attempts: dict[str, list[tuple[PackedGrid, ...]]] = {
            each.task_id: [()] * each.tests for each in history.listings
        }
        if agent:
            attempts.update(attempts_of(rounds, agent))
        elif without:
            settings = history.started.settings
            attempts.update(
                attempts_without(rounds, without, settings, recorded_rules(settings, rules_file).load())
            )
        else:
            attempts.update((record.task_id, [lot.attempts for lot in record.lots]) for record in rounds)
        return {task_id: submission_entries(lots) for task_id, lots in attempts.items()}

    def verify(self, rules_file: str | Path | None = None) -> Verification:
        """Raises `BadEventError`, which names the first bad event. A user's own rules need their `rules_file`."""
        return verify_journal(self.journal, rules_file)

    @_blaming_the_journal
    def under(self, rules: str | RulesChoice) -> Counterfactual:
        """What the same bids would have earned under these rules."""
        history, rounds = self._read()
        resettler = Resettler(history.started.settings, choose_rules(rules).load())
        for record in rounds:
            resettler.add(record)
        return resettler.result()

    @_blaming_the_journal
    def round_under(self, number: int, rules: str | RulesChoice, unseal: bool = False) -> RoundRecord:
        """One round, with its attempts and payments as they would have been under these rules."""
        wanted, choice = self.round(number, unseal), choose_rules(rules)
        history, rounds = self._read()
        resettler = Resettler(settings := history.started.settings, choice.load())
        for record in islice(rounds, number - 1):
            resettler.add(record)
        # The bids as they were made tell their ranks only under the built-in rules that they were made for.
        return resettler.add(wanted, records_ranks=bool(choice.file) or choice.name != settings.rules_form)

    def history(self) -> RunHistory:
        history, rounds = self._read()
        for _ in rounds:
            pass
        return history

    def _read(self) -> tuple[RunHistory, Iterator[RoundRecord]]:
        rows = chained_rows(self.journal)
        history = RunHistory(cast(RunStarted, next(rows).event()))

        def rounds() -> Iterator[RoundRecord]:
            with blaming(self.journal):
                yield from filter(None, (history.apply(row.event()) for row in rows))

        return history, rounds()
