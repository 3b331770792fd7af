"""The commands, as functions. Bad input raises `InputError`."""

from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from broker.replay import Replay
from dsl import sources
from dsl.grid import parse_grid
from dsl.inputs import InputError
from dsl.sources import Source
from dsl.submission import Submission, parse_submission, read_submission
from dsl.task import Answers, Task
from protocols.run_folder import RunDir, RunFolder
from society.hosting import Door
from society.launcher import Launcher, Run
from society.network import Near
from society.plan import DEFAULT_BOUNTY, Plan, make_plan
from society.resuming import resumed_plan, run_that_is_over
from society.scoring import Comparison, Score, compare_submissions, score_submission
from society.stopwatch import wall_and_cpu_seconds

# A submission's file, its content, or a run that holds one.
Attempts = RunDir | dict[str, Any]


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
        door=Door.at(bind, guests) if bind else None,
        cluster=cluster,
    )
    return _finished(on_chain(plan, chain), began)


def resume(run_dir: RunDir) -> Run:
    """`society run --resume`, for a run that stopped short in any way. A complete one is returned as it is."""
    began = wall_and_cpu_seconds()
    return run_that_is_over(Path(run_dir)) or _finished(resumed_plan(Path(run_dir)), began)


def on_chain(plan: Plan, chain: Near | None) -> Plan:
    if not chain:
        return plan
    # py-near is slow to import.
    from society.near_run import on_near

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


def score(submission: Attempts, *, truth: Source, limit: int | None = None, seed: int = 0) -> Score:
    """`society score`. `limit` and `seed` choose the truth's tasks as they do for `run`."""
    return score_submission(_submission(submission), _truth(truth, limit, seed))


def compare(
    submission: Attempts, other: Attempts, *, truth: Source, limit: int | None = None, seed: int = 0
) -> Comparison:
    """`society score` with two submissions."""
    return compare_submissions(_submission(submission), _submission(other), _truth(truth, limit, seed))


def load_tasks(
    tasks: str | Path | None = None, *, limit: int | None = None, seed: int = 0, unseal: bool = False
) -> list[Task]:
    """The tasks that `run` would take. Each draws itself in a notebook, unless it is held out."""
    found = sources.load_tasks(tasks, limit, seed).tasks
    return [replace(task, held_out=False) if unseal else task for task in found]


def run_program(program: str, grid: list[list[int]]) -> list[list[int]] | None:
    """Runs a mind's printed program on a grid. None if it does not apply there."""
    # The language brings in Numba, which nothing else in this process needs.
    from dsl.language import programs

    result = programs.run_program(programs.parse_program(program), parse_grid(grid))
    return None if result is None else list(result.tolist())


def _submission(given: Attempts) -> Submission:
    if isinstance(given, dict):
        return parse_submission(given)
    return read_submission(RunFolder(path).submission if (path := Path(given)).is_dir() else path)


def _truth(source: Source, limit: int | None, seed: int) -> dict[str, Answers]:
    truth = sources.load_answers(source, limit, seed)
    if all(answer is None for answers in truth.values() for answer in answers):
        name = source if isinstance(source, str | PathLike) else "the truth"
        raise InputError(f"{name}: it holds no test outputs to score against")
    return truth
