"""`python -m tests.society.solve_benchmark` times `society solve` from cold, and what `society.solve` adds when
warm.
"""

import time
from statistics import median
from unittest.mock import patch

import society
from society.solving.in_process import Members
from tests.support import EXAMPLES
from tests.support import society as command


def cold_seconds(file):
    began = time.perf_counter()
    assert command("solve", file).returncode == 0
    return time.perf_counter() - began


def warm_ratio(tasks, budget):
    """The calls' time, over that of their rounds: the auction, the searches and the bids."""
    society.solve(tasks[0], budget=budget)
    inside, play = [], Members._round

    def timed(*arguments):
        began = time.perf_counter()
        openings = play(*arguments)
        inside.append(time.perf_counter() - began)
        return openings

    with patch.object(Members, "_round", timed):
        began = time.perf_counter()
        for task in tasks:
            society.solve(task, budget=budget)
        return (time.perf_counter() - began) / sum(inside)


if __name__ == "__main__":
    for budget in ("fast", "standard"):
        print(f"warm, {budget}: {warm_ratio(society.load_tasks(limit=10), budget):.3f} times its round")
    for file in sorted((EXAMPLES / "tasks").iterdir()):
        print(f"cold, {file.name}: {median(cold_seconds(file) for _ in range(5)):.2f} s")
