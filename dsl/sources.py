"""What `TASKS` may name: a set, a file or a folder."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from dsl.inputs import InputError, brief
from dsl.named_sets import NAMED_SETS, named_set, study_sample
from dsl.paper.synthetic import TASK_FAMILIES, synthetic_tasks
from dsl.task import Answers, TaskSet
from dsl.task_files import is_solutions_file, read_solutions, read_tasks

SAMPLE_TASKS = 20
SYNTHETIC_TASKS = 24
MAX_SYNTHETIC_TASKS = 1_000_000

Source = str | Path | None


def load_tasks(source: Source, limit: int | None = None, seed: int = 0, families: Sequence[str] = ()) -> TaskSet:
    """With no source, a sample of ARC-AGI-1 tasks. Only that and `synthetic` depend on the seed."""
    _check_choice(limit, seed)
    known = TASK_FAMILIES if source == "synthetic" else ()
    for family in set(families) - set(known):
        raise InputError(f"no family {brief(family)}; these tasks have {', '.join(known) or 'none'}")
    if source is None:
        return TaskSet("a sample of ARC-AGI-1", tuple(study_sample(limit or SAMPLE_TASKS, seed)))
    if source == "synthetic":
        if (limit or 0) > MAX_SYNTHETIC_TASKS:
            raise InputError(f"synthetic: the limit is at most {MAX_SYNTHETIC_TASKS:,}")
        return TaskSet("synthetic", synthetic_tasks(limit or SYNTHETIC_TASKS, seed, families or known))
    if isinstance(source, str) and source in NAMED_SETS:
        return TaskSet(source, tuple(named_set(source)[:limit]))
    if not source or not Path(source).exists():
        names = ", ".join((*NAMED_SETS, "synthetic"))
        raise InputError(f"{source}: no such file or folder, and not a named set ({names})")
    found = read_tasks(Path(source))
    return replace(found, tasks=found.tasks[:limit])


def is_named(source: str) -> bool:
    return source in (*NAMED_SETS, "synthetic")


def load_answers(source: Source, limit: int | None = None, seed: int = 0) -> dict[str, Answers]:
    """The truth to score against. A Kaggle solutions file will do by itself."""
    if source and is_solutions_file(Path(source)):
        _check_choice(limit, seed)
        return dict(list(read_solutions(Path(source)).items())[:limit])
    return {task.id: task.answers for task in load_tasks(source, limit, seed).tasks}


def _check_choice(limit: int | None, seed: int) -> None:
    if limit is not None and limit < 1:
        raise InputError(f"the limit is at least 1, not {limit}")
    if not 0 <= seed < 2**63:
        raise InputError(f"the seed is a whole number from 0 to 2^63 - 1, not {seed}")
