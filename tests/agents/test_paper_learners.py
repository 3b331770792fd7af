import numpy as np
import pytest

from agents.learning.cache import cached_weights
from agents.learning.mlp import gradients, initial_weights, logits
from agents.paper.features import features
from agents.paper.learner import PaperLearner
from agents.paper.prior import INITIAL_SEED, WIDTHS, draw_traces
from agents.paper.upbringing import Catalogue, Mapfit, Paper, PaperCurriculum
from agents.registry import solver_for
from agents.runtime.bidding import Bidder
from agents.solver import Job
from chain.rules import RULES
from dsl.grid import same
from dsl.paper.synthetic import synthetic_tasks
from dsl.task import Puzzle
from tests.support import grid, raised

TASKS = synthetic_tasks(100, seed=7)


def solved(learner, family):
    tasks = [task for task in TASKS if task.id.startswith(family)]
    found = [learner.solve(Job(task.puzzle, 0)).candidates[0] for task in tasks]
    return sum(bool(each) and same(each[0].grid, task.answers[0]) for each, task in zip(found, tasks, strict=True))


def test_the_prior_has_the_papers_size_and_sees_no_residuals():
    assert raised("noisy").parameters == 326_800
    described = features(grid("120;000"), grid("1;3"), residuals=False)
    assert described.shape == (64,)
    assert described[32] != 0
    assert not described[33:].any()


def test_gradients_match_finite_differences():
    rng = np.random.default_rng(0)
    weights = {name: rng.normal(size=matrix.shape) for name, matrix in initial_weights((4, 6, 5, 3), 0).items()}
    rows, targets = rng.normal(size=(7, 4)), rng.integers(2, size=(7, 3))

    def loss():
        output = logits(weights, rows)
        return (np.logaddexp(0, output) - targets * output).sum() / len(rows)

    for name, slopes in gradients(weights, rows, targets).items():
        for index in np.ndindex(slopes.shape):
            before = loss()
            weights[name][index] += 1e-7
            assert (loss() - before) / 1e-7 == pytest.approx(slopes[index], abs=1e-4)


def test_training_beats_the_initial_weights():
    assert solved(raised("mixed"), "cross") > 2 * solved(
        PaperLearner(initial_weights(WIDTHS, INITIAL_SEED), Paper()), "cross"
    )


def test_each_specialist_is_best_in_its_family():
    specialists = {"geometry": raised("geo"), "colour": raised("colour"), "object": raised("object")}
    for family, specialist in specialists.items():
        others = [solved(other, family) for other in specialists.values() if other is not specialist]
        assert solved(specialist, family) > max(others)


def test_mixed_hires_the_specialist_of_its_second_operation():
    mixed = raised("mixed")
    found = [each for task in TASKS for each in mixed.solve(Job(task.puzzle, 0)).candidates[0]]
    assert {candidate.helper for candidate in found} == {"", "geo", "colour", "object"}
    assert all(c.helper in ("", "geo") for c in found if c.program.startswith(("rot", "flip", "transpose")))


def test_curiosity_favours_results_not_yet_seen_and_remembers_no_held_out_task():
    weights = {name: 0 * matrix for name, matrix in initial_weights(WIDTHS, 0).items()}
    learner, heir = (PaperLearner(weights, Paper(curiosity=1.5, beam=2)) for _ in range(2))
    first, flipped = grid("123;456"), grid("321;654")

    def solve(solver, before, **how):
        return solver.solve(Job(Puzzle(((before, before + 1),), (before,)), 0, **how))

    def reaches_cycle_fg(solver, **how):
        return bool(solve(solver, flipped, held_out=True, **how).candidates[0])

    assert not solve(learner, first, held_out=True).memo
    assert not reaches_cycle_fg(learner)
    memo = solve(learner, first).memo
    # A mirror image's other turns are the original's flips and transpose, which have now been seen.
    assert reaches_cycle_fg(learner)
    assert reaches_cycle_fg(heir, memos=(memo,))
    learner.forget()
    assert not reaches_cycle_fg(learner)


def test_prices_rise_with_wins_up_to_a_cap():
    bidder = Bidder("mixed", "local", RULES["paper"], 6600)
    assert [bidder.price_bps(reputation) for reputation in (0, 1000, 1077, 9000)] == [6600, 6600, 6676, 9200]


def test_weights_are_trained_once_and_again_if_their_file_is_damaged(tmp_path, monkeypatch):
    monkeypatch.setenv("ARC_SOCIETY_CACHE", str(tmp_path))
    trainings = []

    def train():
        trainings.append(1)
        return initial_weights((2, 2), 0)

    assert (cached_weights("x", train)["w0"] == cached_weights("x", train)["w0"]).all()
    assert len(trainings) == 1
    next(tmp_path.rglob("*.safetensors")).write_bytes(b"cut")
    cached_weights("x", train)
    assert len(trainings) == 2


def test_a_residual_is_the_share_of_cells_that_one_operation_gets_right():
    residuals = features(grid("12;34"), grid("21;43"), residuals=True)[33:49]
    assert residuals[:6].tolist() == [0.5, 0, 0.5, 1, 0, 0]


def test_shuffling_moves_each_label_to_the_next_operation():
    plain, shuffled = (
        draw_traces(np.random.default_rng(0), PaperCurriculum(rows=30, shuffled=flag)) for flag in (False, True)
    )
    assert (plain[0] == shuffled[0]).all()
    assert (plain[1][:, :-1] == shuffled[1][:, 1:]).all()


def test_a_catalogue_solves_only_its_own_family():
    subject = solver_for(Catalogue(family="colour", confidence=0.95))
    assert solved(subject, "colour") >= 18
    assert solved(subject, "geometry") == 0


def test_mapfit_bids_on_every_trap_and_is_wrong():
    mapfit, traps = solver_for(Mapfit(confidence=0.91)), [task for task in TASKS if task.family == "trap"]
    assert all(mapfit.solve(Job(task.puzzle, 0)).candidates[0] for task in traps)
    assert solved(mapfit, "trap") == 0 < solved(mapfit, "colour")
