import dataclasses

import numpy as np
import pytest
from msgspec.structs import replace

from agents.core.meta_weights import MetaWeights
from agents.core.solver import CoreSolver
from agents.core.test_time_training import Scheduler
from agents.core.upbringing import Methods
from agents.minds.search.judging import judging_subtask
from agents.solver import Candidate, Job, Solution
from dsl.language.evaluation import Meter
from dsl.task import Puzzle
from tests.support import grid, raised

pytestmark = pytest.mark.usefixtures("kernels")

WORK = 1_000_000


def dots(seed, background=0):
    rng = np.random.default_rng(seed)
    return np.where(rng.random((7, 8)) < 0.15, rng.integers(1, 5, (7, 8)), background).astype(np.uint8)


def shadowed(before):
    """Each dot has a grey cell under it."""
    background, after = np.bincount(before.ravel()).argmax(), before.copy()
    after[1:][(before[:-1] != background) & (before[1:] == background)] = 5
    return after


def in_both_halves(before):
    return np.where((before[:3] > 0) & (before[3:] > 0), 6, 0).astype(np.uint8)


def halves(seed):
    return np.random.default_rng(seed).integers(0, 2, (6, 4), np.uint8) * np.uint8([[2]] * 3 + [[3]] * 3)


def puzzle_of(rule, scene):
    *inputs, test = map(scene, range(4))
    return Puzzle(tuple((before, rule(before)) for before in inputs), (test,)), rule(test)


def bids(solver, puzzle, work=WORK):
    [lot] = solver.solve(Job(puzzle, work)).candidates
    return [(each.grid.tolist(), each.confidence, each.program) for each in lot]


@pytest.mark.parametrize(
    ("rule", "scene", "program"),
    [
        (shadowed, dots, "core(input)"),
        (shadowed, lambda seed: dots(seed, background=8), "swap(then(swap(input, 8, 0), core(input)), 8, 0)"),
        (in_both_halves, halves, "then(part(input, 2, 1, "),
    ],
)
def test_it_learns_a_rule_from_the_demonstrations_in_any_background_and_size(rule, scene, program):
    puzzle, answer = puzzle_of(rule, scene)
    drawn, confidence, text = bids(raised("core"), puzzle)[0]
    assert (drawn, confidence > 0.5, text[: len(program)]) == (answer.tolist(), True, program)


def test_one_puzzle_leaves_no_trace_on_the_next():
    solver, (puzzle, _) = raised("core"), puzzle_of(shadowed, dots)
    first = bids(solver, puzzle)
    bids(solver, puzzle_of(in_both_halves, halves)[0])
    assert bids(solver, puzzle) == first


def test_another_palette_gives_the_same_answer_in_that_palette():
    palette, (puzzle, _) = np.uint8([0, 7, 9, 1, 3, 2, 4, 5, 6, 8]), puzzle_of(shadowed, dots)
    other = Puzzle(
        tuple((palette[a], palette[b]) for a, b in puzzle.demonstrations), (palette[puzzle.test_inputs[0]],)
    )
    recoloured = [(palette[drawn].tolist(), confidence) for drawn, confidence, _ in bids(raised("core"), puzzle)]
    assert [bid[:2] for bid in bids(raised("core"), other)] == recoloured


@pytest.mark.parametrize("method", Methods.__struct_fields__)
def test_each_method_can_be_switched_off_and_only_training_is_needed(method):
    methods = replace(Methods(**dict.fromkeys(Methods.__struct_fields__, True)), **{method: False})
    puzzle, answer = puzzle_of(shadowed, dots)
    found = [drawn for drawn, _, _ in bids(CoreSolver(MetaWeights.neutral(16, 3), methods), puzzle)]
    assert (answer.tolist() in found) == (method != "test_time_training")


@pytest.mark.parametrize("work", [0, 20_000, 400_000])
def test_it_keeps_near_its_budget_on_the_largest_noise(work):
    grids = np.random.default_rng(0).integers(0, 10, (9, 30, 30), np.uint8)
    puzzle, meter = Puzzle(tuple(zip(grids[:4], grids[4:8], strict=True)), (grids[8],)), Meter(work)
    list(Scheduler(MetaWeights.neutral(16, 3), Methods()).fits(puzzle, meter))
    assert 0.5 * work <= meter.count.work <= 1.3 * work + 20_000


@pytest.mark.parametrize(("before", "after"), [("0", "0"), ("1", "2"), ("12", "3;4;5"), ("000", "1111111;2222222")])
def test_the_smallest_puzzles_get_legal_bids(before, after):
    found = bids(raised("core"), Puzzle(((grid(before), grid(after)),), (grid(before),)), 200_000)
    assert all(np.shape(drawn) == grid(after).shape and 0 < confidence <= 1 for drawn, confidence, _ in found)
    assert before != "1" or found[0][0] == [[2]]


@pytest.mark.parametrize("order", [1, -1])
def test_a_judgement_puts_the_right_rival_first_and_keeps_the_total_confidence(order):
    puzzle, answer = puzzle_of(shadowed, dots)
    wrong = shadowed(puzzle.test_inputs[0][::-1])[::-1]
    own = Solution(((Candidate(wrong, 0.4, "over"), Candidate(answer, 0.2, "under"))[::order],))
    subtask = judging_subtask(puzzle, own, "core", WORK)
    rivals = tuple(tuple(each.grid for each in lot) for lot in subtask.rivals.candidates)
    [judged] = subtask.finish(raised("core").solve(Job(subtask.puzzle, subtask.work, rivals=rivals))).candidates
    assert [each.program for each in judged] == ["under", "over"]
    assert sum(each.confidence for each in judged) == pytest.approx(0.6)


def test_it_reports_the_work_of_a_bid_and_of_a_judgement():
    puzzle, answer = puzzle_of(shadowed, dots)
    for rivals in ((), ((answer, answer[::-1]),)):
        assert 0 < raised("core").solve(Job(puzzle, 200_000, rivals=rivals)).work < 300_000


def test_it_stops_once_its_vote_is_sure():
    neutral, (puzzle, _) = MetaWeights.neutral(16, 3), puzzle_of(shadowed, dots)
    sure, doubtful = (
        CoreSolver(dataclasses.replace(neutral, vote=neutral.vote._replace(base=base)), Methods()).solve(
            Job(puzzle, WORK)
        )
        for base in (10, -10)
    )
    assert sure.work < doubtful.work / 3
