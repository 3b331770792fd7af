"""What all of a puzzle's demonstrations have in common, and so a right answer should have too."""

import math
from collections.abc import Hashable

import numpy as np

from dsl.grid import COLOURS, Grid, same
from dsl.language.values import TURNS, Choice
from dsl.ops.colours import histogram
from dsl.ops.geometry import turn_grid
from dsl.task import Puzzle


class Expectations:
    def __init__(self, puzzle: Puzzle) -> None:
        first, *others = (_traits(*pair) for pair in puzzle.demonstrations)
        self._shared = {name: value for name, value in first.items() if all(o.get(name) == value for o in others)}
        self._new_colours = {colour for pair in puzzle.demonstrations for colour in _new_colours(*pair)}
        corners = [_corners(output) for output in puzzle.outputs]
        self._known_corners = np.any(corners, axis=0)
        self._shares = [_changed_share(*pair) for pair in puzzle.demonstrations]

    def strangeness(self, before: Grid, after: Grid) -> float:
        """How unlike the demonstrations the answer looks: in its small patterns, and in how much it changes."""
        novel = np.count_nonzero(_corners(after) & ~self._known_corners & ~_corners(before))
        share = _changed_share(before, after)
        return math.log1p(novel) + max(0.0, min(self._shares) - share, share - max(self._shares)) / 2

    def surprises(self, before: Grid, after: Grid) -> int:
        """How many of the shared traits this answer lacks."""
        traits = _traits(before, after)
        lacking = {name.partition(":")[0] for name, value in self._shared.items() if traits.get(name) != value}
        if any(name.startswith("size") and traits.get(name) == value for name, value in self._shared.items()):
            lacking -= {"size"}
        return len(lacking) + (not _new_colours(before, after) <= self._new_colours) + 2 * ("changes" in lacking)


def _changed_share(before: Grid, after: Grid) -> float:
    """As a logarithm."""
    changed = np.count_nonzero(before != after if before.shape == after.shape else after)
    return math.log((1 + changed) / (1 + np.count_nonzero(before)))


def _corners(grid: Grid) -> Choice:
    """Which kinds of two-by-two patch occur, told apart by how many cells are blank and how many pairs alike."""
    a, b, c, d = grid[:-1, :-1], grid[:-1, 1:], grid[1:, :-1], grid[1:, 1:]
    sides = (a == b).astype(np.int8) + (c == d) + (a == c) + (b == d)
    blanks = (a == 0).astype(np.int8) + (b == 0) + (c == 0) + (d == 0)
    return np.bincount((15 * blanks + 3 * sides + (a == d) + (b == c)).ravel(), minlength=75) > 0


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
        lost = histogram(before[changed])
        holds |= {f"stays:{colour}": not lost[colour] for colour in range(COLOURS)}
        holds["keeps outline"] = ((before == 0) == (after == 0)).all()
    holds |= {f"vanishes:{colour}": had[colour] > 0 and not has[colour] for colour in range(COLOURS)}
    holds |= {f"appears:{colour}": has[colour] > 0 and not had[colour] for colour in range(COLOURS)}
    traits: dict[str, Hashable] = {name: True for name, held in holds.items() if held}
    traits["size:fixed"] = after.shape
    traits["size:ratio"] = tuple(np.divide(after.shape, before.shape).tolist())
    traits["size:margin"] = tuple(np.subtract(after.shape, before.shape).tolist())
    traits["size:square"] = after.shape[0] == after.shape[1] or object()
    return traits
