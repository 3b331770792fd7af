import numpy as np
import pytest

from agents.core.augmented import lay_out
from agents.core.canvases import stages
from agents.core.feature_selection import SLOTS, Features
from agents.core.inputs import FIXED_INPUTS, FIXED_OUTPUTS
from agents.core.meta_weights import Endowment
from agents.core.mixing import VOICES, links_of, mix
from agents.core.model import Pass, fresh_network
from agents.core.objectives import Setter
from agents.core.optimizer import FusedAdam
from agents.learning.mlp import count_parameters
from dsl.inputs import InputError
from dsl.language.evaluation import Meter
from dsl.language.values import DIRECTIONS, STRAIGHT
from tests.support import flip_task, grid

pytestmark = pytest.mark.usefixtures("kernels")


def test_each_voice_says_what_a_plain_reference_does():
    picture, message = grid("1102;0100;3304"), 2
    patches, figures = grid("1123;4122;5526"), grid("1102;0100;1103")
    state = np.random.default_rng(0).normal(size=(*picture.shape, 5)).astype(np.float32)
    heard, speakers = np.empty((12, 5 + VOICES * message), np.float32), np.empty((12, 7 * message), np.int32)
    mix(state.reshape(12, 5), links_of(picture), heard, speakers)
    said = {place: state[place][:message] for place in np.ndindex(picture.shape)}
    silence = np.zeros(message)
    for row, (y, x) in zip(heard, said, strict=True):
        near = [said.get((y + dy, x + dx), silence) for dy, dx in DIRECTIONS]
        rays = [[said.get((y + far * dy, x + far * dx), silence) for far in (1, 2, 3)] for dy, dx in STRAIGHT]
        groups = [state[labels == labels[y, x]][:, :message] for labels in (patches, figures, 0 * picture)]
        loudest = [np.max([silence, *voices], axis=0) for voices in (*rays, *groups)]
        assert row.tolist() == np.concatenate([state[y, x], *near, *loudest]).tolist()


@pytest.mark.parametrize("name", ["draw", "predict", "model_inputs", "verify", "choose"])
def test_gradients_match_finite_differences(name):
    rng, prices = np.random.default_rng(4), Endowment.neutral(8, 3).prices
    sheets = lay_out(next(stages(flip_task(0).puzzle, Meter(1e6))), [0, 5], prices, Meter())
    features = Features(sheets.codes, prices[sheets.channels])
    features.values[:] = rng.random(features.values.shape)
    exercise = getattr(Setter(sheets, features, rng), name)(sheets.examples[0])
    weights = fresh_network(8, FIXED_INPUTS + SLOTS, FIXED_OUTPUTS + sheets.sources.shape[1], seed=0)
    weights["head"] += rng.normal(0, 0.5, weights["head"].shape)

    def run(changed):
        return Pass(weights | changed, 3, exercise.page.inputs, exercise.page.links)

    slopes, _ = run({}).gradients(exercise.loss(run({}).logits)[1])
    assert slopes.keys() == weights.keys()
    for key, slope in slopes.items():
        # Near the slope, to stand clear of rounding; but not along it, so that a missing part shows.
        nudge = slope / np.linalg.norm(slope) + rng.normal(size=slope.shape) / slope.size**0.5
        nudge = (1e-3 * nudge).astype(np.float32)
        up, down = (exercise.loss(run({key: weights[key] + sign * nudge}).logits)[0] for sign in (1, -1))
        assert (up - down) / 2 == pytest.approx((slope * nudge).sum(), rel=0.03, abs=1e-7), key


def test_fused_adam_moves_each_weight_by_its_rate_against_a_steady_slope():
    weights = {"slow": np.zeros((2, 2), np.float32), "fast": np.zeros(2, np.float32)}
    adam = FusedAdam(weights, {"fast": 3})
    for _ in range(5):
        adam.step({"slow": np.float32([[1, -9], [0, 2]]), "fast": np.float32([4, -4])}, 0.1)
    assert weights["slow"] == pytest.approx(np.array([[-0.5, 0.5], [0, -0.5]]), abs=1e-3)
    assert weights["fast"] == pytest.approx([-1.5, 1.5], abs=1e-3)


def test_the_widest_network_has_thirty_million_parameters():
    assert round(count_parameters(Endowment.neutral(1600, 3).as_weights()) / 1e6) == 30


def test_weights_raised_with_other_facts_are_matched_by_name():
    raised = Endowment.neutral(8, 2)
    raised.prices[:] = np.arange(len(raised.prices))
    weights = raised.as_weights()
    _, *kept = weights["channels"].tobytes().split(b"\n")
    names = np.frombuffer(b"\n".join([*kept, b"a fact that is gone"]), np.uint8)
    loaded = Endowment.of(weights | {"channels": names, "prices": np.roll(raised.prices, -1)})
    assert loaded.prices.tolist() == [Endowment.neutral(8, 2).prices[0], *raised.prices[1:]]
    assert loaded.steps == 2


@pytest.mark.parametrize("name", ["head", "mixer", "prices", "steps", "sources"])
def test_weights_with_a_part_missing_or_cut_short_are_refused(name):
    weights = Endowment.neutral(8, 2).as_weights()
    for damaged in (weights | {name: weights[name][:0]}, {key: weights[key] for key in weights.keys() - {name}}):
        with pytest.raises(InputError, match="shapes"):
            Endowment.of(damaged)
