"""The keys of the core's upbringing. docs/core.md describes them, and docs/benchmarks.md what each is worth."""

from typing import Annotated

from msgspec import UNSET, Meta, UnsetType

from agents.upbringing import Chance, Learner, NameOrPath, Seed, Share, Shares, Sources, Table, TaskCount, Weight


class Exercises(Shares, frozen=True, kw_only=True):
    """Each one's share of the core's training steps."""

    predict: Share = 7
    model_inputs: Weight = 1
    verify: Weight = 1
    choose: Weight = 1


class CoreCurriculum(Table, frozen=True, kw_only=True):
    """What the core's raising runs on, and the network's size."""

    seed: Seed = 0
    width: Annotated[int, Meta(ge=8, le=1600)] = 16
    steps: Annotated[int, Meta(ge=1, le=64)] = 3
    episodes: Annotated[int, Meta(ge=0, le=10_000_000)] = 6000
    study_tasks: TaskCount = 1000
    generated: Chance = 0.2
    changed_problems: Chance = 0.2
    exercises: Exercises = Exercises()
    tasks: Sources = UNSET
    start_from: NameOrPath = UNSET
    # These two are stored only where they are given, so that upbringings without them keep their hashes.
    shuffled: bool | UnsetType = UNSET
    network: bool | UnsetType = UNSET

    @property
    def raises_network(self) -> bool:
        """Unless `network` says, it does if one of the keys that govern only that stage was changed."""
        usual = CoreCurriculum()
        changed = any(
            getattr(self, key) != getattr(usual, key) for key in ("generated", "changed_problems", "exercises")
        )
        return changed if self.network is UNSET else self.network

    def __post_init__(self) -> None:
        if self.shuffled and self.raises_network:
            raise ValueError("the starting network cannot be raised on shuffled labels; set network = false")


class Methods(Table, frozen=True, kw_only=True):
    test_time_training: bool = True
    facts: bool = True
    voting: bool = True
    soft_masking: bool = False
    most_visited: bool = False
    depth_first: bool = False
    product_of_experts: bool = True
    verifier: bool = False


class Core(Learner, frozen=True, kw_only=True, tag="core"):
    share: Share = 1
    methods: Methods = Methods()
    curriculum: CoreCurriculum = CoreCurriculum()
    weights: str = ""
