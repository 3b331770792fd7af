"""Measures each raised part of the core, on tasks of `dev-study` that the raising never saw.

    python -m tests.core.kept_out OUT ARC-GEN [FOLDER...] [--episodes N] [--budget SECONDS] [--rows NAME...]

The folders hold pair lists. The core is raised on two thirds of the tasks and on their lists. It then solves the
other third, and a fresh puzzle from each of their lists in the first folder. Scores are kept in OUT and are not
measured again, so delete those that a change to the code outdates.
"""

import argparse
import hashlib
import json
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save

from agents.core.meta_weights import MetaWeights
from agents.core.raising.episodes import distinct, drawn
from agents.core.raising.pipeline import raise_core
from agents.core.solver import CoreSolver
from agents.core.upbringing import CoreCurriculum, Methods
from agents.learning.training_inputs import TrainingInputs
from agents.learning.training_tasks import pairs_of
from agents.minds.warm_up import warm_up
from agents.solver import Job, quietly
from dsl.grid import same
from dsl.named_sets import learnable_tasks
from dsl.task import Puzzle, Task
from dsl.task_files import read_tasks_with_pairs
from protocols.storage import write_atomically
from society.results.bootstrap import paired_interval
from society.runs.budgets import WORK_PER_SECOND

# Each row is the raised core with these parts of the unraised one.
ROWS = {
    "unraised": ("chooser", "prices", "log_scales", "uses", "vote"),
    "raised": (),
    "no chooser": ("chooser", "prices"),
    "no hyperparameters": ("log_scales",),
    "no skipping": ("uses",),
    "no vote": ("vote",),
}


def tasks_of(kept_out):
    """By the task, so that no draw or generator of a rule is on both sides."""
    return [
        task
        for task in learnable_tasks()
        if (hashlib.sha256(f"core {task.id}".encode()).digest()[0] % 3 == 0) == kept_out
    ]


def lists_of(tasks, folder):
    files = (folder / f"{task.id}.json" for task in tasks)
    found = (each for file in files if file.exists() for each in read_tasks_with_pairs(file)[0])
    return {task.id: rule for task, pairs in found if len(rule := distinct(pairs)) > 1}


def raised(out, folders, episodes):
    if not (path := out / "raised.safetensors").exists():
        tasks = tasks_of(kept_out=False)
        rules = (*map(pairs_of, tasks), *(pairs for each in folders for pairs in lists_of(tasks, each).values()))
        inputs = TrainingInputs(tuple(tasks), {}, "", None, rules)
        weights = raise_core(CoreCurriculum(episodes=episodes), inputs, out / "round.safetensors", 1, quietly)
        write_atomically(path, save(weights))
    return MetaWeights.of(load_file(path))


def puzzles(folder):
    tasks, rng = tasks_of(kept_out=True), np.random.default_rng(0)
    for task_id, pairs in lists_of(tuple(tasks), folder).items():
        shown, [(before, after)] = drawn(pairs, rng, 1)
        tasks.append(Task(task_id, Puzzle(tuple(shown), (before,)), (after,)))
    return tasks


def marks(solver, task, work):
    """pass@2, pass@1, the first attempt's confidence and its squared error, and the CPU time."""
    began, lots = time.process_time(), []
    for candidates, answer in zip(solver.solve(Job(task.puzzle, work)).candidates, task.answers, strict=True):
        right = [same(candidate.grid, answer) for candidate in candidates]
        confidence = candidates[0].confidence if candidates else 0
        lots.append((any(right), any(right[:1]), confidence, (confidence - any(right[:1])) ** 2))
    return [*np.mean(lots, axis=0).tolist(), time.process_time() - began]


def by_task(path, weights, tasks, work):
    """A row for each of the marks, and a column for each task."""
    solver, done = CoreSolver(weights, Methods()), json.loads(path.read_text()) if path.exists() else []
    for task in tasks[len(done) :]:
        done.append(marks(solver, task, work))
        write_atomically(path, json.dumps(done).encode())
    ids = np.array([task.id for task in tasks])
    return np.array([np.array(done)[ids == each].mean(axis=0) for each in np.unique(ids)]).T


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("out", type=Path)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--episodes", type=int, default=CoreCurriculum().episodes)
    parser.add_argument("--budget", type=float, default=0.8)
    parser.add_argument("--rows", nargs="*", choices=ROWS, default=ROWS)
    options = parser.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)
    warm_up(quietly)
    weights, tasks = raised(options.out, options.folders, options.episodes), puzzles(options.folders[0])
    neutral, first = MetaWeights.neutral(weights.width, weights.steps), None
    for row in options.rows:
        changed = replace(weights, **{part: getattr(neutral, part) for part in ROWS[row]})
        path = options.out / f"{row}, {options.budget}.json"
        scores = by_task(path, changed, tasks, round(options.budget * WORK_PER_SECOND))
        first = scores if first is None else first
        both, one, confidence, error, seconds = scores.mean(axis=1)
        points, low, high = (100 * each for each in paired_interval(scores[:1], [first[:1]]))
        print(
            f"{row:20} pass@2 {100 * both:.1f}  {points:+.1f} ({low:+.1f} to {high:+.1f})  pass@1 {100 * one:.1f}  "
            f"confidence {100 * confidence:.1f}  Brier {error:.3f}  {seconds:.3f} CPU-s  {scores.shape[1]} tasks",
            flush=True,
        )


if __name__ == "__main__":
    main()
