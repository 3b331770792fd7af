"""The mind that looks for structure in the whole grid: symmetry, periods, panels and tilings.

`mending` proposes grids that repair or continue a pattern, `assembling` grids put together from parts of the input,
and `lookup` a table of fixed pictures. `search` tries them in the prior's order, and then combines the nearest by
rules.
"""

from typing import TYPE_CHECKING

from agents.minds.base.searching import Searching, searching_kind, shipped

if TYPE_CHECKING:
    from agents.minds.base.mind import Mind


class Patterns(Searching, frozen=True, tag="patterns"):
    pass


def _load() -> "Mind":
    from agents.minds.patterns.search import MIND

    return MIND


PATTERNS = searching_kind(Patterns, _load, shipped("patterns", hand_set_share=2, released_study_work=200_000))
