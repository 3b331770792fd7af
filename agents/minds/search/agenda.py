"""Which view a mind searches next, how widely, and with what share of the work that is left.

An agenda is a generator, so it sees the near misses of the steps so far, and can offer what they leave undone as
further views. The hand-set one takes further views and near misses in turn. The learned one is a priority queue,
ordered by each view's predicted chance of giving the answer.
"""

import heapq
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count

from agents.minds.guidance.networks import GuidanceNetworks
from agents.minds.search.findings import Findings
from agents.minds.search.problem import Problem, Search
from agents.minds.search.views import View, full_size, further_views, main_views

# The numbers below were set by hand, and no measurement of any one of them is on record.

# The most that a main view and a further one may spend of the work that is left. Larger shares search fewer views
# more deeply.
_MAIN_SHARE = 0.65
_FURTHER_SHARE = 0.2
# How many near misses are gone on from. More can finish worse ones, with work that other views would get.
_SECOND_PASSES = 30
# A view's second search, without the prior's pruning, repeats much of the first, so it waits behind other views.
_WHOLE_DISCOUNT = 0.15
# Likewise for a view that leaves a demonstration out, which is much like the view that it is built on.
_OMISSION_DISCOUNT = 0.5


@dataclass(frozen=True)
class SearchStep:
    search: Search
    view: View
    share: float
    tolerance: float = math.inf
    promise: float = 1.0


def hand_set_agenda(
    problem: Problem, findings: Findings, search: Search, finishers: Sequence[Search]
) -> Iterator[SearchStep]:
    main = main_views(problem)
    base = full_size(problem, main)
    yield from (SearchStep(search, view, _MAIN_SHARE) for view in main[: main.index(base) + 1])
    further = [*main[main.index(base) + 1 :], *further_views(base)]
    for turn in range(max(len(further), _SECOND_PASSES)):
        yield from (SearchStep(search, view, _FURTHER_SHARE) for view in further[turn : turn + 1])
        if turn < _SECOND_PASSES and (rest := findings.best_near_miss()):
            yield from (SearchStep(finisher, rest, _FURTHER_SHARE) for finisher in finishers)


def learned_agenda(
    problem: Problem,
    findings: Findings,
    search: Search,
    finishers: Sequence[Search],
    networks: GuidanceNetworks,
    tolerance: float,
) -> Iterator[SearchStep]:
    """The main views, then the others by their promise. Each is searched within the tolerance, and later whole."""
    waiting: list[tuple[float, int, SearchStep]] = []
    order, remainders = count(), 0

    def add(step: SearchStep, promise: float) -> None:
        heapq.heappush(waiting, (-promise, next(order), replace(step, tolerance=tolerance, promise=promise)))
        if tolerance < math.inf:
            heapq.heappush(waiting, (-promise * _WHOLE_DISCOUNT, next(order), replace(step, promise=promise)))

    def add_further(each: Search, view: View, discount: float = 1.0) -> None:
        add(SearchStep(each, view, _FURTHER_SHARE), discount * networks.promise(view.problem.sketch, view.kind))

    main = main_views(problem)
    base = full_size(problem, main)
    for view in main[: main.index(base) + 1]:
        add(SearchStep(search, view, _MAIN_SHARE), 1.0)
    yield heapq.heappop(waiting)[2]
    for view in (*main[main.index(base) + 1 :], *further_views(base)):
        add_further(search, view, _OMISSION_DISCOUNT if view.omits else 1.0)
    while True:
        if remainders < _SECOND_PASSES and (rest := findings.best_near_miss()):
            remainders += 1
            for finisher in finishers:
                add_further(finisher, rest, 1 / remainders)
        if not waiting:
            return
        yield heapq.heappop(waiting)[2]
