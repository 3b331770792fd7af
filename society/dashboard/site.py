"""All that the page can ask about a run. The server and the exported file both answer from here."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from broker.journal.replay import Replay
from broker.reports.records import RoundRecord
from dsl.inputs import InputError
from society.dashboard.comparison import compared
from society.dashboard.follower import Follower
from society.dashboard.stepper import Stepper
from society.experiments.files import files_of, read_record, shipped_protocols
from society.experiments.result import Result
from society.terminal.round_json import round_json


class Site:
    """`protocols` are the user's own, shown before the shipped ones."""

    def __init__(self, run: Path, unseal: bool, beside: Path | None = None, protocols: Sequence[str] = ()) -> None:
        self.followers = [Follower(Replay.of(path), unseal) for path in (run, beside) if path]
        self.run = self.followers[0]
        self.stepper = Stepper()
        shipped = [name for name in shipped_protocols() if files_of(name).status == "scored"]
        self._results = [_result(name) for name in dict.fromkeys((*protocols, *shipped))]

    def state(self, known: int = 0) -> dict[str, Any]:
        """Briefs follow the `known` that the page already has. `beside` changes whenever the other run does."""
        overview = self.run.overview
        beside = [(len(each.briefs), each.overview["state"]) for each in self.followers[1:]]
        return {**overview, "beside": beside, "briefs": self.run.shown(known)}

    def round(self, number: int, run: int = 0) -> dict[str, Any] | None:
        record = self._record(number, run)
        return round_json(record) if record else None

    def steps(self, number: int) -> object:
        record = self._record(number, 0)
        return self.stepper.of_round(record, self.run.overview["minds"]) if record else None

    def experiments(self) -> dict[str, Any]:
        return {"protocols": self._results, "beside": compared(*self.followers) if self.followers[1:] else None}

    def close(self) -> None:
        self.stepper.close()

    def _record(self, number: int, run: int) -> RoundRecord | None:
        """None for a round that has not settled, or is hidden."""
        try:
            return self.followers[run].replay.round(number, self.run.unseal)
        except (InputError, IndexError):
            return None


def _result(name: str) -> Result:
    files = files_of(name)
    if files.status != "scored":
        raise InputError(f"{name}: it has not been scored")
    return read_record(files.result, Result)
