"""Where things are in a run's folder."""

from dataclasses import dataclass
from pathlib import Path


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
        """Present until the run has closed."""
        return self.path / "state" / "plan.json"

    def log(self, process: str) -> Path:
        (self.path / "logs").mkdir(exist_ok=True)
        return self.path / "logs" / f"{process}.jsonl"

    def state(self, process: str) -> Path:
        """One process's private folder, made on first use."""
        for folder in (self.path / "state", self.path / "state" / process):
            folder.mkdir(mode=0o700, exist_ok=True)
        return folder


def agent_process(name: str, member: bool) -> str:
    """An attached agent gets a folder apart, so that it cannot take a member's key by taking its name."""
    return f"{'agent' if member else 'attached'}-{name}"
