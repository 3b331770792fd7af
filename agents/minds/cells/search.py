"""The order in which the cell rules are tried."""

from collections.abc import Iterator
from itertools import product

from agents.minds.base.mind import Mind
from agents.minds.cells.further_facts import further_facts
from agents.minds.cells.growth import growth
from agents.minds.cells.vocabulary import vocabulary
from agents.minds.processes.pouring import grains, liquids
from agents.minds.processes.routing import shortest_paths
from agents.minds.processes.sliding import sliders
from agents.minds.processes.sweeping import sweeps
from agents.minds.processes.walking import walkers
from agents.minds.rules.cell_rules import BeamSettings, RuleLearner
from agents.minds.rules.cell_table import CellTable
from agents.minds.rules.revising import revised
from agents.minds.search.agenda import Searches
from agents.minds.search.evidence import EvidenceWeights
from agents.minds.search.problem import Finding, Problem
from agents.minds.synthesis.candidate_pool import CandidatePool
from agents.minds.synthesis.canvases import canvases
from agents.minds.synthesis.enumeration import enumerate_programs
from dsl.language.expression import INPUT

# The numbers below were set by hand, and no measurement of any one of them is on record.

# The symmetric learner's bitsets are eight times as long; this bounds their memory.
_MAX_SYMMETRIC_CELLS = 4_600
# The enumeration's share of the work that is left, and the most that it gets. The rest is for learning rules.
_CANVAS_SHARE = 0.25
_LAYER_WORK = 150_000
# How many of the nearest canvases rules are learned on. Each leaves less work for the next.
_CANVASES = 4
# Facts cheaper than this are never barred from a retry, since most lists need them.
_BASIC_COST = 1.6
# Facts cheaper than this are learned from together with the further ones.
_CHEAP_COST = 2.6
# For revising one list. Most revisions end sooner, and the rest have little chance.
_REVISING_WORK = 10_000
# More give the vote more rival lists, at the cost of a learner each.
_RETRIES = 2
# Tried last, being wide: one favours short rules, and the other rules that cover much.
_BEAMS = (BeamSettings(penalty=2.0, width=12), BeamSettings(penalty=0.5, width=12))


def search(problem: Problem) -> Iterator[Finding]:
    if problem.keeps_size:
        yield from _learn(problem)
        return
    pool = CandidatePool(problem)
    with problem.using(_CANVAS_SHARE, at_most=_LAYER_WORK):
        for expression in canvases(problem):
            yield from pool.offer(expression)
        yield from enumerate_programs(pool)
    for canvas in pool.nearest(_CANVASES):
        with problem.using(0.6):
            grids = problem.batch.values(canvas.expression) or ()
            yield from (finding.after(canvas.expression) for finding in _learn(problem.starting_from(grids)))


def plain_rules(problem: Problem) -> Iterator[Finding]:
    """One short list, for other minds to finish their near misses with."""
    if problem.keeps_size:
        yield from RuleLearner(CellTable(problem), vocabulary(problem)).learn(INPUT, BeamSettings(max_cost=40))


def _learn(problem: Problem) -> Iterator[Finding]:
    table, facts = CellTable(problem), vocabulary(problem)
    learners = [learner := RuleLearner(table, facts)]
    for default in (INPUT, 0):
        yield from learner.learn(default, BeamSettings())
    yield from revised(learner, INPUT, 2 * _REVISING_WORK)
    further = RuleLearner(table, [*(known for known in facts if known.cost < _CHEAP_COST), *further_facts(problem)])
    yield from further.learn(INPUT, BeamSettings(max_cost=40))
    if table.cells <= _MAX_SYMMETRIC_CELLS:
        learners.append(RuleLearner(table, facts, symmetric=True))
        yield from learners[-1].learn(INPUT, BeamSettings())
    yield from revised(further, INPUT, _REVISING_WORK)
    yield from revised(learner, 0, _REVISING_WORK)
    # Many facts agree on the demonstrations and differ on a test. Barring those just used gives the others a turn.
    for _ in range(_RETRIES):
        facts = [known for known in facts if known.cost < _BASIC_COST or known.expression not in learner.used]
        learner = RuleLearner(table, facts)
        yield from learner.learn(INPUT, BeamSettings(max_cost=40))
    for symmetric in (False, True):
        yield from growth(problem, symmetric)
    yield from learners[-1].learn(0, BeamSettings())
    for beam, learner in product(_BEAMS, learners):
        yield from learner.learn(INPUT, beam)
    pool = CandidatePool(problem)
    with problem.using(_CANVAS_SHARE, at_most=_LAYER_WORK):
        yield from enumerate_programs(pool)
    yield from pool.combine([BeamSettings()], vocabulary(problem))


_DIRECT = (walkers, sliders, grains, liquids, shortest_paths, sweeps)
# Rounded from a fit to this mind's findings on `dev-study`. A raised mind has its own.
_TRUST = EvidenceWeights(
    base=7.1,
    log_cost=-3.2,
    cost=-0.2,
    surprises=-1.3,
    strangeness=-2.2,
    misfit=-3.4,
    log_wrong_cells=-1.0,
    log_changes=0.7,
    log_demonstrations=0.6,
    log_work=-0.4,
    holdout_correct=1.7,
)
# The tolerance is in nats. A lower one leaves more facts out of a first search, which is then quicker and blinder.
MIND = Mind(Searches(search, 300_000, finishers=(search,), direct=_DIRECT), _TRUST, tolerance=6.0)
