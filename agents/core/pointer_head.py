"""The network names a colour by pointing at where it is, so that what it learns holds in any palette."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from agents.learning.mlp import Matrix
from dsl.grid import COLOURS
from dsl.kernels import kernel
from dsl.language.values import CLEAR, Numbers

# A row of small numbers for each cell. As sources, they are colours, and a clear one cannot be pointed at.
Codes = NDArray[np.uint8]
Vector = Matrix

# Keeps the odds, and their ratios, within float32.
_MAX_LOGIT = 25
# Gradients below this would soon be denormal numbers, on which processors are a hundred times slower.
_LEAST_GRAD = 1e-12


def probs(logits: Matrix, sources: Codes) -> Matrix:
    """Of each colour in each cell."""
    totals = _by_colour(_odds(logits), sources)[:, :COLOURS]
    return np.asarray(totals / totals.sum(axis=1, keepdims=True))


def pointing_loss(logits: Matrix, sources: Codes, wanted: Numbers, weights: Vector) -> tuple[float, Matrix]:
    """The weighted cross-entropy of the wanted colours, and its gradients."""
    odds = _odds(logits)
    return _into_grads(odds, _by_colour(odds, sources), sources, wanted, weights), odds


def _odds(logits: Matrix) -> Matrix:
    odds = logits.clip(-_MAX_LOGIT, _MAX_LOGIT)
    return np.exp(odds, out=odds)


@kernel
def _by_colour(odds: Matrix, sources: Codes) -> Matrix:
    totals = np.zeros((len(sources), CLEAR + 1), np.float32)
    # Four cells at a time, since one cell's sums would each wait for the last.
    for first in range(0, len(sources), 4):
        for source in range(sources.shape[1]):
            for cell in range(np.uint64(first), np.uint64(min(first + 4, len(sources)))):
                totals[cell, sources[cell, source]] += odds[cell, source]
    return totals


@kernel
def _into_grads(odds: Matrix, totals: Matrix, sources: Codes, wanted: Numbers, weights: Vector) -> float:
    loss = 0.0
    for cell in range(len(sources)):
        whole, right = np.float32(0), totals[cell, wanted[cell]]
        for colour in range(COLOURS):
            whole += totals[cell, colour]
        loss += weights[cell] * np.log(whole / right)
        away, towards, colour = weights[cell] / whole, weights[cell] / right, wanted[cell]
        for source in range(sources.shape[1]):
            shown = sources[cell, source]
            grad = odds[cell, source] * (away * np.float32(shown != CLEAR) - towards * np.float32(shown == colour))
            odds[cell, source] = grad if abs(grad) > np.float32(_LEAST_GRAD) else np.float32(0)
    return loss
