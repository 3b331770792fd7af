"""Predicting the output's size, and the numbers that sizes and counts may come from."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from weakref import WeakKeyDictionary

from agents.minds.search.problem import Problem
from dsl.grid import MAX_SIDE
from dsl.language.expression import INPUT, Argument, Expression, call, cost_of
from dsl.language.values import DOWN, RIGHT
from dsl.ops.colours import cell_total, colour_total, commonest, only, rarest, without
from dsl.ops.geometry import crop, side_length
from dsl.ops.logic import linear, quotient
from dsl.ops.objects import objects
from dsl.ops.panels import panel_colours
from dsl.ops.selection import object_total

TOTALS = (call(colour_total, INPUT), call(cell_total, INPUT), call(object_total, call(objects, INPUT, "pieces")))
# Set by hand. More factors reach more sizes, and fit more by chance.
_FACTORS = range(1, 6)
# Each is a factor, an offset and a divisor.
_FRACTIONS = ((1, 1, 2), (1, -1, 2), (1, -2, 2), (1, -2, 3), (3, 0, 2), (2, 0, 3), (4, 0, 3))
# A search asks many times.
_PREDICTED = WeakKeyDictionary[Problem, list[tuple[Argument, Argument]]]()


def predicted_sizes(problem: Problem) -> list[tuple[Argument, Argument]]:
    """Up to three heights and widths that fit every demonstration and differ on the tests, simplest first."""
    if problem not in _PREDICTED:
        _PREDICTED[problem] = _sizes(problem)
    return _PREDICTED[problem]


def _sizes(problem: Problem) -> list[tuple[Argument, Argument]]:
    sides = []
    for axis, (own, other) in enumerate(((DOWN, RIGHT), (RIGHT, DOWN))):
        lengths = [call(side_length, grid, step) for grid in (INPUT, call(crop, INPUT)) for step in (own, other)]
        wanted = [output.shape[axis] for output in problem.outputs]
        found = [*formulas(problem, (*lengths, *TOTALS), wanted)] or [*_longer_formulas(problem, lengths, wanted)]
        if not found:
            return []
        sides.append(sorted(found, key=cost_of)[:3])
    sizes: dict[object, tuple[Argument, Argument]] = {}
    for size in sorted(product(sides[0], sides[1]), key=lambda size: sum(map(cost_of, size))):
        heights, widths = (problem.batch.values(side) or () for side in size)
        if all(0 < side <= MAX_SIDE for side in (*heights, *widths)):
            sizes.setdefault((heights, widths), size)
    return list(sizes.values())[:3]


def _longer_formulas(problem: Problem, lengths: Sequence[Expression], wanted: Sequence[int]) -> Iterator[Argument]:
    """Fractions of a length, its sum or its product with another number, and the count of one colour's cells."""
    known = {number: values for number in (*lengths, *TOTALS) if (values := problem.batch.values(number))}
    problem.meter.spend(150)

    def fits(values: Iterable[int]) -> bool:
        return all(value == target for value, target in zip(values, wanted, strict=False))

    for length in [each for each in lengths[::2] if each in known]:
        for factor, offset, divisor in _FRACTIONS:
            if fits((factor * value + offset) // divisor for value in known[length]):
                yield call(quotient, call(linear, length, factor, offset), divisor)
        for (other, values), offset in product(known.items(), (0, -1, 1)):
            shifted = call(linear, other, 1, offset) if offset else other
            pairs = list(zip(known[length], values, strict=True))
            if fits(a + b + offset for a, b in pairs):
                yield call(linear, length, 1, shifted)
            if fits(a * (b + offset) for a, b in pairs):
                yield call(linear, length, shifted, 0)
    inks: list[Argument] = [*problem.shared_colours[:3], call(commonest, INPUT), call(rarest, INPUT)]
    for number in (call(cell_total, call(only, INPUT, ink)) for ink in inks):
        if fits(problem.batch.values(number) or (0,)):
            yield number


def formulas(problem: Problem, numbers: Sequence[Expression], wanted: Sequence[int]) -> Iterator[Argument]:
    """Constants, and simple functions of these numbers, that give the wanted value for each demonstration."""
    if len(set(wanted)) == 1:
        yield wanted[0]
    for number in numbers:
        pairs = list(zip(problem.batch.values(number) or (), wanted, strict=False))
        if not pairs:
            continue
        varies = len({value for value, _ in pairs}) > 1
        for factor in _FACTORS:
            offsets = {target - factor * value for value, target in pairs}
            if len(offsets) == 1 and abs(offset := offsets.pop()) <= 4 * varies:
                yield number if (factor, offset) == (1, 0) else call(linear, number, factor, offset)
            if factor > 1 and all(value // factor == target for value, target in pairs):
                yield call(quotient, number, factor)
        if all(value * value == target for value, target in pairs):
            yield call(linear, number, number, 0)


def counted(problem: Problem, wanted: Sequence[int]) -> Argument | None:
    """The simplest formula for a number, from how many cells or objects there are: of all, or of one colour."""
    if len(set(wanted)) == 1:
        return wanted[0]
    inks: list[Argument] = [*problem.shared_colours[:4], call(commonest, INPUT), call(rarest, INPUT)]
    numbers = [*TOTALS, call(object_total, call(objects, INPUT, "figures"))]
    numbers += [
        call(side_length, grid, side) for grid in (INPUT, call(panel_colours, INPUT)) for side in (DOWN, RIGHT)
    ]
    for grid in (call(keep, INPUT, ink) for keep in (only, without) for ink in inks):
        numbers += [call(cell_total, grid), call(object_total, call(objects, grid, "strokes"))]
    problem.meter.spend(15 * len(numbers))
    return min(formulas(problem, numbers, wanted), key=cost_of, default=None)
