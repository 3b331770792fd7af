"""A solver's process, spoken to in lines. It may hang, die or flood its pipes."""

import os
import select
import subprocess
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import IO

import psutil

from agents.reports import how_it_ended
from dsl.inputs import InputError

MAX_LINE_BYTES = 1 << 20
_MAX_SHOWN_BYTES = 2000
_CHECK_SECONDS = 0.1


class ChildEndedError(Exception):
    def __init__(self, status: int) -> None:
        super().__init__(f"the solver {how_it_ended(status)} without answering")
        self.status = status


class AbandonedError(Exception):
    """The answer is no longer wanted."""


class Child:
    def __init__(self, command: Sequence[str], show_line: Callable[[str], None]) -> None:
        pipe = subprocess.PIPE
        try:
            self._process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe)
        except OSError as error:
            raise InputError(f"{command[0]}: {error.strerror}") from None
        assert self._process.stdin and self._process.stdout and self._process.stderr
        self._input, self._output = self._process.stdin, self._process.stdout
        os.set_blocking(self._input.fileno(), False)
        self._unread = b""
        self.answers = 0
        threading.Thread(target=_relay, args=(self._process.stderr, show_line), daemon=True).start()

    def spoke_out_of_turn(self) -> bool:
        """Such a line would be taken for the answer to the next task."""
        if self.answers and select.select([self._output], [], [], 0)[0]:
            self._unread += os.read(self._output.fileno(), MAX_LINE_BYTES)
        return bool(self._unread.strip())

    def ask(self, request: bytes, abandoned: threading.Event) -> bytes:
        """Returns the next line that is not blank."""
        while b"\n" not in self._unread.lstrip():
            if abandoned.is_set():
                raise AbandonedError
            if len(self._unread) > MAX_LINE_BYTES:
                raise InputError(f"a line of more than {MAX_LINE_BYTES >> 20} MB")
            to_write = [self._input] if request else []
            readable, writable, _ = select.select([self._output], to_write, [], _CHECK_SECONDS)
            if writable:
                request = self._write(request)
            if readable:
                self._read()
        line, _, self._unread = self._unread.lstrip().partition(b"\n")
        return line

    def kill(self) -> None:
        """Ends the processes below it too."""
        descendants = []
        with suppress(psutil.Error):
            descendants = psutil.Process(self._process.pid).children(recursive=True)
        self._process.kill()
        for descendant in descendants:
            with suppress(psutil.Error):
                descendant.kill()
        self._process.wait()
        self._input.close()
        self._output.close()

    def _write(self, request: bytes) -> bytes:
        try:
            return request[os.write(self._input.fileno(), request) :]
        except BrokenPipeError:
            return b""

    def _read(self) -> None:
        data = os.read(self._output.fileno(), MAX_LINE_BYTES)
        if not data and not self._unread.strip():
            with suppress(subprocess.TimeoutExpired):
                raise ChildEndedError(self._process.wait(timeout=1))
            raise InputError("the solver closed its standard output")
        self._unread += data or b"\n"


def _relay(stream: IO[bytes], show_line: Callable[[str], None]) -> None:
    with stream:
        while line := stream.readline(_MAX_SHOWN_BYTES):
            show_line(line.decode(errors="replace").rstrip())
