"""Training the prior, which says from one demonstration which operations a program is likely to hold."""

import numpy as np
from numpy.random import Generator

from agents.learning.mlp import Adam, Matrix, Weights, gradients, initial_weights
from agents.paper.features import FEATURES, features
from agents.paper.upbringing import PaperCurriculum
from agents.solver import ShowProgress
from dsl.paper.operations import OPERATIONS, catalogue
from dsl.paper.synthetic import draw_pair

# These define the baseline, so they are not to be tuned. docs/paper.md says which choices are ours.
WIDTHS = (FEATURES, 384, 384, 384, len(OPERATIONS))
INITIAL_SEED = 20261117
_BATCH_ROWS = 64
_LEARNING_RATE = 0.01
_MAX_TRACE_SIDE = 16


def train_prior(curriculum: PaperCurriculum, show_progress: ShowProgress) -> Weights:
    rng = np.random.default_rng(curriculum.seed)
    show_progress("training", 0, curriculum.epochs)
    rows, targets = draw_traces(rng, curriculum)
    weights = initial_weights(WIDTHS, INITIAL_SEED)
    optimizer = Adam(weights, _LEARNING_RATE)
    for epoch in range(curriculum.epochs):
        order = rng.permutation(len(rows))
        for start in range(0, len(rows), _BATCH_ROWS):
            batch = order[start : start + _BATCH_ROWS]
            optimizer.step(gradients(weights, rows[batch], targets[batch]))
        show_progress("training", epoch + 1, curriculum.epochs)
    return weights


def draw_traces(rng: Generator, curriculum: PaperCurriculum) -> tuple[Matrix, Matrix]:
    operations = catalogue(curriculum.family)
    rows: list[Matrix] = []
    targets = np.zeros((curriculum.rows, len(OPERATIONS)), np.float32)
    while len(rows) < curriculum.rows:
        program = tuple(operations[index] for index in rng.integers(len(operations), size=rng.integers(1, 3)))
        pair = draw_pair(rng, program, _MAX_TRACE_SIDE)
        if pair is None:
            continue
        for label in sorted({OPERATIONS.index(operation) for operation in program}):
            shift = rng.integers(1, len(OPERATIONS)) if rng.random() < curriculum.label_noise else 0
            targets[len(rows), (label + shift) % len(OPERATIONS)] = 1
        rows.append(features(*pair, curriculum.residuals))
    return np.stack(rows), np.roll(targets, int(curriculum.shuffled), axis=1)
