"""The ensemble as the registry knows it. It is made of other registered minds, so it is declared here."""

from typing import Annotated, Any, Literal, cast

from msgspec import Meta, defstruct, field

from agents.learning.mlp import Weights
from agents.minds.base.kind import BuiltIn, MindKind
from agents.minds.ensemble import EnsembleSolver
from agents.minds.skills.library import Library
from agents.registry.solvers import solver_for
from agents.registry.table import mind_kinds
from agents.registry.upbringings import load_upbringing
from agents.solver import ShowProgress, Solver
from agents.upbringing import Share, Upbringing
from dsl.inputs import checked


def _possible_members() -> list[BuiltIn]:
    return [each for kind in mind_kinds().values() if kind.searches for each in kind.built_in]


def _default_members() -> tuple[str, ...]:
    return tuple(each.name for each in _possible_members() if each.society == "arc")


class Ensemble(Upbringing, frozen=True, kw_only=True, tag="ensemble"):
    """Searching minds in one process, each with its share of the work. By default, those of the default society."""

    share: Share = 1
    members: tuple[str, ...] = field(default_factory=_default_members)

    def __post_init__(self) -> None:
        # The names are known only at run time. Checking them as a type gives the message that any other key gets.
        names = tuple(each.name for each in _possible_members())
        name = cast(Any, Literal)[names]
        members = Annotated[tuple[name, ...], Meta(min_length=1, max_length=len(names))]  # type: ignore[valid-type]
        checked({"members": list(self.members)}, defstruct("Ensemble", [("members", members)]))


def _build(upbringing: Ensemble, _weights: Weights, library: Library, show_progress: ShowProgress) -> Solver:
    members = map(load_upbringing, upbringing.members)
    return EnsembleSolver([(solver_for(member, show_progress, library), member.share) for member in members])


ENSEMBLE = MindKind(Ensemble, _build)
