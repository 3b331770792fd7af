"""What `TASKS` may name: a set, a file or a folder; and from Python, the tasks themselves."""

from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from dsl.generated import FAMILIES, NARROW_FAMILIES
from dsl.inputs import InputError, brief, is_list
from dsl.named_sets import NAMED_SETS, data_version, named_set, study_sample
from dsl.pairs import is_pair
from dsl.paper.synthetic import TASK_FAMILIES, synthetic_tasks
from dsl.solutions import is_solutions_file, parse_solutions, read_solutions
from dsl.task import Answers, Task, TaskSet
from dsl.task_files import parse_tasks, read_tasks

# More tasks give a steadier score and a longer first run. Neither number was measured.
SAMPLE_TASKS = 20
SYNTHETIC_TASKS = 24
# They are all drawn into memory before a run starts, so a slip of the keyboard is refused. It is a guess.
MAX_SYNTHETIC_TASKS = 1_000_000
_FAMILIES: dict[str, tuple[str, ...]] = {"synthetic": TASK_FAMILIES, "generated": FAMILIES + NARROW_FAMILIES}

Source = str | PathLike[str] | Task | Mapping[str, Any] | Iterable[Any] | None


def load_tasks(source: Source, limit: int | None = None, seed: int = 0, families: Sequence[str] = ()) -> TaskSet:
    """With no source, a sample of ARC-AGI-1 tasks. Only that, `synthetic` and `generated` depend on the seed."""
    check_choice(limit, seed)
    kind, _, family = source.partition(":") if isinstance(source, str) else ("", "", "")
    known = _FAMILIES.get(kind, ())
    families = (family, *families) if known and family else families
    for unknown in set(families) - set(known):
        raise InputError(f"no family {brief(unknown)}; these tasks have {', '.join(known) or 'none'}")
    if source is None:
        sample = tuple(study_sample(limit or SAMPLE_TASKS, seed))
        return TaskSet("a sample of ARC-AGI-1", sample, data_version=data_version("arc1-train"))
    if not isinstance(source, str | PathLike):
        return parse_tasks(source, limit)
    if known:
        if (limit or 0) > MAX_SYNTHETIC_TASKS:
            raise InputError(f"{source}: the limit is at most {MAX_SYNTHETIC_TASKS:,}")
        draw, usual = (synthetic_tasks, known) if kind == "synthetic" else (_generated_tasks, FAMILIES)
        return TaskSet(str(source), draw(limit or SYNTHETIC_TASKS, seed, families or usual))
    if isinstance(source, str) and source in NAMED_SETS:
        return TaskSet(source, tuple(named_set(source)[:limit]), data_version=data_version(source))
    if not source or not Path(source).exists():
        names = ", ".join((*NAMED_SETS, *_FAMILIES))
        raise InputError(f"{source}: no such file or folder, and not a named set ({names})")
    return read_tasks(Path(source), limit)


def is_named(source: str) -> bool:
    return source in NAMED_SETS or source.partition(":")[0] in _FAMILIES


def load_answers(source: Source, limit: int | None = None, seed: int = 0) -> dict[str, Answers]:
    """The truth to score against. Kaggle's solutions will do by themselves."""
    check_choice(limit, seed)
    if isinstance(source, str | PathLike) and is_solutions_file(Path(source)):
        return dict(list(read_solutions(Path(source)).items())[:limit])
    if _holds_solutions(source):
        return dict(list(parse_solutions(source).items())[:limit])
    return {task.id: task.answers for task in load_tasks(source, limit, seed).tasks}


def _holds_solutions(source: Source) -> bool:
    """Whether it maps ids to lists of grids, and not to tasks."""
    first = next(iter(source.values()), None) if isinstance(source, Mapping) else None
    return is_list(first) and len(first) > 0 and is_list(first[0]) and not is_pair(first[0])


def _generated_tasks(count: int, seed: int, families: Sequence[str]) -> tuple[Task, ...]:
    # The language brings in Numba, which no other source needs.
    from dsl.generated.tasks import generated_tasks

    return generated_tasks(count, seed, families)


def check_choice(limit: int | None, seed: int) -> None:
    if limit is not None and limit < 1:
        raise InputError(f"the limit is at least 1, not {limit}")
    if not 0 <= seed < 2**63:
        raise InputError(f"the seed is a whole number from 0 to 2^63 - 1, not {seed}")
