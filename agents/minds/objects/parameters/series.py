"""Series of copies: whose copies they are, what step lies between them, and how many there are.

The copies that the outputs show are known, so every step is tried for every object by looking up where its first
few copies would lie. The lengths of the runs that this finds are then compared with the objects' numbers.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from agents.minds.objects.parameters.frames import varying_numbers
from agents.minds.objects.parameters.targets import KIND, WEIGHT
from agents.minds.objects.scene import Scene
from dsl.grid import MAX_SIDE
from dsl.language.expression import Expression, call
from dsl.language.values import DIRECTIONS, Numbers
from dsl.ops import logic, motions, placements, quantities, relations
from dsl.perception.objects import BOTTOM, LEFT, RIGHT, TOP, Table

# A copy's key has its grid, its pattern, its top and its left as digits. No place that is looked up is half as far
# from the grid as this base.
_BASE = 2048

# The numbers below were set by hand, and no measurement of any one of them is on record.

# How many copies are looked up along each step, and how many steps then get every ending.
_MAX_RUN = 10
_SHORTLIST = 3
# What a rule that draws a series costs, before its step and ending.
_SERIES_COST = 3.0
_UNSEEN_FACTOR = 1.3
# A scene gets one kind of partner for so many of its frames.
_FRAMES_PER_PARTNER = 3


class Series(NamedTuple):
    """One source and step, with each likely ending and its cost."""

    merit: float
    actions: list[tuple[Expression, float]]


class _Option(NamedTuple):
    """The step is `sign` times `heading`; with a `gap`, times the source's sides and that gap as well."""

    sources: Expression
    heading: Expression
    sign: int
    gap: int | None
    cost: float

    def steps(self, found: Expression) -> Expression:
        steps = self.heading if self.sign > 0 else call(motions.backwards, self.heading)
        if self.gap is None:
            return steps
        if self.sources.operation.function is quantities.itself:
            return call(motions.own_length, found, steps, self.gap)
        return call(placements.their_length, found, self.sources, steps, self.gap)


