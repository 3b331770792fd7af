"""What a mind searches next: a queue of steps, each one search of one view, with the likeliest first.

The queue never runs out. Each step that is taken adds more:

- a near miss adds what it leaves undone, as a view for the next program to start from;
- a view adds the further views that can be built on it;
- a step that ran out of work comes back with four times as much;
- the first view is searched again and again, each time under other noise in the costs.

A step's promise is its chance of solving the puzzle for a million units of work, as the mind's value network
estimates it. Without that network, all of a view's searches have the view's promise.

A step's work does not depend on the budget. So a longer search begins as a shorter one does, and the work can be
bought in slices.
"""

import heapq
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import count

from agents.minds.guidance.networks import GuidanceNetworks
from agents.minds.guidance.values import StepValue
from agents.minds.search.findings import Findings
from agents.minds.search.problem import Problem, Search
from agents.minds.search.step import SearchStep, name_of
from agents.minds.search.views import FURTHER_VIEWS, View, full_size, further_views, main_views
from agents.solver import Progress

# The numbers below were set by hand, and no measurement of any one of them is on record.

# The work of a direct search of a main view, and the share of any search's work that other views get.
_DIRECT_WORK, _FURTHER_SHARE = 80_000, 0.5
# How much more work a step comes back with, and the most that it gets. A search holds what it has computed, so this
# also bounds a mind's memory.
_GROWTH, _MOST_WORK = 4, 4_000_000
# What a step's promise is multiplied by: when it comes back with more work; without the prior's pruning; for a view
# built on a further one; for one that leaves a demonstration out; for the first search under noise; and for a late
# search.
_AGAIN, _UNPRUNED, _NESTED, _OMISSION, _NOISY, _LATE = 0.06, 0.15, 0.15, 0.5, 0.04, 0.2
# The promise of each kind of view. With a value network, it only decides when views are built on that one.
_HAND_SET = {"window": 0.5, "lattice": 0.3, "turn": 0.2, "remainder": 0.2, "omission": 0.1}
_OTHER_KINDS = 0.15


@dataclass(frozen=True)
class Searches:
    """A mind's searches. `main` gets `work` on a main view, at first.

    `finishers` take its place on what a near miss leaves undone. `direct` searches read a rule off the outputs, end
    quickly, and in the hand-set order go first on every view. `late` ones cost much for what they solve, and there
    wait behind the likelier views. So do `borrowed` ones, which are other minds' and only finish near misses. The
    agenda does `without` the searches and the kinds of view that are named there.
    """

    main: Search
    work: float = 200_000
    finishers: tuple[Search, ...] = ()
    direct: tuple[Search, ...] = ()
    late: tuple[Search, ...] = ()
    borrowed: tuple[Search, ...] = ()
    without: tuple[str, ...] = ()


