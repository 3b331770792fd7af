"""The solver that an agent's launch asks for."""

from pathlib import Path

from threadpoolctl import threadpool_limits

from agents.minds.skills.library import EMPTY_LIBRARY, Library
from agents.outside.command import outside_solver
from agents.outside.submission import SubmissionSolver
from agents.registry.plugins import use_for_good
from agents.registry.solvers import solver_for
from agents.registry.upbringings import parse_upbringing
from agents.runtime import reports
from agents.solver import Solver
from agents.spec import Launch
from dsl.plugins.guard import Guard
from protocols.run_folder import RunFolder


def own_solver(launch: Launch, report: reports.Reporter) -> Solver:
    def show_line(line: str) -> None:
        report(reports.Printed(line))

    def show_progress(doing: str, done: int, total: int) -> None:
        report(reports.Progress(doing, done, total))

    spec = launch.spec
    mind = None
    if launch.upbringing:
        Guard.tell = lambda message: report(reports.PluginFault(message))
        use_for_good(launch.plugins)
        mind = solver_for(parse_upbringing(launch.upbringing), show_progress, first_skills(launch))
        if spec.upbringing:
            return mind
    if spec.submission:
        return SubmissionSolver(Path(spec.submission), spec.tasks, show_line)
    if mind:
        # A built-in agent is limited so by its environment, which here the user's solver would inherit.
        threadpool_limits(1)
    return outside_solver(spec, show_line, mind)


def first_skills(launch: Launch) -> Library:
    given = RunFolder(Path(launch.run_dir)).first_skills
    return Library.read(given) if launch.member and given.exists() else EMPTY_LIBRARY
