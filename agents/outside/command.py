"""`--exec` and `--solver`: a long-lived process that reads a task on one line and answers on one line."""

import json
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from threading import Event

from agents.outside.child import AbandonedError, Child, ChildEndedError
from agents.outside.replies import SolverError, decode_line, parse_candidates
from agents.solver import Candidate, Job, Solution, Solver
from dsl.grid import Grid
from dsl.inputs import InputError
from protocols.values import clip


class CommandSolver(Solver):
    """A process that may be out of step is killed, and started again for the next task."""

    def __init__(
        self, command: Sequence[str], description: str, show_line: Callable[[str], None], greets: bool = False
    ) -> None:
        self._command = command
        self._description = description
        self._show_line = show_line
        self._greets = greets
        self._muted = False
        self._child: Child | None = None
        try:
            self._start(Event())
        except BaseException:
            self.close()
            raise

    def solve(self, job: Job) -> Solution:
        self._muted = job.held_out
        candidates, troubles = zip(*(self._attempt(job, grid) for grid in job.puzzle.test_inputs), strict=True)
        return Solution(candidates, clip(next(filter(None, troubles), "")))

    def close(self) -> None:
        child, self._child = self._child, None
        if child:
            child.kill()

    def _attempt(self, job: Job, test_input: Grid) -> tuple[tuple[Candidate, ...], str]:
        train = [{"input": a.tolist(), "output": b.tolist()} for a, b in job.puzzle.demonstrations]
        request = json.dumps({"train": train, "test": [{"input": test_input.tolist()}]}).encode() + b"\n"
        try:
            reply = decode_line(self._ask(request, job.abandoned))
        except SolverError as error:
            return (), f"the solver raised {error}"
        except (InputError, ChildEndedError, AbandonedError) as error:
            self.close()
            return (), f"bad answer: {error}" if isinstance(error, InputError) else str(error)
        try:
            return parse_candidates(reply, self._description), ""
        except InputError as error:
            # From a command, such a line may be stray output, with the true answer still to come.
            if not self._greets:
                self.close()
            return (), f"bad answer: {error}"

    def _ask(self, request: bytes, abandoned: Event) -> bytes:
        if self._child and self._child.spoke_out_of_turn():
            self.close()
            raise InputError("the solver wrote more than one line for a task; print the rest to standard error")
        child = self._child or self._start(abandoned)
        try:
            line = child.ask(request, abandoned)
        except ChildEndedError as ended:
            if ended.status or not child.answers:
                raise
            # A program that answers one task and exits is simply run again.
            self.close()
            return self._ask(request, abandoned)
        child.answers += 1
        return line

    def _start(self, abandoned: Event) -> Child:
        child = self._child = Child(self._command, lambda line: None if self._muted else self._show_line(line))
        if self._greets:
            decode_line(child.ask(b"", abandoned))
        return child


def python_solver(
    python: str, file: str, function: str, description: str, show_line: Callable[[str], None]
) -> CommandSolver:
    command = [python or sys.executable, "-u", str(Path(__file__).with_name("shim.py")), file, function]
    try:
        return CommandSolver(command, description, show_line, greets=True)
    except (SolverError, ChildEndedError) as error:
        raise InputError(f"{file}: cannot be loaded: {str(error).splitlines()[0]}") from None
