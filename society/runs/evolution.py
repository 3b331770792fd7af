"""`society evolve`: a run with an economy and births, which saves its society as it goes.

The society's folder may be sent to anyone. The run has keys, so it is in a folder of its own beside that.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import cycle, islice
from os import PathLike
from pathlib import Path

from msgspec import structs

from agents.learning.training_tasks import drawing_seed, training_tasks
from broker.events import Turnover
from broker.journal.replay import Replay
from dsl.inputs import InputError
from dsl.named_sets import NAMED_SETS, NOT_TO_LEARN
from dsl.sources import Source, check_choice, is_named, load_tasks
from dsl.task import TaskSet
from protocols.run_folder import RunFolder
from society.population.society_folder import MANIFEST
from society.runs.launcher import Run, RunAbortedError
from society.runs.options import RunOptions
from society.runs.plan import Plan, make_plan
from society.runs.resume import check_same_plan, check_same_run, resumed_plan, run_that_is_over

# Enough for a few generations at the usual numbers.
DEFAULT_ROUNDS = 500
# The tasks of all rounds are held in memory. It is a guess.
MAX_ROUNDS = 100_000
DEFAULT_BUDGET = "fast"


def run_folder_of(society_dir: Path) -> Path:
    folder = society_dir if society_dir.name not in ("", "..") else society_dir.resolve()
    return folder.with_name(f"{folder.name}.run")


def evolution_to_run(options: RunOptions, rounds: int | None, out: Path, resume: bool) -> Plan | Run:
    """The plan to launch; or the run itself, if it is to resume and is complete."""
    run_dir, has_choices = run_folder_of(out), options.tasks is not None
    if not has_choices and not resume:
        raise InputError("give the tasks to evolve on")
    if not has_choices and (rounds is not None or options != RunOptions()):
        raise InputError("to resume, give only the folder, or else all that the evolution began with")

    def chosen(run_dir: Path | None = None) -> Plan:
        plan = make_plan(
            replace(evolving(options), out=run_dir), lambda: evolution_tasks(options.tasks, rounds, options.seed)
        )
        return with_births(plan, run_folder_of(out).stem)

    if resume and (ended := run_that_is_over(run_dir)):
        if has_choices:
            check_same_run(run_dir, chosen())
        return replace(ended, society=out.absolute())
    if resume and not (has_choices and RunFolder(run_dir).is_free):
        if not (plan := resumed_plan(run_dir)).saves_as:
            raise InputError(f"{run_dir}: its run is no evolution")
        if has_choices:
            check_same_plan(plan, chosen())
        return replace(plan, saves_as=run_dir.stem)
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        advice = "choose another --out" + ", or give --resume" * RunFolder(run_dir).plan.exists()
        raise InputError(f"{out}: it already exists, and an evolution never overwrites; {advice}")
    return chosen(run_dir)


def evolving(options: RunOptions) -> RunOptions:
    return replace(options, economy=True, budget=DEFAULT_BUDGET if options.budget is None else options.budget)


def with_births(plan: Plan, saves_as: str, control: Turnover | None = None) -> Plan:
    """A library that it starts from is left as it is, and the saved society has what it grew."""
    assert plan.settings.economy
    economy = structs.replace(plan.settings.economy, has_births=True, control=control)
    return replace(
        plan, settings=structs.replace(plan.settings, economy=economy), saves_as=saves_as, library_file=None
    )


def evolution_tasks(source: Source, rounds: int | None, seed: int, families: Sequence[str] = ()) -> TaskSet:
    """One for each round, and none that must not be learned from. Too few are gone through again."""
    rounds = DEFAULT_ROUNDS if rounds is None else rounds
    if not 1 <= rounds <= MAX_ROUNDS:
        raise InputError(f"an evolution has from 1 to {MAX_ROUNDS:,} rounds, not {rounds}")
    check_choice(None, seed)
    if isinstance(source, str) and is_named(source) and source not in NAMED_SETS:
        return replace(load_tasks(source, rounds, drawing_seed(seed), families), name=source)
    if isinstance(source, str | PathLike) and not families:
        named = isinstance(source, str) and is_named(source)
        found = training_tasks(str(source if named else Path(source).absolute()), rounds, seed)
        tasks, name, notes = found.puzzles, Path(source).name, list(found.reading_notes)
        notes += [found.account()] * bool(found.held_out or found.unanswered)
    else:
        given = load_tasks(source, families=families)
        tasks = tuple(task for task in given.tasks if not task.held_out and task.id not in NOT_TO_LEARN)
        name, notes = given.name, list(given.warnings)
        if not tasks:
            raise InputError("all of the tasks are held out, so there is nothing to learn from")
    if len(tasks) < rounds:
        notes.append(f"There are {len(tasks):,} puzzles for {rounds:,} rounds, so agents meet them again")
    numbered = (
        replace(task, id=f"{task.id}~{number}") for number, task in enumerate(islice(cycle(tasks), rounds), 1)
    )
    return TaskSet(name, tuple(numbered), notes=tuple(notes))


def turnover_of(run_dir: Path) -> Turnover:
    history = Replay.of(run_dir).history()
    return Turnover(*(tuple(each.round for each in kind.values()) for kind in (history.births, history.deaths)))


def check_survivors(ended: Run) -> None:
    """Raises `RunAbortedError` for an evolution that nobody outlived."""
    assert ended.society
    history = Replay.of(ended.folder).history()
    if history.deaths and all(join.shadow or join.name in history.deaths for join in history.joins()):
        last = max(died.round for died in history.deaths.values())
        kept = f"{ended.society} holds it as it was last saved" if (ended.society / MANIFEST).exists() else ""
        raise RunAbortedError(
            f"the society died out in round {last:,}, since it could not pay for its work. {kept}".strip()
        )
