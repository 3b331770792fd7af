from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from society.commands.batches import counting_runner
from society.commands.options import Cluster, Json
from society.sweeps.sweeping import run_sweep
from society.terminal.text import console, money, percent, plain, print_json, table, tell


def sweep(
    file: Annotated[Path, Argument(metavar="FILE.toml", help="Lists of societies, rules, budgets and seeds.")],
    out: Annotated[Path | None, Option(metavar="DIR", help="By default runs/FILE.")] = None,
    cluster: Cluster = "",
    json: Json = False,
) -> None:
    """Run every combination, and tabulate them. If it is interrupted, the same command goes on."""
    swept = run_sweep(file, out, counting_runner(cluster))
    shown = table(
        *("society", "rules", ">budget", ">runs", ">tasks", ">pass@2", ">95% interval"),
        *(">less the first row", ">CPU s a task", ">earned a task"),
    )
    for row in swept.rows:
        gaps = (100 * gap for gap in (row.difference, row.difference_low, row.difference_high))
        shown.add_row(
            *(plain(row.society), row.rules, f"{row.budget_seconds:g}", str(row.runs), str(row.tasks)),
            percent(row.pass_at_2),
            f"{100 * row.low:.1f} to {100 * row.high:.1f}",
            "" if row is swept.rows[0] else "{:+.1f} ({:+.1f} to {:+.1f})".format(*gaps),
            f"{row.cpu_seconds_per_task:.3f}",
            money(round(row.earned_per_task)),
        )
    if json:
        print_json({"folder": str(swept.folder), "rows": [asdict(row) for row in swept.rows]})
    else:
        console().print(shown)
    tell(f"table.csv, runs.csv, plot.svg and the runs are in {swept.folder}")
