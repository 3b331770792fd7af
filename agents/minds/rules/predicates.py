"""Turning what is known of each cell or object into thousands of yes-or-no tests, one bitset each.

A fact gives a test for each value that it takes, thresholds if it is a number, comparisons with the reference facts
if it is a colour, and the negation of each. Most of these are the same on a puzzle's few items, so they are hashed
and only the cheapest of each is kept. A test is kept as a recipe, and becomes an expression only if a rule uses it.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from dsl.kernels import helper, kernel
from dsl.language.expression import Expression, call
from dsl.language.values import CLEAR, Mask, Numbers
from dsl.ops.logic import at_least, at_most, coloured, equal, every, has, no
from dsl.perception.objects import Table

Bits = NDArray[np.uint64]
BitRows = NDArray[np.uint64]
Costs = NDArray[np.float64]
Links = NDArray[np.int32]

# One bit of a word for each value. Larger values share the last.
_VALUES = 64
_EQUAL, _AT_LEAST, _AT_MOST, _HAS, _COLOURED, _SAME, _HAS_SAME = range(7)
_COMPARISONS: dict[int, Callable[..., object]] = {_EQUAL: equal, _AT_LEAST: at_least, _AT_MOST: at_most, _HAS: has}
# These give -1 where there is no object or trail. That is no set at all here, but `has` finds every colour in it.
_PARTIAL_PALETTES = ("spread", "trail_number")

# Set by hand, like the tests' costs in `_tests`, with no measurement on record. It prefers a test that says what an
# item is to one that says what it is not.
_NEGATION_COST = 0.3


class Kind(IntEnum):
    COLOUR = 0
    NUMBER = 1
    CODE = 2
    PALETTE = 3
    # Colours of which only the outline counts: where there is one, and where it is a reference's.
    OUTLINE = 4


@dataclass(frozen=True)
class Fact:
    """Something known of every item. Colours are also compared with each fact that is a `reference`."""

    expression: Expression
    kind: Kind
    cost: float
    reference: bool = False


class Predicates:
    """`bits` has a column for each distinct test, the cheapest of its kind.

    A fact's values are the rows of `table` that its row of `layout` names, end to end. Codes are renumbered there.
    """

    def __init__(self, facts: Sequence[Fact], table: Table, layout: Table, used: Bits) -> None:
        self._facts = facts
        self._codes: dict[int, list[int]] = {}
        for index, fact in enumerate(facts):
            if fact.kind is Kind.CODE:
                codes, table[layout[index, 0]] = np.unique(table[layout[index, 0]], return_inverse=True)
                self._codes[index] = codes.tolist()
        kinds = np.array([fact.kind for fact in facts], np.int32)
        references = np.flatnonzero([fact.reference for fact in facts]).astype(np.int32)
        costs = np.array([fact.cost for fact in facts])
        self.bits, self.costs, self._recipes = _tests(table, layout, kinds, costs, references, used)
        self.facts_asked = self._recipes[: len(self.costs), 0]
        self.work = len(facts) * len(used) / 6 + self.bits.size / 40 + len(self.costs) / 8 + 40 * len(self._codes)

    def fact(self, index: int) -> Expression:
        """What this test asks about."""
        return self._facts[int(self._recipes[index, 0])].expression

    def expression(self, index: int) -> Expression:
        row, test, value, negated = self._recipes[index].tolist()
        fact = self._facts[row].expression
        if test in (_SAME, _HAS_SAME):
            result = call(equal if test == _SAME else has, fact, self._facts[value].expression)
        elif test == _COLOURED:
            result = call(coloured, fact)
        else:
            value = self._codes[row][value] if row in self._codes else value
            result = call(_COMPARISONS[test], fact, value)
        if test in (_HAS, _HAS_SAME) and fact.operation.name in _PARTIAL_PALETTES:
            result = call(every, call(at_least, fact, 0), result)
        return call(no, result) if negated else result


def pack(masks: Mask) -> BitRows:
    """Rows whose length is a multiple of 64."""
    return np.packbits(masks, axis=-1, bitorder="little").view(np.uint64)


@helper
def _offer(bits: Bits, cost: float, recipe: tuple[int, int, int], used: Bits, bank: tuple) -> None:  # type: ignore[type-arg]
    """Adds a test and its negation to the bank, unless it is constant or a cheaper one is the same."""
    rows, costs, recipes, slots, hashes, count = bank
    for negated in range(2):
        row, mixed, some, every = rows[count[0]], np.uint64(0), False, True
        for word in range(len(bits)):
            row[word] = (~bits[word] if negated else bits[word]) & used[word]
            some, every = some or row[word] != 0, every and row[word] == used[word]
            mixed = (mixed ^ row[word] ^ (mixed >> np.uint64(29))) * np.uint64(0x9E3779B97F4A7C15) + np.uint64(1)
        if every or not some or count[0] == len(costs) - 1:
            return
        slot = np.int64(mixed >> np.uint64(40)) % len(slots)
        while slots[slot] >= 0 and hashes[slots[slot]] != mixed:
            slot = (slot + 1) % len(slots)
        if slots[slot] < 0:
            slots[slot], hashes[count[0]], costs[count[0]] = count[0], mixed, np.inf
            count[0] += 1
        index, price = slots[slot], cost + _NEGATION_COST * negated
        if price < costs[index]:
            costs[index] = price
            recipes[index, 0], recipes[index, 1], recipes[index, 2] = recipe[0], recipe[1], recipe[2]
            recipes[index, 3] = negated


@helper
def _by_value(table: Table, rows: Numbers, is_palette: bool, buckets: BitRows) -> int:
    """Sets a bucket's bit for each item with that value. Returns a bit for each bucket that has any."""
    buckets[:] = 0
    present, words = 0, table.shape[1] // 64
    for block, row in enumerate(rows):
        if block and row == rows[0]:
            for value in range(len(buckets)):
                for word in range(words if present >> value & 1 else 0):
                    buckets[value, block * words + word] = buckets[value, word]
            continue
        for item in range(table.shape[1]):
            value, word, bit = table[row, item], block * words + (item >> 6), np.uint64(1) << np.uint64(item & 63)
            if value >= 0 and is_palette:
                present |= value
                for colour in range(CLEAR):
                    buckets[colour, word] |= bit * np.uint64(value >> colour & 1)
            elif value >= 0:
                present |= 1 << min(value, _VALUES - 1)
                buckets[min(value, _VALUES - 1), word] |= bit
    return present


