"""The rules that a user chooses: `NAME` or `FILE.py:CLASS`, then perhaps `:NUMBER=VALUE,...`.

This is the only place that runs a rule file, and it runs only one that the user has named. A journal holds the
rules' label and the file's hash; a label that comes from a journal is never taken for a path.
"""

import hashlib
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import lru_cache
from inspect import iscoroutinefunction, signature
from pathlib import Path
from types import ModuleType
from typing import Any

from msgspec import UNSET

from broker.events import RulesVariant, Settings
from chain.market import DEFAULT_MAX_SEATS
from chain.rules import BUILT_IN_RULES, RULES
from chain.rules.base import Rules
from chain.rules.checked import MAX_NUMBER, CheckedRules, RulesError, running
from chain.rules.numbers import check_built_in, numbers_of
from chain.samples import try_on_samples
from dsl.inputs import InputError, brief, repeats
from dsl.user_code import read_source, run_as_module
from protocols.values import Amount

_TEXT = re.compile(r"(?:(?P<file>.+\.py)\s*:)?\s*(?P<name>\w+)\s*(?::(?P<numbers>[^:]*))?", re.IGNORECASE)
_NUMBER = re.compile(r"\s*(\w+)\s*=\s*([-+]?[0-9]{1,16}(?:_[0-9]{3}){0,5})\s*")
_FORMS = f"{', '.join(sorted(BUILT_IN_RULES))} or FILE.py:CLASS, and perhaps numbers, as in evidence:bonus_bps=2000"
_OVERRIDABLE = ("stake", "rank", "ranked", "grid_ranks", "pay")


@dataclass(frozen=True)
class RulesChoice:
    """A built-in rule set or a class of a user's `file`, with the numbers that differ from its own.

    It holds the file's `source`, so that what runs is what was hashed, and so that it can be sent to a cluster.
    """

    name: str
    changes: tuple[tuple[str, int], ...] = ()
    file: Path | None = None
    source: str = ""
    # The file's name when the run began, which it may since have lost.
    file_name: str = ""

    @property
    def label(self) -> str:
        """The same for any spelling of the same rules. It names no folder."""
        return self._spelled(self.file_name)

    @property
    def text(self) -> str:
        """What chooses these rules again, from any folder."""
        return self._spelled(str(self.file or ""))

    @property
    def is_released(self) -> bool:
        """Whether these are `evidence` or `paper` with their own numbers, which are all that the contract has."""
        return not self.file and not self.changes and self.name in RULES

    @property
    def sha256(self) -> str:
        return hashlib.sha256(self.source.encode()).hexdigest() if self.file else ""

    def hashed_parts(self) -> list[bytes]:
        """For the hash of an experiment. Released rules add nothing, so that older hashes still hold."""
        return [] if self.is_released else [self.label.encode(), self.source.encode()]

    def load(self) -> Rules:
        """The tests hold the released rules to the invariants, so a run does not spend time on checking them."""
        return RULES[self.name] if self.is_released else self.checked()

    def checked(self) -> CheckedRules:
        with refusing():
            return CheckedRules(self._made(), self.label)

    def settings(self, bounty: int) -> dict[str, Any]:
        """What a journal records of them, under the names in `Settings`."""
        return dict(_settings(self, bounty))

    def try_out(self, bounty: int, seats: int) -> None:
        """Refuses rules that fail on sample contests of a run like this."""
        if not self.is_released:
            _try_out(self, bounty, seats)

    def _spelled(self, file: str) -> str:
        return ":".join(
            filter(None, (file, self.name, ",".join(f"{name}={value}" for name, value in self.changes)))
        )

    def _made(self) -> Rules:
        kind, changes = _own_class(self) if self.file else type(BUILT_IN_RULES[self.name]), dict(self.changes)
        with running(self.label, "when they were made"):
            # What `__init__` takes goes through it, since it may work other values out from that.
            rules = kind(**{name: changes[name] for name in signature(kind).parameters.keys() & changes})
            vars(rules).update(changes)
        if not self.file:
            check_built_in(rules, self.label)
        return rules


def choose_rules(text: str | RulesChoice, folder: Path = Path()) -> RulesChoice:
    """Reads, runs and checks any file that the text names. Its path starts from `folder`."""
    if isinstance(text, RulesChoice):
        return text
    file, name, numbers = _parsed(text)
    path = (folder / Path(file).expanduser()).absolute() if file else None
    return _chosen(name, numbers, path, read_source(path) if path else "")


def is_built_in(label: str) -> bool:
    """Whether choosing these rules would run no file."""
    return bool((match := _TEXT.fullmatch(label)) and not match["file"] and match["name"] in BUILT_IN_RULES)


def recorded_rules(settings: Settings, file: str | Path | None = None) -> RulesChoice:
    """The rules of a run. A user's own need their `file`, which is run only if it has the recorded hash."""
    recorded_file, name, numbers = _parsed(settings.rules)
    if not recorded_file:
        if file:
            raise InputError(f"{file}: no rule file is needed, since the run had the rules {settings.rules}")
        return _chosen(name, numbers, None, "")
    if not file:
        raise InputError(f"this needs the run's own rules, {settings.rules}; give their file with --rules-file")
    path = Path(file).absolute()
    choice = RulesChoice(name, tuple(numbers.items()), path, read_source(path), recorded_file)
    if not settings.variant or choice.sha256 != settings.variant.sha256:
        raise InputError(f"{file}: it is not the {recorded_file} that the run had, or it has changed since")
    return choice


