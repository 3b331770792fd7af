"""Outputs that a key in each grid decides. It gives cells their colours, or says which of them change."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from agents.minds.cells.vocabulary import vocabulary
from agents.minds.keys.drawing import drawn_in_keyed_colours
from agents.minds.keys.matching import Matcher, Samples
from agents.minds.keys.traits import Sort
from agents.minds.keys.workspaces import workspace
from agents.minds.processes.dealing import dealt_layers
from agents.minds.rules.cell_rules import BeamSettings, RuleLearner
from agents.minds.rules.cell_table import CellTable
from agents.minds.rules.object_facts import fact
from agents.minds.rules.predicates import Fact, Kind
from agents.minds.search.problem import Finding, Problem, sequence
from dsl.cell_sets import CellSets, next_to
from dsl.language.expression import INPUT, Expression, call
from dsl.language.values import CLEAR, DIRECTIONS, Field, Mask, Numbers
from dsl.ops import colours, keys, logic
from dsl.perception.segments import connected

# The numbers below were set by hand, and checked only by what they solve of `dev-study`.

# How many cells are sampled that change, and that do not.
_SAMPLES, _COUNTER_SAMPLES = 36, 24
# The credit for all the samples that change, in units of cost. Those that stay share a part of that: a small one
# where the key gives colours, since cell rules can still say where they show.
_CREDIT, _COUNTER_SHARE = 40.0, 0.2
# How many matches are run on the whole grids, and how many of those the cell rules get.
_TRIED, _OFFERED = 6, 3
# The share of the changes that a match must get right to be offered, and to be offered with every fact.
_LEAST_RIGHT, _NEARLY_RIGHT = 0.6, 0.93
# More traits are tried, and then every fact of the cell rules, unless a program fits for less than this.
_SHORT = 12.0
# Before that, the rules get the traits that cost less than this, and these others.
_PLAIN_COST, _TELLING = 1.4, ("rank_down", "at_edge")
# For having a key at all. Without it, only 14 of 23 fits that cost from 6 to 10 were right on `dev-study`.
_KEY_COST = 3.0
# What is drawn farther than this from any colour is no stamp.
_STAMP_REACH = 3
_BEAM = BeamSettings(max_cost=30)


class _Graded(NamedTuple):
    """`share` is how much of the changes the fact gets right, and `worth` also counts its cost and stray cells."""

    fact: Fact
    share: float
    worth: float


def keyed(problem: Problem) -> Iterator[Finding]:
    if problem.keeps_size:
        yield from (Finding(each.program, each.cost + _KEY_COST) for each in _read(problem))
    elif placed := workspace(problem):
        region, outputs = placed
        for finding in _read(Problem(problem.inputs, outputs, problem.meter, problem.guide)):
            yield Finding(sequence(finding.program, region), finding.cost + region.cost + _KEY_COST)


def _read(problem: Problem) -> Iterator[Finding]:
    if not all(grid.any() for grid in problem.inputs):
        return
    changes = _Changes(problem)
    if not (questions := list(changes.questions())):
        return
    cells, table = np.unique(np.concatenate([samples.cells for samples, _ in questions])), CellTable(problem)
    hopeful: list[_Graded] = []
    shortest = math.inf
    for is_wide in (False, True):
        matcher = Matcher(problem, cells, is_wide)
        questions = [each for each in questions if not (each[1] and _is_at_hand(matcher, each[0]))]
        for samples, by_colour in questions:
            graded = sorted(_graded(matcher, samples, by_colour, table, changes), key=lambda each: -each.worth)
            best = _distinct(problem, [each for each in graded if each.share >= _LEAST_RIGHT])[:_OFFERED]
            if best and best[0] not in hopeful:
                hopeful += best
                for finding in _explained(table, [each.fact for each in best], _plain_facts(matcher)):
                    yield finding
                    if problem.is_solved_by(problem.batch.values(finding.program)):
                        shortest = min(shortest, finding.cost)
        if shortest < _SHORT or not questions:
            return
    hopeful = sorted((each for each in hopeful if each.share >= _NEARLY_RIGHT), key=lambda each: -each.worth)
    if hopeful:
        yield from _learned(table, [each.fact for each in hopeful[:_OFFERED]], vocabulary(problem))
    whole = [known for known, share, _ in hopeful if known.kind is Kind.COLOUR and share == 1]
    if shortest > 2 * _SHORT and whole and (cheapest := min(whole, key=lambda known: known.cost)).cost < _SHORT:
        yield from drawn_in_keyed_colours(problem, cheapest)


def _distinct(problem: Problem, graded: Sequence[_Graded]) -> list[_Graded]:
    """The first of those that give the same on all the grids, so that the rest are true rivals."""
    firsts: dict[bytes, _Graded] = {}
    for each in graded:
        firsts.setdefault(b"".join(map(np.ndarray.tobytes, problem.batch.values(each.fact.expression) or ())), each)
    return [*firsts.values()]


def _is_at_hand(matcher: Matcher, samples: Samples) -> bool:
    """Whether the new colours are simply one of the cells' own traits, which needs no key."""
    changing = samples.weights > 0
    is_colour = [trait.sort is Sort.COLOUR and trait.cost < _PLAIN_COST for trait in matcher.traits.traits]
    agrees = matcher.asked(samples.cells[changing])[is_colour] == samples.colours[changing]
    return bool(agrees.all(axis=1).any())


