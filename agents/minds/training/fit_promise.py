"""Training the network that says which puzzles and views are worth searching."""

from collections.abc import Iterator, Sequence

import numpy as np

from agents.learning.mlp import Adam, Matrix, Weights, gradients, neutral_weights
from agents.minds.guidance.inputs import INPUT_SIZE, with_kind
from agents.minds.training.curriculum import ArcCurriculum
from agents.minds.training.fit_prior import with_noise
from agents.minds.training.study import StudyRecord

# The numbers below were set by hand, and no measurement of any one of them is on record.

# There are few outcomes to learn from, so the network is narrow and decays strongly: it trades fit for generality.
_WIDTH = 32
_STEPS = 2000
_BATCH = 128
_RATE = 0.004
_DECAY = 0.5
# On the user's tasks, which may be few. All the steps on 100 `habit` tasks took the shipped composer from 39 to 26
# of 100 others, with its prior left as it was. Only that and this value were tried.
_STEPS_A_TASK = 2


def fit_promise(records: Sequence[StudyRecord], curriculum: ArcCurriculum, start: Weights) -> Weights:
    """From `start`, which it changes; or from neutral weights, if that is empty."""
    rng = np.random.default_rng(curriculum.seed)
    weights = start or neutral_weights((INPUT_SIZE, _WIDTH, 1), curriculum.seed)
    outcomes = [outcome for each in records for outcome in _outcomes(each)]
    if not outcomes or not curriculum.rounds:
        return weights
    rows, labels = np.array([row for row, _ in outcomes]), np.array([[right] for _, right in outcomes], np.float32)
    adam = Adam(weights, _RATE, _DECAY)
    steps = training_steps(records, curriculum, start)
    for step in range(steps):
        chosen = rng.integers(len(rows), size=_BATCH)
        targets = labels[rng.permutation(chosen) if curriculum.shuffled else chosen]
        adam.step(gradients(weights, with_noise(rows[chosen], rng), targets), lr_scale=1 - step / steps)
    return weights


def training_steps(records: Sequence[StudyRecord], curriculum: ArcCurriculum, start: Weights) -> int:
    return min(_STEPS, _STEPS_A_TASK * len(records)) if curriculum.tasks or start else _STEPS


def _outcomes(record: StudyRecord) -> Iterator[tuple[Matrix, bool]]:
    """A view counts only if no earlier one had given the answer, since only then does it matter."""
    rights = [any(found.is_right for found in searched.found) for searched in record.searched]
    for place, (searched, is_right) in enumerate(zip(record.searched, rights, strict=True)):
        drawn = searched.sketch()
        if not place:
            yield with_kind(drawn, "puzzle"), any(rights)
        yield with_kind(drawn, searched.kind), is_right
        if is_right:
            return
