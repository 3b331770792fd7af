"""Trials: two fits of one episode, with the hyperparameters moved in a random direction and in its opposite.

Both are scored on the unseen pairs. The difference says which way to move, as in evolution strategies (Salimans
and others, 2017). The first fit also records its choices of tests, and what it made use of.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from agents.core.adapted_model import AdaptedModel
from agents.core.channels import MAX_LAYERS, channel_table
from agents.core.hyperparameters import Hyperparameters
from agents.core.inputs import FIXED_OUTPUTS, Question
from agents.core.meta_weights import MetaWeights
from agents.core.raising.choices import Recorder
from agents.core.raising.episodes import Rule, episode, unseen
from agents.core.test_time_training import Scheduler, first_steps
from agents.core.upbringing import Methods
from agents.learning.mlp import Matrix, Weights
from dsl.grid import COLOURS
from dsl.language.evaluation import Meter

# The numbers below were set by hand, and no measurement of any one of them is on record.

# How far a trial moves each logarithm. Further gives a clearer difference, and a blunter optimum.
SPREAD = np.array([1.5 if name == "epsilon" else 0.6 for name in Hyperparameters._fields], np.float32)
# The chance that an episode is in all turns, which takes about twice as long.
_TURNED_SHARE = 0.4
# The score that twice the work must gain, with the work that any fit takes besides. The solver gains about as much
# from twice the budget.
_DOUBLING_PRICE = 0.03
_OTHER_WORK = 30_000


@dataclass(frozen=True)
class Trials:
    rules: Sequence[Rule]
    seed: int

    def trial(self, order: tuple[MetaWeights, int, int]) -> Weights:
        """From the weights, the trial's number and its rule's. It is empty if the core has no canvas.

        `way` is the first fit's direction, `scores` and `costs` are the two fits', and `turned` is 0 or 1.
        """
        meta_weights, number, rule = order
        rng = np.random.default_rng([self.seed, 1, number])
        if not (data := episode(self.rules[rule], rng, meta_weights, rng.random() < _TURNED_SHARE)):
            return {}
        way, meters = random_way(rng), (Meter(), Meter())
        ahead, behind = (replace(meta_weights, log_scales=meta_weights.log_scales + way * side) for side in (1, -1))
        recorder = Recorder(ahead, data, np.random.default_rng([self.seed, 2, number]), meters[0], facts=True)
        other = AdaptedModel(behind, data, np.random.default_rng([self.seed, 2, number]), meters[1], facts=True)
        scores = [score(fitted(ahead, recorder)), score(fitted(behind, other))]
        work = np.array([meters[0].count.work - recorder.recording_work, meters[1].count.work])
        return {
            "way": way,
            "scores": np.array(scores, np.float32),
            "costs": (_DOUBLING_PRICE * np.log2(work + _OTHER_WORK)).astype(np.float32),
            "turned": np.array([data.is_turned], np.int32),
            # A turned episode skips facts, which would then seem to be of no use.
            "uses": _uses(recorder) * np.float32(scores[0] * (not data.is_turned)),
            **recorder.choices(),
        }


def random_way(rng: Generator) -> Matrix:
    return SPREAD * rng.choice(np.array([-1, 1], np.float32), len(SPREAD))


def fitted(meta_weights: MetaWeights, model: AdaptedModel) -> AdaptedModel:
    """As an arm's first fit is."""
    shown = list(range(model.data.demonstrations))
    Scheduler(meta_weights, Methods()).fit(model, shown, shown[-1], first_steps(model.data.is_turned))
    return model


def score(model: AdaptedModel) -> float:
    """From 0 to 1, on the unseen pairs: half for drawing them right, and half for a low loss, which is smoother."""
    marks = (model.evaluate(example) for example in unseen(model.data))
    return float(np.mean([(is_right + 1 / (1 + loss)) / 2 for loss, is_right in marks]))


def _uses(model: AdaptedModel) -> Matrix:
    """For each channel, the root of its share in the model's tests, and in where its changed cells point."""
    data, table = model.data, channel_table()
    shares, tested = np.zeros(len(table.channels), np.float32), model.features.channels
    squares = np.square(model.strengths()[tested >= 0])
    np.add.at(shares, data.channels[tested[tested >= 0]], squares / (squares.sum() + 1e-9))
    variant = data.examples[-1][0]
    logits, sources = model.forward(variant, Question.OUTPUT, None)
    odds = np.exp(logits - logits.max(axis=1, keepdims=True)) * (sources < COLOURS)
    wanted, changed = data.wanted[variant.cells], (data.wanted != data.own)[variant.cells]
    pointed = (odds * (sources == wanted[:, None]) / (odds.sum(axis=1, keepdims=True) + 1e-30))[changed]
    channels = np.array([*[0] * MAX_LAYERS, *(table.first_channel[fact] for fact in table.source_of)])
    np.add.at(shares, channels[data.source_numbers], pointed[:, FIXED_OUTPUTS:].sum(axis=0) / max(1, changed.sum()))
    return np.sqrt(shares)
