"""A canvas's examples laid out cell by cell, upright or in all eight turns."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import cast

import numpy as np
from numpy.typing import NDArray

from agents.core.canvases import Canvas
from agents.core.channels import MAX_LAYERS, channel_table, read_channels
from agents.core.mixing import NEIGHBOURS, Links, links_of
from agents.core.pointer_head import Codes
from agents.learning.mlp import Matrix
from dsl.grid import COLOURS, Grid
from dsl.language.evaluation import Meter
from dsl.language.values import Mask, Numbers
from dsl.ops.geometry import turn_grid

Indexes = NDArray[np.intp]

# A constant, the cell's colour, its neighbours that are alike and that are coloured, its edges, and the layers.
PLAIN_INPUTS = 2 + COLOURS + 2 * NEIGHBOURS + 4 + MAX_LAYERS
# The numbers below were set by hand, and no measurement of any one of them is on record.

# How many sources the head may point at. More reach rarer rules, and slow every step.
_SOURCES = 48
# The estimated work of laying out one cell, and one example in one turn.
_WORK_PER_CELL = 4
_WORK_PER_VARIANT = 150


@dataclass(frozen=True)
class AugmentedExample:
    """One example in one turn. `places` says where each of its cells is in the upright grid."""

    cells: Indexes
    places: Indexes


@dataclass(frozen=True, eq=False)
class Dataset:
    """All examples in all turns, cell by cell. `examples` has each one's turns, the tests' last.

    `channels` and `source_numbers` say which of the channel table's are here: those that differ, and may be of use.
    """

    demonstrations: int
    examples: list[list[AugmentedExample]]
    own: Numbers
    wanted: Numbers
    links: Links
    plain: Matrix
    codes: Codes
    channels: Indexes
    sources: Codes
    source_numbers: Indexes

    @property
    def is_turned(self) -> bool:
        return len(self.examples[0]) > 1

    def cells_of(self, examples: Sequence[int]) -> list[Indexes]:
        """Upright."""
        return [self.examples[example][0].cells for example in examples]


def lay_out(
    canvas: Canvas, turns: Sequence[int], prices: Matrix, meter: Meter, skipped: Mask | None = None, unseen: int = 0
) -> Dataset:
    """Of channels that are the same, the one with the lowest price stays.

    The last `unseen` demonstrations become tests whose wanted colours are known, as a raising needs them.
    """
    examples: list[list[AugmentedExample]] = [[] for _ in canvas.grids]
    # A fit never reads a test's wanted colours.
    targets = [*canvas.outputs, *canvas.grids[len(canvas.outputs) :]]
    grids, outputs, readings, count = [], [], [], 0
    for turn in turns:
        turned = [np.ascontiguousarray(turn_grid(grid, turn)) for grid in canvas.grids]
        meter.spend(sum(_WORK_PER_VARIANT + _WORK_PER_CELL * grid.size for grid in turned))
        layers = [[turn_grid(grid, turn) for grid in each] for each in canvas.layer_grids]
        readings.append(read_channels(turned, layers, meter, skipped))
        grids += turned
        outputs += [turn_grid(target, turn) for target in targets]
        for variants, grid in zip(examples, canvas.grids, strict=True):
            places = turn_grid(cast(Grid, np.arange(grid.size).reshape(grid.shape)), turn).ravel()
            variants.append(AugmentedExample(np.arange(count, count := count + grid.size), places.astype(np.intp)))
    own, wanted = (np.concatenate(each, axis=None).astype(np.int32) for each in (grids, outputs))
    codes, sources = (np.concatenate(each, axis=1) for each in zip(*readings, strict=True))
    links = np.concatenate(list(map(links_of, grids)))
    demonstrations, known = len(canvas.outputs) - unseen, wanted.copy()
    for variant in chain.from_iterable(examples[demonstrations:]):
        known[variant.cells] = own[variant.cells]
    channels, useful = _distinct(codes, np.argsort(prices, kind="stable")), _useful(sources, own, known)
    plain, shown = _plain(own, links, sources[:MAX_LAYERS]), np.ascontiguousarray(sources[useful].T)
    return Dataset(demonstrations, examples, own, wanted, links, plain, codes[channels], channels, shown, useful)


def _plain(own: Numbers, links: Links, layers: Codes) -> Matrix:
    is_there, cells = links[:, :NEIGHBOURS] != 0, own[:, None]
    around = own[np.arange(len(own))[:, None] + links[:, :NEIGHBOURS]]
    columns = (cells >= 0, cells > 0, cells == np.arange(COLOURS), is_there & (around == cells) & (cells > 0))
    others = (is_there & (around > 0), ~is_there[:, :4], (layers.T > 0) & (layers.T < COLOURS))
    return np.concatenate([*columns, *others], axis=1, dtype=np.float32)


def _distinct(rows: Codes, order: Indexes) -> Indexes:
    firsts: dict[int, int] = {}
    for index in order[rows.min(axis=1)[order] < rows.max(axis=1)[order]].tolist():
        firsts.setdefault(hash(rows[index].tobytes()), index)
    return np.array(list(firsts.values()), np.intp)


def _useful(sources: Codes, own: Numbers, wanted: Numbers) -> Indexes:
    """The cell itself, and the sources that get most of the changed cells right for their price."""
    prices, changed = np.array(list(channel_table().sources.values())), own != wanted
    others = _distinct(sources, np.argsort(prices, kind="stable"))
    right = (sources[others][:, changed] == wanted[changed]).sum(axis=1)
    best = np.argsort(-right / (4 + prices[others]), kind="stable")[:_SOURCES]
    return np.array([MAX_LAYERS, *others[best[right[best] > 0]]], np.intp)
