"""The order in which atlases and goals are climbed, and the putting together of their layers."""

from collections.abc import Iterator
from itertools import count
from statistics import fmean

import numpy as np

from agents.minds.cells.vocabulary import vocabulary
from agents.minds.masks.atlas import ROLES, Atlas, Demonstrations
from agents.minds.masks.climbing import Climber
from agents.minds.masks.goals import Goal, colour_goals, own_colour_goals
from agents.minds.rules.cell_rules import BeamSettings, RuleLearner
from agents.minds.rules.object_facts import fact
from agents.minds.rules.predicates import Fact, Kind
from agents.minds.search.problem import Finding, Problem
from agents.minds.search.roles import other_colours
from agents.minds.search.segmentations import segmentations
from dsl.grid import MAX_SIDE
from dsl.language.expression import INPUT, Expression, call
from dsl.language.values import STRAIGHT
from dsl.ops import lines, logic, neighbours

# The numbers below were set by hand, and checked only by what they solve of `dev-study`.

# An atlas with more rows is skipped, since every try takes time in proportion.
_MOST_ROWS = 1200
# How many steps are tried inside a chain in the first pass, and how many more in each later one.
_BREADTH, _WIDENING = 500, 250
# A goal that is explained so well is not climbed again.
_ENOUGH_WORTH = 0.89
# Where every goal is explained so well, the layers are also tried with all the facts of the cell rules.
_PROMISING_WORTH = 0.7
# There are fewer kinds of start than this.
_PASSES = 12
_BEAM = BeamSettings(max_cost=60)


def mask_chains(problem: Problem) -> Iterator[Finding]:
    if not problem.keeps_size or max(max(grid.shape) for grid in problem.inputs) > MAX_SIDE:
        return
    given = Demonstrations(problem)
    goals = colour_goals(given)
    if not goals:
        return
    layers, groups = dict[Expression, Fact](), list[list[Climber]]()
    # How well the best climber has explained each goal.
    worths = dict[bytes, float]()
    atlases = _atlases(given)
    for rank in range(_PASSES):
        for place in count():
            if place == len(groups):
                if not (atlas := next(atlases, None)):
                    break
                own = list(own_colour_goals(atlas)) if atlas.found else []
                shared = [Goal(colour, boards, atlas.tiles) for colour, boards in goals]
                groups.append([Climber(atlas, goal) for goal in own + shared])
            improved = False
            for climber in groups[place]:
                key = climber.goal.boards.tobytes()
                if worths.get(key, 0.0) < _ENOUGH_WORTH:
                    layers |= _layers(climber, rank)
                    improved |= climber.worth > worths.setdefault(key, 0.0)
                    worths[key] = max(worths[key], climber.worth)
            if improved:
                yield from _together(given, list(layers.values()), fmean(worths.values()) > _PROMISING_WORTH)


def _atlases(given: Demonstrations) -> Iterator[Atlas]:
    """The smallest first."""
    batch, heights = given.problem.batch, np.diff(given.starts)
    yield Atlas(given, None)
    rows = {}
    for found in segmentations(batch, ("figures", "colours", "pieces")):
        counts = [scene.count for scene in (batch.values(found) or ())[: len(heights)]]
        if min(counts) and max(counts) > 1:
            rows[found] = int(heights @ counts)
    yield from (Atlas(given, found) for found in sorted(rows, key=rows.__getitem__) if rows[found] <= _MOST_ROWS)


def _layers(climber: Climber, rank: int) -> dict[Expression, Fact]:
    atlas, colour = climber.atlas, climber.goal.colour
    facts = {}
    for scored in climber.cover(rank, _BREADTH + _WIDENING * rank):
        layer = atlas.layer(scored.chain, 1 if colour is None else colour)
        cost = atlas.cost + scored.cost + (colour is not None)
        facts[layer] = Fact(layer, Kind.OUTLINE if colour is None else Kind.COLOUR, cost)
    return facts


def _together(given: Demonstrations, layers: list[Fact], is_promising: bool) -> Iterator[Finding]:
    problem = given.problem
    others = [call(logic.filled, INPUT, role) for role in other_colours(problem)]
    facts = [fact(INPUT, Kind.COLOUR, reference=True), *(fact(each, Kind.COLOUR) for each in (*_COLOURS, *others))]
    findings = list(RuleLearner(given.table, facts + layers).learn(INPUT, _BEAM))
    yield from findings
    if is_promising and not (findings and problem.is_solved_by(problem.batch.values(findings[0].program))):
        yield from RuleLearner(given.table, vocabulary(problem) + layers).learn(INPUT, _BEAM)


_COLOURS = (
    *(call(logic.filled, INPUT, role) for role in ROLES),
    call(neighbours.its_colour, call(neighbours.nearest, INPUT, "ring")),
    *(call(lines.first, call(lines.look, INPUT, step)) for step in STRAIGHT),
)
