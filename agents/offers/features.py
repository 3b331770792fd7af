"""What a mind's offer is made from. Each feature has a name, by which a stored network asks for it."""

import numpy as np

from agents.solver import Progress
from dsl.task import Puzzle

PUZZLE_FEATURES = ("cells", "demonstrations", "colours", "keeps_size", "growth", "changed")
# All that a new network is given, beside the others' sureness.
FEATURES = ("bought", *Progress._fields, *PUZZLE_FEATURES)


def puzzle_features(puzzle: Puzzle) -> dict[str, float]:
    """Means over the demonstrations. They cost far less than a mind's sketch of the puzzle would."""
    rows = [
        (
            before.size,
            len(puzzle.demonstrations),
            np.count_nonzero(np.bincount(before.ravel())),
            before.shape == after.shape,
            after.size / before.size,
            np.count_nonzero(before != after) / after.size if before.shape == after.shape else 1.0,
        )
        for before, after in puzzle.demonstrations
    ]
    return {
        name: sum(column) / len(rows) for name, column in zip(PUZZLE_FEATURES, zip(*rows, strict=True), strict=True)
    }


def search_features(progress: Progress, bought: int) -> dict[str, float]:
    return {"bought": bought, **progress._asdict()}
