"""Running a sweep, and the files that it leaves."""

import io
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Literal

from msgspec import Struct

from agents.runtime.locks import alone_in
from broker.journal.replay import Replay
from broker.reports.summary import Summary
from broker.reports.tables import Row
from dsl.inputs import InputError
from protocols.storage import write_atomically
from society.experiments.batch import Runner
from society.experiments.files import read_record, write_record
from society.exports.files import write_csv
from society.runs.digests import plan_digest
from society.runs.launcher import Launcher
from society.sweeps.design import Design, load_design
from society.sweeps.table import SweepRow, tabulate
from society.terminal.plots import cost_plot

_RUN_COLUMNS = ("society", "rules", "budget_seconds", "seed", "tasks", "pass_at_2", "cpu_seconds_per_task")


@dataclass(frozen=True)
class Sweep:
    folder: Path
    rows: tuple[SweepRow, ...]


class _Inputs(Struct, frozen=True):
    """A hash of what each run was made from."""

    runs: dict[str, str]
    version: Literal[1] = 1


def sweep(file: str | Path, *, out: str | Path | None = None, cluster: str = "") -> Sweep:
    """`society sweep`, printing nothing."""
    return run_sweep(
        Path(file), Path(out) if out else None, Runner(lambda plan: Launcher(plan).run(), lambda _: None, cluster)
    )


def run_sweep(path: Path, out: Path | None, runner: Runner) -> Sweep:
    design, folder = load_design(path), out or Path("runs", path.stem)
    inputs = folder / "sweep.json"
    if folder.exists() and not inputs.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder}: it already exists, and is no sweep's; choose another --out")
    if not inputs.exists():
        folder.mkdir(parents=True, exist_ok=True)
        write_record(inputs, _Inputs({}))
    with alone_in(runs := folder / "runs", f"{folder}: another process is sweeping there"):
        _note_inputs(design, inputs, runs)
        runner.complete(runs, design.plans)
        summaries = {name: Replay.of(runs / name).summary() for name in design.plans}
        rows = tabulate(design, runs, summaries)
        _write_table(folder / "runs.csv", [_run_row(*each) for each in summaries.items()])
        _write_table(folder / "table.csv", [asdict(row) for row in rows])
        write_atomically(folder / "plot.svg", _plot(path.stem, rows).encode())
    if (
        len(design.seeds) > 1
        and not design.reraise
        and rows[0].tasks <= min(each.tasks for each in summaries.values())
    ):
        runner.say("Every seed drew the same tasks, so the seeds add nothing. reraise = true makes them train anew")
    return Sweep(folder, rows)


def _note_inputs(design: Design, path: Path, runs: Path) -> None:
    """The file's lists may grow, but a finished run must still be the one that it asks for."""
    before, now = read_record(path, _Inputs).runs, {name: plan_digest(plan) for name, plan in design.plans.items()}
    for name in now:
        if before.get(name) != now[name] and (runs / name).exists():
            raise InputError(
                f"{runs / name}: it was run with other tasks, agents or settings; choose another --out"
            )
    write_record(path, _Inputs(before | now))


def _run_row(name: str, summary: Summary) -> Row:
    return {"run": name, **{column: getattr(summary, column) for column in _RUN_COLUMNS}}


def _write_table(path: Path, rows: Sequence[Row]) -> None:
    write = write_csv(text := io.StringIO(), rows[0])
    for row in rows:
        write(row)
    write_atomically(path, text.getvalue().encode())


def _plot(title: str, rows: Sequence[SweepRow]) -> str:
    series = defaultdict(list)
    for row in rows:
        series[f"{row.society}, {row.rules}"].append((row.cpu_seconds_per_task, row.pass_at_2, row.low, row.high))
    return cost_plot(f"{title}: pass@2, with 95% intervals", series)