class SeriesFinder:
    """For one scene. Arrays have a row for each option and a column for each of the demonstrations' objects."""

    def __init__(self, scene: Scene, frames: int) -> None:
        self._scene = scene
        self._partner_count = frames // _FRAMES_PER_PARTNER

    def likeliest(
        self, copies: Sequence[Table], patterns: Numbers, to_beat: float, rule_cost: float
    ) -> Iterator[Series]:
        """`patterns` has that of each object as it stands."""
        scene, grids = self._scene, self._scene.joined.grids[: self._scene.total]
        rows, homes = np.concatenate(copies), _key(grids, patterns, *scene.joined.table[: LEFT + 1, : scene.total])
        keys = _key(np.arange(len(copies)).repeat([*map(len, copies)]), rows[:, KIND], rows[:, TOP], rows[:, LEFT])
        kinds = np.sort(keys // _BASE**2)
        scene.problem.meter.spend(50 + len(rows) / 10)
        if np.count_nonzero(kinds[1:] == kinds[:-1]) < 2:
            return
        options, sources, strides, costs = self._options
        order = keys.argsort()
        keys, weights, places = keys[order], rows[order, WEIGHT], homes[sources]
        runs, gains = np.zeros((2, *sources.shape), np.int64)
        going = np.flatnonzero(strides * (sources >= 0))
        for copy in range(1, _MAX_RUN + 1):
            wanted = places.flat[going] + copy * strides.flat[going]
            at = keys.searchsorted(wanted) % len(keys)
            # A first copy may be in the input already.
            is_found = keys[at] == wanted
            gains.flat[going] += weights[at] * is_found
            runs.flat[going[is_found]] = copy
            scene.problem.meter.spend(20 + len(going) / 15)
            if not len(going := going[is_found | (copy == 1)]):
                break
        merits = gains.sum(axis=1) * (runs > 1).any(axis=1)
        merits = merits / (costs + _SERIES_COST + rule_cost)
        for index in np.argsort(-merits, kind="stable")[:_SHORTLIST].tolist():
            # Copies that the edge cuts short, or that lie past the longest run, were not counted.
            if (merit := _UNSEEN_FACTOR * merits[index]) > to_beat:
                yield Series(merit, list(self._endings(options[index], runs[index])))

    def _endings(self, option: _Option, runs: NDArray[np.int64]) -> Iterator[tuple[Expression, float]]:
        scene, drawn = self._scene, runs > 0
        endless = call(quantities.all_count, scene.found, MAX_SIDE)
        endings = [(endless, ending, 0.7 * bool(index)) for index, ending in enumerate(placements.SERIES_ENDINGS)]
        endings += [(call(quantities.all_count, scene.found, int(runs.max())), "edge", 2.0)]
        if np.ptp(runs[drawn]):
            numbers, values = self._numbers
            for offset in (0, -1):
                agreement = (values[:, drawn] + offset == runs[drawn]).mean(axis=1)
                for index in np.flatnonzero(agreement > 0.6)[:2].tolist():
                    counts = call(logic.linear, numbers[index], 1, offset) if offset else numbers[index]
                    endings.append((counts, "edge", 0.5 + counts.cost / 2))
        scene.problem.meter.spend(60)
        for counts, ending, cost in endings:
            action = call(placements.series, scene.found, option.sources, option.steps(scene.found), counts, ending)
            yield action, 1.5 + option.cost + cost

    @cached_property
    def _numbers(self) -> tuple[list[Expression], Table]:
        scene = self._scene
        own = varying_numbers(scene)
        numbers = own + [call(relations.their_number, *how) for how in product(scene.partners[:3], own[:4])]
        values = np.array([scene.joined[each] for each in numbers], np.int32).reshape(-1, scene.joined.count)
        return numbers, values[:, : scene.total]

    @cached_property
    def _options(self) -> tuple[list[_Option], Table, NDArray[np.int64], NDArray[np.float64]]:
        """With their sources, what their steps add to a key, and their costs."""
        scene, joined = self._scene, self._scene.joined
        options = list(_own_options(scene.found))
        for rank, partners in enumerate(scene.all_partners[: self._partner_count]):
            options += _partner_options(scene.found, partners, 0.5 + partners.cost / 2 + rank / 50)
        sources = np.array([joined[each.sources] for each in options])[:, : scene.total]
        headings = np.array([joined[each.heading] for each in options])[:, : scene.total]
        signs, has_gap, gaps, costs = np.array(
            [(each.sign, each.gap is not None, each.gap or 0, each.cost) for each in options]
        ).T[:, :, None, None]
        sides = (joined.table[BOTTOM : RIGHT + 1] - joined.table[: LEFT + 1]).T
        steps = (signs * headings * np.where(has_gap, sides[sources] + gaps, 1)).astype(np.int64)
        scene.problem.meter.spend(60 + 2 * len(options) + steps.size / 100)
        return options, sources, steps[..., 0] * _BASE + steps[..., 1], costs.ravel()


def _key(grids: NDArray[np.int64], patterns: Numbers, tops: Numbers, lefts: Numbers) -> NDArray[np.int64]:
    return ((grids * _BASE + patterns) * _BASE + tops + _BASE // 2) * _BASE + lefts + _BASE // 2


def _spacings(sources: Expression, heading: Expression, sign: int, cost: float) -> Iterator[_Option]:
    """Side by side, apart or overlapping; or one cell on."""
    for gap in (0, 1, -1, 2, None):
        yield _Option(sources, heading, sign, gap, cost + 0.3 + 0.4 * abs(gap or 0) + 0.2 * (sign < 0))


@lru_cache(maxsize=256)
def _own_options(found: Expression) -> tuple[_Option, ...]:
    headings = [(call(motions.all_go, found, step), 1, 0.7) for step in DIRECTIONS]
    headings += [
        (call(motions.pointing, found, name), sign, 1.0) for name, sign in product(motions.POINTERS, (1, -1))
    ]
    return tuple(option for each in headings for option in _spacings(call(quantities.itself, found), *each))


@lru_cache(maxsize=2048)
def _partner_options(found: Expression, partners: Expression, cost: float) -> tuple[_Option, ...]:
    toward, onto, twice = (
        call(way, found, partners) for way in (relations.toward, relations.onto, relations.opposite)
    )
    itself = call(quantities.itself, found)
    return (
        *(option for sign in (1, -1) for option in _spacings(itself, toward, sign, cost)),
        *(_Option(itself, steps, sign, None, cost + 0.5) for steps, sign in product((onto, twice), (1, -1))),
        _Option(partners, onto, -1, None, cost + 0.5),
        *_spacings(partners, toward, -1, cost),
    )
