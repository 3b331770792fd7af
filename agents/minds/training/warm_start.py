"""Going on from a mind's earlier weights."""

from collections.abc import Sequence

import numpy as np

from agents.learning.mlp import Weights, part_of
from agents.minds.guidance.inputs import names_in
from agents.minds.guidance.networks import unmet_surprise
from agents.minds.training.curriculum import ArcCurriculum
from dsl.inputs import InputError, inside


def check_start(start: Weights, curriculum: ArcCurriculum) -> None:
    """Whether weights that a mind can search with also have the shape that the curriculum asks for."""
    with inside("curriculum.start_from"):
        if part_of(start, "prior").keys() != {"w0", "b0", "w1", "b1"}:
            raise InputError("the weights do not have this mind's shapes")
        if (width := len(start["prior.b0"])) != curriculum.width:
            raise InputError(f"these weights need width = {width} in the curriculum")


def with_tokens(start: Weights, tokens: Sequence[str]) -> tuple[list[str], Weights]:
    """The tokens of both, and a copy of the weights whose prior has an output for each.

    A new token begins as likely as it was while the prior did not know it, so the copy searches as they did.
    """
    known = names_in(start["tokens"])
    new = sorted(set(tokens) - set(known))
    weights = {name: each if name == "searches" else each.astype(np.float32) for name, each in start.items()}
    del weights["tokens"]
    weights["prior.w1"] = np.pad(weights["prior.w1"], ((0, 0), (0, len(new))))
    logits = -np.log(np.expm1([unmet_surprise(token) for token in new]))
    weights["prior.b1"] = np.concatenate([weights["prior.b1"], logits], dtype=np.float32)
    return [*known, *new], weights
