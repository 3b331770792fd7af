"""Outputs that are a row or a stack: of copies of objects, or of a cell, bar or square for each.

The output is parsed into a sequence first. That says which objects were taken and in what order, so tests and
orders are only sought where the reading holds.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby, product
from typing import NamedTuple

import numpy as np

from agents.minds.parts.things import Order, Things
from agents.minds.search.problem import Finding, Problem
from dsl.grid import Grid, fingerprint
from dsl.language.expression import INPUT, Argument, Expression, call, cost_of
from dsl.language.values import DOWN, RIGHT, Parts, Step
from dsl.ops import forms, geometry, layouts, logic, parts, resizing, windows
from dsl.ops import objects as ops

# The numbers below were set by hand, and no measurement of any one of them is on record.

_GAPS = (0, 1)
# By which each copy may be enlarged or reduced.
_FACTORS = (2, 3)
# A sequence of two or three colours is easily met by chance. This is spread over all that the demonstrations show.
_LUCK = 20.0
_ROW_COST = 3.0
# In so many segmentations, a bar may have the colour of its object's partner.
_BORROWING_SCENES = 2


class _Bar(NamedTuple):
    colour: int
    thickness: int
    length: int


def bar_rows(scenes: Sequence[Things], grids: Sequence[Grid]) -> Iterator[Finding]:
    """Rectangles of one colour, each as long and as thick as some number of its object."""
    for side, merge in product((DOWN, RIGHT), (False, True)):
        parsed = _parse_bars([grid if side.dy else grid.T for grid in grids], merge)
        if not parsed:
            continue
        bars, alignment, gap = parsed
        wanted = [[bar.colour for bar in each] for each in bars]
        luck = _ROW_COST + _LUCK / sum(len(set(each)) for each in wanted)
        for index, things in enumerate(scenes):
            inks = [*things.colours, *(things.borrowed_colours if index < _BORROWING_SCENES else ())]
            things.problem.meter.spend(30 * len(inks))
            for known in inks:
                for order in things.orders(known.values[: len(grids)], wanted):
                    sides = [_sides(things, order, [[bar[k] for bar in each] for each in bars]) for k in (1, 2)]
                    for thickness, length in product(*sides):
                        drawn = call(parts.blocks, known.expression, *(thickness, length)[:: 1 if side.dy else -1])
                        cost = known.expression.cost + cost_of(thickness) + cost_of(length) - 2 + luck
                        yield _row(drawn, order, side, alignment, gap, cost)


def _row(drawn: Expression, order: Order, side: Step, alignment: str, gap: int, cost: float) -> Finding:
    row = call(layouts.in_row, call(parts.ordered, drawn, *order.arguments), side, alignment, gap)
    return Finding(row, cost + order.cost + gap + (alignment != "start") / 2)


def _parse_bars(grids: Sequence[Grid], merge: bool) -> tuple[list[list[_Bar]], str, int] | None:
    """The bars from the top down, their alignment and their gap. With `merge`, equal lines are one bar."""
    found, alignments, gaps = [], list(layouts.ALIGNMENTS), set()
    for grid in grids:
        bars, blank = list[_Bar](), 0
        for line, group in groupby(row.tobytes() for row in grid):
            count, cells = len(list(group)), line.strip(b"\0")
            if not cells and bars:
                blank = count
                continue
            if len(set(cells)) != 1:
                return None
            start, spare = line.index(cells), len(line) - len(cells)
            alignments = [each for each in alignments if layouts.indent(spare, each) == start]
            gaps |= ({blank} if bars else set()) | ({0} if count > 1 and not merge else set())
            bars += [_Bar(cells[0], count, len(cells))] if merge else [_Bar(cells[0], 1, len(cells))] * count
            blank = 0
        if blank or not alignments or len(gaps) > 1:
            return None
        found.append(bars)
    is_new = not merge or any(bar.thickness > 1 for bars in found for bar in bars)
    return (found, alignments[0], gaps.pop()) if gaps and is_new else None


def _sides(things: Things, order: Order, wanted: list[list[int]]) -> list[Argument]:
    """The simplest expression for the bars' lengths, if there is one."""
    lengths = [length for each in wanted for length in each]
    if len(set(lengths)) == 1:
        return [lengths[0]]
    options: list[Argument] = []
    for known in things.quantities:
        things.problem.meter.spend(15)
        values = [
            own[at] for own, each in zip(known.values, order.sequences[: len(wanted)], strict=False) for at in each
        ]
        for factor in (1, 2):
            offsets = {length - factor * value for length, value in zip(lengths, values, strict=True)}
            if len(offsets) == 1 and abs(offset := offsets.pop()) <= 2:
                is_plain = (factor, offset) == (1, 0)
                options.append(
                    known.expression if is_plain else call(logic.linear, known.expression, factor, offset)
                )
    return sorted(options, key=cost_of)[:1]


