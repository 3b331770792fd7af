"""A mind's networks: what they see, how they are trained, and what they change."""

from dataclasses import replace

import numpy as np
import pytest
from safetensors.numpy import save_file

from agents.learning.mlp import cross_entropy as loss
from agents.learning.mlp import gradients, initial_weights
from agents.learning.weights import weights_file
from agents.minds.guidance.inputs import KINDS
from agents.minds.guidance.networks import GuidanceNetworks
from agents.minds.guidance.prior import Guide
from agents.minds.guidance.sketch import SKETCH_SIZE, sketch
from agents.minds.guidance.tokens import tokens_of
from agents.minds.search.evidence import EvidenceWeights
from agents.minds.search.problem import Problem
from agents.minds.search.views import FURTHER_VIEWS
from agents.minds.synthesis.novelty import Novelty
from agents.minds.training.curriculum import ArcCurriculum, Topics
from agents.minds.training.examples import Example, varied
from agents.minds.training.fit_prior import TopicSampler
from agents.minds.training.fit_trust import fit_trust
from agents.minds.training.pipeline import fit_networks
from agents.minds.training.study import EvidenceRecord, StudyRecord
from agents.registry import load_upbringing, parse_upbringing, solver_for, weights_of
from agents.solver import Job, quietly
from dsl.generated.tasks import generated_tasks
from dsl.grid import same
from dsl.inputs import InputError
from dsl.language.evaluation import Meter
from dsl.language.values import TURNS
from dsl.ops.geometry import turn_grid
from dsl.programs.parsing import parse_program
from dsl.programs.running import run_program
from tests.support import flip_task, grid

pytestmark = pytest.mark.usefixtures("kernels")

SHORT = ArcCurriculum(topics=Topics(whole=1), rounds=12, width=32)


def test_a_sketch_is_the_same_however_the_puzzle_is_turned_coloured_or_ordered():
    rng, seen = np.random.default_rng(0), set()
    for task in generated_tasks(18, 0):
        pairs = task.puzzle.demonstrations
        plain = sketch(*zip(*pairs, strict=True))
        assert plain.shape == (SKETCH_SIZE,)
        seen.add(plain.tobytes())
        for turn in TURNS:
            table = np.array([0, *1 + rng.permutation(9)], np.uint8)
            changed = [[turn_grid(table[grid], turn) for grid in pair] for pair in pairs[::-1]]
            assert sketch(*zip(*changed, strict=True)) == pytest.approx(plain, abs=1e-5)
    assert len(seen) == 18


def test_the_networks_know_every_kind_of_view():
    assert FURTHER_VIEWS.keys() <= set(KINDS)


def test_tokens_name_operations_their_choices_and_what_feeds_what():
    program = parse_program("then(grow(input, 'sides'), fall(crop(input), down))")
    assert tokens_of(program) == {"grow", "grow:sides", "fall", "fall<crop", "fall:straight", "crop"}


def test_gradients_match_finite_differences():
    rng = np.random.default_rng(0)
    weights = {name: matrix.astype(float) for name, matrix in initial_weights((4, 5, 3), 0).items()}
    rows, targets = rng.normal(size=(6, 4)), rng.integers(0, 2, (6, 3))
    for name, grads in gradients(weights, rows, targets).items():
        nudge = 1e-6 * rng.normal(size=grads.shape)
        change = loss(weights | {name: weights[name] + nudge}, rows, targets) - loss(weights, rows, targets)
        assert change == pytest.approx((grads * nudge).sum(), rel=1e-3)


def test_a_changed_problem_is_still_solved_by_its_program():
    rng, [task] = np.random.default_rng(0), generated_tasks(1, 0, ["object"])
    example = Example(parse_program(task.program), task.puzzle.demonstrations)
    changed = [varied(example, rng, change_chance=1.0) for _ in range(60)]
    assert len({each.program for each in changed}) == 10
    for each in changed:
        assert all(same(run_program(each.program, before), after) for before, after in each.pairs)


def test_training_favours_the_program_that_made_a_fresh_task_and_shuffled_labels_do_not():
    tasks = generated_tasks(24, 99, ["whole"])

    def margin(**changes):
        """How much more surprising the other tasks' programs are than a task's own."""
        guide = Guide(GuidanceNetworks(fit_networks([], ArcCurriculum(topics=Topics(whole=1), **changes), quietly)))
        priors = [Problem(task.puzzle.inputs, task.puzzle.outputs, Meter(), guide).prior for task in tasks]
        table = np.array([[prior.surprise(parse_program(task.program)) for task in tasks] for prior in priors])
        return table.mean() - table.diagonal().mean()

    assert margin(rounds=0) == pytest.approx(0)
    assert abs(margin(rounds=25, shuffled=True)) < 0.3
    assert margin(rounds=25) > 1