class Agenda:
    """With `networks`, they give the steps' promises, and a search first keeps within the prior's `tolerance`."""

    def __init__(
        self, findings: Findings, searches: Searches, networks: GuidanceNetworks | None, tolerance: float
    ) -> None:
        self.findings, self._searches, self._networks = findings, searches, networks
        self._tolerance = tolerance if networks else math.inf
        # Finding a view's further views takes work, so that too waits for its turn.
        self._waiting: list[tuple[float, int, SearchStep | Callable[[], None]]] = []
        self._order = count()

    def steps(self, problem: Problem) -> Iterator[SearchStep]:
        """Each must have been run before the next is asked for."""
        main, spending = main_views(problem), problem.meter.count
        base = full_size(problem, main)
        for view in main[: main.index(base) + 1]:
            self._add_searches(view, 1.0, is_basic=True)
        self._wait(0.99, partial(self._add_views, [*main[main.index(base) + 1 :]], 1.0))
        self._wait(0.99, partial(self._build_on, base, 1.0, tuple(FURTHER_VIEWS)))
        for view in main[: main.index(base)]:
            self._wait(0.99, partial(self._build_on, view, 0.5, _without("omission")))
        if "remainder" not in self._searches.without:
            self._wait(0.99, partial(self._go_on_from_near_miss, 1))
        self._add(SearchStep(self._searches.main, main[0], self._searches.work, _NOISY, noise=1))
        while True:
            step = heapq.heappop(self._waiting)[2]
            if callable(step):
                step()
                continue
            cutoffs = spending.cutoffs
            yield step
            if step.noise:
                view = main[step.noise % (main.index(base) + 1)]
                self._add(replace(step, view=view, promise=_NOISY / (1 + step.noise), noise=step.noise + 1))
            elif spending.cutoffs > cutoffs and step.tolerance == math.inf and step.work * _GROWTH <= _MOST_WORK:
                self._add(SearchStep(step.search, step.view, step.work * _GROWTH, step.promise * _AGAIN))

    def progress(self) -> Progress:
        """The findings', with the chances of the steps that wait."""
        progress, step = self.findings.progress(), self.findings.results and self.findings.results[-1].step
        left = progress.work - (max(0, step.value.work - progress.step_work) if step and step.value else 0)
        soon = waiting = 0.0
        for *_, entry in sorted(self._waiting):
            if isinstance(entry, SearchStep) and (value := entry.value):
                soon += value.chance * min(1, max(0, left) / value.work)
                waiting, left = waiting + value.chance, left - value.work
        return progress._replace(next_chance=soon, waiting_chance=waiting)

    def _wait(self, promise: float, entry: SearchStep | Callable[[], None]) -> None:
        heapq.heappush(self._waiting, (-promise, next(self._order), entry))

    def _add(self, step: SearchStep) -> None:
        self._wait(step.promise, step)

    def _add_searches(self, view: View, discount: float, is_basic: bool = False) -> float:
        """It gives the view's own promise."""
        searches, share = self._searches, 1.0 if is_basic else _FURTHER_SHARE
        values = self._values(view)
        promise = discount * (1.0 if is_basic else self._promise(view))

        def add(search: Search, work: float, factor: float, is_basic: bool, tolerance: float = math.inf) -> float:
            value = values.get(name_of(search))
            own = discount * value.rate if value else factor * promise
            self._add(SearchStep(search, view, work * share, own, tolerance, is_basic=is_basic, value=value))
            return own

        for search in self._unless_left_out("direct", searches.direct):
            add(search, _DIRECT_WORK, 1.0, is_basic)
        main = self._unless_left_out("main", (searches.main,))
        for search in searches.finishers if view.kind == "remainder" else main:
            pruned = add(search, searches.work, 1.0, is_basic, self._tolerance)
            if self._tolerance < math.inf:
                self._add(SearchStep(search, view, searches.work * share, pruned * _UNPRUNED))
        late = searches.late + (searches.borrowed if view.kind == "remainder" else ())
        for search in self._unless_left_out("late", late):
            add(search, searches.work, _LATE, False)
        return promise

    def _unless_left_out(self, name: str, searches: Sequence[Search]) -> Sequence[Search]:
        return () if name in self._searches.without else searches

    def _add_views(self, views: Sequence[View], discount: float, kinds: Sequence[str] = ()) -> None:
        """`kinds` are those that may still be built on them."""
        for view in views:
            promise = self._add_searches(view, discount)
            later = [kind for kind in kinds or FURTHER_VIEWS if kind not in (view.kind, "omission")]
            if later and not view.omits:
                nested = _NESTED * promise
                self._wait(nested, partial(self._build_on, view, min(1.0, nested / _OTHER_KINDS), later))

    def _build_on(self, view: View, discount: float, kinds: Sequence[str]) -> None:
        kinds = [kind for kind in kinds if kind not in self._searches.without]
        self._add_views(list(further_views(view, kinds)), discount, kinds)

    def _go_on_from_near_miss(self, number: int) -> None:
        """The best of those that are known when its turn comes. Each has less promise than the one before."""
        if rest := self.findings.best_near_miss():
            self._add_views([rest], 1 / number)
        best_waiting = -self._waiting[0][0]
        turn = min(_HAND_SET["remainder"] / number, best_waiting)
        self._wait(turn, partial(self._go_on_from_near_miss, number + bool(rest)))

    def _values(self, view: View) -> dict[str, StepValue]:
        network = self._networks and self._networks.values
        return network.values(view.problem.sketch, view.kind) if network else {}

    def _promise(self, view: View) -> float:
        """Beside a value network, the promise network changed no held-out score, so only older weights use it."""
        if self._networks and not self._networks.values:
            promise = self._networks.promise(view.problem.sketch, view.kind)
        else:
            promise = _HAND_SET.get(view.kind, _OTHER_KINDS)
        return promise * (_OMISSION if view.omits else 1.0)


def _without(kind: str) -> list[str]:
    return [each for each in FURTHER_VIEWS if each != kind]
