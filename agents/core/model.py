"""The recursive network: one layer, applied again and again to a state for each cell, and its gradients.

state = inputs · senses
at each step:  state += relu(mix(scaled(state)) · mixer + mixer_bias) · update
logits = scaled(state) · head + head_bias
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from agents.core.mixing import GROUPS, RAYS, ROUTES, Links, mix, unmix
from agents.learning.mlp import Matrix, Weights
from dsl.kernels import kernel

Vector = Matrix

# The numbers below were set by hand, and no measurement of any one of them is on record.

# A message's channels, and the hidden units, as multiples of the state's width. Every route has a message, so the
# first sets most of a step's work. The weights' shapes depend on both.
_MESSAGE_SHARE = 0.25
_HIDDEN_SHARE = 2


def shapes(width: int, inputs: int, outputs: int) -> dict[str, tuple[int, ...]]:
    hidden = _HIDDEN_SHARE * width
    return {
        "senses": (inputs, width),
        "mixer": (width + ROUTES * round(width * _MESSAGE_SHARE), hidden),
        "mixer_bias": (hidden,),
        "update": (hidden, width),
        "head": (width, outputs),
        "head_bias": (outputs,),
    }


def fresh_network(width: int, inputs: int, outputs: int, seed: int) -> Weights:
    """Its head is zero, so until it is trained it favours nothing."""
    rng, sizes = np.random.default_rng(seed), shapes(width, inputs, outputs)
    spreads = {"senses": 0.2, "mixer": sizes["mixer"][0] ** -0.5, "update": 0.5 * sizes["update"][0] ** -0.5}
    return {name: rng.normal(0, spreads.get(name, 0), shape).astype(np.float32) for name, shape in sizes.items()}


@dataclass(frozen=True)
class _Step:
    scaled: Matrix
    scales: Vector
    received: Matrix
    winners: Links
    hidden: Matrix


class ForwardPass:
    """One run of the network over some cells, which keeps what its gradients need."""

    def __init__(self, weights: Weights, steps: int, inputs: Matrix, links: Links) -> None:
        self._weights, self._inputs, self._links = weights, inputs, links
        self._steps: list[_Step] = []
        state, mixer = inputs @ weights["senses"], weights["mixer"]
        far = (len(mixer) - state.shape[1]) // ROUTES * (RAYS + GROUPS)
        for _ in range(steps):
            scaled, scales = _scale(state)
            received, winners = (
                np.empty((len(state), len(mixer)), np.float32),
                np.empty((len(state), far), np.int32),
            )
            mix(scaled, links, received, winners)
            _rectify(hidden := received @ mixer, weights["mixer_bias"])
            state += hidden @ weights["update"]
            self._steps.append(_Step(scaled, scales, received, winners, hidden))
        self._last = _scale(state)
        self.logits: Matrix = self._last[0] @ weights["head"]
        self.logits += weights["head_bias"]

    def gradients(self, grads: Matrix) -> tuple[Weights, Matrix]:
        """From the logits' gradients to those of the weights, and of the first state."""
        weights = self._weights
        result = {name: np.zeros_like(weights[name]) for name in ("mixer", "mixer_bias", "update")}
        result["head"], result["head_bias"] = self._last[0].T @ grads, np.ones(len(grads), np.float32) @ grads
        state = np.zeros_like(self._last[0])
        _unscale(grads @ weights["head"].T, *self._last, state)
        for step in reversed(self._steps):
            result["update"] += step.hidden.T @ state
            _unrectify(hidden := state @ weights["update"].T, step.hidden, result["mixer_bias"])
            result["mixer"] += step.received.T @ hidden
            _unscale(unmix(hidden @ weights["mixer"].T, self._links, step.winners), step.scaled, step.scales, state)
        result["senses"] = self._inputs.T @ state
        return result, state


@kernel
def _scale(state: Matrix) -> tuple[Matrix, Vector]:
    """Divides each row by the root of 1 + its mean square: small states pass, and large ones are bounded."""
    scaled, scales = np.empty_like(state), np.empty(len(state), np.float32)
    for cell in range(len(state)):
        squares = np.float32(0)
        for channel in range(state.shape[1]):
            squares += state[cell, channel] * state[cell, channel]
        scale = scales[cell] = np.float32(1 / np.sqrt(1 + squares / state.shape[1]))
        for channel in range(state.shape[1]):
            scaled[cell, channel] = state[cell, channel] * scale
    return scaled, scales


@kernel
def _unscale(grads: Matrix, scaled: Matrix, scales: Vector, total: Matrix) -> None:
    """Adds the state's gradients to `total`."""
    for cell in range(len(grads)):
        along = np.float32(0)
        for channel in range(grads.shape[1]):
            along += grads[cell, channel] * scaled[cell, channel]
        along, scale = along / np.float32(grads.shape[1]), scales[cell]
        for channel in range(grads.shape[1]):
            total[cell, channel] += scale * (grads[cell, channel] - along * scaled[cell, channel])


@kernel
def _rectify(sums: Matrix, bias: Vector) -> None:
    for cell in range(len(sums)):
        for unit in range(len(bias)):
            value = sums[cell, unit] + bias[unit]
            sums[cell, unit] = value if value > 0 else np.float32(0)


@kernel
def _unrectify(grads: Matrix, hidden: Matrix, bias_grads: Vector) -> None:
    for cell in range(len(grads)):
        for unit in range(len(bias_grads)):
            grad = grads[cell, unit] * np.float32(hidden[cell, unit] > 0)
            grads[cell, unit] = grad
            bias_grads[unit] += grad