def test_curiosity_turns_to_the_topic_whose_loss_is_falling_and_forgets_none():
    sampler = TopicSampler([1, 1, 2])
    assert sampler.probs() == pytest.approx([0.25, 0.25, 0.5])
    for topic, (before, now) in enumerate([(0.1, 0.1), (5.0, 4.0), (9.0, 9.5)]):
        sampler.note(topic, before, now)
    assert sampler.probs() == pytest.approx([0.05, 0.85, 0.1])
    assert sampler.replay_probs(np.array([0, 1, 1, 2])) == pytest.approx([0.25, 0.125, 0.125, 0.5])


def test_fitted_trust_gives_each_kind_of_evidence_the_chance_that_it_has():
    def lots(feature, right, wrong):
        features = (1.0, feature, *[0.0] * (len(EvidenceWeights._fields) - 2))
        return [(EvidenceRecord(features, 0, is_right, 0.0),) for is_right in [True] * right + [False] * wrong]

    base, weight, *rest = fit_trust([StudyRecord((), (*lots(0.0, 160, 40), *lots(1.0, 50, 150)))], work=1)
    assert 1 / (1 + np.exp([-base, -base - weight])) == pytest.approx([0.8, 0.25], abs=0.02)
    assert rest == [0] * (len(EvidenceWeights._fields) - 2)


def test_a_mind_passes_at_once_on_a_puzzle_that_is_not_worth_its_budget():
    task, networks = flip_task(0), GuidanceNetworks(fit_networks([], SHORT, quietly))
    mind = replace(solver_for(parse_upbringing({"mind": "composer"})), networks=networks)
    assert same(
        replace(mind, least_chance=0.4).solve(Job(task.puzzle, 50_000)).candidates[0][0].grid, task.answers[0]
    )
    meter = Meter(50_000)
    assert replace(mind, least_chance=0.6).study(task.puzzle, meter).solution().candidates == ((),)
    assert meter.count.work < 2_000


def test_a_result_is_novel_by_how_it_stands_to_the_outputs():
    before, after = grid("120;003"), grid("11;22;30")
    novelty = Novelty(Problem((before, before), (after,), Meter(1000)))
    unlike = [novelty.bits((each, before)) for each in (before, before[::-1], before.T)]
    assert unlike == [0, 0, 0]
    assert novelty.bits((after.T, before)) == 2


def with_weights(tmp_path, mind):
    return solver_for(parse_upbringing({"mind": mind, "weights": "w.safetensors"}, tmp_path))


def file_for(mind, weights):
    return weights_file(weights, parse_upbringing({"mind": mind, "curriculum": {}}))


@pytest.mark.parametrize("mind", ["composer", "paper"])
def test_weights_that_lack_a_part_or_have_another_shape_are_refused(tmp_path, mind):
    path = tmp_path / "w.safetensors"
    weights = fit_networks([], SHORT, quietly) if mind == "composer" else weights_of(load_upbringing("noisy"))
    path.write_bytes(file_for(mind, weights))
    assert with_weights(tmp_path, mind).parameters > 1000
    for part in weights:
        without = {other: matrix for other, matrix in weights.items() if other != part}
        for damaged in (without, without | {part: weights[part][: len(weights[part]) // 2]}):
            path.write_bytes(file_for(mind, damaged))
            with pytest.raises(InputError, match="do not have this mind's shapes"):
                with_weights(tmp_path, mind)


def test_other_files_are_refused_as_weights(tmp_path):
    path, numbers = tmp_path / "w.safetensors", {"w0": np.array([np.nan], np.float32)}
    for write, cause in (
        (lambda: None, "no such file"),
        (lambda: path.write_text("version https://git-lfs.github.com/spec/v1"), "not weights that society raise"),
        (lambda: save_file(numbers, path), "not weights that society raise"),
        (lambda: path.write_bytes(file_for("objects", {"w0": np.zeros(1, np.float32)})), "for the mind objects"),
        (lambda: path.write_bytes(file_for("cells", numbers)), "not finite"),
    ):
        write()
        with pytest.raises(InputError, match=f"w.safetensors: .*{cause}"):
            with_weights(tmp_path, "cells")
