"""The search for formulas that take a scene's objects to the targets.

It is not known which object made which target, so every choice is kept as a set of targets for each object: those
that the object could have made, if the choice is right. A choice is a colour, a shape, or a formula for one part of
a span, and making several is an AND of their sets. In each frame, every formula is looked up once, and the few that
reach enough targets go into a beam search that makes one choice after another.
"""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from agents.minds.objects.parameters.targets import ORIGIN
from agents.minds.objects.parameters.terms import ZERO
from agents.minds.rules.conjunctions import popcount
from agents.minds.rules.predicates import BitRows, Bits, Costs, Links
from dsl.kernels import helper, kernel
from dsl.language.values import Numbers, Partners, Steps
from dsl.ops.placements import FRONT, LANDMARKS, LENGTH, grid_axis, grid_turn

Fields = NDArray[np.int32]
_LANDMARK_COUNT = len(LANDMARKS)

# A match has an ink, a shape, and then formulas for the two axes in turn: one each for a copy, two for a rectangle.
INK, SHAPE, FIRST_TERM = range(3)
_MAX_CHOICES = 6
# A shape from here on is the partner's, and so is an ink from the number of inks on.
THEIR_SHAPES = 8
# What is known of each object that is still in the running: its grid, and where its lookups start in `allowing`.
_GRID, _LOOKUPS, _OBJECT = range(3)
# What is known of each option, and of each node of the beam. A node's choices follow.
_COST, _SCORE, _NAME, _PART = range(4)
_CHOICES = 2

# The numbers below were set by hand, and no measurement of any one of them is on record.

_BEAM_WIDTH = 5
# The most choices of one kind that go into the beam search.
_MAX_OPTIONS = 32
# About what the cheapest formula costs.
_LEAST_COST = 0.5
# A frame's match is kept if it has this share of the best one's merit, since the best may find no test.
_RIVAL_SHARE = 0.6
# For each object on the smaller side of a test, up to a limit: a guess at what the test will cost.
_TEST_COST, _MAX_TEST_COST = 0.5, 4.0

# All sets share one table: each kind's options, the beams before and after a choice, and two rows to work in.
_BEAMS = 4 * _MAX_OPTIONS
_TRIAL = _BEAMS + 2 * _BEAM_WIDTH
_WITHIN = _TRIAL + 1


@helper
def _gain(sets: BitRows, known: Links, live: int, weights: Links, shown: int) -> float:
    """The weight of the trial's targets when each object takes one; less for demonstrations in which none does."""
    total, reached, grid, taken = 0, 0, -1, np.uint64(0)
    for own in range(live):
        if known[_GRID, own] != grid:
            grid, taken = known[_GRID, own], np.uint64(0)
        free = sets[_TRIAL, own] & ~taken
        if free:
            lowest = free & (~free + np.uint64(1))
            total, reached = total + weights[grid, popcount(lowest - np.uint64(1))], reached + (taken == 0)
            taken |= lowest
    return total * reached / shown if reached >= min(2, shown) else 0.0


@helper
def _place(sets: BitRows, facts: Costs, start: int, end: int, live: int, part: int, cost: float) -> int:
    """The weakest of these rows, for the trial to replace; or -1 if a cheaper one has all of its targets."""
    weakest = start
    for row in range(start, end):
        if not facts[row, _SCORE]:
            return row
        if facts[row, _PART] == part and facts[row, _COST] <= cost:
            own = 0
            while own < live and not sets[_TRIAL, own] & ~sets[row, own]:
                own += 1
            if own == live:
                return -1
        if facts[row, _SCORE] < facts[weakest, _SCORE]:
            weakest = row
    return weakest


@helper
def _gather(values: Links, start: int, known: Links, live: int, costs: Costs, own_values: Links) -> None:
    """The live objects' values. The last column marks a number that never varies, or that a cheaper row gives."""
    for row in range(len(values)):
        varies, digest = False, 0
        for own in range(live):
            value = own_values[row, own] = values[row, start + known[_OBJECT, own]]
            varies, digest = varies or value != own_values[row, 0], digest * 1_000_003 + value
        is_number = row >= _LANDMARK_COUNT
        own_values[row, -2], own_values[row, -1] = digest % 2_147_483_647, is_number and row != ZERO and not varies
        for other in range(_LANDMARK_COUNT * is_number, row if row > FRONT and row != ZERO else 0):
            if own_values[other, -2] == own_values[row, -2] and other != ZERO and costs[other] <= costs[row]:
                own_values[row, -1] = True


