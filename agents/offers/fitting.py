"""From the records of several minds on the same puzzles, to each one's offer network.

An example is a mind at the end of a slice, beside the other minds as they might stand then. It counts only if none
of them is right, since the network is asked only about that case. A fifth of the tasks is kept back, with all their
puzzles, to choose when to stop and to say how good the network is.
"""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from agents.learning.mlp import Adam, Matrix, cross_entropy, gradients, neutral_weights
from agents.offers.features import FEATURES, PUZZLE_FEATURES
from agents.offers.network import HORIZONS, OfferNetwork, inputs
from agents.offers.recording import Records
from dsl.inputs import InputError

_KEPT_BACK_ONE_IN = 5
# How many times the others' standing is drawn for each slice. It and the numbers below were set by hand.
_DRAWS = 4
_HIDDEN = 16
_STEPS, _BATCH, _RATE, _DECAY = 1500, 256, 0.003, 0.3
_STEPS_A_CHECK = 25

# The inputs, the targets, and each one's puzzle and slice.
_Examples = tuple[Matrix, Matrix, np.ndarray, np.ndarray]


@dataclass(frozen=True)
class Fit:
    """The losses are cross-entropies on the tasks kept back. The `baseline` knows only which slice it is."""

    network: OfferNetwork
    examples: int
    loss: float
    baseline_loss: float


def is_kept_back(task_id: str) -> bool:
    return int.from_bytes(hashlib.sha256(task_id.encode()).digest()[:4]) % _KEPT_BACK_ONE_IN == 0


def fit(
    records: Mapping[str, Records], mind: str, task_ids: Sequence[str], seed: int, shuffled: bool = False
) -> Fit:
    """With `shuffled` labels it can learn only how often a slice gains, which makes it a control."""
    rng = np.random.default_rng(seed)
    own = records[mind]
    others = [each for name, each in records.items() if name != mind and not each.buys_whole_share]
    features = PUZZLE_FEATURES if own.buys_whole_share else FEATURES
    rows, targets, puzzles, slices = (
        _whole_share_examples(own, others) if own.buys_whole_share else _slice_examples(own, others, rng)
    )
    if shuffled:
        targets = rng.permutation(targets)
    kept = np.array(list(map(is_kept_back, task_ids)))[puzzles]
    if kept.all() or not kept.any():
        raise InputError(f"{mind}: too few puzzles were left for it to search; give more tasks, or harder ones")
    bounds = np.stack([rows[~kept].min(axis=0), rows[~kept].max(axis=0)])
    layers = neutral_weights((rows.shape[1], _HIDDEN, len(HORIZONS)), seed)
    layers["b1"][:] = _log_odds(targets[~kept])
    network = OfferNetwork(features, bounds, layers)
    rows = network.scaled(rows)
    learned, checked = np.flatnonzero(~kept), (rows[kept], targets[kept])
    optimizer, best = Adam(layers, _RATE, _DECAY), (np.inf, layers)
    for step in range(_STEPS):
        if step % _STEPS_A_CHECK == 0 and (loss := cross_entropy(layers, *checked)) < best[0]:
            best = loss, {name: matrix.copy() for name, matrix in layers.items()}
        batch = rng.choice(learned, _BATCH)
        optimizer.step(gradients(layers, rows[batch], targets[batch]))
    by_slice = np.array([_log_odds(targets[~kept & (slices == each)]) for each in range(slices.max() + 1)])
    odds = by_slice[slices[kept]]
    baseline = float((np.logaddexp(0, odds) - targets[kept] * odds).sum()) / len(odds)
    return Fit(OfferNetwork(features, bounds, best[1]), len(learned), best[0], baseline)


def _whole_share_examples(own: Records, others: Sequence[Records]) -> _Examples:
    """Such a mind is served last, so the others stand as they do at their end."""
    sureness, held = np.zeros((2, len(own.right)), np.float32)
    for other in others:
        sureness = np.maximum(sureness, other.feature("confidence")[:, -1])
        held = np.maximum(held, other.right[:, -1])
    puzzles = np.flatnonzero(held < 1)
    features = np.column_stack([own.feature(name)[puzzles, 0] for name in PUZZLE_FEATURES])
    gains = np.maximum(0, own.right[puzzles, 0] - held[puzzles])
    return inputs(features, sureness[puzzles]), np.column_stack([gains] * len(HORIZONS)), puzzles, 0 * puzzles


def _slice_examples(own: Records, others: Sequence[Records], rng: np.random.Generator) -> _Examples:
    last = own.right.shape[1] - 1
    puzzles, slices = (np.repeat(each, _DRAWS) for each in np.nonzero(own.is_finished[:, :last] == 0))
    sureness, others_right = np.zeros((2, len(puzzles)), np.float32)
    for other in others:
        # Another mind is mostly within a slice of this one.
        reached = rng.integers(np.maximum(0, slices - 1), slices + 2)
        sureness = np.maximum(sureness, other.feature("confidence")[puzzles, reached])
        others_right = np.maximum(others_right, other.right[puzzles, reached])
    counts = others_right < 1
    puzzles, slices, held = puzzles[counts], slices[counts], others_right[counts]
    held = np.maximum(held, own.right[puzzles, slices])
    gains = [own.right[puzzles, np.minimum(last, slices + ahead)] - held for ahead in HORIZONS]
    return (
        inputs(own.features[puzzles, slices], sureness[counts]),
        np.maximum(0, np.column_stack(gains)),
        puzzles,
        slices,
    )


def _log_odds(targets: Matrix) -> Matrix:
    """Of each output, with half an example of each kind added, so that it is finite."""
    gained = targets.sum(axis=0)
    odds: Matrix = np.log((gained + 0.5) / (len(targets) - gained + 0.5))
    return odds
