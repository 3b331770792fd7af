"""The method `depth_first`: finding other likely answers by branching on the least certain cell.

It is off by default, since switching it off changed no figure in docs/benchmarks.md.
"""

from collections.abc import Iterator

import numpy as np

from agents.core.adapted_model import AdaptedModel, likeliest
from agents.core.augmented import AugmentedExample
from agents.core.inputs import draft_of
from agents.learning.mlp import Matrix
from dsl.language.values import CLEAR

# The numbers below were set by hand, and no measurement of any one of them is on record.

# A branch less likely than the first is dropped, and a cell surer than the second is not branched on.
_LEAST_PATH_CHANCE = 0.08
_SURE_CELL = 0.8
# Each costs a forward pass.
_MAX_BRANCHINGS = 4


def alternatives(model: AdaptedModel, views: list[AugmentedExample], first: Matrix) -> Iterator[bytes]:
    """The least certain cell is fixed at each likely colour, and the rest are drawn again in sight of it."""
    paths = [(1.0, np.full(len(first), CLEAR, np.int32))]
    for branching in range(1 + _MAX_BRANCHINGS):
        if not paths:
            return
        chance, fixed = paths.pop()
        probs = model.probs(views[branching % len(views)], draft_of(fixed)) if branching else first.copy()
        probs[fixed != CLEAR] = draft_of(fixed[fixed != CLEAR])
        yield likeliest(probs)
        cell = probs.max(axis=1).argmin()
        for colour in np.argsort(probs[cell])[-2:] if probs[cell].max() < _SURE_CELL else ():
            if chance * probs[cell, colour] >= _LEAST_PATH_CHANCE:
                paths.append((chance * probs[cell, colour], np.where(np.arange(len(fixed)) == cell, colour, fixed)))
