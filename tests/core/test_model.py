import numpy as np
import pytest

from agents.core.augmented import lay_out
from agents.core.canvases import find_canvases
from agents.core.feature_selection import SLOTS, SelectedFeatures
from agents.core.inputs import FIXED_INPUTS, FIXED_OUTPUTS
from agents.core.meta_weights import MetaWeights
from agents.core.mixing import ROUTES, links_of, mix
from agents.core.model import ForwardPass, fresh_network
from agents.core.objectives import Sampler
from agents.core.optimizer import FusedAdam
from agents.learning.mlp import count_parameters
from dsl.inputs import InputError
from dsl.language.evaluation import Meter
from dsl.language.values import DIRECTIONS, STRAIGHT
from tests.support import flip_task, grid

pytestmark = pytest.mark.usefixtures("kernels")


def test_each_route_carries_what_a_plain_reference_does():
    picture, message = grid("1102;0100;3304"), 2
    patches, figures = grid("1123;4122;5526"), grid("1102;0100;1103")
    state = np.random.default_rng(0).normal(size=(*picture.shape, 5)).astype(np.float32)
    received, winners = np.empty((12, 5 + ROUTES * message), np.float32), np.empty((12, 7 * message), np.int32)
    mix(state.reshape(12, 5), links_of(picture), received, winners)
    sent = {place: state[place][:message] for place in np.ndindex(picture.shape)}
    zeros = np.zeros(message)
    for row, (y, x) in zip(received, sent, strict=True):
        near = [sent.get((y + dy, x + dx), zeros) for dy, dx in DIRECTIONS]
        rays = [[sent.get((y + far * dy, x + far * dx), zeros) for far in (1, 2, 3)] for dy, dx in STRAIGHT]
        groups = [state[labels == labels[y, x]][:, :message] for labels in (patches, figures, 0 * picture)]
        greatest = [np.max([zeros, *senders], axis=0) for senders in (*rays, *groups)]
        assert row.tolist() == np.concatenate([state[y, x], *near, *greatest]).tolist()


@pytest.mark.parametrize("name", ["draw", "predict", "model_inputs", "verify", "choose"])
def test_gradients_match_finite_differences(name):
    rng, prices = np.random.default_rng(4), MetaWeights.neutral(8, 3).prices
    data = lay_out(next(find_canvases(flip_task(0).puzzle, Meter(1e6))), [0, 5], prices, Meter())
    features = SelectedFeatures(data, prices[data.channels], {})
    features.values[:] = rng.random(features.values.shape)
    objective = getattr(Sampler(data, features, rng), name)(data.examples[0])
    weights = fresh_network(8, FIXED_INPUTS + SLOTS, FIXED_OUTPUTS + data.sources.shape[1], seed=0)
    weights["head"] += rng.normal(0, 0.5, weights["head"].shape)

    def run(changed):
        return ForwardPass(weights | changed, 3, objective.model_input.inputs, objective.model_input.links)

    grads, _ = run({}).gradients(objective.loss(run({}).logits)[1])
    assert grads.keys() == weights.keys()
    for key, grad in grads.items():
        # Near the gradient, to stand clear of rounding; but not along it, so that a missing part shows.
        nudge = grad / np.linalg.norm(grad) + rng.normal(size=grad.shape) / grad.size**0.5
        nudge = (1e-3 * nudge).astype(np.float32)
        up, down = (objective.loss(run({key: weights[key] + sign * nudge}).logits)[0] for sign in (1, -1))
        assert (up - down) / 2 == pytest.approx((grad * nudge).sum(), rel=0.03, abs=1e-7), key


def test_fused_adam_moves_each_weight_by_its_rate_against_a_steady_gradient():
    weights = {"slow": np.zeros((2, 2), np.float32), "fast": np.zeros(2, np.float32)}
    adam = FusedAdam(weights, {"fast": 3})
    for _ in range(5):
        adam.step({"slow": np.float32([[1, -9], [0, 2]]), "fast": np.float32([4, -4])}, 0.1)
    assert weights["slow"] == pytest.approx(np.array([[-0.5, 0.5], [0, -0.5]]), abs=1e-3)
    assert weights["fast"] == pytest.approx([-1.5, 1.5], abs=1e-3)


def test_the_widest_network_has_thirty_million_parameters():
    assert round(count_parameters(MetaWeights.neutral(1600, 3).as_weights()) / 1e6) == 30


def test_weights_raised_with_other_facts_are_matched_by_name():
    raised = MetaWeights.neutral(8, 2)
    raised.prices[:] = np.arange(len(raised.prices))
    weights = raised.as_weights()
    _, *kept = weights["channels"].tobytes().split(b"\n")
    names = np.frombuffer(b"\n".join([*kept, b"a fact that is gone"]), np.uint8)
    loaded = MetaWeights.of(weights | {"channels": names, "prices": np.roll(raised.prices, -1)})
    assert loaded.prices.tolist() == [MetaWeights.neutral(8, 2).prices[0], *raised.prices[1:]]
    assert loaded.steps == 2


@pytest.mark.parametrize("name", ["head", "mixer", "prices", "steps", "sources"])
def test_weights_with_a_part_missing_or_cut_short_are_refused(name):
    weights = MetaWeights.neutral(8, 2).as_weights()
    for damaged in (weights | {name: weights[name][:0]}, {key: weights[key] for key in weights.keys() - {name}}):
        with pytest.raises(InputError, match="shapes"):
            MetaWeights.of(damaged)
