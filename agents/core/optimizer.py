"""Adam in one compiled loop, since a step on a small network is otherwise mostly NumPy's overhead."""

from __future__ import annotations

import numpy as np

from agents.learning.mlp import Matrix, Weights
from dsl.kernels import kernel

Vector = Matrix

# These were set by hand, and no measurement of them is on record.
# One minus Adam's two betas. Both forget faster than usual, which suits a fit of a hundred steps, and is noisier.
_MEAN_RATE, _SQUARE_RATE = 0.15, 0.03


class FusedAdam:
    """`lr_scales` are the rates of single arrays, as multiples of the common one."""

    def __init__(self, weights: Weights, lr_scales: dict[str, float], epsilon: float = 1e-5) -> None:
        self._weights, self._lr_scales, self._epsilon = weights, lr_scales, epsilon
        self._moments = {name: np.zeros((2, matrix.size), np.float32) for name, matrix in weights.items()}
        self._steps = 0

    def step(self, grads: Weights, rate: float) -> None:
        """Changes the weights in place."""
        self._steps += 1
        rate *= (1 - (1 - _SQUARE_RATE) ** self._steps) ** 0.5 / (1 - (1 - _MEAN_RATE) ** self._steps)
        for name, grad in grads.items():
            own_rate = rate * self._lr_scales.get(name, 1)
            _step(self._weights[name].ravel(), grad.ravel(), self._moments[name], own_rate, self._epsilon)


@kernel
def _step(weights: Vector, grads: Vector, moments: Matrix, rate: float, epsilon: float) -> None:
    for index in range(len(weights)):
        # The small terms keep the moments clear of denormal numbers.
        grad, mean, square = grads[index] + np.float32(1e-15), moments[0, index], moments[1, index]
        moments[0, index] = mean = mean + np.float32(_MEAN_RATE) * (grad - mean)
        moments[1, index] = square = square + np.float32(_SQUARE_RATE) * (grad * grad - square)
        weights[index] -= np.float32(rate) * np.divide(mean, np.sqrt(square) + np.float32(epsilon))


@kernel
def shrink(rows: Matrix, amount: float) -> None:
    """Pulls each row towards zero, so that an input which explains little is dropped whole."""
    for row in rows:
        row *= np.float32(max(0.0, 1 - amount / (1e-9 + np.sqrt((row * row).mean()))))
