"""The reader: a small network that reads the demonstrations once, and says where colours are likely to come from.

It gives a logit for each colour and source that the head can point at, from how often that one is right. A fit
starts from these logits, and so spends fewer steps on finding the source. `raising/sources.py` trains it.
"""

from collections.abc import Sequence

import numpy as np

from agents.core.augmented import Dataset, Indexes
from agents.core.channels import channel_table
from agents.core.inputs import CONSTANTS, FIXED_OUTPUTS
from agents.core.pointer_head import Codes
from agents.learning.mlp import Matrix
from dsl.grid import COLOURS
from dsl.language.values import CLEAR

STATISTICS = 14


def head_columns(data: Dataset) -> Indexes:
    """Of an adapted model's head, for each column of `offered`."""
    return np.r_[CONSTANTS, FIXED_OUTPUTS : FIXED_OUTPUTS + data.sources.shape[1]]


def offered(data: Dataset, cells: Indexes) -> Codes:
    """What each cell can point at: every colour, then the dataset's sources, of which the cell itself is first."""
    return np.hstack(
        [np.broadcast_to(np.arange(COLOURS, dtype=np.uint8), (len(cells), COLOURS)), data.sources[cells]]
    )


def statistics(data: Dataset, examples: Sequence[int]) -> Matrix:
    """A row for each column of `offered`."""
    cells = np.concatenate(each := data.cells_of(examples))
    starts = np.cumsum([0, *map(len, each[:-1])])
    colours, own, wanted = offered(data, cells), data.own[cells, None], data.wanted[cells, None]
    right, changed, is_there = colours == wanted, own != wanted, colours != CLEAR
    hits = np.add.reduceat(right & changed, starts, dtype=np.int32)
    recalls = (hits + 1e-3) / (np.add.reduceat(changed, starts, dtype=np.int32) + 1e-3)
    hits, places = hits.sum(axis=0), np.arange(colours.shape[1])
    recall = hits / max(1, changed.sum())
    prices = np.array(list(channel_table().sources.values()))[data.source_numbers]
    columns = [
        recall,
        recall == 1,
        recall / (recall.max() + 1e-6),
        np.log(recall + 0.01) / 2,
        recalls.min(axis=0),
        recalls.max(axis=0),
        hits / (is_there & (colours != own)).sum(axis=0).clip(1),
        hits / (is_there & changed).sum(axis=0).clip(1),
        right.sum(axis=0) / is_there.sum(axis=0).clip(1),
        is_there.mean(axis=0),
        np.pad(prices, (COLOURS, 0)) / 4,
        places < COLOURS,
        places == COLOURS,
        np.full(len(places), np.log1p(changed.sum()) / 4),
    ]
    return np.column_stack(columns).astype(np.float32)
