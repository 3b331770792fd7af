"""A decision list as it is being learned: layers from the top down, over a default."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from agents.minds.rules.cell_table import CellTable
from agents.minds.search.problem import Finding
from dsl.language.expression import Argument, Expression, call
from dsl.ops.logic import filled, stack

# The numbers below were set by hand, and no measurement of any one of them is on record.

# For a rule that only one demonstration shows. More resists coincidences, and true exceptions too.
LONE_RULE_COST = 6.0
# For leaving all the cells unexplained. More keeps longer beginnings of a list as near misses.
_UNEXPLAINED_COST = 45.0


@dataclass(frozen=True)
class Rule:
    """`fixed` is not 0 for each of the table's cells that this rule puts right."""

    layer: Expression
    cost: float
    fixed: NDArray[np.generic]


class RuleList:
    """The default is a grid, or one colour."""

    def __init__(self, table: CellTable, default: Argument) -> None:
        self._bottom = default if isinstance(default, Expression) else call(filled, table.canvas, default)
        self._starts = np.cumsum([0, *table.sizes[:-1]])
        self._layers: list[Expression] = []
        self._prefix_costs: list[tuple[float, float]] = []
        self._to_fix = self.left = int(np.count_nonzero(table.unlike(default)))
        self.cost = self._bottom.cost

    def is_hopeless(self, rule: Rule, limit: float) -> bool:
        """Whether more rules like this one would pass the limit before all was explained."""
        return bool(rule.cost * self.left > limit * np.count_nonzero(rule.fixed))

    def add(self, rule: Rule) -> None:
        """A rule that only one demonstration shows is probably a coincidence, and costs more."""
        demonstrations = np.count_nonzero(np.maximum.reduceat(rule.fixed, self._starts))
        self.cost += rule.cost + LONE_RULE_COST * bool(demonstrations == 1)
        self.left -= int(np.count_nonzero(rule.fixed))
        self._layers.append(rule.layer)
        self._prefix_costs.append((self.cost, self.cost + _UNEXPLAINED_COST * self.left / self._to_fix))

    def findings(self) -> Iterator[Finding]:
        """The whole list; and its beginning, if the later rules cost more than they explain."""
        worth = [total for _, total in self._prefix_costs]
        for count in dict.fromkeys((len(worth), 1 + worth.index(min(worth)))) if worth else ():
            yield Finding(call(stack, *self._layers[:count], self._bottom), self._prefix_costs[count - 1][0])
