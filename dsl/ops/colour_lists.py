"""Lists and tables of colours that a grid's key gives."""

from __future__ import annotations

import numpy as np

from dsl.language.expression import Family
from dsl.language.types import MAX_WORKING_SIDE, Domain, Type, between, one_of
from dsl.language.values import CLEAR, DOWN, RIGHT, Colour, Colours, Field, Grid, Layer, Step
from dsl.ops.geometry import shift
from dsl.ops.objects import extent, flip_each
from dsl.perception.objects import Objects

operation = Family("colour_lists").operation

ORDERS = ("from_edge", "inward", "by_count", "reading")
ENDINGS = ("repeat", "clear", "last")
_ORDER = Domain(
    (Type.STEP, Type.TEXT),
    f"a side, or one of {', '.join(map(repr, ORDERS))}",
    (DOWN, RIGHT, -DOWN, -RIGHT, *ORDERS).__contains__,
)


@operation(cost=0.5, effort=10, overhead=30, accepts={"order": _ORDER})
def colour_list(key: Grid, order: Step | str) -> Grid | None:
    """A row with the commonest colour of each line or ring of the drawing. `from_edge` goes lengthwise."""
    rows, columns = key.nonzero()
    if not len(rows):
        return None
    inks, counts = key[rows, columns], np.bincount(key.ravel())
    if order == "from_edge":
        places, side = (rows, len(key)) if np.ptp(rows) > np.ptp(columns) else (columns, len(key.T))
        places = places if places.min() <= side - 1 - places.max() else -places
    elif order == "inward":
        places = np.minimum(*(np.minimum(each - each.min(), each.max() - each) for each in (rows, columns)))
    elif order == "by_count":
        places = np.unique(-counts[inks], return_inverse=True)[1]
    else:
        places = rows * order.dy + columns * order.dx if isinstance(order, Step) else np.arange(len(rows))
    places = places - places.min()
    if places.max() >= MAX_WORKING_SIDE:
        return None
    votes = np.bincount(places * (CLEAR + 1) + inks, minlength=(places.max() + 1) * (CLEAR + 1))
    return np.array([votes.reshape(-1, CLEAR + 1).argmax(axis=1)], np.uint8)


@operation(cost=0.5, effort=10, overhead=15, accepts={"first": between(0, 30), "ending": one_of(ENDINGS)})
def listed_colour(colours: Grid, numbers: Field, first: int, ending: str) -> Layer:
    """Each cell gets the colour of the list that its number names, counting from `first`."""
    places, listed = numbers - first, colours.ravel()
    inks = listed.take(places % len(listed) if ending == "repeat" else places, mode="clip")
    return np.where((places < 0) | ((places >= len(listed)) & (ending == "clear")), np.uint8(CLEAR), inks)


@operation(cost=1.0, effort=15, overhead=30)
def next_colours(found: Objects, step: Step) -> Colours | None:
    """For each colour, the other that most often comes this step after it in the same object."""
    grid, labels = found.grid, found.labels
    rows, columns = np.nonzero((grid != 0) & (shift(grid, -step) != grid) & (shift(grid, -step) != 0))
    ahead = rows + step.dy, columns + step.dx
    pairs = (grid[rows, columns] * (CLEAR + 1) + grid[ahead])[labels[rows, columns] == labels[ahead]]
    votes = np.bincount(pairs, minlength=(CLEAR + 1) ** 2).reshape(CLEAR + 1, -1)
    is_clear_winner = (votes == votes.max(axis=1, keepdims=True)).sum(axis=1) == 1
    return np.where(is_clear_winner, votes.argmax(axis=1), CLEAR).astype(np.int32) if len(pairs) else None


@operation(cost=0.5, effort=25, overhead=45)
def other_end(found: Objects) -> Layer:
    """Each cell's mirror image in its object's box: across a side of two cells, or else along the longer side."""
    heights, widths = extent(found, DOWN), extent(found, RIGHT)
    lead = np.where((heights == 2) | (widths == 2), (heights == 2) * 1 - (widths == 2), heights - widths)
    leads = np.append(lead, 0)[found.labels]
    images = np.where(leads > 0, flip_each(found, DOWN), flip_each(found, RIGHT))
    return np.where(leads == 0, np.uint8(CLEAR), images)


@operation(cost=0.5, overhead=10)
def repainted(grid: Grid, before: Grid, colour: Colour, layer: Layer) -> Grid | None:
    """Where the grid newly has this colour: the layer, or what was there before if that is clear."""
    if not grid.shape == before.shape == layer.shape:
        return None
    return np.where((grid == colour) & (before != colour), np.where(layer == CLEAR, before, layer), grid)
