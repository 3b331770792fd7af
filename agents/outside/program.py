"""A user's long-lived program, which answers each line of JSON with one, and is started again when need be."""

import json
from collections.abc import Callable, Sequence
from typing import Any

from agents.outside.child import MAX_LINE_BYTES, AbandonedError, Child, ChildEndedError
from agents.outside.replies import SolverError, decode_line
from agents.runtime import usage
from agents.runtime.descendants import Descendants
from agents.solver import Job
from dsl.inputs import InputError

# A reload that takes so many times the first load, and so many seconds more, is taken to hang. Guessed, and
# generous, since the machine is busier during a run than before it.
_RELOAD_FACTOR, _RELOAD_SECONDS = 3, 10.0
# At the run's end an idle solver has so long to flush its files and exit. It is within an agent's grace.
_EXIT_SECONDS = 1.0


class Program:
    """Each of its processes is first sent the `start` request, if there is one, and then `restore`, if that is set.

    It has loaded when it has answered those, or else when it reads its first task. `greeting` is the first answer.
    One that `stays_in_step` never prints a stray line among its answers.
    """

    def __init__(
        self,
        command: Sequence[str],
        show_line: Callable[[str], None],
        start: dict[str, Any] | None = None,
        stays_in_step: bool = False,
    ) -> None:
        self.restore: dict[str, Any] | None = None
        self.max_line_bytes = MAX_LINE_BYTES
        self.greeting: Any = None
        self._command = command
        self._show_line = show_line
        self._start_request = start
        self._stays_in_step = stays_in_step
        self._descendants = Descendants()
        self._child: Child | None = None
        # What the present process has yet to answer before it takes a task. The first has been sent if `_is_sent`.
        self._preamble: list[dict[str, Any]] = []
        self._is_sent = False
        self._first_load_seconds: float | None = None
        self._muted = self._was_killed = self._is_reloading = self._is_busy = False
        try:
            self.greeting = self._load(self._start(), lambda: True)
        except BaseException:
            self.kill()
            raise

    def ask(self, request: dict[str, Any], job: Job) -> Any:
        """Raises `SolverError`, which has no message if the job was abandoned."""
        if job.abandoned.is_set():
            raise SolverError("")
        self._muted, self._is_busy = job.held_out, True
        try:
            return decode_line(self._ask(request, job))
        except AbandonedError:
            # One that is still loading has been sent no task, and killing it would only begin the load again.
            if not (self._preamble and self._may_be_reloading()):
                self.kill()
            raise SolverError("") from None
        except (InputError, ChildEndedError) as error:
            self.kill()
            raise SolverError(f"bad answer: {error}" if isinstance(error, InputError) else str(error)) from None
        finally:
            self._tell_reloading(job, False)
            self._is_busy = False

    def send_first(self, request: dict[str, Any]) -> None:
        """Before the present process's next task."""
        self._preamble.append(request)

    def doubt(self) -> None:
        """Its last line was no answer. It may have been stray output, with the true answer still to come."""
        if not self._stays_in_step:
            self.kill()

    def kill(self) -> None:
        usage.watch_children(at_once=True)
        self._end_child()
        self._descendants.kill()
        self._was_killed = True

    def close(self) -> None:
        self._end_child(0.0 if self._is_busy else _EXIT_SECONDS)
        self._descendants.kill()

    def _ask(self, request: dict[str, Any], job: Job) -> bytes:
        def is_wanted() -> bool:
            self._tell_reloading(job, self._may_be_reloading())
            return not job.abandoned.is_set()

        self._load(child := self._child or self._start(), is_wanted)
        if child.spoke_out_of_turn():
            raise InputError("the solver wrote more than one line for a task; print the rest to standard error")
        try:
            line = child.ask(_line(request), is_wanted, self.max_line_bytes)
        except ChildEndedError as ended:
            if ended.status or not child.answers:
                raise
            # A program that answers one task and exits is simply run again.
            self._end_child()
            self._was_killed = False
            return self._ask(request, job)
        child.answers += 1
        return line

    def _load(self, child: Child, is_wanted: Callable[[], bool]) -> Any:
        reply = None
        while self._preamble:
            request, self._is_sent = b"" if self._is_sent else _line(self._preamble[0]), True
            try:
                reply = decode_line(child.ask(request, is_wanted, self.max_line_bytes))
            except SolverError:
                self.kill()
                raise
            self._preamble, self._is_sent = self._preamble[1:], False
        return reply

    def _may_be_reloading(self) -> bool:
        child, first = self._child, self._first_load_seconds
        if not self._was_killed or not child or first is None:
            return False
        is_loading = self._preamble if self._start_request else child.load_seconds is None
        return bool(is_loading) and child.age_seconds < _RELOAD_FACTOR * first + _RELOAD_SECONDS

    def _tell_reloading(self, job: Job, is_reloading: bool) -> None:
        if is_reloading != self._is_reloading:
            self._is_reloading = is_reloading
            job.on_reloading(is_reloading)

    def _start(self) -> Child:
        def show_line(line: str) -> None:
            if not self._muted:
                self._show_line(line)

        self._child = Child(self._command, self._descendants.environment, show_line, not self._start_request)
        self._preamble, self._is_sent = [each for each in (self._start_request, self.restore) if each], False
        return self._child

    def _end_child(self, patience_seconds: float = 0.0) -> None:
        child, self._child = self._child, None
        if child:
            self._first_load_seconds = self._first_load_seconds or child.load_seconds
            child.end(patience_seconds)


def _line(request: dict[str, Any]) -> bytes:
    return json.dumps(request).encode() + b"\n"
