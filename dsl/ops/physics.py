"""Things that move until they come to rest: objects that slide and push, grains that pile up, and liquids."""

from __future__ import annotations

from functools import reduce
from operator import or_
from typing import TypeVar

import numpy as np

from dsl.cell_sets import CellSets, each_cell, moved, next_to, reached
from dsl.language.expression import Family
from dsl.language.types import MAX_WORKING_SIDE, Domain, Type, one_of
from dsl.language.values import CLEAR, STRAIGHT, Choice, Field, Grid, Mask, Step, Steps
from dsl.ops.marks import Marks
from dsl.perception.objects import MAIN, Objects

operation = Family("physics").operation

Cells = TypeVar("Cells", Grid, Mask, Field)

CONTACTS = ("block", "push", "pass", "sweep")
GRAINS = ("stone", "sand", "water")
LEAKS = ("all", "floor", "sides", "none")
AMOUNTS = ("endless", "to_the_brim")
FALLING, RUNNING, STANDING = range(3)
# These bound an operation's time. They were chosen by hand, not measured.
MAX_SLIDING, MAX_GRAINS = 64, 300
_SIDE = Domain((Type.STEP,), "a side", STRAIGHT.__contains__)


@operation(cost=0.5, effort=5, overhead=25)
def marked_side(marks: Grid) -> Step | None:
    """The side of the grid that has most coloured cells on it, or else that they lie nearest to."""
    rows, columns = marks.nonzero()
    if not len(rows):
        return None
    distances = np.array([rows, len(marks) - 1 - rows, columns, len(marks.T) - 1 - columns])
    merits = np.count_nonzero(distances == 0, axis=1) * marks.size * MAX_WORKING_SIDE - distances.sum(axis=1)
    return STRAIGHT[merits.argmax()] if np.count_nonzero(merits == merits.max()) == 1 else None


@operation(cost=1.0, overhead=25)
def to_own_side(found: Objects) -> Steps:
    """For each object, the side of the grid that has most of its main colour."""
    edges = found.grid[0], found.grid[-1], found.grid[:, 0], found.grid[:, -1]
    counts = np.array([np.bincount(edge, minlength=CLEAR + 1) for edge in edges])[:, found.row(MAIN)]
    is_clear = np.count_nonzero(counts == counts.max(axis=0), axis=0) == 1
    return np.asarray(np.array(STRAIGHT, np.int32)[counts.argmax(axis=0)] * is_clear[:, np.newaxis])


@operation(cost=0.3)
def steps_if(choice: Choice, steps: Steps, others: Steps) -> Steps | None:
    """The first step for the chosen objects, and the other for the rest."""
    return np.where(choice[:, np.newaxis], steps, others) if len(choice) == len(steps) == len(others) else None


@operation(cost=1.0, effort=400, overhead=70, accepts={"contact": one_of(CONTACTS)})
def slid(found: Objects, steps: Steps, contact: str) -> Steps | None:
    """The moves when all slide. They `push` what rests, `pass` what goes another way, or `sweep` it away."""
    if found.count > MAX_SLIDING:
        return None
    sets = CellSets(found.grid.shape)
    bodies, moves = sets.of_labels(found.labels, found.count), [(0, 0)] * found.count
    ways: dict[tuple[int, int], list[int]] = {}
    for index, (dy, dx) in enumerate(np.sign(steps).tolist()):
        ways.setdefault((dy, dx), []).append(index)
    resting = ways.pop((0, 0), [])
    fixed = sets.border | sets.of((found.labels < 0) & (found.grid != 0))
    loose, groups = resting if contact == "push" else [], []
    for way, group in ways.items():
        in_the_way = {"pass": resting, "sweep": []}.get(contact, range(found.count))
        groups.append((*way, sets.offset(way), group, sorted({*in_the_way} - {*group, *loose})))
    for _ in range(MAX_WORKING_SIDE):
        before = bodies.copy()
        for dy, dx, offset, group, standing in groups:
            held = reduce(or_, map(bodies.__getitem__, standing), fixed)
            for index in _going(bodies, group, loose, held, offset):
                bodies[index] = moved(bodies[index], offset)
                moves[index] = moves[index][0] + dy, moves[index][1] + dx
        if bodies == before:
            break
    return np.array(moves, np.int32).reshape(-1, 2)


