"""What `score` is given, as submissions and the truth to hold them to."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from types import EllipsisType
from typing import Any

from broker.journal.replay import Replay
from dsl.inputs import InputError, brief
from dsl.sources import Source, check_choice, is_named, load_answers
from dsl.submission import Submission, parse_submission, read_submission
from dsl.task import Answers
from protocols.run_folder import RunDir, RunFolder
from society.results.truth import UnsettledError, has_journal, journalled_answers

# A submission's file or folder, its content, or a run that holds one.
Attempts = RunDir | Mapping[str, Any]
# `...` is for a truth that was not given, since None names the default sample.
Truth = Source | EllipsisType


@dataclass
class ScoreInputs:
    """`warnings` names the attempts that were left out."""

    submissions: list[Submission] = field(default_factory=list)
    truth: dict[str, Answers] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)


def score_inputs(given: Sequence[Attempts], truth: Truth, limit: int | None, seed: int) -> ScoreInputs:
    check_choice(limit, seed)
    inputs = ScoreInputs()
    for submission, warnings in map(_submission, given):
        inputs.submissions.append(submission)
        inputs.warnings += warnings
    if isinstance(truth, EllipsisType):
        inputs.truth = _implied_truth(given, inputs.submissions, limit, seed)
    elif isinstance(truth, PathLike | str) and _is_run(truth):
        inputs.truth = journalled_answers([Path(truth)], limit)
    else:
        inputs.truth = load_answers(truth, limit, seed)
    if all(answer is None for answers in inputs.truth.values() for answer in answers):
        name = truth if isinstance(truth, str | PathLike) else "the truth"
        raise InputError(f"{name}: it holds no test outputs to score against")
    return inputs


def _submission(given: Attempts) -> tuple[Submission, list[str]]:
    if isinstance(given, Mapping):
        return parse_submission(given)
    if not isinstance(given, str | PathLike):
        raise InputError(f"a submission is a path, a run, or a dict of each task's attempts; not {brief(given)}")
    if (written := RunFolder(path := Path(given)).submission).exists():
        return read_submission(written)
    return parse_submission(Replay.of(path).submission()) if has_journal(path) else read_submission(path)


def _is_run(truth: RunDir) -> bool:
    """A set's name means the set, even beside a run's folder of that name."""
    return not (isinstance(truth, str) and is_named(truth)) and has_journal(Path(truth))


def _implied_truth(
    given: Sequence[Attempts], submissions: list[Submission], limit: int | None, seed: int
) -> dict[str, Answers]:
    """The journals of the runs among them, or else the default sample if that is what they are of."""
    runs = [Path(each) for each in given if not isinstance(each, Mapping) and has_journal(Path(each))]
    unsettled = None
    if runs:
        try:
            return journalled_answers(runs, limit)
        except UnsettledError as error:
            unsettled = error
    sample = load_answers(None, limit, seed)
    for each, submission in zip(given, submissions, strict=True):
        if submission.keys() != sample.keys():
            name = "the submission" if isinstance(each, Mapping) else Path(each)
            advice = "give --truth, or the run's --limit and --seed"
            raise unsettled or InputError(f"{name}: its tasks are not the default sample; {advice}")
    return sample
