"""The search for one rule: a few tests that together hold for many good items and for no bad one.

A rule has an action, such as a colour to give. For each action, an item is good if the action would put it right,
and bad if it would make it wrong. Tests and items are bitsets, so counting what a test keeps is an AND and a
popcount for each word. The most promising actions each get a beam search, which adds one test at a time. A
conjunction that keeps no bad item is a rule, and scores the good items that it keeps over its cost to the power of
a penalty. Adding a test never gains items or lowers the cost, so a node that cannot beat the best rule so far is
dropped.
"""

from __future__ import annotations

from typing import Any

import numba
import numpy as np
from numba.extending import intrinsic

from agents.minds.rules.predicates import BitRows, Bits, Costs
from dsl.kernels import helper, kernel
from dsl.language.values import Numbers

# The numbers below were set by hand, and no measurement of any one of them is on record.

# The length of a rule's array of tests, and so the greatest depth that a caller may ask for.
MAX_TESTS = 4
# What each test adds to a rule's cost, beyond its own. More favours short rules over ones that cover more.
TEST_COST = 0.7
# How many actions are searched, for each unit of the beam's width. The time grows in proportion.
_ACTIONS_PER_WIDTH = 6


@intrinsic  # type: ignore[untyped-decorator]
def popcount(_context: Any, word: Any) -> Any:
    return numba.int64(word), lambda _, builder, __, arguments: builder.ctpop(arguments[0])


@helper
def _count(bits: Bits) -> int:
    total = 0
    for word in bits:
        total += popcount(word)
    return total


@helper
def _count_each(tests: BitRows, items: Bits, counts: Numbers) -> int:
    """How many of the items pass each test. Returns the words read."""
    counts[:] = 0
    read = 0
    for word in range(len(items)):
        mask, column = items[word], tests[word]
        if mask:
            read += len(column)
            for test in range(len(column)):
                counts[test] += popcount(column[test] & mask)
    return read


@kernel
def best_rule(
    tests: BitRows,
    test_costs: Costs,
    goods: BitRows,
    bads: BitRows,
    action_costs: Costs,
    penalty: float,
    width: int,
    depth: int,
) -> tuple[int, Numbers, float]:
    """A beam search over each action's good and bad items, for the most of `gain / cost ** penalty`.

    Returns the action (-1 for none), its tests (padded with -1) and the work done.
    """
    words, count = tests.shape
    best_action, best_tests, best_score, read = -1, np.full(MAX_TESTS, -1, np.int32), 0.0, 0
    hopes, prospects = np.empty(len(goods)), np.empty(len(goods))
    for action in range(len(goods)):
        gain, errors = _count(goods[action]), _count(bads[action])
        hopes[action] = gain / action_costs[action] ** penalty
        prospects[action] = hopes[action] * (gain / (1 + gain + errors)) ** 0.25
        if not errors and hopes[action] > best_score:
            best_action, best_score = action, hopes[action]
    good_counts, bad_counts = np.empty(count, np.int32), np.empty(count, np.int32)
    good, bad = np.empty(words, np.uint64), np.empty(words, np.uint64)
    beam, next_beam = np.empty((width, MAX_TESTS), np.int32), np.empty((width, MAX_TESTS), np.int32)
    promises = np.empty(width)
    for _ in range(min(len(goods), _ACTIONS_PER_WIDTH * width)):
        action = 0
        for other in range(len(goods)):
            action = other if prospects[other] > prospects[action] else action
        prospects[action] = -1.0
        if hopes[action] <= best_score:
            continue
        beam[0], nodes = -1, 1
        for level in range(depth):
            promises[:] = 0.0
            weakest = 0
            for node in range(nodes):
                cost = action_costs[action] + TEST_COST
                for word in range(words):
                    good[word], bad[word] = goods[action, word], bads[action, word]
                for test in beam[node, :level]:
                    cost += test_costs[test] + TEST_COST
                    for word in range(words):
                        good[word] &= tests[word, test]
                        bad[word] &= tests[word, test]
                needed, bad_before = best_score * cost**penalty, _count(bad)
                if _count(good) <= needed:
                    continue
                read += _count_each(tests, good, good_counts) + _count_each(tests, bad, bad_counts) + 6 * count
                for test in range(count):
                    gain, errors = good_counts[test], bad_counts[test]
                    if gain <= needed or errors == bad_before:
                        continue
                    if errors == 0:
                        score = gain / (cost + test_costs[test]) ** penalty
                        if score > best_score:
                            best_action, best_score, best_tests[:] = action, score, -1
                            for earlier in range(level):
                                best_tests[earlier] = beam[node, earlier]
                            best_tests[level] = test
                    elif level + 1 < depth:
                        promise = gain * np.sqrt(gain / (gain + errors)) / (4 + cost + test_costs[test])
                        if promise > promises[weakest]:
                            weakest = _admit(next_beam, promises, weakest, promise, beam[node], level, test)
            beam, next_beam, nodes = next_beam, beam, 0
            while nodes < width and promises[nodes] > 0:
                nodes += 1
    return best_action, best_tests, read / 3000 + len(goods) * words / 500


@helper
def _admit(
    beam: Numbers, promises: Costs, slot: int, promise: float, parent: Numbers, level: int, test: int
) -> int:
    """Returns the slot that is now the weakest. An equal promise is taken for the same tests in another order."""
    for other in promises:
        if abs(other - promise) < 1e-9:
            return slot
    promises[slot] = promise
    for earlier in range(level):
        beam[slot, earlier] = parent[earlier]
    beam[slot, level] = test
    slot = 0
    for other in range(len(promises)):
        slot = other if promises[other] < promises[slot] else slot
    return slot
