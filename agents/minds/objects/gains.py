"""Which of a table's actions, in which ink, would put most cells right for their cost.

An object's marks do no harm in an ink only if all the undecided cells under them want that one colour. So one pass
over the marks gives each object the set of colours that are wanted there, and the inks are judged on those sets.
"""

from __future__ import annotations

import numpy as np

from agents.minds.objects.progress import DECIDED, TO_FIX
from agents.minds.rules.predicates import Costs, Links
from dsl.kernels import kernel
from dsl.language.values import CLEAR, Numbers
from dsl.ops.marks import CELL, INK, OWNER

# The numbers below were set by hand, and no measurement of any one of them is on record.

# How many drawings get a search for a test, which is the slow part of choosing a rule.
SHORTLIST = 8
# What drawing behind the input adds to a rule's cost, and the least that a test adds.
_BEHIND_COST = 0.3
_LEAST_TEST_COST = 1.7
# In a set of wanted colours: some mark's own colour is not the wanted one.
_MISMATCH = 1 << CLEAR + 1


@kernel
def shortlist(
    marks: Links,
    ends: Numbers,
    costs: Costs,
    inks: Links,
    ink_costs: Costs,
    wanted: Numbers,
    canvas: Numbers,
    state: Numbers,
    to_beat: float,
    most_steps: float,
) -> tuple[Costs, Links, int]:
    """A row for each drawing: its promise (0 for none), best possible merit, cost, action, ink and whether it goes
    behind the input. Then, for each, the cells that each object would put right, or -1 for any harm; and the steps.

    `inks` has a row for each object. The ink after the last is the marks' own colours. A drawing's promise is its
    merit, less if a test must tell many helpful objects from many harmful ones.
    """
    (count, own_ink), start, steps = inks.shape, 0, len(marks)
    best, each = np.zeros((SHORTLIST, 7)), np.zeros((SHORTLIST + 1, count), np.int32)
    palettes, fixes = np.zeros((2, count), np.int32), np.zeros((2, count), np.int32)
    last_drawn, weakest = np.full(len(wanted), -1, np.int32), 0
    for action in range(len(ends)):
        if steps > most_steps:
            break
        for owner in range(count):
            palettes[0, owner] = palettes[1, owner] = fixes[0, owner] = fixes[1, owner] = 0
        covers = False
        for row in range(start, ends[action]):
            owner, cell = marks[row, OWNER], marks[row, CELL]
            if state[cell] != DECIDED and last_drawn[cell] != action * count + owner:
                last_drawn[cell], is_free = action * count + owner, canvas[cell] == 0
                colours, is_unfixed = (
                    1 << wanted[cell] | _MISMATCH * (marks[row, INK] != wanted[cell]),
                    state[cell] == TO_FIX,
                )
                palettes[0, owner] |= colours
                palettes[1, owner] |= colours * is_free
                fixes[0, owner] += is_unfixed
                fixes[1, owner] += is_unfixed and is_free
                covers |= not is_free
        start, steps = ends[action], steps + 2 * count
        for behind in range(1 + covers):
            most = 0
            for owner in range(count):
                colours = palettes[behind, owner] ^ _MISMATCH
                most += fixes[behind, owner] * (colours >= _MISMATCH or not colours & colours - 1)
            for ink in range(own_ink + 1):
                cost = costs[action] + _BEHIND_COST * behind + ink_costs[ink]
                if most <= cost * max(to_beat, best[weakest, 0]):
                    continue
                gain, helpful, harmful, digest, steps = 0, 0, 0, 0.0, steps + count
                for owner in range(count):
                    colours, value = palettes[behind, owner], fixes[behind, owner]
                    if ink == own_ink:
                        value = -1 if colours & _MISMATCH else value
                    elif inks[owner, ink] == CLEAR:
                        value = 0
                    elif colours & ~_MISMATCH & ~(1 << inks[owner, ink]):
                        value = -1
                    each[SHORTLIST, owner], gain = value, gain + max(0, value)
                    helpful, harmful = helpful + (value > 0), harmful + (value < 0)
                merit = gain / (cost + _LEAST_TEST_COST * (harmful > 0))
                promise = gain / (cost * (1 + 0.25 * min(helpful, harmful, 4)))
                if merit <= to_beat or promise <= best[weakest, 0]:
                    continue
                # A drawing that helps and harms just as another does takes only that one's place.
                for owner in range(count):
                    digest = (digest * 31 + each[SHORTLIST, owner] + 2) % 1_000_000_007
                slot = weakest
                for other in range(SHORTLIST):
                    slot = other if best[other, 6] == digest else slot
                if promise > best[slot, 0]:
                    best[slot, 0], best[slot, 1], best[slot, 2], best[slot, 3] = promise, merit, cost, action
                    best[slot, 4], best[slot, 5], best[slot, 6] = ink, behind, digest
                    for owner in range(count):
                        each[slot, owner] = each[SHORTLIST, owner]
                    for other in range(SHORTLIST):
                        weakest = other if best[other, 0] < best[weakest, 0] else weakest
    return best, each, steps
