"""What to write instead, when a key or a value in a user's table is mistyped.

msgspec's message ends with the path of the fault, such as `$.contrast[0].measure`. Following that path through the
record's types leads to the table whose keys, or to the choice whose values, the user needs to see.
"""

import re
from collections.abc import Sequence
from typing import Any

from msgspec import inspect

_PATH = re.compile(r" - at `\$([^`]*)`\Z")
_STEP = re.compile(r"\.(\w+)|\[(\d+)\]")


def with_valid_names(message: str, value: Any, kind: Any, other_keys: Sequence[str] = ()) -> str:
    """A validation error's message, with the valid keys or values added where there is a list of them."""
    path = found[1] if (found := _PATH.search(message)) else ""
    types = _alternatives(inspect.type_info(kind))
    if "[...]" in path:
        return message  # msgspec does not say which entry of a dict it was.
    for key, index in _STEP.findall(path):
        types = [inner for outer in _meant(types, value) for inner in _inside(outer, key)]
        value = value[key or int(index)]
    if message.startswith("Object "):
        tables = [each for each in _meant(types, value) if isinstance(each, inspect.StructType)]
        if len(tables) > 1:
            return _listing(message, f"values of {tables[0].tag_field}", [table.tag for table in tables])
        keys = [key for table in tables for key in _keys(table)]
        return _listing(message, "keys", [*keys, *(() if path else other_keys)])
    return _listing(message, "values", [choice for each in types for choice in _values(each)])


def _listing(message: str, noun: str, names: Sequence[object]) -> str:
    return f"{message}; the valid {noun} are {', '.join(map(str, names))}" if names else message


def _alternatives(kind: inspect.Type) -> list[inspect.Type]:
    return list(kind.types) if isinstance(kind, inspect.UnionType) else [kind]


def _meant(types: list[inspect.Type], value: object) -> list[inspect.Type]:
    """Of several kinds of table, the one that the value's tag names, or else all."""
    table = value if isinstance(value, dict) else {}
    tagged = (each for each in types if isinstance(each, inspect.StructType) and each.tag_field in table)
    return [each for each in tagged if each.tag == table[each.tag_field]] or types


def _inside(kind: inspect.Type, key: str) -> list[inspect.Type]:
    """The types of a table's key, or of a list's items."""
    if isinstance(kind, inspect.CollectionType):
        return _alternatives(kind.item_type)
    if not isinstance(kind, inspect.StructType):
        return []
    if key == kind.tag_field:
        return [inspect.LiteralType((str(kind.tag),))]
    return [each for field in kind.fields if field.encode_name == key for each in _alternatives(field.type)]


def _keys(table: inspect.StructType) -> list[str]:
    return [*filter(None, [table.tag_field]), *(field.encode_name for field in table.fields)]


def _values(kind: inspect.Type) -> Sequence[object]:
    if isinstance(kind, inspect.BoolType):
        return "true", "false"
    return kind.values if isinstance(kind, inspect.LiteralType) else ()
