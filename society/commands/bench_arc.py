import json as json_module
from contextlib import closing
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from rich.table import Table
from typer import Argument, Exit, Option

from agents.spec import AgentSpec
from broker.journal.replay import Replay
from dsl.inputs import InputError
from society.bench.arc import BEST_AGENT, Result, is_done, plan_run, results
from society.bench.operation_use import operation_use
from society.commands.options import Json, Limit, Seed
from society.runs.launcher import Launcher
from society.runs.plan import new_folder_name
from society.terminal.plots import calibration_plot, cost_plot
from society.terminal.progress import progress_view
from society.terminal.text import console, percent, plain, print_json, table, tell


def arc(
    tasks: Annotated[str, Argument(metavar="TASKS", help="As for run; they need answers.")] = "dev",
    society: Annotated[str, Option(metavar="NAME|FILE.toml|DIR", help="As for run.")] = "arc",
    budget: Annotated[
        list[str] | None, Option(metavar="NAME|SECONDS", help="Repeat it for a curve. By default 0.2 and fast.")
    ] = None,
    exec: Annotated[
        list[str] | None, Option(metavar="NAME=COMMAND", help="An outside solver to run beside ours. Repeatable.")
    ] = None,
    variant: Annotated[
        str | None, Option(metavar="NAME", help="Change every task first: recoloured, transposed or reordered.")
    ] = None,
    operations: Annotated[
        bool, Option("--operations", help="Show how many tasks need each operation, at the largest budget.")
    ] = False,
    allocation: Annotated[
        str | None,
        Option(metavar="auction|shares", help="As for run. With shares, each mind's row is its own score."),
    ] = None,
    limit: Limit = None,
    seed: Seed = 0,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="Budgets already finished here are not run again.")
    ] = None,
    json: Json = False,
) -> None:
    """Plot pass@2 against CPU time. Each mind, the society and any other solver get a row."""
    folder, peers = out or new_folder_name("bench-"), [_peer(text) for text in exec or ()]
    plans = {
        plan.out: plan
        for choice in budget or ("0.2", "fast")
        for plan in [plan_run(tasks, society, choice, peers, variant, limit, seed, folder, allocation)]
    }
    if all(answer is None for plan in plans.values() for task in plan.tasks.tasks for answer in task.answers):
        raise InputError(f"{tasks}: it holds no test outputs to score against")
    for plan in [plan for plan in plans.values() if not is_done(plan)]:
        with closing(progress_view(unseal=False)) as progress:
            ended = Launcher(plan, progress).run()
        if ended.summary.status != "complete":
            tell(f"society: the run in {ended.folder} was {ended.summary.status}. {ended.cause}")
            raise Exit(1)
    rows = [row for run_dir in plans if run_dir for row in results(run_dir, tasks)]
    (folder / "results.json").write_text(json_module.dumps([asdict(row) for row in rows], indent=2) + "\n")
    (folder / "plot.svg").write_text(_cost_plot(rows), encoding="utf-8")
    (folder / "calibration.svg").write_text(_calibration_plot(rows), encoding="utf-8")
    if operations:
        largest = max(plans.values(), key=lambda plan: plan.settings.budget_seconds).out
        assert largest
        _show_operations(largest, json)
    elif json:
        print_json([asdict(row) for row in rows])
    else:
        console().print(_table(rows))
    tell(f"In {folder}: plot.svg, calibration.svg, and results.json with the tasks that only one solver got")


def _show_operations(run: Path, json: bool) -> None:
    rows = operation_use(Replay.of(run).rounds(unseal=True))
    if json:
        print_json([asdict(row) for row in rows])
        return
    shown = table("operation", ">tasks that need it", ">tasks that use it", "the only one that needs it")
    for row in rows:
        only = plain(row.needed_by[0]) if row.needed == 1 else ""
        shown.add_row(row.operation, str(row.needed), str(row.used), only)
    console().print(shown)


def _peer(text: str) -> AgentSpec:
    name, _, command = text.partition("=")
    if not command:
        raise InputError(f"--exec {text}: give a name and a command, as in mine=./solve")
    peer = AgentSpec(name, exec=command, shadow=True)
    peer.check(Path.cwd())
    return peer


def _table(rows: list[Result]) -> Table:
    whole, *subsets = rows[0].pass_at_2
    sets = [f">{plain(name)}" for name in (whole, *subsets)] if subsets else [">pass@2"]
    shown = table("budget", "solver", ">CPU s", *sets, ">alone", ">grids/s", ">ECE")
    for row in rows:
        counts = ("" if count is None else f"{count:,.0f}" for count in (row.alone, row.grids_per_second))
        cost = f"{row.cpu_seconds_per_task:.3f}"
        error = "" if row.calibration_error is None else f"{row.calibration_error:.3f}"
        rates = map(percent, row.pass_at_2.values())
        shown.add_row(f"{row.budget_seconds:g}", row.solver, cost, *rates, *counts, error)
    return shown


def _cost_plot(rows: list[Result]) -> str:
    whole = next(iter(rows[0].pass_at_2))
    series: dict[str, list[tuple[float, float]]] = {}
    for row in rows:
        if row.solver != BEST_AGENT:
            series.setdefault(row.solver, []).append(
                (max(1e-4, row.cpu_seconds_per_task), row.pass_at_2[whole] or 0.0)
            )
    return cost_plot(f"pass@2 on {whole}", series)


def _calibration_plot(rows: list[Result]) -> str:
    whole, budget = next(iter(rows[0].pass_at_2)), max(row.budget_seconds for row in rows)
    series = {row.solver: row.calibration for row in rows if row.budget_seconds == budget and row.calibration}
    return calibration_plot(f"First guesses that were right, on {whole} at {budget:g} s", series)
