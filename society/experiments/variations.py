"""What a sweep varies and a protocol's arm sets: an agent's `args` and `count`, and the numbers of the rules."""

import hashlib
import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from dsl.inputs import InputError, brief
from society.runs.roster import Changes

RULES = "rules"
_FILE_NAME = re.compile(r"[a-z0-9_.,=-]{0,100}")
# Such as ("cheap", "count"), ("cheap", "args", "margin") or ("rules", "bonus_bps").
Key = tuple[str, ...]


@dataclass(frozen=True)
class Variation:
    """A value for each of some keys."""

    values: dict[Key, Any] = field(default_factory=dict, hash=False)

    @property
    def by_name(self) -> dict[str, Any]:
        return {".".join(key): value for key, value in self.values.items()}

    @property
    def roster_changes(self) -> Changes:
        changes: dict[str, dict[str, Any]] = {}
        for (agent, key, *argument), value in sorted(self.values.items()):
            if argument:
                changes.setdefault(agent, {}).setdefault(key, {})[argument[0]] = value
            elif agent != RULES:
                changes.setdefault(agent, {})[key] = value
        return changes

    @property
    def label(self) -> str:
        """Its changes to agents, as part of a file's name. Where they do not suit one, it is their hash.

        That includes capitals, which some file systems do not tell from small letters.
        """
        changes = sorted(each for each in self.values.items() if each[0][0] != RULES)
        text = ",".join(f"{'.'.join(key)}={_spelled(value)}" for key, value in changes)
        return text if _FILE_NAME.fullmatch(text) else hashlib.sha256(text.encode()).hexdigest()[:16]

    @property
    def numbers(self) -> dict[str, Any]:
        return {key[1]: value for key, value in self.values.items() if key[0] == RULES}

    def rules_text(self, rules: str) -> str:
        """A choice of rules, with these numbers after any that it has."""
        numbers = ",".join(f"{name}={json.dumps(value, default=str)}" for name, value in self.numbers.items())
        has_numbers = "=" in rules.rpartition(":")[2]
        return f"{rules}{',' if has_numbers else ':'}{numbers}" if numbers else rules


def leaves(table: Mapping[str, Any]) -> Iterator[tuple[Key, Any]]:
    """The keys of a `vary` or `set` table, each with what it is given."""
    for name, keys in table.items():
        if not isinstance(keys, dict):
            raise _no_such_key(name)
        for key, value in keys.items():
            if name == RULES or key == "count":
                yield (name, key), value
            elif key == "args" and isinstance(value, dict):
                yield from (((name, key, argument), each) for argument, each in value.items())
            else:
                raise _no_such_key(f"{name}.{key}")


def _spelled(value: object) -> str:
    is_word = isinstance(value, str) and value.isidentifier() and value not in ("true", "false")
    return str(value) if is_word else json.dumps(value, default=str)


def _no_such_key(name: str) -> InputError:
    return InputError(f"no key {brief(name)}; there are AGENT.count, AGENT.args.NAME and {RULES}.NUMBER, unquoted")
