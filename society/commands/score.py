from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from society.commands.options import Json, Limit, Seed
from society.results.score_inputs import score_inputs
from society.results.scoring import Score, compare_submissions, score_submission
from society.terminal.text import console, counted, percent, plain, print_json, table, tell


def score(
    submission: Annotated[
        Path, Argument(metavar="SUBMISSION", help="Kaggle's JSON or CSV, a folder of attempts, or a run.")
    ],
    other: Annotated[Path | None, Argument(metavar="OTHER", help="A second one, to compare with.")] = None,
    truth: Annotated[
        str | None,
        Option(
            metavar="TASKS",
            help="Tasks as for run, Kaggle's *_solutions.json, or a run. By default, the runs' journals.",
        ),
    ] = None,
    limit: Limit = None,
    seed: Seed = 0,
    json: Json = False,
) -> None:
    """Score a submission, or compare two."""
    given = [submission] if other is None else [submission, other]
    inputs = score_inputs(given, ... if truth is None else truth, limit, seed)
    for warning in inputs.warnings:
        tell(warning)
    if other is None:
        result = score_submission(inputs.submissions[0], inputs.truth)
        _show([(submission, result)], asdict(result) if json else None)
        return
    compared = compare_submissions(inputs.submissions[0], inputs.submissions[1], inputs.truth)
    _show([(submission, compared.first), (other, compared.other)], asdict(compared) if json else None)
    if not json:
        difference, low, high = (f"{100 * gap:+.1f}" for gap in (compared.difference, compared.low, compared.high))
        print(f"\nDifference in pass@2: {difference} points; paired 95% interval {low} to {high}")


def _show(results: list[tuple[Path, Score]], as_json: dict[str, object] | None) -> None:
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
