"""What the mask search is to cover: the changed cells, by the colour that they get and by what they were."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from agents.minds.masks.atlas import ROLES, THIS, Atlas, Demonstrations
from agents.minds.masks.edits import GOAL_START, Boards
from agents.minds.search.roles import other_colours
from dsl.language.expression import INPUT, Argument, call
from dsl.language.values import CLEAR, Mask
from dsl.ops.masks import colour_under
from dsl.perception.objects import Table

# The numbers below were set by hand, and checked only by what they solve of `dev-study`.

# Each colour is a search of its own.
_MOST_COLOURS = 4
# The share of the changed cells that the objects' own colours must explain.
_LEAST_OWN_SHARE = 0.25


@dataclass(frozen=True, eq=False)
class Goal:
    """`boards` has the rows that `edits` names. With no `colour`, the cell rules are left to find one."""

    colour: Argument | None
    boards: Boards
    tiles: Table


def colour_goals(given: Demonstrations) -> list[tuple[Argument | None, Boards]]:
    """For the few colours that explain most changes, and for all the changes if some are left."""
    table, goals = given.table, list[tuple[Argument | None, Boards]]()
    left, starts = table.unlike(INPUT), np.cumsum([0, *table.sizes[:-1]])
    colours: list[Argument] = [*dict.fromkeys(table.wanted[left].tolist()), *ROLES, *other_colours(given.problem)]
    rights = {
        colour: table.wanted[: table.cells] == np.repeat(values[: len(starts)], table.sizes)
        for colour in colours
        if (values := given.problem.batch.values(colour))
    }
    left = left[: table.cells]
    given.problem.meter.spend(40 * len(rights))
    while rights and left.any() and len(goals) < _MOST_COLOURS:
        shown = {colour: np.add.reduceat(right & left, starts, dtype=int) for colour, right in rights.items()}
        colour = max(shown, key=lambda each: (np.count_nonzero(shown[each]), shown[each].sum()))
        if np.count_nonzero(shown[colour]) < min(2, len(starts)):
            break
        right = rights.pop(colour)
        goals += [(colour, boards) for boards in _by_former_colour(given, right[np.newaxis], right & left)]
        left = left & ~right
    if left.any() or len(goals) > 2:
        changed = table.unlike(INPUT)[: table.cells]
        goals += [(None, boards) for boards in _by_former_colour(given, changed[np.newaxis], changed)]
    return goals


def own_colour_goals(atlas: Atlas) -> Iterator[Goal]:
    """Each object draws in a colour of its own. The goal has all the demonstrations again for each such colour."""
    given, table, seen = atlas.given, atlas.given.table, set[tuple[int, ...]]()
    scenes = (atlas.found and given.problem.batch.values(atlas.found)) or ()
    changed = table.unlike(INPUT)[: table.cells]
    for rank in ("commonest", "rarest"):
        subjects = dict.fromkeys(atlas.subjects)
        own = {(at, i): colour_under(scenes[at].grid, scenes[at].labels == i, rank) or CLEAR for at, i in subjects}
        given.problem.meter.spend(12 * len(own) + 100)
        colours = list(dict.fromkeys(own.values()))
        if len(colours) < 2 or tuple(own.values()) in seen:
            continue
        seen.add(tuple(own.values()))
        held = {(at, colour) for (at, _), colour in own.items()}
        has = np.repeat([[(at, c) in held for at in range(len(table.sizes))] for c in colours], table.sizes, axis=1)
        right = (table.wanted[: table.cells] == np.array(colours)[:, np.newaxis]) & has
        if np.count_nonzero(right & changed) < _LEAST_OWN_SHARE * np.count_nonzero(changed):
            continue
        tiles = atlas.tiles.copy()
        tiles[:, GOAL_START] += [given.starts[-1] * colours.index(own[subject]) for subject in atlas.subjects]
        for boards in _by_former_colour(given, right, right & changed, has):
            yield Goal(call(colour_under, INPUT, THIS, rank), boards, tiles)


def _by_former_colour(
    given: Demonstrations, right: Mask, wanted: Mask, counted: Mask | bool = True
) -> Iterator[Boards]:
    """Blank cells and coloured ones are separate goals, since most drawings keep to one or the other."""
    table = given.table
    before, changed = table.flatten(given.problem.inputs)[: table.cells], table.unlike(INPUT)[: table.cells]
    for part in (before == 0, before != 0):
        former = np.broadcast_to(before, wanted.shape)[wanted & part]
        if len(former):
            wrong = (before == former[0] if (former == former[0]).all() else part) & ~right & counted
            rows = np.broadcast_arrays(wanted & part, wrong & ~changed, wrong & changed)
            # With no cell to keep off, the cell rules need no help.
            if wrong.any():
                yield given.boards(np.array(rows)).reshape(3, -1)
