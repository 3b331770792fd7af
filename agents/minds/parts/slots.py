"""Outputs that are one fixed picture, coloured in from the input.

Cells that agree with each other in every output are a slot. A slot's colour is constant, or has a role in the
input: it is that of a cell at a fixed place, or of an object that a test singles out.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np

from agents.minds.parts.things import Things
from agents.minds.search.problem import Finding, Problem
from agents.minds.synthesis.pictures import picture_of
from dsl.grid import COLOURS, Grid
from dsl.language.expression import INPUT, Argument, Expression, call
from dsl.language.values import DIAGONAL
from dsl.ops import colours, geometry, logic, selection, windows

# The numbers below were set by hand, and no measurement of any one of them is on record.

# A role is easily met by chance. Its cost is multiplied by one more than this, over the demonstrations' number
# squared.
_LUCK = 6.0
_SLOT_COST = 0.7
# Where so many roles would meet any slot by chance, as in inputs of two colours, finding one says nothing.
_MOST_CHANCE = 0.25
# In a larger input, only the corners and the middle are fixed places.
_MAX_PLACES = 36
# So many segmentations are searched for a slot's object.
_MAX_SCENES = 4

# A colour in each demonstration, and what gives it at what cost.
Inks = tuple[int, ...]
Role = tuple[Argument, float]


def coloured_slots(problem: Problem, scenes: Sequence[Things], grids: Sequence[Grid]) -> Iterator[Finding]:
    if len(grids) < 2 or len({grid.shape for grid in grids}) > 1:
        return
    problem.meter.spend(10 + grids[0].size / 3)
    cells = list(zip(*(grid.tobytes() for grid in grids), strict=True))
    slots = list(dict.fromkeys(cells))
    varying = [inks for inks in slots if len(set(inks)) > 1]
    if not varying or len(slots) > COLOURS:
        return
    if len(slots) == 1:
        for ink, cost in _object_roles(scenes, slots[0]):
            yield Finding(call(selection.block, *grids[0].shape, ink), 3 + cost * (1 + _LUCK / len(grids) ** 2))
        return
    roles = _plain_roles(problem)
    chance = len(roles) / math.prod(len(set(grid.tobytes())) for grid in problem.inputs[: len(grids)])
    if chance > _MOST_CHANCE:
        return
    roles |= {inks: (inks[0], 0.0) for inks in slots if inks not in varying}
    for inks in varying:
        role = roles.get(inks) or min(_object_roles(scenes, inks), key=lambda each: each[1], default=None)
        if not role:
            return
        roles[inks] = role
    plan = picture_of(np.reshape([slots.index(inks) for inks in cells], grids[0].shape))
    layers = [call(logic.where, call(logic.equal, plan, slot), roles[inks][0]) for slot, inks in enumerate(slots)]
    cost = 4 + _SLOT_COST * len(slots) + sum(roles[inks][1] for inks in varying) * (1 + _LUCK / len(grids) ** 2)
    yield Finding(call(logic.stack, *layers), cost)


def _plain_roles(problem: Problem) -> dict[Inks, Role]:
    """The cheapest for each list of colours."""
    sources = (INPUT, call(geometry.crop, INPUT))
    cells = [call(geometry.corner, grid, step, 1, 1) for grid in sources for step in DIAGONAL]
    cells += [call(geometry.middle, grid, 1, 1) for grid in sources]
    if len({grid.shape for grid in problem.inputs}) == 1 and problem.inputs[0].size <= _MAX_PLACES:
        places = np.ndindex(problem.inputs[0].shape)
        cells += [call(windows.window, INPUT, y, x, y + 1, x + 1) for y, x in places]
    ranks = (colours.dominant, colours.commonest, colours.rarest, colours.second_commonest)
    priced: list[tuple[Expression, float]] = [(call(rank, INPUT), 1.0) for rank in ranks]
    priced += [(call(colours.dominant, cell), 1.5) for cell in cells]
    found: dict[Inks, Role] = {}
    for role, cost in priced:
        problem.meter.spend(12)
        if values := problem.batch.values(role):
            found.setdefault(tuple(values[: len(problem.outputs)]), (role, cost))
    return found


def _object_roles(scenes: Sequence[Things], inks: Inks) -> Iterator[Role]:
    for things, index in product(scenes[:_MAX_SCENES], range(2)):
        for known in things.colours[index : index + 1]:
            things.problem.meter.spend(6 * len(inks))
            good = [np.equal(own, ink) for own, ink in zip(known.values, inks, strict=False)]
            for each in things.single_out(good) if all(map(np.any, good)) else ():
                yield call(selection.first_colour, known.expression, things.choice(each)), index + each.cost
