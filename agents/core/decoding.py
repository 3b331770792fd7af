"""From a trained pupil to candidate answers: by vote, by refining a draft, and by search."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from agents.core.adapted_model import AdaptedModel, logarithms
from agents.core.augmented import AugmentedExample
from agents.core.inputs import draft_of
from agents.core.upbringing import Methods
from agents.learning.mlp import Matrix
from dsl.language.values import CLEAR, Numbers

_REFINEMENTS = 6
# How much of each cell a soft mask leaves showing.
_SOFT_SHARE = 0.6
_LEAST_PATH_CHANCE = 0.08
_SURE_CELL = 0.8
_MAX_BRANCHINGS = 4
_KEPT = 3


@dataclass(frozen=True)
class Prediction:
    """`nll` is minus the logarithm of its likelihood, and `votes` the share of the views that drew just this.

    It is `refined` if soft-masking ended in it; or, without that, if it is the mean of the views.
    `verifier_nll` is the verifier's doubt.
    """

    colours: Numbers
    nll: float
    votes: float
    refined: bool
    verifier_nll: float


def decode(model: AdaptedModel, example: int, methods: Methods) -> list[Prediction]:
    views = model.data.examples[example][: None if methods.voting else 1]
    per_view = np.stack([model.probs(variant) for variant in views])
    # A mean of logarithms is the product over the views, on the scale of one.
    experts = logarithms(per_view if methods.product_of_experts else per_view[:1]).mean(axis=0)
    votes, mean = Counter(map(_likeliest, per_view)), per_view.mean(axis=0)
    found = [*votes, _likeliest(mean), _likeliest(experts)]
    refined = _refined(model, views, mean, methods.most_visited) if methods.soft_masking else _likeliest(mean)
    if methods.depth_first:
        found += _depth_first(model, views, mean)

    def nll(key: bytes) -> float:
        return -float(experts[np.arange(len(experts)), _colours(key)].sum())

    kept = dict.fromkeys([*sorted(dict.fromkeys(found), key=nll)[:_KEPT], refined])
    return [
        Prediction(
            _colours(key),
            nll(key),
            votes[key] / len(views),
            key == refined,
            model.verifier_nll(views[0], _colours(key)) if methods.verifier else 0.0,
        )
        for key in kept
    ]


def _refined(model: AdaptedModel, views: list[AugmentedExample], probs: Matrix, most_visited: bool) -> bytes:
    """Every cell is partly masked and drawn again, in another view each time."""
    visits = []
    for step in range(_REFINEMENTS):
        probs = model.probs(views[step % len(views)], _SOFT_SHARE * probs)
        visits.append(_likeliest(probs))
    return Counter(visits).most_common(1)[0][0] if most_visited else visits[-1]


def _depth_first(model: AdaptedModel, views: list[AugmentedExample], first: Matrix) -> Iterator[bytes]:
    """The least certain cell is fixed at each likely colour, and the rest are drawn again in sight of it."""
    paths = [(1.0, np.full(len(first), CLEAR, np.int32))]
    for branching in range(1 + _MAX_BRANCHINGS):
        if not paths:
            return
        chance, fixed = paths.pop()
        probs = model.probs(views[branching % len(views)], draft_of(fixed)) if branching else first.copy()
        probs[fixed != CLEAR] = draft_of(fixed[fixed != CLEAR])
        yield _likeliest(probs)
        cell = probs.max(axis=1).argmin()
        for colour in np.argsort(probs[cell])[-2:] if probs[cell].max() < _SURE_CELL else ():
            if chance * probs[cell, colour] >= _LEAST_PATH_CHANCE:
                paths.append((chance * probs[cell, colour], np.where(np.arange(len(fixed)) == cell, colour, fixed)))


def _likeliest(probs: Matrix) -> bytes:
    return bytes(probs.argmax(axis=1).astype(np.uint8))


def _colours(key: bytes) -> Numbers:
    return np.frombuffer(key, np.uint8).astype(np.int32)
