"""Raising the starting network: in each episode a model is fitted to a task, and is then shown an unseen pair.

The raised network takes a share of what that last pair changed, as in first-order MAML (Finn, Abbeel and Levine,
2017). A channel's price falls if the models that used it got that pair right more often than others did.

It adds nothing measurable, so it runs only for a curriculum that asks for it.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
from numpy.random import Generator
from safetensors import SafetensorError
from safetensors.numpy import load, save

from agents.core.adapted_model import AdaptedModel
from agents.core.augmented import lay_out
from agents.core.meta_weights import MetaWeights
from agents.core.raising.episodes import likeliest_canvas
from agents.core.upbringing import CoreCurriculum
from agents.learning.mlp import Matrix, Weights
from agents.learning.training_tasks import pairs_of
from agents.learning.workers import workers
from agents.minds.training.examples import CHANGES
from agents.solver import ShowProgress
from dsl.generated.tasks import generated_task
from dsl.language.evaluation import Meter
from dsl.language.values import TURNS
from dsl.programs.parsing import parse_program
from dsl.programs.running import run_program
from dsl.task import Puzzle, Task
from protocols.storage import write_atomically

_FAMILIES = ("whole", "cell", "object")
# The numbers below were set by hand, and no measurement of any one of them is on record.

# Episodes that start from the same weights, and so can run at once; and the rounds that an interruption may lose.
_EPISODES_A_ROUND = 8
_ROUNDS_A_SAVE = 10
# An episode's steps before the last pair, and on it. Longer episodes are more like a real fit, and fewer.
_STEPS = 40
_LAST_STEPS = 3
# The share of a round's mean change that the weights take at first. More learns faster, and is noisier.
_META_RATE = 0.5
# A longer raising than this takes smaller steps, so that their noise adds up to no more.
_FULL_RATE_ROUNDS = 100
# It bounds the time that an episode takes to lay out.
_MAX_PAIRS = 4
# A channel's price falls by so much for each nat of its worth. More trusts the episodes over the hand-set prices.
_PRICE_RATE = 2.0
# A pseudo-count of use, so that a channel which was seldom used keeps its price.
_USUAL_USE = 0.3


def with_network(
    fresh: MetaWeights,
    curriculum: CoreCurriculum,
    tasks: Sequence[Task],
    checkpoint: Path,
    jobs: int,
    show_progress: ShowProgress,
) -> MetaWeights:
    """The result depends neither on `jobs` nor on interruptions."""
    state = {
        **{name: matrix.copy() for name, matrix in fresh.network.items()},
        "uses": np.zeros((2, len(fresh.prices)), np.float32),
        "rounds": np.zeros(1, np.float32),
    }
    with suppress(OSError, SafetensorError):
        state = load(checkpoint.read_bytes())
    network, rounds = {name: state[name] for name in fresh.network}, curriculum.episodes // _EPISODES_A_ROUND
    source = _Episodes(curriculum, tasks)
    with workers(source.episode, jobs) as episodes:
        for done in range(int(state["rounds"][0]) + 1, rounds + 1):
            meta_weights, first = replace(fresh, network=network), done * _EPISODES_A_ROUND
            rate = (
                _META_RATE
                * (1 - done / (rounds + 1))
                / _EPISODES_A_ROUND
                / max(1, rounds / _FULL_RATE_ROUNDS) ** 0.5
            )
            for changes in list(episodes((meta_weights, first + each) for each in range(_EPISODES_A_ROUND))):
                for name, change in changes.items():
                    state[name] += change * (1 if name == "uses" else rate)
            state["rounds"][0] = done
            if done % _ROUNDS_A_SAVE == 0:
                write_atomically(checkpoint, save(state))
            show_progress("raising the network", done * _EPISODES_A_ROUND, rounds * _EPISODES_A_ROUND)
    prices = fresh.prices - _PRICE_RATE * _worth(state["uses"])
    return replace(fresh, network=network, prices=prices.astype(np.float32))


def _worth(uses: Matrix) -> Matrix:
    """The log-ratio of each channel's use by models that got their holdout right to its use by the others."""
    bad, good = (uses + _USUAL_USE) / (uses + _USUAL_USE).sum(axis=1, keepdims=True)
    return np.asarray(np.log(good / bad))


@dataclass(frozen=True)
class _Episodes:
    curriculum: CoreCurriculum
    tasks: Sequence[Task]

    def episode(self, order: tuple[MetaWeights, int]) -> Weights:
        """What the last pair changed; and the channels in use, in row 1 if that pair was right, or row 0."""
        meta_weights, number = order
        rng = np.random.default_rng([self.curriculum.seed, number])
        if not (canvas := likeliest_canvas(self._puzzle(rng))):
            return {}
        data = lay_out(canvas, [int(rng.choice(TURNS))], meta_weights.prices, Meter())
        model, shares = (
            AdaptedModel(meta_weights, data, rng, Meter(), facts=True),
            self.curriculum.exercises.shares(),
        )
        examples = range(data.demonstrations)
        model.train(examples[:-1] or examples, _STEPS, shares)
        _, holdout_correct = model.evaluate(examples[-1])
        uses, tested = np.zeros((2, len(meta_weights.prices)), np.float32), model.features.channels
        np.add.at(
            uses[int(holdout_correct)],
            data.channels[tested[tested >= 0]],
            np.square(model.strengths()[tested >= 0]),
        )
        trained = model.network()
        model.train(examples[-1:], _LAST_STEPS, shares, anneal=True)
        changes = {name: matrix - trained[name] for name, matrix in model.network().items()}
        return changes | {"uses": uses / (1e-6 + uses.sum())}

    def _puzzle(self, rng: Generator) -> Puzzle:
        """Some of a task's pairs, its tests among them; perhaps with the inputs or the outputs changed."""
        is_generated = rng.random() < self.curriculum.generated
        task = (
            generated_task(rng, str(rng.choice(_FAMILIES)))
            if is_generated
            else self.tasks[int(rng.integers(len(self.tasks)))]
        )
        pairs = pairs_of(task)
        pairs = [pairs[index] for index in rng.permutation(len(pairs))[:_MAX_PAIRS]]
        if rng.random() < self.curriculum.changed_problems:
            change = partial(run_program, parse_program(CHANGES[rng.integers(len(CHANGES))][0]))
            side = rng.integers(2)
            changed = [(a, change(b)) if side else (change(a), b) for a, b in pairs]
            pairs = [(a, b) for a, b in changed if a is not None and b is not None] or pairs
        return Puzzle(tuple(pairs), ())
