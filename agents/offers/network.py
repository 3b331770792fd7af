"""One mind's estimate of what its next slice will add.

A slice turns the task if no other agent holds the answer, and this mind does not yet but will then. The others'
sureness gives the first chance. The network gives the second, so it learns only from the cases where it matters.

It also looks a slice further, because a search that is still preparing gains nothing from one slice and much from
two. The offer is at the better of the two rates.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from agents.learning.mlp import Matrix, Weights, logits, neutral_weights
from agents.offers.slices import GROWTH
from protocols.prices import SURENESS_LEVELS_BPS
from protocols.values import UNIT_BPS

# For each output, how many slices it looks ahead.
HORIZONS = (1, 2)
_LEVELS = np.array([bps / UNIT_BPS for bps in SURENESS_LEVELS_BPS], np.float32)
# The first level at which `UntilSure` offers nothing.
_SURE_BPS = 9500
# The part of each horizon's work that its first slice is.
_FIRST_SLICE = np.array([(GROWTH - 1) / (GROWTH**slices - 1) for slices in HORIZONS], np.float32)


@dataclass(frozen=True)
class OfferNetwork:
    """Its inputs are the `features`, squashed, and then the others' sureness.

    `bounds` has the least and the greatest of each in training. An input is held within them, so that work beyond
    any that was recorded is priced like the last slice that was.
    """

    features: tuple[str, ...]
    bounds: Matrix
    layers: Weights

    @classmethod
    def untrained(cls) -> "OfferNetwork":
        """It gives every slice an even chance, so only the slice's size and the others' sureness set its price."""
        return cls((), np.array([[0], [1]], np.float32), neutral_weights((1, len(HORIZONS)), 0))

    def chances(self, features: Mapping[str, float]) -> tuple[float, ...]:
        """That the next slice turns the task, at each level of the others' sureness."""
        rows = inputs([[features[name] for name in self.features]] * len(_LEVELS), _LEVELS)
        found = self.found(self.scaled(rows))
        return tuple(((found * _FIRST_SLICE).max(axis=1) * (1 - _LEVELS)).tolist())

    def found(self, scaled_rows: Matrix) -> Matrix:
        """The chance of finding the answer within each horizon."""
        probabilities: Matrix = 0.5 * (1 + np.tanh(0.5 * logits(self.layers, scaled_rows)))
        return probabilities

    def scaled(self, rows: Matrix) -> Matrix:
        """From −1 to 1."""
        low, high = self.bounds
        scaled: Matrix = (2 * np.clip(rows, low, high) - low - high) / np.maximum(high - low, 1e-6)
        return scaled


class UntilSure(OfferNetwork):
    """The hand-written rule that a network must beat: go on regardless, until another agent is sure."""

    def chances(self, features: Mapping[str, float]) -> tuple[float, ...]:
        return tuple(0.5 * (bps < _SURE_BPS) for bps in SURENESS_LEVELS_BPS)


def inputs(features: Sequence[Sequence[float]] | Matrix, sureness: Matrix) -> Matrix:
    """Counts span many powers of ten, so each feature goes by its logarithm."""
    raw = np.asarray(features, np.float32)
    return np.column_stack([np.sign(raw) * np.log1p(np.abs(raw)), sureness])
