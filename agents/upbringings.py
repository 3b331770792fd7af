"""The built-in upbringings: which mind an agent has, what it was raised on, and what it charges."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from importlib import import_module

from agents.cache import cached_weights
from agents.paper.learner import PaperLearner
from agents.paper.prior import Curriculum, train_prior
from agents.solver import ShowProgress, Solver

DEFAULT_PRICE_BPS = 5000


@dataclass(frozen=True)
class Upbringing:
    """`share` is its default weight in a roster's split of the budget. Only `paper` rules have a price."""

    raise_mind: Callable[[ShowProgress], Solver]
    share: int
    price_bps: int = DEFAULT_PRICE_BPS


def _paper(name: str, curriculum: Curriculum, confidence: float, price_bps: int) -> Upbringing:
    def raise_mind(show_progress: ShowProgress) -> Solver:
        weights = cached_weights(f"paper-{name}", partial(train_prior, curriculum, show_progress))
        curious = name == "mixed"
        return PaperLearner(weights, confidence, curiosity=1.5 * curious, hires=curious)

    return Upbringing(raise_mind, share=0, price_bps=price_bps)


def _mind(name: str, share: int) -> Upbringing:
    def raise_mind(show_progress: ShowProgress) -> Solver:
        # Numba costs a second and 100 MB, so only the agents that use it import it.
        from agents.minds.warm_up import warm_up

        mind: Solver = import_module(f"agents.minds.{name}.search").MIND
        mind.has_just_compiled = warm_up(show_progress)
        return mind

    return Upbringing(raise_mind, share)


PAPER_UPBRINGINGS = {
    "geo": _paper("geo", Curriculum("geometry", seed=1), 0.95, 3400),
    "colour": _paper("colour", Curriculum("colour", seed=2), 0.95, 3400),
    "object": _paper("object", Curriculum("object", seed=3), 0.93, 5000),
    "mixed": _paper("mixed", Curriculum(None, seed=4), 0.74, 6600),
    "noisy": _paper("noisy", Curriculum(None, seed=5, rows=200, label_noise=0.25), 0.91, 3600),
}
MINDS = {
    name: _mind(name, share) for name, share in {"cells": 7, "composer": 2, "objects": 8, "patterns": 2}.items()
}
UPBRINGINGS = MINDS | PAPER_UPBRINGINGS
