"""`--exec` and `--solver`: a long-lived process that reads a task on one line and answers on one line."""

import json
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from agents.outside.child import AbandonedError, Child, ChildEndedError
from agents.outside.replies import SolverError, decode_line, parse_candidates
from agents.runtime import usage
from agents.runtime.descendants import Descendants
from agents.solver import Candidate, Job, Solution, Solver
from dsl.grid import Grid
from dsl.inputs import InputError
from protocols.values import clip

# A reload that takes so many times the first load, and so many seconds more, is taken to hang. Guessed, and
# generous, since the machine is busier during a run than before it.
_RELOAD_FACTOR, _RELOAD_SECONDS = 3, 10.0
# At the run's end an idle solver has so long to flush its files and exit. It is within an agent's grace.
_EXIT_SECONDS = 1.0


class CommandSolver(Solver):
    """A process that may be out of step is killed, and started again for the next task.

    One that `greets` writes a line once it has loaded. Any other has loaded when it reads its first task.
    """

    def __init__(
        self, command: Sequence[str], description: str, show_line: Callable[[str], None], greets: bool = False
    ) -> None:
        self._command = command
        self._description = description
        self._show_line = show_line
        self._greets = greets
        self._muted = False
        self._descendants = Descendants()
        self._child: Child | None = None
        self._first_load_seconds: float | None = None
        self._was_killed = self._is_reloading = self._is_busy = False
        try:
            child = self._start()
            if greets:
                decode_line(child.ask(b"", lambda: True))
        except BaseException:
            self._kill()
            raise

    def solve(self, job: Job) -> Solution:
        self._muted, self._is_busy = job.held_out, True
        try:
            candidates, troubles = zip(*(self._attempt(job, grid) for grid in job.puzzle.test_inputs), strict=True)
        finally:
            self._tell_reloading(job, False)
            self._is_busy = False
        return Solution(candidates, clip(next(filter(None, troubles), "")))

    def close(self) -> None:
        self._end_child(0.0 if self._is_busy else _EXIT_SECONDS)
        self._descendants.kill()

    def _attempt(self, job: Job, test_input: Grid) -> tuple[tuple[Candidate, ...], str]:
        if job.abandoned.is_set():
            return (), ""
        train = [{"input": a.tolist(), "output": b.tolist()} for a, b in job.puzzle.demonstrations]
        request = json.dumps({"train": train, "test": [{"input": test_input.tolist()}]}).encode() + b"\n"
        try:
            reply = decode_line(self._ask(request, job))
        except SolverError as error:
            return (), f"the solver raised {error}"
        except AbandonedError:
            # One that is still loading has been sent no task, and killing it would only begin the load again.
            if not (self._greets and self._may_be_reloading()):
                self._kill()
            return (), ""
        except (InputError, ChildEndedError) as error:
            self._kill()
            return (), f"bad answer: {error}" if isinstance(error, InputError) else str(error)
        candidates, fault = parse_candidates(reply, self._description)
        # From a command, a line with no grid may be stray output, with the true answer still to come.
        if fault and not candidates and not self._greets:
            self._kill()
        return candidates, fault and f"bad answer: {fault}"

    def _ask(self, request: bytes, job: Job) -> bytes:
        def is_wanted() -> bool:
            self._tell_reloading(job, self._may_be_reloading())
            return not job.abandoned.is_set()

        child = self._child or self._start()
        if self._greets and child.load_seconds is None:
            self._await_greeting(child, is_wanted)
        if child.spoke_out_of_turn():
            raise InputError("the solver wrote more than one line for a task; print the rest to standard error")
        try:
            line = child.ask(request, is_wanted)
        except ChildEndedError as ended:
            if ended.status or not child.answers:
                raise
            # A program that answers one task and exits is simply run again.
            self._end_child()
            self._was_killed = False
            return self._ask(request, job)
        child.answers += 1
        return line

    def _await_greeting(self, child: Child, is_wanted: Callable[[], bool]) -> None:
        try:
            decode_line(child.ask(b"", is_wanted))
        except SolverError:
            self._kill()
            raise

    def _may_be_reloading(self) -> bool:
        child, first = self._child, self._first_load_seconds
        if not self._was_killed or not child or child.load_seconds is not None or first is None:
            return False
        return child.age_seconds < _RELOAD_FACTOR * first + _RELOAD_SECONDS

    def _tell_reloading(self, job: Job, is_reloading: bool) -> None:
        if is_reloading != self._is_reloading:
            self._is_reloading = is_reloading
            job.on_reloading(is_reloading)

    def _start(self) -> Child:
        environment = self._descendants.environment
        self._child = Child(self._command, environment, lambda line: None if self._muted else self._show_line(line))
        return self._child

    def _kill(self) -> None:
        usage.watch_children(at_once=True)
        self._end_child()
        self._descendants.kill()
        self._was_killed = True

    def _end_child(self, patience_seconds: float = 0.0) -> None:
        child, self._child = self._child, None
        if child:
            self._first_load_seconds = self._first_load_seconds or child.load_seconds
            child.end(patience_seconds)


def python_solver(
    python: str, file: str, function: str, description: str, show_line: Callable[[str], None]
) -> CommandSolver:
    command = [python or sys.executable, "-u", str(Path(__file__).with_name("shim.py")), file, function]
    try:
        return CommandSolver(command, description, show_line, greets=True)
    except (SolverError, ChildEndedError) as error:
        raise InputError(f"{file}: cannot be loaded: {str(error).splitlines()[0]}") from None