class _Changes:
    """The demonstrations' cells in one row. A patch is a piece in which neither input nor output changes colour."""

    def __init__(self, problem: Problem) -> None:
        pairs = list(zip(problem.inputs, problem.outputs, strict=False))
        self.before, self.after = (np.concatenate(grids, axis=None) for grids in zip(*pairs, strict=True))
        self.grids = np.repeat(range(len(pairs)), [before.size for before, _ in pairs])
        self.strokes = _numbered([connected(before, 1, True, False, False) for before, _ in pairs])
        self._patches = _numbered([connected(11 * before + after, 1, True, False, True) for before, after in pairs])
        self.changed = self.before != self.after
        present = np.zeros((len(pairs), CLEAR + 1), np.bool_)
        present[self.grids, self.before] = True
        self.copied = self.changed & (self.after != 0) & present[self.grids, self.after]
        self.stayed = ~self.changed & np.isin(self.before, self.before[self.copied])
        self._is_near = np.concatenate([_within(before != 0, _STAMP_REACH) for before, _ in pairs], axis=None)
        self._is_beside = np.concatenate([_within(before != after, 1) for before, after in pairs], axis=None)
        problem.meter.spend(600 + len(self.before) / 4)

    def questions(self) -> Iterator[tuple[Samples, bool]]:
        """Samples, and whether their matches must have their new colours."""
        drawn = np.count_nonzero(self.changed & (self.after != 0))
        if 2 * np.count_nonzero(self.copied) > drawn and np.ptp(self.after[self.copied]):
            yield self._samples(self.copied, self.stayed, _COUNTER_SHARE), True
        changed, stayed = self.changed & (self.before != 0), ~self.changed & (self.before != 0)
        if 2 * np.count_nonzero(changed) > drawn and len(np.unique(self.after[changed])) <= 2 and stayed.any():
            yield self._samples(changed, stayed, 1.0), False
            yield self._samples(stayed, changed, 1.0), False
        stamped = self.changed & self._is_near & (self.before == 0)
        if np.count_nonzero(stamped) > _NEARLY_RIGHT * drawn and self._sizes_vary(stamped):
            yield self._samples(stamped, ~self.changed & (self.before == 0) & self._is_beside, 1.0), False

    def _sizes_vary(self, cells: Mask) -> bool:
        """Whether the demonstrations differ in their patches' sizes. A fixed stamp needs no key."""
        _, firsts, sizes = np.unique(self._patches[cells], return_index=True, return_counts=True)
        grids = self.grids[cells][firsts]
        return len({frozenset(sizes[grids == grid].tolist()) for grid in set(grids.tolist())}) > 1

    def _samples(self, matching: Mask, unmatched: Mask, counter_share: float) -> Samples:
        """Cells that stay beside ones that change say most about where a match must end."""
        some, beside = (
            self._spread(matching, _SAMPLES),
            self._spread(unmatched & self._is_beside, _COUNTER_SAMPLES // 2),
        )
        others = np.union1d(beside, self._spread(unmatched, _COUNTER_SAMPLES - len(beside)))
        shares = ((len(some), 1.0), (len(others), -counter_share))
        weights = np.concatenate([np.full(count, _CREDIT * share / max(1, count)) for count, share in shares])
        cells = np.concatenate([some, others])
        return Samples(cells, weights, self.after[cells])

    def _spread(self, mask: Mask, count: int) -> Numbers:
        """One cell of each patch before a second of any, and likewise over the demonstrations."""
        cells = np.flatnonzero(mask)
        cells = cells[np.argsort(cells * 0.618034 % 1)]
        for groups in (self._patches, self.grids):
            order = np.argsort(groups[cells], kind="stable")
            ranks = np.empty(len(cells), np.int64)
            ranks[order] = np.arange(len(cells)) - np.searchsorted(groups[cells][order], groups[cells][order])
            cells = cells[np.argsort(ranks, kind="stable")]
        return cells[:count].astype(np.int32)


def _within(mask: Mask, reach: int) -> Mask:
    sets = CellSets(mask.shape)
    cells, ring = sets.of(mask), [0, *map(sets.offset, DIRECTIONS)]
    for _ in range(reach):
        cells = next_to(cells, ring) & sets.inside
    return sets.mask(cells)


def _numbered(labels: Sequence[Field]) -> Numbers:
    return np.concatenate([each + 4_096 * index for index, each in enumerate(labels)], axis=None)


def _graded(
    matcher: Matcher, samples: Samples, by_colour: bool, table: CellTable, changes: _Changes
) -> Iterator[_Graded]:
    matches = matcher.matches(samples, changes.before if by_colour else changes.strokes, by_colour)
    if not by_colour:
        for match in [each for each in matches if each.compared and each.worth > _CREDIT][:_OFFERED]:
            counts = Fact(call(keys.match_count, INPUT, match.key, *match.compared), Kind.NUMBER, match.cost)
            if (row := table.row(counts.expression)) is not None:
                right = (row[samples.cells] > 0) == (samples.weights > 0)
                share = float(np.abs(samples.weights[right]).sum() / _CREDIT - 1)
                yield _Graded(counts, share, _CREDIT * share - match.cost)
        return
    for match in [each for each in matches if each.worth > _CREDIT / 2][:_TRIED]:
        best = 0.0
        for extra, pick in enumerate(keys.PICKS):
            layer = call(keys.matched_colour, INPUT, match.key, pick, *match.compared)
            if best < 1:
                graded = _graded_layer(Fact(layer, Kind.COLOUR, match.cost + extra), table, changes)
                yield from [graded] * (graded.share > best)
                best = graded.share
    cells, traits = samples.cells[samples.weights > 0], matcher.traits.traits
    numbers = [index for index, trait in enumerate(traits) if trait.sort in (Sort.INDEX, Sort.COUNT)]
    wanted = matcher.asked(cells)[numbers], changes.grids[cells], changes.after[cells]
    for known in dealt_layers(table.problem, [traits[index].fact for index in numbers], *wanted):
        yield _graded_layer(known, table, changes)


def _graded_layer(known: Fact, table: CellTable, changes: _Changes) -> _Graded:
    row = table.row(known.expression)
    assert row is not None
    right = (row[: table.cells] == changes.after)[changes.copied]
    strays = np.count_nonzero(
        ((row[: table.cells] != CLEAR) & (row[: table.cells] != changes.after))[changes.stayed]
    )
    table.problem.meter.spend(30 + table.cells / 100)
    stray_share = strays / (strays + len(right))
    return _Graded(known, float(right.mean()), _CREDIT * (right.mean() - _COUNTER_SHARE * stray_share) - known.cost)


def _plain_facts(matcher: Matcher) -> list[Fact]:
    """Enough to tell the key from the rest, which often stays as it is or is wiped away."""
    roles = [call(logic.filled, INPUT, call(role, INPUT)) for role in (colours.commonest, colours.rarest)]
    marking = [trait for trait in matcher.traits.traits if trait.marks_key and trait.expression is not INPUT]
    return [
        *(fact(each, Kind.COLOUR, reference=True) for each in (INPUT, *roles)),
        *(
            Fact(trait.expression, trait.fact.kind, trait.cost + 0.5)
            for trait in marking
            if trait.cost < _PLAIN_COST or trait.name in _TELLING
        ),
    ]


def _explained(table: CellTable, matched: Sequence[Fact], others: Sequence[Fact]) -> Iterator[Finding]:
    """Each layer that is right as it stands, so that they can vote; or else rules that say where they show."""
    problem = table.problem
    layers = [known for known in matched if known.kind is Kind.COLOUR]
    plain = [Finding(call(logic.stack, known.expression, INPUT), known.cost + 1) for known in layers]
    fitting = [each for each in plain if problem.is_solved_by(problem.batch.values(each.program))]
    yield from fitting
    if not fitting or fitting[0] is not plain[0]:
        yield from _learned(table, matched, others)
        yield from _learned(table, matched[:1], others) if len(matched) > 1 else ()


def _learned(table: CellTable, matched: Sequence[Fact], others: Sequence[Fact]) -> Iterator[Finding]:
    """A match is cheap to the learner, which would otherwise leave it for rules that fit by chance."""
    least = min(known.cost for known in matched)
    cheap = [Fact(known.expression, known.kind, (known.cost - least) / 2) for known in matched]
    learner = RuleLearner(table, [*cheap, *others])
    for finding in learner.learn(INPUT, _BEAM):
        if used := [known.cost for known in matched if _holds(finding.program, known.expression)]:
            yield Finding(finding.program, finding.cost + sum(used))


def _holds(program: Expression, part: Expression) -> bool:
    return program is part or any(isinstance(each, Expression) and _holds(each, part) for each in program.arguments)
