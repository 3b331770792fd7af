"""One search of one view."""

import math
from dataclasses import dataclass

from agents.minds.guidance.values import StepValue
from agents.minds.search.problem import Search
from agents.minds.search.views import View


@dataclass(frozen=True)
class SearchStep:
    """`noise` seeds a change to the costs by which the search chooses. With 0 there is none.

    A step `is_basic` if it is a direct or main search of a first view. Its `value` is the network's, if any.
    """

    search: Search
    view: View
    work: float
    promise: float = 1.0
    tolerance: float = math.inf
    noise: int = 0
    is_basic: bool = False
    value: StepValue | None = None

    @property
    def name(self) -> str:
        """That of its search, by which a weights file knows it."""
        return name_of(self.search)


def name_of(search: Search) -> str:
    """Each mind calls its main search `search`, so those go by their packages."""
    return search.__module__.split(".")[-2] if search.__name__ == "search" else search.__name__