def copy_rows(things: Things, grids: Sequence[Grid]) -> Iterator[Finding]:
    """The objects themselves, side by side."""
    problem = things.problem
    if min(things.counts) < 2:
        return
    for side in (DOWN, RIGHT):
        lying = [grid if side.dy else grid.T for grid in grids]
        for drawn in _drawings(things, side, lying):
            groups = (problem.batch.values(drawn) or ())[: len(grids)]
            groups = tuple(group if side.dy else tuple(part.T for part in group) for group in groups)
            problem.meter.spend(10 + 3 * sum(map(len, groups[:1])))
            if not groups or not _may_begin(lying[0], groups[0]):
                continue
            for gap, alignment in product(_GAPS, layouts.ALIGNMENTS):
                wanted = []
                for grid, group in zip(lying, groups, strict=True):
                    problem.meter.spend(5 + 3 * len(group))
                    wanted.append(_parse_copies(grid, group, alignment, gap))
                    if not wanted[-1]:
                        break
                if wanted[-1] and max(map(len, wanted)) > 1:
                    keys = [list(map(fingerprint, group)) for group in groups]
                    for order in things.orders(keys, wanted):
                        yield _row(drawn, order, side, alignment, gap, drawn.cost + _ROW_COST)


def line_rows(problem: Problem, grids: Sequence[Grid]) -> Iterator[Finding]:
    """Some of the input's own rows, or columns, in some order."""
    for side in (DOWN, RIGHT):
        keys, wanted = list[list[bytes]](), list[list[bytes]]()
        for pair in zip(problem.inputs, grids, strict=False):
            problem.meter.spend(20)
            own, shown = ([line.tobytes() for line in (grid if side.dy else grid.T)] for grid in pair)
            if Counter(shown) - Counter(own):
                break
            keys.append(own)
            wanted.append(shown)
        if len(keys) == len(grids) and keys != wanted:
            counts = (call(geometry.side_length, INPUT, side), 1)[:: 1 if side.dy else -1]
            found = call(parts.equal_parts, INPUT, *counts)
            for order in Things(problem, found).orders(keys, wanted):
                yield _row(call(parts.parts_of, found, "box"), order, side, "start", 0, _ROW_COST)


def _may_begin(grid: Grid, group: Parts) -> bool:
    """Whether the grid's first row is that of some part that it has room for."""
    first = grid[0].tobytes().strip(b"\0")
    return any(len(part) <= len(grid) and part[0].tobytes().strip(b"\0") == first for part in group)


def _drawings(things: Things, side: Step, lying: list[Grid]) -> Iterator[Expression]:
    """Those in which some part may be as wide as the row. They are flipped or dyed only if they are not too few."""
    things.problem.meter.spend(14 * len(lying))
    widths = [grid.shape[1] for grid in lying]
    own = [ops.extent(each, RIGHT if side.dy else DOWN).tolist() for each in things.shown]
    alone, box = (call(parts.parts_of, things.found, cut) for cut in parts.CUTS)
    if all(width in each for width, each in zip(widths, own, strict=True)):
        yield from (alone, box)
        pairs = zip(lying, things.shown, strict=True)
        if min(widths) > 1 and all(
            np.count_nonzero(grid) <= ops.measure(each, "size").sum() for grid, each in pairs
        ):
            yield from (call(parts.dyed, alone, known.expression) for known in things.colours)
            yield from (call(forms.each, alone, call(geometry.flip, INPUT, step)) for step in (DOWN, RIGHT))
    for factor in _FACTORS:
        if all(width * factor in each for width, each in zip(widths, own, strict=True)) and min(widths) > 1:
            yield call(forms.each, alone, call(resizing.shrink, INPUT, factor))
        if all(width / factor in each for width, each in zip(widths, own, strict=True)):
            yield call(forms.each, alone, call(resizing.scale, INPUT, factor))
    if all(width + 2 in each for width, each in zip(widths, own, strict=True)):
        yield call(forms.each, box, call(geometry.trim, INPUT))
    if things.found.arguments[1] in ("panels", "squares"):
        kept = ("marked", "all") if side.dy else ("all", "marked")
        steps = call(geometry.crop, INPUT), call(windows.lines_kept, INPUT, INPUT, *kept)
        yield from (call(forms.each, box, step) for step in steps)


def _parse_copies(grid: Grid, group: Parts, alignment: str, gap: int) -> list[bytes]:
    """The parts that the grid shows from the top down, the largest that fits each time; or none."""
    found, top, width = [], 0, grid.shape[1]
    fitting = sorted((part for part in group if part.shape[1] <= width), key=lambda part: -part.size)
    while top < len(grid):
        for part in fitting:
            left, band = layouts.indent(width - part.shape[1], alignment), grid[top : top + len(part) + gap]
            shown = band[: len(part), left : left + part.shape[1]]
            if shown.tobytes() == part.tobytes() and np.count_nonzero(band) == np.count_nonzero(part):
                found.append(fingerprint(part))
                top += len(part) + gap
                break
        else:
            return []
    return found if top == len(grid) + gap else []
