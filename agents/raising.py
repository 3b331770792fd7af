"""From an upbringing to its weights, and to a solver that is ready for the first round."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from agents.learning.cache import cached_weights, checkpoint_of, code_digest
from agents.learning.mlp import Weights
from agents.learning.weights import read_weights
from agents.minds.ensemble import EnsembleSolver
from agents.minds.skills.library import EMPTY_LIBRARY, Library
from agents.paper.learner import PaperLearner
from agents.paper.prior import train_prior
from agents.paper.subjects import CatalogueSubject, MapfitSubject
from agents.solver import ShowProgress, Solver, quietly
from agents.upbringing import (
    BUILT_IN_FOLDER,
    Arc,
    Catalogue,
    Core,
    Ensemble,
    Learner,
    Mapfit,
    Paper,
    Upbringing,
    load_upbringing,
)


def weights_of(upbringing: Upbringing | Arc, show_progress: ShowProgress = quietly, jobs: int = 1) -> Weights:
    """Those that it names, or those shipped for its curriculum, or else raised. Empty if it learns nothing."""
    if not isinstance(upbringing, Learner) or not (upbringing.weights or upbringing.curriculum):
        return {}
    if upbringing.weights:
        return read_weights(Path(upbringing.weights), upbringing.mind)[0]
    built_in = load_upbringing(upbringing.mind) if isinstance(upbringing, Arc | Core) else None
    if isinstance(built_in, Arc | Core) and built_in.curriculum == upbringing.curriculum:
        return read_weights(BUILT_IN_FOLDER / f"{upbringing.mind}.safetensors", upbringing.mind)[0]
    return raised_weights(upbringing, show_progress, jobs)


def raised_weights(upbringing: Learner, show_progress: ShowProgress, jobs: int) -> Weights:
    """From its curriculum, or from the cache if this code has raised them before."""
    if isinstance(upbringing, Paper):
        return cached_weights(upbringing.curriculum, partial(train_prior, upbringing.curriculum, show_progress))
    # Numba costs a second and 100 MB, so only the agents that use it import it.
    if isinstance(upbringing, Core):
        from agents.core.meta_training import raise_core

        whole = (upbringing.curriculum, code_digest())
        return cached_weights(whole, partial(raise_core, whole[0], checkpoint_of(whole), jobs, show_progress))
    from agents.minds.training.pipeline import train_mind

    assert upbringing.curriculum
    recipe = (upbringing.mind, upbringing.curriculum)
    return cached_weights((*recipe, code_digest()), partial(train_mind, *recipe, jobs, show_progress))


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
        case Core():
            return _core(upbringing, show_progress)
        case _:
            return _arc_mind(upbringing, show_progress, library)


def _arc_mind(upbringing: Arc, show_progress: ShowProgress, library: Library) -> Solver:
    from agents.minds.base.mind import hand_set_mind
    from agents.minds.guidance.networks import GuidanceNetworks
    from agents.minds.search.evidence import EvidenceWeights
    from agents.minds.skills.memory import Memory
    from agents.minds.warm_up import warm_up

    mind = hand_set_mind(upbringing.mind)
    has_compiled = warm_up(show_progress)
    if weights := weights_of(upbringing, show_progress):
        networks = GuidanceNetworks(weights)
        mind = replace(mind, networks=networks, trust=EvidenceWeights(*networks.trust))
    habits = {name: getattr(upbringing, name) for name in ("helpers", "hire_share", "curiosity", "least_chance")}
    mind = replace(mind, memory=Memory(library), **habits)
    mind.has_just_compiled = has_compiled
    return mind


def _core(upbringing: Core, show_progress: ShowProgress) -> Solver:
    from agents.core.meta_weights import MetaWeights
    from agents.core.solver import CoreSolver
    from agents.minds.warm_up import warm_up

    has_compiled = warm_up(show_progress)
    solver = CoreSolver(MetaWeights.of(weights_of(upbringing, show_progress)), upbringing.methods)
    solver.has_just_compiled = has_compiled
    return solver
