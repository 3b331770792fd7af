"""Whether a run's process is there, and waiting for one that has only just been started."""

import time
from collections.abc import Callable
from pathlib import Path

from agents.runtime.locks import is_held
from broker.journal.store import last_hash
from dsl.inputs import InputError
from protocols.run_folder import RunFolder

# Time for a run to load its tasks on a busy machine, against how long a mistyped folder goes unrefused. A guess.
_SECONDS_TO_CLAIM = 30.0
_POLL_SECONDS = 0.1


def is_running(journal: Path) -> bool | None:
    """None if nothing tells, as of a journal that was copied away from its folder."""
    folder = RunFolder(journal.parent)
    try:
        return is_held(folder.lock.parent) if journal == folder.journal else None
    except OSError:
        return None


def wait_for_run(path: Path, tell: Callable[[str], None], seconds: float = _SECONDS_TO_CLAIM) -> None:
    """Returns when the journal has begun, or plainly will not; reading it then says what is wrong.

    A run has `seconds` to claim its folder, and from then on as long as it lives.
    """
    folder = RunFolder(path.parent if path == RunFolder(path.parent).journal else path)
    deadline, has_told = time.monotonic() + seconds, False
    while not _has_begun(folder) and (
        is_running(folder.journal) or (folder.is_free and time.monotonic() < deadline)
    ):
        if not has_told:
            tell(f"Waiting up to {seconds:g} s for a run to begin in {folder.path}")
            has_told = True
        time.sleep(_POLL_SECONDS)


def _has_begun(folder: RunFolder) -> bool:
    try:
        return bool(last_hash(folder.journal))
    except InputError:
        return False
