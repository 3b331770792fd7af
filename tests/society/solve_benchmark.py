"""`python -m tests.society.solve_benchmark` times `society solve` from cold, and what `society.solve` adds when
warm.
"""

import time
from statistics import median

import society
from agents.core.solver import CoreSolver
from agents.minds.base.mind import Mind
from tests.support import EXAMPLES
from tests.support import society as command


def cold_seconds(file):
    began = time.perf_counter()
    assert command("solve", file).returncode == 0
    return time.perf_counter() - began


def warm_ratio(tasks, budget):
    """The calls' time, over that spent inside the minds."""
    society.solve(tasks[0], budget=budget)
    inside, originals = [], {kind: kind.solve for kind in (Mind, CoreSolver)}

    def timed(solver, job):
        began = time.perf_counter()
        solution = originals[type(solver)](solver, job)
        inside.append(time.perf_counter() - began)
        return solution

    Mind.solve = CoreSolver.solve = timed
    began = time.perf_counter()
    for task in tasks:
        society.solve(task, budget=budget)
    ratio = (time.perf_counter() - began) / sum(inside)
    Mind.solve, CoreSolver.solve = originals.values()
    return ratio


if __name__ == "__main__":
    for budget in ("fast", "standard"):
        print(f"warm, {budget}: {warm_ratio(society.load_tasks(limit=10), budget):.3f} times its solving")
    for file in sorted((EXAMPLES / "tasks").iterdir()):
        print(f"cold, {file.name}: {median(cold_seconds(file) for _ in range(5)):.2f} s")
