"""Outputs that walkers draw. Their paths are learned first, and the cell rules then colour them."""

from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np

from agents.minds.processes.dealing import dealt_layers
from agents.minds.processes.walk_tables import Walk, WalkLearner
from agents.minds.rules.cell_rules import BeamSettings, RuleLearner
from agents.minds.rules.cell_table import CellTable
from agents.minds.rules.object_facts import fact
from agents.minds.rules.predicates import Fact, Kind
from agents.minds.rules.revising import revised
from agents.minds.search.problem import Finding, Problem
from dsl.grid import same
from dsl.language.expression import INPUT, Expression, call
from dsl.language.values import CLEAR, Mask
from dsl.ops import colours, logic, neighbours, walks

# The numbers below were set by hand, and checked only by what they solve of `dev-study`.

# How many kinds of walker a program may have, and how many rivals for the first kind are coloured.
_MOST_WALKS, _RIVALS = 4, 2
# How many other walkers that do as well on the demonstrations are run on the tests.
_ALTERNATIVES = 5
# The share of the changed cells that a first kind must gain, and that all the trails must cover.
_LEAST_GAIN, _LEAST_COVER = 0.15, 0.35
# Unless it changes no more cells of a grid than this, a walker draws mostly on the background.
_FEW_CHANGES = 3
# What walking costs at all, and the most that colouring the trails may.
_WALKING_COST = 2.0
_BEAM = BeamSettings(max_cost=25)
# The work of looking for shorter rules than the first that colour them.
_REVISING_WORK = 3_000
# How many cells of the trails a list of colours is checked on.
_DEALT_CELLS = 64


def walkers(problem: Problem) -> Iterator[Finding]:
    if not problem.keeps_size:
        return
    wanted = _drawn_cells(problem)
    total = sum(map(np.count_nonzero, wanted))
    blank = sum(np.count_nonzero(cells & (grid == 0)) for cells, grid in zip(wanted, problem.inputs, strict=False))
    if not total or (2 * blank < total and total > _FEW_CHANGES * len(wanted)):
        return
    learner = WalkLearner(problem, wanted)
    rivals = learner.best()
    if not rivals or rivals[0].worth < 2 * _LEAST_GAIN * total:
        return
    chosen, left = [rivals[0]], wanted
    while True:
        covered = _covered(problem, learner.expression(chosen[-1]))
        left = [cells & ~trail for cells, trail in zip(left, covered, strict=False)]
        missing = sum(map(np.count_nonzero, left))
        if not missing or len(chosen) == _MOST_WALKS:
            break
        learner.cover(covered)
        further = learner.best()
        if not further or further[0].worth < max(1, 4 * _LEAST_GAIN * missing):
            break
        chosen.append(further[0])
    is_whole = len(chosen) == 1 and not missing
    if missing <= (1 - _LEAST_COVER) * total:
        for first in (walk for walk in rivals[:_RIVALS] if walk.gain >= rivals[0].gain):
            kinds = [first, *chosen[1:]]
            cost = _WALKING_COST + sum(walk.cost for walk in kinds)
            for finding in coloured_trails(problem, [learner.expression(walk) for walk in kinds], cost):
                yield finding
                if is_whole and first is rivals[0] and problem.is_solved_by(problem.batch.values(finding.program)):
                    yield from _other_readings(problem, learner, first, finding)


def _other_readings(problem: Problem, learner: WalkLearner, walk: Walk, finding: Finding) -> Iterator[Finding]:
    """The same program with other walkers, where they draw the same demonstrations but another test."""
    trails, answers = learner.expression(walk), [problem.batch.values(finding.program) or ()]
    for other in learner.alternatives(walk)[:_ALTERNATIVES]:
        program = _replaced(finding.program, trails, learner.expression(other))
        grids = problem.batch.values(program)
        if grids and problem.is_solved_by(grids) and not any(all(map(same, grids, each)) for each in answers):
            answers.append(grids)
            yield Finding(program, finding.cost + max(0.0, other.cost - walk.cost))


