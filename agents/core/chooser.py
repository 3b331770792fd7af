"""The chooser: a small network that says how far to trust each test that a fit might take on.

A test can line up with the gradients by chance. One that holds for the right reason tends to help in every
demonstration, to occur in the test input too, and to mark off the changed cells cleanly. The chooser reads such
statistics, and nothing that names a task or a colour. `raising/choices.py` trains it.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np

from agents.core.augmented import Dataset, Indexes
from agents.core.channels import CODES, channel_table
from agents.learning.mlp import Matrix
from dsl.language.values import Mask
from dsl.perception.objects import Table

_READINGS = ("likeness", "colour", "number", "code", "has")
STATISTICS = 23 + len(_READINGS)


@dataclass(frozen=True)
class Shortlist:
    """The tests that one selection compares, on the `cells` of a few whole examples.

    `rows` are their channels' places in the dataset. `tests` has their outcomes on all of its cells. `columns` and
    `grads` are on `cells` alone, less what the present inputs explain. `directions` are those that `grads` keeps.
    """

    cells: Indexes
    rows: Indexes
    ranges: Table
    tests: Mask
    columns: Matrix
    grads: Matrix
    directions: Matrix
    gains: Matrix
    slots_used: float


def statistics(data: Dataset, found: Shortlist) -> Matrix:
    """A row for each test. Outputs are read only on the shortlist's cells, so a holdout stays unseen."""
    tests = found.tests[:, found.cells]
    is_flipped = tests.mean(axis=1) > 0.5
    tests = (tests ^ is_flipped[:, None]).astype(np.float32)
    # An example's first cell is the first of its whole-grid group.
    starts = np.flatnonzero(data.links[found.cells, -1] == 0)
    support, gains = tests.sum(axis=1), found.gains + 1e-12
    columns = [
        np.log(gains / gains.max()).clip(-4),
        np.log(gains / (np.square(found.grads).sum() + 1e-9)).clip(-8) / 2 + 1,
        np.log1p(support) / 2 - 1,
        2 * support / len(found.cells),
        np.log1p((tests[:, 1:] > tests[:, :-1]).sum(axis=1)) / 2 - 1,
        np.square(found.columns).sum(axis=0) / (support + 1),
        is_flipped,
        found.ranges[:, 1] < CODES,
        np.log(found.ranges[:, 0].clip(1)),
        np.full(len(tests), found.slots_used),
        np.full(len(tests), 1 / len(starts)),
        (np.add.reduceat(tests, starts, axis=1) > 0).mean(axis=1),
        *_agreement(found, starts),
        *_purity(tests, (data.own != data.wanted)[found.cells], data.own[found.cells] > 0),
        *_occurrence(data, found.tests, is_flipped),
    ]
    return np.column_stack([*columns, _readings()[data.channels[found.rows]]]).astype(np.float32)


def _agreement(found: Shortlist, starts: Indexes) -> list[Matrix]:
    """The greatest and the least part that one example has in a test's gain."""
    parts = np.add.reduceat((found.grads @ (found.grads.T @ found.columns)) * found.columns, starts)
    parts /= parts.sum(axis=0) + 1e-12
    return [parts.max(axis=0).clip(0, 2), (len(starts) * parts.min(axis=0)).clip(-1, 1)]


def _purity(tests: Matrix, changed: Mask, coloured: Mask) -> list[Matrix]:
    """How a test's cells overlap with those that change, and with those that are coloured."""
    support, hits = tests.sum(axis=1).clip(1), tests @ changed.astype(np.float32)
    precision, recall = hits / support, hits / max(1, changed.sum())
    on_colour = tests @ coloured.astype(np.float32) / support
    return [precision, recall, precision == 1, recall == 1, hits == 0, on_colour]


def _occurrence(data: Dataset, tests: Mask, is_flipped: Mask) -> list[Matrix]:
    """How evenly a test occurs in the inputs of the demonstrations and of the first test."""
    inputs = data.cells_of(range(min(len(data.examples), data.demonstrations + 1)))
    shares = np.array([tests[:, cells[0] : cells[-1] + 1].mean(axis=1) for cells in inputs])
    shares = np.where(is_flipped, 1 - shares, shares)
    varies = (shares > 0) & (shares < 1)
    return [varies.mean(axis=0), varies[-1], shares.std(axis=0) / (shares.mean(axis=0) + 1e-6)]


@cache
def _readings() -> Mask:
    return np.array([[name.startswith(how) for how in _READINGS] for name in channel_table().channels])
