"""`python -m society.bench.trust MIND` fits that mind's `_TRUST` to its own findings on `dev-study`."""

import sys
from collections.abc import Iterable
from itertools import product

import numpy as np

from agents.minds.evidence import Evidence, Features
from agents.minds.mind import Mind
from agents.raising import solver_for
from agents.upbringing import load_upbringing
from dsl.grid import Grid, fingerprint, same
from dsl.language.evaluation import Meter
from dsl.named_sets import learnable_tasks
from society.plan import WORK_PER_SECOND
from society.roster import load_roster

# The fit is drawn towards these, and only weakly for the base.
_PRIOR = np.array(Features(6, -2.5, 0, -1.2, -0.5, -2, -0.5, 0, 0, 0, 0.5))
_PULL = np.array([0.04, *[1.0] * (len(_PRIOR) - 1)])
_BUDGET_SECONDS = (0.5, 8.0)
_STEPS = 1500
_RATE = 0.03


def fit_trust(lots: Iterable[tuple[list[Evidence], Grid]]) -> Features:
    """The weights under which `vote` gives the answers, or no candidate where all are wrong, most chance."""
    rows, backed, grids = [], [], dict[tuple[int, bytes, bool], int]()
    for lot, (gathered, answer) in enumerate(lots):
        for evidence in gathered:
            rows.append(evidence.features())
            backed.append(
                grids.setdefault((lot, fingerprint(evidence.grid), same(evidence.grid, answer)), len(grids))
            )
    features, lot_of, is_right = (
        np.array(rows),
        np.array([key[0] for key in grids]),
        np.array([key[2] for key in grids]),
    )
    weights, mean, square = _PRIOR.copy(), 0 * _PRIOR, 0 * _PRIOR
    for rate in np.linspace(_RATE, 0, _STEPS):
        odds = np.exp(features @ weights)
        order = np.lexsort((-odds, backed))
        grid_of = np.take(backed, order)
        counted = odds[order] / 2.0 ** (np.arange(len(order)) - np.searchsorted(grid_of, grid_of))
        totals = np.bincount(grid_of, counted)
        wholes = 1 + np.bincount(lot_of, totals)
        pulls = counted / wholes[lot_of[grid_of]] - is_right[grid_of] * counted / totals[grid_of]
        slope = pulls @ features[order] + _PULL * (weights - _PRIOR)
        mean, square = 0.9 * mean + 0.1 * slope, 0.99 * square + 0.01 * slope**2
        weights -= rate * mean / (np.sqrt(square) + 1e-8)
    return Features(*weights.round(2).tolist())


def main(name: str) -> None:
    mind, roster = solver_for(load_upbringing(name)), load_roster("arc")
    assert isinstance(mind, Mind)
    [share_bps] = (roster.budget_bps(agent) for agent in roster.agents if agent.name == name)
    works = [seconds * WORK_PER_SECOND * share_bps / 10_000 for seconds in _BUDGET_SECONDS]
    found = (
        zip(mind.gather(task.puzzle, Meter(work)), task.answers, strict=True)
        for task, work in product(learnable_tasks(), works)
    )
    print(fit_trust((gathered, answer) for lots in found for gathered, answer in lots if answer is not None))


if __name__ == "__main__":
    main(sys.argv[1])
