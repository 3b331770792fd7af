"""Tasks that the page sends, read as `society run` reads a file. Each refusal ends with what to do next."""

import json
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from dsl.inputs import InputError
from dsl.task import Task
from dsl.task_files import read_tasks, task_json

# Room for a whole set in one file, against the memory and time that one request may take. Not measured.
MAX_UPLOAD_BYTES = 16 << 20
TOO_LARGE = f"an upload is at most {MAX_UPLOAD_BYTES >> 20} MB. Save the task that you want in a file of its own"
_NOT_JSON = "this is not a JSON file, and a task cannot be read from a picture or a document. Draw the task here"


def uploaded(content: bytes) -> dict[str, Any]:
    """The task in ARC's form; or, if the file holds several, `tasks` to choose from."""
    try:
        tasks = _read(content)
    except InputError as error:
        opening = content.decode(json.detect_encoding(content), "replace").lstrip()[:1]
        advice = f"{error}. Mend the file" if opening in ("{", "[", "") else _NOT_JSON
        raise InputError(f"{advice}, or upload another: “Download this task” shows what one looks like") from None
    if len(tasks) == 1:
        return task_json(tasks[0])
    return {"tasks": [{"id": task.id, **task_json(task)} for task in tasks]}


def one_task(content: bytes) -> Task:
    first, *others = _read(content)
    if others:
        raise InputError(f"the file holds {1 + len(others):,} tasks, and the playground takes one. Choose one")
    return first


def _read(content: bytes) -> tuple[Task, ...]:
    with TemporaryDirectory() as folder:
        (path := Path(folder, "playground.json")).write_bytes(content)
        try:
            return read_tasks(path).tasks
        except InputError as error:
            raise InputError(str(error).removeprefix(f"{path}: ").removeprefix("task playground: ")) from None
