"""Two runs side by side, on the tasks that both scored."""

from pathlib import Path
from typing import Any

import numpy as np

from society.dashboard.follower import Follower
from society.results.bootstrap import Interval, paired_interval

# Resampling a handful of tasks gives too narrow an interval, and one task gives a point. Where to stop is a guess.
_LEAST_TASKS = 10


def compared(first: Follower, other: Follower) -> dict[str, Any]:
    """A task is shared if its id and its puzzle are. Hidden ones count only in totals, once both runs end."""
    runs = [first.overview, other.overview]
    result = {"runs": runs, "names": _names(first, other), "tasks": 0, "differing": []}
    # The first part of a journal would pass for the whole.
    if any(run["problem"] or run["reading"] for run in runs):
        return result
    have_ended = all(run["summary"] for run in runs)
    others = {(brief.task, brief.checksum): brief for brief in other.briefs if brief.score is not None}
    pairs, differing = [], []
    for ours in first.briefs:
        if ours.score is None or not (theirs := others.get((ours.task, ours.checksum))):
            continue
        is_shown = not (first.hides(ours) or other.hides(theirs))
        if is_shown or have_ended:
            pairs.append((ours.score, theirs.score))
        if is_shown and ours.score != theirs.score:
            differing.append({"task": ours.task, "rounds": [ours.round, theirs.round], "scores": pairs[-1]})
    if not pairs:
        return result
    sides, tasks_differing = np.array(pairs).T[:, None], sum(ours != theirs for ours, theirs in pairs)
    interval = paired_interval(sides[0], [sides[1]])
    return result | {
        "tasks": len(pairs),
        "tasks_differing": tasks_differing,
        "differing": differing,
        "rates": sides.mean(axis=(1, 2)).tolist(),
        **interval._asdict(),
        "verdict": _verdict(interval, len(pairs), tasks_differing),
    }


def _verdict(interval: Interval, tasks: int, tasks_differing: int) -> str:
    if tasks < _LEAST_TASKS:
        return "too few"
    if not tasks_differing:
        return "alike"
    return "better" if interval.low > 0 else "worse" if interval.high < 0 else "unclear"


def _names(first: Follower, other: Follower) -> list[str]:
    """Each run's name, after as many of the folders above it as tell the two apart."""
    ours, theirs = (_path(follower).parts for follower in (first, other))
    if ours == theirs:
        return [first.replay.name, f"{first.replay.name} (again)"]
    depth = next(depth for depth in range(1, len(ours) + 1) if ours[-depth:] != theirs[-depth:])
    return [str(Path(*parts[-depth:])) for parts in (ours, theirs)]


def _path(follower: Follower) -> Path:
    journal = follower.replay.journal.resolve()
    return journal if journal.name == follower.replay.name else journal.parent
