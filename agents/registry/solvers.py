"""From an upbringing to its weights, and to a solver that is ready for the first round."""

from pathlib import Path

from msgspec import structs

from agents.learning.mlp import Weights
from agents.learning.weights import read_weights
from agents.minds.skills.library import EMPTY_LIBRARY, Library
from agents.registry.table import mind_kinds
from agents.registry.upbringings import load_upbringing
from agents.solver import ShowProgress, Solver, quietly
from agents.upbringing import Learner, Upbringing


def solver_for(
    upbringing: Upbringing, show_progress: ShowProgress = quietly, library: Library = EMPTY_LIBRARY
) -> Solver:
    return mind_kinds()[upbringing.mind].build(
        upbringing, weights_of(upbringing, show_progress), library, show_progress
    )


def weights_of(upbringing: Upbringing, show_progress: ShowProgress = quietly, jobs: int = 1) -> Weights:
    """Those that it names, or those shipped for its curriculum, or else raised. Empty if it learns nothing."""
    if not isinstance(upbringing, Learner) or not (upbringing.weights or upbringing.curriculum):
        return {}
    if path := Path(upbringing.weights) if upbringing.weights else _shipped_weights(upbringing):
        return read_weights(path, upbringing.mind)[0]
    return raised_weights(upbringing, show_progress, jobs)


def raised_weights(upbringing: Learner, show_progress: ShowProgress, jobs: int) -> Weights:
    """From its curriculum, or from the cache if this code has raised them before."""
    train = mind_kinds()[upbringing.mind].train
    assert train, "a learner's kind says how to train it"
    return train(upbringing, jobs, show_progress)


def _shipped_weights(upbringing: Learner) -> Path | None:
    for each in mind_kinds()[upbringing.mind].built_in:
        shipped = each.weights and load_upbringing(each.name)
        if isinstance(shipped, Learner):
            released = structs.replace(shipped.curriculum, **dict(each.released_keys))
            if upbringing.curriculum in (shipped.curriculum, released):
                return each.weights
    return None
