"""Reading what users bring, and the error that says what is wrong with it."""

import json
import re
import tomllib
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeGuard, TypeVar

import msgspec

from dsl.valid_names import with_valid_names

T = TypeVar("T")

# A higher limit would admit larger sets, for more time and memory spent on a wrong file. It was not measured.
MAX_FILE_BYTES = 64 << 20
# A list costs Python 64 bytes or more, so size alone does not bound memory. By arithmetic, this admits
# a file of the full size whose grids are as small as 2 by 2.
MAX_JSON_BRACKETS = 12_000_000
# TOML is parsed in pure Python, so a wrong file of the full size would take minutes. Ours are a few KB.
MAX_TOML_BYTES = 1 << 20
_NOT_SPACE = re.compile(r"\S")


class InputError(ValueError):
    """Bad input. The message names the file, the place and the cause."""


class InputWarning(UserWarning):
    """A part of the input was not used. The message names it."""


@contextmanager
def inside(place: object) -> Iterator[None]:
    """Puts a place in front of any `InputError` raised within."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Names the file in any `InputError` raised within, and refuses one that memory cannot hold."""
    with inside(path), _within_memory():
        yield


def read_text(path: Path, most_bytes: int | None = None) -> str:
    most_bytes = most_bytes or MAX_FILE_BYTES
    try:
        with path.open("rb") as file, _within_memory():
            data = file.read(most_bytes + 1)
            if len(data) > most_bytes:
                raise InputError(f"the file is over {most_bytes >> 20} MB")
            return data.decode(json.detect_encoding(data))
    except OSError as error:
        raise InputError(error.strerror) from None
    except UnicodeDecodeError as error:
        raise InputError(f"byte {error.start}: not Unicode text; save the file as UTF-8") from None


def read_json(path: Path) -> object:
    return parse_json(read_text(path))


def parse_json(text: str) -> object:
    with _decoding(text):
        return _DECODER.decode(text)


def json_values(text: str) -> Iterator[object]:
    """The one value of a JSON file, or each in turn of JSON Lines."""
    with _decoding(text):
        end = 0
        while start := _NOT_SPACE.search(text, end):
            value, end = _DECODER.raw_decode(text, start.start())
            yield value


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(path, MAX_TOML_BYTES))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(str(error)) from None


def checked(value: object, kind: type[T], other_keys: Sequence[str] = ()) -> T:
    """Plain data as a record, with every type and bound checked. A mistyped key or value lists the valid ones.

    `other_keys` are valid too, but the caller has taken them out.
    """
    try:
        return msgspec.convert(value, kind)
    except msgspec.ValidationError as error:
        raise InputError(with_valid_names(str(error), value, kind, other_keys)) from None


def is_list(value: object) -> TypeGuard[Sequence[Any]]:
    """Whether it stands for one of JSON's lists, as a tuple or an array does in Python."""
    return isinstance(value, list | tuple) or bool(getattr(value, "ndim", 0) and hasattr(value, "tolist"))


def brief(value: object) -> str:
    """A user's value, short enough for a one-line message."""
    if is_list(value) or isinstance(value, Mapping):
        return "a list" if is_list(value) else "an object"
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


_DECODER = json.JSONDecoder(object_pairs_hook=_without_repeats)


@contextmanager
def _decoding(text: str) -> Iterator[None]:
    if not _NOT_SPACE.search(text):
        raise InputError("the file is empty")
    if text.count("[") + text.count("{") > MAX_JSON_BRACKETS:
        raise InputError(f"the file has over {MAX_JSON_BRACKETS:,} lists and objects")
    try:
        with _within_memory():
            yield
    except json.JSONDecodeError as error:
        cut_off = error.pos >= len(text.rstrip()) or error.msg.startswith("Unterminated")
        # One character and no more, since the file may hold a key.
        found = ascii(text[error.pos : error.pos + 1])
        cause = "the JSON is cut off" if cut_off else f"not valid JSON ({error.msg}, but found {found})"
        raise InputError(f"line {error.lineno}, column {error.colno}: {cause}") from None
    except InputError:
        raise
    except (RecursionError, ValueError):
        raise InputError("the JSON is nested too deeply, or holds an enormous number") from None


@contextmanager
def _within_memory() -> Iterator[None]:
    try:
        yield
    except MemoryError:
        raise InputError("there is not enough memory to read it") from None
