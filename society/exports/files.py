"""A run's journal as files for other tools and other people."""

import csv
import json
import shutil
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TextIO

from broker.journal.replay import Replay
from broker.reports.tables import COLUMNS, Row, table_names
from dsl.inputs import InputError, brief
from protocols.run_folder import RunDir
from society.terminal.text import plain

_OPTIONS = {
    "html": {"beside", "protocol"},
    "csv": {"table"},
    "jsonl": {"table"},
    "submission": {"agent", "without"},
}
# Readers of JSON hold no larger whole number exactly, and pandas refuses a far larger one.
_LARGEST_EXACT = 2**53


def export(
    run_dir: RunDir,
    *,
    format: str,
    out: str | Path,
    table: str | None = None,
    agent: str | None = None,
    without: Collection[str] = (),
    rules_file: str | Path | None = None,
    beside: RunDir | None = None,
    protocols: Sequence[str] = (),
    unseal: bool = False,
) -> Path:
    """`society export`. Returns `out`."""
    if format not in _OPTIONS:
        raise InputError(f"the format is one of {', '.join(_OPTIONS)}; not {brief(format)}")
    given = {"table": table, "agent": agent, "without": without, "beside": beside, "protocol": protocols}
    for stray in sorted({name for name, value in given.items() if value} - _OPTIONS[format]):
        raise InputError(f"{stray} does not go with the format {format}")
    if rules_file and not without:
        raise InputError("--rules-file goes with --without; no other export needs it")
    replay, out = Replay.of(Path(run_dir)), Path(out)
    with _draft_of(out) as draft:
        if format == "html":
            draft.write_text(_page(Path(run_dir), unseal, Path(beside) if beside else None, protocols), "utf-8")
        elif format == "submission":
            draft.write_text(json.dumps(replay.submission(agent, without, rules_file)), "utf-8")
        else:
            files = _table_files(draft, format, table, table_names(replay.started().settings))
            _write_tables(replay.table_rows(unseal), files, format)
    return out


def write_csv(file: TextIO, columns: Iterable[str]) -> Callable[[Row], object]:
    """Writes the header, and returns what writes a row."""
    writer = csv.writer(file)
    writer.writerow(map(_cell, columns))
    return lambda row: writer.writerow(map(_cell, row.values()))


@contextmanager
def _draft_of(out: Path) -> Iterator[Path]:
    """Nothing is at `out` until all of it is written."""
    if out.is_symlink() or (out.exists() and (not out.is_dir() or any(out.iterdir()))):
        raise InputError(f"{out}: it already exists, and an export never overwrites; choose another --out")
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=out.parent, prefix=".") as folder:
            yield (draft := Path(folder, out.absolute().name))
            if draft.is_dir() and out.is_dir():
                shutil.copytree(draft, out, dirs_exist_ok=True)
            else:
                draft.rename(out)
    except OSError as error:
        raise InputError(f"{out}: {error.strerror}") from None


def _page(run_dir: Path, unseal: bool, beside: Path | None, protocols: Sequence[str]) -> str:
    # Protocols' results bring in much that the other formats do without.
    from society.dashboard.document import exported_page
    from society.dashboard.site import Site

    with closing(Site(run_dir, unseal, beside, protocols)) as site:
        return exported_page(site)


def _table_files(path: Path, format: str, table: str | None, names: list[str]) -> dict[str, Path]:
    if table is not None and table not in names:
        raise InputError(f"the table is one of {', '.join(names)}; not {brief(table)}")
    if path.suffix.lower() in {".csv", ".jsonl"} - {f".{format}"}:
        raise InputError(f"{path.name}: the name is of another format than {format}")
    if table or path.suffix.lower() == f".{format}":
        return {table or (path.stem if path.stem in COLUMNS else "lots"): path}
    path.mkdir()
    return {name: path / f"{name}.{format}" for name in names}


def _write_tables(rows: Iterable[tuple[str, Row]], paths: dict[str, Path], format: str) -> None:
    with ExitStack() as stack:
        writers = {}
        for name, path in paths.items():
            file = stack.enter_context(path.open("w", encoding="utf-8", newline=""))
            writers[name] = write_csv(file, COLUMNS[name]) if format == "csv" else _write_lines(file)
        for name, row in rows:
            if name in writers:
                writers[name](row)


def _write_lines(file: TextIO) -> Callable[[Row], object]:
    return lambda row: print(json.dumps({name: _exact(value) for name, value in row.items()}), file=file)


def _exact(value: Any) -> Any:
    return str(value) if isinstance(value, int) and abs(value) > _LARGEST_EXACT else value


def _cell(value: object) -> object:
    """A spreadsheet takes text that starts with an apostrophe as text, and not as a formula."""
    if isinstance(value, dict | list):
        return json.dumps(value)
    if not isinstance(value, str):
        return value
    text = plain(value)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
