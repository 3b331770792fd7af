"""`python -m tests.society.score_plot RUN_DIR... > docs/scores.svg` draws the README's plot from finished runs.

Each set of tasks is a line through its budgets, and so is each shadow on it.
"""

import sys
from collections import defaultdict
from pathlib import Path

from broker.journal.replay import Replay
from society.terminal.plots import cost_plot


def main(folders):
    series = defaultdict(list)
    for summary in (Replay.of(Path(folder)).summary() for folder in folders):
        assert summary.status == "complete" and summary.blind, "only complete, blind runs are published"
        series[f"arc-society on {summary.source}"].append((summary.cpu_seconds_per_task, summary.pass_at_2))
        for peer in (agent for agent in summary.agents if agent.shadow):
            series[f"{peer.name} on {summary.source}"].append((peer.cpu_seconds / summary.tasks, peer.pass_at_2))
    print(cost_plot("pass@2 against CPU time", dict(sorted(series.items()))), end="")


if __name__ == "__main__":
    main(sys.argv[1:])
