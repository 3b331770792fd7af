"""A stage's examples laid out cell by cell, upright or in all eight turns."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import cast

import numpy as np
from numpy.typing import NDArray

from agents.core.canvases import Stage
from agents.core.channels import MAX_LAYERS, catalogue, sense
from agents.core.mixing import NEIGHBOURS, Links, links_of
from agents.core.pointer_head import Codes
from agents.learning.mlp import Matrix
from dsl.grid import COLOURS, Grid
from dsl.language.evaluation import Meter
from dsl.language.values import Numbers
from dsl.ops.geometry import turn_grid

Indexes = NDArray[np.intp]

# A constant, the cell's colour, its neighbours that are alike and that are coloured, its edges, and the layers.
PLAIN_INPUTS = 2 + COLOURS + 2 * NEIGHBOURS + 4 + MAX_LAYERS
_SOURCES = 48
_WORK_PER_CELL = 4
_WORK_PER_SHEET = 150


@dataclass(frozen=True)
class Sheet:
    """One example in one turn. `places` says where each of its cells is in the upright grid."""

    cells: Indexes
    places: Indexes


@dataclass(frozen=True, eq=False)
class Sheets:
    """Every array runs over the cells of all sheets. `examples` has each example's sheets, the tests' last.

    `channels` and `source_numbers` say which of the catalogue's are here: those that differ, and may be of use.
    """

    stage: Stage
    examples: list[list[Sheet]]
    own: Numbers
    wanted: Numbers
    links: Links
    plain: Matrix
    codes: Codes
    channels: Indexes
    sources: Codes
    source_numbers: Indexes

    @property
    def demonstrations(self) -> int:
        return len(self.stage.outputs)


def lay_out(stage: Stage, turns: Sequence[int], prices: Matrix, meter: Meter) -> Sheets:
    """Of channels that are the same, the one with the lowest price stays."""
    examples: list[list[Sheet]] = [[] for _ in stage.canvases]
    # A test's wanted colours are never read.
    targets = [*stage.outputs, *stage.canvases[len(stage.outputs) :]]
    grids, outputs, sensed, count = [], [], [], 0
    for turn in turns:
        turned = [np.ascontiguousarray(turn_grid(grid, turn)) for grid in stage.canvases]
        meter.spend(sum(_WORK_PER_SHEET + _WORK_PER_CELL * grid.size for grid in turned))
        sensed.append(
            sense(turned, [[turn_grid(grid, turn) for grid in each] for each in stage.layer_grids], meter)
        )
        grids += turned
        outputs += [turn_grid(target, turn) for target in targets]
        for sheets, grid in zip(examples, stage.canvases, strict=True):
            places = turn_grid(cast(Grid, np.arange(grid.size).reshape(grid.shape)), turn).ravel()
            sheets.append(Sheet(np.arange(count, count := count + grid.size), places.astype(np.intp)))
    own, wanted = (np.concatenate(each, axis=None).astype(np.int32) for each in (grids, outputs))
    codes, sources = (np.concatenate(each, axis=1) for each in zip(*sensed, strict=True))
    links = np.concatenate(list(map(links_of, grids)))
    channels, useful = _distinct(codes, np.argsort(prices, kind="stable")), _useful(sources, own, wanted)
    plain, shown = _plain(own, links, sources[:MAX_LAYERS]), np.ascontiguousarray(sources[useful].T)
    return Sheets(stage, examples, own, wanted, links, plain, codes[channels], channels, shown, useful)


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
    prices, changed = np.array(list(catalogue().sources.values())), own != wanted
    others = _distinct(sources, np.argsort(prices, kind="stable"))
    right = (sources[others][:, changed] == wanted[changed]).sum(axis=1)
    best = np.argsort(-right / (4 + prices[others]), kind="stable")[:_SOURCES]
    return np.array([MAX_LAYERS, *others[best[right[best] > 0]]], np.intp)
