"""Each mind on tasks made here from a known rule."""

import numpy as np
import pytest

from agents.minds.rules.conjunctions import best_rule
from agents.minds.rules.object_facts import fact
from agents.minds.rules.predicates import Kind, Predicates, pack
from agents.solver import Job
from dsl.grid import same
from dsl.language.evaluation import Batch, Meter
from dsl.language.expression import INPUT
from dsl.named_sets import learnable_tasks
from dsl.programs.parsing import parse_program
from dsl.programs.running import run_program
from dsl.task import Puzzle
from tests.support import ARC_MINDS, grid, raised

pytestmark = pytest.mark.usefixtures("kernels")

WORK = 2_000_000


def scattered(rng):
    """Three rectangles of different sizes and colours, apart from each other."""
    result = np.zeros((13, 14), np.uint8)
    sizes, colours = rng.permutation([(1, 2), (2, 2), (3, 3)]), rng.permutation([1, 2, 3])
    for band, ((height, width), colour) in enumerate(zip(sizes, colours, strict=True)):
        top, left = 1 + 4 * band, rng.integers(1, 8)
        result[top : top + height, left : left + width] = colour
    return result


def noise(rng, shape=(5, 6), colours=5):
    return rng.integers(0, colours, shape, np.uint8)


def pair_for(rule, draw=scattered):
    program = parse_program(rule)
    return lambda rng: (before := draw(rng), run_program(program, before))


def on_orange(make_pair):
    table = np.array([7, 1, 2, 3, 4, 5, 6, 0, 8, 9], np.uint8)
    return lambda rng: tuple(table[each] for each in make_pair(rng))


def hidden_patch(rng):
    quarter = noise(rng, (6, 6), 8)
    whole = np.block([[quarter, quarter[:, ::-1]], [quarter[::-1], quarter[::-1, ::-1]]])[1:, 2:]
    damaged, (top, left) = whole.copy(), rng.integers(0, 2, 2)
    damaged[top : top + 3, left : left + 2] = 9
    return damaged, whole[top : top + 3, left : left + 2]


def exclusive_halves(rng):
    left, right = noise(rng, (4, 4), 2), noise(rng, (4, 4), 2)
    return np.hstack([left, np.full((4, 1), 5, np.uint8), 2 * right]), 3 * (left ^ right)


def striped_flood(rng):
    before = np.where(rng.random((9, 9)) < 0.25, 5, 0).astype(np.uint8)
    before[4, 4], before[4, 5] = 1, 0
    after = before.copy()
    for _ in range(before.size):
        for colour in (1, 2):
            padded = np.pad(after == colour, 1)
            beside = padded[:-2, 1:-1] | padded[2:, 1:-1] | padded[1:-1, :-2] | padded[1:-1, 2:]
            after[beside & (after == 0)] = 3 - colour
    return before, after


def in_panels(make_pair):
    def lattice(cells):
        lines = np.arange(3 * len(cells) - 1) % 3 == 2, np.arange(3 * cells.shape[1] - 1) % 3 == 2
        return np.where(lines[0][:, None] | lines[1], 8, cells.repeat(3, 0).repeat(3, 1)[:-1, :-1]).astype(np.uint8)

    return lambda rng: tuple(map(lattice, make_pair(rng)))


PIECES = "objects(input, 'pieces')"
RULES = {
    "cells: a halo": ("cells", pair_for("stack(solid(input), tinted(grow(only(input, 2), 'ring'), 4))")),
    "cells: on a background": ("cells", on_orange(pair_for("smear(input, right)"))),
    "cells: another size": ("cells", pair_for("smear(crop(input), down)")),
    "cells: growth": ("cells", striped_flood),
    "composer: two steps": ("composer", pair_for("unfold(fall(input, down), right)", noise)),
    "composer: recoloured": ("composer", pair_for("recolour(scale(rotate(input, 1), 2), 1, 7, 2, 7)", noise)),
    "composer: in panels": ("composer", in_panels(pair_for("fall(input, left)", noise))),
    "objects: a slide": (
        "objects",
        pair_for(
            f"stack(draw(moved({PIECES}, slide({PIECES}, all_go({PIECES}, right), 'to_edge'))), filled(input, 0))"
        ),
    ),
    "objects: a cut": ("objects", pair_for(f"box_of({PIECES}, equal(rank_down(measure({PIECES}, 'size')), 1))")),
    "objects: in order": (
        "objects",
        pair_for(f"listed(colour_of({PIECES}, 'main'), measure({PIECES}, 'size'), down)"),
    ),
    "patterns: a hidden patch": ("patterns", hidden_patch),
    "patterns: panel logic": ("patterns", exclusive_halves),
    "patterns: a mosaic": ("patterns", pair_for("mosaic(input, '0.1;203')", noise)),
}


def puzzle_and_answer(make_pair):
    rng = np.random.default_rng(4)
    *pairs, (test_input, answer) = (make_pair(rng) for _ in range(4))
    return Puzzle(tuple(pairs), (test_input,)), answer


