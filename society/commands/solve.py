from contextlib import closing
from dataclasses import asdict
from typing import Annotated

from rich.console import RenderableType
from typer import Argument

from agents.solver import LOADS_ON_DEMAND
from dsl.task import Task
from protocols.grids import PackedGrid
from society.commands.options import Json, PluginFiles
from society.commands.run_options import option_of
from society.solving.in_process import Attempt, Members, one_task
from society.terminal.grids import pictures
from society.terminal.programs import laid_out
from society.terminal.steps import Steps
from society.terminal.text import console, percent, plain, print_json

# A second attempt is often a long shot, whose program would scroll the answer away. Chosen by eye.
_MAX_SECOND_PROGRAM_LINES = 12


def solve(
    file: Annotated[str, Argument(metavar="FILE", help="One ARC task.")],
    society: Annotated[str, option_of("society")] = "arc",
    budget: Annotated[str, option_of("budget")] = "standard",
    plugins: PluginFiles = None,
    json: Json = False,
) -> None:
    """Solve one task, and show the attempts and programs. It makes no run."""
    task = one_task(file)
    LOADS_ON_DEMAND.set(True)
    with closing(Steps()) as steps:
        attempts = Members(society, budget, steps.show, plugins or ()).solve(task.puzzle)
    if json:
        print_json({"task": task.id, "attempts": [[asdict(each) for each in own] for own in attempts]})
    else:
        console().print(*(part for test, own in enumerate(attempts) for part in _shown(task, test, own)), sep="\n")


def _shown(task: Task, test: int, attempts: list[Attempt]) -> list[RenderableType]:
    grids = [("input", PackedGrid.from_array(task.puzzle.test_inputs[test]))]
    lines, answer = [], task.answers[test]
    for number, attempt in enumerate(attempts, 1):
        grids.append((f"attempt {number}", PackedGrid.from_rows(attempt.grid)))
        verdict = "" if answer is None else ", right" if attempt.grid == answer.tolist() else ", wrong"
        program = laid_out(attempt.program)
        if number > 1 and len(program) > _MAX_SECOND_PROGRAM_LINES:
            program = [f"  Its program has {len(program)} lines. --json prints it"]
        lines += [f"Attempt {number}: {percent(attempt.confidence)} sure{verdict}", *program]
    return [plain(f"Task {task.id}, test {test + 1}"), pictures(grids), "", *(lines or ["No attempt"]), ""]
