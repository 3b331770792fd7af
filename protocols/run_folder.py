"""Where things are in a run's folder."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from protocols.storage import make_folder

RunDir = str | PathLike[str]


@dataclass(frozen=True)
class RunFolder:
    path: Path

    @property
    def journal(self) -> Path:
        return self.path / "journal.db"

    @property
    def submission(self) -> Path:
        return self.path / "submission.json"

    @property
    def summary(self) -> Path:
        return self.path / "summary.json"

    @property
    def index(self) -> Path:
        return self.path / "index.jsonl"

    @property
    def connection(self) -> Path:
        return self.path / "connection.json"

    @property
    def first_skills(self) -> Path:
        """A copy of the library that the run began with."""
        return self.path / "first-skills.json"

    @property
    def skills(self) -> Path:
        """Where a run that names no library grows one."""
        return self.path / "skills.json"

    @property
    def payouts(self) -> Path:
        return self.path / "payouts.json"

    @property
    def societies(self) -> Path:
        """It holds the run of each society that is one agent of this one."""
        return self.path / "societies"

    @property
    def plan(self) -> Path:
        """Present for as long as the run can resume."""
        return self.path / "state" / "plan.json"

    @property
    def lock(self) -> Path:
        return self.path / "state" / "lock"

    @property
    def is_over(self) -> bool:
        return self.summary.exists() and not self.plan.exists()

    @property
    def is_free(self) -> bool:
        """A launcher that was killed before it kept its plan has left nothing of worth."""
        if not self.path.is_dir():
            return not self.path.exists()
        left = {path.name for path in self.path.iterdir() if not path.match(".*.tmp")}
        is_ours = self.lock.exists() and not self.plan.exists() and left <= {"state", self.first_skills.name}
        return not left or is_ours or (left == {"state"} and not any(self.lock.parent.iterdir()))

    def log(self, process: str) -> Path:
        (self.path / "logs").mkdir(exist_ok=True)
        return self.path / "logs" / f"{process}.jsonl"

    def state(self, process: str) -> Path:
        """One process's private folder, made on first use."""
        for folder in (self.path / "state", self.path / "state" / process):
            make_folder(folder, 0o700)
        return folder


def agent_process(name: str, member: bool) -> str:
    """An attached agent gets a folder apart, so that it cannot take a member's key by taking its name."""
    return f"{'agent' if member else 'attached'}-{name}"
