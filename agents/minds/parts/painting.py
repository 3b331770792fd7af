"""A short list of rules that gives each item its wanted colour, from whole tables of tests and colours.

Two matrix products count, for every test and source of colour at once, how many of the remaining items a rule would
get right and how many wrong. The list is built greedily, from a few different first rules.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dsl.language.evaluation import Meter
from dsl.language.values import CLEAR, Choice, Mask

Costs = NDArray[np.float64]

# The numbers below were set by hand, and no measurement of any one of them is on record.

# Each first rule is a whole greedy search. More find shorter lists, in proportionally more time.
_FIRST_RULES = 3
# What a rule costs beyond its test and its source. More prefers fewer and broader rules.
_RULE_COST = 1.5


class RuleList(NamedTuple):
    """Each rule is a test and a source. Items that no rule colours take the `default` source."""

    rules: tuple[tuple[int, int], ...]
    default: int
    cost: float


class Painter:
    """`tests` and `sources` have a row each and a column for each item. A source leaves alone where it is clear."""

    def __init__(
        self, tests: Mask, test_costs: Costs, sources: np.ndarray, source_costs: Costs, meter: Meter
    ) -> None:
        self._tests, self._weights = tests, tests.astype(np.float32)
        self._sources, self._source_costs, self._meter = sources, source_costs, meter
        self._costs = test_costs[:, np.newaxis] + source_costs + _RULE_COST

    def lists(self, wanted: np.ndarray, most_rules: int) -> list[RuleList]:
        """Those that were found to be exact, the cheapest first."""
        right = self._sources == wanted
        wrong = ~right & (self._sources != CLEAR)
        found = self._continued(right, wrong, np.ones(len(wanted), np.bool_), most_rules, _FIRST_RULES)
        return sorted(set(found), key=lambda each: (each.cost, each))

    def _continued(self, right: Mask, wrong: Mask, left: Choice, most: int, width: int) -> Iterator[RuleList]:
        defaults = np.flatnonzero(right[:, left].all(axis=1))
        if len(defaults):
            default = int(defaults[self._source_costs[defaults].argmin()])
            yield RuleList((), default, float(self._source_costs[default]))
        elif most and self._costs.size:
            self._meter.spend(60 + self._costs.size * (0.012 + len(left) / 12_000) + right.size / 300)
            gains, errors = (self._weights @ (each & left).T.astype(np.float32) for each in (right, wrong))
            merits = np.where(errors, 0, gains / (self._costs + 4))
            for _ in range(width):
                test, source = divmod(int(merits.argmax()), merits.shape[1])
                if not merits[test, source]:
                    break
                rest = left & ~(self._tests[test] & right[source])
                for each in self._continued(right, wrong, rest, most - 1, 1):
                    cost = each.cost + float(self._costs[test, source])
                    yield RuleList(((test, source), *each.rules), each.default, cost)
                merits[:, source] = 0
