"""Learning what steers walkers, from the cells that their trails must cover.

A trail gains for each changed cell that it covers, and loses for each blank one that stayed blank. Colours play no
part here. Every start whose first steps lead to changed cells is tried with a few plain tables. The best of those
then climb: each round tries every reaction to everything that the walkers met, and keeps the one that gains most
beyond its cost. A wrong turn loses at once, so each entry of the true table gains even before the others are known.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from agents.minds.processes.walk_starts import GAITS, facings, sources
from agents.minds.search.problem import Problem
from dsl.kernels import kernel
from dsl.language.expression import INPUT, Argument, Expression, call
from dsl.language.values import CLEAR, STRAIGHT, Mask, Numbers
from dsl.ops import walk_machine as machine
from dsl.ops import walks
from dsl.ops.walk_machine import COLOUR, EDGE, ONTO, REACTIONS, SIGHTS, UNSET, Board, home_distances, walked
from dsl.perception.objects import Table

# The numbers below were set by hand, and checked only by what they solve of `dev-study`.

# What a trail gains for a changed cell, and for a blank one that stays blank. A unit of cost counts as 1.
_HIT, _MISS = 2, -3
# What is lost by painting only every second or third step, or only the ends.
_SPARSE_COST = 4
# More walkers in a grid cover anything, and take long.
_MOST_WALKERS = 48
# A start is tried if this share of its walkers lead to a changed cell, or if no grid has more changes than this.
_LEAST_LEAD, _FEW_CHANGES = 0.2, 8
# A walk climbs only if it begins with this share of all that could be gained.
_LEAST_GAIN = 0.06
# How many starts climb, and how many entries a table may get.
_CLIMBERS, _MOST_ENTRIES = 3, 6
# Other gaits are tried from so many starts, with so few cells to a grid and so many walkers leading.
_GAIT_STARTS, _FEW_WALKERS, _LEAST_GAIT_LEAD = 4, 8, 0.6
# No table climbs after this much work, nor one whose walkers make more visits to a grid than this.
_MOST_WORK, _MOST_VISITS = 30_000, 200

_GAIT_NAMES = list(GAITS)
_VISITS = 3
_PASS = ONTO + machine.STRAIGHT
# Walkers stop at everything; pass over colours; or count only if they meet one.
_PLAIN_TABLES = np.full((3, len(SIGHTS)), UNSET, np.int32)
_PLAIN_TABLES[1, COLOUR], _PLAIN_TABLES[2, EDGE] = _PASS, machine.CANCEL
# Of two reactions that do as well, the cheaper is likelier to hold on a test.
_REACTION_COSTS = {
    **{REACTIONS.index(each): 1.5 for each in REACTIONS},
    **{REACTIONS.index(each): 1.0 for each in ("stop", "cancel", "split", "dodge")},
    REACTIONS.index("bounce"): 0.9,
    **{REACTIONS.index(each): 2.0 for each in ("half_left", "half_right", "roomier", "homeward", *STRAIGHT)},
    **{ONTO + REACTIONS.index(each): 2.5 for each in ("left", "right", "split", *STRAIGHT)},
    **{ONTO + machine.STOP: 1.5, _PASS: 0.5, UNSET: 0.0},
}
del _REACTION_COSTS[machine.STRAIGHT]
_OPTIONS = np.array(list(_REACTION_COSTS), np.int32)
_OPTION_COSTS = np.array([_REACTION_COSTS.get(option, 0.0) for option in range(2 * ONTO)])
_SIGHT_COSTS = [0.5 if sight in ("colour", "edge") else 1.0 if sight == "own" else 1.5 for sight in SIGHTS]
# One reaction to two opposite sides is one entry, and this much cheaper than one for a single side.
_OPPOSITE_SIDES, _PAIR_DISCOUNT = ((EDGE + 1, EDGE + 2), (EDGE + 3, EDGE + 4)), 0.2


class _Start(NamedTuple):
    """Places among the sources, the facings and the gaits."""

    source: int
    facing: int
    gait: int


@dataclass(frozen=True)
class Walk:
    """`gain` is what its trails gain, and `met` has a bit for each sight on their way."""

    start: _Start
    table: Numbers
    gain: int
    met: int
    walkers: int
    visits: int
    cost: float

    @property
    def worth(self) -> float:
        return self.gain - self.cost


class WalkLearner:
    """`wanted` are the cells of each demonstration that trails should cover."""

    def __init__(self, problem: Problem, wanted: Sequence[Mask]) -> None:
        self._problem, grids = problem, problem.inputs[: len(problem.outputs)]
        self._board = board = Board(grids)
        self._gains = np.where(board.laid(wanted), _HIT, _MISS * (board.cells == 0)).astype(np.int32)
        self._has_few_changes = max(map(np.count_nonzero, wanted)) <= _FEW_CHANGES
        self._sources, self._cells = self._distinct_sources()
        self._facings = facings() if self._sources else ()
        self._headings = np.array([board.laid(problem.batch.values(each) or ()) for each in self._facings])
        self._grids, self._deadline = len(grids), problem.meter.count.work + _MOST_WORK
        self._leads: dict[_Start, float] = {}
        self._homes: dict[int, Numbers] = {}
        problem.meter.spend(500 + 6 * len(grids) * len(self._facings))

    def best(self) -> list[Walk]:
        """The best first. Other gaits are tried only if going straight explains too little."""
        starts, whole = list(self._leading_starts()), int(self._gains[self._gains > 0].sum())
        climbed = self._climbed(list(self._tried(starts, _PLAIN_TABLES)), whole)
        few = [start for start in starts if len(self._cells[start.source]) <= _FEW_WALKERS * self._grids]
        # A flood is the same whichever way it faces.
        floods = {start.source: start._replace(gait=_GAIT_NAMES.index("flood")) for start in few[::-1]}
        others = list(self._tried(list(floods.values()), _PLAIN_TABLES[:1]))
        if any(walk.gain > 0.9 * whole for walk in climbed):
            climbed += others
        else:
            others += self._other_gaits([start for start in few if self._leads[start] > _LEAST_GAIT_LEAD])
            climbed += self._climbed([walk for walk in others if walk.gain > whole / 4], whole)
        return sorted(climbed, key=_worth, reverse=True)

    def alternatives(self, walk: Walk) -> list[Walk]:
        """Those that gain as much with another facing or one other reaction, the cheapest first."""
        starts = [each._replace(gait=walk.start.gait) for each in self._leads if each.source == walk.start.source]
        others = list(self._tried(starts, walk.table[np.newaxis], homes=True))
        for sight in np.flatnonzero(walk.table != UNSET).tolist():
            tables = _with_entry(walk.table, (sight,))
            others += self._tried([walk.start], tables[tables[:, sight] != walk.table[sight]], homes=True)
        return sorted((each for each in others if each.gain >= walk.gain), key=_worth, reverse=True)

    def _other_gaits(self, starts: Sequence[_Start]) -> Iterator[Walk]:
        """They start along the rows and columns."""
        square = [
            each for each in starts if not (self._headings[each.facing, self._cells[each.source]] & 0xAA).any()
        ]
        leaders = sorted(square, key=lambda start: -self._leads[start])[:_GAIT_STARTS]
        gaits = [place for place, name in enumerate(GAITS) if name not in ("f", "flood")]
        yield from self._tried(
            [start._replace(gait=gait) for start in leaders for gait in gaits], _PLAIN_TABLES[:1]
        )

    def _climbed(self, tried: Sequence[Walk], whole: int) -> list[Walk]:
        """In turn, the walk that gains most and the one that gains most for each walker."""
        gaining = [walk for walk in tried if walk.gain > _LEAST_GAIN * whole]
        rankings = sorted(gaining, key=_worth), sorted(gaining, key=lambda walk: walk.worth / walk.walkers)
        climbers = {walk.start: walk for pair in [*zip(*rankings, strict=True)][::-1][:_CLIMBERS] for walk in pair}
        climbed: list[Walk] = []
        for walk in climbers.values():
            if sum(each.gain >= whole for each in climbed) < 2:
                climbed.append(self._climb(walk, whole))
        return climbed

    def cover(self, covered: Sequence[Mask]) -> None:
        """Later trails gain nothing for these cells."""
        self._gains[(self._board.laid(covered) > 0) & (self._gains > 0)] = 0

    def expression(self, walk: Walk) -> Expression:
        rules: list[Argument] = []
        for sight, reaction in zip(SIGHTS, walk.table.tolist(), strict=True):
            if reaction != UNSET:
                rules += [sight, walks.PLACES[reaction // ONTO], REACTIONS[reaction % ONTO]]
        source, facing, gait = walk.start
        return call(walks.walk, INPUT, self._sources[source], self._facings[facing], _GAIT_NAMES[gait], *rules)

    def _distinct_sources(self) -> tuple[list[Expression], list[Numbers]]:
        distinct: dict[bytes, tuple[Expression, Numbers]] = {}
        for source in sources(self._problem):
            masks = self._problem.batch.values(source)
            if masks and 0 < max(map(np.count_nonzero, masks[: len(self._problem.outputs)])) <= 4 * _MOST_WALKERS:
                cells = np.flatnonzero(self._board.laid(masks)).astype(np.int32)
                distinct.setdefault(b"".join(mask.tobytes() for mask in masks), (source, cells))
        return [source for source, _ in distinct.values()], [cells for _, cells in distinct.values()]

    def _leading_starts(self) -> Iterator[_Start]:
        demonstrations, offsets = len(self._problem.outputs), self._board.offsets
        for source, cells in enumerate(self._cells):
            near, far = (cells[:, np.newaxis] + steps * offsets for steps in (1, 2))
            leading = np.packbits((self._gains[near] > 0) | (self._gains[far] > 0), axis=1, bitorder="little")
            free = np.packbits(self._board.cells[near] == 0, axis=1, bitorder="little")
            headings = self._headings[:, cells]
            leads, walkers = (np.count_nonzero(headings & each.T, axis=1) for each in (leading, leading | free))
            likely = self._has_few_changes | (leads >= np.maximum(min(2, demonstrations), _LEAST_LEAD * walkers))
            likely &= (walkers > 0) & (walkers <= _MOST_WALKERS * demonstrations)
            distinct = {headings[facing].tobytes(): facing for facing in np.flatnonzero(likely).tolist()[::-1]}
            self._problem.meter.spend(70 + len(cells) / 3)
            for facing in sorted(distinct.values()):
                self._leads[start := _Start(source, facing, 0)] = leads[facing] / (walkers[facing] + 0.1)
                yield start

    def _climb(self, walk: Walk, whole: int) -> Walk:
        for _ in range(_MOST_ENTRIES):
            is_late = self._problem.meter.count.work > self._deadline
            if walk.gain >= whole or is_late or walk.visits > _MOST_VISITS * self._grids:
                break
            entries: list[tuple[int, ...]] = [(sight,) for sight in self._sights(walk.met)]
            entries += [sides for sides in _OPPOSITE_SIDES if any((side,) in entries for side in sides)]
            tables = np.concatenate([_with_entry(walk.table, sights) for sights in entries])
            [best] = self._tried([walk.start], tables, homes=True)
            if best.worth <= walk.worth:
                break
            walk = best
        return walk

    @staticmethod
    def _sights(met: int) -> Iterator[int]:
        colours = [colour for colour in range(1, CLEAR) if met >> colour & 1]
        yield from (COLOUR, machine.OWN, *colours) if colours else ()
        yield EDGE
        yield from (side for side in range(EDGE + 1, len(SIGHTS)) if met >> side & 1)
        yield from (machine.TRAIL, machine.NEAR_TRAIL) if met >> machine.TRAIL & 1 else ()

    def _home(self, source: int) -> Numbers:
        if source not in self._homes:
            masks = (self._problem.batch.values(self._sources[source]) or ())[: len(self._problem.outputs)]
            self._homes[source] = self._board.laid(list(map(home_distances, self._problem.inputs, masks)))
            self._problem.meter.spend(50 * len(masks))
        return self._homes[source]

    def _tried(self, starts: Sequence[_Start], tables: Table, homes: bool = False) -> Iterator[Walk]:
        """For each start, the walk with the best of the tables."""
        board, costs = self._board, ((tables != UNSET) * _SIGHT_COSTS + _OPTION_COSTS[tables]).sum(axis=1)
        for one, other in _OPPOSITE_SIDES:
            is_pair = (tables[:, one] == tables[:, other]) & (tables[:, one] != UNSET)
            costs -= is_pair * (_SIGHT_COSTS[one] + _OPTION_COSTS[tables[:, one]] + _PAIR_DISCOUNT)
        self._problem.meter.spend(50 + len(tables) / 2)
        visits = np.empty((machine.VISITS_PER_GRID * len(board.boxes), machine.IS_END + 1), np.int32)
        for start in starts:
            source, facing, gait = start
            home = self._home(source) if homes else board.cells
            walkers = self._cells[source], self._headings[facing], walks.gait_steps(_GAIT_NAMES[gait])
            result = _gains(board.cells, board.offsets, home, *walkers, tables, self._gains, visits)
            self._problem.meter.spend(18 + len(tables) / 2 + result[:, _VISITS].sum() / 19)
            best = int((result[:, 0] - costs).argmax())
            cost = self._sources[source].cost + self._facings[facing].cost + GAITS[_GAIT_NAMES[gait]] + costs[best]
            gain, met, walker_count, visit_count = result[best].tolist()
            yield Walk(start, tables[best], gain, met, walker_count, visit_count, float(cost))


def _with_entry(table: Numbers, sights: tuple[int, ...]) -> Table:
    """A table for each reaction to these sights. Only a colour can be stepped onto."""
    tables = np.tile(table, (len(_OPTIONS), 1))
    tables[:, sights] = np.where((_OPTIONS < ONTO) | (sights[0] < machine.TRAIL), _OPTIONS, UNSET)[:, np.newaxis]
    return tables


def _worth(walk: Walk) -> float:
    return walk.worth


@kernel
def _gains(
    board: Numbers,
    offsets: Numbers,
    home: Numbers,
    starts: Numbers,
    headings: Numbers,
    gait: Numbers,
    tables: Table,
    gains: Numbers,
    visits: Table,
) -> Table:
    """For each table: its gain, the sights that it met, its walkers and their visits."""
    result, seen = np.zeros((len(tables), 4), np.int32), np.zeros(len(board), np.int32)
    counted, phases = np.zeros(len(board), np.int32), np.zeros(6, np.int32)
    for index in range(len(tables)):
        count = walked(board, offsets, home, starts, headings, gait, tables[index], visits, seen)
        ends = struck = met = walkers = 0
        phases[:] = 0
        for at in range(count):
            cell, hit = visits[at, machine.CELL], visits[at, machine.STRUCK]
            met |= 1 << board[cell + offsets[visits[at, machine.HEADING]]] | 1 << visits[at, machine.MET]
            walkers += not visits[at, machine.STEPS]
            met |= (visits[at, machine.TURNS] > 0) << machine.TRAIL
            if visits[at, machine.KEPT] and counted[cell] <= index:
                counted[cell] = index + 1
                phases[visits[at, machine.STEPS] % 6] += gains[cell]
                ends += gains[cell] * (visits[at, machine.IS_END] or not visits[at, machine.STEPS])
            if visits[at, machine.KEPT] and hit and counted[hit] <= index and gains[hit] > 0:
                counted[hit], struck = index + 1, struck + gains[hit]
        sparse = max(phases[0] + phases[2] + phases[4], phases[1] + phases[3] + phases[5], phases[0] + phases[3])
        whole = phases[0] + phases[1] + phases[2] + phases[3] + phases[4] + phases[5]
        result[index, 0] = struck + max(whole, max(sparse, ends, 0) - _SPARSE_COST)
        result[index, 1], result[index, 2], result[index, _VISITS] = met, walkers, count
    return result
