"""How objects stand to each other by their closest cells, and to the wholes that another segmentation finds.

Boxes mislead where objects hook into each other or lie around each other. Closest cells do not.
"""

from __future__ import annotations

import numpy as np

from dsl.kernels import kernel
from dsl.language.expression import Family
from dsl.language.values import CLEAR, Choice, Colours, Field, Grid, Numbers, Partners, Steps
from dsl.ops.marks import CELL, OWNER, Marks, belongs, marks_inside
from dsl.ops.relations import distances
from dsl.perception.objects import BOTTOM, LEFT, MINOR, RIGHT, SIZE, TOP, Objects, Table
from dsl.perception.segments import connected

operation = Family("contacts").operation

# The columns of what `_closest` gives. After the first two, each has a row and then a column: the sum of the steps
# between the closest pairs of cells, and twice the middle of one such pair.
_PARTNER, _DISTANCE, _STEP, _MIDDLE = 0, 1, 2, 4
_ANY_PARTNER = -2


@kernel
def _closest(labels: Field, partners: Partners, allowed: Choice) -> Table:
    rims, count = np.empty((labels.size, 3), np.int32), 0
    for y in range(labels.shape[0]):
        for x in range(labels.shape[1]):
            label = labels[y, x]
            upright = belongs(labels, y - 1, x, label) and belongs(labels, y + 1, x, label)
            if label >= 0 and not (
                upright and belongs(labels, y, x - 1, label) and belongs(labels, y, x + 1, label)
            ):
                rims[count, 0], rims[count, 1], rims[count, 2], count = y, x, label, count + 1
    result = np.zeros((len(partners), _MIDDLE + 2), np.int32)
    for label in range(len(partners)):
        result[label, _PARTNER] = -1
    for one in range(count):
        y, x, label = rims[one, 0], rims[one, 1], rims[one, 2]
        row, wanted = result[label], partners[label]
        for other in range(count * (wanted != -1)):
            its = rims[other, 2]
            if its != label and allowed[its] and (wanted == its or wanted <= _ANY_PARTNER):
                dy, dx = rims[other, 0] - y, rims[other, 1] - x
                if row[_PARTNER] < 0 or dy * dy + dx * dx < row[_DISTANCE]:
                    row[_PARTNER], row[_DISTANCE], row[_STEP], row[_STEP + 1] = its, dy * dy + dx * dx, 0, 0
                    row[_MIDDLE], row[_MIDDLE + 1] = 2 * y + dy, 2 * x + dx
                if its == row[_PARTNER] and dy * dy + dx * dx == row[_DISTANCE]:
                    row[_STEP] += dy
                    row[_STEP + 1] += dx
    return result


def _contacts(found: Objects, partners: Partners) -> Table | None:
    return (
        _closest(found.labels, partners, np.ones(found.count, np.bool_)) if len(partners) == found.count else None
    )


def _directions(steps: Steps) -> Steps:
    """Diagonal unless one part is at least twice the other."""
    lengths = np.abs(steps)
    return np.multiply(np.sign(steps), 2 * lengths > lengths[:, ::-1], dtype=np.int32)


@operation(cost=0.9, effort=120, overhead=8)
def closest_of(found: Objects, choice: Choice) -> Partners | None:
    """For each object, the chosen one that has the closest cell."""
    if len(choice) != found.count:
        return None
    return _closest(found.labels, np.full(found.count, _ANY_PARTNER, np.int32), choice)[:, _PARTNER].copy()


@operation(cost=0.7, effort=80, overhead=20)
def closest_side(found: Objects, partners: Partners) -> Steps | None:
    """The direction in which each object's partner comes closest to it."""
    contacts = _contacts(found, partners)
    return None if contacts is None else _directions(contacts[:, _STEP:_MIDDLE])


@operation(cost=1.2, effort=120, overhead=60)
def hinged(found: Objects, partners: Partners) -> Marks | None:
    """Each object's partner, in the mirror that takes the partner's closest cell to the object's."""
    if (contacts := _contacts(found, partners)) is None:
        return None
    cells = np.argwhere(found.labels >= 0)
    owners, places = (contacts[:, _PARTNER, np.newaxis] == found.labels[found.labels >= 0]).nonzero()
    sources, flips = cells[places], _directions(contacts[:, _STEP:_MIDDLE])[owners]
    y, x = np.where(flips, contacts[owners, _MIDDLE:] - sources, sources).T
    return Marks(found.grid, marks_inside(found.grid, owners, y, x, found.grid[tuple(sources.T)]))


def _wholes_of(found: Objects, wholes: Objects) -> Partners | None:
    """For each object, the whole that has all its cells, or -1."""
    if found.labels.shape != wholes.labels.shape:
        return None
    result = np.full(found.count + 1, -1, np.int32)
    result[found.labels] = wholes.labels
    result[found.labels[result[found.labels] != wholes.labels]] = -1
    return result[:-1]


def _taken(found: Objects, wholes: Objects, values: Numbers, default: int) -> Numbers | None:
    places = _wholes_of(found, wholes)
    return None if places is None or len(values) != wholes.count else np.append(values, np.int32(default))[places]


@operation(cost=0.8, effort=12, overhead=18)
def whole_number(wholes: Objects, numbers: Numbers, found: Objects) -> Numbers | None:
    """For each object that is `found`, the number of the whole that it is part of."""
    return _taken(found, wholes, numbers, -1)


