"""The order in which a search takes its candidates, and which it leaves out."""

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from agents.minds.guidance.networks import GuidanceNetworks
from dsl.language.evaluation import Meter
from dsl.language.expression import INPUT, Expression
from dsl.skills.skill import Skill

# The numbers below were set by hand, and no measurement of any one of them is on record.

# The estimated work of scoring one candidate.
_WORK = 1.5
# How much of a candidate's surprise is that of its least likely token. The rest is the mean of all.
_RAREST_SHARE = 0.7
# Nats for each unit of cost. More puts short candidates before likely ones.
_LENGTH_WEIGHT = 0.2
# Of the logarithm of a noisy cost. Only this value was tried.
_NOISE_SIGMA = 0.5


@dataclass(frozen=True)
class Guide:
    """What steers one search. Candidates more surprising than `tolerance` are left out. `noise` is a seed, or 0.

    With a `vocabulary`, an enumeration keeps to those families of operations.
    """

    networks: GuidanceNetworks | None = None
    tolerance: float = math.inf
    skills: tuple[Skill, ...] = ()
    curiosity: float = 0.0
    noise: int = 0
    vocabulary: tuple[str, ...] = ()

    def noisy(self, costs: NDArray[np.float64], groups: NDArray[np.int32]) -> NDArray[np.float64]:
        """Each cost times its group's random factor, so that a greedy search takes another path."""
        if not self.noise:
            return costs
        factors = np.random.default_rng(self.noise).lognormal(0, _NOISE_SIGMA, groups.max(initial=0) + 1)
        return np.asarray(costs * factors.round(3)[groups])


class Prior:
    """The hand-set one: every candidate, in the order in which it is listed."""

    is_learned = False

    def surprise(self, expression: Expression, given: Expression = INPUT) -> float:
        return 0.0

    def admits(self, expression: Expression, given: Expression = INPUT) -> bool:
        return True

    def ranked(self, candidates: Iterable[Expression], given: Expression = INPUT) -> Iterable[Expression]:
        return candidates


@dataclass(frozen=True)
class LearnedPrior(Prior):
    """For one problem. `given` is a part of the candidates that has already been chosen."""

    networks: GuidanceNetworks
    surprises: list[float]
    tolerance: float
    meter: Meter
    is_learned = True

    def surprise(self, expression: Expression, given: Expression = INPUT) -> float:
        """A candidate is no likelier than its least likely token, and its tokens are far from independent."""
        self.meter.count.work += _WORK
        each = [self.surprises[place] for place in self.networks.places(expression, given)]
        return _RAREST_SHARE * max(each) + (1 - _RAREST_SHARE) * sum(each) / len(each) if each else 0.0

    def admits(self, expression: Expression, given: Expression = INPUT) -> bool:
        return self.tolerance == math.inf or self.surprise(expression, given) <= self.tolerance

    def ranked(self, candidates: Iterable[Expression], given: Expression = INPUT) -> Iterable[Expression]:
        """Versions of one operation share its chance, so that they do not crowd out all others."""
        surprises = {candidate: self.surprise(candidate, given) for candidate in candidates}
        ranks = {
            candidate: surprise + _LENGTH_WEIGHT * candidate.cost
            for candidate, surprise in surprises.items()
            if surprise <= self.tolerance
        }
        versions = Counter[str]()
        for candidate in sorted(ranks, key=ranks.__getitem__):
            versions[candidate.operation.name] += 1
            ranks[candidate] += math.log(versions[candidate.operation.name])
        return sorted(ranks, key=ranks.__getitem__)
