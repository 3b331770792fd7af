"""Finding how a cell picks out the cells of the key.

A few dozen cells of the demonstrations are sampled. For each, a bitset over its grid's coloured cells holds those
that still match. A condition is either a pair of traits, which the sample and the other cell must share, or a test
of the other cell alone, which says where the key is. A beam search adds conditions until the samples that changed
match only cells of their new colour, and those that stayed match nothing. Credit is given for getting nearer to
that, so a condition gains before the others are known.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numba
import numpy as np
from numba.extending import intrinsic

from agents.minds.keys.traits import Sort, Trait, Traits
from agents.minds.rules.predicates import BitRows, Bits, Costs, Predicates, pack
from agents.minds.search.problem import Problem
from dsl.kernels import helper, kernel
from dsl.language.expression import INPUT, Expression, call
from dsl.language.values import Grid, Numbers
from dsl.ops import logic
from dsl.perception.objects import Table

# The numbers below were set by hand, and checked only by what they solve of `dev-study`.

# How many pairs of traits go on to the beam search, its width and its depth.
_MOST_PAIRS, _WIDTH, _DEPTH = 400, 5, 4
# What a condition costs beyond its traits; and more if it compares two traits, or two that differ in name.
_CONDITION_COST, _OTHER_TRAIT_COST, _OTHER_NAME_COST = 0.5, 0.3, 1.3
# For a pair in which all the samples ask the same. It does what a test would, and mostly by chance.
_CONSTANT_COST = 4.0
# A pair is dropped once samples with this share of the credit have lost their last right match.
_MOST_LOST = 0.45
# Values share a bitset if they agree modulo this. A false match only misleads the search, and is rare.
_BUCKETS = 251
# The credit of a sample that should match nothing, by its number of matches.
_UNMATCHED_CREDIT = np.array([1.0, *(0.5 - np.log(np.arange(1, 3_601)) / 16)])


class Samples(NamedTuple):
    """Cells, numbered through the demonstrations. A weight is negative for one that should match nothing."""

    cells: Numbers
    weights: Costs
    colours: Grid


@dataclass(frozen=True)
class Match:
    """`compared` has a cell's trait, then the key's, for each pair. `worth` is the credit less the cost."""

    key: Expression
    compared: tuple[Expression, ...]
    cost: float
    worth: float


class _Node(NamedTuple):
    worth: float
    cost: float
    conditions: tuple[int, ...]
    bits: Bits


class Matcher:
    """Each demonstration's coloured cells take whole words, and each sample has a copy of its own grid's words."""

    def __init__(self, problem: Problem, cells: Numbers, is_wide: bool) -> None:
        self._meter, grids = problem.meter, problem.inputs[: len(problem.outputs)]
        self._starts = np.cumsum([0, *(grid.size for grid in grids)])
        sources = [np.flatnonzero(grid) + start for grid, start in zip(grids, self._starts, strict=False)]
        self._first_words = np.cumsum([0, *(len(each) // 64 + 1 for each in sources)])
        self._sources = np.full(64 * self._first_words[-1], -1)
        for first, each in zip(self._first_words, sources, strict=False):
            self._sources[64 * first : 64 * first + len(each)] = each
        self._cells, self._colours = cells, np.concatenate(grids, axis=None)
        self.traits = traits = Traits(problem, np.concatenate([cells, self._sources]), is_wide)
        self._offered = np.where(self._sources < 0, -1, traits.values[:, len(cells) :])
        marking = [index for index, trait in enumerate(traits.traits) if trait.marks_key]
        facts = [traits.traits[index].fact for index in marking]
        layout = np.array(marking, np.int32)[:, np.newaxis]
        self._tests = Predicates(facts, self._offered, layout, pack(self._sources >= 0))
        self._pairs, self._pair_costs = _pairs(traits.traits)
        self._meter.spend(300 + self._tests.work + len(traits.traits) ** 2 / 80)

    def asked(self, cells: Numbers) -> Table:
        """Each trait's values at these sampled cells."""
        return self.traits.values[:, np.searchsorted(self._cells, cells)]

    def matches(self, samples: Samples, groups: Numbers, by_colour: bool) -> list[Match]:
        """The best first. Cells of one group never match. Without `by_colour`, any match is a right one."""
        grids = np.searchsorted(self._starts, samples.cells, "right") - 1
        counts = np.diff(self._first_words)[grids]
        ends = np.cumsum(counts, dtype=np.int32)
        words = (np.arange(ends[-1]) + np.repeat(self._first_words[grids] - ends + counts, counts)).astype(np.int32)
        owners, sources = np.repeat(np.arange(len(ends)), counts), self._sources.reshape(-1, 64)[words]
        allowed = pack((sources >= 0) & (groups[sources] != groups[samples.cells][owners, np.newaxis])).ravel()
        right = allowed
        if by_colour:
            right = right & pack(self._colours[sources] == samples.colours[owners, np.newaxis]).ravel()
        asked = self.asked(samples.cells)
        layout = (words, right, ends, samples.weights, _UNMATCHED_CREDIT)
        credits, work = _pair_credits(
            asked, self._offered, self._pairs, allowed, *layout, np.zeros((0, 0), np.uint64)
        )
        is_constant = np.ptp(asked[:, samples.weights > 0], axis=1) == 0
        pair_costs = self._pair_costs + _CONSTANT_COST * is_constant[self._pairs[:, 0]]
        kept = np.sort(np.argsort(pair_costs - credits, kind="stable")[:_MOST_PAIRS])
        kept = kept[credits[kept] > 0]
        shared = np.zeros((len(words), len(kept)), np.uint64)
        _, more = _pair_credits(asked, self._offered, self._pairs[kept], allowed, *layout, shared)
        self._meter.spend(300 + work + more + len(credits) / 12)
        costs = _CONDITION_COST + np.concatenate([pair_costs[kept], self._tests.costs])
        return [self._match(node, self._pairs[kept]) for node in self._beam(allowed, shared, costs, layout)]

    def _beam(self, allowed: Bits, shared: BitRows, costs: Costs, layout: tuple[Any, ...]) -> list[_Node]:
        words, own_words = layout[0], np.arange(len(allowed), dtype=np.int32)
        beam, nodes, seen = [_Node(0.0, 0.0, (), allowed)], [], {allowed.tobytes()}
        for _ in range(_DEPTH):
            options = []
            for node in beam:
                paired, work = _credits(shared, node.bits, own_words, *layout[1:])
                tested, more = _credits(self._tests.bits, node.bits, *layout)
                self._meter.spend(50 + work + more + len(costs) / 60)
                worths = np.concatenate([paired, tested]) - costs - node.cost
                best = np.flatnonzero(worths >= max(np.sort(worths)[-3 * _WIDTH :].min(initial=0), node.worth))
                options += [(worths[index], index, node) for index in best.tolist()]
            beam = []
            for worth, index, node in sorted(options, key=lambda option: -option[0]):
                test = index - shared.shape[1]
                bits = node.bits & (shared[:, index] if test < 0 else self._tests.bits[words, test])
                if bits.tobytes() not in seen:
                    seen.add(bits.tobytes())
                    beam.append(_Node(worth, node.cost + costs[index], (*node.conditions, index), bits))
                if len(beam) == _WIDTH:
                    break
            nodes += beam
        return sorted(nodes, key=lambda node: -node.worth)

    def _match(self, node: _Node, kept: Table) -> Match:
        pairs = [kept[index] for index in node.conditions if index < len(kept)]
        tests = [self._tests.expression(index - len(kept)) for index in node.conditions if index >= len(kept)]
        key = call(logic.every, *tests) if len(tests) > 1 else tests[0] if tests else call(logic.coloured, INPUT)
        compared = tuple(self.traits.traits[trait].expression for pair in pairs for trait in pair)
        return Match(key, compared, float(node.cost), float(node.worth))


