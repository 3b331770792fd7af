"""Outputs in which the parts lie over each other, or go where they fit.

These are tried forwards, but only where the output's size or its count of cells is what the parts would give.
"""

from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np

from agents.minds.parts.regions import Regions
from agents.minds.parts.things import Things
from agents.minds.search.problem import Finding, Problem
from agents.minds.search.segmentations import segmentations
from agents.minds.synthesis.candidate_pool import CandidatePool
from dsl.grid import Grid
from dsl.language.expression import INPUT, Argument, Expression, call
from dsl.language.values import DIAGONAL, DOWN, LEFT, RIGHT, Step
from dsl.ops import assembly, colours, forms, layouts, logic, painting, parts, selection
from dsl.ops import objects as ops
from dsl.ops.colours import histogram

# Set by hand. A heap of more parts than this is probably noise, and each host is a search of its own.
_MAX_PIECES = 12
_MAX_HOSTS = 2
_CENTRE = Step(0, 0)
_PIECES = ("figures", "pieces", "blocks")


def piles(things: Things, grids: Sequence[Grid]) -> Iterator[Expression]:
    """The output is as high as the highest part, and as wide as the widest."""
    found = things.found
    things.problem.meter.spend(25)
    if max(things.counts) < 2 or any(
        (ops.extent(each, DOWN).max(), ops.extent(each, RIGHT).max()) != grid.shape
        for each, grid in zip(things.shown, grids, strict=True)
    ):
        return
    are_equal = not any(np.ptp(ops.measure(each, "area")) for each in things.objects)
    alone = call(parts.parts_of, found, "alone")
    grounds: list[Argument] = [0]
    if all(grid.all() for grid in grids):
        voted = call(colours.dominant, call(layouts.overlaid, alone, _CENTRE, "commonest", 0))
        plain = call(colours.commonest, INPUT)
        grounds.insert(
            0, plain if things.problem.batch.values(plain) == things.problem.batch.values(voted) else voted
        )
    drawings = [alone]
    if are_equal:
        largest = call(selection.picked, call(ops.objects, INPUT, "pieces"), "largest")
        drawings.append(call(forms.each, alone, largest))
    solid = call(parts.blocks, things.main, *(call(ops.extent, found, side) for side in (DOWN, RIGHT)))
    numbers = [call(ops.measure, found, name) for name in ("area", "size", "odd_cells")]
    numbers += [call(ops.margin, found, step) for step in (DOWN, LEFT)]
    orders = things.known([*numbers, *(call(ops.rank_down, each) for each in numbers[1:])])
    for step, ground in product((_CENTRE,) if are_equal else (_CENTRE, *DIAGONAL), grounds):
        if are_equal:
            yield from (call(layouts.overlaid, each, step, "first", ground) for each in drawings)
            yield from (call(layouts.overlaid, alone, step, rule, ground) for rule in layouts.RULES[1:])
        for order in orders if are_equal else orders[:2]:
            for drawn in (alone, solid) if grounds[0] and not (are_equal or ground) else (alone,):
                yield call(layouts.overlaid, call(parts.ordered, drawn, order.expression), step, "first", ground)


def jigsaws(things: Things, grids: Sequence[Grid]) -> Iterator[Expression]:
    """The output is a rectangle or a frame that has all the parts' cells."""
    is_solid, is_hollow = all(grid.all() for grid in grids), not any(grid[1:-1, 1:-1].any() for grid in grids)
    if not (is_solid or is_hollow) or not 1 < min(things.counts) <= max(things.counts) <= _MAX_PIECES:
        return
    for each, grid in zip(things.shown, grids, strict=True):
        things.problem.meter.spend(25)
        if np.count_nonzero(each.grid[each.labels >= 0]) != np.count_nonzero(grid):
            return
    alone = call(parts.parts_of, things.found, "alone")
    for freedom in assembly.FREEDOMS:
        yield call(assembly.packed, alone, "solid" if is_solid else "frame", freedom)


