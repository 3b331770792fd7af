"""Freezing a protocol, scoring it once, and running it again elsewhere."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from pathlib import Path

from msgspec import structs

from agents.runtime.locks import alone_in
from agents.solver import ShowProgress
from dsl.inputs import InputError
from protocols.storage import write_atomically
from society.experiments.analysis import analyse
from society.experiments.batch import Runner
from society.experiments.evolutions import evolved
from society.experiments.files import Files, read_record, write_record
from society.experiments.fingerprint import Fingerprint, fingerprint
from society.experiments.protocol import Protocol, load_protocol
from society.experiments.result import Result
from society.runs.plan import plan_for


@dataclass(frozen=True)
class Procedure:
    path: Path
    runner: Runner
    show_progress: ShowProgress
    plot: Callable[[Result], str]

    def freeze(self) -> Path:
        """Freezing again changes nothing, and is refused if anything has changed."""
        files, protocol = Files.beside(self.path), load_protocol(self.path)
        for roster in {trial.arm: trial.roster for trial in protocol.trials}.values():
            for note in roster.curriculum_notes():
                self.runner.say(note)
        now = fingerprint(protocol, self.show_progress)
        if files.frozen.exists():
            self._refuse_changes(
                files, now, "it is already frozen", "to freeze it as it is now, copy it to a new name"
            )
        elif files.result.exists() or files.runs.exists():
            raise InputError(f"{self.path}: it has runs or a result from before; copy it to a new name")
        else:
            write_record(files.frozen, now)
        return files.frozen

    def score(self) -> Result:
        files, advice = self._original(), "--out DIR runs it again elsewhere"
        if files.result.exists():
            raise InputError(f"{self.path}: it has been scored, and a result is never replaced; {advice}")
        protocol = load_protocol(self.path)
        now = fingerprint(protocol, self.show_progress)
        self._refuse_changes(files, now, "it cannot be scored", advice)
        with self._alone(files):
            write_record(files.result, result := self._play(protocol, files, now))
        return result

    def rerun(self, folder: Path) -> Result:
        original, files = self._original(), Files.of_rerun(folder)
        is_free = not folder.exists() or (folder.is_dir() and not any(folder.iterdir()))
        if not is_free and files.status != "frozen":
            raise InputError(f"{folder}: it already exists, and a result is never replaced; choose another --out")
        protocol = load_protocol(self.path)
        now = fingerprint(protocol, self.show_progress)
        if is_free:
            folder.mkdir(parents=True, exist_ok=True)
            write_record(files.frozen, now)
        self._refuse_changes(files, now, f"the rerun in {folder} cannot go on", "choose another --out")
        differences = now.differences(read_record(original.frozen, Fingerprint))
        self.runner.say(f"Changed since it was frozen: {'; '.join(differences) or 'nothing'}")
        with self._alone(files):
            result = self._play(protocol, files, now)
            if original.result.exists():
                differences += result.totals_unlike(read_record(original.result, Result))
            write_record(files.result, result := structs.replace(result, differences=tuple(differences)))
        return result

    def _original(self) -> Files:
        files = Files.beside(self.path)
        if not files.frozen.exists():
            raise InputError(f"{self.path}: it is not frozen; society protocol freeze does that")
        return files

    def _refuse_changes(self, files: Files, now: Fingerprint, refusal: str, advice: str) -> None:
        if changes := now.differences(read_record(files.frozen, Fingerprint)):
            raise InputError(
                f"{self.path}: {refusal}, and these have changed: {'; '.join(changes)}. Undo that, or {advice}"
            )

    def _alone(self, files: Files) -> AbstractContextManager[object]:
        return alone_in(files.runs, f"{self.path}: another process is scoring it in {files.runs}")

    def _play(self, protocol: Protocol, files: Files, now: Fingerprint) -> Result:
        def check(name: str) -> None:
            self._refuse_changes(files, now.refreshed(protocol), f"run {name} does not count", "start anew")

        trials = tuple(evolved(trial, files.runs / "societies", self.runner, check) for trial in protocol.trials)
        plans = {trial.name: plan_for(trial.tasks, trial.roster, trial.options, trial.library) for trial in trials}
        self.runner.complete(files.runs, plans, check)
        result = analyse(self.path.stem, replace(protocol, trials=trials), files.runs)
        write_atomically(files.plot, self.plot(result).encode())
        self.runner.say(f"The plot is in {files.plot}")
        return result
