"""The mind that tries programs cheapest first, and paints their results over each other.

Its `search` gives most of the work to the shared enumeration of whole-grid
operations and skills, and the rest to short rules that combine the grids which came nearest. Before that, it
searches for chains of `masks`.
"""

from typing import TYPE_CHECKING

from agents.minds.base.searching import Searching, searching_kind, shipped

if TYPE_CHECKING:
    from agents.minds.base.mind import Mind


class Composer(Searching, frozen=True, tag="composer"):
    pass


def _load() -> "Mind":
    from agents.minds.composer.search import MIND

    return MIND


COMPOSER = searching_kind(Composer, _load, shipped("composer", hand_set_share=1, released_study_work=100_000))
