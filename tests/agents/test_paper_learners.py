import numpy as np
import pytest

from agents.bidding import Bidder
from agents.cache import cached_weights
from agents.network import gradients, initial_weights, logits
from agents.paper.features import features
from agents.paper.learner import PaperLearner
from agents.paper.prior import INITIAL_SEED, WIDTHS
from agents.solver import Job
from agents.upbringings import PAPER_UPBRINGINGS
from chain.rules import RULES
from dsl.grid import same
from dsl.paper.synthetic import synthetic_tasks
from dsl.task import Puzzle
from tests.support import grid

TASKS = synthetic_tasks(100, seed=7)


def raised(name):
    return PAPER_UPBRINGINGS[name].raise_mind(lambda *_: None)


def solved(learner, family):
    tasks = [task for task in TASKS if task.id.startswith(family)]
    found = [learner.solve(Job(task.puzzle, 0)).candidates[0] for task in tasks]
    return sum(bool(each) and same(each[0].grid, task.answers[0]) for each, task in zip(found, tasks, strict=True))


def test_the_prior_has_the_papers_size_and_sees_no_residuals():
    assert raised("noisy").parameters == 326_800
    described = features(grid("120;000"), grid("1;3"))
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
        PaperLearner(initial_weights(WIDTHS, INITIAL_SEED), 1), "cross"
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
    learner, flipped = PaperLearner(weights, 1, curiosity=1.5), grid("321;654")

    def leaders(before, held_out=False):
        job = Job(Puzzle(((before, before),), ()), 0, held_out)
        return [operation.name for operation in learner.ranked_operations(job)[:2]]

    assert leaders(grid("123;456"), held_out=True) == leaders(flipped, held_out=True) == ["rot90", "rot180"]
    leaders(grid("123;456"))
    # A mirror image's other turns are the original's flips and transpose, which have now been seen.
    assert leaders(flipped) == ["rot90", "cycle_fg"]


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
