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
from society.runs.own_files import FileHashes, changed_files, file_hashes, named_files
from society.sweeps.design import Design, load_design
from society.sweeps.table import SweepAgentRow, SweepRow, Tables
from society.terminal.plots import cost_plot
from society.terminal.text import varied_words

_RUN_COLUMNS = ("society", "rules", "budget_seconds", "seed", "tasks", "pass_at_2", "cpu_seconds_per_task")


@dataclass(frozen=True)
class Sweep:
    folder: Path
    rows: tuple[SweepRow, ...]
    agents: tuple[SweepAgentRow, ...] = ()


class _Inputs(Struct, frozen=True):
    """A hash of what each run was made from, and of the user's own `files` in it.

    Version 0.1.0 recorded no files.
    """

    runs: dict[str, str]
    version: Literal[1] = 1
    files: dict[str, FileHashes] = {}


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
        files = _note_inputs(design, inputs, runs)

        def check(name: str) -> None:
            _check_files(runs / name, files[name], file_hashes(design.plans[name].roster, design.plans[name].rules))

        runner.complete(runs, design.plans, check)
        summaries = {name: Replay.of(runs / name).summary() for name in design.plans}
        tables = Tables(design, runs, summaries)
        rows, agents = tuple(tables.rows), tuple(tables.agents)
        _write_table(folder / "runs.csv", _run_rows(design, summaries))
        _write_table(folder / "table.csv", [asdict(row) for row in rows])
        _write_table(folder / "agents.csv", [asdict(row) for row in agents])
        write_atomically(folder / "plot.svg", _plot(path.stem, rows).encode())
    if (
        len(design.seeds) > 1
        and not design.reraise
        and rows[0].tasks <= min(each.tasks for each in summaries.values())
    ):
        runner.say(
            "Every seed drew the same tasks, so the seeds add nothing, unless an agent of your own uses its seed. "
            "reraise = true makes the learners train anew"
        )
    return Sweep(folder, rows, agents)


def _note_inputs(design: Design, path: Path, runs: Path) -> dict[str, FileHashes]:
    """The file's lists may grow, but a finished run must still be the one that it asks for."""
    before, now = read_record(path, _Inputs), {name: plan_digest(plan) for name, plan in design.plans.items()}
    files: dict[str, FileHashes] = {}
    for cell in design.cells:
        names = [cell.run_name(seed) for seed in design.seeds]
        files |= dict.fromkeys(names, file_hashes(design.plans[names[0]].roster, design.plans[names[0]].rules))
    for name in (name for name in now if (runs / name).exists()):
        _check_files(runs / name, before.files.get(name), files[name])
        if before.runs.get(name) != now[name]:
            raise InputError(
                f"{runs / name}: it was run with other tasks, agents or settings; choose another --out"
            )
    write_record(path, _Inputs(before.runs | now, files=before.files | files))
    return files


def _check_files(run_dir: Path, before: FileHashes | None, now: FileHashes) -> None:
    if edited := changed_files(before, now):
        raise InputError(
            f"{run_dir}: {named_files(edited)} changed since its sweep began; undo that, or choose another --out"
        )


def _run_rows(design: Design, summaries: dict[str, Summary]) -> list[Row]:
    cells = {cell.run_name(seed): cell for cell in design.cells for seed in design.seeds}
    return [
        {
            "run": name,
            **{key: getattr(summary, key) for key in _RUN_COLUMNS},
            "varied": cells[name].variation.by_name,
        }
        for name, summary in summaries.items()
    ]


def _write_table(path: Path, rows: Sequence[Row]) -> None:
    """Each varied key and each cost gets a column of its own, after the others."""
    flat = [
        {key: value for key, value in row.items() if key not in ("varied", "costs_per_task")}
        | row["varied"]
        | {f"costs_per_task.{name}": amount for name, amount in row.get("costs_per_task", {}).items()}
        for row in rows
    ]
    columns = dict.fromkeys(column for row in flat for column in row)
    write = write_csv(text := io.StringIO(), columns)
    for row in flat:
        write(columns | row)
    write_atomically(path, text.getvalue().encode())


def _plot(title: str, rows: Sequence[SweepRow]) -> str:
    series = defaultdict(list)
    for row in rows:
        name = ", ".join(filter(None, (row.society, row.rules, varied_words(row.varied))))
        series[name].append((row.cpu_seconds_per_task, row.pass_at_2, row.low, row.high))
    return cost_plot(f"{title}: pass@2, with 95% intervals", series)
