"""Outputs that are a window of the input, some of its rows and columns, or a region of it rolled round.

The output is found in the input, and each of its four edges is then explained by itself: it lies a fixed number of
cells from an edge of one chosen object, from an edge of the grid, or from the window's opposite edge. Where no one
object will do, the window's rows and its columns may each be those that all the objects of some kind span.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain, islice, product
from typing import NamedTuple

import numpy as np

from agents.minds.parts.regions import Regions, places_of
from agents.minds.parts.things import Things
from agents.minds.search.problem import Finding, Problem
from agents.minds.search.segmentations import segmentations
from agents.minds.synthesis.output_sizes import predicted_sizes
from dsl.grid import MAX_SIDE, Grid
from dsl.language.expression import INPUT, Argument, Expression, call
from dsl.language.values import DIAGONAL, DOWN, LEFT, RIGHT, UP
from dsl.ops import colours, geometry, logic, panels, resizing, windows
from dsl.ops.objects import colour_of, objects

# The numbers below were set by hand, and no measurement of any one of them is on record.

# An output that is found in more places than this says little about where it came from.
_MAX_PLACES = 4
# How far an edge may be from the object's. More finds farther windows, and more coincidences.
_MAX_OFFSET = 3
# So many of the simplest sets of edges have a test sought for their object.
_MAX_PLANS = 2
# So many windows are reported. A small one is easily found by chance, which is spread over its cells.
_MAX_WINDOWS = 6
_LUCK = 60.0
# A colour with more cells than this is no mark.
_MAX_MARKS = 12
_SIDES = (UP, LEFT, DOWN, RIGHT)

# How an edge is found: from the `near` or `far` side of the object, the `grid`'s edge or the window's `size`, and
# an offset.
Rule = tuple[str, int]
_RULE_COSTS = {"near": 0.0, "grid": 0.7, "size": 0.5, "far": 1.0}


class _Span(NamedTuple):
    """A window's rows or its columns. With no `choice` of objects, they are all of the grid's."""

    cost: float
    choice: Expression | None
    start: Argument
    stop: Argument


def located(scenes: Sequence[Things], problem: Problem, grids: Sequence[Grid]) -> Iterator[Finding]:
    places = []
    for source, grid in zip(problem.inputs, grids, strict=False):
        places.append(_places(problem, source, grid))
        if not 0 < len(places[-1]) <= _MAX_PLACES:
            return
    luck = _LUCK / sum(grid.size for grid in grids)
    whole = [things for things in scenes if things.objects[0].grid.shape == problem.inputs[0].shape]
    anchored = chain.from_iterable(_anchored(things, places) for things in whole)
    is_found = False
    for finding in islice(anchored, _MAX_WINDOWS):
        is_found = True
        yield Finding(finding.program, finding.cost + luck)
    if not is_found and max(map(len, places)) == 1:
        boxes = np.array([each[0] for each in places])
        yield from (Finding(each.program, each.cost + luck) for each in _spanned(whole, problem, boxes))


def _spanned(scenes: Sequence[Things], problem: Problem, boxes: np.ndarray) -> list[Finding]:
    """Among noise, the marks of one colour are also a scene by themselves."""
    inks: list[Argument] = [*problem.shared_colours[:2], call(colours.rarest, INPUT)]
    marks = segmentations(problem.batch, [call(objects, call(colours.only, INPUT, ink), "cells") for ink in inks])
    scenes = [*scenes, *(each for found in marks if max((each := Things(problem, found)).counts) <= _MAX_MARKS)]
    spans: list[list[_Span]] = [[], []]
    for axis, own in enumerate(spans):
        if (
            boxes[:, axis + 2] - boxes[:, axis] == [grid.shape[axis] for grid in problem.inputs][: len(boxes)]
        ).all():
            own.append(_Span(0.5, None, 0, call(geometry.side_length, INPUT, _SIDES[axis + 2])))
        else:
            own += sorted(chain(*(_spans(things, boxes, axis) for things in scenes)), key=lambda span: span.cost)
    found = [
        Finding(
            call(windows.window, INPUT, down.start, across.start, down.stop, across.stop),
            4 + down.cost + across.cost * (down.choice is not across.choice),
        )
        for down, across in product(*(each[:_MAX_WINDOWS] for each in spans))
        if down.choice or across.choice
    ]
    return sorted(found, key=lambda finding: finding.cost)[:_MAX_PLANS]


def _spans(things: Things, boxes: np.ndarray, axis: int) -> Iterator[_Span]:
    """The tests whose objects reach, together, to the same distance from both ends of each box."""
    ends = [each.table[axis:4:2] for each in things.shown]
    offsets = set(range(-_MAX_OFFSET, _MAX_OFFSET + 1))
    for (starts, stops), box in zip(ends, boxes, strict=True):
        things.problem.meter.spend(10)
        offsets &= set((starts - box[axis]).tolist()) & set((box[axis + 2] - stops).tolist())
    if not offsets or min(things.counts) < 2:
        return
    holds, costs = things.tests
    things.problem.meter.spend(60 + holds.size / 100)
    (starts, stops), firsts = np.hstack(ends), np.cumsum([0, *things.counts[:-1]])
    shown = holds[:, : len(starts)]
    before = np.minimum.reduceat(np.where(shown, starts, 2 * MAX_SIDE), firsts[: len(boxes)], 1) - boxes[:, axis]
    after = boxes[:, axis + 2] - np.maximum.reduceat(np.where(shown, stops, -MAX_SIDE), firsts[: len(boxes)], 1)
    is_even = (np.hstack([before, after]) == before[:, :1]).all(axis=1) & (abs(before[:, 0]) <= _MAX_OFFSET)
    good = np.flatnonzero(is_even & np.logical_or.reduceat(holds, firsts, axis=1).all(axis=1))
    for index in good[np.argsort(costs[good], kind="stable")[:_MAX_PLANS]].tolist():
        choice, offset = things.test(index), int(before[index, 0])
        start, stop = (call(windows.edge, things.found, choice, side) for side in _SIDES[axis::2])
        if offset:
            start, stop = call(logic.linear, start, 1, -offset), call(logic.linear, stop, 1, offset)
        yield _Span(1 + things.found.cost + float(costs[index]) + bool(offset), choice, start, stop)


def _places(problem: Problem, source: Grid, grid: Grid) -> list[tuple[int, int, int, int]]:
    """The top, left, bottom and right of each copy of the grid."""
    return [(y, x, y + len(grid), x + grid.shape[1]) for y, x in places_of(problem, grid, source)]


def _anchored(things: Things, places: list[list[tuple[int, int, int, int]]]) -> Iterator[Finding]:
    """Along each side, the pairs of rules that hold for some object of every demonstration; then both together."""
    holders: list[list[dict[tuple[Rule, Rule], set[tuple[int, int]]]]] = [[], []]
    for axis, (index, each) in product((0, 1), enumerate(things.shown)):
        found = defaultdict(set)
        things.problem.meter.spend(6 * each.count * len(places[index]))
        spans = each.table[axis:4:2].T.tolist()
        for (place, box), (label, span) in product(enumerate(places[index]), enumerate(spans)):
            for rules in _rules(box[axis], box[axis + 2], span[0], span[1], each.grid.shape[axis]):
                if not index or rules in holders[axis][-1]:
                    found[rules].add((place, label))
        if not found:
            return
        holders[axis].append(found)
    plans = sorted(product(holders[0][-1], holders[1][-1]), key=_cost)
    things.problem.meter.spend(4 * len(plans))
    tried = 0
    for plan in plans:
        labels = [{label for _, label in a[plan[0]] & b[plan[1]]} for a, b in zip(*holders, strict=True)]
        if all(labels) and any(kind in ("near", "far") for pair in plan for kind, _ in pair):
            good = [
                np.isin(np.arange(each.count), list(own)) for each, own in zip(things.shown, labels, strict=True)
            ]
            for selection in things.single_out(good):
                program = _window(things.found, things.choice(selection), plan)
                yield Finding(program, 3 + things.found.cost + selection.cost + _cost(plan))
            if (tried := tried + 1) == _MAX_PLANS:
                return


def _rules(start: int, stop: int, first: int, last: int, length: int) -> Iterator[tuple[Rule, Rule]]:
    """Offsets are outwards. A window that reaches the grid's edge may have been cut there."""
    starts = [("near", first - start), ("far", last - start), *[("grid", 0)] * (start == 0)]
    stops = [("near", stop - last), ("far", stop - first), *[("grid", 0)] * (stop == length)]
    starts, stops = ([rule for rule in rules if abs(rule[1]) <= _MAX_OFFSET] for rules in (starts, stops))
    starts += [("near", more) for more in range(first + 1, _MAX_OFFSET + 1) if start == 0]
    stops += [("near", more) for more in range(length - last + 1, _MAX_OFFSET + 1) if stop == length]
    size = [("size", stop - start)]
    return iter((*product(starts, stops + size), *product(size, stops)))


