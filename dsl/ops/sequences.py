"""Things that come in an order: lines and rings of cells, and objects ranked by a number."""

from __future__ import annotations

import numpy as np

from dsl.kernels import helper, kernel
from dsl.language.expression import Family
from dsl.language.types import CLASSES, one_of
from dsl.language.values import CLEAR, Diagonal, Field, Grid, Layer, Numbers, Partners

operation = Family("sequences").operation

GAPS = ("blank", "unknown")
PLACES = ("next", "previous", "counterpart")


@operation(cost=1.0, effort=9, overhead=9)
def corner_ring(grid: Grid, step: Diagonal) -> Field:
    """The steps from this corner, diagonal ones included."""
    rows, columns = (np.arange(side, dtype=np.int32)[::-way] for side, way in zip(grid.shape, step, strict=True))
    return np.maximum(rows[:, np.newaxis], columns)


@operation(cost=1.5, effort=12, overhead=22)
def centre_ring(grid: Grid) -> Field | None:
    """The steps from the middle of the coloured cells' bounding box, diagonal ones included."""
    if not grid.any():
        return None
    rows, columns = (
        np.abs(2 * np.arange(side, dtype=np.int32) - int(places.min() + places.max())) // 2
        for side, places in zip(grid.shape, grid.nonzero(), strict=True)
    )
    return np.maximum(rows[:, np.newaxis], columns)


@operation(cost=1.5, effort=10, accepts={"classes": CLASSES, "gaps": one_of(GAPS)})
def cycled(grid: Grid, classes: Field, gaps: str) -> Layer | None:
    """The colours of numbered lines or rings, repeated both ways. Gaps between them are `blank` or `unknown`."""
    sequence = _sequence(grid, classes)
    period = _period(sequence, gaps == "blank")
    return _repeated(sequence, period).take(classes) if period else None


@operation(cost=2.0, effort=10, overhead=10, accepts={"classes": CLASSES})
def in_reverse(grid: Grid, classes: Field) -> Layer | None:
    """The colours of numbered lines or rings, from the first coloured one to the last, in the opposite order."""
    sequence = _sequence(grid, classes).astype(np.uint8)
    [places] = sequence.nonzero()
    if len(places) < 2:
        return None
    sequence[places[0] : places[-1] + 1] = sequence[places[0] : places[-1] + 1][::-1]
    return sequence.take(classes)


@kernel
def _sequence(grid: Grid, classes: Field) -> Numbers:
    """Each class's one colour, or none at all if any class has two."""
    if classes.shape != grid.shape:
        raise ValueError("the classes are of another grid")
    size = 1
    for number in classes.flat:
        size = max(size, int(number) + 1)
    sequence = np.zeros(size, np.int32)
    for y in range(len(grid)):
        for x in range(grid.shape[1]):
            if grid[y, x] and 0 < sequence[classes[y, x]] != grid[y, x]:
                return sequence * np.int32(0)
            sequence[classes[y, x]] = max(sequence[classes[y, x]], grid[y, x])
    return sequence


@helper
def _has_period(shown: Numbers, period: int, blanks_count: bool) -> bool:
    for at in range(len(shown)):
        for later in range(at + period, len(shown), period):
            if shown[at] != shown[later] and (blanks_count or (shown[at] and shown[later])):
                return False
    return True


@kernel
def _period(sequence: Numbers, blanks_count: bool) -> int:
    """0 for fewer than two colours. A sequence that never repeats starts again after its own first gap."""
    places = sequence.nonzero()[0]
    if len(places) < 2:
        return 0
    shown = sequence[places[0] : places[-1] + 1]
    for period in range(1, len(shown)):
        if _has_period(shown, period, blanks_count):
            return period
    return int(len(shown) + (places[1] - places[0] - 1) * blanks_count)


def _repeated(sequence: Numbers, period: int) -> Grid:
    places = np.arange(len(sequence)) % period
    cycle = np.zeros(period, np.uint8)
    cycle[places[sequence > 0]] = sequence[sequence > 0]
    return np.where(cycle, cycle, np.uint8(CLEAR)).take(places)


@operation(cost=1.0, overhead=10, accepts={"place": one_of(PLACES)})
def in_order(numbers: Numbers, place: str) -> Partners:
    """For each object in rising order: the next, the previous (both go round), or the one as far from the end."""
    order = np.argsort(numbers, kind="stable").astype(np.int32)
    ranks = np.argsort(order)
    return order.take({"next": ranks + 1, "previous": ranks - 1, "counterpart": ~ranks}[place], mode="wrap")


@operation(cost=1.2, overhead=22, accepts={"place": one_of(PLACES)})
def in_group_order(numbers: Numbers, groups: Numbers, place: str) -> Partners | None:
    """As `in_order`, but among the objects that have the same second number."""
    if len(numbers) != len(groups):
        return None
    order = np.lexsort((numbers, groups)).astype(np.int32)
    firsts, ends = groups[order].searchsorted(groups), groups[order].searchsorted(groups, "right")
    ranks = order.argsort() - firsts
    ranks = {"next": ranks + 1, "previous": ranks - 1, "counterpart": ~ranks}[place]
    return order.take(firsts + ranks % (ends - firsts))
