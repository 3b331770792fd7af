"""`python -m society.cluster.agent LAUNCH_JSON` is a built-in agent that thinks on a cluster's workers.

Its key, its bids and the run's one journal stay here, so the results are those of a run on one machine.
"""

import os
from collections.abc import Callable
from concurrent.futures import CancelledError
from contextlib import suppress
from functools import cache
from threading import Event, Lock
from typing import Any, TypeVar
from uuid import uuid4

from distributed import Client, Future, KilledWorker, fire_and_forget

from agents.learning.weights import weights_file
from agents.registry import parse_upbringing, weights_of
from agents.registry.launch import first_skills
from agents.runtime import reports
from agents.runtime.main import main
from agents.solver import Effort, Job, Progress, Solution, Solver
from agents.spec import Launch
from agents.upbringing import Learner
from dsl.inputs import InputError
from protocols.codec import from_json, to_json
from society.cluster import efforts
from society.cluster.connecting import code_digest, connected
from society.cluster.thinking import Kit, Traits, think, traits_of

T = TypeVar("T")

# Outlasting lost workers, against a task that kills each one. Not measured.
_TRIES = 3
_LOOK_SECONDS = 1


@cache
def _equipped(launch_json: str, report: reports.Reporter) -> tuple[Client, "Future[Kit]", Traits]:
    """Once for all of the agent's jobs. Every worker that is there loads the mind before the first round."""
    # A launch holds dicts, so it could not itself be the cache's key.
    launch = from_json(launch_json, Launch)
    assert launch.upbringing
    upbringing, client = parse_upbringing(launch.upbringing), connected(launch.cluster)
    weights = weights_of(upbringing, lambda *step: report(reports.Progress(*step)))
    file = weights_file(weights, upbringing) if weights and isinstance(upbringing, Learner) else b""
    kit = client.submit(Kit, code_digest(), upbringing, file, first_skills(launch), pure=False)
    loading = [
        client.submit(traits_of, kit, workers=worker, allow_other_workers=bool(worker), pure=False)
        for worker in client.nthreads() or [None]
    ]
    for done, future in enumerate(loading):
        report(reports.Progress("loading on workers", done, len(loading)))
        traits = future.result()
    return client, kit, traits


class ClusterSolver(Solver):
    """Its efforts may be used from several threads at once."""

    def __init__(self, launch: Launch, report: reports.Reporter) -> None:
        self._report = report
        self._counting = Lock()
        self.client, self._kit, traits = _equipped(to_json(launch), report)
        self.parameters, self.helps, self.judges, self.works_in_slices, self.buys_whole_share = traits

    def solve(self, job: Job) -> Solution:
        try:
            solution, cpu_seconds, grids = self.call(think, job)
        except _NoAnswerError as error:
            return Solution.empty(job, str(error))
        self.count(cpu_seconds, grids)
        return solution

    def begin(self, job: Job) -> Effort | None:
        return _ClusterEffort(self, job) if self.works_in_slices else None

    def count(self, cpu_seconds: float, grids: int) -> None:
        with self._counting:
            self.cpu_seconds_elsewhere += cpu_seconds
            self.grids += grids

    def call(self, function: Callable[..., T], job: Job, *more: object, worker: str = "") -> T:
        """Dask gives a lost worker's jobs to another. A lost cluster stops the run, which can then resume."""
        order = {name: value for name, value in vars(job).items() if name not in ("abandoned", "on_reloading")}
        place: dict[str, Any] = {"workers": worker, "allow_other_workers": True} if worker else {}
        for _ in range(_TRIES):
            try:
                result: T = _wait(self.client.submit(function, self._kit, order, *more, pure=False, **place), job)
                return result
            except KilledWorker:
                continue
            except (CancelledError, InputError, OSError) as error:
                self._report(reports.Failed(f"the cluster failed: {error}", is_final=True))
                Event().wait()
        raise _NoAnswerError("the task killed every worker that took it")


class _ClusterEffort(Effort):
    def __init__(self, solver: ClusterSolver, job: Job) -> None:
        self._solver, self._job, self._key, self._total = solver, job, uuid4().hex, 0
        self._last = efforts.Advanced(Solution.empty(job), Progress(), False)

    def advance(self, work: int) -> None:
        self._total += work
        try:
            last = self._solver.call(efforts.advance, self._job, self._key, self._total, worker=self._last.worker)
        except _NoAnswerError as error:
            last = efforts.Advanced(Solution.empty(self._job, str(error)), Progress(), True)
        self._solver.count(last.cpu_seconds, last.grids)
        self._last, self.is_finished = last, last.is_finished

    def solution(self) -> Solution:
        return self._last.solution

    def progress(self) -> Progress:
        return self._last.progress

    def close(self) -> None:
        if self._last.worker and not self.is_finished:
            place: dict[str, Any] = {"workers": self._last.worker, "allow_other_workers": True}
            fire_and_forget(self._solver.client.submit(efforts.close, self._key, **place))
        self.is_finished = True


class _NoAnswerError(Exception):
    """It has no message if the job was abandoned."""


def _wait(future: "Future[Any]", job: Job) -> Any:
    while not job.abandoned.is_set():
        with suppress(TimeoutError):
            return future.result(_LOOK_SECONDS)
    raise _NoAnswerError


if __name__ == "__main__":
    os._exit(main(ClusterSolver))
