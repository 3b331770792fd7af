"""Fitting the weights of evidence to a mind's own findings.

This is maximum likelihood through the vote itself: the gradient follows the halving of agreeing programs' odds, so
the fitted weights give calibrated confidences for grids, and not just for programs.
"""

from collections.abc import Sequence
from itertools import product

import numpy as np

from agents.learning.mlp import Adam, Matrix
from agents.minds.search.evidence import EvidenceWeights
from agents.minds.training.study import StudyRecord

# The numbers below were set by hand, and no measurement of any one of them is on record.

# The evidence is taken as it stood at each of these shares of the study's work, so that it suits small budgets too.
_WORK_SHARES = (0.2, 1.0)
# Adam's steps over all the evidence, and its first learning rate. More steps cost only time.
_STEPS = 1200
_RATE = 0.05
# Hardly at all for the base. More is safer after a small study, and gives flatter confidences.
_WEIGHT_DECAY = np.array([0.01, *[0.3] * (len(EvidenceWeights._fields) - 1)])


def fit_trust(records: Sequence[StudyRecord], work: int, start: Matrix | None = None) -> Matrix:
    """The weights under which `vote` gives the answers, or no candidate where all are wrong, most chance.

    They decay towards `start`, so a small study changes those little.
    """
    rows, backed, grids = [], [], dict[tuple[int, int, bool], int]()
    for lot, (evidence_records, share) in enumerate(
        product([lot for each in records for lot in each.lots], _WORK_SHARES)
    ):
        for evidence in evidence_records:
            if evidence.work <= share * work:
                rows.append(evidence.features)
                backed.append(grids.setdefault((lot, evidence.grid, evidence.is_right), len(grids)))
    first = np.zeros(len(_WEIGHT_DECAY), np.float32) if start is None else start
    weights = first.copy()
    if not rows:
        return weights
    features, (lot_of, _, is_right) = np.array(rows), np.array(list(grids)).T
    adam = Adam({"trust": weights}, _RATE)
    for step in range(_STEPS):
        odds = np.exp(features @ weights)
        order = np.lexsort((-odds, backed))
        grid_of = np.take(backed, order)
        counted = odds[order] / 2.0 ** (np.arange(len(order)) - np.searchsorted(grid_of, grid_of))
        totals = np.bincount(grid_of, counted)
        wholes = 1 + np.bincount(lot_of, totals)
        grads = counted / wholes[lot_of[grid_of]] - is_right[grid_of] * counted / totals[grid_of]
        adam.step(
            {"trust": grads @ features[order] + _WEIGHT_DECAY * (weights - first)}, lr_scale=1 - step / _STEPS
        )
    return weights
