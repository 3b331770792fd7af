"""What the core brings to every puzzle. It is raised once, and no puzzle changes it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from agents.core.channels import MAX_LAYERS, channel_table
from agents.core.chooser import STATISTICS
from agents.core.families import seldom_used
from agents.core.hyperparameters import MAX_LOG_SCALE, Hyperparameters
from agents.core.inputs import FIXED_INPUTS, FIXED_OUTPUTS
from agents.core.model import fresh_network, shapes
from agents.core.vote_features import MAX_VOTE_WEIGHT, UNRAISED_VOTE, VoteFeatures
from agents.learning.mlp import Matrix, Weights, is_network, part_of
from dsl.inputs import InputError
from dsl.language.values import Mask

# Version 1 has no `version`, and only the network and the prices.
_VERSION = 2

# The numbers below were set by hand, and no measurement of any one of them is on record.

# Before any raising: how much a source's cost lowers its logit, and the logit of the cell's own colour. Higher
# values start from a firmer guess that nothing changes, which takes more steps to unlearn.
_SOURCE_PRICE = 0.5
_SELF_BIAS = 3.0


@dataclass(frozen=True)
class MetaWeights:
    """The `network` that every fit starts from, with `steps` of recursion, and all that guides the fit.

    The head has a column for every source of the channel table. `prices` and `uses` have a number for each channel.
    The `chooser` is empty until it is raised. `log_scales` has a row for upright fits and one for turned fits.
    """

    network: Weights
    prices: Matrix
    steps: int
    uses: Matrix
    chooser: Weights = field(default_factory=dict)
    log_scales: Matrix = field(default_factory=lambda: np.zeros((2, len(Hyperparameters._fields)), np.float32))
    vote: VoteFeatures = UNRAISED_VOTE

    @property
    def width(self) -> int:
        return len(self.network["head"])

    def hyperparameters(self, is_turned: bool) -> Hyperparameters:
        return Hyperparameters.scaled(self.log_scales[int(is_turned)])

    def skipped(self, turns: Sequence[int]) -> Mask | None:
        """The channels that are not computed. In eight turns, computing them all takes longer than the fit."""
        return seldom_used(self.uses) if len(turns) > 1 else None

    @classmethod
    def neutral(cls, width: int, steps: int, seed: int = 0) -> "MetaWeights":
        """It leaves cells as they are, and prefers cheap facts to dear ones."""
        known = channel_table()
        network = fresh_network(width, FIXED_INPUTS, FIXED_OUTPUTS + len(known.sources), seed)
        network["head_bias"][FIXED_OUTPUTS:] = -_SOURCE_PRICE * np.array(list(known.sources.values()))
        network["head_bias"][FIXED_OUTPUTS + MAX_LAYERS] = _SELF_BIAS
        return cls(network, known.channel_prices, steps, np.zeros_like(known.channel_prices))

    def as_weights(self) -> Weights:
        """Channels and sources are kept by name, so that the weights still fit when the facts have changed."""
        names = {"channels": channel_table().channels, "sources": channel_table().sources}
        texts = {key: np.frombuffer("\n".join(each).encode(), np.uint8) for key, each in names.items()}
        numbers = {"steps": np.array([self.steps], np.int32), "version": np.array([_VERSION], np.int32)}
        parts = {
            "chooser": self.chooser,
            "log_scales": dict(zip(Hyperparameters._fields, self.log_scales.T.copy(), strict=True)),
            "vote": dict(zip(VoteFeatures._fields, np.array(self.vote, np.float32)[:, None], strict=True)),
        }
        arrays = {f"{part}.{name}": array for part, each in parts.items() for name, array in each.items()}
        return {**self.network, "prices": self.prices, "uses": self.uses, **numbers, **texts, **arrays}

    @classmethod
    def of(cls, weights: Weights) -> "MetaWeights":
        if (version := np.ravel(weights.get("version", 1)).tolist()) not in ([1], [_VERSION]):
            raise InputError("these weights are of a later version of the core; upgrade arc-society")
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
        if version == [_VERSION]:
            uses = _checked(weights, "uses", len(channels), 0, np.inf)
            result.uses[ours] = uses[theirs]
            result = _with_guidance(result, weights)
        ours, theirs = _shared(list(known.sources), sources, FIXED_OUTPUTS)
        for name in ("head", "head_bias"):
            result.network[name][..., ours] = weights[name][..., theirs]
        return result


def _with_guidance(result: MetaWeights, weights: Weights) -> MetaWeights:
    if (chooser := part_of(weights, "chooser")) and not is_network(chooser, STATISTICS, 1):
        raise InputError("these weights do not have the shapes of the core's chooser")
    log_scales = [
        _checked(weights, f"log_scales.{name}", 2, -MAX_LOG_SCALE, MAX_LOG_SCALE)
        for name in Hyperparameters._fields
    ]
    vote = (
        _checked(weights, f"vote.{name}", 1, -MAX_VOTE_WEIGHT, MAX_VOTE_WEIGHT).item()
        for name in VoteFeatures._fields
    )
    return replace(result, chooser=chooser, log_scales=np.column_stack(log_scales), vote=VoteFeatures(*vote))


def _checked(weights: Weights, name: str, size: int, least: float, most: float) -> Matrix:
    if name not in weights or weights[name].shape != (size,):
        raise InputError(f"these weights do not have the shapes of the core's {name}")
    if weights[name].min() < least or weights[name].max() > most:
        raise InputError(f"the core's {name} must be from {least:g} to {most:g}")
    return weights[name].astype(np.float32)


def _names(weights: Weights, key: str) -> list[str]:
    return weights[key].tobytes().decode(errors="replace").split("\n") if key in weights else []


def _shared(ours: list[str], theirs: list[str], fixed: int) -> tuple[list[int], list[int]]:
    """The places of the names that both have, after so many places that both begin with."""
    there = {name: place for place, name in enumerate(theirs, fixed)}
    pairs = {place: there[name] for place, name in enumerate(ours, fixed) if name in there}
    return [*range(fixed), *pairs], [*range(fixed), *pairs.values()]
