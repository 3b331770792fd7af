"""The commands, as functions. Bad input raises `InputError`."""

import warnings
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from numpy.typing import ArrayLike

from broker.journal.replay import Replay
from dsl import sources
from dsl.grid import parse_grid
from dsl.inputs import InputWarning
from dsl.sources import Source
from dsl.task import Task
from protocols.run_folder import RunDir
from society.near.settings import Near
from society.processes.hosting import Listener
from society.results.score_inputs import Attempts, Truth, score_inputs
from society.results.scoring import Comparison, Score, compare_submissions, score_submission
from society.runs.launcher import Launcher, Run
from society.runs.plan import DEFAULT_BOUNTY, Plan, make_plan
from society.runs.resume import resumed_plan, run_that_is_over
from society.runs.stopwatch import wall_and_cpu_seconds


class RunAbortedError(RuntimeError):
    """The run could not go on. Its folder holds what it had done."""


def run(
    tasks: Source = None,
    *,
    society: str | Path = "arc",
    budget: str | float | None = None,
    rules: str = "evidence",
    limit: int | None = None,
    seed: int = 0,
    out: str | Path | None = None,
    blind: bool = False,
    wait_for: int = 0,
    deadline: float | None = None,
    learn: bool = False,
    skills: str | Path | None = None,
    bounty: str | int = DEFAULT_BOUNTY,
    chain: Near | None = None,
    time_limit: str | float | None = None,
    bind: str | None = None,
    guests: str | Path | None = None,
    cluster: str = "",
) -> Run:
    """`society run`, printing nothing. Ctrl-C ends the run in order, then raises `KeyboardInterrupt`."""
    began = wall_and_cpu_seconds()
    plan = make_plan(
        tasks,
        society=society,
        budget=budget,
        rules=rules,
        limit=limit,
        seed=seed,
        out=out,
        blind=blind,
        wait_for=wait_for,
        deadline=deadline,
        learn=learn,
        skills=skills,
        bounty=bounty,
        time_limit=time_limit,
        listener=Listener.at(bind, guests) if bind else None,
        cluster=cluster,
    )
    _warn(plan.tasks.warnings)
    return _finished(on_chain(plan, chain), began)


def resume(run_dir: RunDir) -> Run:
    """`society run --resume`, for a run that stopped short in any way. A complete one is returned as it is."""
    began = wall_and_cpu_seconds()
    return run_that_is_over(Path(run_dir)) or _finished(resumed_plan(Path(run_dir)), began)


def on_chain(plan: Plan, chain: Near | None) -> Plan:
    if not chain:
        return plan
    # py-near is slow to import.
    from society.near.run import on_near

    return on_near(plan, chain)


def _finished(plan: Plan, began: tuple[float, float]) -> Run:
    ended = Launcher(plan, began=began).run()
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


def run_program(program: str, grid: ArrayLike) -> list[list[int]] | None:
    """Runs a mind's printed program on a grid. None if it does not apply there."""
    # The language brings in Numba, which nothing else in this process needs.
    from dsl.language import programs

    result = programs.run_program(programs.parse_program(program), parse_grid(grid))
    return None if result is None else list(result.tolist())


def _warn(messages: Iterable[str]) -> None:
    for message in messages:
        warnings.warn(message, InputWarning, stacklevel=3)
