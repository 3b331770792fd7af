from dataclasses import replace

import numpy as np
import pytest

from agents.core.adapted_model import AdaptedModel
from agents.core.channels import channel_table
from agents.core.chooser import STATISTICS
from agents.core.families import seldom_used
from agents.core.hyperparameters import Hyperparameters
from agents.core.meta_weights import MetaWeights
from agents.core.raising import pipeline
from agents.core.raising.choices import Recorder, with_chooser
from agents.core.raising.episodes import SHOWN, episode, unseen
from agents.core.raising.trials import Trials, fitted, random_way, score
from agents.core.raising.vote import fitted_vote, shuffled_ballots
from agents.core.upbringing import CoreCurriculum
from agents.core.vote_features import UNRAISED_VOTE
from agents.learning.mlp import initial_weights, logits
from agents.learning.training_inputs import TrainingInputs
from agents.learning.training_tasks import training_tasks
from agents.learning.weights import read_weights
from agents.registry import parse_upbringing, weights_of
from agents.solver import quietly
from dsl.inputs import InputError
from dsl.language.evaluation import Meter
from tests.core.test_solver import dots, shadowed
from tests.support import STORED, write_json

pytestmark = pytest.mark.usefixtures("kernels")

RULE = [(dots(seed), shadowed(dots(seed))) for seed in range(9)]
CHANNELS = list(channel_table().channels)
HEAD_RATE = Hyperparameters._fields.index("head_rate")


@pytest.fixture(scope="module")
def neutral():
    return MetaWeights.neutral(16, 3)


@pytest.fixture(scope="module")
def data(neutral):
    return episode(RULE, np.random.default_rng(0), neutral, turned=False)


@pytest.fixture(scope="module")
def sliding(neutral):
    """Its cells take their colours from other cells, so it has sources."""
    rule = [(before, np.roll(after, 1, axis=1)) for before, after in RULE]
    return episode(rule, np.random.default_rng(0), neutral, turned=False)


def fit(meta_weights, data, kind=AdaptedModel):
    return fitted(meta_weights, kind(meta_weights, data, np.random.default_rng(0), Meter(), facts=True))


def learned(*arguments):
    return np.concatenate(list(fit(*arguments).weights.values()), axis=None).tolist()


def test_a_fit_is_scored_on_pairs_that_neither_it_nor_its_recording_learns_from(neutral, data):
    chosen, wanted = replace(neutral, chooser=initial_weights((STATISTICS, 4, 1), 0)), data.wanted.copy()
    wanted[np.concatenate(data.cells_of(unseen(data)))] = 9
    spoiled = replace(data, wanted=wanted)
    assert (data.demonstrations, len(unseen(data))) == (SHOWN, 4)
    assert learned(chosen, data) == learned(chosen, spoiled, Recorder) != learned(neutral, data)
    assert score(fit(neutral, data)) > 0.5 > 0.1 > score(fit(neutral, spoiled))


def test_a_trial_finds_the_true_test_to_be_worth_most_and_of_most_use(neutral):
    result = Trials([RULE], 0).trial((neutral, 1, 0))
    worthiest = result["channels"].ravel()[result["worth"].argmax()]
    assert not result["turned"]
    assert [CHANNELS[each] for each in (worthiest, result["uses"].argmax())] == [
        "likeness: neighbour(input, up)"
    ] * 2


@pytest.mark.parametrize("name", Hyperparameters._fields)
def test_each_hyperparameter_changes_a_fit_of_its_own_kind(neutral, sliding, name):
    log_scales = neutral.log_scales.copy()
    log_scales[0, Hyperparameters._fields.index(name)] = 3 if name in ("price_noise", "fitted_nats") else -3
    scaled = replace(neutral, log_scales=log_scales)
    assert learned(scaled, sliding) != learned(neutral, sliding)
    assert scaled.hyperparameters(is_turned=True) == Hyperparameters()


@pytest.mark.parametrize("shuffled", [False, True])
def test_a_raising_learns_what_its_trials_reward_and_a_shuffled_twin_does_not(shuffled, tmp_path, monkeypatch):
    def trial(_, order):
        """A higher head rate is better, and so are the tests with a high first statistic."""
        rng = np.random.default_rng(order[1])
        way, rows = random_way(rng), rng.normal(size=(4, 40, STATISTICS)).astype(np.float32)
        return {
            "way": way,
            "scores": 0.5 + np.float32([0.3, -0.3]) * way[HEAD_RATE],
            "costs": np.zeros(2, np.float32),
            "turned": np.zeros(1, np.int32),
            "uses": np.eye(1, len(CHANNELS), 20, np.float32)[0],
            "statistics": rows,
            "channels": np.zeros((4, 40), np.intp),
            "gains": np.ones((4, 40), np.float32),
            "worth": np.float32(rows[..., 0] > 1),
        }

    monkeypatch.setattr(Trials, "trial", trial)
    monkeypatch.setattr(pipeline, "_ROUNDS_A_VOTE", 1000)
    curriculum, inputs = CoreCurriculum(episodes=240, shuffled=shuffled), TrainingInputs((), {}, "", None, (RULE,))
    raised = MetaWeights.of(pipeline.raise_core(curriculum, inputs, tmp_path / "round.safetensors", 1, quietly))
    low, high = logits(raised.chooser, np.float32([[-2], [2]]) * np.eye(1, STATISTICS, dtype=np.float32))[:, 0]
    assert [raised.log_scales[0, HEAD_RATE] > 1, high > low + 1, raised.uses[20] == 120] == [not shuffled] * 3
    assert not list(tmp_path.iterdir())