@contextmanager
def refusing(place: str = "") -> Iterator[None]:
    """A rule set's fault is the user's bad input."""
    try:
        yield
    except RulesError as error:
        raise InputError(f"{place}{error}") from None


def _parsed(text: object) -> tuple[str, str, dict[str, int]]:
    match = _TEXT.fullmatch(text.strip()) if isinstance(text, str) else None
    if not match or not (match["file"] or match["name"] in BUILT_IN_RULES):
        raise InputError(f"no rules named {text}; there are {_FORMS}")
    pairs = []
    for part in filter(str.strip, (match["numbers"] or "").split(",")):
        if not (number := _NUMBER.fullmatch(part)):
            raise InputError(f"rules: {brief(part)} is not a name and a whole number, as in bonus_bps=2000")
        pairs.append((number[1], int(number[2])))
    for name, count in repeats(name for name, _ in pairs):
        raise InputError(f"rules: {name} is given {count} times")
    return match["file"] or "", match["name"], dict(pairs)


def _chosen(name: str, numbers: dict[str, int], file: Path | None, source: str) -> RulesChoice:
    plain = RulesChoice(name, (), file, source, file.name if file else "")
    with refusing(), running(plain.label, "when they were made"):
        usual = numbers_of(plain._made())
    for unknown in sorted(numbers.keys() - usual.keys()):
        raise InputError(f"the rules {plain.label} have no number {unknown}; there are {', '.join(usual)}")
    for each, value in (usual | numbers).items():
        if abs(value) > MAX_NUMBER:
            raise InputError(f"the rules {plain.label}: {each} is more than 2^53 from 0")
    choice = replace(plain, changes=tuple(sorted(numbers.items() - usual.items())))
    choice.load()
    return choice


@lru_cache(64)
def _settings(choice: RulesChoice, bounty: int) -> dict[str, Any]:
    if choice.is_released:
        return {"rules": choice.name, "rules_version": RULES[choice.name].version, "variant": UNSET}
    with refusing():
        checked = CheckedRules(rules := choice._made(), choice.label)
        stake_limit = max(checked.stake(bounty, seats) for seats in range(1, DEFAULT_MAX_SEATS + 1))
    form = _form(type(rules))
    variant = RulesVariant(form.name, numbers_of(rules), Amount(stake_limit), choice.sha256)
    return {"rules": choice.label, "rules_version": form.version, "variant": variant}


@lru_cache(64)
def _try_out(choice: RulesChoice, bounty: int, seats: int) -> None:
    with refusing("on a sample contest, "):
        try_on_samples(choice.checked(), choice.checked(), bounty, seats)


def _own_class(choice: RulesChoice) -> type[Rules]:
    assert choice.file
    with running(choice.label, "as their file was loaded"):
        module = run_as_module(choice.source, choice.file, choice.file_name)
    found = {
        name: each for name, each in vars(module).items() if isinstance(each, type) and issubclass(each, Rules)
    }
    if problem := _problem(found[choice.name]) if choice.name in found else _absence(choice.name, module):
        raise RulesError(f"the rules {choice.label}: {problem}")
    return found[choice.name]


def _absence(name: str, module: ModuleType) -> str:
    if name in vars(module):
        return f"{name} is not a subclass of EvidenceRules or PaperRules"
    own = [
        key for key, each in vars(module).items() if isinstance(each, type) and each.__module__ == module.__name__
    ]
    return f"the file has no class {name}; there are {', '.join(own) or 'none'}"


def _form(kind: type[Rules]) -> Rules:
    """The built-in rules that it extends."""
    return next(rules for rules in RULES.values() if issubclass(kind, type(rules)))


def _problem(kind: type[Rules]) -> str:
    if sum(issubclass(kind, type(rules)) for rules in RULES.values()) != 1:
        return f"{kind.__name__} must extend one of EvidenceRules and PaperRules"
    base = type(_form(kind))
    if kind is not base and (name := vars(kind).get("name")) in tuple(RULES):
        return f"the name {name} is taken by built-in rules; a rule set goes by its file and class, and needs none"
    for method in ("bid", "check"):
        if getattr(kind, method) is not getattr(base, method):
            return f"{method} cannot be changed: agents never load this file, so they bid as under {base.name}"
    for method in _OVERRIDABLE:
        wanted = list(signature(getattr(base, method)).parameters)
        if not _takes(kind, method, wanted):
            return f"the signature of {method} must be def {method}({', '.join(wanted)})"
    return ""


def _takes(kind: type[Rules], method: str, parameters: list[str]) -> bool:
    # Bound, so that a static method serves too.
    function = getattr(object.__new__(kind), method)
    try:
        signature(function).bind(*parameters[1:])
    except TypeError:
        return False
    return not iscoroutinefunction(function)
