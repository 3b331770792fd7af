"""Training the prior. Each round takes fresh examples from one topic, then replays some of all the examples so far.

The prior is a multi-label classifier from a sketch to a program's tokens. There are only a few hundred solved
tasks, so most of the settings here are against overfitting.
"""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from agents.learning.mlp import Adam, Matrix, Weights, cross_entropy, gradients, neutral_weights
from agents.minds.guidance.sketch import SKETCH_SIZE, sketch
from agents.minds.guidance.tokens import tokens_of
from agents.minds.training.curriculum import ArcCurriculum
from agents.minds.training.examples import CHANGES, Topic, varied
from agents.solver import ShowProgress
from dsl.programs.parsing import parse_program

# The numbers below were set by hand, and no measurement of any one of them is on record.

# More steps for each fresh example fit the examples better, at the risk of overfitting.
_EXAMPLES_A_ROUND = 32
_STEPS_A_ROUND = 6
_BATCH = 64
# Adam's learning rate and weight decay.
_RATE = 0.004
_DECAY = 0.3
# The deviation of the noise on a sketch. More resists memorizing, and hides real differences.
_INPUT_NOISE = 0.15
# Progress is measured against the weights of between one and two times this many rounds ago. A longer lag is
# steadier, and later.
_LAG = 8
# The weight of a topic's earlier progress beside its latest.
_MEMORY = 0.5
# The share of a curious learner's rounds that ignore progress, so that no topic is dropped for good.
_UNIFORM_SHARE = 0.2


class TopicSampler:
    """Chooses topics by their learning progress: how far the loss on fresh examples has lately fallen."""

    def __init__(self, shares: Sequence[float]) -> None:
        self._shares = np.divide(shares, sum(shares))
        self._progress = np.full(len(shares), np.nan)

    def probs(self) -> Matrix:
        best = np.nan_to_num(self._progress).max()
        # A topic that it has not measured is taken to be as good as the best.
        wanted = self._shares * (np.nan_to_num(self._progress, nan=best).clip(0) + 1e-9)
        return np.asarray(_UNIFORM_SHARE * self._shares + (1 - _UNIFORM_SHARE) * wanted / wanted.sum())

    def replay_probs(self, topics: NDArray[np.intp]) -> Matrix:
        """Each example's chance of being replayed. Topics keep their shares here, or the prior would skew."""
        probs = self._shares[topics] / np.bincount(topics)[topics]
        return np.asarray(probs / probs.sum())

    def note(self, topic: int, loss_before: float, loss_now: float) -> None:
        known, seen = self._progress[topic], loss_before - loss_now
        self._progress[topic] = seen if np.isnan(known) else _MEMORY * known + (1 - _MEMORY) * seen


def token_list(topics: Mapping[str, Topic]) -> list[str]:
    programs = [parse_program(text) for change in CHANGES for text in change]
    programs += [program for topic in topics.values() for program in topic.programs]
    return sorted(frozenset().union(*map(tokens_of, programs)))


def fit_prior(
    topics: Mapping[str, Topic],
    tokens: Sequence[str],
    curriculum: ArcCurriculum,
    start: Weights,
    show_progress: ShowProgress,
) -> Weights:
    """From `start`, which it changes; or from neutral weights, if that is empty."""
    rng, names, rounds = np.random.default_rng(curriculum.seed), list(topics), curriculum.rounds
    weights = start or neutral_weights((SKETCH_SIZE, curriculum.width, len(tokens)), curriculum.seed)
    adam = Adam(weights, _RATE, _DECAY)
    sampler = TopicSampler([curriculum.topics.shares()[name] for name in names])
    sketches = np.zeros((rounds * _EXAMPLES_A_ROUND, SKETCH_SIZE), np.float32)
    labels, places = np.zeros((len(sketches), len(tokens)), np.bool_), {token: n for n, token in enumerate(tokens)}
    topic_of, earlier = np.zeros(len(sketches), np.intp), list[Weights]()
    for done in range(rounds):
        topic = int(rng.choice(len(names), p=sampler.probs()))
        fresh = slice(done * _EXAMPLES_A_ROUND, (done + 1) * _EXAMPLES_A_ROUND)
        topic_of[fresh] = topic
        for row in range(fresh.start, fresh.stop):
            example = varied(topics[names[topic]].draw(rng), rng, curriculum.changed_problems)
            sketches[row] = sketch(*zip(*example.pairs, strict=True))
            labels[row, [places[token] for token in tokens_of(example.program) if token in places]] = True
        if curriculum.curious and len(earlier) > 1:
            unseen = sketches[fresh], labels[fresh].astype(np.float32)
            sampler.note(topic, cross_entropy(earlier[0], *unseen), cross_entropy(weights, *unseen))
        if curriculum.curious and done % _LAG == 0:
            earlier = [*earlier[-1:], {name: matrix.copy() for name, matrix in weights.items()}]
        probs = sampler.replay_probs(topic_of[: fresh.stop]) if curriculum.curious else None
        for _ in range(_STEPS_A_ROUND):
            rows = rng.choice(fresh.stop, _BATCH, p=probs)
            targets = labels[rng.permutation(rows) if curriculum.shuffled else rows].astype(np.float32)
            adam.step(gradients(weights, with_noise(sketches[rows], rng), targets), lr_scale=1 - done / rounds)
        show_progress("practising", done + 1, rounds)
    return weights


def with_noise(sketches: Matrix, rng: Generator) -> Matrix:
    """There are few real tasks, and a sharp sketch would let a network learn them by heart."""
    return sketches + _INPUT_NOISE * rng.standard_normal(sketches.shape, np.float32)
