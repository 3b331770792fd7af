"""From an upbringing to its weights, and to a solver that is ready for the first round."""

from dataclasses import replace
from functools import partial
from importlib import import_module

from agents.cache import cached_weights
from agents.ensemble import EnsembleSolver
from agents.library import EMPTY_LIBRARY, Library
from agents.network import Weights
from agents.paper.learner import PaperLearner
from agents.paper.prior import train_prior
from agents.paper.subjects import CatalogueSubject, MapfitSubject
from agents.solver import ShowProgress, Solver
from agents.upbringing import Arc, Catalogue, Ensemble, Mapfit, Paper, Upbringing, load_upbringing


def quietly(_doing: str, _done: int, _total: int) -> None:
    pass


def weights_of(upbringing: Upbringing, show_progress: ShowProgress = quietly) -> Weights:
    """Empty for a mind that learns nothing."""
    if isinstance(upbringing, Paper):
        return cached_weights(upbringing.curriculum, partial(train_prior, upbringing.curriculum, show_progress))
    return {}


def solver_for(
    upbringing: Upbringing, show_progress: ShowProgress = quietly, library: Library = EMPTY_LIBRARY
) -> Solver:
    match upbringing:
        case Paper():
            return PaperLearner(weights_of(upbringing, show_progress), upbringing)
        case Catalogue():
            return CatalogueSubject(upbringing)
        case Mapfit():
            return MapfitSubject(upbringing)
        case Ensemble():
            members = map(load_upbringing, upbringing.members)
            return EnsembleSolver(
                [(solver_for(member, show_progress, library), member.share) for member in members]
            )
        case _:
            return _arc_mind(upbringing, show_progress, library)


def _arc_mind(upbringing: Arc, show_progress: ShowProgress, library: Library) -> Solver:
    # Numba costs a second and 100 MB, so only the agents that use it import it.
    from agents.minds.memory import Memory
    from agents.minds.warm_up import warm_up

    design = import_module(f"agents.minds.{upbringing.mind}.search").MIND
    mind: Solver = replace(
        design, helpers=upbringing.helpers, hire_share=upbringing.hire_share, memory=Memory(library)
    )
    mind.has_just_compiled = warm_up(show_progress)
    return mind
