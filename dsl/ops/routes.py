"""Shortest paths from some cells to others, through the cells that a mask allows."""

from __future__ import annotations

import numpy as np

from dsl.cell_sets import CellSets, each_cell, moved, next_to
from dsl.language.expression import Family
from dsl.language.types import one_of
from dsl.language.values import DIAGONAL, DOWN, LEFT, RIGHT, STRAIGHT, UP, Field, Grid, Mask, Step, Trails
from dsl.ops.walks import TRAIL_COLOURS, TRAIL_NUMBERS
from dsl.perception.segments import connected

operation = Family("routes").operation

GOALS = ("nearest", "alike", "chain")
# The steps that a route may take, the one that it prefers first.
MOVES = {
    "upright_first": (UP, DOWN, LEFT, RIGHT),
    "across_first": (LEFT, RIGHT, UP, DOWN),
    "diagonal_first": (*DIAGONAL, *STRAIGHT),
    "straight_first": (*STRAIGHT, *DIAGONAL),
}
TIES = ("preferred", "onward", "all")
# Each takes a search of the grid. Chosen by hand, not measured.
MAX_ROUTES = 16
_PLANES = {name: plane for plane, name in enumerate((*TRAIL_COLOURS, *TRAIL_NUMBERS))}


@operation(
    cost=2.0,
    effort=400,
    overhead=200,
    accepts={"goal": one_of(GOALS), "moves": one_of(MOVES), "ties": one_of(TIES)},
)
def route(grid: Grid, starts: Mask, ends: Mask, passable: Mask, goal: str, moves: str, ties: str) -> Trails | None:
    """Shortest paths from each stroke of starts to the nearest end, one `alike` in colour, or all in a `chain`."""
    if not grid.shape == starts.shape == ends.shape == passable.shape:
        return None
    labels = connected((grid + 1) * starts, 1, True, False, False)
    if labels.max() >= MAX_ROUTES:
        return None
    sets, planes = CellSets(grid.shape), np.full((len(_PLANES), *grid.shape), -1, np.int32)
    offsets, free, all_ends = [sets.offset(step) for step in MOVES[moves]], sets.of(passable), sets.of(ends)
    joined: set[tuple[int, int]] = set()
    strokes = sets.of_labels(labels, int(labels.max()) + 1)
    for stroke in strokes:
        colour, start = grid[sets.place(stroke & -stroke)], stroke
        targets = all_ends & ~stroke & (sets.of(grid == colour) if goal == "alike" else -1)
        for leg in range(MAX_ROUTES if goal == "chain" else 1):
            if not (path := _one_way(sets, _shortest(start, targets, free, offsets), moves, ties)):
                break
            # Two strokes that are each other's goal would otherwise be joined twice, and break ties both ways.
            other = next((each for each in strokes if each & path[-1]), 0)
            if (other, stroke) not in joined:
                _draw(planes, grid, [[*map(sets.place, each_cell(cells))] for cells in path], colour, leg)
            joined.add((stroke, other))
            start, targets = path[-1], targets & ~path[-1]
    return planes


def _shortest(start: int, targets: int, free: int, offsets: list[int]) -> list[int]:
    """The cells at each step of all the shortest paths from the start to a target, if there are any."""
    fronts, seen = [start], start
    while not fronts[-1] & targets:
        fronts.append(next_to(fronts[-1], offsets) & (free | targets) & ~seen)
        seen |= fronts[-1]
        if not fronts[-1]:
            return []
    fronts[-1] &= targets
    for step in range(len(fronts) - 2, -1, -1):
        fronts[step] &= next_to(fronts[step + 1], offsets)
    return fronts


def _one_way(sets: CellSets, fronts: list[int], moves: str, ties: str) -> list[int]:
    """Of the steps that stay on a shortest path, those that lead away from the end on neither axis go first."""
    order: tuple[Step, ...] = MOVES[moves]
    for at in range(1, 0 if ties == "all" else len(fronts)):
        (y, x), (end_y, end_x) = sets.place(fronts[at - 1]), sets.place(fronts[-1])
        steps = [step for step in order if moved(fronts[at - 1], sets.offset(step)) & fronts[at]]
        step = min(steps, key=lambda step: step.dy * (end_y - y) < step.dy**2 or step.dx * (end_x - x) < step.dx**2)
        cells = moved(fronts[at - 1], sets.offset(step)) & fronts[at]
        fronts[at], order = cells & -cells, (step, *MOVES[moves]) if ties == "onward" else order
    return fronts


def _draw(planes: Trails, grid: Grid, path: list[list[tuple[int, int]]], colour: int, leg: int) -> None:
    steps, rows, columns = np.array([(step, *place) for step, places in enumerate(path) for place in places]).T
    goal = grid[path[-1][0]]
    values = {"own": colour, "last_met": grid[path[0][0]], "next_met": goal, "turns": leg}
    for name, value in {**values, "steps": steps, "steps_left": steps[-1] - steps}.items():
        planes[_PLANES[name], rows, columns] = value
    planes[_PLANES["end"]][path[-2][0]] = planes[_PLANES["struck"]][path[-1][0]] = colour
    if len(steps) == len(path):
        bends = 1 + np.flatnonzero(np.diff([rows, columns], 2).any(axis=0))
        planes[_PLANES["turn"], rows[bends], columns[bends]] = colour


@operation(cost=1.5, effort=120, overhead=60)
def steps_along(grid: Grid, step: Step) -> Field | None:
    """On each line of coloured cells, the steps from the end that lies farthest against this direction."""
    sets, result = CellSets(grid.shape), np.full(grid.shape, -1, np.int32)
    labels = connected(grid, 1, True, True, False)
    if labels.max() >= MAX_ROUTES:
        return None
    sides, corners = ([sets.offset(each) for each in steps] for steps in (STRAIGHT, DIAGONAL))

    def fronts(cells: int, line: int) -> list[int]:
        found = []
        while cells:
            found.append(cells)
            line &= ~cells
            cells = next_to(cells, sides) & line or next_to(cells, corners) & line
        return found

    for line in sets.of_labels(labels, int(labels.max()) + 1):
        one_end = fronts(line & -line, line)[-1]
        forwards = fronts(one_end & -one_end, line)
        dy, dx = np.subtract(sets.place(forwards[-1]), sets.place(forwards[0])).tolist()
        is_forwards = (dy * step.dy + dx * step.dx, dy * step.dx + dx * step.dy) >= (0, 0)
        for steps, cells in enumerate(forwards if is_forwards else forwards[::-1]):
            for cell in each_cell(cells):
                result[sets.place(cell)] = steps
    return result
