"""The core as the registry knows it."""

from functools import partial

from agents.core.upbringing import Core
from agents.learning.cache import cached_weights, checkpoint_of
from agents.learning.mlp import Weights, count_parameters
from agents.learning.training_inputs import training_inputs
from agents.learning.training_tasks import content_digest
from agents.minds.base.kind import BuiltIn, MindKind
from agents.minds.skills.library import Library
from agents.solver import ShowProgress, Solver
from agents.upbringing import BUILT_IN_FOLDER
from dsl.task import Puzzle, Task

# The `standard` budget. docs/benchmarks.md measures what the core adds there.
_LEAST_BUDGET_SECONDS = 3.0


def _build(upbringing: Core, weights: Weights, _library: Library, show_progress: ShowProgress) -> Solver:
    from agents.core.meta_weights import MetaWeights
    from agents.core.solver import CoreSolver
    from agents.minds.warm_up import warm_up

    has_compiled = warm_up(show_progress)
    solver = CoreSolver(MetaWeights.of(weights), upbringing.methods)
    solver.has_just_compiled, solver.parameters = has_compiled, count_parameters(weights)
    return solver


def _train(upbringing: Core, jobs: int, show_progress: ShowProgress) -> Weights:
    from agents.core.raising.pipeline import raise_core

    inputs = training_inputs(upbringing, _BUILT_IN.weights)
    # The core learns from whole lists, and the puzzles that stand for them in the recipe hold only some pairs.
    recipe = inputs.recipe, content_digest(Task("", Puzzle(tuple(rule), ()), ()) for rule in inputs.rules)
    train = partial(raise_core, upbringing.curriculum, inputs, checkpoint_of(recipe), jobs, show_progress)
    return cached_weights(recipe, train)


_BUILT_IN = BuiltIn(
    "core",
    BUILT_IN_FOLDER / "core.toml",
    BUILT_IN_FOLDER / "core.safetensors",
    society="arc",
    least_budget_seconds=_LEAST_BUDGET_SECONDS,
)
CORE = MindKind(Core, _build, _train, (_BUILT_IN,))
