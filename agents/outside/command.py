"""`--exec` and `--solver`: a user's program or Python file, as a solver."""

import sys
from collections.abc import Callable
from pathlib import Path

from agents.outside.child import ChildEndedError
from agents.outside.program import Program
from agents.outside.replies import Reply, SolverError, parse_reply, solution_of
from agents.outside.strategy import StrategySolver
from agents.packing import tasks_of
from agents.solver import Job, Solution, Solver
from agents.spec import AgentSpec
from dsl.inputs import InputError


class CommandSolver(Solver):
    """Is sent each task by itself, and is told nothing else."""

    def __init__(self, program: Program, description: str) -> None:
        self._program = program
        self._description = description

    def solve(self, job: Job) -> Solution:
        return solution_of([self._attempt(task, job) for task in tasks_of(job.puzzle)])

    def close(self) -> None:
        self._program.close()

    def _attempt(self, task: dict[str, object], job: Job) -> Reply:
        try:
            reply = parse_reply(self._program.ask(task, job), self._description)
        except SolverError as error:
            return Reply(trouble=str(error))
        if reply.is_rubbish:
            self._program.doubt()
        return reply


def outside_solver(spec: AgentSpec, show_line: Callable[[str], None], mind: Solver | None = None) -> Solver:
    """`mind` finds the candidates that a strategy is given."""
    program = _loaded(spec, show_line)
    try:
        if spec.strategy or (spec.solver and program.greeting):
            return StrategySolver(program, spec, mind)
        if mind:
            raise InputError(f"{spec.solver}: mind goes only with a class, whose bid is given its candidates")
    except InputError:
        program.close()
        raise
    return CommandSolver(program, spec.description)


def _loaded(spec: AgentSpec, show_line: Callable[[str], None]) -> Program:
    start = {"call": "start", "args": spec.args}
    if spec.exec and not spec.strategy:
        return Program(spec.command, show_line)
    shim = [spec.python or sys.executable, "-u", str(Path(__file__).with_name("shim.py"))]
    command = spec.command if spec.exec else [*shim, *spec.solver_parts]
    try:
        return Program(command, show_line, start, stays_in_step=not spec.exec)
    except (SolverError, ChildEndedError, InputError) as error:
        cause = str(error).splitlines()[0].removeprefix("the solver raised ")
        raise InputError(f"{spec.exec or spec.solver_parts[0]}: cannot be loaded: {cause}") from None