@kernel
def best_matches(
    values: Fields,
    row_costs: Costs,
    terms: Links,
    term_costs: Costs,
    partners: Partners,
    headings: Steps,
    frame_costs: Costs,
    grids: Numbers,
    weights: Links,
    allowing: Bits,
    shapes: BitRows,
    inks: BitRows,
    ink_costs: Costs,
    to_beat: float,
    reach: float,
) -> tuple[Costs, int]:
    """For each frame, the cost, merit (0 for none) and choices of its best match; and the steps that this took.

    `shapes` has each object's targets in each style if they are rectangles, and else in each of eight turns. `inks`
    has them for each way of colouring, of which the first two may also be the partner's. Terms come cheapest first,
    and a frame tries those that cost no more than `reach` together with it.
    """
    count, is_copy, steps, shown = len(shapes), shapes.shape[1] == 8, 0, 0
    depth, zero = FIRST_TERM + (2 if is_copy else 4), np.uint64(0)
    for grid in range(len(weights)):
        shown += weights[grid, 0] > 0
    matches, digests = (
        np.zeros((len(frame_costs), _CHOICES + _MAX_CHOICES)),
        np.zeros((len(frame_costs), 1), np.uint64),
    )
    facts, chosen = np.zeros((_TRIAL, 4)), np.zeros((_TRIAL, _MAX_CHOICES), np.int32)
    sets, known = np.zeros((_WITHIN + 1, count), np.uint64), np.zeros((3, count + 1), np.int32)
    own_values = np.zeros((values.shape[1], count + 2), np.int32)
    for frame in range(len(frame_costs)):
        start, least, live = frame * count, frame_costs[frame] + _LEAST_COST * (depth - FIRST_TERM), count
        for own in range(count):
            known[_GRID, own], known[_OBJECT, own] = grids[own], own
            sets[_WITHIN, own] = ~zero if headings[start + own, 0] or headings[start + own, 1] else zero
        for row in range(_TRIAL):
            facts[row, _SCORE] = 0.0
        digest = zero
        for kind in range(4):
            first_row, axis = kind * _MAX_OPTIONS, max(0, kind - FIRST_TERM)
            options, absent = (len(inks) + 2 if kind == INK else 2 * THEIR_SHAPES if is_copy else 2), shown
            if kind >= FIRST_TERM:
                _gather(values[axis], start, known, live, row_costs, own_values)
                options, known[_GRID, live], steps = len(terms), -1, steps + len(own_values) * (live + 12)
                for own in range(live):
                    at = start + known[_OBJECT, own]
                    along, sign = grid_axis(headings[at, 0], headings[at, 1], axis)
                    known[_LOOKUPS, own] = (4 * known[_GRID, own] + 2 * along + (sign < 0)) * 8 * ORIGIN
                    absent -= known[_GRID, own] != known[_GRID, own + 1]
            for option in range(options):
                if kind < FIRST_TERM:
                    is_theirs, part = option >= (len(inks) if kind == INK else THEIR_SHAPES), option * kind
                    way = option % (len(inks) if kind == INK else THEIR_SHAPES)
                    cost = 0.3 * is_theirs + (ink_costs[way] if kind == INK else 0.7 * (way > 0) + 0.5 * (way > 3))
                    for own in range(live):
                        at = start + known[_OBJECT, own]
                        source = partners[at] if is_theirs else at - start
                        turn = grid_turn(headings[at, 0], headings[at, 1], way) if is_copy else way
                        each = inks[way, source] if kind == INK else shapes[source, turn]
                        sets[_TRIAL, own] = each & sets[_WITHIN, own] if source >= 0 else zero
                else:
                    part, first, factor, second = (
                        terms[option, 0],
                        terms[option, 1],
                        terms[option, 2],
                        terms[option, 3],
                    )
                    cost, other_factor, offset = term_costs[option], terms[option, 4], terms[option, 5] + ORIGIN
                    if cost + frame_costs[frame] > reach:
                        break
                    if own_values[first, -1] or own_values[second, -1] or (is_copy and part == LENGTH):
                        continue
                    # A plain formula may be for some kind of object that half the demonstrations lack.
                    own, some, spare = 0, zero, (shown // 2 if second == ZERO else 0) - absent
                    while own < live and spare >= 0:
                        value = factor * own_values[first, own] + other_factor * own_values[second, own] + offset
                        place = known[_LOOKUPS, own] + 2 * ORIGIN * part + min(max(value, 0), 2 * ORIGIN - 1)
                        sets[_TRIAL, own] = allowing[place] & sets[_WITHIN, own]
                        some, own = some | sets[_TRIAL, own], own + 1
                        if known[_GRID, own] != known[_GRID, own - 1]:
                            spare, some = spare - (some == 0), zero
                    steps += own + 3
                    if spare < 0:
                        continue
                score = _gain(sets, known, live, weights, shown) / (least + cost - _LEAST_COST * (kind > SHAPE))
                steps += 2 * live + 5
                if score > to_beat:
                    row = _place(sets, facts, first_row, first_row + _MAX_OPTIONS, live, part, cost)
                    steps += 30 + live
                    if row >= 0 and score > facts[row, _SCORE]:
                        facts[row, _COST], facts[row, _SCORE] = cost, score
                        facts[row, _NAME], facts[row, _PART] = option, part
                        for own in range(live):
                            sets[row, own] = sets[_TRIAL, own]
            # Only the objects and targets that some option allows stay in the running.
            before, live, end = live, 0, first_row
            while end < first_row + _MAX_OPTIONS and facts[end, _SCORE]:
                end += 1
            for own in range(before):
                some = zero
                for row in range(first_row, end):
                    some, digest = some | sets[row, own], digest * np.uint64(1_000_003) + sets[row, own]
                if some:
                    for row in range(end if live < own else 0):
                        sets[row, live] = sets[row, own]
                    known[_GRID, live], known[_OBJECT, live] = known[_GRID, own], known[_OBJECT, own]
                    sets[_WITHIN, live], live = some, live + 1
            steps += before * (end - first_row + 4)
            if not live:
                break
        digests[frame, 0] = digest
        for earlier in range(frame):
            live *= digests[earlier, 0] != digest
        if not live:
            continue
        facts[_BEAMS, _COST], facts[_BEAMS, _SCORE] = frame_costs[frame], 1.0
        for own in range(live):
            sets[_BEAMS, own] = sets[_WITHIN, own]
        for level in range(depth):
            old, new = _BEAMS + level % 2 * _BEAM_WIDTH, _BEAMS + (1 - level % 2) * _BEAM_WIDTH
            first_row = (level if level < FIRST_TERM else FIRST_TERM + level % 2) * _MAX_OPTIONS
            to_come = _LEAST_COST * (depth - max(level + 1, FIRST_TERM))
            for node in range(new, new + _BEAM_WIDTH):
                facts[node, _SCORE] = 0.0
            for node in range(old, old + _BEAM_WIDTH):
                given = terms[chosen[node, level - 2], 0] if level >= FIRST_TERM + 2 else -1
                for option in range(first_row, first_row + _MAX_OPTIONS * (facts[node, _SCORE] > 0)):
                    if not facts[option, _SCORE]:
                        break
                    if facts[option, _PART] == given:
                        continue
                    cost, takers, steps = facts[node, _COST] + facts[option, _COST], 0, steps + 3 * live + 5
                    for own in range(live):
                        sets[_TRIAL, own] = sets[node, own] & sets[option, own]
                        takers += sets[_TRIAL, own] != 0
                    gain = _gain(sets, known, live, weights, shown)
                    if gain <= to_beat * (cost + to_come):
                        continue
                    test = min(_MAX_TEST_COST, _TEST_COST * min(takers, count - takers)) * (level == depth - 1)
                    # A rectangle's first parts limit its second ones, so nodes with different parts are all kept.
                    part = int(facts[option, _PART]) * (not is_copy and level < FIRST_TERM + 2)
                    row, score = (
                        _place(sets, facts, new, new + _BEAM_WIDTH, live, part, cost),
                        gain / (cost + to_come + test),
                    )
                    if row >= 0 and score > facts[row, _SCORE]:
                        facts[row, _COST], facts[row, _SCORE], facts[row, _PART] = cost, score, part
                        for own in range(live):
                            sets[row, own] = sets[_TRIAL, own]
                        for earlier in range(level):
                            chosen[row, earlier] = chosen[node, earlier]
                        chosen[row, level] = facts[option, _NAME]
        for node in range(_BEAMS, _BEAMS + _BEAM_WIDTH):
            if facts[node, _SCORE] > matches[frame, _SCORE]:
                matches[frame, _COST], matches[frame, _SCORE] = facts[node, _COST], facts[node, _SCORE]
                for level in range(depth):
                    matches[frame, _CHOICES + level] = chosen[node, level]
        to_beat = max(to_beat, _RIVAL_SHARE * matches[frame, _SCORE])
    return matches, steps
