"""Raising the reader. It needs no fit: its logits alone must point at the unseen pairs' colours."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from agents.core import reader
from agents.core.augmented import Dataset
from agents.core.inputs import FIXED_OUTPUTS
from agents.core.meta_weights import MetaWeights
from agents.core.pointer_head import pointing_loss
from agents.core.raising.episodes import unseen
from agents.learning.mlp import Adam, backward, logits, neutral_weights

# The numbers below were set by hand, and no measurement of any one of them is on record.

_HIDDEN = 24
_STEPS, _RATE = 8000, 0.003
# So many unseen cells are drawn from those that change, and as many from the rest.
_CELLS = 48


def with_reader(start: MetaWeights, datasets: Iterable[Dataset], seed: int) -> MetaWeights:
    rng, lessons = np.random.default_rng(seed), []
    for data in datasets:
        cells = np.concatenate(data.cells_of(unseen(data)))
        changed = data.own[cells] != data.wanted[cells]
        cells = np.concatenate(
            [rng.choice(part, _CELLS) for part in (cells[changed], cells[~changed]) if len(part)]
        )
        columns = np.r_[:FIXED_OUTPUTS, FIXED_OUTPUTS + data.source_numbers][reader.head_columns(data)]
        # A fit reads the demonstrations without its holdout.
        rows = reader.statistics(data, range(data.demonstrations - 1))
        lessons.append((rows, start.network["head_bias"][columns], reader.offered(data, cells), data.wanted[cells]))
    network = neutral_weights((reader.STATISTICS, _HIDDEN, 1), seed)
    adam = Adam(network, _RATE, 0.05)
    for step, index in enumerate(rng.integers(len(lessons), size=_STEPS)):
        rows, biases, sources, wanted = lessons[index]
        scores = biases + logits(network, rows)[:, 0]
        shares = np.full(len(wanted), 1 / len(wanted), np.float32)
        _, grads = pointing_loss(np.tile(scores - scores.max(), (len(wanted), 1)), sources, wanted, shares)
        adam.step(backward(network, rows, grads.sum(axis=0)[:, None]), 1 - step / _STEPS)
    return replace(start, reader=network)
