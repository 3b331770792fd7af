"""Rules of the form "wherever the grid looks like this, draw that".

A shape that recurs among the changes is a motif. What all its occurrences have around them in the input are the
conditions that the rule may ask for. Of those, it takes the few that rule out every place where the motif would do
harm. All the demonstrations, in all eight turns, lie on one board, so a condition is one lookup for all places.
"""

from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from agents.minds.rules.cell_table import CellTable
from agents.minds.rules.rule_list import Rule, RuleList
from agents.minds.search.problem import Finding, Problem
from dsl.language.expression import INPUT, Expression, call
from dsl.language.values import CLEAR, TURNS, Mask
from dsl.ops.logic import stack
from dsl.ops.motifs import CONDITIONS, HOLDS, rewritten
from dsl.perception import objects as rows
from dsl.perception.objects import Objects
from dsl.perception.segments import SEGMENTATIONS

Places = NDArray[np.int64]

_SEGMENTATIONS = ("figures", "pieces", "clusters")

# The numbers below were set by hand, and no measurement of any one of them is on record.

# The longest side of a motif, and how far around it a condition may lie. More lets coincidences in.
_MAX_SIDE = 7
_REACH = 4
_MARGIN = _MAX_SIDE + _REACH
# How many motifs are tried, the commonest first, and the least share of the changes that one must make up.
_MAX_MOTIFS = 5
_LEAST_SHARE = 0.08
# Conditions are chosen on a sample of so many harmful places.
_SAMPLE = 300
# What a rule costs; each cell of its motif; and each condition, which costs more if few occurrences back it.
_RULE_COST = 4.0
_CELL_COST = 0.15
_CONDITION_COST, _UNBACKED_COST = 0.5, 4.0
_MAX_CONDITIONS = 14
# For each of the layers of a `_Rewrite`.
_READING_COSTS = (0.4, 0.0, 0.2)
# How much each of `CONDITIONS` is preferred when they rule out alike: what a cell is, over what it is not.
_PREFERENCES = np.array([0.9, *[1.0] * 9, 1.01, 0.8, 0.95, 0.7, *[0.75] * 9])


class _Rewrite(NamedTuple):
    """The layers ask for the fewest conditions; for all of those kinds that the occurrences share within the same
    distance; and for every coloured cell that they share as well."""

    layers: list[Expression]
    cost: float


def rewrite_rules(problem: Problem) -> Iterator[Finding]:
    if not problem.keeps_size:
        return
    pairs = zip(problem.inputs, problem.outputs, strict=False)
    changed, seen = [(after + 1) * (before != after) for before, after in pairs], set()
    for segmentation in _SEGMENTATIONS:
        changes = [
            Objects(np.minimum(cells, 1), np.asarray(SEGMENTATIONS[segmentation](cells))) for cells in changed
        ]
        problem.meter.spend(30 * len(changed) + problem.batch.cells / 30)
        if (counts := tuple(each.count for each in changes)) not in seen:
            seen.add(counts)
            yield from _rules(_Board(problem, changes))


def _rules(board: "_Board") -> Iterator[Finding]:
    if not (motifs := [*board.motifs()]):
        return
    table = CellTable(board.problem)
    rules, taken, left = RuleList(table, INPUT), list[_Rewrite](), table.unlike(INPUT)
    for motif in motifs:
        options = []
        for rewrite in filter(None, (_learn(board, motif, turns) for turns in (len(TURNS), 1))):
            if (fixed := left & (table.row(rewrite.layers[0]) == table.wanted)).any():
                options.append((Rule(rewrite.layers[0], rewrite.cost, fixed), rewrite))
        if options:
            rule, rewrite = max(options, key=lambda each: np.count_nonzero(each[0].fixed) / each[0].cost)
            rules.add(rule)
            taken.append(rewrite)
            left = left & (rule.fixed == 0)
        if not rules.left:
            break
    if rules.left:
        yield from rules.findings()
    for reading, cost in enumerate(_READING_COSTS if taken and not rules.left else ()):
        yield Finding(call(stack, *(each.layers[reading] for each in taken), INPUT), rules.cost + cost)


