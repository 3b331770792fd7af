"""Reading what users bring, and the error that says what is wrong with it."""

import json
import tomllib
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import msgspec

T = TypeVar("T")

MAX_FILE_BYTES = 64 << 20


class InputError(ValueError):
    """Bad input. The message names the file, the place and the cause."""


@contextmanager
def inside(place: object) -> Iterator[None]:
    """Puts a place in front of any `InputError` raised within."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


def read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
        if len(data) > MAX_FILE_BYTES:
            raise InputError(f"the file is over {MAX_FILE_BYTES >> 20} MB")
        return data.decode(json.detect_encoding(data))
    except OSError as error:
        raise InputError(error.strerror) from None
    except UnicodeDecodeError as error:
        raise InputError(f"byte {error.start}: not Unicode text; save the file as UTF-8") from None


def read_json(path: Path) -> object:
    text = read_text(path)
    if not text.strip():
        raise InputError("the file is empty")
    try:
        return json.loads(text, object_pairs_hook=_without_repeats)
    except json.JSONDecodeError as error:
        cut_off = error.pos >= len(text.rstrip()) or error.msg.startswith("Unterminated")
        cause = "the JSON is cut off" if cut_off else f"not valid JSON ({error.msg})"
        raise InputError(f"line {error.lineno}, column {error.colno}: {cause}") from None
    except InputError:
        raise
    except (RecursionError, ValueError):
        raise InputError("the JSON is nested too deeply, or holds an enormous number") from None


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(path))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(str(error)) from None


def checked(value: object, kind: type[T]) -> T:
    """Plain data as a record, with every type and bound checked."""
    try:
        return msgspec.convert(value, kind)
    except msgspec.ValidationError as error:
        raise InputError(str(error)) from None


def brief(value: object) -> str:
    """A user's value, short enough for a one-line message."""
    if isinstance(value, list | dict):
        return "a list" if isinstance(value, list) else "an object"
    text = json.dumps(value, ensure_ascii=False, default=repr)
    return text if len(text) <= 40 else text[:39] + "…"


def repeats(values: Iterable[T]) -> list[tuple[T, int]]:
    """Those that are given more than once, each with its count, the commonest first."""
    return [(value, count) for value, count in Counter(values).most_common() if count > 1]


def _without_repeats(pairs: list[tuple[str, object]]) -> dict[str, object]:
    members = dict(pairs)
    if len(members) < len(pairs):
        raise InputError(f"duplicate id or key {brief(repeats(key for key, _ in pairs)[0][0])}")
    return members