def test_an_interrupted_raising_repeats_no_round_that_it_finished(tmp_path, monkeypatch):
    def interrupt(_, done, total):
        if (done, total) == (16, 24):
            raise KeyboardInterrupt

    numbers = []
    monkeypatch.setattr(Trials, "trial", lambda _, order: numbers.append(order[1]) or {})
    arguments = CoreCurriculum(episodes=24), TrainingInputs((), {}, "", None, (RULE,)), tmp_path / "round.x", 1
    with pytest.raises(KeyboardInterrupt):
        pipeline.raise_core(*arguments, interrupt)
    assert len(numbers) == 8
    pipeline.raise_core(*arguments, quietly)
    assert len(numbers) == len(set(numbers)) == 12


def test_the_price_of_a_channel_that_is_often_worth_taking_falls_and_so_do_those_of_its_family(neutral):
    above, below, other = (
        CHANNELS.index(f"likeness: {fact}")
        for fact in ("neighbour(input, up)", "neighbour(input, down)", "last(look(input, left))")
    )
    record = {
        "statistics": np.zeros((200, 2, STATISTICS), np.float32),
        "channels": np.tile([above, other], (200, 1)),
        "gains": np.ones((200, 2), np.float32),
        "worth": np.tile(np.float32([1, 0]), (200, 1)),
    }
    change = with_chooser(neutral, [record], 0).prices - neutral.prices
    assert change[above] == change[below] < 0 < change[other]


def test_turned_fits_skip_the_families_of_facts_that_were_not_used(neutral):
    uses = np.zeros_like(neutral.uses)
    assert not seldom_used(uses).any()
    uses[CHANNELS.index("likeness: neighbour(input, up)")] = 1000
    turned, upright = (
        episode(RULE, np.random.default_rng(0), replace(neutral, uses=uses), each) for each in (1, 0)
    )
    assert {CHANNELS[each].partition(" ")[2] for each in turned.channels} == {
        f"neighbour(input, {side})" for side in ("up", "down", "left", "right")
    }
    assert len(upright.channels) > 100


def test_the_fitted_vote_gives_the_rates_at_which_predictions_were_right():
    def ballot(number):
        features = UNRAISED_VOTE._make([0] * len(UNRAISED_VOTE))._replace(base=1, holdout_correct=number % 2)
        is_right = number // 2 % 10 < (8 if number % 2 else 1)
        return {"features": np.float32([features]), "right": np.float32([is_right]), "fits": np.float32([1])}

    def chances(ballots):
        vote = fitted_vote(UNRAISED_VOTE, ballots)
        return 1 / (1 + np.exp([-vote.base, -vote.base - vote.holdout_correct]))

    ballots = list(map(ballot, range(400)))
    assert chances(ballots) == pytest.approx([0.1, 0.8], abs=0.05)
    assert chances(shuffled_ballots(ballots, np.random.default_rng(0))) == pytest.approx([0.45, 0.45], abs=0.08)


def test_a_list_is_one_rule_with_all_its_pairs(tmp_path):
    write_json(tmp_path / "shadows.json", [{"input": a.tolist(), "output": b.tolist()} for a, b in RULE])
    assert list(map(len, training_tasks(str(tmp_path), 1, 0).rules)) == [len(RULE)]


def test_no_episodes_give_the_untrained_twin(neutral):
    twin = weights_of(parse_upbringing({"like": "core", "curriculum": {"episodes": 0}}))
    np.testing.assert_equal(twin, neutral.as_weights())


@pytest.mark.parametrize(
    ("keys", "is_raised"),
    [({}, False), ({"network": True}, True), ({"generated": 0}, True), ({"generated": 0, "network": False}, False)],
)
def test_the_starting_network_is_raised_only_for_a_curriculum_that_asks(keys, is_raised, monkeypatch):
    monkeypatch.setattr(Trials, "trial", lambda *_: {})
    upbringing = parse_upbringing({"like": "core", "curriculum": {"episodes": 8, "study_tasks": 2, **keys}})
    assert weights_of(upbringing)["head"].any() == is_raised


def test_the_starting_network_has_no_shuffled_twin():
    with pytest.raises(InputError, match="set network = false"):
        parse_upbringing({"like": "core", "curriculum": {"network": True, "shuffled": True}})


def test_stored_weights_of_each_version_open_whole():
    first, second = (read_weights(STORED / f"core-{version}.safetensors", "core")[0] for version in (1, 2))
    released, later = MetaWeights.of(first), MetaWeights.of(second).as_weights()
    assert np.array_equal(released.network["mixer"], first["mixer"])
    assert (released.hyperparameters(False), released.vote, released.chooser) == (
        Hyperparameters(),
        UNRAISED_VOTE,
        {},
    )
    parts = [name for name in second if "." in name]
    assert {name.partition(".")[0] for name in parts} == {"chooser", "log_scales", "vote"}
    np.testing.assert_equal([later[name] for name in parts], [second[name] for name in parts])
    assert later["uses"].sum() == pytest.approx(second["uses"].sum())


@pytest.mark.parametrize(
    ("name", "values", "cause"),
    [
        ("version", [3], "later version"),
        ("chooser.w0", [[1]], "shapes of the core's chooser"),
        ("uses", [1], "shapes of the core's uses"),
        ("log_scales.batch_cells", [0, 50], "log_scales.batch_cells must be from -3 to 3"),
        ("vote.base", [1e6], "vote.base must be from -10 to 10"),
    ],
)
def test_damaged_weights_are_refused_by_name(neutral, name, values, cause):
    with pytest.raises(InputError, match=cause):
        MetaWeights.of(neutral.as_weights() | {name: np.float32(values)})