class _Board:
    """`changes` are the demonstrations' changed cells, cut into objects."""

    def __init__(self, problem: Problem, changes: list[Objects]) -> None:
        self.problem = problem
        self.changes = changes
        self.width = max(max(grid.shape) for grid in problem.outputs) + _MARGIN
        problem.meter.spend(30 * len(changes) + problem.batch.cells / 20)

    def motifs(self) -> Iterator[Mask]:
        """The shapes that recur, in any turn."""
        cells, counts, examples = Counter[int](), Counter[int](), dict[int, tuple[Objects, int]]()
        for found in self.changes:
            for index, (form, size, length) in enumerate(
                found.table[[rows.FORM, rows.SIZE, rows.LENGTH]].T.tolist()
            ):
                cells[form] += size
                counts[form] += length <= _MAX_SIDE
                examples.setdefault(form, (found, index))
        common = [form for form in cells if counts[form] > 1 and cells[form] >= _LEAST_SHARE * cells.total()]
        for form in sorted(common, key=lambda form: (-cells[form], form))[:_MAX_MOTIFS]:
            found, index = examples[form]
            yield found.cut_out(index) > 0

    @cached_property
    def is_telling(self) -> Mask:
        """For each of `CONDITIONS`. There is no use in ruling out a colour that few inputs show."""
        shown = [colour in (0, *self.problem.shared_colours) for colour in range(CLEAR)]
        return np.array([*[True] * (len(CONDITIONS) - CLEAR), *shown])

    @cached_property
    def planes(self) -> NDArray[np.int32]:
        """The inputs, the outputs, a number for each change, its size, and the turn. Outside a grid, the first two
        are `CLEAR` and the others -1."""
        blocks, count = [], 0
        for before, after, found in zip(self.problem.inputs, self.problem.outputs, self.changes, strict=False):
            sizes = np.append(found.row(rows.SIZE), 0)[found.labels]
            blocks.append(np.array([before, after, np.where(sizes, found.labels + count, -1), sizes]))
            count += found.count
        height = sum(sum(block.shape[1:]) + 2 * _MARGIN for block in blocks) * len(TURNS) // 2
        planes, top = np.full((5, height + _MARGIN + 1, self.width), -1, np.int32), _MARGIN + 1
        planes[:2] = CLEAR
        for turn in TURNS:
            for block in blocks:
                image = (block.transpose(0, 2, 1) if turn & 4 else block)[
                    :, :: 1 - (turn & 2), :: 1 - 2 * (turn & 1)
                ]
                place = planes[:, top : top + image.shape[1], : image.shape[2]]
                place[:4], place[4], top = image, turn, top + image.shape[1] + _MARGIN
        self.problem.meter.spend(100 * len(blocks) + planes.size / 1000)
        return planes.reshape(5, -1)


