"""Kaggle's submission format: `{id: [{"attempt_1": grid, "attempt_2": grid}, …]}`."""

from collections.abc import Sequence
from pathlib import Path

from dsl.grid import Grid, parse_grid
from dsl.inputs import InputError, brief, inside, read_json

ATTEMPT_KEYS = ("attempt_1", "attempt_2")
# Kaggle needs two grids everywhere. This is the one that its sample submission uses for "no idea".
FILLER = [[0, 0], [0, 0]]

Rows = list[list[int]]
Submission = dict[str, list[tuple[Grid, ...]]]


def read_submission(path: Path) -> Submission:
    """For each task, each test input's attempts. An attempt that is missing, null or `[]` is left out."""
    with inside(path):
        return parse_submission(read_json(path))


def parse_submission(content: object) -> Submission:
    if not isinstance(content, dict):
        raise InputError("a submission maps each task's id to a list of attempts")
    return {task_id: _parse_entries(task_id, entries) for task_id, entries in content.items()}


def submission_entry(attempts: Sequence[Rows]) -> dict[str, Rows]:
    """A single attempt is repeated, so that the filler only ever stands for no attempt at all."""
    first = attempts[0] if attempts else FILLER
    return dict(zip(ATTEMPT_KEYS, (first, attempts[-1] if attempts else FILLER), strict=True))


def _parse_entries(task_id: str, entries: object) -> list[tuple[Grid, ...]]:
    if not isinstance(entries, list):
        raise InputError(f"task {task_id}: expected a list, an entry for each test input, not {brief(entries)}")
    return [_parse_entry(f"task {task_id}: test {number}", entry) for number, entry in enumerate(entries, 1)]


def _parse_entry(place: str, entry: object) -> tuple[Grid, ...]:
    if not isinstance(entry, dict) or (entry and entry.keys().isdisjoint(ATTEMPT_KEYS)):
        raise InputError(f'{place}: expected an object with "attempt_1" and "attempt_2"')
    attempts = []
    for key in ATTEMPT_KEYS:
        if entry.get(key) not in (None, [], [[]]):
            with inside(f"{place} {key}"):
                attempts.append(parse_grid(entry[key]))
    return tuple(attempts)
