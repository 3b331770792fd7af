"""Test inputs that the demonstrations leave open."""

import pytest

import society
from tests.support import grid

pytestmark = pytest.mark.usefixtures("kernels")

# The largest object is cut out.
PAIRS = [
    ("11000;11020;00000;03300", "11;11"),
    ("00040;50000;00666;00666", "666;666"),
    ("07700;07708;07708;20000", "77;77;77"),
]


def attempts_for(test):
    task = {"train": [{"input": grid(a), "output": grid(b)} for a, b in PAIRS], "test": [{"input": grid(test)}]}
    return society.solve(task, budget="fast")[0]


def test_a_tie_that_no_demonstration_showed_is_bid_both_ways_and_less_surely():
    attempts = attempts_for(test := "33000;33001;00000;00044;20044")
    assert [each.grid for each in attempts] == [[[3, 3], [3, 3]], [[4, 4], [4, 4]]]
    assert all(0.25 < each.confidence < 0.65 for each in attempts)
    assert all(society.run_program(each.program, grid(test)) == each.grid for each in attempts)


def test_without_a_tie_the_confidence_stays_whole():
    first, *_ = attempts_for("33000;33001;00000;00040;20044")
    assert (first.grid, first.confidence > 0.85) == ([[3, 3], [3, 3]], True)
