import math
import threading
from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from agents.minds.base.mind import Mind
from agents.minds.cells.search import MIND
from agents.registry import load_upbringing, solver_for
from agents.solver import Job
from dsl.task import Puzzle

pytestmark = pytest.mark.usefixtures("kernels")


def noise(seed):
    """Nothing fits it well, so a mind goes on until its work is spent."""
    grids = np.random.default_rng(seed).integers(0, 3, (7, 4, 4), np.uint8)
    return Puzzle(tuple(zip(grids[:3], grids[3:6], strict=True)), (grids[6],))


def state(solution):
    lots = [[(each.grid.tolist(), each.confidence, each.program) for each in lot] for lot in solution.candidates]
    return lots, solution.work


@pytest.mark.parametrize("name", ["cells", "composer", "objects", "patterns"])
def test_slices_of_any_size_leave_the_same_state(name):
    solver, job = solver_for(load_upbringing(name)), Job(noise(0), 150_000)
    solver.least_chance = 0
    whole, sliced, other = solver.begin(job), solver.begin(job), solver.begin(Job(noise(1), 150_000))
    whole.advance(60_000)
    for work in (1, 999, 20_000, 0, 39_000):
        sliced.advance(work)
        other.advance(work)
        sliced.solution()
    assert not sliced.is_finished and 60_000 < sliced.progress().work < 100_000
    assert sliced.progress() == whole.progress() and state(sliced.solution()) == state(whole.solution())
    sliced.advance(job.work)
    assert sliced.is_finished and state(sliced.solution()) == state(solver.solve(job))
    whole.close(), other.close()


def test_closing_ends_the_search_and_keeps_what_it_found():
    before = set(threading.enumerate())
    unused, effort = MIND.begin(Job(noise(0), 10**9)), MIND.begin(Job(noise(0), 10**9))
    threads = set(threading.enumerate()) - before
    effort.advance(50_000)
    progress = effort.progress()
    unused.close(), effort.close()
    effort.advance(50_000)
    for thread in threads:
        thread.join(30)
    assert len(threads) == 2 and not any(thread.is_alive() for thread in threads)
    assert effort.is_finished and effort.progress() == progress and progress.nearest_miss < 1


def test_a_search_that_fails_raises_in_the_caller():
    def broken(problem):
        raise KeyError("broken")

    effort = Mind(replace(MIND.searches, main=broken), MIND.trust).begin(Job(noise(0), 10**6))
    with pytest.raises(KeyError, match="broken"):
        effort.advance(10**6)
    assert effort.is_finished


@pytest.mark.parametrize("name", ["cells", "composer", "objects", "patterns"])
def test_a_search_that_was_dropped_for_its_memory_goes_on_as_if_it_had_paused(name, monkeypatch):
    monkeypatch.setattr("agents.minds.base.paused._LEAST_WORK", 0)
    states, grids = {}, {}
    for limit in (math.inf, 0):
        monkeypatch.setattr("agents.minds.base.paused.MOST_RESIDENT_BYTES", limit)
        mind, states[limit] = solver_for(load_upbringing(name)), []
        efforts = [mind.begin(Job(noise(seed), 10**6)) for seed in range(2)]
        for work, effort in product((20_000, 20_000, 40_000), efforts):
            effort.advance(work)
            states[limit] += [(state(each.solution()), each.progress()) for each in efforts]
        for effort in efforts:
            effort.close()
        grids[limit] = mind.grids
    assert states[0] == states[math.inf]
    assert grids[0] > grids[math.inf]
