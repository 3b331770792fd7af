"""What a worker does for an agent."""

import time
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Lock
from typing import Any, NamedTuple

from msgspec import structs
from threadpoolctl import threadpool_limits

from agents.minds.skills.library import Library
from agents.registry import solver_for
from agents.solver import Job, Solution, Solver, quietly
from agents.upbringing import Learner, Upbringing
from society.cluster.connecting import require_code

# A worker's memory, against loading a mind again. Not measured.
_MINDS_KEPT = 32
# A mind is used from one thread at a time, and the language's caches are the whole process's.
one_at_a_time = Lock()


@dataclass(frozen=True)
class Kit:
    """All that a mind is made from, so that a worker needs none of the user's files."""

    code: str
    upbringing: Upbringing
    weights: bytes
    library: Library


class Traits(NamedTuple):
    parameters: int
    helps: bool
    judges: bool
    works_in_slices: bool
    buys_whole_share: bool


def traits_of(kit: Kit) -> Traits:
    with one_at_a_time:
        solver = solver_of(kit)
    return Traits(solver.parameters, solver.helps, solver.judges, solver.works_in_slices, solver.buys_whole_share)


def think(kit: Kit, job: dict[str, Any]) -> tuple[Solution, float, int]:
    """The solution, its CPU-seconds and the grids that it took."""
    with one_at_a_time, threadpool_limits(1):
        solver = solver_of(kit)
        began, grids = time.thread_time(), solver.grids
        return solver.solve(Job(**job)), time.thread_time() - began, solver.grids - grids


@lru_cache(_MINDS_KEPT)
def solver_of(kit: Kit) -> Solver:
    require_code(kit.code)
    upbringing = kit.upbringing
    with TemporaryDirectory() as folder:
        if kit.weights and isinstance(upbringing, Learner):
            (file := Path(folder, "weights.safetensors")).write_bytes(kit.weights)
            upbringing = structs.replace(upbringing, weights=str(file))
        return solver_for(upbringing, quietly, kit.library)
