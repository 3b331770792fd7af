"""The agenda, with searches that only note what they were asked."""

import numpy as np
import pytest

from agents.minds.base.mind import Mind
from agents.minds.cells.search import MIND, plain_rules
from agents.minds.search.agenda import Searches
from agents.minds.search.problem import Finding
from agents.solver import Job
from dsl.programs.parsing import parse_program
from dsl.task import Puzzle

pytestmark = pytest.mark.usefixtures("kernels")

GRIDS = np.random.default_rng(0).choice(np.array([0, 0, 0, 1, 2], np.uint8), (4, 6, 6))


def puzzle(rule):
    return Puzzle(tuple((grid, rule(grid)) for grid in GRIDS[:3]), (GRIDS[3],))


def steps_taken(budget):
    taken = []

    def endless(problem):
        taken.append((len(problem.outputs), problem.guide.noise, round(problem.meter.left, -3)))
        while True:
            problem.meter.spend(500)
        yield

    spent = Mind(Searches(endless, 10_000), MIND.trust).solve(Job(puzzle(np.flipud), budget)).work
    assert spent >= budget
    return taken


def test_a_longer_search_begins_as_a_shorter_one_and_goes_on_deeper_and_under_noise():
    short, long = steps_taken(100_000), steps_taken(3_000_000)
    assert short[:-1] == long[: len(short) - 1]
    assert long[0] == (3, 0, 10_000)
    assert {(3, 0, 40_000), (3, 0, 160_000), (3, 1, 10_000), (3, 2, 10_000), (2, 0, 5_000)} <= set(long)


def test_a_search_that_does_nothing_still_ends():
    assert Mind(Searches(lambda _: iter(())), MIND.trust).solve(Job(puzzle(np.flipud), 50_000)).work >= 50_000


def test_a_step_that_puts_no_cell_right_is_gone_on_from():
    def rule(grid):
        return np.array([5, 6, 7], np.uint8)[np.rot90(grid)]

    def only_turns(problem):
        yield Finding(parse_program("rotate(input, 3)"), 2.0)
        yield Finding(parse_program("rotate(input, 1)"), 2.0)

    mind = Mind(Searches(only_turns, finishers=(plain_rules,)), MIND.trust)
    [[best, *_]] = mind.solve(Job(puzzle(rule), 100_000)).candidates
    assert np.array_equal(best.grid, rule(GRIDS[3])) and best.program.startswith("then(rotate(")
