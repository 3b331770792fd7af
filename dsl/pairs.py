"""Input and output pairs, and the bare lists of them that generators such as RE-ARC write."""

from collections.abc import Mapping, Sequence
from typing import Any

from dsl.grid import MAX_SIDE, Grid, parse_grid
from dsl.inputs import InputError, brief, inside, is_list

Pair = tuple[Grid, Grid]


def fitting_pairs(content: object) -> list[tuple[str, object]]:
    """Each with its place, and not yet parsed. Generators do not all keep to ARC's size, so those are left out."""
    if not is_list(content):
        raise InputError(f"expected a list of pairs, not {brief(content)}")
    placed = ((f"pair {number}", pair) for number, pair in enumerate(content, 1))
    return [(place, pair) for place, pair in placed if not any(map(_is_too_large, _sides(pair, place).values()))]


def is_pair(content: object) -> bool:
    """By its outline alone: an object with an input, or a list that begins with a grid."""
    if isinstance(content, Mapping):
        return "input" in content and not content.keys() & {"train", "test", "examples"}
    for _ in ("pair", "grid", "row"):
        if not is_list(content) or not len(content):
            return False
        content = content[0]
    return not is_list(content)


def parse_pair(pair: object, place: str) -> Pair:
    sides = _sides(pair, place)
    return _grid(sides, "input", place), _grid(sides, "output", place)


def parse_test(pair: object, place: str) -> tuple[Grid, Grid | None]:
    """A pair whose output may be withheld."""
    sides = _sides(pair, place)
    return _grid(sides, "input", place), None if sides.get("output") is None else _grid(sides, "output", place)


def _sides(pair: object, place: str) -> Mapping[str, object]:
    if is_list(pair) and len(pair) == 2:
        return {"input": pair[0], "output": pair[1]}
    if not isinstance(pair, Mapping):
        raise InputError(f'{place}: expected an object with "input" and "output", not {brief(pair)}')
    return {key: pair[key] for key in ("input", "output") if key in pair}


def _grid(sides: Mapping[str, object], key: str, place: str) -> Grid:
    if key not in sides:
        raise InputError(f'{place}: "{key}" is missing')
    with inside(f"{place} {key}"):
        return parse_grid(sides[key])


def _is_too_large(rows: Any) -> bool:
    first: Sequence[object] = rows[0] if is_list(rows) and len(rows) and is_list(rows[0]) else ()
    return bool(len(first)) and max(len(rows), len(first)) > MAX_SIDE
