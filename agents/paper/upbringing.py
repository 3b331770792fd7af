"""The keys of the paper's upbringings. docs/paper.md describes them."""

from typing import Annotated

from msgspec import Meta

from agents.upbringing import Chance, Learner, Seed, Table, Upbringing
from dsl.paper.operations import OPERATIONS, Family

Programs = Annotated[int, Meta(ge=1, le=1000)]


class PaperCurriculum(Table, frozen=True, kw_only=True):
    """With no `family`, all 16 operations. `label_noise` is the chance that a label names another operation."""

    family: Family | None = None
    seed: Seed = 0
    rows: Annotated[int, Meta(ge=1, le=1_000_000)] = 1600
    epochs: Annotated[int, Meta(ge=0, le=1000)] = 6
    label_noise: Chance = 0.0
    shuffled: bool = False
    residuals: bool = False


class Paper(Learner, frozen=True, kw_only=True, tag="paper"):
    confidence: Chance = 0.74
    beam: Annotated[int, Meta(ge=1, le=len(OPERATIONS))] = 6
    programs: Programs = 48
    curiosity: Annotated[float, Meta(ge=0, le=1000)] = 0.0
    hires: bool = False
    curriculum: PaperCurriculum = PaperCurriculum()
    weights: str = ""

    @property
    def is_stateless(self) -> bool:
        """A curious learner remembers what it has seen."""
        return not self.curiosity


class Catalogue(Upbringing, frozen=True, kw_only=True, tag="catalogue"):
    family: Family
    confidence: Chance
    programs: Programs = 48


class Mapfit(Upbringing, frozen=True, kw_only=True, tag="mapfit"):
    confidence: Chance
