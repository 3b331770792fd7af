"""The mind that learns which colour each cell gets, as a short list of rules.

`vocabulary` lists several hundred facts about a cell. `search` learns lists over them, upright and in all eight
turns at once, and then with other beams and without the facts that it has just used. It also revises those lists,
and learns from the rarer `further_facts`. `growth` learns local rules that are repeated until nothing changes.
Where the output has another size, the rules start from the nearest few canvases.
"""

from typing import TYPE_CHECKING

from agents.minds.base.searching import Searching, searching_kind, shipped

if TYPE_CHECKING:
    from agents.minds.base.mind import Mind


class Cells(Searching, frozen=True, tag="cells"):
    pass


def _load() -> "Mind":
    from agents.minds.cells.search import MIND

    return MIND


CELLS = searching_kind(Cells, _load, shipped("cells", hand_set_share=2, released_study_work=800_000))
