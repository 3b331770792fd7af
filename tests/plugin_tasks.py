"""Toy tasks that need the gallery's plug-ins.

`python -m tests.plugin_tasks` counts those solved with and without.
"""

from textwrap import dedent

import numpy as np

import society
from agents.solver import Job
from dsl.grid import same
from dsl.task import Puzzle, Task
from society.runs.budgets import BUDGETS, WORK_PER_SECOND
from tests.support import EXAMPLES

SHEAR, KNIGHT, TURNER = (EXAMPLES / "gallery" / f"{name}.py" for name in ("shear", "knight", "turner"))
FAST_WORK = round(BUDGETS["fast"] * WORK_PER_SECOND)


def plugin_file(folder, code, name="mine.py"):
    """The code starts at line 4."""
    head = "from typing import Literal\nimport numpy as np\nfrom society import "
    head += "Colour, Direction, Grid, fact, mind, operation\n"
    (path := folder / name).write_text(head + dedent(code))
    return path


def install(folder):
    """Puts a package with an entry point there. Returns the file that it makes whenever it is run."""
    (package := folder / "shear_package").mkdir()
    (package / "__init__.py").write_text(f"open({str(folder / 'was-run')!r}, 'w').close()")
    (package / "ops.py").write_text(SHEAR.read_text())
    (metadata := folder / "shear_package-1.dist-info").mkdir()
    (metadata / "METADATA").write_text("Name: shear-package\nVersion: 1\n")
    (metadata / "entry_points.txt").write_text("[arc_society.plugins]\nshears = shear_package.ops\n")
    return folder / "was-run"


def sheared(grid):
    rows, columns = np.indices(grid.shape)
    return grid[rows, (columns - rows) % grid.shape[1]]


def attacked(grid):
    """Each blank cell that two coloured ones could reach by a knight's move turns red."""
    result, pieces = grid.copy(), np.argwhere(grid)
    for cell in np.argwhere(grid == 0):
        if (abs((pieces - cell).prod(axis=1)) == 2).sum() == 2:
            result[tuple(cell)] = 2
    return result


RULES = {
    "shear": sheared,
    "shear, flip": lambda grid: sheared(grid)[:, ::-1],
    "flip, shear": lambda grid: sheared(grid[::-1]),
    "shear, recolour": lambda grid: np.array([0, 1, 2, 7, 4, 5], np.uint8)[sheared(grid)],
    "shear, scale": lambda grid: sheared(grid).repeat(2, 0).repeat(2, 1),
    "crop, shear": lambda grid: sheared(grid[2:-1, 1:-3]),
    "shear, shear": lambda grid: sheared(sheared(grid)),
    "knights": attacked,
}


def toy_task(family, seed):
    rng, share = np.random.default_rng(seed), 0.2 if family == "knights" else 0.6
    shapes = rng.integers(5, 10, (4, 2))
    grids = [(rng.integers(1, 6, shape) * (rng.random(shape) < share)).astype(np.uint8) for shape in shapes]
    if family == "crop, shear":
        grids = [np.pad(np.maximum(grid, np.eye(*grid.shape, dtype=np.uint8)), ((2, 1), (1, 3))) for grid in grids]
    *shown, (asked, answer) = [(grid, RULES[family](grid)) for grid in grids]
    return Task(f"{family.replace(', ', '-')}-{seed}", Puzzle(tuple(shown), (asked,)), (answer,))


def winning_program(solver, task, work=FAST_WORK):
    [candidates] = solver.solve(Job(task.puzzle, work)).candidates
    return next((each.program for each in candidates if same(each.grid, task.answers[0])), None)


def solved(family, plugins):
    """Of ten tasks, by the default society."""
    tasks = [toy_task(family, seed) for seed in range(10)]
    found = (society.solve(task, budget="fast", plugins=plugins)[0] for task in tasks)
    return sum(
        task.answers[0].tolist() in [each.grid for each in own] for task, own in zip(tasks, found, strict=True)
    )


if __name__ == "__main__":
    for family in RULES:
        plugin = KNIGHT if family == "knights" else SHEAR
        print(f"{family}: {solved(family, [])} without {plugin.name}, {solved(family, plugin)} with", flush=True)
