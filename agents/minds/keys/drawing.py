"""Drawings whose colours come from a key, but whose shapes are beyond the cell rules.

The cells that the key colours are all given one colour in the outputs. That leaves a puzzle without a key for the
other searches, and the key then repaints what they draw.
"""

from collections.abc import Iterator

import numpy as np

from agents.minds.masks.search import mask_chains
from agents.minds.objects import search as objects
from agents.minds.rules.predicates import Fact
from agents.minds.search.problem import Finding, Problem
from dsl.language.expression import INPUT, call
from dsl.language.values import CLEAR
from dsl.ops.colour_lists import repainted

# Set by hand: each search's share of the work that is left.
_SEARCHES = ((objects.search, 0.5), (mask_chains, 1.0))


def drawn_in_keyed_colours(problem: Problem, key: Fact) -> Iterator[Finding]:
    cells = b"".join(grid.tobytes() for grid in (*problem.inputs, *problem.outputs))
    stand_in = min(range(1, CLEAR), key=lambda colour: (cells.count(colour), cells.find(colour)))
    layers = problem.batch.values(key.expression) or ()
    outputs = [
        np.where((after != before) & (after == layer), np.uint8(stand_in), after)
        for before, after, layer in zip(problem.inputs, problem.outputs, layers, strict=False)
    ]
    plain = Problem(problem.inputs, outputs, problem.meter, problem.guide)
    for search, share in _SEARCHES:
        with plain.using(share):
            for finding in search(plain):
                if plain.is_solved_by(plain.batch.values(finding.program)):
                    program = call(repainted, finding.program, INPUT, stand_in, key.expression)
                    yield Finding(program, finding.cost + key.cost)
