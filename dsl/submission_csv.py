"""Kaggle's submission format of 2020: a row such as `aa_0,|12|34| |43|21|` for each test input.

`output_id` is the task's id and the test's index from 0. `output` has the attempts, with spaces between them.
"""

import csv
import io
import re
from collections.abc import Iterator
from pathlib import Path

from dsl.inputs import InputError, brief
from dsl.task import MAX_TESTS

_COLUMNS = ("output_id", "output")
# Spreadsheets also save with semicolons or tabs. The header shows which.
_HEADER = re.compile(r'\boutput_id"? *([,;\t])|([,;\t]) *"?output_id\b', re.IGNORECASE)
_OUTPUT_ID = re.compile(r"(.+)_([0-9]{1,4})")
# Room for a few title rows above the header. It is a guess.
_HEAD_CHARS = 4096
# Three grids of the full size take under 3,000. The rest is room for a solver's runaway attempt, and a guess.
_MAX_LINE_CHARS = 100_000
_DIGITS = {str(colour): colour for colour in range(10)}


def is_csv(path: Path, text: str) -> bool:
    """JSON is JSON under any name."""
    head = text[:_HEAD_CHARS]
    return not head.lstrip().startswith(("{", "[")) and (
        path.suffix.lower() == ".csv" or bool(_HEADER.search(head))
    )


def csv_entries(text: str) -> dict[str, list[dict[str, object]]]:
    """In the shape of Kaggle's JSON. The grids are not yet checked."""
    tasks: dict[str, dict[int, dict[str, object]]] = {}
    for line, output_id, output in _rows(text):
        found = _OUTPUT_ID.fullmatch(output_id)
        if not found or int(found[2]) >= MAX_TESTS:
            form = f"a task's id, an underscore, and the test's index from 0 to {MAX_TESTS - 1}"
            raise InputError(f"line {line}: an output_id is {form}; not {brief(output_id)}")
        entry: dict[str, object] = {
            f"attempt_{number}": _rows_of(grid) for number, grid in enumerate(output.split()[:3], 1)
        }
        if tasks.setdefault(found[1], {}).setdefault(int(found[2]), entry) != entry:
            raise InputError(f"line {line}: {brief(output_id)} was given before, with other attempts")
    return {task_id: [tests.get(index, {}) for index in range(max(tests) + 1)] for task_id, tests in tasks.items()}


def _rows(text: str) -> Iterator[tuple[int, str, str]]:
    """Each row that is not empty: its line, its `output_id` and its `output`."""
    header = _HEADER.search(text[:_HEAD_CHARS])
    reader = csv.reader(_lines(text), delimiter=(header[1] or header[2]) if header else ",", skipinitialspace=True)
    try:
        rows = ([cell.strip() for cell in row] for row in filter(any, reader))
        names = (list(map(str.lower, row)) for row in rows) if header else ()
        if not (columns := next((row for row in names if _COLUMNS[0] in row), [])) or _COLUMNS[1] not in columns:
            raise InputError(f"a submission in CSV begins with the header {','.join(_COLUMNS)}")
        for row in filter(any, rows):
            if any(row[len(columns) :]):
                raise InputError(f"line {reader.line_num}: it has more cells than the header")
            cells = dict(zip(columns, row, strict=False))
            yield reader.line_num, cells.get("output_id", ""), cells.get("output", "")
    except csv.Error as error:
        raise InputError(f"line {reader.line_num}: {error}") from None


def _lines(text: str) -> Iterator[str]:
    """The `csv` module bounds a cell, but not the number of cells in a line."""
    for number, line in enumerate(io.StringIO(text, newline=None), 1):
        if len(line) > _MAX_LINE_CHARS:
            raise InputError(f"line {number}: it has over {_MAX_LINE_CHARS:,} characters")
        yield line


def _rows_of(grid: str) -> object:
    """What is not a colour stays as it is, for `parse_grid` to name."""
    return [
        [_DIGITS.get(cell, cell) for cell in row] for row in grid.removeprefix("|").removesuffix("|").split("|")
    ]
