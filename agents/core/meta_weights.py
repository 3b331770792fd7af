"""What the core brings to every puzzle: a network to start from, and a price for each channel."""

from dataclasses import dataclass, field, replace

import numpy as np

from agents.core import chooser, reader
from agents.core.channels import MAX_LAYERS, channel_table
from agents.core.inputs import FIXED_INPUTS, FIXED_OUTPUTS
from agents.core.model import fresh_network, shapes
from agents.learning.mlp import Matrix, Weights, is_network, part_of
from dsl.inputs import InputError

# The numbers below were set by hand, and no measurement of any one of them is on record.

# Before any raising: how much a source's cost lowers its logit, and the logit of the cell's own colour. Higher
# values start from a firmer guess that nothing changes, which takes more steps to unlearn.
_SOURCE_PRICE = 0.5
_SELF_BIAS = 3.0

# What a raising may scale: each array's learning rate, and the penalties on selected tests and on plain inputs.
RATES = ("senses", "mixer", "mixer_bias", "update", "head", "head_bias", "shrink", "plain_shrink")


@dataclass(frozen=True)
class MetaWeights:
    """The weights that every fit starts from.

    The head has a column for every source of the channel table. `steps` is the depth of its recursion.
    `chooser` and `reader` are empty unless they were raised. `log_rates` scale the hand-set `RATES`.
    """

    network: Weights
    prices: Matrix
    steps: int
    chooser: Weights = field(default_factory=dict)
    reader: Weights = field(default_factory=dict)
    log_rates: Matrix = field(default_factory=lambda: np.zeros(len(RATES), np.float32))

    @property
    def width(self) -> int:
        return len(self.network["head"])

    @classmethod
    def neutral(cls, width: int, steps: int, seed: int = 0) -> "MetaWeights":
        """It leaves cells as they are, and prefers cheap facts to dear ones."""
        known = channel_table()
        network = fresh_network(width, FIXED_INPUTS, FIXED_OUTPUTS + len(known.sources), seed)
        network["head_bias"][FIXED_OUTPUTS:] = -_SOURCE_PRICE * np.array(list(known.sources.values()))
        network["head_bias"][FIXED_OUTPUTS + MAX_LAYERS] = _SELF_BIAS
        return cls(network, known.channel_prices, steps)

    def as_weights(self) -> Weights:
        """Channels and sources are kept by name, so that the weights still fit when the facts have changed."""
        names = {"channels": channel_table().channels, "sources": channel_table().sources}
        texts = {key: np.frombuffer("\n".join(each).encode(), np.uint8) for key, each in names.items()}
        parts = {f"chooser.{name}": matrix for name, matrix in self.chooser.items()}
        parts |= {f"reader.{name}": matrix for name, matrix in self.reader.items()}
        parts |= {"log_rates": self.log_rates} if self.log_rates.any() else {}
        return {**self.network, "prices": self.prices, "steps": np.array([self.steps], np.int32), **texts, **parts}

    @classmethod
    def of(cls, weights: Weights) -> "MetaWeights":
        channels, sources = (_names(weights, key) for key in ("channels", "sources"))
        width = len(np.atleast_1d(weights.get("head", ())))
        wanted = shapes(width, FIXED_INPUTS, FIXED_OUTPUTS + len(sources)) | {"prices": (len(channels),)}
        fits = all(np.shape(weights.get(name, ())) == shape for name, shape in (wanted | {"steps": (1,)}).items())
        if not fits or width < 8 or not 1 <= weights["steps"][0] <= 64:
            raise InputError("these weights do not have the shapes of the core's network")
        result, known = cls.neutral(width, int(weights["steps"][0])), channel_table()
        for name in ("senses", "mixer", "mixer_bias", "update"):
            result.network[name][:] = weights[name]
        ours, theirs = _shared(list(known.channels), channels, 0)
        result.prices[ours] = weights["prices"][theirs]
        ours, theirs = _shared(list(known.sources), sources, FIXED_OUTPUTS)
        for name in ("head", "head_bias"):
            result.network[name][..., ours] = weights[name][..., theirs]
        log_rates = weights.get("log_rates", result.log_rates)
        if log_rates.shape != (len(RATES),):
            raise InputError("these weights do not have the shape of the core's rates")
        return replace(
            result,
            chooser=_part(weights, "chooser", chooser.STATISTICS),
            reader=_part(weights, "reader", reader.STATISTICS),
            log_rates=log_rates,
        )


def _part(weights: Weights, name: str, inputs: int) -> Weights:
    if (part := part_of(weights, name)) and not is_network(part, inputs, 1):
        raise InputError(f"these weights do not have the shapes of the core's {name}")
    return part


def _names(weights: Weights, key: str) -> list[str]:
    return weights[key].tobytes().decode(errors="replace").split("\n") if key in weights else []


def _shared(ours: list[str], theirs: list[str], fixed: int) -> tuple[list[int], list[int]]:
    """The places of the names that both have, after so many places that both begin with."""
    there = {name: place for place, name in enumerate(theirs, fixed)}
    pairs = {place: there[name] for place, name in enumerate(ours, fixed) if name in there}
    return [*range(fixed), *pairs], [*range(fixed), *pairs.values()]
