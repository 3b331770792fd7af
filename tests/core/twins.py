"""Compares the raised core with its untrained twin, both in one blind run, and prints only totals.

    python -m tests.core.twins OUT TASKS... [--budget SECONDS] [--raised UPBRINGING]

Each twin has the whole budget. Tasks with ids such as `ID-0` and `ID-1` are draws of one task, and are resampled
together, also across the sets. A run that is finished in OUT is not made again.
"""

import argparse
import json
from collections import defaultdict
from pathlib import Path

import numpy as np

import society
from broker.journal.replay import Replay
from broker.reports.tally import Tally
from society.results.bootstrap import paired_interval

TWINS = ("raised", "untrained")


def roster(out, raised):
    (out / "untrained.toml").write_text('like = "core"\ncurriculum = { episodes = 0 }\n')
    agents = zip(TWINS, (raised, "untrained.toml"), strict=True)
    tables = (f'[[agent]]\nname = "{name}"\nupbringing = {json.dumps(file)}\n' for name, file in agents)
    (out / "twins.toml").write_text("".join(tables))
    return out / "twins.toml"


def scores(replay):
    """For each task, the twins' pass@2 on each of its draws."""
    found = defaultdict(list)
    for record in replay.rounds(unseal=True):
        (tally := Tally()).add(record)
        found[record.task_id.partition("-")[0]].append([float(tally.agents[name].solved) for name in TWINS])
    return found


def line(name, by_task):
    raised, untrained = np.array([np.mean(draws, axis=0) for draws in by_task.values()]).T
    points, low, high = (100 * each for each in paired_interval(raised[None], [untrained[None]]))
    return (
        f"{name}: {len(by_task)} tasks, raised {100 * raised.mean():.1f}, untrained {100 * untrained.mean():.1f}, "
        f"{points:+.1f} ({low:+.1f} to {high:+.1f})"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("out", type=Path)
    parser.add_argument("tasks", nargs="+")
    parser.add_argument("--budget", type=float, default=0.8)
    parser.add_argument("--raised", default="core", help="A built-in upbringing, or a file's absolute path.")
    options = parser.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)
    twins, together = roster(options.out, options.raised), defaultdict(list)
    for tasks in options.tasks:
        if not (folder := options.out / f"{Path(tasks).stem}, {options.budget}").exists():
            society.run(
                tasks, society=twins, budget=2 * options.budget, blind=True, allocation="shares", out=folder
            )
        summary = (replay := Replay.of(folder)).summary()
        assert summary.status == "complete", f"{folder} is unfinished: resume it, or remove it"
        assert not any(agent.late or agent.errors for agent in summary.agents), "a twin missed a round"
        seconds = ", ".join(f"{agent.name} {agent.cpu_seconds / summary.tasks:.3f}" for agent in summary.agents)
        print(f"{line(Path(tasks).stem, by_task := scores(replay))}; CPU-s a puzzle: {seconds}", flush=True)
        for task_id, draws in by_task.items():
            together[task_id] += draws
    print(line("together", together))


if __name__ == "__main__":
    main()
