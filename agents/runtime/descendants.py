"""Ending every process that a solver started, even one that left its parent, group and session as daemons do.

The solver is given an environment variable with a name of its own, which all that it starts inherit.
"""

import os
import secrets
from contextlib import suppress

import psutil


class Descendants:
    """The processes that were started with `environment`, and theirs in turn."""

    def __init__(self) -> None:
        self._variable = f"ARC_SOCIETY_MARK_{secrets.token_hex(8)}"

    @property
    def environment(self) -> dict[str, str]:
        return os.environ | {self._variable: "1"}

    def kill(self) -> None:
        """One may start another while the list is being read, so it is read until it has nothing new."""
        killed: set[psutil.Process] = set()
        while found := set(filter(self._is_marked, psutil.process_iter())) - killed:
            for process in found:
                with suppress(psutil.Error):
                    process.kill()
            killed |= found

    def _is_marked(self, process: psutil.Process) -> bool:
        try:
            return self._variable in process.environ()
        except (psutil.Error, OSError):
            return False