@kernel
def _tests(
    table: Table, layout: Table, kinds: Numbers, fact_costs: Costs, references: Numbers, used: Bits
) -> tuple[BitRows, Costs, Table]:
    words, most = len(used), min(40 * len(kinds) + 64, 16_000)
    rows, costs, recipes = np.empty((most, words), np.uint64), np.empty(most), np.empty((most, 4), np.int32)
    count = np.zeros(1, np.int64)
    bank = (rows, costs, recipes, np.full(3 * most + 1, -1, np.int32), np.empty(most, np.uint64), count)
    buckets, scratch = np.empty((_VALUES, words), np.uint64), np.empty(words, np.uint64)
    compared = np.empty((len(references), CLEAR + 1, words), np.uint64)
    for index, reference in enumerate(references):
        _by_value(table, layout[reference], False, compared[index])
    for fact, kind in enumerate(kinds):
        present, cost = _by_value(table, layout[fact], kind == Kind.PALETTE, buckets), fact_costs[fact]
        for value in range(0 if kind == Kind.OUTLINE else _VALUES - 1):
            if present >> value & 1:
                price = 0.5 if not value else 1 + np.log2(value) / 2 if kind == Kind.NUMBER else 1.0
                test = _HAS if kind == Kind.PALETTE else _EQUAL
                _offer(
                    buckets[value],
                    cost + (3.0 if kind == Kind.CODE else price),
                    (fact, test, value),
                    used,
                    bank,
                )
        if kind == Kind.NUMBER:
            for test in range(_AT_LEAST, _AT_MOST + 1):
                scratch[:] = 0
                for step in range(_VALUES):
                    value = _VALUES - 1 - step if test == _AT_LEAST else step
                    if present >> value & 1:
                        for word in range(words):
                            scratch[word] |= buckets[value, word]
                        if value < _VALUES - 1:
                            _offer(scratch, cost + 0.7 + np.log2(1 + value) / 2, (fact, test, value), used, bank)
        if kind == Kind.COLOUR or kind == Kind.OUTLINE:
            scratch[:] = 0
            for colour in range(1, CLEAR):
                for word in range(words):
                    scratch[word] |= buckets[colour, word]
            _offer(scratch, cost + 0.4, (fact, _COLOURED, 0), used, bank)
        for index in range(len(references) if kind != Kind.NUMBER and kind != Kind.CODE else 0):
            scratch[:] = 0
            for colour in range(CLEAR + 1):
                for word in range(words):
                    scratch[word] |= buckets[colour, word] & compared[index, colour, word]
            test, other = _HAS_SAME if kind == Kind.PALETTE else _SAME, int(references[index])
            _offer(scratch, cost + 0.6 + fact_costs[other], (fact, test, other), used, bank)
    bits = np.empty((words, count[0]), np.uint64)
    for index in range(count[0]):
        for word in range(words):
            bits[word, index] = rows[index, word]
    return bits, costs[: count[0]].copy(), recipes
