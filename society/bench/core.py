"""`society bench core`: the core with each method switched off in turn, on tasks that its raising never saw."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from msgspec import Struct, structs

from agents.core.canvases import shortened
from agents.core.meta_weights import MetaWeights
from agents.core.raising.episodes import core_tasks
from agents.core.test_time_training import Scheduler
from agents.core.upbringing import Core, Methods
from agents.core.voting import Vote
from agents.learning.mlp import count_parameters
from agents.learning.workers import workers
from agents.minds.warm_up import warm_up
from agents.registry import parse_upbringing, raised_weights
from agents.solver import ShowProgress, Solution
from dsl.grid import same
from dsl.language.evaluation import Meter
from dsl.task import Task
from society.experiments.files import read_record, write_record
from society.results.bootstrap import paired_interval

_KEPT_OUT = 120
EVERYTHING = "everything on"
_ALL_ON = dict.fromkeys(Methods.__struct_fields__, True)
# These change nothing in training, so they are read off the first row's fits.
_AFTER_TRAINING = ("voting", "soft_masking", "most_visited", "depth_first", "product_of_experts", "verifier")
_CURRICULA: dict[str, dict[str, object]] = {
    EVERYTHING: {},
    "no raising": {"episodes": 0},
    "shuffled labels": {"shuffled": True, "network": False},
    "no network": {"network": False},
    **{f"no {name}": {"exercises": {name: 0}} for name in ("model_inputs", "verify", "choose")},
    "no changed_problems": {"changed_problems": 0},
    **{f"no raising, width {width}": {"episodes": 0, "width": width} for width in (8, 64)},
}


class Marks(Struct, frozen=True):
    """For each task: its pass@2 and pass@1, and the share of right cells in its first attempts."""

    parameters: int
    cpu_seconds: float
    tasks: list[tuple[float, float, float]]


@dataclass(frozen=True)
class Row:
    """Scores are from 0 to 1. The difference in pass@2 is from the first row's, with its 95% interval."""

    name: str
    parameters: int
    cpu_seconds_per_task: float
    pass_at_2: float
    pass_at_1: float
    cell_accuracy: float
    difference: float
    low: float
    high: float


@dataclass(frozen=True)
class Ablation:
    episodes: int
    tasks: int
    work: int
    jobs: int
    folder: Path
    show_progress: ShowProgress

    def rows(self) -> list[Row]:
        """Those that are already in the folder are not measured again."""
        warm_up(self.show_progress)
        marks: dict[str, Marks] = {}
        for name, upbringing in self._upbringings():
            path = self.folder / f"{name}, {self.episodes}-{self.tasks}-{self.work}.json"
            if not path.exists():
                write_record(path, self._measure(name, upbringing))
            marks |= read_record(path, dict[str, Marks])
        return [_row(name, each, marks[EVERYTHING]) for name, each in marks.items()]

    def _upbringings(self) -> Iterator[tuple[str, Core]]:
        short: dict[str, object] = {
            "episodes": self.episodes,
            "study_tasks": len(core_tasks()) - _KEPT_OUT,
            "network": True,
        }
        tables = {name: (short | changes, _ALL_ON) for name, changes in _CURRICULA.items()}
        tables |= {f"no {name}": (short, _ALL_ON | {name: False}) for name in ("test_time_training", "facts")}
        for name, (curriculum, methods) in tables.items():
            upbringing = parse_upbringing({"mind": "core", "curriculum": curriculum, "methods": methods})
            assert isinstance(upbringing, Core)
            yield name, upbringing

    def _measure(self, name: str, upbringing: Core) -> dict[str, Marks]:
        weights = raised_weights(upbringing, self.show_progress, self.jobs)
        readings = {name: upbringing.methods}
        for method in _AFTER_TRAINING if name == EVERYTHING else ():
            readings[f"no {method}"] = structs.replace(upbringing.methods, **{method: False})
        scheduler, tasks, results = (
            Scheduler(MetaWeights.of(weights), upbringing.methods),
            core_tasks()[-self.tasks :],
            [],
        )
        with workers(partial(_attempt, scheduler, list(readings.values()), self.work), self.jobs) as attempts:
            for result in attempts(tasks):
                results.append(result)
                self.show_progress(name, len(results), len(tasks))
        return {
            each: Marks(
                count_parameters(weights),
                sum(result[place][0] for result in results),
                [result[place][1] for result in results],
            )
            for place, each in enumerate(readings)
        }


def _attempt(
    scheduler: Scheduler, readings: Sequence[Methods], work: int, task: Task
) -> list[tuple[float, tuple[float, float, float]]]:
    """The CPU time and marks of each way of reading the same fits. Only the first is charged to the budget."""
    began, meter, seconds = time.process_time(), Meter(work), [0.0] * len(readings)
    votes = [Vote(task.puzzle, methods, scheduler.meta_weights.vote) for methods in readings]
    for fit in scheduler.fits(shortened(task.puzzle), meter):
        for place, vote in enumerate(votes):
            before, spent = time.process_time(), meter.count.work
            vote.add(fit)
            seconds[place] += time.process_time() - before
            meter.count.work = spent if place else meter.count.work
    training = time.process_time() - began - sum(seconds)
    return [(training + own, _marks(vote.solution(), task)) for own, vote in zip(seconds, votes, strict=True)]


def _marks(solution: Solution, task: Task) -> tuple[float, float, float]:
    lots = []
    for candidates, answer in zip(solution.candidates, task.answers, strict=True):
        assert answer is not None
        right = [same(candidate.grid, answer) for candidate in candidates]
        has_shape = candidates and candidates[0].grid.shape == answer.shape
        lots.append((any(right), any(right[:1]), (candidates[0].grid == answer).mean() if has_shape else 0))
    both, first, cells = np.mean(lots, axis=0).tolist()
    return both, first, cells


def _row(name: str, marks: Marks, everything: Marks) -> Row:
    scores = np.array(marks.tasks)
    interval = paired_interval(scores.T[:1], [np.array(everything.tasks).T[:1]])
    both, first, cells = scores.mean(axis=0).tolist()
    return Row(name, marks.parameters, marks.cpu_seconds / len(scores), both, first, cells, *interval)