@pytest.mark.parametrize(("name", "make_pair"), RULES.values(), ids=RULES)
def test_a_mind_finds_the_rule_and_its_printed_program_runs_again(name, make_pair):
    puzzle, answer = puzzle_and_answer(make_pair)
    [candidates] = raised(name).solve(Job(puzzle, WORK)).candidates
    assert same(candidates[0].grid, answer)
    assert sum(candidate.confidence for candidate in candidates) <= 1
    for candidate in candidates:
        assert same(run_program(parse_program(candidate.program), puzzle.test_inputs[0]), candidate.grid)


def test_a_rule_is_carried_to_a_direction_that_no_demonstration_shows():
    before, after = grid("000000;120000;000000;000000"), grid("000000;122222;000000;000000")
    pairs = ((before, after), (np.roll(before, 1, 0), np.roll(after, 1, 0)), (before[:, ::-1], after[:, ::-1]))
    [candidates] = raised("cells").solve(Job(Puzzle(pairs, (before.T,)), WORK)).candidates
    assert same(candidates[0].grid, after.T)


def test_a_slip_in_one_demonstration_still_leaves_a_candidate():
    puzzle, answer = puzzle_and_answer(pair_for("unfold(input, down)", noise))
    puzzle.outputs[0][0, 0] = 9
    assert same(raised("composer").solve(Job(puzzle, WORK)).candidates[0][0].grid, answer)


@pytest.mark.parametrize("name", ARC_MINDS)
@pytest.mark.parametrize("work", [0, 30_000, 400_000])
def test_a_mind_stops_near_its_budget_and_is_not_sure_of_noise(name, work):
    puzzle, _ = puzzle_and_answer(lambda rng: (noise(rng, (12, 12)), noise(rng, (12, 12))))
    meter = Meter(work)
    raised(name).study(puzzle, meter)
    assert meter.count.work < work + 50_000
    assert all(candidate.confidence < 0.1 for candidate in raised(name).solve(Job(puzzle, work)).candidates[0])


@pytest.mark.parametrize("name", ARC_MINDS)
def test_no_shape_of_puzzle_makes_a_mind_fail(name):
    rng = np.random.default_rng(1)
    for _ in range(16):
        shapes = rng.choice([1, 1, 2, 3, 4, 6, 30], (5, 2))
        same_size, colours = rng.random() < 0.5, rng.choice([1, 2, 10])
        grids = [noise(rng, shape, colours) * (rng.random(shape) < rng.choice([0.1, 1])) for shape in shapes]
        pairs = [(grids[i], noise(rng, shapes[i], colours) if same_size else grids[i + 2]) for i in range(2)]
        puzzle = Puzzle(tuple(pairs[: rng.integers(1, 3)]), (grids[4],))
        for candidate in raised(name).solve(Job(puzzle, 200_000)).candidates[0]:
            assert same(run_program(parse_program(candidate.program), grids[4]), candidate.grid)


@pytest.mark.parametrize("kind", [Kind.COLOUR, Kind.NUMBER, Kind.CODE, Kind.PALETTE])
def test_each_packed_test_holds_where_its_expression_does(kind):
    cells = noise(np.random.default_rng(2), (8, 16), 10)
    layout, used = np.zeros((1, 1), np.int32), pack(np.ones(cells.size, bool))
    predicates = Predicates([fact(INPUT, kind)], cells.reshape(1, -1).astype(np.int32), layout, used)
    masks = [Batch([cells]).values(predicates.expression(index))[0] for index in range(len(predicates.costs))]
    assert len({mask.tobytes() for mask in masks}) == len(masks) >= 8
    assert (pack(np.reshape(masks, (len(masks), -1))) == predicates.bits.T).all()


def test_the_beam_finds_a_planted_conjunction():
    tests = np.random.default_rng(3).random((200, 640)) < 0.5
    planted = tests[7] & tests[70] & tests[170]
    goods, bads = (pack(np.array([np.zeros(640, bool), side])) for side in (planted, ~planted))
    action, found, _ = best_rule(pack(tests).T.copy(), np.ones(200), goods, bads, np.ones(2), 1.0, 4, 3)
    assert (action, sorted(found.tolist())) == (1, [-1, 7, 70, 170])


@pytest.mark.parametrize("name", ARC_MINDS)
def test_a_mind_reports_the_work_that_it_spent_and_not_what_it_was_allowed(name):
    rng = np.random.default_rng(0)
    puzzle = Puzzle(tuple((noise(rng), noise(rng)) for _ in range(2)), (noise(rng),))
    raised(name).study(puzzle, meter := Meter(200_000))
    reported = raised(name).solve(Job(puzzle, 200_000)).work
    # Trying the second reading adds a little.
    assert 200_000 < round(meter.count.work) <= reported < meter.count.work + 5_000


def test_an_unsure_mind_does_not_stop_because_one_search_has_spent_its_share():
    mind, work = raised("objects"), 200_000
    solutions = [mind.solve(Job(task.puzzle, work)) for task in learnable_tasks()[::40]]
    spent = [each.work / work for each in solutions if all(c.confidence < 0.5 for c in each.candidates[0])]
    assert len(spent) >= 3
    assert min(spent) > 0.95
