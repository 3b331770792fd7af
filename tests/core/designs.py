"""Compares ways of raising the core, on tasks of `dev-study` that none of them is raised on.

    python -m tests.core.designs EXAMPLES OUT unraised chooser chooser+reader [--solver SECONDS]

EXAMPLES holds the folders of pair lists `arc-gen` and `re-arc`. A design is a series of stages from the unraised
core, and each is compared with the first that is named. Episodes, recorded choices, each stage's weights and every
score are kept in OUT and are not made again, so delete those that a change to the code outdates.

By default the score is that of one upright fit on each kept-out episode. With --solver it is the whole solver's
pass@2 at that budget, on the kept-out tasks themselves and on fresh draws of them.
"""

import argparse
import json
import time
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save

from agents.core.meta_weights import MetaWeights
from agents.core.raising.choices import recorded_choices, with_chooser
from agents.core.raising.episodes import SHOWN, Episode, fitted, is_kept_out, marks, pair_files, usable
from agents.core.raising.rates import with_rates
from agents.core.raising.sources import with_reader
from agents.core.raising.start import with_network
from agents.core.solver import CoreSolver
from agents.core.upbringing import Methods
from agents.solver import Job
from agents.upbringing import BUILT_IN_FOLDER
from dsl.grid import same
from dsl.named_sets import learnable_tasks
from dsl.task import Puzzle, Task
from protocols.storage import write_atomically
from society.results.bootstrap import paired_interval
from society.runs.budgets import WORK_PER_SECOND

SEED = 0
RATE_EPISODES = 260


@dataclass(frozen=True)
class Trials:
    examples: Path
    out: Path

    @cache  # noqa: B019
    def files(self, folder, kept_out):
        return pair_files(self.examples / folder, kept_out)

    def episodes(self, kept_out, draws):
        found = [
            Episode(file, draw, self.out / "episodes")
            for folder, draw in draws
            for file in self.files(folder, kept_out)
        ]
        return [found[index] for index in np.random.default_rng(SEED).permutation(len(found))]

    def kept(self, name, make):
        if not (path := self.out / f"{name}.safetensors").exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(path, save({key: np.ascontiguousarray(each) for key, each in make().items()}))
        return load_file(path)

    def weights(self, design):
        if design == "unraised":
            return MetaWeights.neutral(16, 3)
        if design == "shipped":
            return MetaWeights.of(load_file(BUILT_IN_FOLDER / "core.safetensors"))
        return MetaWeights.of(self.kept(f"weights/{design}", lambda: self.raised(design).as_weights()))

    def raised(self, design):
        before, _, stage = design.rpartition("+")
        start, episodes = self.weights(before or "unraised"), self.episodes(False, [("arc-gen", 0), ("re-arc", 0)])
        match stage:
            case "chooser" | "prices":
                records = [self.choices(before or "unraised", start, *each) for each in usable(episodes)]
                return with_chooser(start, records, SEED, prices_only=stage == "prices")
            case "reader":
                return with_reader(start, (data for _, data in usable(episodes)), SEED)
            case "rates":
                return with_rates(start, episodes[:RATE_EPISODES], SEED)
            case "network":
                return with_network(start, episodes, SEED)
        raise SystemExit(f"no stage is called {stage}")

    def choices(self, design, weights, episode, data):
        return self.kept(
            f"choices/{design}/{episode.name}", lambda: recorded_choices(weights, data, episode.rng(SEED))
        )

    def fits(self, weights):
        for episode, data in usable(self.episodes(True, [("arc-gen", 0), ("arc-gen", 1)])):
            yield episode.name, episode.file.stem, lambda e=episode, d=data: marks(fitted(weights, d, e.rng(SEED)))

    def solves(self, weights, seconds):
        solver = CoreSolver(weights, Methods())
        tasks = {task.id: task for task in learnable_tasks() if is_kept_out(task.id)}
        for episode in self.episodes(True, [("arc-gen", 2)]):
            if len(pairs := episode.pairs()) > SHOWN:
                before, after = pairs[SHOWN]
                tasks[episode.name] = Task(episode.file.stem, Puzzle(tuple(pairs[:SHOWN]), (before,)), (after,))
        for name, task in tasks.items():
            yield name, task.id, lambda task=task: passes(solver, task, round(seconds * WORK_PER_SECOND))

    def scores(self, design, seconds):
        """For each task, the means of the two marks and of the CPU time."""
        weights, path = self.weights(design), self.out / f"scores/{design} {seconds or 'fit'}.json"
        path.parent.mkdir(parents=True, exist_ok=True)
        done, by_task = json.loads(path.read_text()) if path.exists() else {}, {}
        for name, task_id, measure in self.solves(weights, seconds) if seconds else self.fits(weights):
            if name not in done:
                began = time.process_time()
                done[name] = [*measure(), time.process_time() - began]
                write_atomically(path, json.dumps(done).encode())
            by_task.setdefault(task_id, []).append(done[name])
        return np.array([np.mean(by_task[task_id], axis=0) for task_id in sorted(by_task)]).T


def passes(solver, task, work):
    """pass@2 and pass@1."""
    lots = zip(solver.solve(Job(task.puzzle, work)).candidates, task.answers, strict=True)
    right = [[same(candidate.grid, answer) for candidate in candidates] for candidates, answer in lots]
    return np.mean([(any(lot), any(lot[:1])) for lot in right], axis=0).tolist()


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("examples", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("designs", nargs="+")
    parser.add_argument("--solver", type=float, metavar="SECONDS")
    options = parser.parse_args()
    trials = Trials(options.examples, options.out)
    first = trials.scores(options.designs[0], options.solver)
    for design in options.designs:
        scores = trials.scores(design, options.solver)
        right, second, seconds = scores.mean(axis=1)
        points, low, high = (100 * each for each in paired_interval(scores[:1], [first[:1]]))
        other = f"pass@1 {100 * second:.1f}" if options.solver else f"log loss {second:.3f}"
        print(
            f"{design:32} {100 * right:.1f}  {points:+.1f} ({low:+.1f} to {high:+.1f})  {other}  "
            f"{seconds:.3f} CPU-s  {scores.shape[1]} tasks",
            flush=True,
        )


if __name__ == "__main__":
    main()
