"""`python -m tests.agents.compiled_share [TASKS]` gives the share of each mind's time that is spent in kernels.

NumPy's own loops count as not compiled. Each mind gets its part of `standard` on that many tasks of `dev-study`.
"""

import sys
import time

from agents.solver import Job
from dsl.kernels import KERNELS
from dsl.named_sets import learnable_tasks
from tests.agents.test_pinned import solver_and_work
from tests.support import ARC_MINDS

inside = [0.0]


def timed(kernel):
    def call(*arguments):
        began = time.perf_counter()
        result = kernel(*arguments)
        inside[0] += time.perf_counter() - began
        return result

    return call


def main(count):
    minds = {name: solver_and_work(name, "standard") for name in ARC_MINDS}
    kernels = set(map(id, KERNELS))
    for name, module in list(sys.modules.items()):
        if name.startswith(("dsl.", "agents.")):
            vars(module).update({key: timed(value) for key, value in vars(module).items() if id(value) in kernels})
    tasks = learnable_tasks()
    for name, (solver, work) in minds.items():
        inside[0], began = 0.0, time.perf_counter()
        spent = sum(solver.solve(Job(task.puzzle, work)).work for task in tasks[:: len(tasks) // count])
        seconds = time.perf_counter() - began
        print(f"{name}: {inside[0] / seconds:.0%} in kernels, {seconds * 1e6 / spent:.2f} microseconds a unit")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 40)
