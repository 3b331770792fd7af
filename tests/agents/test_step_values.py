"""Learning which search suits which puzzle, with searches whose outcomes are known."""

from dataclasses import replace

import numpy as np
import pytest

from agents.learning.training_inputs import TrainingInputs
from agents.minds.base.mind import Mind
from agents.minds.cells.search import MIND
from agents.minds.guidance.networks import GuidanceNetworks
from agents.minds.search.agenda import Searches
from agents.minds.search.problem import Finding
from agents.minds.training.curriculum import ArcCurriculum, Topics
from agents.minds.training.pipeline import train_mind
from agents.solver import Job, quietly
from dsl.programs.parsing import parse_program
from dsl.task import Puzzle, Task

pytestmark = pytest.mark.usefixtures("kernels")

WORK = 20_000
RULES = {"flip(input, down)": np.flipud, "scale(input, 2)": lambda grid: grid.repeat(2, 0).repeat(2, 1)}
FLIP, SCALE = RULES


def trying(program, problem):
    problem.meter.spend(WORK)
    yield Finding(parse_program(program), 2.0)


def flips(problem):
    return trying(FLIP, problem)


def scales(problem):
    return trying(SCALE, problem)


def task(program, seed):
    grids = np.random.default_rng(seed).choice(np.array([0, 0, 0, 1, 2], np.uint8), (4, 6, 6))
    pairs = [(grid, RULES[program](grid)) for grid in grids]
    return Task(f"{seed}", Puzzle(tuple(pairs[:3]), (pairs[3][0],)), (pairs[3][1],))


HAND_SET = Mind(Searches(scales, direct=(flips,)), MIND.trust)


def raised(shuffled=False):
    tasks = tuple(task(program, seed) for seed in range(20) for program in RULES)
    curriculum = ArcCurriculum(study_work=60_000, rounds=1, topics=Topics(solved=1), shuffled=shuffled, tasks="own")
    weights = train_mind("toy", HAND_SET.study, curriculum, TrainingInputs(tasks, {}, "", ()), 1, quietly)
    return replace(HAND_SET, networks=GuidanceNetworks(weights))


def solved_in_one_step(mind):
    fresh = [task(program, seed) for seed in range(100, 110) for program in RULES]
    return sum(bool(mind.solve(Job(each.puzzle, 1.5 * WORK)).candidates[0]) for each in fresh)


def test_a_raised_mind_tries_the_suitable_search_first_and_a_shuffled_twin_does_not():
    assert solved_in_one_step(HAND_SET) == 10
    assert solved_in_one_step(raised()) == 20
    assert solved_in_one_step(raised(shuffled=True)) <= 14


def test_a_mind_without_its_prior_still_orders_its_steps():
    seen = []

    def flips(problem):
        seen.append(problem.prior.is_learned)
        return trying(FLIP, problem)

    mind = replace(raised(), searches=Searches(scales, direct=(flips,)), uses_prior=False)
    assert solved_in_one_step(mind) == 20
    assert seen and not any(seen)


def test_its_progress_tells_the_chance_of_its_step_and_of_those_that_wait():
    effort = raised().begin(Job(task(SCALE, 100).puzzle, 10 * WORK))
    effort.advance(WORK // 2)
    progress = effort.progress()
    effort.close()
    assert progress.step_chance > 0.8 and 0 < progress.waiting_chance < 0.2
    assert progress.step_work == pytest.approx(WORK, abs=100)
