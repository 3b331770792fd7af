"""Freezing a protocol, scoring it once, and running it again elsewhere."""

import fcntl
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from msgspec import structs

from agents.solver import ShowProgress
from broker.journal import BadEventError
from broker.replay import Replay
from dsl.inputs import InputError
from society.api import RunAbortedError
from society.experiments.analysis import analyse
from society.experiments.files import Files, read_record, write_record
from society.experiments.fingerprint import Fingerprint, fingerprint
from society.experiments.protocol import Protocol, load_protocol
from society.experiments.result import Result
from society.launcher import Run
from society.plan import Plan, plan_for


@dataclass(frozen=True)
class Procedure:
    """`launch` makes one run, and `say` tells the user a line."""

    path: Path
    launch: Callable[[Plan], Run]
    show_progress: ShowProgress
    say: Callable[[str], None]

    def freeze(self) -> Path:
        """Freezing again changes nothing, and is refused if anything has changed."""
        files, protocol = Files.beside(self.path), load_protocol(self.path)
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
        self.say(f"Changed since it was frozen: {'; '.join(differences) or 'nothing'}")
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

    @contextmanager
    def _alone(self, files: Files) -> Iterator[None]:
        files.runs.mkdir(exist_ok=True)
        with (files.runs / "lock").open("w") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise InputError(f"{self.path}: another process is scoring it in {files.runs}") from None
            yield

    def _play(self, protocol: Protocol, files: Files, now: Fingerprint) -> Result:
        """A run gets its name only when it is complete, so the named ones need not be made again."""
        draft = files.runs / "unfinished"
        for number, trial in enumerate(protocol.trials, 1):
            is_done = _is_sound(files.runs / trial.name)
            self.say(f"Run {number} of {len(protocol.trials)}: {trial.name}{', already done' * is_done}")
            if is_done:
                continue
            for stale in (draft, files.runs / trial.name):
                shutil.rmtree(stale, ignore_errors=True)
            ended = self.launch(
                plan_for(protocol.draws[trial.draw], trial.roster, trial.choices, draft, trial.library)
            )
            if ended.summary.status != "complete":
                cause = ended.cause or "The same command goes on from here."
                raise RunAbortedError(f"run {trial.name} was {ended.summary.status}. {cause}")
            # Our own agents are never late and never fail, unless the machine or the code is at fault.
            for agent in ended.summary.agents:
                if agent.name in trial.roster.upbringings and (agent.late or agent.errors):
                    raise RunAbortedError(f"agent {agent.name} died or failed in run {trial.name}; see {draft}")
            self._refuse_changes(files, now.refreshed(protocol), f"run {trial.name} does not count", "start anew")
            draft.rename(files.runs / trial.name)
        return analyse(self.path.stem, protocol, files.runs)


def _is_sound(run_dir: Path) -> bool:
    with suppress(InputError, BadEventError):
        return Replay.of(run_dir).summary().status == "complete"
    return False
