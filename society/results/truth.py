"""The answers to score against, taken from the journals of runs.

A journal holds a task's answers once its round has settled, also in a blind run. It has none for a task whose
file had no test outputs, as in a competition.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from agents.packing import unpacked_grid
from broker.journal.replay import Replay
from dsl.inputs import InputError
from dsl.task import Answers
from protocols.grids import PackedGrid
from protocols.run_folder import RunFolder


class UnsettledError(InputError):
    """Some tasks have settled in none of the runs."""


@dataclass(frozen=True)
class _Settled:
    test_inputs: tuple[PackedGrid, ...]
    answers: tuple[PackedGrid | None, ...]
    held_out: bool


def has_journal(path: Path) -> bool:
    """Whether it is a run's folder, or a journal by itself."""
    return RunFolder(path).journal.is_file() if path.is_dir() else path.suffix == ".db"


def journalled_answers(runs: Sequence[Path], limit: int | None) -> dict[str, Answers]:
    """Of the first `limit` tasks. The runs must be of the same tasks, and one may supply what another lacks."""
    names = " and ".join(map(str, runs))
    replays = [Replay.of(run) for run in runs]
    ids, *others = ([each.task_id for each in replay.history().listings][:limit] for replay in replays)
    for other in others:
        if set(other) != set(ids):
            counts = f"{len(ids):,} and {len(other):,}, with {len({*ids} & {*other}):,} in common"
            raise InputError(f"{names} are runs of different tasks ({counts}); give --truth to choose")
    known: dict[str, _Settled] = {}
    wanted = set(ids)
    for record in (record for replay in replays for record in replay.rounds(unseal=True)):
        if record.task_id in wanted:
            found = _Settled(record.puzzle.test_inputs, tuple(lot.answer for lot in record.lots), record.held_out)
            known[record.task_id] = _merged(known.get(record.task_id, found), found, record.task_id, names)
    if known and not any(any(task.answers) for task in known.values()):
        raise InputError(f"{names}: the tasks had no test outputs, so no journal holds the answers; give --truth")
    if len(known) < len(ids):
        raise UnsettledError(
            f"{names}: only {len(known):,} of {len(ids):,} tasks have settled, and a journal holds the answers "
            "of no others; resume the run, or give --truth"
        )
    return {task_id: _unpacked(known[task_id].answers) for task_id in ids}


def _merged(first: _Settled, other: _Settled, task_id: str, names: str) -> _Settled:
    task = "a held-out task" if first.held_out or other.held_out else f"task {task_id}"
    if first.test_inputs != other.test_inputs:
        raise InputError(f"{names} disagree on the test inputs of {task}, so they ran on different data")
    both = list(zip(first.answers, other.answers, strict=True))
    if any(ours and theirs and ours != theirs for ours, theirs in both):
        raise InputError(f"{names} disagree on the answer to {task}; give --truth to choose")
    return _Settled(first.test_inputs, tuple(ours or theirs for ours, theirs in both), first.held_out)


def _unpacked(answers: Sequence[PackedGrid | None]) -> Answers:
    return tuple(None if answer is None else unpacked_grid(answer) for answer in answers)
