"""Solvers of mirror tasks. A test input's height tells each how to behave, so a task list is a script for a run."""

import time
from pathlib import Path

BOTH, OUTRANKED, NEITHER, LOUD_ALONE, GATED = 2, 3, 4, 5, 6


def sure(task):
    grid = task["test"][0]["input"]
    while len(grid) == GATED and not Path("gate-is-open").exists():
        time.sleep(0.05)
    return [([row[::-1] for row in grid], 0.9)]


def loud(task):
    grid = task["test"][0]["input"]
    return sure(task) if len(grid) in (BOTH, LOUD_ALONE) else [(grid, 0.5), (grid[1:], 0.45)]


def meek(task):
    [(answer, _)] = sure(task)
    return [(answer, 0.05)] if len(answer) in (BOTH, OUTRANKED) else []