@operation(cost=0.8, effort=12, overhead=18)
def whole_colour(wholes: Objects, colours: Colours, found: Objects) -> Colours | None:
    """For each object that is `found`, the colour of the whole that it is part of."""
    return _taken(found, wholes, colours, CLEAR)


@operation(cost=1.0, effort=12, overhead=30)
def largest_fellow(found: Objects, wholes: Objects) -> Partners | None:
    """For each object, the largest other that is part of the same whole."""
    if (places := _wholes_of(found, wholes)) is None:
        return None
    sizes = np.zeros((found.count, found.count + 1), np.int32)
    sizes[:, 1:] = (places[:, np.newaxis] == places) * (places >= 0) * found.row(SIZE)
    np.fill_diagonal(sizes[:, 1:], 0)
    return sizes.argmax(axis=1).astype(np.int32) - 1


@operation(cost=1.0, effort=12, overhead=35)
def outward(found: Objects, wholes: Objects) -> Steps | None:
    """The direction of each object from the centre of the whole that it is part of."""
    if (places := _wholes_of(found, wholes)) is None:
        return None
    own, theirs = ((each.table[: LEFT + 1] + each.table[BOTTOM : RIGHT + 1]).T for each in (found, wholes))
    own[places >= 0] -= theirs[places[places >= 0]]
    return _directions(own * (places >= 0)[:, np.newaxis])


@operation(cost=1.0, effort=15, overhead=35)
def bearing(found: Objects) -> Numbers:
    """The degrees clockwise from the top at which each object's weight lies, seen from the grid's centre."""
    (y, x), (height, width) = (found.labels >= 0).nonzero(), found.labels.shape
    up, right = (
        np.bincount(found.labels[y, x], each, found.count) for each in (height - 1 - 2 * y, 2 * x + 1 - width)
    )
    return np.asarray(np.rint(np.degrees(np.arctan2(right, up))).astype(np.int32) % 360)


@operation(cost=1.0, effort=12, overhead=45)
def farthest_fellow(found: Objects, wholes: Objects) -> Partners | None:
    """For each object, the farthest other that is part of the same whole, such as the other end of a wire."""
    if (places := _wholes_of(found, wholes)) is None:
        return None
    apart = np.zeros((found.count, found.count + 1), np.int32)
    apart[:, 1:] = (places[:, np.newaxis] == places) * (places >= 0) * (1 + distances(found.table))
    np.fill_diagonal(apart[:, 1:], 0)
    return apart.argmax(axis=1).astype(np.int32) - 1


@operation(cost=0.5, effort=8, overhead=7)
def aimed_at(found: Objects, steps: Steps) -> Partners | None:
    """For each object, the first that a ray meets from its foremost cells; or from its odd ones, if it has any."""
    return _aimed_at(found.grid, found.labels, found.table, steps) if len(steps) == found.count else None


@kernel
def _aimed_at(grid: Grid, labels: Field, table: Table, steps: Steps) -> Partners:
    (height, width), result = grid.shape, np.full(len(steps), -1, np.int32)
    for label in range(len(steps)):
        dy, dx, minor = steps[label, 0], steps[label, 1], table[MINOR, label]
        front, reach = -np.inf, max(height, width) * (dy != 0 or dx != 0)
        for y in range(table[TOP, label], table[BOTTOM, label]):
            for x in range(table[LEFT, label], table[RIGHT, label]):
                place = y * dy + x * dx
                if labels[y, x] != label or (minor != CLEAR and grid[y, x] != minor) or place < front:
                    continue
                if place > front:
                    front, reach, result[label] = place, max(height, width) * (dy != 0 or dx != 0), -1
                for distance in range(1, reach):
                    ny, nx = y + distance * dy, x + distance * dx
                    if 0 <= ny < height and 0 <= nx < width and 0 <= labels[ny, nx] != label:
                        result[label], reach = labels[ny, nx], distance
                        break
    return result


def grounds(found: Objects) -> tuple[Field, Numbers]:
    """The grid's regions of one colour, the background's too; and for each object the one that it borders most."""
    regions = connected(found.grid, 1, False, False, True)
    count, places = int(regions.max()) + 1, []
    for one, other in ((np.s_[1:], np.s_[:-1]), (np.s_[:, 1:], np.s_[:, :-1])):
        for inner, outer in ((one, other), (other, one)):
            borders = (found.labels[inner] >= 0) & (found.labels[inner] != found.labels[outer])
            places.append(found.labels[inner][borders] * count + regions[outer][borders])
    lengths = np.bincount(np.concatenate(places), minlength=found.count * count).reshape(-1, count)
    # Of two borders that are as long, that with the larger region.
    return regions, (lengths * (regions.size + 1) + np.bincount(regions.ravel())).argmax(axis=1).astype(np.int32)


@operation(cost=1.0, effort=70, overhead=75)
def on_own_ground(found: Objects, marks: Marks) -> Marks | None:
    """Only the marks that fall on the region of one colour that their object borders most, such as its room."""
    if marks.grid.shape != found.grid.shape or (marks.table[:, OWNER] >= found.count).any():
        return None
    regions, own = grounds(found)
    return Marks(marks.grid, marks.table[regions.take(marks.table[:, CELL]) == own[marks.table[:, OWNER]]])
