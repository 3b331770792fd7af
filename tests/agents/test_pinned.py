"""The tasks of `dev-study` that the default society solves, which no change may lose by accident.

`pinned.csv` lists them. `needs` names the minds and views without which a task was lost when it was chosen.

Most are pinned for the whole society at `fast`. The core takes no part there, so it has tasks of its own, on which
it is sure enough that another CPU's rounding should not matter. No task was found that the society loses at `fast`
without the window, patch or backdrop view, since another mind steps in; those are pinned for one mind alone.

To accept a loss, or to pin a task that you have added there, run `python -m tests.agents.test_pinned`.
"""

import csv
from functools import cache
from pathlib import Path

from threadpoolctl import threadpool_limits

from agents.minds.ensemble import EnsembleSolver
from agents.registry import solver_for
from agents.solver import Job
from dsl.grid import same
from dsl.named_sets import learnable_tasks
from society.runs.budgets import BUDGETS, WORK_PER_SECOND
from society.runs.roster import load_roster

PINS = Path(__file__).with_name("pinned.csv")


def solver_and_work(name, budget):
    """One agent of the default society with its share of the budget; or all, ranked as a blind market would."""
    roster, work = load_roster("arc").at(BUDGETS[budget]), int(BUDGETS[budget] * WORK_PER_SECOND)
    if name == "society":
        return EnsembleSolver([(solver_for(each), each.share) for each in roster.upbringings.values()]), work
    upbringing = roster.upbringings[name]
    return solver_for(upbringing), work * upbringing.share // roster.total_share


def read_pins():
    with PINS.open(newline="") as file:
        return list(csv.DictReader(file))


def solves(solver, work, task):
    lots = zip(solver.solve(Job(task.puzzle, work)).candidates, task.answers, strict=True)
    return all(any(same(candidate.grid, answer) for candidate in candidates) for candidates, answer in lots)


@threadpool_limits.wrap(1)
def results(pins):
    tasks, solvers = {task.id: task for task in learnable_tasks()}, cache(solver_and_work)
    return [
        "solved" if solves(*solvers(pin["solver"], pin["budget"]), tasks[pin["task"]]) else "missed" for pin in pins
    ]


def described(pin):
    return f"{pin['task']} ({pin['solver']} at {pin['budget']}; needs {pin['needs']})"


def test_no_pinned_task_is_lost(kernels):
    pins = [pin for pin in read_pins() if pin["result"] == "solved"]
    assert pins
    lost = [described(pin) for pin, result in zip(pins, results(pins), strict=True) if result != "solved"]
    assert not lost, f"lost {', '.join(lost)}. If that is meant, run python -m tests.agents.test_pinned"


def update():
    pins = read_pins()
    for pin, result in zip(pins, results(pins), strict=True):
        if result != pin["result"]:
            print(f"now {result}: {described(pin)}")
        pin["result"] = result
    with PINS.open("w", newline="") as file:
        writer = csv.DictWriter(file, pins[0], lineterminator="\n")
        writer.writeheader()
        writer.writerows(pins)


if __name__ == "__main__":
    update()
