"""A multilayer perceptron in NumPy, with independent yes-or-no outputs, and its training by Adam."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

Matrix = NDArray[np.float32]
Weights = dict[str, Matrix]


def initial_weights(widths: Sequence[int], seed: int) -> Weights:
    rng = np.random.default_rng(seed)
    weights = {}
    for layer, (inputs, outputs) in enumerate(pairwise(widths)):
        weights[f"w{layer}"] = rng.normal(0, np.sqrt(2 / inputs), (inputs, outputs)).astype(np.float32)
        weights[f"b{layer}"] = np.zeros(outputs, np.float32)
    return weights


def neutral_weights(widths: Sequence[int], seed: int) -> Weights:
    """Its last layer is zero, so until it is trained it gives everything the same chance."""
    weights = initial_weights(widths, seed)
    weights[f"w{len(widths) - 2}"][:] = 0
    return weights


def count_parameters(weights: Weights) -> int:
    """Text that is kept among the weights does not count."""
    return sum(matrix.size for matrix in weights.values() if matrix.dtype.kind == "f")


def part_of(weights: Weights, network: str) -> Weights:
    """One of several networks whose weights are named `network.name`."""
    return {name.partition(".")[2]: matrix for name, matrix in weights.items() if name.startswith(f"{network}.")}


def is_network(weights: Weights, inputs: int, outputs: int) -> bool:
    """Whether these are layers of numbers that lead from so many inputs to so many outputs."""
    for layer in range(-(-len(weights) // 2)):
        matrix, bias = weights.get(f"w{layer}"), weights.get(f"b{layer}")
        if matrix is None or bias is None or matrix.shape != (inputs, *bias.shape) or bias.ndim != 1:
            return False
        inputs = len(bias)
    return bool(weights) and inputs == outputs


def logits(weights: Weights, rows: Matrix) -> Matrix:
    return _activations(weights, rows)[-1]


def cross_entropy(weights: Weights, rows: Matrix, targets: Matrix) -> float:
    output = logits(weights, rows)
    return float((np.logaddexp(0, output) - targets * output).sum()) / len(rows)


def gradients(weights: Weights, rows: Matrix, targets: Matrix) -> Weights:
    """Of the binary cross-entropy, summed over outputs and averaged over rows."""
    *activations, output = _activations(weights, rows)
    return _backward(weights, activations, (0.5 * (1 + np.tanh(0.5 * output)) - targets) / len(rows))


def backward(weights: Weights, rows: Matrix, error: Matrix) -> Weights:
    """The gradients of any loss, from its gradients at the logits."""
    return _backward(weights, _activations(weights, rows)[:-1], error)


def _backward(weights: Weights, activations: Sequence[Matrix], error: Matrix) -> Weights:
    result = {}
    for layer, activation in reversed(list(enumerate(activations))):
        result[f"w{layer}"] = activation.T @ error
        result[f"b{layer}"] = error.sum(axis=0)
        error = (error @ weights[f"w{layer}"].T) * (activation > 0)
    return result


class Adam:
    def __init__(self, weights: Weights, rate: float, decay: float = 0.0) -> None:
        self._weights = weights
        self._rate = rate
        self._decay = decay
        self._means = {name: np.zeros_like(matrix) for name, matrix in weights.items()}
        self._squares = {name: np.zeros_like(matrix) for name, matrix in weights.items()}
        self._steps = 0

    def step(self, grads: Weights, lr_scale: float = 1.0) -> None:
        """Changes the weights in place, at `lr_scale` times the rate. Biases do not decay."""
        rate = self._rate * lr_scale
        self._steps += 1
        for name, grad in grads.items():
            self._means[name] += 0.1 * (grad - self._means[name])
            self._squares[name] += 0.001 * (grad * grad - self._squares[name])
            spread = np.sqrt(self._squares[name] / (1 - 0.999**self._steps)) + 1e-8
            if self._decay and grad.ndim > 1:
                self._weights[name] *= 1 - rate * self._decay
            self._weights[name] -= rate / (1 - 0.9**self._steps) * self._means[name] / spread


def _activations(weights: Weights, rows: Matrix) -> list[Matrix]:
    layers = len(weights) // 2
    activations = [rows]
    for layer in range(layers):
        summed = activations[-1] @ weights[f"w{layer}"] + weights[f"b{layer}"]
        activations.append(summed if layer == layers - 1 else np.maximum(summed, 0))
    return activations
