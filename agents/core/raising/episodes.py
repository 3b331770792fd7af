"""Episodes: a few demonstrations of one rule and some unseen pairs, laid out for a fit."""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from agents.core.augmented import Dataset, lay_out
from agents.core.canvases import Canvas, find_canvases
from agents.core.meta_weights import MetaWeights
from dsl.grid import fingerprint
from dsl.language.evaluation import Meter, OutOfWorkError
from dsl.language.values import TURNS
from dsl.named_sets import learnable_tasks
from dsl.pairs import Pair
from dsl.task import Puzzle, Task

# All the known pairs of one task, or of one list.
Rule = Sequence[Pair]

# The numbers below were set by hand, and no measurement of any one of them is on record.

# As most of ARC's tasks have.
SHOWN = 3
# The most unseen pairs, upright and in all turns. More give a steadier score, and take longer to lay out.
_UNSEEN = 4
_TURNED_UNSEEN = 2
# Past the first, unseen pairs are taken only within so many cells. Larger episodes than the second stay upright.
_UNSEEN_CELLS = 1200
_MAX_TURNED_CELLS = 2000
PREPARING_WORK = 1e6


def core_tasks() -> list[Task]:
    """A curriculum with no `tasks` takes the first of these. In order of id, the two public sets are mixed."""
    return sorted(learnable_tasks(), key=lambda task: task.id)


def distinct(pairs: Sequence[Pair]) -> list[Pair]:
    """A pair that is listed twice would give its own answer away."""
    return list({(fingerprint(a), fingerprint(b)): (a, b) for a, b in pairs}.values())


def drawn(rule: Rule, rng: Generator, unseen: int) -> tuple[list[Pair], list[Pair]]:
    """The demonstrations, and at most so many unseen pairs. The rule has two pairs or more."""
    pairs, shown = [rule[index] for index in rng.permutation(len(rule))], min(SHOWN, len(rule) - 1)
    cells = np.cumsum([after.size for _, after in pairs[shown : shown + unseen]])
    return pairs[:shown], pairs[shown : shown + max(1, int((cells <= _UNSEEN_CELLS).sum()))]


def likeliest_canvas(puzzle: Puzzle) -> Canvas | None:
    try:
        return next(find_canvases(puzzle, Meter(PREPARING_WORK)), None)
    except OutOfWorkError:
        return None


def episode(rule: Rule, rng: Generator, meta_weights: MetaWeights, turned: bool) -> Dataset | None:
    """None if the core has no canvas for it.

    The canvas is chosen with the unseen pairs in view, so that they have its shape too. That favours no fit over
    another, but an episode's score is not the solver's.
    """
    shown, others = drawn(rule, rng, _TURNED_UNSEEN if turned else _UNSEEN)
    if not (canvas := likeliest_canvas(Puzzle((*shown, *others), ()))):
        return None
    turned = turned and canvas.view.kind != "turn" and sum(grid.size for grid in canvas.grids) <= _MAX_TURNED_CELLS
    turns = TURNS if turned else TURNS[:1]
    return lay_out(canvas, turns, meta_weights.prices, Meter(), meta_weights.skipped(turns), len(others))


def unseen(data: Dataset) -> range:
    return range(data.demonstrations, len(data.examples))
