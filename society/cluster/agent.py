"""`python -m society.cluster.agent LAUNCH_JSON` is a built-in agent that thinks on a cluster's workers.

Its key, its bids and the run's one journal stay here, so the results are those of a run on one machine.
"""

import os
from concurrent.futures import CancelledError
from contextlib import suppress
from functools import cache
from threading import Event

from distributed import Client, Future, KilledWorker

from agents.learning.weights import weights_file
from agents.registry import parse_upbringing, weights_of
from agents.registry.launch import first_skills
from agents.runtime import reports
from agents.runtime.main import main
from agents.solver import Job, Solution, Solver
from agents.spec import Launch
from agents.upbringing import Learner
from dsl.inputs import InputError
from protocols.codec import from_json, to_json
from society.cluster.connecting import code_digest, connected
from society.cluster.thinking import Kit, Traits, think, traits_of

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
    def __init__(self, launch: Launch, report: reports.Reporter) -> None:
        self._report = report
        self._client, self._kit, traits = _equipped(to_json(launch), report)
        self.parameters, self.helps, self.judges = traits

    def solve(self, job: Job) -> Solution:
        """Dask gives a lost worker's jobs to another. A lost cluster stops the run, which can then resume."""
        order = {name: value for name, value in vars(job).items() if name not in ("abandoned", "on_reloading")}
        for _ in range(_TRIES):
            try:
                return self._wait(self._client.submit(think, self._kit, order, pure=False), job)
            except KilledWorker:
                continue
            except (CancelledError, InputError, OSError) as error:
                self._report(reports.Failed(f"the cluster failed: {error}", is_final=True))
                Event().wait()
        return Solution.empty(job, "the task killed every worker that took it")

    def _wait(self, future: "Future[tuple[Solution, float, int]]", job: Job) -> Solution:
        solution: Solution
        while not job.abandoned.is_set():
            with suppress(TimeoutError):
                solution, cpu_seconds, grids = future.result(_LOOK_SECONDS)
                self.cpu_seconds_elsewhere += cpu_seconds
                self.grids += grids
                return solution
        return Solution.empty(job)


if __name__ == "__main__":
    os._exit(main(ClusterSolver))
