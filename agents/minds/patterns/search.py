"""Whole-grid candidates, each kind tried only where the shapes allow it."""

from collections.abc import Iterator

from agents.minds.base.mind import Mind
from agents.minds.cells.search import plain_rules
from agents.minds.keys.contexts import by_context
from agents.minds.keys.reading import keyed
from agents.minds.objects.search import search as objects_search
from agents.minds.parts.counterparts import from_counterparts
from agents.minds.parts.fittings import rearrangements
from agents.minds.parts.pavings import pavings, sortings
from agents.minds.parts.search import built_after_a_step, built_from_parts, built_from_regions
from agents.minds.parts.workspaces import in_a_workspace
from agents.minds.patterns.assembling import assemblies, panel_grids
from agents.minds.patterns.lookup import lookups
from agents.minds.patterns.mending import continuations, cycles, extracts, images, reorderings, repairs
from agents.minds.rules.cell_rules import BeamSettings
from agents.minds.rules.object_facts import fact
from agents.minds.rules.predicates import Kind
from agents.minds.search.agenda import Searches
from agents.minds.search.evidence import EvidenceWeights
from agents.minds.search.problem import Finding, Problem
from agents.minds.synthesis.candidate_pool import CandidatePool
from agents.minds.synthesis.canvases import enlargements, parts, surroundings, tilings
from dsl.language.expression import INPUT

# The numbers below were set by hand, and no measurement of any one of them is on record.

# The usual beam, and one that favours short rules. Both give up early, since the candidates should do most of the
# job.
_BEAMS = (BeamSettings(max_cost=60), BeamSettings(penalty=2.0, max_cost=60))


def search(problem: Problem) -> Iterator[Finding]:
    pool = CandidatePool(problem)
    yield from pool.offer(INPUT)
    kinds = (
        parts,
        tilings,
        surroundings,
        panel_grids,
        repairs,
        extracts,
        continuations,
        cycles,
        images,
        reorderings,
        assemblies,
    )
    yield from pool.offer_all(problem.prior.ranked(candidate for kind in kinds for candidate in kind(problem)))
    yield from lookups(problem)
    yield from pool.near_misses()
    references = [*list(parts(problem))[:9], *enlargements(problem)]
    yield from pool.combine(_BEAMS, [fact(grid, Kind.COLOUR, reference=True) for grid in references])


def keyed_workspace(problem: Problem) -> Iterator[Finding]:
    return in_a_workspace(problem, rearrangements, from_counterparts, keyed, plain_rules)


_DIRECT = (
    built_from_parts,
    from_counterparts,
    rearrangements,
    by_context,
    pavings,
    sortings,
)
_LATE = (keyed, built_from_regions, keyed_workspace, built_after_a_step)
# Rounded from a fit to this mind's findings on `dev-study`. A raised mind has its own.
_TRUST = EvidenceWeights(
    base=4.9,
    log_cost=-2.6,
    cost=-0.2,
    surprises=-1.4,
    strangeness=-1.8,
    misfit=-2.9,
    log_wrong_cells=-1.1,
    log_changes=0.7,
    log_demonstrations=0.5,
    log_work=0.4,
    holdout_correct=0.3,
)
MIND = Mind(Searches(search, 200_000, (plain_rules,), _DIRECT, _LATE, borrowed=(objects_search,)), _TRUST)
