import shlex
from contextlib import closing
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from chain.rules import DEFAULT_RULES
from society.commands.options import Json, PluginFiles
from society.commands.run_options import option_of
from society.population.society_folder import MANIFEST, read_society
from society.runs.evolution import DEFAULT_BUDGET, DEFAULT_ROUNDS, check_survivors, evolution_to_run
from society.runs.launcher import Launcher, Run
from society.runs.options import RunOptions
from society.runs.plan import Plan
from society.terminal.population import population_table
from society.terminal.progress import progress_view
from society.terminal.text import console, print_json, tell

_TASKS_HELP = "As for run, or a folder of pair lists. Held-out tasks are left out."


def evolve(
    out: Annotated[Path, Option(metavar="DIR", help="A new folder for the society. Its run is in DIR.run.")],
    tasks: Annotated[str | None, Argument(metavar="TASKS", help=_TASKS_HELP, show_default=False)] = None,
    society: Annotated[str, option_of("society")] = "arc",
    rounds: Annotated[int | None, Option(metavar="N", help=f"One task each. By default {DEFAULT_ROUNDS}.")] = None,
    population: Annotated[int | None, option_of("population")] = None,
    endowment: Annotated[float | None, option_of("endowment")] = None,
    budget: Annotated[
        str | None, Option(metavar="NAME|SECONDS", help=f"CPU-seconds a task. By default {DEFAULT_BUDGET}.")
    ] = None,
    rules: Annotated[str, option_of("rules")] = DEFAULT_RULES,
    reserve: Annotated[float | None, option_of("reserve")] = None,
    seed: Annotated[int, Option(metavar="N", help="Draws the tasks, and how each child differs.")] = 0,
    learn: Annotated[bool, option_of("learn")] = False,
    plugins: PluginFiles = None,
    deadline: Annotated[float | None, option_of("deadline")] = None,
    resume: Annotated[
        bool, Option("--resume", help="Go on with the evolution of --out, however it stopped.")
    ] = False,
    json: Json = False,
) -> None:
    """Evolve a society, and save it. Its agents earn their living, have children and die."""
    options = RunOptions(
        tasks,
        society=society,
        budget=budget,
        rules=rules,
        reserve=reserve,
        population=population,
        endowment=endowment,
        seed=seed,
        learn=learn,
        plugins=tuple(plugins or ()),
        deadline=deadline,
    )
    if isinstance(ended := evolution_to_run(options, rounds, out, resume), Plan):
        for note in (*ended.tasks.notes, *ended.tasks.warnings, *ended.notes):
            tell(note)
        with closing(progress_view(unseal=False, by_round=False)) as progress:
            ended = Launcher(ended, progress).run()
    else:
        tell(f"The evolution of {out} is already complete")
    check_survivors(ended)
    _show(ended, out, json)
    raise Exit(0 if ended.summary.status == "complete" else 1)


def _show(ended: Run, out: Path, json: bool) -> None:
    tell("")
    is_saved, folder = (out / MANIFEST).exists(), shlex.quote(str(out))
    if json:
        print_json(asdict(ended.summary))
    elif is_saved:
        console().print(population_table(read_society(out).members, ended.summary))
    for line in ended.cause.splitlines():
        tell(f"society: {line}")
    if ended.summary.status != "complete":
        tell(f"To go on: society evolve --resume --out {folder}")
    if is_saved:
        tell(f"To run it: society run TASKS --society {folder}")
    tell(f"To see how it evolved: society dashboard {shlex.quote(str(ended.folder))}")
