"""Which files of a folder hold its tasks.

A folder with `.json` files of its own is those files alone, so that old copies and runs can lie in folders beside
them. Any other folder is searched to every depth.
"""

import re
from collections.abc import Iterator
from pathlib import Path

from dsl.inputs import InputError
from dsl.solutions import solutions_beside

_JSON_LINES = (".jsonl", ".ndjson")
# The usual names of a data set's splits, each with the split that it stands for.
_SPLITS = {"train": "training", "eval": "evaluation", "val": "validation", "valid": "validation"} | {
    name: name for name in ("training", "evaluation", "validation", "test")
}


def task_files_in(folder: Path) -> tuple[list[Path], list[str]]:
    """The files in order, and a note of anything else that might have been meant."""
    entries = visible_entries(folder)
    files, notes = [entry for entry in entries if is_json_file(entry)], []
    if not files:
        files = list(_files_below(folder, set()))
        _check_one_split(folder, files)
    elif others := [entry.name for entry in entries if is_json_lines(entry) or _has_task_files(entry)]:
        named = ", ".join(others[:3]) + ", …" * (len(others) > 3)
        notes.append(f"{folder} has .json files of its own, so only those are read, and not {named}")
    if not files:
        raise InputError(f"{folder}: the folder holds no .json or .jsonl files")
    solutions = set(map(solutions_beside, files))
    return [file for file in files if file not in solutions], notes


def visible_entries(folder: Path) -> list[Path]:
    """In order. Hidden files include the `._name.json` that macOS adds to archives."""
    try:
        return sorted(entry for entry in folder.iterdir() if not entry.name.startswith("."))
    except OSError as error:
        raise InputError(f"{folder}: {error.strerror}") from None


def is_json_file(path: Path) -> bool:
    return path.suffix.lower() == ".json" and not path.is_dir()


def is_json_lines(path: Path) -> bool:
    return path.suffix.lower() in _JSON_LINES and not path.is_dir()


def _files_below(folder: Path, seen: set[Path]) -> Iterator[Path]:
    """Links are followed, and each folder is entered once."""
    seen.add(folder.resolve())
    for entry in visible_entries(folder):
        if is_json_file(entry) or is_json_lines(entry):
            yield entry
        elif entry.is_dir() and entry.resolve() not in seen and not _is_run(entry):
            yield from _files_below(entry, seen)


def _has_task_files(entry: Path) -> bool:
    return any(entry.glob("[!.]*.json*")) and not _is_run(entry)


def _is_run(folder: Path) -> bool:
    return any(folder.glob("journal.db"))


def _check_one_split(folder: Path, files: list[Path]) -> None:
    """Run together, a set's evaluation tasks would be shown and learned from like its training tasks."""
    places: dict[str, Path] = {}
    # A file of one task may be called `test_1.json` without being a split.
    sets = {file if is_json_lines(file) or "challenges" in file.name.lower() else file.parent for file in files}
    for place in sorted(each.relative_to(folder) for each in sets):
        if splits := [_SPLITS[word] for word in re.findall("[a-z]+", str(place).lower()) if word in _SPLITS]:
            places.setdefault(splits[0], place)
    if len(places) > 1:
        named = " and ".join(str(folder / place) for place in places.values())
        raise InputError(f"{folder}: it holds several splits, which are not run as one; choose among {named}")
