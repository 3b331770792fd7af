"""A mind's networks, and the questions that they answer.

- `prior`: from a problem's sketch, the chance that each token is in the program that solves it.
- `promise`: from a sketch and a kind of view, the chance that searching there finds the answer. It lets a mind pass
  on a puzzle, and orders the agenda where weights have no `value`.
- `value`: from the same, each search's chance there and its work. Where weights have it, it orders the agenda.

The same weights file holds the mind's `trust`, which weighs the evidence for a candidate.
"""

from functools import lru_cache

import numpy as np

from agents.learning.mlp import Matrix, Weights, count_parameters, is_network, logits, part_of
from agents.minds.guidance.inputs import INPUT_SIZE, exact, names_in, rounded, with_kind
from agents.minds.guidance.sketch import SKETCH_SIZE
from agents.minds.guidance.tokens import tokens_of
from agents.minds.guidance.values import ValueNetwork
from dsl.inputs import InputError
from dsl.language.expression import ADDED, Expression

# The numbers below were set by hand, and no measurement of any one of them is on record.

# In nats. A higher cap trusts the prior more, and buries the operations that its training never met.
_MAX_SURPRISE = 9.0
# For what a plug-in adds, if training never met it. Its user expects it to be needed, so it stands as a token that
# about one program in five has.
_ADDED_SURPRISE = 1.5


class GuidanceNetworks:
    def __init__(self, weights: Weights) -> None:
        self.parameters = count_parameters(weights)
        self._prior, self._promise = (exact(part_of(weights, name)) for name in ("prior", "promise"))
        tokens = names_in(weights.get("tokens", np.empty(0, np.float32)))
        if not (is_network(self._prior, SKETCH_SIZE, len(tokens)) and is_network(self._promise, INPUT_SIZE, 1)):
            raise InputError("the weights do not have this mind's shapes")
        self.values = ValueNetwork(weights) if "searches" in weights else None
        self._places = {token: place for place, token in enumerate(tokens)}
        self.places = lru_cache(maxsize=1 << 14)(self._places_of)

    def surprises(self, sketch: Matrix) -> list[float]:
        """Minus the log of each token's chance.

        The last two are for tokens that it never met: a plug-in's, and any other.
        """
        surprises = rounded(np.logaddexp(0, -logits(self._prior, sketch)))
        return [*np.minimum(surprises, _MAX_SURPRISE).tolist(), _ADDED_SURPRISE, _MAX_SURPRISE]

    def promise(self, sketch: Matrix, kind: str) -> float:
        [logit] = rounded(logits(self._promise, with_kind(sketch, kind)))
        return float(1 / (1 + np.exp(-logit)))

    def _places_of(self, expression: Expression, given: Expression) -> tuple[int, ...]:
        tokens = tokens_of(expression, given)
        return tuple(self._places.get(token, -2 if ADDED and _is_added(token) else -1) for token in tokens)


def unmet_surprise(token: str) -> float:
    """That of a token which the prior has no output for."""
    return _ADDED_SURPRISE if _is_added(token) else _MAX_SURPRISE


def _is_added(token: str) -> bool:
    return not {operation.name for operation in ADDED}.isdisjoint(token.partition(":")[0].split("<"))