def inlays(scenes: Sequence[Things], regions: Regions, grids: Sequence[Grid]) -> Iterator[Expression]:
    """One region is the output's frame, and the objects outside it are brought in."""
    hosts = [
        region
        for region in regions.plain
        if all(
            own.shape == grid.shape and _is_filled_in(own, grid)
            for own, grid in zip(region.grids, grids, strict=False)
        )
    ]
    seen = set()
    for host, things in product(hosts[:_MAX_HOSTS], scenes):
        problem, found = things.problem, things.found
        if found.arguments[1] not in _PIECES or max(things.counts) > 2 * _MAX_PIECES:
            continue
        area = call(ops.measure, found, "area")
        has_host = all(
            ops.measure(each, "area").max() >= grid.size for each, grid in zip(things.shown, grids, strict=True)
        )
        choice = call(logic.at_least, call(ops.rank_down, area), 1) if has_host else call(logic.at_least, area, 2)
        pieces = call(parts.ordered, call(parts.parts_of, found, "alone"), area, choice)
        groups = problem.batch.values(pieces)
        key = host.expression, b"".join(part.tobytes() for group in groups or () for part in group)
        if not groups or key in seen:
            continue
        seen.add(key)
        yield from _brought_in(problem, host.expression, pieces, grids)


def rearrangements(problem: Problem) -> Iterator[Finding]:
    """In a grid that keeps its size, some objects leave their places and go where they fit among the rest."""
    if not problem.keeps_size:
        return
    for before, after in zip(problem.inputs, problem.outputs, strict=False):
        problem.meter.spend(30)
        gone, come = (histogram(grid[before != after])[1:] for grid in (before, after))
        if not come.any() or (come > gone).any():
            return
    pool = CandidatePool(problem)
    for found in segmentations(problem.batch, _PIECES):
        things = Things(problem, found)
        if not 1 < min(things.counts) <= max(things.counts) <= 3 * _MAX_PIECES:
            continue
        moved = []
        for each, output in zip(things.shown, problem.outputs, strict=True):
            problem.meter.spend(25)
            changed = np.bincount(each.labels[each.grid != output] + 1, minlength=each.count + 1)[1:]
            moved.append((2 * changed >= ops.measure(each, "size")).tolist())
        if not all(0 < sum(each) < len(each) for each in moved):
            continue
        for movers in things.selections(moved, [[True] * sum(each) for each in moved]):
            choice, size = things.choice(movers), call(ops.measure, found, "size")
            host = call(parts.erased, found, choice)
            pieces = call(parts.ordered, call(parts.parts_of, found, "alone"), size, choice)
            for program in _brought_in(problem, host, pieces, problem.outputs):
                yield from (Finding(each.program, each.cost - choice.cost) for each in pool.offer(program))
    yield from pool.near_misses()


def _brought_in(
    problem: Problem, host: Expression, pieces: Expression, grids: Sequence[Grid]
) -> Iterator[Expression]:
    groups, hosts = problem.batch.values(pieces), problem.batch.values(host)
    if not groups or not hosts:
        return
    problem.meter.spend(8 * sum(map(len, groups)))
    has_marks = all(any(len(set(part.tobytes()) - {0}) > 1 for part in group) for group in groups)
    if any(
        np.count_nonzero(own) + sum(map(np.count_nonzero, group)) < np.count_nonzero(grid)
        for own, group, grid in zip(hosts, groups, grids, strict=False)
    ):
        return
    for freedom in assembly.FREEDOMS:
        yield call(painting.over, host, call(assembly.paved, call(colours.negative, host), pieces, freedom, "once"))
        yield from (call(assembly.pinned, host, pieces, clue, freedom) for clue in assembly.CLUES if has_marks)


def _is_filled_in(host: Grid, grid: Grid) -> bool:
    """Some blank cells are filled, and most others are as they were."""
    kept = np.count_nonzero((host == grid) & (host != 0))
    return bool(grid[host == 0].any() and 2 * kept > np.count_nonzero(host))
