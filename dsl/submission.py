"""Submissions. Kaggle's format, `{id: [{"attempt_1": grid, "attempt_2": grid}, …]}`, is the one that is written.

Kaggle's CSV of 2020, and a folder with a file for each task, are read by bringing them into that shape. A
malformed attempt is left out, so it counts as wrong. Only what is no submission at all is refused.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from dsl.folders import is_json_file, visible_entries
from dsl.grid import Grid, parse_grid
from dsl.inputs import InputError, brief, is_list, parse_json, read_json, read_text, reading
from dsl.submission_csv import csv_entries, is_csv
from dsl.task import MAX_TESTS

ATTEMPT_KEYS = ("attempt_1", "attempt_2")
# Kaggle needs two grids everywhere. This is the one that its sample submission uses for "no idea".
FILLER = [[0, 0], [0, 0]]
# More would name every fault of a poor solver, and push the score off the screen. It is a guess.
MAX_FAULTS_NAMED = 20
# ARC Prize's scorer leaves its totals in the folder of attempts under this name.
_TOTALS = "results.json"

Rows = list[list[int]]
Submission = dict[str, list[tuple[Grid, ...]]]


def read_submission(path: Path) -> tuple[Submission, list[str]]:
    """For each task, each test input's attempts; and warnings of what was left out."""
    parser = _Parser()
    if path.is_dir():
        _add_folder(parser, path)
    with reading(path):
        if not path.is_dir():
            text = read_text(path)
            parser.add_tasks(csv_entries(text) if is_csv(path, text) else parse_json(text))
        submission, warnings = parser.result()
    return submission, [f"{path}: {warning}" for warning in warnings]


def parse_submission(content: object) -> tuple[Submission, list[str]]:
    """As `read_submission`, for Python's own values."""
    parser = _Parser()
    parser.add_tasks(content)
    return parser.result()


def submission_entry(attempts: Sequence[Rows]) -> dict[str, Rows]:
    """A single attempt is repeated, so that the filler only ever stands for no attempt at all."""
    first = attempts[0] if attempts else FILLER
    return dict(zip(ATTEMPT_KEYS, (first, attempts[-1] if attempts else FILLER), strict=True))


@dataclass
class _Parser:
    """Gathers a submission and its faults. An entry is what a submission has for one test input."""

    submission: Submission = field(default_factory=dict)
    named_faults: list[str] = field(default_factory=list)
    faults: int = 0
    sound_entries: int = 0
    has_third_attempts: bool = False

    def add_tasks(self, content: object) -> None:
        if not isinstance(content, Mapping):
            raise InputError("a submission maps each task's id to a list of attempts")
        for task_id, entries in content.items():
            self.add_task(str(task_id), entries)

    def add_task(self, task_id: str, entries: object) -> None:
        self.submission[task_id] = []
        if not is_list(entries):
            self.fault(f"task {task_id}: expected a list, an entry for each test input, not {brief(entries)}")
            return
        tests: dict[int, tuple[Grid, ...]] = {}
        for position, entry in enumerate(entries[:MAX_TESTS]):
            index = _stated_index(entry, position)
            place = f"task {task_id}: test {index + 1}"
            if tests.get(index):
                if self._attempts(place, entry):
                    self.fault(f"{place}: a second entry is given for it")
            else:
                tests[index] = self._attempts(place, entry)
        self.submission[task_id] = [tests.get(index, ()) for index in range(max(tests, default=-1) + 1)]

    def fault(self, cause: str) -> None:
        self.faults += 1
        if self.faults <= MAX_FAULTS_NAMED:
            self.named_faults.append(cause)

    def result(self) -> tuple[Submission, list[str]]:
        if self.faults and not self.sound_entries:
            raise InputError(self.named_faults[0])
        warnings = [f"{cause}; it counts as wrong" for cause in self.named_faults]
        if unnamed := self.faults - len(self.named_faults):
            warnings.append(f"{unnamed:,} more are malformed, and count as wrong")
        if self.has_third_attempts:
            warnings.append("attempts after the second are left out, since the score is pass@2")
        return self.submission, warnings

    def _attempts(self, place: str, entry: object) -> tuple[Grid, ...]:
        if not isinstance(entry, Mapping) or (entry and entry.keys().isdisjoint(ATTEMPT_KEYS)):
            self.fault(f'{place}: expected an object with "attempt_1" and "attempt_2"')
            return ()
        self.sound_entries += 1
        self.has_third_attempts |= entry.get("attempt_3") is not None
        attempts = []
        for key in ATTEMPT_KEYS:
            attempt = entry.get(key)
            rows = attempt.get("answer", attempt) if isinstance(attempt, Mapping) else attempt
            try:
                attempts += [] if _is_blank(rows) else [parse_grid(rows)]
            except InputError as error:
                self.fault(f"{place} {key}: {error}")
        return tuple(attempts)


def _add_folder(parser: _Parser, folder: Path) -> None:
    files = [file for file in visible_entries(folder) if is_json_file(file) and file.name != _TOTALS]
    if not files:
        raise InputError(f"{folder}: the folder holds neither a submission.json nor a .json file for each task")
    for file in files:
        try:
            parser.add_task(file.stem, read_json(file))
        except InputError as error:
            parser.submission[file.stem] = []
            parser.fault(f"{file.name}: {error}")


def _stated_index(entry: object, position: int) -> int:
    """ARC Prize's benchmark names each attempt's test input, which need not be the entry's position."""
    for attempt in map(entry.get, ATTEMPT_KEYS) if isinstance(entry, Mapping) else ():
        match attempt:
            case {"metadata": {"pair_index": int(index)}} if index in range(MAX_TESTS):
                return index
    return position


def _is_blank(rows: object) -> bool:
    """Null, `[]` and `[[]]` are how solvers say that they have no attempt."""
    if is_list(rows) and len(rows) == 1:
        return is_list(rows[0]) and len(rows[0]) == 0
    return rows is None or (is_list(rows) and len(rows) == 0)