@lru_cache(maxsize=1 << 12)
def _cost(plan: tuple[tuple[Rule, Rule], tuple[Rule, Rule]]) -> float:
    """A rule that is used again is cheap."""
    rules = [rule for pair in plan for rule in pair]
    return sum(_RULE_COSTS[kind] + 0.7 * bool(offset) + 0.7 for kind, offset in dict.fromkeys(rules))


def _window(found: Expression, choice: Expression, plan: tuple[tuple[Rule, Rule], tuple[Rule, Rule]]) -> Expression:
    edges: dict[int, Argument] = {}
    rules = [(axis + 2 * end, *rule) for axis, pair in enumerate(plan) for end, rule in enumerate(pair)]
    for side, kind, offset in sorted(rules, key=lambda rule: rule[1] == "size"):
        base: Argument
        if kind == "grid":
            base = call(geometry.side_length, INPUT, _SIDES[side]) if side >= 2 else 0
        elif kind == "size":
            base = edges[side ^ 2]
        else:
            base = call(windows.edge, found, choice, _SIDES[side ^ 2 if kind == "far" else side])
        edges[side] = call(logic.linear, base, 1, offset if side >= 2 else -offset) if offset else base
    return call(windows.window, INPUT, *(edges[side] for side in range(4)))


def reductions(problem: Problem) -> Iterator[Expression]:
    """Fewer rows and columns: those with or without a colour, or one for each zone or panel."""
    marked: list[Argument] = [
        *problem.shared_colours[:3],
        call(colours.rarest, INPUT),
        call(colours.commonest, INPUT),
    ]
    first, output = problem.inputs[0], problem.outputs[0]
    if output.size >= first.size:
        return
    ways = list(product(windows.LINES_KEPT, repeat=2))
    for colour in marked:
        marks = call(colours.only, INPUT, colour)
        for grid in (problem.batch.values(marks) or ())[:1]:
            problem.meter.spend(25)
            counts = [int(grid.any(1 - axis).sum()) for axis in (0, 1)]
            sizes = [
                dict(zip(windows.LINES_KEPT, (n, side - n, side), strict=True))
                for n, side in zip(counts, grid.shape, strict=True)
            ]
            for down, across in ways:
                if (sizes[0][down], sizes[1][across]) == output.shape:
                    yield call(windows.lines_kept, INPUT, marks, down, across)
    if 4 * output.size <= first.size:
        yield call(windows.zones, INPUT)
        yield call(resizing.squeeze, call(panels.paint_panels, call(panels.panel_colours, INPUT), INPUT))


