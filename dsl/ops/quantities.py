"""Numbers and steps for each object that are worked out from others."""

from __future__ import annotations

import numpy as np

from dsl.language.expression import Family
from dsl.language.values import CLEAR, Colours, Numbers, Partners, Steps
from dsl.perception.objects import Objects

operation = Family("quantities").operation

_COMPARISONS = {"greater": np.greater, "less": np.less, "equal": np.equal}


@operation(cost=0.5)
def plus(numbers: Numbers, others: Numbers) -> Numbers | None:
    """The sum of two numbers for each object."""
    return numbers + others if len(numbers) == len(others) else None


@operation(cost=0.0)
def all_count(found: Objects, number: int) -> Numbers:
    """The same number for every object."""
    return np.full(found.count, number, np.int32)


@operation(cost=1.0, effort=4, overhead=7)
def cells_coloured(found: Objects, colours: Colours) -> Numbers:
    """For each object, how many cells of the whole grid have the colour that is given for it."""
    return np.bincount(found.grid.ravel(), minlength=CLEAR + 1).astype(np.int32).take(colours)


@operation(cost=1.0, overhead=10)
def total_before(numbers: Numbers, order: Numbers) -> Numbers | None:
    """For each object, the sum of the numbers of those that are lower in the order."""
    return (order[:, np.newaxis] > order) @ numbers if len(numbers) == len(order) else None


@operation(cost=0.0)
def itself(found: Objects) -> Partners:
    """Each object as its own partner."""
    return np.arange(found.count, dtype=np.int32)


@operation(cost=0.0, overhead=7)
def their_step(partners: Partners, steps: Steps) -> Steps:
    """The step of each object's partner."""
    return np.concatenate([steps, np.zeros((1, 2), np.int32)]).take(partners, axis=0)


@operation(cost=0.3)
def quadrant(steps: Steps) -> Steps:
    """Each step's direction, which is diagonal unless the step is exactly straight."""
    return np.sign(steps)


@operation(cost=0.3, overhead=8)
def mainly(steps: Steps) -> Steps:
    """The straight direction that is nearest to each step; none for an exact diagonal."""
    lengths = np.abs(steps)
    return np.multiply(np.sign(steps), lengths > lengths[:, ::-1], dtype=np.int32)


@operation(cost=0.5, overhead=6)
def comparison(numbers: Numbers, others: Numbers) -> Numbers | None:
    """0 where the first number is less than the second, 1 where they are equal, and 2 where it is greater."""
    return np.add(numbers > others, numbers >= others, dtype=np.int32) if len(numbers) == len(others) else None


@operation(cost=0.5, overhead=7)
def claims(partners: Partners) -> Numbers:
    """For each object, how many have it as their partner."""
    return np.bincount(partners + 1, minlength=len(partners) + 1)[1:].astype(np.int32)
