from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from dsl.inputs import InputError
from society import api
from society.commands.options import Json, Limit, Seed
from society.scoring import Score
from society.views.text import console, counted, percent, plain, print_json, table, tell


def score(
    submission: Annotated[
        Path, Argument(metavar="SUBMISSION", help="A submission in Kaggle's format, or a run's folder.")
    ],
    other: Annotated[Path | None, Argument(metavar="OTHER", help="A second one, to compare with.")] = None,
    truth: Annotated[
        str | None,
        Option(metavar="TASKS", help="Tasks as for run, or Kaggle's *_solutions.json. By default, run's sample."),
    ] = None,
    limit: Limit = None,
    seed: Seed = 0,
    json: Json = False,
) -> None:
    """Score a submission, or compare two."""
    if other is None:
        result = api.score(submission, truth=truth, limit=limit, seed=seed)
        _show([(submission, result)], truth, asdict(result) if json else None)
        return
    compared = api.compare(submission, other, truth=truth, limit=limit, seed=seed)
    _show([(submission, compared.first), (other, compared.other)], truth, asdict(compared) if json else None)
    if not json:
        difference, low, high = (f"{100 * gap:+.1f}" for gap in (compared.difference, compared.low, compared.high))
        print(f"\nDifference in pass@2: {difference} points; paired 95% interval {low} to {high}")


def _show(results: list[tuple[Path, Score]], truth: str | None, as_json: dict[str, object] | None) -> None:
    for path, result in results:
        if truth is None and (result.missing or result.unknown):
            raise InputError(
                f"{path}: its tasks are not the default sample; give --truth, or the run's --limit and --seed"
            )
    scores = table("submission", ">tasks", ">pass@2", ">per output", ">whole task")
    for path, result in results:
        rates = map(percent, (result.pass_at_2, result.per_output, result.whole_task))
        scores.add_row(plain(path), str(result.tasks), *rates)
        if result.missing:
            tell(f"{path}: {counted(result.missing, 'task')} of the truth missing, and counted as wrong")
        if result.unknown:
            tell(f"{path}: {counted(result.unknown, 'task')} not in the truth, and left out")
    if as_json:
        print_json(as_json)
    else:
        console().print(scores)
