"""What all of a puzzle's demonstrations have in common, and so a right answer should have too."""

from collections.abc import Hashable

import numpy as np

from dsl.grid import COLOURS, Grid, same
from dsl.language.values import TURNS
from dsl.ops.colours import histogram
from dsl.ops.geometry import turn_grid
from dsl.task import Puzzle


class Expectations:
    def __init__(self, puzzle: Puzzle) -> None:
        first, *others = (_traits(*pair) for pair in puzzle.demonstrations)
        self._shared = {name: value for name, value in first.items() if all(o.get(name) == value for o in others)}
        self._new_colours = {colour for pair in puzzle.demonstrations for colour in _new_colours(*pair)}

    def surprises(self, before: Grid, after: Grid) -> int:
        """How many of the shared traits this answer lacks."""
        traits = _traits(before, after)
        lacking = {name.partition(":")[0] for name, value in self._shared.items() if traits.get(name) != value}
        if any(name.startswith("size") and traits.get(name) == value for name, value in self._shared.items()):
            lacking -= {"size"}
        return len(lacking) + (not _new_colours(before, after) <= self._new_colours) + 2 * ("changes" in lacking)


def _new_colours(before: Grid, after: Grid) -> set[int]:
    return set(after.tobytes()) - set(before.tobytes())


def _traits(before: Grid, after: Grid) -> dict[str, Hashable]:
    """A trait that does not hold is left out. Traits with one name before the colon count as one."""
    had, has = histogram(before), histogram(after)
    holds = {
        "changes": not same(before, after),
        "not blank": has.max() < after.size,
        "colour counts": (had == has).all(),
        "coloured cells": before.size - had[0] == after.size - has[0],
        "same palette": ((had > 0) == (has > 0)).all(),
        "no background": not has[0],
        **{f"symmetry:{turn}": same(turn_grid(after, turn), after) for turn in TURNS[1:]},
    }
    if before.shape == after.shape:
        changed = before != after
        holds["only adds"] = not (changed & (before != 0)).any()
        holds["only removes"] = not (changed & (after != 0)).any()
        holds["keeps outline"] = ((before == 0) == (after == 0)).all()
    holds |= {f"vanishes:{colour}": had[colour] > 0 and not has[colour] for colour in range(COLOURS)}
    holds |= {f"appears:{colour}": has[colour] > 0 and not had[colour] for colour in range(COLOURS)}
    traits: dict[str, Hashable] = {name: True for name, held in holds.items() if held}
    traits["size:fixed"] = after.shape
    traits["size:ratio"] = tuple(np.divide(after.shape, before.shape).tolist())
    traits["size:margin"] = tuple(np.subtract(after.shape, before.shape).tolist())
    traits["size:square"] = after.shape[0] == after.shape[1] or object()
    return traits
