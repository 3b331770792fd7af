"""The arms of a protocol whose societies evolve before they are scored."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path

from broker.rule_choice import choose_rules
from dsl.inputs import InputError, brief, inside, repeats
from dsl.sources import is_named
from dsl.task import TaskSet
from protocols.run_folder import RunFolder
from society.experiments.batch import Runner
from society.experiments.document import Arm, Evolve
from society.experiments.trials import Evolution, Trial
from society.runs.evolution import check_survivors, evolution_tasks, run_folder_of, turnover_of, with_births
from society.runs.launcher import RunAbortedError
from society.runs.options import measuring
from society.runs.plan import plan_for
from society.runs.resume import resumed_plan, run_that_is_over
from society.runs.roster import Roster, load_roster


class Evolutions:
    """Reads the arms' `evolve` tables, in their order. Arms that evolve on the same tasks draw them once."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._tables: dict[str, Evolve] = {}
        self._tasks: dict[tuple[object, ...], TaskSet] = {}

    def of(self, name: str, arm: Arm, roster: Roster) -> Mapping[int, Evolution]:
        """By seed."""
        if not (table := arm.evolve):
            return {}
        with inside("evolve"):
            self._check(table)
            self._tables[name] = table
            rules, evolutions = choose_rules(table.rules, self._folder), {}
            for seed in table.seeds:
                choices = {"population": table.population, "endowment": table.endowment, "learn": arm.learn}
                options = measuring(economy=True, budget=arm.budget, rules=rules, seed=seed, **choices)
                evolutions[seed] = Evolution(tasks := self._drawn(table, seed), options, table.control_of)
                plan_for(tasks, roster, options)
            return evolutions

    def _check(self, table: Evolve) -> None:
        if repeats(table.seeds):
            raise InputError("seeds: each is given once")
        if any(other.seeds != table.seeds for other in self._tables.values()):
            raise InputError("seeds: all the arms that evolve have the same ones")
        if table.control_of and table.control_of not in self._tables:
            raise InputError(f"control_of: no earlier arm that evolves is named {brief(table.control_of)}")

    def _drawn(self, table: Evolve, seed: int) -> TaskSet:
        source = table.tasks if is_named(table.tasks) else self._folder / table.tasks
        if (key := (source, table.rounds, seed, table.families)) not in self._tasks:
            self._tasks[key] = evolution_tasks(*key)
        return self._tasks[key]


def evolved(trial: Trial, folder: Path, runner: Runner, check: Callable[[str], None]) -> Trial:
    """With the society that its roster becomes, which is saved in `folder`. An evolution that was begun goes on."""
    if not (evolution := trial.evolution):
        return trial
    out = folder / f"{trial.arm}+{trial.seed}"
    if not (ended := run_that_is_over(run_dir := run_folder_of(out))):
        runner.say(f"Evolving {out.name}")
        if RunFolder(run_dir).is_free:
            other = run_folder_of(folder / f"{evolution.control_of}+{trial.seed}")
            plan = replace(plan_for(evolution.tasks, trial.roster, evolution.options, trial.library), out=run_dir)
            plan = with_births(plan, out.name, turnover_of(other) if evolution.control_of else None)
        else:
            plan = resumed_plan(run_dir)
        if (ended := runner.launch(plan)).summary.status != "complete":
            cause = ended.cause or "The same command goes on from here."
            raise RunAbortedError(f"the evolution of {out.name} was {ended.summary.status}. {cause}")
        check(out.name)
    check_survivors(replace(ended, society=out))
    return replace(trial, roster=load_roster(out, plugins=trial.roster.plugins), library=None)
