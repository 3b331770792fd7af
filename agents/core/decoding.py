"""From a fitted model to a few likely answers.

The model draws the answer in each turn. Those drawings, their mean and their product are the candidates, and they
are ranked by the product of their likelihoods in all turns, so an answer must be plausible from every side.
"""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from agents.core import depth_first, soft_masking, verifier
from agents.core.adapted_model import AdaptedModel, likeliest, logarithms
from agents.core.upbringing import Methods
from dsl.language.values import Numbers

# How many candidates of one fit go to the vote. Each must be turned back and weighed. Set by hand.
_KEPT = 3


@dataclass(frozen=True)
class Prediction:
    """One answer for a test. `nll` is minus the logarithm of its likelihood, and `votes` the share of the views
    that drew just this.

    It is `refined` if soft-masking ended in it; or, without that, if it is the mean of the views.
    `verifier_nll` is 0 without the verifier.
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
    votes, mean = Counter(map(likeliest, per_view)), per_view.mean(axis=0)
    found = [*votes, likeliest(mean), likeliest(experts)]
    refined = (
        soft_masking.refined(model, views, mean, methods.most_visited) if methods.soft_masking else likeliest(mean)
    )
    if methods.depth_first:
        found += depth_first.alternatives(model, views, mean)

    def nll(key: bytes) -> float:
        return -float(experts[np.arange(len(experts)), _colours(key)].sum())

    kept = dict.fromkeys([*sorted(dict.fromkeys(found), key=nll)[:_KEPT], refined])
    return [
        Prediction(
            _colours(key),
            nll(key),
            votes[key] / len(views),
            key == refined,
            verifier.nll(model, views[0], _colours(key)) if methods.verifier else 0.0,
        )
        for key in kept
    ]


def _colours(key: bytes) -> Numbers:
    return np.frombuffer(key, np.uint8).astype(np.int32)
