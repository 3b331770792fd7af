"""Two runs side by side, on the tasks that both scored."""

from typing import Any

import numpy as np

from society.dashboard.follower import Follower
from society.results.bootstrap import paired_interval


def compared(first: Follower, other: Follower) -> dict[str, Any]:
    """A task is shared if its id and its puzzle are. Hidden ones count only in totals, once both runs end."""
    have_ended = first.overview["summary"] and other.overview["summary"]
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
    result = {"runs": [first.overview, other.overview], "tasks": len(pairs), "differing": differing}
    if pairs:
        sides = np.array(pairs).T[:, None]
        result |= {"rates": sides.mean(axis=(1, 2)).tolist(), **paired_interval(sides[0], [sides[1]])._asdict()}
    return result
