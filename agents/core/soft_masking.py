"""The methods `soft_masking` and `most_visited`: refining a prediction by showing the model a faint copy of it.

Both are off by default, since switching them off changed no figure in docs/benchmarks.md.
"""

from collections import Counter

from agents.core.adapted_model import AdaptedModel, likeliest
from agents.core.augmented import AugmentedExample
from agents.learning.mlp import Matrix

# The numbers below were set by hand, and no measurement of any one of them is on record.

# Each costs a forward pass.
_REFINEMENTS = 6
# How much of each cell a soft mask leaves showing. More keeps the draft as it is, and less ignores it.
_SOFT_SHARE = 0.6


def refined(model: AdaptedModel, views: list[AugmentedExample], probs: Matrix, most_visited: bool) -> bytes:
    """Every cell is partly masked and drawn again, in another view each time."""
    visits = []
    for step in range(_REFINEMENTS):
        probs = model.probs(views[step % len(views)], _SOFT_SHARE * probs)
        visits.append(likeliest(probs))
    return Counter(visits).most_common(1)[0][0] if most_visited else visits[-1]
