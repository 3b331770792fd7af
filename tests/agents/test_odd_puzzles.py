"""Every search of every mind, on puzzles that are valid but odd.

Noise alone gets past few searches' first checks. So each puzzle is a study task with one or two things made odd,
and is then seen through a view. `python -m tests.agents.test_odd_puzzles PUZZLES WORK` is a longer run.
"""

import sys
from contextlib import suppress
from functools import cache
from itertools import islice

import numpy as np
import pytest

from agents.minds.cells import search as cells
from agents.minds.composer import search as composer
from agents.minds.objects import search as objects
from agents.minds.patterns import search as patterns
from agents.minds.search.problem import Problem
from agents.minds.search.views import further_views, main_views
from dsl.kernels import prepare_all
from dsl.language.evaluation import Batch, Meter, OutOfWorkError
from dsl.named_sets import learnable_tasks
from dsl.programs.parsing import parse_program
from dsl.programs.running import run_on_all

pytestmark = pytest.mark.usefixtures("kernels")

SEARCHES = dict.fromkeys(
    search
    for each in (mind.MIND.searches for mind in (cells, composer, objects, patterns))
    for search in (*each.direct, each.main, *each.finishers, *each.late, *each.borrowed)
)
study_tasks = cache(learnable_tasks)


def odd_grid(rng, shape=None):
    """Blank, full, speckled or noisy."""
    shape = shape or rng.choice([1, 1, 2, 3, 7, 30], 2)
    colours = rng.integers(1, rng.choice([2, 4, 10]), shape, np.uint8)
    return colours * (rng.random(shape) < rng.choice([0, 0, 0.03, 0.4, 1]))


def widest(grid):
    return np.tile(grid, (30, 30))[:30, :30]


def each_grid(change):
    return lambda rng, pairs, tests: ([tuple(map(change, pair)) for pair in pairs], list(map(change, tests)))


def one_more(pair):
    return lambda rng, pairs, tests: ([pair(rng, *pairs[0]), *pairs][:: rng.choice([1, -1])], tests)


ODDITIES = {
    "one demonstration": lambda rng, pairs, tests: (pairs[:1], tests),
    "ten demonstrations": lambda rng, pairs, tests: ((pairs * 10)[:10], tests),
    "a strange test": lambda rng, pairs, tests: (pairs, [odd_grid(rng)]),
    "several tests": lambda rng, pairs, tests: (pairs, [*tests, odd_grid(rng), widest(pairs[0][1])]),
    "a test of one cell": lambda rng, pairs, tests: (pairs, [odd_grid(rng, (1, 1))]),
    "a blank test": lambda rng, pairs, tests: (pairs, [pairs[0][0] * 0]),
    # The view of each object's box has none, where the test input has no objects.
    "no test": lambda rng, pairs, tests: (pairs, []),
    "no change": lambda rng, pairs, tests: ([(before, before) for before, _ in pairs], tests),
    "backwards": lambda rng, pairs, tests: ([pair[::-1] for pair in pairs], tests),
    "strange inputs": lambda rng, pairs, tests: ([(odd_grid(rng, a.shape), b) for a, b in pairs], tests),
    "strange outputs": lambda rng, pairs, tests: ([(a, odd_grid(rng, b.shape)) for a, b in pairs], tests),
    "a pair that stays": one_more(lambda rng, before, after: (before, before)),
    "a blank pair": one_more(lambda rng, before, after: (before * 0, after * 0)),
    "a strange pair": one_more(lambda rng, before, after: (odd_grid(rng), odd_grid(rng))),
    "a strange pair that stays": one_more(lambda rng, before, after: (odd_grid(rng),) * 2),
    "one cell": each_grid(lambda grid: grid.max(keepdims=True)),
    "one row": each_grid(lambda grid: grid.max(axis=0, keepdims=True)),
    "the largest size": each_grid(widest),
    "no black": each_grid(lambda grid: grid % 9 + 1),
}


def odd_problem(seed):
    rng, tasks, names = np.random.default_rng(seed), study_tasks(), list(ODDITIES)
    puzzle = tasks[rng.integers(len(tasks))].puzzle
    pairs, tests = list(zip(puzzle.inputs, puzzle.outputs, strict=False)), list(puzzle.test_inputs)
    for name in (names[seed % len(names)], *rng.choice(names, rng.integers(2))):
        pairs, tests = ODDITIES[name](rng, pairs, tests)
    problem = Problem([*(before for before, _ in pairs), *tests], [after for _, after in pairs], Meter())
    for _ in range(rng.integers(3)):
        views = main_views(problem)
        views += further_views(views[0])
        problem = views[rng.integers(len(views))].problem
    return problem


def run(search, problem, work):
    """Its first programs must parse and run, and it must leave the grids as they were and never divide by zero."""
    grids = (*problem.inputs, *problem.outputs)
    before = [grid.tobytes() for grid in grids]
    with suppress(OutOfWorkError), np.errstate(divide="raise", invalid="raise"):
        for finding in islice(search(Problem(problem.inputs, problem.outputs, Meter(work))), 20):
            assert np.isfinite(finding.cost)
            run_on_all(parse_program(str(finding.program)), Batch(problem.inputs))
    assert before == [grid.tobytes() for grid in grids]


@pytest.mark.parametrize("seed", range(len(ODDITIES)), ids=ODDITIES)
def test_no_search_fails(seed, monkeypatch):
    # This search would otherwise wait for more work.
    monkeypatch.setattr("agents.minds.parts.search._LEAST_WORK", 0)
    problem = odd_problem(seed)
    for search in SEARCHES:
        run(search, problem, 20_000)


def test_objects_are_searched_to_the_end_where_no_cell_changes():
    grids = [np.diag(np.arange(size, dtype=np.uint8) % 3) for size in (4, 5, 6)]
    for search in (objects.MIND.searches.main, *objects.MIND.searches.direct):
        run(search, Problem(grids, grids[:2], Meter()), 300_000)


@pytest.mark.parametrize(("allowed", "given"), [(np.inf, 500), (4_000, 500), (600, 300)])
def test_a_block_gets_its_share_of_the_work_up_to_the_most(allowed, given):
    problem = Problem([np.zeros((1, 1), np.uint8)], [], Meter(allowed))
    with problem.using(0.5, at_most=500):
        left = problem.meter.left
    assert left == pytest.approx(given)


if __name__ == "__main__":
    prepare_all()
    for seed in range(int(sys.argv[1])):
        print(f"puzzle {seed}", end="\r", flush=True)
        problem = odd_problem(seed)
        for search in SEARCHES:
            run(search, problem, int(sys.argv[2]))
    print(f"{len(SEARCHES)} searches of {sys.argv[1]} puzzles, no fault")