def _learn(board: _Board, motif: Mask, turns: int) -> _Rewrite | None:
    before, after, changes, sizes, turn_of = board.planes
    # Offsets are from the motif's first cell.
    y, x = np.indices(shape := (len(motif) + 2 * _REACH, len(motif.T) + 2 * _REACH)).reshape(2, -1) - _REACH
    is_own = np.pad(motif, _REACH).ravel()
    offsets = y * board.width + x
    offsets -= offsets[is_own][0]
    distances = np.hypot(y[:, np.newaxis] - y[is_own], x[:, np.newaxis] - x[is_own]).min(axis=1)
    places = np.flatnonzero((turn_of >= 0) & (turn_of < turns))
    seeds = places[sizes[places] == motif.sum()]
    seeds = seeds[(changes[seeds[:, np.newaxis] + offsets[is_own]] == changes[seeds, np.newaxis]).all(axis=1)]
    board.problem.meter.spend(250 + len(turn_of) / 300 + len(seeds))
    seeds = _aligned(before[seeds[:, np.newaxis] + offsets], seeds, changes[seeds], distances)
    if len(seeds) < 2:
        return None
    windows, inks = before[seeds[:, np.newaxis] + offsets], after[seeds[:, np.newaxis] + offsets[is_own]]
    is_fixed = (inks == inks[0]).all(axis=0)
    # `x` is the nearest colour that varies and is always there, and it must be the ink wherever that varies.
    may_be_x = (windows % CLEAR > 0).all(axis=0) & (windows != windows[0]).any(axis=0)
    may_be_x &= (windows[:, :, np.newaxis] == inks[:, np.newaxis, ~is_fixed]).all(axis=(0, 2))
    if not may_be_x.any() and not is_fixed.all():
        return None
    x_at = int(np.where(may_be_x, distances, np.inf).argmin())
    shared = np.asarray(HOLDS[:, windows[:, x_at, np.newaxis], windows].all(axis=1))
    shared[[CONDITIONS.index("x"), CONDITIONS.index("o")]] &= may_be_x.any()
    # Only the most telling condition at each offset is kept.
    kinds = (shared * _PREFERENCES[:, np.newaxis] * board.is_telling[:, np.newaxis]).argmax(axis=0)
    kinds[is_own & shared[0]] = 0
    is_asked = shared[kinds, np.arange(len(kinds))] & board.is_telling[kinds]
    chosen = is_asked & is_own
    chosen[x_at] |= may_be_x.any()

    def holding(at: Places, cells: Places) -> Mask:
        board.problem.meter.spend(15 + len(at) * len(cells) / 70)
        values = before[at[:, np.newaxis] + offsets[cells]]
        return np.asarray(HOLDS[kinds[cells], before[at + offsets[x_at]][:, np.newaxis], values])

    for cell in np.flatnonzero(chosen):
        places = places[holding(places, np.array([cell]))[:, 0]]
    wanted = after[places[:, np.newaxis] + offsets[is_own]]
    drawn = np.where(is_fixed, inks[0], before[places + offsets[x_at]][:, np.newaxis])
    harmful, cells, count = places[((wanted != drawn) & (wanted != CLEAR)).any(axis=1)], np.flatnonzero(is_asked), 0
    board.problem.meter.spend(250 + wanted.size / 60 + windows.size / 8)
    while len(harmful):
        fails = ~holding(harmful[:: 1 + len(harmful) // _SAMPLE], cells)
        if (count := count + 1) > _MAX_CONDITIONS or not fails.any(axis=1).all():
            return None
        cell = cells[(fails.sum(axis=0) * _PREFERENCES[kinds[cells]] / (6 + distances[cells])).argmax()]
        chosen[cell], harmful = True, harmful[holding(harmful, cell[np.newaxis])[:, 0]]
    strict = chosen.copy()
    for kind in set(kinds[chosen & ~is_own].tolist()):
        strict |= is_asked & (kinds == kind) & (distances <= distances[chosen & (kinds == kind)].max())
    pattern = np.array([*CONDITIONS])[kinds]
    picture = np.full(len(offsets), ".")
    picture[is_own] = np.where(is_fixed, inks[0].astype(str), "x")
    layers = [
        _layer(np.where(each, pattern, ".").reshape(shape), picture.reshape(shape), turns)
        for each in (chosen, strict, strict | is_asked & (kinds > 0) & (kinds <= CONDITIONS.index("x")))
    ]
    each = _CONDITION_COST + _UNBACKED_COST / len(seeds)
    return _Rewrite(layers, _RULE_COST + _CELL_COST * motif.sum() + count * each + 0.5 * (turns == 1))


def _aligned(
    windows: NDArray[np.int32], seeds: Places, changes: NDArray[np.int32], distances: NDArray[np.float64]
) -> Places:
    """One seed for each change: where the motif is symmetric, the turn that agrees most with the rest."""
    if not len(seeds):
        return seeds
    seen, weights = np.where(windows == CLEAR, 0, windows), 1 / (1 + distances)
    taken = np.array([(seen > 0).dot(weights).argmax()])
    for _ in range(2):
        agreement = (seen[:, np.newaxis] == seen[taken[:_MAX_CONDITIONS]]).sum(axis=1).dot(weights)
        order = np.argsort(-agreement, kind="stable")
        taken = order[np.unique(changes[order], return_index=True)[1]]
    return seeds[taken]


def _layer(pattern: NDArray[np.str_], picture: NDArray[np.str_], turns: int) -> Expression:
    y, x = ((pattern != ".") | (picture != ".")).nonzero()
    texts = (
        ";".join(map("".join, each[y.min() : y.max() + 1, x.min() : x.max() + 1].tolist()))
        for each in (pattern, picture)
    )
    return call(rewritten, INPUT, *texts, turns)
