from contextlib import closing
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Option

from society.commands.options import Jobs, Json
from society.processes.children import every_core
from society.runs.budgets import WORK_PER_SECOND, budget_seconds
from society.runs.plan import new_folder_name
from society.terminal.steps import Steps
from society.terminal.text import console, percent, print_json, table


def core(
    budget: Annotated[str, Option(metavar="NAME|SECONDS", help="As for run.")] = "standard",
    limit: Annotated[int, Option(metavar="N", min=1, max=120, help="Of the 120 tasks that are kept out.")] = 120,
    episodes: Annotated[int, Option(metavar="N", min=0, max=100_000, help="The length of each raising.")] = 800,
    jobs: Jobs = None,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="Rows already finished here are not made again.")
    ] = None,
    json: Json = False,
) -> None:
    """The core with each of its methods switched off in turn."""
    work, folder = round(budget_seconds(budget) * WORK_PER_SECOND), out or new_folder_name("bench-")
    folder.mkdir(parents=True, exist_ok=True)
    # Numba takes a second to import.
    from society.bench.core import Ablation

    with closing(Steps()) as steps:
        rows = Ablation(episodes, limit, work, jobs or every_core(), folder, steps.show).rows()
    if json:
        print_json([asdict(row) for row in rows])
        return
    shown = table("", ">parameters", ">CPU s", ">pass@2", ">points", ">95% interval", ">pass@1", ">right cells")
    for row in rows:
        cost = (f"{row.parameters:,}", f"{row.cpu_seconds_per_task:.2f}")
        gap = (f"{100 * row.difference:+.1f}", f"{100 * row.low:+.1f} to {100 * row.high:+.1f}")
        shown.add_row(
            row.name, *cost, percent(row.pass_at_2), *gap, percent(row.pass_at_1), percent(row.cell_accuracy)
        )
    console().print(shown)
