"""Outputs that are one region of the input after some change, which the rest of the input may dictate.

The output is drawn in that region's place. Any search for grids that keep their size then applies, with the rest of
the input in sight, and the region is cut from its result.
"""

from collections.abc import Iterator

import numpy as np

from agents.minds.parts.regions import Region, Regions, places_of
from agents.minds.parts.things import all_things
from agents.minds.search.problem import Finding, Problem, Search
from dsl.language.expression import INPUT, call
from dsl.ops.windows import window_of

# The numbers below were set by hand, and no measurement of any one of them is on record.

# The region must already have this share of the output's cells right. Less tries more regions that merely fit.
_LEAST_AGREEMENT = 0.4


def in_a_workspace(problem: Problem, *searches: Search) -> Iterator[Finding]:
    """These searches, on the region that is most like the output."""
    if any(
        not 9 <= after.size < before.size for before, after in zip(problem.inputs, problem.outputs, strict=False)
    ):
        return
    regions = Regions(problem)
    if not (sized := _sized(problem, regions)):
        regions.add_chosen(all_things(problem), problem.outputs)
        sized = _sized(problem, regions)
    for region, outputs in sorted(sized, key=lambda each: -_agreement(problem, each[0]))[:1]:
        if _LEAST_AGREEMENT <= _agreement(problem, region) < 1:
            for done, search in enumerate(searches):
                with problem.using(1 / (len(searches) - done)):
                    for finding in search(Problem(problem.inputs, outputs, problem.meter, problem.guide)):
                        program = call(window_of, finding.program, INPUT, region.expression)
                        yield Finding(program, finding.cost + 1 + region.expression.cost)


def _sized(problem: Problem, regions: Regions) -> list[tuple[Region, list[np.ndarray]]]:
    """Those that have the outputs' sizes and lie in the inputs, each with the outputs drawn in its place."""
    found = []
    for region in (*regions.plain, *regions.halves):
        if problem.has_output_shapes(region.grids):
            places = [places_of(problem, *pair) for pair in zip(region.grids, problem.inputs, strict=True)]
            if all(places):
                drawn = [grid.copy() for grid in problem.inputs[: len(problem.outputs)]]
                for grid, output, [(top, left), *_] in zip(drawn, problem.outputs, places, strict=False):
                    grid[top : top + len(output), left : left + output.shape[1]] = output
                found.append((region, drawn))
    return found


def _agreement(problem: Problem, region: Region) -> float:
    same = sum(int(np.count_nonzero(a == b)) for a, b in zip(region.grids, problem.outputs, strict=False))
    return same / sum(output.size for output in problem.outputs)
