"""Enumerate, then combine what was found; and again with the rest of the work."""

from collections.abc import Iterator

from agents.minds.base.mind import Mind
from agents.minds.cells.search import plain_rules
from agents.minds.masks.search import mask_chains
from agents.minds.objects.computed import computed_rules
from agents.minds.objects.search import search as objects_search
from agents.minds.patterns.search import search as patterns_search
from agents.minds.rules.cell_rules import BeamSettings
from agents.minds.search.agenda import Searches
from agents.minds.search.evidence import EvidenceWeights
from agents.minds.search.problem import Finding, Problem
from agents.minds.synthesis.candidate_pool import CandidatePool
from agents.minds.synthesis.enumeration import enumerate_programs

# The numbers below were set by hand, and no measurement of any one of them is on record.

# Small, since there is a test for each of thousands of layers.
_BEAMS = (BeamSettings(width=3, depth=2, max_cost=70), BeamSettings(penalty=2.0, width=3, depth=2, max_cost=70))
# The rest is for combining what was enumerated.
_ENUMERATION_SHARE = 0.7
# For the shortest programs, before the mask chains can use up a small budget.
_SHORTEST_WORK = 10_000


def _shortest(problem: Problem) -> Iterator[Finding]:
    with problem.using(1.0, at_most=_SHORTEST_WORK):
        yield from enumerate_programs(CandidatePool(problem))


def search(problem: Problem) -> Iterator[Finding]:
    pool = CandidatePool(problem)
    with problem.using(_ENUMERATION_SHARE):
        yield from enumerate_programs(pool)
    yield from pool.near_misses()
    yield from pool.combine(_BEAMS)


# Rounded from a fit to this mind's findings on `dev-study`. A raised mind has its own.
_TRUST = EvidenceWeights(
    base=6.7,
    log_cost=-2.6,
    cost=0.4,
    surprises=-1.3,
    strangeness=-2.7,
    misfit=-3.3,
    log_wrong_cells=-0.9,
    log_changes=0.4,
    log_demonstrations=0.2,
    log_work=0.0,
    holdout_correct=1.2,
)
_BORROWED = (computed_rules, objects_search, patterns_search)
MIND = Mind(
    Searches(search, 60_000, (search, plain_rules), direct=(_shortest, mask_chains), borrowed=_BORROWED), _TRUST
)
