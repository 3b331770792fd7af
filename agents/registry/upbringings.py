"""Reading an upbringing, for whichever registered mind it names."""

import operator
from collections.abc import Sequence
from functools import reduce
from pathlib import Path
from typing import Any

from msgspec import structs

from agents.registry.table import built_in_upbringings, mind_kinds
from agents.upbringing import SHIPPED, Learner, Upbringing, sources_of
from dsl.inputs import InputError, brief, checked, inside, read_toml
from dsl.sources import is_named


def load_upbringing(name: str, folder: Path = Path()) -> Upbringing:
    """A built-in one, or a file whose path starts from `folder`."""
    built_in = built_in_upbringings()
    path = built_in[name].file if name in built_in else folder / name
    if not path:
        return parse_upbringing(built_in[name].table())
    if not name or not path.is_file():
        raise InputError(f"no upbringing {brief(name)}: give a TOML file, or one of {', '.join(built_in)}")
    with inside(name):
        return parse_upbringing(read_toml(path), path.parent)


def parse_upbringing(table: dict[str, Any], folder: Path = Path()) -> Upbringing:
    """`like` names a built-in upbringing, whose settings stand wherever the table gives none."""
    settings = {key: value for key, value in table.items() if key != "like"}
    if "like" in table:
        like, built_in = table["like"], built_in_upbringings()
        if not isinstance(like, str) or like not in built_in:
            raise InputError(f"like is one of {', '.join(built_in)}; not {brief(like)}")
        settings = _merged(built_in[like].table(), settings)
    any_schema = reduce(operator.or_, (kind.schema for kind in mind_kinds().values()))
    upbringing: Upbringing = checked(settings, any_schema, other_keys=["like"])
    return _located(upbringing, folder.absolute()) if isinstance(upbringing, Learner) else upbringing


def _located(upbringing: Learner, folder: Path) -> Learner:
    """With each of its paths starting from the folder."""
    curriculum = upbringing.curriculum
    if sources := sources_of(curriculum):
        curriculum = with_tasks(upbringing, sources, folder).curriculum
    if (start := getattr(curriculum, "start_from", "")) and start != SHIPPED:
        curriculum = structs.replace(curriculum, start_from=str(folder / start))
    weights = upbringing.weights and str(folder / upbringing.weights)
    return structs.replace(upbringing, curriculum=curriculum, weights=weights)


def with_tasks(upbringing: Learner, sources: Sequence[str], folder: Path) -> Learner:
    """Raised on these, whose paths start from the folder."""
    if not hasattr(upbringing.curriculum, "tasks"):
        raise InputError(f"the mind {upbringing.mind} cannot be raised on other tasks")
    located = tuple(each if is_named(each) else str(folder / each) for each in sources)
    curriculum = structs.replace(upbringing.curriculum, tasks=located if len(located) > 1 else located[0])
    return structs.replace(upbringing, curriculum=curriculum)


def _merged(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    tables = [key for key, value in changes.items() if isinstance(value, dict) and isinstance(base.get(key), dict)]
    return base | changes | {key: base[key] | changes[key] for key in tables}