def _pairs(traits: Sequence[Trait]) -> tuple[Table, Costs]:
    """A cell's trait and the key's, in the order of the key's."""
    sorts, costs = np.array([trait.sort for trait in traits]), np.array([trait.cost for trait in traits])
    names = np.unique([trait.name for trait in traits], return_inverse=True)[1]
    groups = np.where(sorts == Sort.OWN, Sort.OWN + names, sorts)
    offered, asked = np.nonzero(groups == groups[:, np.newaxis])
    other = costs[offered] + _OTHER_TRAIT_COST + _OTHER_NAME_COST * (names[asked] != names[offered])
    return np.stack([asked, offered], axis=1).astype(np.int32), costs[asked] + other * (asked != offered)


@intrinsic  # type: ignore[untyped-decorator]
def _popcount(_context: Any, word: Any) -> Any:
    return numba.int64(numba.uint64), lambda _, builder, __, arguments: builder.ctpop(arguments[0])


@helper
def _credit(weight: float, matches: int, right: int, unmatched_credit: Costs) -> float:
    return weight * math.sqrt(right / max(1, matches)) if weight > 0 else -weight * float(unmatched_credit[matches])


@kernel
def _pair_credits(
    asked: Table,
    offered: Table,
    pairs: Table,
    allowed: Bits,
    words: Numbers,
    right: Bits,
    ends: Numbers,
    weights: Costs,
    unmatched_credit: Costs,
    shared: BitRows,
) -> tuple[Costs, float]:
    """Each pair's credit, and the work done. `shared` gets a column of matches for each, unless it is empty."""
    credits, buckets = np.zeros(len(pairs)), np.zeros((_BUCKETS + 1, offered.shape[1] // 64), np.uint64)
    most_lost, steps = 0.0, 0
    for weight in weights:
        most_lost += _MOST_LOST * max(weight, 0.0)
    for pair in range(len(pairs)):
        trait, key_trait = pairs[pair, 0], pairs[pair, 1]
        if not pair or key_trait != pairs[pair - 1, 1]:
            buckets[:] = 0
            steps += offered.shape[1]
            for cell in range(offered.shape[1]):
                if offered[key_trait, cell] >= 0:
                    buckets[offered[key_trait, cell] % _BUCKETS, cell >> 6] |= np.uint64(1) << np.uint64(cell & 63)
        lost, start = 0.0, 0
        for sample in range(len(ends)):
            bucket = asked[trait, sample] % _BUCKETS if asked[trait, sample] >= 0 else _BUCKETS
            matches = rights = 0
            for word in range(start, ends[sample]):
                bits = buckets[bucket, words[word]] & allowed[word]
                matches, rights = matches + _popcount(bits), rights + _popcount(bits & right[word])
                if len(shared):
                    shared[word, pair] = bits
            steps, start = steps + 2 + ends[sample] - start, ends[sample]
            credits[pair] += _credit(weights[sample], matches, rights, unmatched_credit)
            lost += max(weights[sample], 0.0) * (not rights)
            if lost > most_lost:
                credits[pair] = -1e3
                break
    return credits, steps / 400


@kernel
def _credits(
    conditions: BitRows,
    node: Bits,
    words: Numbers,
    right: Bits,
    ends: Numbers,
    weights: Costs,
    unmatched_credit: Costs,
) -> tuple[Costs, float]:
    """The credit after each further condition, and the work done."""
    count, start, steps = conditions.shape[1], 0, 0
    credits, matches, rights = np.zeros(count), np.zeros(count, np.int32), np.zeros(count, np.int32)
    for sample in range(len(ends)):
        matches[:], rights[:] = 0, 0
        for word in range(start, ends[sample]):
            bits, right_bits, row = node[word], node[word] & right[word], conditions[words[word]]
            if bits:
                steps += count
                for index in range(count):
                    matches[index] += _popcount(row[index] & bits)
                    rights[index] += _popcount(row[index] & right_bits)
        start, steps, weight = ends[sample], steps + 2 * count, weights[sample]
        for index in range(count):
            credits[index] += _credit(weight, matches[index], rights[index], unmatched_credit)
    return credits, steps / 900
