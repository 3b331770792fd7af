"""The shared perception's facts as the core takes them: channels of small codes, and colours to point at."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from agents.core.pointer_head import Codes
from agents.learning.mlp import Matrix
from agents.minds.cells.vocabulary import every_fact, vocabulary
from agents.minds.rules.predicates import Fact, Kind
from agents.minds.search.problem import Problem
from dsl.grid import COLOURS, Grid
from dsl.language.evaluation import Meter
from dsl.language.values import CLEAR, Mask
from dsl.ops.objects import legend

# The numbers below were set by hand, and no measurement of any one of them is on record.

# The values of a channel. Larger numbers share the last, and selection takes time for each.
CODES = 16
# How many other grids of the canvas's shape the network sees. The weights' shapes depend on it.
MAX_LAYERS = 6
# The estimated work of reading a fact into channels.
_WORK_PER_FACT = 3
_CELLS_PER_WORK = 200
# Stored weights know their channels by name, so the core keeps this where the searches have a more general one.
_LEGEND = legend

# The channels that each kind of fact has, and what they add to its cost.
_READINGS = {
    Kind.COLOUR: {"likeness": 0.4, "colour": 1.2},
    Kind.NUMBER: {"number": 1.0},
    Kind.CODE: {"code": 3.0},
    Kind.PALETTE: {"likeness": 0.6, **{f"has {colour}": 1.2 for colour in range(COLOURS)}},
}


@dataclass(frozen=True)
class ChannelTable:
    """The names and hand-set prices of all channels, and of all sources. The layers come first in both."""

    channels: dict[str, float]
    sources: dict[str, float]
    first_channel: dict[Fact, int]
    source_of: dict[Fact, int]

    @property
    def channel_prices(self) -> Matrix:
        return np.array(list(self.channels.values()), np.float32)


@cache
def channel_table() -> ChannelTable:
    layers = {f"layer {number}": 1.0 for number in range(1, MAX_LAYERS + 1)}
    channels = {f"{how}: {name}": 1 + more for name in layers for how, more in _READINGS[Kind.COLOUR].items()}
    found = ChannelTable(channels, layers, {}, {})
    for fact in every_fact(_LEGEND):
        name, readings = repr(fact.expression), _READINGS[fact.kind]
        if f"{next(iter(readings))}: {name}" not in channels:
            found.first_channel[fact] = len(channels)
            channels |= {f"{how}: {name}": fact.cost + more for how, more in readings.items()}
            if fact.kind is Kind.COLOUR:
                found.source_of[fact] = len(found.sources)
                found.sources[name] = fact.cost
    return found


def read_channels(
    grids: Sequence[Grid], layers: Sequence[Sequence[Grid]], meter: Meter, skipped: Mask | None
) -> tuple[Codes, Codes]:
    """A row for each channel, and one for each source, over all the grids' cells.

    A fact is blank if it fails, or if its channels are `skipped`.
    """
    known, own = channel_table(), np.concatenate(grids, axis=None)
    codes = np.zeros((len(known.channels), len(own)), np.uint8)
    sources = np.full((len(known.sources), len(own)), CLEAR, np.uint8)
    problem = Problem(grids, (), meter)
    found = {
        fact: problem.batch.values(fact.expression)
        for fact in vocabulary(problem, _LEGEND)
        if fact in known.first_channel and (skipped is None or not skipped[known.first_channel[fact]])
    }
    meter.spend(len(found) * (_WORK_PER_FACT + len(own) / _CELLS_PER_WORK))
    for kind in _READINGS:
        facts = [fact for fact, values in found.items() if values and fact.kind is kind]
        rows, firsts = [found[fact] or () for fact in facts], [known.first_channel[fact] for fact in facts]
        if kind is Kind.COLOUR:
            rows, firsts = [*map(tuple, layers), *rows], [*range(0, 2 * len(layers), 2), *firsts]
        if rows:
            values = np.concatenate([grid for row in rows for grid in row], axis=None).reshape(len(rows), -1)
            readings = _read(kind, values, own)
            for offset, how in enumerate(_READINGS[kind]):
                codes[np.add(firsts, offset)] = readings[how]
            if kind is Kind.COLOUR:
                sources[[*range(len(layers)), *map(known.source_of.__getitem__, facts)]] = values
    return codes, sources


def _read(kind: Kind, values: NDArray[Any], own: Grid) -> dict[str, NDArray[Any]]:
    """The codes of each of the kind's `_READINGS`. Codes that mean much the same are next to each other."""
    if kind is Kind.COLOUR:
        is_there, is_coloured = (values != CLEAR).view(np.uint8), (values != CLEAR) & (values != 0)
        likeness = is_there + is_coloured + (is_coloured & (values != own))
        return {"likeness": likeness, "colour": (values + 1) * is_there}
    if kind is Kind.NUMBER:
        return {"number": (values + 1).clip(0, CODES - 1)}
    if kind is Kind.CODE:
        for row in values:
            _, which, counts = np.unique(row, return_inverse=True, return_counts=True)
            row[:] = np.argsort(np.argsort(-counts, kind="stable"))[which]
        return {"code": values.clip(0, CODES - 1)}
    values = values.clip(0, None)
    has = {f"has {colour}": values >> colour & 1 for colour in range(COLOURS)}
    return {"likeness": (values > 1) + 2 * (values >> own & 1), **has}
