"""Lists of cell rules: their tests mean what they are run as, revising shortens them, and further facts
reach more.
"""

import numpy as np
import pytest

from agents.minds.cells.further_facts import further_facts
from agents.minds.processes.sliding import sliders
from agents.minds.rules.cell_rules import BeamSettings, RuleLearner
from agents.minds.rules.cell_table import CellTable
from agents.minds.rules.object_facts import fact
from agents.minds.rules.predicates import Fact, Kind
from agents.minds.rules.revising import revised
from agents.minds.search.problem import Problem
from dsl.language.evaluation import Meter
from dsl.language.expression import INPUT, call
from dsl.ops.objects import objects, palette_of, spread
from dsl.programs.parsing import parse_program
from tests.agents.direct import assert_learns
from tests.agents.key_scenes import GREY, blank, palette, puzzle

pytestmark = pytest.mark.usefixtures("kernels")

OWN = fact(INPUT, Kind.COLOUR, reference=True)


def learner_of(rows, facts):
    """The pair is shown twice, so that no rule rests on one demonstration."""
    before, after = (np.array([[*map(int, row)]], np.uint8) for row in rows)
    return RuleLearner(CellTable(Problem([before] * 2, [after] * 2, Meter())), facts)


def fitting(learner, findings):
    problem = learner.table.problem
    return [each for each in findings if problem.is_solved_by(problem.batch.values(each.program))]


def test_a_cell_outside_all_objects_has_none_of_their_colours():
    figures = call(objects, INPUT, "figures")
    own = call(spread, figures, call(palette_of, figures, "own"))
    learner = learner_of(("1200130", "4400130"), [Fact(own, Kind.PALETTE, 1.0)])
    assert fitting(learner, learner.learn(INPUT, BeamSettings()))


def test_revising_drops_a_rule_that_later_ones_cover():
    # The neighbour's colour is right for most cells, but each colour's own rule is needed anyway.
    beside = Fact(parse_program("neighbour(input, right)"), Kind.COLOUR, 0.0)
    learner = learner_of(("13" * 4 + "24" * 4 + "1020", "33" * 4 + "44" * 4 + "3040"), [OWN, beside])
    [greedy] = fitting(learner, learner.learn(INPUT, BeamSettings()))
    best = min(fitting(learner, revised(learner, INPUT, 10_000)), key=lambda each: each.cost)
    assert "neighbour" in str(greedy.program)
    assert "neighbour" not in str(best.program)
    assert best.cost < greedy.cost


def further_rules(problem):
    return RuleLearner(CellTable(problem), [OWN, *further_facts(problem)]).learn(INPUT, BeamSettings())


def blots_hide_rectangles(rng):
    after = blank(rng, 14)
    for start, colour in zip((1, 4, 7), rng.permutation([1, 2, 3, 4, 6])[:3], strict=True):
        after[start : start + rng.integers(6, 8), start : start + 6] = colour
    before = after.copy()
    for y, x in ((1, 1), (4, 4), (7, 7), rng.integers(0, 12, 2)):
        before[y : y + 2, x : x + 2] = GREY
    return before, after


def the_largest_gap_is_filled(rng):
    before = (rng.random((12, 14)) < 0.5).astype(np.uint8)
    top, left, height, width = *rng.integers(1, 6, 2), *rng.integers(4, 6, 2)
    before[top - 1 : top + height + 1, left - 1 : left + width + 1] = 1
    after = before.copy()
    before[top : top + height, left : left + width], after[top : top + height, left : left + width] = 0, 3
    return before, after


def rooms_alternate(rng):
    before = blank(rng, 19)
    after = before.copy()
    for ring, inset in enumerate(range(rng.integers(1, 3), 9, rng.integers(2, 4))):
        before[inset:-inset, inset:-inset] = after[inset:-inset, inset:-inset] = GREY
        inside = np.s_[inset + 1 : -inset - 1, inset + 1 : -inset - 1]
        before[inside], after[inside] = 0, 0 if ring % 2 else 2
    return before, after


def noise_takes_the_nearest_colour(rng):
    before = blank(rng, 9)
    before[:, 1:-1][rng.random((len(before), len(before.T) - 2)) < 0.2] = GREY
    before[:, 0], before[:, -1] = palette(rng)[:2]
    sides = np.sign(2 * np.arange(len(before.T)) - len(before.T) + 1)
    before[:, sides == 0] = 0
    return before, np.where(before == GREY, np.where(sides < 0, before[0, 0], before[0, -1]), before)


@pytest.mark.parametrize(
    "scene", [blots_hide_rectangles, the_largest_gap_is_filled, rooms_alternate, noise_takes_the_nearest_colour]
)
def test_further_facts_are_learned_from(scene):
    assert_learns(further_rules, puzzle(scene))


def dots_fall_to_their_wall_or_vanish(rng):
    before = blank(rng, 12)
    wall, *others = palette(rng)
    before[-1] = wall
    after = before.copy()
    for index, colour in enumerate([wall] * 4 + others[:2]):
        before[rng.integers(1, 8), 2 * index] = colour
        after[-2, 2 * index] = colour * (colour == wall)
    return before, after


def test_objects_with_nowhere_to_slide_may_vanish():
    assert_learns(sliders, puzzle(dots_fall_to_their_wall_or_vanish))
