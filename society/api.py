"""The commands, as functions. Bad input raises `InputError`."""

import warnings
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import wraps
from inspect import Signature, signature
from pathlib import Path
from typing import ParamSpec, get_type_hints

from numpy.typing import ArrayLike

from agents.registry.plugins import Files, load_plugins
from agents.runtime.reports import PluginFault, Report
from broker.journal.replay import Replay
from chain.rules import DEFAULT_RULES
from dsl import sources
from dsl.grid import parse_grid
from dsl.inputs import InputWarning
from dsl.sources import Source
from dsl.task import Task
from protocols.run_folder import RunDir
from society.processes.agent_process import Exited
from society.results.score_inputs import Attempts, Truth, score_inputs
from society.results.scoring import Comparison, Score, compare_submissions, score_submission
from society.runs.evolution import check_survivors, evolution_to_run
from society.runs.launcher import Launcher, Run, RunAbortedError, Watcher, on_chain
from society.runs.options import RunOptions
from society.runs.plan import Plan, make_plan
from society.runs.resume import resumed_plan, run_that_is_over
from society.runs.stopwatch import wall_and_cpu_seconds

P = ParamSpec("P")


def _taking(declared: Callable[P, RunOptions]) -> Callable[[Callable[[RunOptions], Run]], Callable[P, Run]]:
    """Turns a function of `RunOptions` into one that takes their fields, for type checkers and for `help`."""

    def spread(function: Callable[[RunOptions], Run]) -> Callable[P, Run]:
        @wraps(function)
        def with_fields(*arguments: P.args, **fields: P.kwargs) -> Run:
            return function(declared(*arguments, **fields))

        types = get_type_hints(declared)
        parameters = [each.replace(annotation=types[name]) for name, each in signature(declared).parameters.items()]
        vars(with_fields)["__signature__"] = Signature(parameters, return_annotation=Run)
        return with_fields

    return spread


@_taking(RunOptions)
def run(options: RunOptions) -> Run:
    """`society run`, printing nothing. Ctrl-C ends the run in order, then raises `KeyboardInterrupt`."""
    began, plan = wall_and_cpu_seconds(), make_plan(options)
    _warn(plan.tasks.warnings, wrappers=1)
    return _finished(on_chain(plan), began)


def evolve(
    tasks: Source = None,
    *,
    out: str | Path,
    society: str | Path = "arc",
    rounds: int | None = None,
    population: int | None = None,
    endowment: float | None = None,
    budget: str | float | None = None,
    rules: str = DEFAULT_RULES,
    reserve: float | None = None,
    seed: int = 0,
    learn: bool = False,
    plugins: str | Path | Sequence[str | Path] = (),
    deadline: float | None = None,
    resume: bool = False,
) -> Run:
    """`society evolve`, printing nothing. The society is saved in `out`, which is also the result's `society`."""
    options = RunOptions(
        tasks,
        society=society,
        budget=budget,
        rules=rules,
        reserve=reserve,
        population=population,
        endowment=endowment,
        seed=seed,
        learn=learn,
        plugins=plugins,
        deadline=deadline,
    )
    began = wall_and_cpu_seconds()
    if isinstance(ended := evolution_to_run(options, rounds, Path(out), resume), Plan):
        _warn(ended.tasks.warnings)
        ended = _finished(ended, began)
    check_survivors(ended)
    return ended


def resume(run_dir: RunDir) -> Run:
    """`society run --resume`, for a run that stopped short in any way. A complete one is returned as it is."""
    began = wall_and_cpu_seconds()
    return run_that_is_over(Path(run_dir)) or _finished(resumed_plan(Path(run_dir)), began)


class _PluginFaults(Watcher):
    def __init__(self) -> None:
        self.messages: list[str] = []

    def report(self, agent: str, report: Report | Exited) -> None:
        if isinstance(report, PluginFault):
            self.messages.append(report.message)


def _finished(plan: Plan, began: tuple[float, float]) -> Run:
    ended = Launcher(plan, faults := _PluginFaults(), began).run()
    _warn(faults.messages, wrappers=1)
    if ended.summary.status == "interrupted":
        raise KeyboardInterrupt
    if ended.summary.status == "aborted":
        raise RunAbortedError(f"{ended.folder}: {ended.cause}")
    return ended


def replay(run_dir: RunDir) -> Replay:
    """`society replay`, for a run's folder or a journal by itself."""
    return Replay.of(Path(run_dir))


def score(submission: Attempts, *, truth: Truth = ..., limit: int | None = None, seed: int = 0) -> Score:
    """`society score`. `limit` and `seed` choose the truth's tasks as they do for `run`.

    A run needs no `truth`, since its journal has the answers.
    """
    inputs = score_inputs([submission], truth, limit, seed)
    _warn(inputs.warnings)
    return score_submission(inputs.submissions[0], inputs.truth)


def compare(
    submission: Attempts, other: Attempts, *, truth: Truth = ..., limit: int | None = None, seed: int = 0
) -> Comparison:
    """`society score` with two submissions."""
    inputs = score_inputs([submission, other], truth, limit, seed)
    _warn(inputs.warnings)
    return compare_submissions(inputs.submissions[0], inputs.submissions[1], inputs.truth)


def load_tasks(
    tasks: Source = None, *, limit: int | None = None, seed: int = 0, unseal: bool = False
) -> list[Task]:
    """The tasks that `run` would take. Each draws itself in a notebook, unless it is held out."""
    found = sources.load_tasks(tasks, limit, seed)
    _warn(found.warnings)
    return [replace(task, held_out=False) if unseal else task for task in found.tasks]


def run_program(program: str, grid: ArrayLike, *, plugins: Files = ()) -> list[list[int]] | None:
    """Runs a mind's printed program on a grid. None if it does not apply there."""
    # The language brings in Numba, which nothing else in this process needs.
    from dsl.programs import parsing, running

    with load_plugins(plugins):
        result = running.run_program(parsing.parse_program(program), parse_grid(grid))
    return None if result is None else list(result.tolist())


def _warn(messages: Iterable[str], wrappers: int = 0) -> None:
    for message in messages:
        warnings.warn(message, InputWarning, stacklevel=3 + wrappers)