def rolls(problem: Problem, regions: Regions, grids: Sequence[Grid]) -> Iterator[Finding]:
    """A region with the output's cells, rolled as far as a colour lies from the input's top or left."""
    sizes = predicted_sizes(problem)[:1] if grids is problem.outputs else []
    corners = [call(geometry.corner, INPUT, step, *size) for size in sizes for step in DIAGONAL]
    for source in (*corners, *(each.expression for each in regions.plain if each.shapes[0] == grids[0].shape)):
        pairs = list(zip(problem.batch.values(source) or (), grids, strict=False))
        problem.meter.spend(15)
        if pairs and all(a.shape == b.shape and sorted(a.tobytes()) == sorted(b.tobytes()) for a, b in pairs):
            places = [_places(problem, np.tile(b, (2, 2))[:-1, :-1], a) for a, b in pairs]
            if all(len(each) == 1 for each in places):
                amounts = [_amount(problem, [each[0][axis] for each in places], grids, axis) for axis in (0, 1)]
                if amounts[0] is not None and amounts[1] is not None and amounts != [0, 0]:
                    program = call(windows.rolled, source, amounts[0], amounts[1])
                    yield Finding(program, 8 + source.cost / 2)
                    return


def _amount(problem: Problem, wanted: list[int], grids: Sequence[Grid], axis: int) -> Argument | None:
    if len(set(wanted)) == 1:
        return wanted[0]
    for colour, side in product(problem.shared_colours, _SIDES[axis::2]):
        marks = call(objects, call(colours.only, INPUT, colour), "whole")
        number = call(windows.edge, marks, call(logic.equal, call(colour_of, marks, "main"), colour), side)
        triples = list(zip(problem.batch.values(number) or (), wanted, grids, strict=False))
        for factor, offset in product((1, -1), range(-2, 3)):
            if all((factor * value + offset - shift) % grid.shape[axis] == 0 for value, shift, grid in triples):
                return call(logic.linear, number, factor, offset)
    return None
