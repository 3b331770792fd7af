"""What tests of several folders share."""

import json
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import psutil

from agents.registry import load_upbringing, solver_for
from agents.registry.table import mind_kinds
from dsl.task import Puzzle, Task
from dsl.task_files import task_json
from society import replay

ROOT = Path(__file__).parents[1]
EXAMPLES = ROOT / "examples"
STORED = ROOT / "tests" / "stored"
SOCIETY = [sys.executable, "-m", "society"]
PATIENCE_SECONDS = 300
ARC_MINDS = tuple(name for name, kind in mind_kinds().items() if kind.searches)


def grid(text):
    """`"12;30"` is `[[1, 2], [3, 0]]`."""
    return np.array([[int(digit) for digit in row] for row in text.split(";")], np.uint8)


def raised(name):
    return solver_for(load_upbringing(name))


def flip_task(number, tests=1, held_out=False):
    rng = np.random.default_rng(number)
    inputs = [rng.integers(1, 10, (3, 4), np.uint8) for _ in range(2 + tests)]
    puzzle = Puzzle(tuple((before, before[:, ::-1]) for before in inputs[:2]), tuple(inputs[2:]))
    return Task(f"task-{number}", puzzle, tuple(before[:, ::-1] for before in inputs[2:]), held_out)


def write_json(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(content))
    return path


def flip_tasks_file(folder, count):
    tasks = [flip_task(number) for number in range(count)]
    return write_json(folder / "flips.json", {task.id: task_json(task) for task in tasks})


def roster_file(folder, *agents, window=8):
    def text(value):
        if isinstance(value, dict):
            return "{" + ", ".join(f"{key} = {text(each)}" for key, each in value.items()) + "}"
        return json.dumps(value)

    (path := folder / "roster.toml").write_text(f"window = {window}\nagent = [{', '.join(map(text, agents))}]")
    return path


def society(*arguments, **options):
    command = [*SOCIETY, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE_SECONDS, check=False, **options)


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return result


def agents_by_name(run_dir):
    return {agent["name"]: agent for agent in json.loads((run_dir / "summary.json").read_text())["agents"]}


def sales(run):
    """The steps of each round's auction."""
    return [record.auction for record in replay(run).rounds()]


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
