"""Raising the network that a fit starts from, by Reptile (Nichol, Achiam and Schulman, 2018).

A model is trained on all of an episode's pairs, the unseen ones too, so that it is likelier to learn the true rule
than a fit is. The raised network then moves a little towards it.
"""

from collections.abc import Sequence
from dataclasses import replace

from agents.core.adapted_model import AdaptedModel
from agents.core.meta_weights import MetaWeights
from agents.core.raising.episodes import Episode, usable
from dsl.language.evaluation import Meter

# The numbers below were set by hand, and no measurement of any one of them is on record.

_STEPS = 50
_SHARE = 0.1


def with_network(start: MetaWeights, episodes: Sequence[Episode], seed: int) -> MetaWeights:
    result = replace(start, network={name: matrix.copy() for name, matrix in start.network.items()})
    for done, (episode, data) in enumerate(usable(episodes)):
        model = AdaptedModel(result, data, episode.rng(seed), Meter(), facts=True)
        model.train(range(len(data.examples)), _STEPS, {"draw": 1.0})
        for name, learned in model.network().items():
            result.network[name] += _SHARE * (1 - done / len(episodes)) * (learned - result.network[name])
    return result
