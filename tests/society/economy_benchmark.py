"""Whether a long evolution stays flat: `python -m tests.society.economy_benchmark [ROUNDS]`.

Sixteen cheap agents each answer one kind of task, and the kinds change, so that agents keep dying and being born.
For each quarter of the run it prints the births, the CPU time a round, and the most memory and processes at a
round's end.
"""

import sys
import time
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import numpy as np
import psutil

from dsl.task import Puzzle, Task
from society.runs.evolution import evolution_to_run
from society.runs.launcher import Launcher, Watcher
from society.runs.options import RunOptions

POPULATION, COLOURS, ROUNDS_A_SEASON, ROUNDS_A_LOOK = 16, 10, 40, 25
AGENT = """
class Painter:
    def __init__(self, colour):
        self.colour = int(colour)

    def bid(self, task, context):
        return [([[self.colour]], 0.9)] if task["train"][0]["output"] == [[self.colour]] else []
"""


def tasks(count):
    rng = Random(0)
    for number in range(count):
        colour = (number // ROUNDS_A_SEASON + rng.randrange(COLOURS - 2)) % COLOURS
        before, after = np.zeros((1, 1), np.uint8), np.full((1, 1), colour, np.uint8)
        yield Task(f"paint-{number}", Puzzle(((before, after),), (before,)), (after,))


class Looks(Watcher):
    def __init__(self):
        self.rows, self._births = [], 0

    def settled(self, record):
        self._births += len(record.births)
        if record.number == 1 or record.number % ROUNDS_A_LOOK == 0:
            own, memory, processes = psutil.Process(), 0, 0
            for child in own.children(recursive=True):
                try:
                    memory, processes = memory + child.memory_info().rss, processes + 1
                except psutil.NoSuchProcess:
                    continue
            figures = (len(record.charges), own.memory_info().rss / 1e6, memory / 1e6, processes)
            self.rows.append((record.number, self._births, time.process_time(), time.monotonic(), *figures))


def main(rounds=2000):
    with TemporaryDirectory() as name:
        (Path(name) / "painter.py").write_text(AGENT)
        tables = (
            f"[[agent]]\nname = 'p{number}'\nsolver = 'painter.py:Painter'\nargs.colour = '{number % COLOURS}'\n"
            f"choices.colour = {list(map(str, range(COLOURS)))}\n"
            for number in range(POPULATION)
        )
        (roster := Path(name) / "roster.toml").write_text("".join(tables))
        options = RunOptions(list(tasks(rounds)), society=roster, population=POPULATION, endowment=0.55)
        Launcher(evolution_to_run(options, rounds, Path(name) / "out", False), looks := Looks()).run()
    print("rounds  births  living  broker CPU ms a round  wall ms a round  broker MB  agents' MB  processes")
    rows, step = np.array(looks.rows), (len(looks.rows) - 1) // 4
    for part in (rows[start : start + step + 1] for start in range(0, 4 * step, step)):
        count, births, cpu, wall = (part[-1] - part[0])[:4]
        own, agents, processes = part[1:, 5:].max(axis=0)
        figures = (part[-1, 0], births, part[1:, 4].mean(), 1000 * cpu / count, 1000 * wall / count)
        print("{:6.0f}  {:6.0f}  {:6.1f}  {:21.1f}  {:15.0f}".format(*figures), end="  ")
        print(f"{own:9.0f}  {agents:10.0f}  {processes:9.0f}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
