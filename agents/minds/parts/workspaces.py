"""Outputs that a change within the input's own grid would give, but for a last step that cuts or enlarges.

A workspace is that puzzle of unchanged size. Any search for such puzzles applies to it, with all of the input in
sight, and the last step is added to what it finds. The output may be one region of the input after the change, the
box around whatever the change leaves, or the changed input shown at large.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from agents.minds.parts.regions import Region, Regions, places_of
from agents.minds.parts.things import all_things
from agents.minds.search.problem import Finding, Problem, Search
from agents.minds.synthesis.goals import goals, plans_of_copies
from dsl.grid import Grid, same
from dsl.language.expression import INPUT, Expression, call
from dsl.ops.geometry import crop
from dsl.ops.windows import window_of

# The numbers below were set by hand, and no measurement of any one of them is on record.

# A region of constant size must already have this share of the output's cells right. Less tries more regions that
# merely fit. Below the second share, a likelier region is sought among the objects.
_LEAST_AGREEMENT, _GOOD_AGREEMENT = 0.4, 0.7
# So many of an output's coloured cells, and this share of them, must be where they were for its place to be known.
_LEAST_ANCHORED, _LEAST_ANCHORED_SHARE = 4, 0.25


class _Workspace(NamedTuple):
    outputs: Sequence[Grid]
    finish: Callable[[Expression], Expression]
    cost: float


def in_a_workspace(problem: Problem, *searches: Search) -> Iterator[Finding]:
    """These searches, on the likeliest workspace."""
    if workspace := _workspace(problem):
        for done, search in enumerate(searches):
            with problem.using(1 / (len(searches) - done)):
                for finding in search(Problem(problem.inputs, workspace.outputs, problem.meter, problem.guide)):
                    yield Finding(workspace.finish(finding.program), finding.cost + workspace.cost)


def _workspace(problem: Problem) -> _Workspace | None:
    sizes = [(before.size, after.size) for before, after in zip(problem.inputs, problem.outputs, strict=False)]
    if all(before < after for before, after in sizes):
        return _enlarged(problem)
    if not all(9 <= after < before for before, after in sizes):
        return None
    regions = Regions(problem)
    agreement, found = _in_region(problem, regions)
    if agreement < _GOOD_AGREEMENT:
        regions.add_chosen(all_things(problem), problem.outputs)
        agreement, found = _in_region(problem, regions)
    is_sized_by_region = len({output.shape for output in problem.outputs}) > 1
    if found and (agreement >= _LEAST_AGREEMENT or is_sized_by_region):
        return found if agreement < 1 else None
    return _cropped(problem)


def _enlarged(problem: Problem) -> _Workspace | None:
    """None if the outputs show the inputs unchanged. Where they are copies of the inputs, it is the
    copies' plan.
    """
    for plan in plans_of_copies(problem):
        return _Workspace(plan.grids, plan.finish, 1 + plan.finish(INPUT).cost)
    shapes = tuple(grid.shape for grid in problem.inputs[: len(problem.outputs)])
    problem.meter.spend(600)
    sized = [goal for goal in goals(problem) if goal.shapes == shapes and not goal.is_outline]
    if not sized:
        return None
    goal = max(sized, key=lambda each: _agreement(problem.inputs, each.grids))
    is_unchanged = all(map(same, problem.inputs, goal.grids))
    return None if is_unchanged else _Workspace(goal.grids, goal.finish, 1 + goal.finish(INPUT).cost)


def _in_region(problem: Problem, regions: Regions) -> tuple[float, _Workspace | None]:
    """The outputs drawn over the region of their size that is most like them, and how like them it is."""
    sized = [region for region in (*regions.plain, *regions.halves) if problem.has_output_shapes(region.grids)]
    for region in sorted(sized, key=lambda each: -_agreement(each.grids, problem.outputs)):
        places = [places_of(problem, *pair) for pair in zip(region.grids, problem.inputs, strict=True)]
        if all(places):
            drawn = list(map(_drawn, problem.inputs, problem.outputs, [each[0] for each in places]))
            return _agreement(region.grids, problem.outputs), _cut_to(region, drawn)
    return 0.0, None


def _cut_to(region: Region, drawn: Sequence[Grid]) -> _Workspace:
    part = region.expression
    return _Workspace(drawn, lambda program: call(window_of, program, INPUT, part), 1 + part.cost)


def _cropped(problem: Problem) -> _Workspace | None:
    """The outputs alone on the inputs' grids, each where the part of it lies that has not moved."""
    drawn, is_changed, pairs = [], False, list(zip(problem.inputs, problem.outputs, strict=False))
    if not any(np.less(after.shape, before.shape).all() for before, after in pairs):
        return None
    for before, after in pairs:
        if before.all() or not same(crop(after), after) or np.greater(after.shape, before.shape).any():
            return None
        windows = sliding_window_view(before, after.shape)
        problem.meter.spend(70 + windows.size / 250)
        kept = ((windows == after) & (after != 0)).sum(axis=(2, 3))
        most, cells = kept.max(), np.count_nonzero(after)
        if most < max(_LEAST_ANCHORED, _LEAST_ANCHORED_SHARE * cells) or np.count_nonzero(kept == most) > 1:
            return None
        is_changed |= most < cells
        drawn.append(_drawn(0 * before, after, divmod(int(kept.argmax()), kept.shape[1])))
    return _Workspace(drawn, lambda program: call(crop, program), 2.0) if is_changed else None


def _drawn(grid: Grid, output: Grid, corner: tuple[int, int]) -> Grid:
    result, (top, left) = grid.copy(), corner
    result[top : top + len(output), left : left + output.shape[1]] = output
    return result


def _agreement(grids: Sequence[Grid], outputs: Sequence[Grid]) -> float:
    alike = sum(int(np.count_nonzero(a == b)) for a, b in zip(grids, outputs, strict=False))
    return alike / sum(output.size for output in outputs)
