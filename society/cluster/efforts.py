"""What a worker does for an agent that buys its work in slices.

A worker keeps the efforts that it has begun, and a job's next slice is sent to the same worker if that can be. Any
other begins the job again and catches up in one slice, which leaves the same state. A lost worker costs only time.
"""

import time
from collections import OrderedDict
from dataclasses import dataclass
from typing import Any

from distributed import get_worker
from threadpoolctl import threadpool_limits

from agents.solver import Effort, Job, Progress, Solution
from society.cluster.thinking import Kit, one_at_a_time, solver_of

# A window of rounds for each of a few minds. An effort that is dropped is only begun again.
_EFFORTS_KEPT = 128
# By their keys, with the work that each has had.
_open: OrderedDict[str, tuple[Effort, int]] = OrderedDict()


@dataclass(frozen=True)
class Advanced:
    """An effort as it stands after a slice, with what that slice took, and the `worker` that holds it."""

    solution: Solution
    progress: Progress
    is_finished: bool
    worker: str = ""
    cpu_seconds: float = 0.0
    grids: int = 0


def advance(kit: Kit, job: dict[str, Any], key: str, total: int) -> Advanced:
    with one_at_a_time, threadpool_limits(1):
        solver = solver_of(kit)
        # The search has a thread of its own, so this thread's time would leave it out.
        began, grids = time.process_time(), solver.grids
        effort, spent = _open.pop(key) if key in _open else (solver.begin(Job(**job)), 0)
        assert effort
        effort.advance(total - spent)
        state = effort.solution(), effort.progress(), effort.is_finished
        if not effort.is_finished:
            _open[key] = effort, total
        if len(_open) > _EFFORTS_KEPT:
            _open.popitem(last=False)[1][0].close()
        return Advanced(*state, get_worker().address, time.process_time() - began, solver.grids - grids)


def close(key: str) -> None:
    with one_at_a_time:
        if key in _open:
            _open.pop(key)[0].close()
