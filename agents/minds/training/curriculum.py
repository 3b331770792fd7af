"""The keys of a searching mind's curriculum. docs/learning.md describes them."""

from typing import Annotated

from msgspec import UNSET, Meta

from agents.upbringing import Chance, NameOrPath, Seed, Shares, Sources, Table, TaskCount, Weight


class Topics(Shares, frozen=True, kw_only=True):
    """Each one's share of the prior's examples. All but the first two are families of generated tasks."""

    solved: Weight = 0
    by_products: Weight = 0
    whole: Weight = 0
    cell: Weight = 0
    object: Weight = 0
    relay: Weight = 0
    chain: Weight = 0
    habit: Weight = 0


class ArcCurriculum(Table, frozen=True, kw_only=True):
    seed: Seed = 0
    study_tasks: TaskCount = 1000
    study_work: Annotated[int, Meta(ge=1, le=100_000_000)] = 800_000
    topics: Topics = Topics(solved=2, by_products=1)
    rounds: Annotated[int, Meta(ge=0, le=5000)] = 300
    width: Annotated[int, Meta(ge=1, le=1024)] = 96
    changed_problems: Chance = 0.2
    curious: bool = False
    shuffled: bool = False
    tasks: Sources = UNSET
    start_from: NameOrPath = UNSET