def _going(bodies: list[int], group: list[int], loose: list[int], held: int, offset: int) -> list[int]:
    """Those that take a step. Objects that hook into each other go together, if nothing else holds any of them."""
    free = group + loose
    while held:
        behind, held, rest = moved(held, -offset), 0, []
        for index in free:
            if bodies[index] & behind:
                held |= bodies[index]
            else:
                rest.append(index)
        free = rest
    going = pushed = [index for index in free if index not in loose]
    while pushed and loose:
        ahead = moved(reduce(or_, map(bodies.__getitem__, pushed)), offset)
        pushed = [index for index in free if bodies[index] & ahead and index not in going]
        going = going + pushed
    return going


@operation(cost=0.5, effort=60, overhead=40)
def swept(found: Objects, moves: Steps) -> Marks:
    """The cells that each object passes over on its move, in their own colours."""
    rows, columns = (found.labels >= 0).nonzero()
    owners, (height, width) = found.labels[rows, columns], found.grid.shape
    lengths = np.minimum(np.abs(moves[owners]).max(axis=1), MAX_WORKING_SIDE)
    cell, taken = np.nonzero(np.arange(MAX_WORKING_SIDE) < lengths[:, np.newaxis])
    ys, xs = np.array([rows[cell], columns[cell]]) + np.sign(moves[owners[cell]]).T * taken
    table = np.array([owners[cell], ys * width + xs, found.grid[rows, columns][cell]], np.int32).T
    return Marks(found.grid, table[(ys >= 0) & (ys < height) & (xs >= 0) & (xs < width)])


@operation(cost=1.5, effort=700, overhead=60, accepts={"step": _SIDE, "grain": one_of(GRAINS)})
def poured(grid: Grid, grains: Mask, step: Step, grain: str) -> Grid | None:
    """The grains fall one by one, the lowest first. Sand rolls down slopes, and water runs to the lowest place."""
    if grains.shape != grid.shape or np.count_nonzero(grains) > MAX_GRAINS:
        return None
    result = grid.copy()
    upright = downward(result, step)
    sets, grains = CellSets(upright.shape), downward(grains & (grid != 0), step)
    free, (down, *slopes) = sets.of(upright == 0), (sets.offset((1, dx)) for dx in (0, -1, 1))
    for start in reversed([*each_cell(sets.of(grains))]):
        free, cell = free | start, start
        while lower := moved(cell, down) & free or _lower(cell, free, grain, down, slopes):
            cell = lower & -lower
        colour, upright[sets.place(start)] = upright[sets.place(start)], 0
        free, upright[sets.place(cell)] = free ^ cell, colour
    return result


def _lower(cell: int, free: int, grain: str, down: int, slopes: list[int]) -> int:
    """The nearest free cells that are one lower, for a grain that has something under it."""
    if grain != "water":
        return next_to(cell, slopes) & free if grain == "sand" else 0
    while not moved(cell, down) & free and (wider := next_to(cell, (1, -1)) & free & ~cell):
        cell |= wider
    return moved(cell, down) & free


def downward(cells: Cells, step: Step) -> Cells:
    """A view in which this side is at the bottom."""
    return (cells if step.dy else cells.T)[:: step.dy + step.dx]


@operation(
    cost=2.0, effort=150, overhead=70, accepts={"step": _SIDE, "leaks": one_of(LEAKS), "amount": one_of(AMOUNTS)}
)
def flow(grid: Grid, springs: Mask, step: Step, leaks: str, amount: str) -> Field | None:
    """Liquid from the springs: 0 where it falls, 1 where it runs along, 2 where it stands. It leaves at `leaks`."""
    if springs.shape != grid.shape:
        return None
    result = np.full(grid.shape, -1, np.int32)
    upright = downward(result, step)
    sets = CellSets(upright.shape)
    sources, down, inside = sets.of(downward(springs, step)), sets.offset((1, 0)), sets.inside
    free = sets.of(downward(grid, step) == 0) | sources
    floor, sides = inside & ~moved(inside, -down), inside & ~(inside << 1 & inside >> 1)
    exits = {"all": floor | sides, "floor": floor, "sides": sides, "none": floor}[leaks]
    draining = reached(exits & free, free, (-down, 1, -1))
    standing = free & ~draining | (floor & free if leaks == "none" else 0)
    # It runs along whatever it cannot fall through: an obstacle, or a basin that it has filled.
    borne = free & ~floor & ~moved(free & ~standing if amount == "endless" else free, -down)
    wet = new = sources
    while new := (moved(new, down) | next_to(new & (borne | standing), (1, -1))) & free & ~wet:
        wet |= new
    pools = reached(wet & standing, standing, (1, -1, down))
    for cells, state in ((wet, FALLING), (wet & borne, RUNNING), (pools, STANDING)):
        upright[sets.mask(cells)] = state
    return result
