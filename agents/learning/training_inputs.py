"""What a raising takes from outside its curriculum's numbers: the user's tasks, and weights to start from."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from safetensors.numpy import save

from agents.learning.cache import code_digest
from agents.learning.mlp import Weights
from agents.learning.training_tasks import TrainingTasks, content_digest, training_tasks
from agents.learning.weights import read_weights
from agents.upbringing import SHIPPED, Learner, Upbringing, sources_of, with_paths
from dsl.folders import task_files_in
from dsl.inputs import InputError, inside, read_text, reading
from dsl.pairs import Pair
from dsl.solutions import solutions_beside
from dsl.task import Task


@dataclass(frozen=True)
class TrainingInputs:
    """`tasks`, `rules`, `start` and `start_digest` are empty where the curriculum names none.

    `recipe` is all that the raising depends on, with each file's content in place of its path. It keys the caches.
    """

    tasks: tuple[Task, ...]
    start: Weights
    start_digest: str
    recipe: object
    rules: tuple[Sequence[Pair], ...] = ()


def training_inputs(upbringing: Learner, shipped: Path | None) -> TrainingInputs:
    """`shipped` is the file of the weights that ship for its mind, if any do."""
    tasks = own.puzzles if (own := own_tasks(upbringing)) else ()
    start = _start(upbringing, shipped)
    curriculum = with_paths(upbringing.plain(), lambda _: "")["curriculum"]
    start_digest = hashlib.sha256(save(start)).hexdigest()[:24] if start else ""
    recipe = upbringing.mind, curriculum, content_digest(tasks), start_digest, code_digest()
    return TrainingInputs(tasks, start, start_digest, recipe, own.rules if own else ())


def own_tasks(upbringing: Upbringing) -> TrainingTasks | None:
    """Those that its curriculum names, if it does."""
    if not isinstance(upbringing, Learner) or not sources_of(curriculum := upbringing.curriculum):
        return None
    with inside("curriculum.tasks"):
        return training_tasks(sources_of(curriculum), curriculum.study_tasks, curriculum.seed)


def curriculum_hashes(upbringing: Upbringing) -> dict[str, str]:
    """By key, of the files from which its weights would be raised on first use. Spacing does not count in tasks."""
    if not isinstance(upbringing, Learner) or upbringing.weights:
        return {}
    paths = [Path(each) for each in sources_of(upbringing.curriculum)]
    contents = {"tasks": b"".join(_tasks_text(path) for path in paths if path.is_absolute() and path.exists())}
    if (start := Path(getattr(upbringing.curriculum, "start_from", "") or "")).is_absolute() and start.is_file():
        contents["start_from"] = start.read_bytes()
    return {key: hashlib.sha256(content).hexdigest() for key, content in contents.items() if content}


def _start(upbringing: Learner, shipped: Path | None) -> Weights:
    if not (name := upbringing.curriculum.start_from):
        return {}
    with inside("curriculum.start_from"):
        if not (path := shipped if name == SHIPPED else Path(name)):
            raise InputError(f"no weights ship for the mind {upbringing.mind}")
        return read_weights(path, upbringing.mind)[0]


def _tasks_text(path: Path) -> bytes:
    digest = hashlib.sha256()
    for file in task_files_in(path)[0] if path.is_dir() else [path]:
        for each in filter(None, (file, solutions_beside(file))):
            with reading(each):
                digest.update(ascii((each.name, "".join(read_text(each).split()))).encode())
    return digest.digest()
