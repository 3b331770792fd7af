"""The paper's learner and subjects as the registry knows them."""

from functools import partial

from agents.learning.cache import cached_weights
from agents.learning.mlp import Weights
from agents.minds.base.kind import BuiltIn, MindKind
from agents.paper.learner import PaperLearner
from agents.paper.prior import train_prior
from agents.paper.subjects import CatalogueSubject, MapfitSubject
from agents.paper.upbringing import Catalogue, Mapfit, Paper
from agents.solver import ShowProgress
from agents.upbringing import BUILT_IN_FOLDER

_LEARNERS = tuple(
    BuiltIn(name, BUILT_IN_FOLDER / f"{name}.toml", society="paper")
    for name in ("geo", "colour", "object", "mixed", "noisy")
)


def _train(upbringing: Paper, _jobs: int, show_progress: ShowProgress) -> Weights:
    return cached_weights(upbringing.curriculum, partial(train_prior, upbringing.curriculum, show_progress))


PAPER = MindKind(Paper, lambda upbringing, weights, *_: PaperLearner(weights, upbringing), _train, _LEARNERS)
CATALOGUE = MindKind(Catalogue, lambda upbringing, *_: CatalogueSubject(upbringing))
MAPFIT = MindKind(Mapfit, lambda upbringing, *_: MapfitSubject(upbringing))
