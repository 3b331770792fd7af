"""Outputs that are the input with some of its rows and columns repeated and others left out, by their places.

Rows and columns are explained separately. A rule must give the right number of lines, and each line must have no
colour that its original lacks. Only the cheapest rules that pass are tried together.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import islice, product

import numpy as np
from numpy.typing import NDArray

from agents.minds.search.problem import Finding, Problem
from dsl.grid import Grid, same
from dsl.language.expression import INPUT, call
from dsl.ops.geometry import crop
from dsl.ops.windows import copies, lines_repeated

# The numbers below were set by hand, and no measurement of any one of them is on record.

# So many rules for the rows are tried with so many for the columns.
_MAX_RULES = 6
# Few cells are easily matched by chance. This is spread over them.
_LUCK = 60.0
_CYCLES = ("1", "0", "2", "3", "4", "10", "01", "12", "21", "100", "010", "001", "110", "011", "101")
_ENDS = ("", *"01234", *map("".join, product("0123", repeat=2)))


def _cost(rule: str) -> float:
    """Last lines that mirror the first are nearly free."""
    first, cycle, last = rule.split(":")
    return len(cycle) - (cycle == "1") + len(first or last) + 0.3 * (first != last[::-1])


_RULES = sorted(
    dict.fromkeys(
        rule
        for end, cycle in product(_ENDS, _CYCLES)
        for rule in (f"{end}:{cycle}:{end[::-1]}", f"{end}:{cycle}:", f":{cycle}:{end}")
        if len(end) + len(cycle) <= 3 and not (end and cycle == end[-1] == end[0])
    ),
    key=_cost,
)


def repeated_lines(problem: Problem, grids: Sequence[Grid]) -> Iterator[Finding]:
    for source in (INPUT, call(crop, INPUT)):
        pairs = list(zip(problem.batch.values(source) or (), grids, strict=False))
        problem.meter.spend(15 * len(grids))
        if not pairs or any(set(after.tobytes()) - set(before.tobytes()) for before, after in pairs):
            continue
        downs = list(islice(_rules(problem, pairs), _MAX_RULES))
        acrosses = list(islice(_rules(problem, [(a.T, b.T) for a, b in pairs]), _MAX_RULES if downs else 0))
        for down, across in product(downs, acrosses):
            problem.meter.spend(25)
            if all(same(lines_repeated(before, down, across), after) for before, after in pairs):
                cost = 3 + source.cost + _cost(down) + _cost(across) * (down != across)
                yield Finding(
                    call(lines_repeated, source, down, across), cost + _LUCK / sum(grid.size for grid in grids)
                )


def _rules(problem: Problem, pairs: Sequence[tuple[Grid, Grid]]) -> Iterator[str]:
    """For the rows, the cheapest first."""
    problem.meter.spend(25 * len(pairs))
    fitting = np.all([_lengths(len(before)) == len(after) for before, after in pairs], axis=0)
    palettes = [[np.bitwise_or.reduce(1 << grid.astype(np.int32), axis=1) for grid in pair] for pair in pairs]
    for index in np.flatnonzero(fitting).tolist():
        problem.meter.spend(12)
        if not any((new & ~old.repeat(copies(_RULES[index], len(old)))).any() for old, new in palettes):
            yield _RULES[index]


@cache
def _lengths(side: int) -> NDArray[np.int64]:
    return np.array([sum(copies(rule, side)) for rule in _RULES])
