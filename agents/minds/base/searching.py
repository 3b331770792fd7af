"""The upbringing that all searching minds have, and how one of them is built and trained."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from msgspec import UNSET, Meta, UnsetType

from agents.learning.cache import cached_weights
from agents.learning.mlp import Weights
from agents.learning.training_inputs import training_inputs
from agents.minds.base.kind import BuiltIn, MindKind
from agents.minds.skills.library import Library
from agents.minds.training.curriculum import ArcCurriculum
from agents.solver import ShowProgress, Solver
from agents.upbringing import BUILT_IN_FOLDER, Chance, Learner, Share
from dsl.inputs import inside
from protocols.values import Name

if TYPE_CHECKING:
    from agents.minds.base.mind import Mind

# What a mind can do without: each of its kinds of search, and then each kind of view.
Part = Literal["direct", "main", "late", "window", "turn", "palette", "patch", "backdrop", "omission", "remainder"]
# The families of operations that are enumerated.
Family = Literal["colours", "geometry", "objects", "painting", "panels", "resizing", "selection", "symmetry"]
MIN_BOLDNESS, MAX_BOLDNESS = 0.01, 100.0
MIN_GROWTH, MAX_GROWTH = 2, 9


class Searching(Learner, frozen=True, kw_only=True):
    """A searching mind's upbringing. With no `curriculum` or `weights`, its order and trust are the hand-set ones.

    `helpers` are the agents that it may hire, the preferred first, for `hire_share` of its work. In an auction, its
    offers are multiplied by `boldness`, and each slice multiplies its work by `growth`. With `prior` false, it
    takes its candidates in the hand-set order. With a `vocabulary`, it enumerates only those families of
    operations. The last five keys are stored only where they are given, so that upbringings without them keep their
    hashes.
    """

    share: Share = 1
    helpers: tuple[Name, ...] = ()
    hire_share: Annotated[float, Meta(gt=0, lt=1)] = 0.5
    curiosity: Annotated[float, Meta(ge=0, le=1000)] = 0.0
    least_chance: Chance = 0.0
    curriculum: ArcCurriculum | None = None
    weights: str = ""
    without: tuple[Part, ...] | UnsetType = UNSET
    boldness: Annotated[float, Meta(ge=MIN_BOLDNESS, le=MAX_BOLDNESS)] | UnsetType = UNSET
    growth: Annotated[int, Meta(ge=MIN_GROWTH, le=MAX_GROWTH)] | UnsetType = UNSET
    prior: bool | UnsetType = UNSET
    vocabulary: Annotated[tuple[Family, ...], Meta(min_length=1)] | UnsetType = UNSET

    @property
    def is_stateless(self) -> bool:
        """A hire makes a job two steps."""
        return not self.helpers


def searching_kind(schema: type[Searching], load: Callable[[], "Mind"], *built_in: BuiltIn) -> MindKind[Searching]:
    """`load` imports the mind, and gives it with its hand-set order and trust."""
    weights = next((each.weights for each in built_in if each.weights), None)
    return MindKind(schema, partial(_build, load), partial(_train, load, weights), built_in, searches=True)


def shipped(name: str, hand_set_share: int, released_study_work: int) -> BuiltIn:
    """A member of the default society, with its upbringing and weights in `agents/upbringings`."""
    file, weights = (BUILT_IN_FOLDER / f"{name}.{ending}" for ending in ("toml", "safetensors"))
    released = (("study_tasks", 1000), ("study_work", released_study_work))
    return BuiltIn(name, file, weights, society="arc", hand_set_share=hand_set_share, released_keys=released)


def _build(
    load: Callable[[], "Mind"],
    upbringing: Searching,
    weights: Weights,
    library: Library,
    show_progress: ShowProgress,
) -> Solver:
    from agents.minds.skills.memory import Memory
    from agents.minds.warm_up import warm_up

    # Only the kernels of modules that have been imported are compiled.
    mind = load()
    has_compiled = warm_up(show_progress)
    mind = replace(
        _with_weights(mind, weights),
        searches=replace(mind.searches, without=upbringing.without or ()),
        memory=Memory(library),
        helpers=upbringing.helpers,
        hire_share=upbringing.hire_share,
        curiosity=upbringing.curiosity,
        least_chance=upbringing.least_chance,
        uses_prior=upbringing.prior is not False,
        vocabulary=upbringing.vocabulary or (),
    )
    mind.has_just_compiled = has_compiled
    return mind


def _with_weights(mind: "Mind", weights: Weights) -> "Mind":
    from agents.minds.guidance.networks import GuidanceNetworks
    from agents.minds.search.evidence import EvidenceWeights

    return replace(mind, networks=GuidanceNetworks(weights), trust=EvidenceWeights.of(weights)) if weights else mind


def _train(
    load: Callable[[], "Mind"],
    shipped_weights: Path | None,
    upbringing: Searching,
    jobs: int,
    show_progress: ShowProgress,
) -> Weights:
    from agents.minds.training.pipeline import train_mind

    name, curriculum = upbringing.mind, upbringing.curriculum
    assert curriculum
    inputs = training_inputs(upbringing, shipped_weights)
    with inside("curriculum.start_from"):
        search = _with_weights(load(), inputs.start).study
    return cached_weights(inputs.recipe, partial(train_mind, name, search, curriculum, inputs, jobs, show_progress))
