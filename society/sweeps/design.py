"""A sweep's file, read and checked: the runs that it asks for. docs/sweeps.md describes it."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from math import prod
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

from msgspec import Meta, Struct

from agents.registry.plugins import choose_plugins
from agents.upbringing import Seed
from broker.rule_choice import RulesChoice, choose_rules
from chain.rules import DEFAULT_RULES
from dsl.inputs import InputError, brief, checked, inside, read_toml, repeats
from dsl.sources import is_named, load_tasks
from society.experiments.variations import RULES, Key, Variation, leaves
from society.runs.budgets import budget_seconds
from society.runs.options import measuring
from society.runs.plan import Plan, plan_for
from society.runs.roster import Roster, load_roster

MAX_RUNS = 10_000
_NOT_EMPTY = Meta(min_length=1)


class _File(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    version: Literal[1] = 1
    tasks: str | None = None
    limit: int | None = None
    societies: Annotated[tuple[str, ...], _NOT_EMPTY] = ("arc",)
    rules: Annotated[tuple[str, ...], _NOT_EMPTY] = (DEFAULT_RULES,)
    budgets: Annotated[tuple[str | float, ...], _NOT_EMPTY] = ("fast",)
    seeds: Annotated[tuple[Seed, ...], _NOT_EMPTY] = (0,)
    blind: bool = False
    reraise: bool = False
    plugins: tuple[str, ...] = ()
    vary: dict[str, Any] = {}


class Cell(NamedTuple):
    """One row of the table."""

    society: str
    rules: str
    budget_seconds: float
    variation: Variation

    def run_name(self, seed: int) -> str:
        parts = (self.society, self.rules, f"{self.budget_seconds:.15g}", self.variation.label, str(seed))
        return "+".join(filter(None, parts))


@dataclass(frozen=True)
class Design:
    """Every cell is run with every seed, so that cells can be compared on the same tasks."""

    cells: tuple[Cell, ...]
    seeds: tuple[int, ...]
    reraise: bool
    plans: dict[str, Plan]


def load_design(path: Path) -> Design:
    with inside(path):
        if not (table := read_toml(path)):
            raise InputError("the file is empty; docs/sweeps.md shows what a sweep names")
        file, folder = checked(table, _File), path.absolute().parent
        with inside("vary"):
            varied = dict(leaves(file.vary))
        _check_lists(file, varied)
        setups = list(_setups(file, varied, folder))
        cells = tuple(setup.cell for setup in setups)
        return Design(cells, file.seeds, file.reraise, _plans(file, folder, setups))


class _Setup(NamedTuple):
    cell: Cell
    roster: Roster
    rules: RulesChoice


def _check_lists(file: _File, varied: dict[Key, Any]) -> None:
    axes: dict[str, Sequence[object]] = {
        "societies": [Path(name).name for name in file.societies],
        "rules": file.rules,
        "budgets": [budget_seconds(budget) for budget in file.budgets],
        "seeds": file.seeds,
    }
    for key, values in varied.items():
        if not isinstance(values, list) or not values:
            raise InputError(f"vary: {'.'.join(key)} takes a list of one value or more, as in [1, 3]")
        axes[f"vary: {'.'.join(key)}"] = [json.dumps(value, default=str) for value in values]
    for axis, values in axes.items():
        _check_distinct(axis, values)
    if (runs := prod(map(len, axes.values()))) > MAX_RUNS:
        raise InputError(f"it asks for {runs:,} runs; the most is {MAX_RUNS:,}")


def _check_distinct(axis: str, values: Sequence[object]) -> None:
    for value, count in repeats(values):
        raise InputError(f"{axis}: {brief(value)} is given {count} times")


def _setups(file: _File, varied: dict[Key, Any], folder: Path) -> Iterator[_Setup]:
    """A society is varied only in the agents that it has, so that one without them can serve as a baseline."""
    _check_distinct("rules", [choose_rules(text, folder).label for text in file.rules])
    plugins = choose_plugins(file.plugins, folder)
    agents = {society: load_roster(society, folder, plugins=plugins).groups for society in file.societies}
    known = dict.fromkeys(name for groups in agents.values() for name in groups)
    for name in {key[0] for key in varied} - {RULES, *known}:
        raise InputError(f"vary: no agent {brief(name)}; there are {', '.join(known)}")
    for society, text, budget in product(file.societies, file.rules, file.budgets):
        keys = [key for key in varied if key[0] in (RULES, *agents[society])]
        for values in product(*(varied[key] for key in keys)):
            variation = Variation(dict(zip(keys, values, strict=True)))
            rules = choose_rules(variation.rules_text(text), folder)
            cell = Cell(Path(society).name, rules.label, budget_seconds(budget), variation)
            yield _Setup(
                cell, load_roster(society, folder, changes=variation.roster_changes, plugins=plugins), rules
            )


def _plans(file: _File, folder: Path, setups: Sequence[_Setup]) -> dict[str, Plan]:
    source, plans = folder / file.tasks if file.tasks and not is_named(file.tasks) else file.tasks, {}
    for seed in file.seeds:
        tasks = load_tasks(source, file.limit, seed)
        if all(answer is None for task in tasks.tasks for answer in task.answers):
            raise InputError("the tasks have no test outputs to score against")
        for cell, roster, rules in setups:
            options = measuring(budget=cell.budget_seconds, rules=rules, seed=seed, blind=file.blind)
            plans[cell.run_name(seed)] = plan_for(tasks, roster.reseeded(seed) if file.reraise else roster, options)
    return plans
