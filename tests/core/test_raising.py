from dataclasses import replace

import numpy as np
import pytest

from agents.core import chooser, reader
from agents.core.meta_weights import RATES, MetaWeights
from agents.core.raising import choices, sources
from agents.core.raising.episodes import SHOWN, Episode, fitted, is_kept_out, marks, pair_files, unseen
from agents.core.raising.rates import with_rates
from agents.core.raising.start import with_network
from agents.learning.mlp import initial_weights, logits
from dsl.inputs import InputError
from dsl.named_sets import NOT_TO_LEARN, learnable_tasks
from tests.core.test_solver import dots, shadowed
from tests.support import write_json

pytestmark = pytest.mark.usefixtures("kernels")


@pytest.fixture(scope="module")
def episode(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pairs")
    pairs = [{"input": dots(seed).tolist(), "output": shadowed(dots(seed)).tolist()} for seed in range(9)]
    return Episode(write_json(folder / "shadows.json", pairs), 0, folder / "cache")


def with_every_part():
    return replace(
        MetaWeights.neutral(16, 3),
        chooser=initial_weights((chooser.STATISTICS, 4, 1), 0),
        reader=initial_weights((reader.STATISTICS, 4, 1), 0),
        log_rates=np.full(len(RATES), 0.1, np.float32),
    )


def trained(meta_weights, data):
    return fitted(meta_weights, data, np.random.default_rng(0)).weights["senses"]


def test_the_split_is_by_task_and_takes_only_tasks_that_may_be_learned(tmp_path):
    ids = [task.id for task in learnable_tasks()[:12]]
    for name in (*ids, *NOT_TO_LEARN, "unknown"):
        (tmp_path / f"{name}.json").touch()
    raised_on, kept_out = ([path.stem for path in pair_files(tmp_path, side)] for side in (False, True))
    assert sorted(raised_on + kept_out) == ids
    assert {is_kept_out(name) for name in kept_out} == {True}


def test_an_episode_is_laid_out_once_and_a_fit_draws_its_unseen_pairs(episode):
    data = episode.data()
    assert (data.demonstrations, len(unseen(data))) == (SHOWN, 4)
    assert np.array_equal(replace(episode, file=episode.file.with_suffix(".gone")).data().codes, data.codes)
    assert marks(fitted(MetaWeights.neutral(16, 3), data, episode.rng()))[0] == 1


def test_no_part_reads_the_unseen_outputs(episode):
    data = episode.data()
    wanted = data.wanted.copy()
    wanted[np.concatenate(data.cells_of(unseen(data)))] = 9
    assert np.array_equal(
        trained(with_every_part(), data), trained(with_every_part(), replace(data, wanted=wanted))
    )


@pytest.mark.parametrize("part", ["chooser", "reader", "log_rates"])
def test_each_part_is_stored_changes_a_fit_and_is_refused_in_another_shape(episode, part):
    neutral, data = MetaWeights.neutral(16, 3), episode.data()
    with_part = replace(neutral, **{part: getattr(with_every_part(), part)})
    stored = with_part.as_weights()
    assert np.array_equal(trained(MetaWeights.of(stored), data), trained(with_part, data))
    assert not np.array_equal(trained(neutral, data), trained(with_part, data))
    name = next(name for name in stored if name.startswith(part))
    with pytest.raises(InputError, match=part.removeprefix("log_")):
        MetaWeights.of(stored | {name: stored[name][1:]})


def test_the_chooser_learns_the_statistic_that_marks_worth(episode, monkeypatch):
    monkeypatch.setattr(choices, "_STEPS", 40)
    neutral = MetaWeights.neutral(16, 3)
    record = choices.recorded_choices(neutral, episode.data(), episode.rng())
    assert 0.1 < record["worth"].max() <= 1
    marked = np.random.default_rng(0).random(record["worth"].shape) < 0.2
    record["statistics"][..., 0], record["worth"] = 3 * marked, marked.astype(np.float32)
    scores = logits(choices.with_chooser(neutral, [record], 0).chooser, record["statistics"])[..., 0]
    assert scores[marked].mean() > scores[~marked].mean() + 0.5


def test_the_reader_learns_to_favour_the_colour_that_is_drawn(episode, monkeypatch):
    monkeypatch.setattr(sources, "_STEPS", 100)
    data = episode.data()
    raised = sources.with_reader(MetaWeights.neutral(16, 3), [data], 0)
    [drawn] = set(data.wanted[data.wanted != data.own])
    assert logits(raised.reader, reader.statistics(data, range(SHOWN)))[:10, 0].argmax() == drawn


@pytest.mark.parametrize("stage", [with_rates, with_network])
def test_a_stage_is_repeatable_and_leaves_its_start_alone(episode, stage):
    def flat(meta_weights):
        return np.concatenate([meta_weights.log_rates, *meta_weights.network.values()], axis=None).tolist()

    start = MetaWeights.neutral(16, 3)
    assert flat(stage(start, [episode], 0)) == flat(stage(start, [episode], 0)) != flat(start)
    assert flat(start) == flat(MetaWeights.neutral(16, 3))
