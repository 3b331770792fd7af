"""A sweep's file, read and checked: the runs that it asks for. docs/sweeps.md describes it."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from math import prod
from pathlib import Path
from typing import Annotated, Literal, NamedTuple

from msgspec import Meta, Struct

from agents.upbringing import Seed
from broker.rule_choice import RulesChoice, choose_rules
from chain.rules import DEFAULT_RULES
from dsl.inputs import InputError, brief, checked, inside, read_toml, repeats
from dsl.sources import is_named, load_tasks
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


class Cell(NamedTuple):
    """One row of the table."""

    society: str
    rules: str
    budget_seconds: float

    def run_name(self, seed: int) -> str:
        return f"{self.society}+{self.rules}+{self.budget_seconds:.15g}+{seed}"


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
        choices = [choose_rules(text, folder) for text in file.rules]
        axes: dict[str, Sequence[object]] = {
            "societies": [Path(name).name for name in file.societies],
            "rules": [choice.label for choice in choices],
            "budgets": [budget_seconds(budget) for budget in file.budgets],
            "seeds": file.seeds,
        }
        for axis, values in axes.items():
            for value, count in repeats(values):
                raise InputError(f"{axis}: {brief(value)} is given {count} times")
        if (runs := prod(map(len, axes.values()))) > MAX_RUNS:
            raise InputError(f"it asks for {runs:,} runs; the most is {MAX_RUNS:,}")
        rosters = {Path(name).name: load_roster(name, folder) for name in file.societies}
        rules = {choice.label: choice for choice in choices}
        cells = tuple(Cell(*each) for each in product(rosters, rules, map(budget_seconds, file.budgets)))
        return Design(cells, file.seeds, file.reraise, _plans(file, folder, cells, rosters, rules))


def _plans(
    file: _File, folder: Path, cells: tuple[Cell, ...], rosters: dict[str, Roster], rules: dict[str, RulesChoice]
) -> dict[str, Plan]:
    source, plans = folder / file.tasks if file.tasks and not is_named(file.tasks) else file.tasks, {}
    for seed in file.seeds:
        tasks = load_tasks(source, file.limit, seed)
        if all(answer is None for task in tasks.tasks for answer in task.answers):
            raise InputError("the tasks have no test outputs to score against")
        for cell in cells:
            roster = rosters[cell.society].reseeded(seed) if file.reraise else rosters[cell.society]
            options = measuring(budget=cell.budget_seconds, rules=rules[cell.rules], seed=seed, blind=file.blind)
            plans[cell.run_name(seed)] = plan_for(tasks, roster, options)
    return plans
