"""Training the network that values steps, on what each step of a study cost and whether it solved its puzzle.

Steps that solve the same puzzle share the credit for it. So a search is not valued for what others find too.
"""

from collections.abc import Sequence

import numpy as np

from agents.learning.mlp import Adam, Matrix, Weights, backward, logits, neutral_weights
from agents.minds.guidance.inputs import INPUT_SIZE, with_kind
from agents.minds.guidance.values import USUAL_WORK
from agents.minds.training.curriculum import ArcCurriculum
from agents.minds.training.fit_prior import with_noise
from agents.minds.training.fit_promise import training_steps
from agents.minds.training.study import StudyRecord

# These are the promise network's. In cross-validation by task, a third of the steps or twice the noise moved the
# puzzles solved within a given work by under half a point.
_WIDTH = 32
_BATCH = 128
_RATE = 0.004
_DECAY = 0.5
# Work has large errors and is easy to learn, so at full weight it would take over the hidden layer. Set by hand.
_WORK_WEIGHT = 0.05
_MOST_WORK_ERROR = 20


def fit_values(
    records: Sequence[StudyRecord], searches: Sequence[str], curriculum: ArcCurriculum, start: Weights
) -> Weights:
    """From `start`, which it changes; or, if that is empty, from each search's means."""
    rng = np.random.default_rng(curriculum.seed)
    rows, credits, works = map(np.concatenate, zip(*(_outcomes(each, searches) for each in records), strict=True))
    weights = start or neutral_weights((INPUT_SIZE, _WIDTH, 2 * len(searches)), curriculum.seed)
    if not start:
        totals = np.concatenate([credits.sum(axis=0) + 0.5, works.sum(axis=0) + 1])
        weights["b1"][:] = np.log(totals / np.tile(1 + (works > 0).sum(axis=0), 2))
    adam, steps = Adam(weights, _RATE, _DECAY), training_steps(records, curriculum, start) if len(rows) else 0
    for step in range(steps):
        chosen = rng.integers(len(rows), size=_BATCH)
        inputs, labelled = with_noise(rows[chosen], rng), rng.permutation(chosen) if curriculum.shuffled else chosen
        odds, log_work = np.split(logits(weights, inputs), 2, axis=1)
        of_chance = 0.5 * (1 + np.tanh(0.5 * odds)) - credits[labelled]
        # The gamma loss: its best estimate is the mean, and it weighs errors by their ratio.
        of_work = _WORK_WEIGHT * (1 - works[labelled] / np.exp(log_work)).clip(-_MOST_WORK_ERROR)
        error = np.hstack([of_chance, of_work]) * np.tile(works[labelled] > 0, 2) / _BATCH
        adam.step(backward(weights, inputs, error), lr_scale=1 - step / steps)
    return weights


def _outcomes(record: StudyRecord, searches: Sequence[str]) -> tuple[Matrix, Matrix, Matrix]:
    """For each view: the inputs; and the credit and the work of each search's first step there, or 0 with none."""
    rows = np.array([with_kind(view.sketch(), view.kind) for view in record.searched], np.float32)
    rights, works = np.zeros((2, len(rows), len(searches)), np.float32)
    for step in reversed(record.steps):
        if step.search in searches:
            place = step.view, searches.index(step.search)
            rights[place], works[place] = step.right_at > 0, step.work / USUAL_WORK
    return rows.reshape(-1, INPUT_SIZE), rights / max(1, rights.sum()), works
