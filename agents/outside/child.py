"""A solver's process, spoken to in lines. It may hang, die or flood its pipes."""

import fcntl
import os
import select
import struct
import subprocess
import termios
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import IO

import psutil

from agents.runtime import usage
from agents.runtime.reports import how_it_ended
from dsl.inputs import InputError

# Limits on what a solver can make its agent hold. Two grids take about 6 KB.
MAX_LINE_BYTES = 1 << 20
_MAX_SHOWN_BYTES = 2000
# For one task. A solver that prints in an endless loop must not fill the disk with its log.
_MAX_PRINTED_BYTES = 1 << 18
# How soon an abandoned job is noticed, against idle wake-ups. Guessed.
_CHECK_SECONDS = 0.05


class ChildEndedError(Exception):
    def __init__(self, status: int) -> None:
        super().__init__(f"the solver {how_it_ended(status)} without answering")
        self.status = status


class AbandonedError(Exception):
    """The answer is no longer wanted."""


class Child:
    """`load_seconds` is how long it took to write its first line or, if it `reads_when_loaded`, to read one."""

    def __init__(
        self,
        command: Sequence[str],
        environment: dict[str, str],
        show_line: Callable[[str], None],
        reads_when_loaded: bool,
    ) -> None:
        self._reads_when_loaded = reads_when_loaded
        pipe = subprocess.PIPE
        try:
            self._process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, env=environment)
        except OSError as error:
            raise InputError(f"{command[0]}: {error.strerror}") from None
        assert self._process.stdin and self._process.stdout and self._process.stderr
        self._input, self._output = self._process.stdin, self._process.stdout
        os.set_blocking(self._input.fileno(), False)
        self._started = time.monotonic()
        self._unread = self._unwritten = b""
        self._written = self._printed = 0
        self.answers = 0
        self.load_seconds: float | None = None
        self._relay = threading.Thread(target=self._show, args=(self._process.stderr, show_line), daemon=True)
        self._relay.start()

    @property
    def age_seconds(self) -> float:
        return time.monotonic() - self._started

    def spoke_out_of_turn(self) -> bool:
        """Such a line would be taken for the answer to the next task."""
        if self.answers and select.select([self._output], [], [], 0)[0]:
            self._unread += os.read(self._output.fileno(), MAX_LINE_BYTES)
        return bool(self._unread.strip())

    def ask(self, request: bytes, is_wanted: Callable[[], bool], max_bytes: int) -> bytes:
        """Returns the next line that is not blank. `is_wanted` is asked many times a second.

        After `AbandonedError`, asking with an empty request goes on waiting for the same answer.
        """
        self._printed, self._unwritten = 0, self._unwritten + request
        while b"\n" not in self._unread.lstrip():
            if not is_wanted():
                raise AbandonedError
            if len(self._unread) > max_bytes:
                raise InputError(f"a line of more than {max_bytes >> 20} MB")
            # A process that it forked may hold the pipe open, so the pipe alone does not tell of its end.
            has_ended = self._process.poll() is not None and self._process.returncode != 0
            to_write = [self._input] if self._unwritten else []
            readable, writable, _ = select.select([self._output], to_write, [], _CHECK_SECONDS)
            if writable:
                self._unwritten = self._write(self._unwritten)
            if readable:
                self._read()
            elif has_ended:
                raise ChildEndedError(self._process.returncode)
            if self.load_seconds is None and (readable or (self._reads_when_loaded and self._has_read())):
                self.load_seconds = self.age_seconds
            usage.watch_children()
        line, _, self._unread = self._unread.lstrip().partition(b"\n")
        return line

    def end(self, patience_seconds: float = 0.0) -> None:
        """For so long it may exit by itself, at the end of its input. The processes below it end too."""
        descendants = []
        with suppress(psutil.Error):
            descendants = psutil.Process(self._process.pid).children(recursive=True)
        self._input.close()
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(patience_seconds)
        self._process.kill()
        for descendant in descendants:
            with suppress(psutil.Error):
                descendant.kill()
        self._process.wait()
        self._relay.join(min(patience_seconds, _CHECK_SECONDS))
        self._output.close()

    def _has_read(self) -> bool:
        """Only Linux counts a pipe's bytes at the writing end. Elsewhere a program seems loaded at once."""
        [waiting] = struct.unpack("i", fcntl.ioctl(self._input, termios.FIONREAD, bytes(4)))
        return bool(waiting < self._written)

    def _write(self, request: bytes) -> bytes:
        try:
            count = os.write(self._input.fileno(), request)
        except BrokenPipeError:
            return b""
        self._written += count
        return request[count:]

    def _read(self) -> None:
        data = os.read(self._output.fileno(), MAX_LINE_BYTES)
        if not data and not self._unread.strip():
            with suppress(subprocess.TimeoutExpired):
                raise ChildEndedError(self._process.wait(timeout=1))
            raise InputError("the solver closed its standard output")
        self._unread += data or b"\n"

    def _show(self, stream: IO[bytes], show_line: Callable[[str], None]) -> None:
        with stream:
            while line := stream.readline(_MAX_SHOWN_BYTES):
                was_shown, self._printed = self._printed < _MAX_PRINTED_BYTES, self._printed + len(line)
                if was_shown:
                    show_line(line.decode(errors="replace").rstrip())
                    if self._printed >= _MAX_PRINTED_BYTES:
                        show_line(f"(over {_MAX_PRINTED_BYTES >> 10} KB for one task, so the rest is dropped)")
