"""Runs a direct search on pairs of grids, as given and in another palette, transposed and in reverse."""

import numpy as np

from agents.minds.search.problem import Problem
from dsl.language.evaluation import Meter
from dsl.programs.parsing import parse_program
from dsl.programs.running import run_program

PALETTE = np.array([0, 7, 9, 1, 8, 2, 3, 4, 6, 5], np.uint8)


def findings(search, pairs):
    """The last pair is the test."""
    return list(search(Problem([before for before, _ in pairs], [after for _, after in pairs[:-1]], Meter())))


def assert_learns(search, pairs):
    """The cheapest program that fits the demonstrations, run from its printed form, answers the test."""
    disguised = [tuple(PALETTE[grid].T.copy() for grid in pair) for pair in (*pairs[-2::-1], pairs[-1])]
    for version in (pairs, disguised):
        for finding in sorted(findings(search, version), key=lambda finding: finding.cost):
            program = parse_program(str(finding.program))
            right = [np.array_equal(run_program(program, before), after) for before, after in version]
            if all(right[:-1]):
                assert right[-1], program
                break
        else:
            raise AssertionError("no program fits the demonstrations")
