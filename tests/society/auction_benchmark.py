"""What the auction itself costs: `python -m tests.society.auction_benchmark [TASKS]`.

Two runs' totals differ by more than that cost, so each run is divided into searching and the rest by its threads'
own clocks. In an auction, each search has a short-lived thread. Under shares, an agent searches in its busiest
thread.
"""

import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from society.runs.launcher import Launcher, Watcher
from society.runs.options import RunOptions
from society.runs.plan import make_plan

# Both cost about as much as `fast`.
SETTINGS = {"shares": {"budget": "fast"}, "auction": {"budget": 1, "reserve": 27}}
# Rounds left out at each end, while agents start and leave.
MARGIN = 10


class Clocks(Watcher):
    """CPU-seconds at two rounds: the broker's, and for each agent its own and its threads'."""

    def __init__(self, rounds):
        self.rounds, self.readings = rounds, []

    def settled(self, record):
        if record.number in self.rounds:
            agents = {
                child.pid: (sum(child.cpu_times()[:2]), {each.id: sum(each[1:]) for each in child.threads()})
                for child in psutil.Process().children()
            }
            self.readings.append((time.process_time(), agents))


def measured(allocation, count):
    """CPU-seconds in the broker, in the agents' searches, and in the rest of the agents."""
    with TemporaryDirectory() as folder:
        options = RunOptions(
            "dev-study",
            limit=count,
            blind=True,
            allocation=allocation,
            out=Path(folder, "run"),
            **SETTINGS[allocation],
        )
        Launcher(make_plan(options), clocks := Clocks((MARGIN, count - MARGIN))).run()
    (broker_before, before), (broker_after, after) = clocks.readings
    total = rest = 0
    for pid, (seconds, threads) in before.items():
        lasting = sorted(after[pid][1][each] - threads[each] for each in threads.keys() & after[pid][1].keys())
        total, rest = total + after[pid][0] - seconds, rest + sum(lasting[: -1 if allocation == "shares" else None])
    return broker_after - broker_before, total - rest, rest


def main(count=200):
    parts = {allocation: measured(allocation, count) for allocation in SETTINGS}
    for allocation, seconds in parts.items():
        broker, searches, rest = (1000 * each / (count - 2 * MARGIN) for each in seconds)
        print(
            f"{allocation}: CPU-ms a task in the broker {broker:.1f}, searching {searches:.0f}, and else {rest:.1f}"
        )
    shares, auction = (broker + rest for broker, _, rest in parts.values())
    print(f"The auction's own cost is at most {(auction - shares) / sum(parts['auction']):.1%} of its run.")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