def _replaced(program: Expression, old: Expression, new: Expression) -> Expression:
    if program is old or program is INPUT:
        return new if program is old else program
    parts = (_replaced(each, old, new) if isinstance(each, Expression) else each for each in program.arguments)
    return Expression(program.operation, tuple(parts))


def _drawn_cells(problem: Problem) -> list[Mask]:
    """The cells that change, less a background that is painted over as a whole."""
    pairs = list(zip(problem.inputs, problem.outputs, strict=False))
    counts = np.bincount(np.concatenate([after[before == 0] for before, after in pairs]), minlength=1)
    background = 0 if counts[0] else counts.argmax()
    problem.meter.spend(20 * len(pairs))
    return [np.where(before, after != before, after != background) for before, after in pairs]


def _covered(problem: Problem, trails: Expression) -> list[Mask]:
    own, struck = (problem.batch.values(call(walks.trail_colour, trails, name)) or () for name in ("own", "struck"))
    return [np.minimum(*layers) != CLEAR for layers in zip(own, struck, strict=True)]


def coloured_trails(problem: Problem, trails: Sequence[Expression], cost: float) -> Iterator[Finding]:
    """The trails' `cost` is paid once, however many rules read them."""
    facts = [fact(INPUT, Kind.COLOUR, reference=True)]
    facts += [fact(call(logic.filled, INPUT, call(role, INPUT)), Kind.COLOUR) for role in _ROLES]
    table = CellTable(problem)
    for each in trails:
        facts += _trail_facts(each)
    facts += _dealt_along(table, trails[0])
    learner = RuleLearner(table, facts)
    for finding in chain(learner.learn(INPUT, _BEAM), revised(learner, INPUT, _REVISING_WORK, _BEAM.max_cost)):
        yield Finding(finding.program, finding.cost + cost)


def _dealt_along(table: CellTable, trails: Expression) -> list[Fact]:
    """Layers that give the steps or the turns their colours from a list in the grid."""
    numbers = [Fact(call(walks.trail_number, trails, name), Kind.NUMBER, 0.0) for name in ("steps", "turns", "leg")]
    values = np.array([table.row(known.expression) for known in numbers])
    cells = np.flatnonzero(table.unlike(INPUT) & (values[0] >= 0))
    cells = cells[:: 1 + len(cells) // _DEALT_CELLS]
    grids = np.searchsorted(np.cumsum(table.sizes), cells, "right").astype(np.int32)
    return dealt_layers(table.problem, numbers, values[:, cells], grids, table.wanted[cells].astype(np.uint8))


_ROLES = (colours.commonest, colours.rarest, colours.second_commonest)


def _trail_facts(trails: Expression) -> Iterator[Fact]:
    for name in walks.TRAIL_COLOURS:
        layer = call(walks.trail_colour, trails, name)
        yield Fact(layer, Kind.COLOUR, 0.3 if name == "own" else 1.0)
        for neighbourhood in ("ring", "sides") if name in ("own", "end", "struck") else ():
            near = call(neighbours.nearest, call(logic.stack, layer, call(logic.filled, INPUT, 0)), neighbourhood)
            yield Fact(call(neighbours.how_far, near), Kind.NUMBER, 2.0)
            yield Fact(call(neighbours.its_colour, near), Kind.COLOUR, 2.0)
    for name in walks.TRAIL_NUMBERS:
        numbers = call(walks.trail_number, trails, name)
        yield Fact(numbers, Kind.PALETTE if name == "headings" else Kind.NUMBER, 1.0)
        for period in {"steps": range(2, 7), "turns": (2, 3, 4), "leg": (2,), "steps_left": (2,)}.get(name, ()):
            yield Fact(call(logic.remainder, numbers, period), Kind.NUMBER, 1.0 + period / 4)
