"""The features that a fit selects: a few tests of the form "this channel's code is in this range".

There are tens of thousands to choose from, and a few hundred cells to learn from. So a test is taken on only when
it lines up with the gradient of the loss better, for its price, than the others do. This is orthogonal matching
pursuit on the gradient at the first state: what the present inputs explain is projected out, each channel's best
range is found from a histogram, and the best of a shortlist are picked one by one. A raised `chooser` has a
say in that last step.
"""

from __future__ import annotations

import numpy as np

from agents.core.augmented import Dataset, Indexes
from agents.core.channels import CODES
from agents.core.chooser import Shortlist, statistics
from agents.core.pointer_head import Codes
from agents.learning.mlp import Matrix, Weights, logits
from dsl.kernels import kernel
from dsl.perception.objects import Table

Vector = Matrix

# The numbers below were set by hand, and no measurement of any one of them is on record.

# The most tests that a model has at once. More can say more, and overfit more.
SLOTS = 40
# The gradients are reduced to so many directions, which is one vector register.
_DIRECTIONS = 8
# How many channels are compared exactly, after the quick score of all.
SHORTLIST = 40
# A channel's score falls by a factor of e for so much price. Less favours simple facts over apt ones.
PRICE_SCALE = 4.0
# Keeps the projections stable, and counts against tests that hold for very few cells.
_RIDGE = 1.0
# Keeps the chooser's odds within float32.
_MAX_LOGIT = 25


class SelectedFeatures:
    """`values` has a column for each slot, and `channels` says which channel it tests, or -1."""

    def __init__(self, data: Dataset, prices: Vector, chooser: Weights) -> None:
        self._data, self._codes, self._chooser = data, data.codes, chooser
        self._prior = np.exp(-prices / PRICE_SCALE)
        self.values = np.zeros((len(data.own), SLOTS), np.float32)
        self.channels = np.full(SLOTS, -1)

    def select(self, cells: Indexes, grads: Matrix, known: Matrix, slots: Indexes) -> Shortlist:
        """Fills the slots with the tests that explain most of these cells' gradients, beyond the `known` inputs."""
        known = known[:, known.any(axis=0)]
        hat = np.linalg.solve(known.T @ known + _RIDGE * np.eye(known.shape[1], dtype=np.float32), known.T)
        grads = grads / (np.abs(grads).max() + np.float32(1e-30))
        grads = grads - known @ (hat @ grads)
        directions = np.linalg.eigh(grads.T @ grads)[1][:, -_DIRECTIONS:]
        grads = np.ascontiguousarray(grads @ directions)
        gains, ranges = _best_ranges(self._codes.take(cells, axis=1), grads)
        shortlist = np.argsort(-gains * self._prior, kind="stable")[:SHORTLIST]
        codes = self._codes[shortlist]
        tests = (codes >= ranges[shortlist, :1]) & (codes <= ranges[shortlist, 1:])
        columns = tests[:, cells].T.astype(np.float32)
        columns -= known @ (hat @ columns)
        gains, prior, used = _gains(grads, columns), self._prior[shortlist], float((self.channels >= 0).mean())
        found = Shortlist(cells, shortlist, ranges[shortlist], tests, columns, grads, directions, gains, used)
        if self._chooser and len(shortlist):
            prior = prior * np.exp(
                logits(self._chooser, statistics(self._data, found))[:, 0].clip(-_MAX_LOGIT, _MAX_LOGIT)
            )
        for slot in slots if len(shortlist) else ():
            best = int((_gains(grads, columns) * prior).argmax())
            # The rarer outcome is the 1, so that most cells' input is 0.
            self.values[:, slot] = tests[best] ^ (tests[best, cells].mean() > 0.5)
            self.channels[slot] = shortlist[best]
            taken = columns[:, best]
            columns = columns - np.outer(taken, taken @ columns / (np.square(taken).sum() + _RIDGE))
        return found


def _gains(grads: Matrix, columns: Matrix) -> Vector:
    """How much of the gradients' squares each column explains."""
    return np.asarray(np.square(grads.T @ columns).sum(axis=0) / (np.square(columns).sum(axis=0) + _RIDGE))


@kernel
def _best_ranges(codes: Codes, grads: Matrix) -> tuple[Vector, Table]:
    """For each channel, the code, or the codes from one up, whose cells' gradients differ most from the rest."""
    gains, ranges = np.zeros(len(codes), np.float32), np.zeros((len(codes), 2), np.int32)
    sums, counts = np.empty((CODES, _DIRECTIONS), np.float32), np.empty(CODES, np.int32)
    cells, onwards = codes.shape[1], np.empty(_DIRECTIONS, np.float32)
    for channel in range(len(codes)):
        sums[:], counts[:], onwards[:], later = 0, 0, 0, 0
        for cell in range(cells):
            code = codes[channel, cell]
            if code:
                counts[code] += 1
                for direction in range(_DIRECTIONS):
                    sums[code, direction] += grads[cell, direction]
        for low in range(CODES - 1, 0, -1):
            later += counts[low]
            alone = together = 0.0
            for direction in range(_DIRECTIONS):
                onwards[direction] += sums[low, direction]
                alone, together = alone + sums[low, direction] ** 2, together + onwards[direction] ** 2
            for squares, count, high in ((together, later, CODES), (alone, np.int64(counts[low]), low)):
                gain = squares / (count * (1 - count / cells) + _RIDGE)
                if counts[low] and gain > gains[channel]:
                    gains[channel], ranges[channel, 0], ranges[channel, 1] = gain, low, high
    return gains, ranges
