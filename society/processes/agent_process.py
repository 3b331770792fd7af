"""Starting an agent's process, hearing its reports and making sure that it ends."""

import os
import signal
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import cast

from agents.runtime.descendants import Descendants
from agents.runtime.reports import Report, how_it_ended
from agents.spec import Launch
from protocols.codec import MalformedError, from_json, to_json
from society.processes.children import start_module

# Outlasting chance crashes, against looping on a sure one. Not measured.
MAX_RESTARTS = 5


@dataclass(frozen=True)
class Exited:
    """`restart` counts the times that it has been started again, if it now is."""

    status: int
    restart: int = 0

    def __str__(self) -> str:
        again = f", and starts again ({self.restart} of at most {MAX_RESTARTS} times)" if self.restart else ""
        return how_it_ended(self.status) + again


class AgentProcess:
    """`hear` is called from another thread, last with `Exited`."""

    def __init__(self, launch: Launch, hear: Callable[[Report | Exited], None]) -> None:
        self._exit_seconds = launch.grace_seconds + 1
        module = (
            "society.runs.nested"
            if launch.spec.society
            else "society.cluster.agent"
            if launch.cluster
            else "society.processes.agent"
        )
        self._is_built_in, self._descendants = bool(launch.spec.upbringing), Descendants()
        self._process = start_module(
            module, to_json(launch), one_thread=self._is_built_in, environment=self._descendants.environment
        )
        self._listener = threading.Thread(target=self._listen, args=(hear,), daemon=True)
        self._listener.start()

    def ask_to_stop(self) -> None:
        assert self._process.stdin
        self._process.stdin.close()

    def wait(self) -> None:
        self._listener.join(self._exit_seconds)
        if self._listener.is_alive():
            self.kill()
            self._listener.join()

    def _listen(self, hear: Callable[[Report | Exited], None]) -> None:
        assert self._process.stdout
        with self._process.stdout as lines:
            for line in lines:
                with suppress(MalformedError):
                    hear(from_json(line, cast(type[Report], Report)))
        # Whatever it left running goes too. Until the wait, its id cannot have been reused.
        self.kill()
        if not self._is_built_in:
            self._descendants.kill()
        hear(Exited(self._process.wait()))

    def kill(self) -> None:
        if self._process.returncode is not None:
            return
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, signal.SIGKILL)
