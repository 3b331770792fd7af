"""The bitboards against each operation's definition, worked out cell by cell."""

from itertools import count, product, takewhile

import numpy as np
import pytest

from dsl.language.values import DIRECTIONS, DOWN
from dsl.ops import all_operations, masks

pytestmark = pytest.mark.usefixtures("kernels")


def cells(mask):
    return set(map(tuple, np.argwhere(mask).tolist()))


def ray(start, step, free):
    return list(takewhile(free.__contains__, ((start[0] + n * step.dy, start[1] + n * step.dx) for n in count(1))))


def moved(cell, step, times=1):
    return cell[0] + times * step.dy, cell[1] + times * step.dx


def samples():
    rng = np.random.default_rng(0)
    for shape in ((1, 1), (1, 60), (60, 2), (7, 9), (5, 60)):
        yield rng.random(shape) < 0.15, rng.random(shape) < 0.8


DEFINITIONS = {
    masks.ray_cells: lambda own, other, every, step: {cell for start in own for cell in ray(start, step, other)},
    masks.ray_ends: lambda own, other, every, step: {end for start in own for end in ray(start, step, other)[-1:]},
    masks.ray_hits: lambda own, other, every, step: (
        {moved(start, step, 1 + len(ray(start, step, other))) for start in own} & every - own
    ),
    masks.rays_away: lambda own, other, every, step: {
        cell for start in own if moved(start, -step) in other for cell in ray(start, step, every)
    },
    masks.cells_between: lambda own, other, every, step: {
        cell for cell in every if own & {*ray(cell, -step, every)} and other & {*ray(cell, step, every)}
    },
    masks.adjoining: lambda own, other, every, step: {cell for cell in own if moved(cell, step) in other},
}


@pytest.mark.parametrize("operation", DEFINITIONS, ids=lambda operation: operation.__name__)
def test_rays_follow_their_definition(operation):
    for (mask, other), step in product(samples(), DIRECTIONS):
        expected = DEFINITIONS[operation](cells(mask), cells(other), cells(mask | True), step)
        assert cells(operation(mask, other, step, "alone")) == expected


def test_a_flood_reaches_what_steps_reach():
    for mask, free in samples():
        reached, free_cells = cells(mask), cells(free)
        while more := {moved(cell, step) for cell in reached for step in DIRECTIONS[:4]} & free_cells - reached:
            reached |= more
        assert cells(masks.flooded(mask, free, DOWN, "cross")) == reached & free_cells


@pytest.mark.parametrize("turn", [lambda mask: mask.T, np.fliplr], ids=["transposed", "flipped"])
def test_no_operation_prefers_rows_to_columns_or_left_to_right(turn):
    number = 1 if turn is np.fliplr else 4
    for operation in all_operations().values():
        if operation.family != "masks" or operation.takes[0] != "Mask":
            continue
        fans = product(DIRECTIONS, ("alone", "wide")) if "str" in operation.takes else [()]
        for (mask, other), fan in product(samples(), list(fans)):
            given = (mask | ~other, other)[: operation.takes.count("Mask")]
            result = operation.function(*map(turn, given), *(fan and (fan[0].turned(number), fan[1])))
            assert np.array_equal(result, turn(operation.function(*given, *fan))), (operation.name, fan)
