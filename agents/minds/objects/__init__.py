"""The mind that learns what each object does, or which objects make the output.

`search` cuts the inputs into objects in one way after another, and each way is a `scene`; `suggestions` puts some
first. Where the size is kept, `actions` and `stamps` list what the objects might draw, `rules` finds which objects
draw what, and `lists` learns a list of such rules. Where it changes, `extraction` cuts out or arranges objects, and
`counting` draws a number.

The direct searches read actions from the outputs, and give them to the same `rules`: `computed` with its
`parameters`, `likenesses` and `decorations`. `rewrites` needs no scene.
"""

from typing import TYPE_CHECKING

from agents.minds.base.searching import Searching, searching_kind, shipped

if TYPE_CHECKING:
    from agents.minds.base.mind import Mind


class Objects(Searching, frozen=True, tag="objects"):
    pass


def _load() -> "Mind":
    from agents.minds.objects.search import MIND

    return MIND


OBJECTS = searching_kind(Objects, _load, shipped("objects", hand_set_share=3, released_study_work=1_000_000))
