from collections.abc import Sequence
from dataclasses import asdict
from itertools import groupby
from pathlib import Path
from typing import Annotated

from rich.console import Group, RenderableType
from rich.table import Table
from typer import Argument, Option

from society.commands.batches import counting_runner
from society.commands.options import Cluster, Json
from society.sweeps.sweeping import run_sweep
from society.sweeps.table import SweepAgentRow, SweepRow
from society.terminal.text import console, figure, money, percent, plain, print_json, table, tell, varied_words


def sweep(
    file: Annotated[Path, Argument(metavar="FILE.toml", help="Lists of societies, rules, budgets and seeds.")],
    out: Annotated[Path | None, Option(metavar="DIR", help="By default runs/FILE.")] = None,
    cluster: Cluster = "",
    json: Json = False,
) -> None:
    """Run every combination, and tabulate them. If it is interrupted, the same command goes on."""
    swept = run_sweep(file, out, counting_runner(cluster))
    if json:
        rows, agents = ([asdict(row) for row in each] for each in (swept.rows, swept.agents))
        print_json({"folder": str(swept.folder), "rows": rows, "agents": agents})
    else:
        console().print(Group(_societies(swept.rows), "", _agents(swept.agents)))
    tell(f"table.csv, agents.csv, runs.csv, plot.svg and the runs are in {swept.folder}")


def _societies(rows: Sequence[SweepRow]) -> Table:
    shown = table(
        *("society", "rules", ">budget", ">runs", ">tasks", ">pass@2", ">95% interval"),
        *(">less the first row", ">CPU s a task", ">earned a task"),
    )
    for row in rows:
        gaps = (100 * gap for gap in (row.difference, row.difference_low, row.difference_high))
        shown.add_row(
            *(_society(row), plain(row.rules), f"{row.budget_seconds:g}", str(row.runs), str(row.tasks)),
            percent(row.pass_at_2),
            f"{100 * row.low:.1f} to {100 * row.high:.1f}",
            "" if row is rows[0] else "{:+.1f} ({:+.1f} to {:+.1f})".format(*gaps),
            f"{row.cpu_seconds_per_task:.3f}",
            money(round(row.earned_per_task)),
        )
    return shown


def _agents(rows: Sequence[SweepAgentRow]) -> Group:
    """A heading for each of the sweep's rows, since a terminal has no room for both in one line."""
    parts: list[RenderableType] = ["By agent, as a mean over the seeds and over an agent's copies:"]
    for heading, own in groupby(
        rows, lambda row: f"{_society(row)}, {plain(row.rules)}, budget {row.budget_seconds:g}"
    ):
        shown = table("  agent", ">copies", ">pass@2", ">earned a task", ">95% interval", ">rep.", "costs a task")
        for row in own:
            shown.add_row(
                *(f"  {row.agent}", str(row.copies), percent(row.pass_at_2), money(round(row.earned_per_task))),
                f"{money(round(row.earned_low))} to {money(round(row.earned_high))}",
                "shadow" if row.reputation is None else f"{row.reputation:.0f}",
                ", ".join(
                    f"{figure(amount)} {name}"
                    for name, amount in {"CPU s": row.cpu_seconds_per_task, **row.costs_per_task}.items()
                ),
            )
        parts += ["", heading, shown]
    return Group(*parts)


def _society(row: SweepRow | SweepAgentRow) -> str:
    return f"{plain(row.society)} {varied_words(row.varied)}".rstrip()
