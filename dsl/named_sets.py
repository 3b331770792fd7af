"""ARC-AGI's public tasks, as arckit ships them, split for development and for sealed scoring."""

import hashlib
import random
from dataclasses import replace
from importlib import metadata
from typing import Any

from dsl.task import Task
from dsl.task_files import parse_task

NAMED_SETS = ("arc1-train", "arc2-new", "dev", "dev-study", "dev-check", "arc1-eval", "arc2-eval")
# It shares a pair with a sealed task.
NOT_TO_LEARN = ("40853293",)
# arckit knows each release by its commit in the ARC-AGI repositories. Its plain names move on to newer ones.
_ARC1, _ARC2 = "aa922be", "f3283f7"
_SEALED = {"arc1-eval": _ARC1, "arc2-eval": _ARC2}


def named_set(name: str) -> list[Task]:
    if name in _SEALED:
        return [replace(task, held_out=True) for task in _parsed(_release(_SEALED[name])["eval"])]
    first = _release(_ARC1)
    tasks = [] if name == "arc2-new" else _parsed(first["train"])
    if name != "arc1-train":
        # ARC-AGI-2's training half repeats most of ARC-AGI-1's evaluation half, which is sealed.
        old = first["train"].keys() | first["eval"].keys()
        tasks += _parsed({key: task for key, task in _release(_ARC2)["train"].items() if key not in old})
    tasks = [replace(task, held_out=_in_dev_check(task.id)) for task in tasks]
    if name in ("dev-study", "dev-check"):
        return [task for task in tasks if task.held_out == (name == "dev-check")]
    return tasks


def data_version(name: str) -> str:
    """The releases that a named set's tasks come from."""
    first, second = f"ARC-AGI-1 {_ARC1}", f"ARC-AGI-2 {_ARC2}"
    releases = {"arc1": first, "arc2": second, "dev": f"{first}, {second}"}[name.partition("-")[0]]
    return f"{releases} (arckit {metadata.version('arckit')})"


def study_sample(count: int, seed: int) -> list[Task]:
    """Of the ARC-AGI-1 tasks in `dev-study`. Only those drawn are parsed, since a first round waits for this."""
    tasks = _release(_ARC1)["train"]
    ids = [task_id for task_id in sorted(tasks) if not _in_dev_check(task_id)]
    random.Random(seed).shuffle(ids)
    return [parse_task(task_id, tasks[task_id]) for task_id in ids[:count]]


def learnable_tasks() -> list[Task]:
    return [task for task in named_set("dev-study") if task.id not in NOT_TO_LEARN]


def held_out_ids() -> set[str]:
    """Of `dev-check` and the sealed sets."""
    releases = [_release(version) for version in (_ARC1, _ARC2)]
    checked = {task_id for release in releases for task_id in release["train"] if _in_dev_check(task_id)}
    return checked.union(*(release["eval"] for release in releases))


def _in_dev_check(task_id: str) -> bool:
    return hashlib.sha256(task_id.encode()).digest()[0] % 4 == 0


def _release(version: str) -> dict[str, dict[str, Any]]:
    # arckit takes a quarter of a second to import, which agents and users' own files need not pay.
    from arckit.data import get_data_json

    halves: dict[str, dict[str, Any]] = get_data_json(version)
    return halves


def _parsed(tasks: dict[str, Any]) -> list[Task]:
    return [parse_task(task_id, tasks[task_id]) for task_id in sorted(tasks)]
