"""Rules that need closest cells, a second segmentation, a cycle, or a drawing that is fitted or trimmed."""

from contextlib import suppress

import numpy as np
import pytest

from agents.minds.masks.search import mask_chains
from agents.minds.objects.scenes import scenes_of
from agents.minds.objects.search import search
from agents.minds.processes.sliding import sliders
from agents.minds.search.problem import Problem
from agents.minds.warm_up import warm_up
from agents.solver import quietly
from dsl.language.evaluation import Meter, OutOfWorkError
from tests.agents.direct import assert_learns


@pytest.fixture(scope="module", autouse=True)
def _kernels():
    """Without this, a kernel is compiled anew for each layout of its arrays."""
    warm_up(quietly)


def until_it_fits(whole):
    def shortened(problem):
        with suppress(OutOfWorkError):
            for finding in whole(problem.for_search(Meter(600_000), problem.guide)):
                yield finding
                if problem.is_solved_by(problem.batch.values(finding.program)):
                    return

    return shortened


def test_lines_get_another_colour_where_those_of_two_objects_cross():
    pairs = []
    for places in (((1, 2), (6, 7)), ((7, 1), (2, 5)), ((3, 8), (8, 3)), ((5, 1), (1, 6))):
        before, after = np.zeros((2, 10, 10), np.uint8)
        (y, x), (other_y, other_x) = places
        for colour, (row, column) in zip((1, 2), places, strict=True):
            before[row, column] = after[row] = after[:, column] = colour
        after[y, other_x] = after[other_y, x] = 4
        pairs.append((before, after))
    assert_learns(until_it_fits(search), pairs)


def test_what_one_frame_holds_is_fitted_to_another():
    pairs = []
    for height, width, colours in ((6, 8, (2, 3)), (8, 7, (4, 6)), (7, 9, (3, 7)), (9, 10, (6, 2))):
        before = np.zeros((11, 18), np.uint8)
        before[:5, :5], before[1 : 1 + height, 7 : 7 + width] = 5, 8
        before[1, 1:4], before[3, 3] = colours
        after = before.copy()
        after[2, 8 : 6 + width], after[height - 1, 5 + width] = colours
        pairs.append((before, after))
    assert_learns(until_it_fits(search), pairs)


def test_objects_slide_away_from_the_closest_cell_of_a_wall_that_lies_around_them():
    pairs = []
    for length, down, across in ((7, 4, 3), (8, 3, 5), (6, 4, 4), (9, 6, 5)):
        before = np.zeros((12, 12), np.uint8)
        before[0, :length] = before[:length, 0] = 5
        after = before.copy()
        before[2, across] = after[11, across] = 2
        before[down + 1, 2] = after[down + 1, 11] = 3
        pairs.append(tuple(np.rot90(each, length).copy() for each in (before, after)))
    assert_learns(sliders, pairs)


def test_a_mask_is_drawn_in_the_colour_that_is_not_the_markers():
    pairs = []
    for colour, markers, others in ((3, 1, 4), (4, 3, 1), (6, 4, 2), (7, 2, 3), (8, 3, 2)):
        before = np.zeros((7, 11), np.uint8)
        before[2, 1 : 2 * markers : 2], before[0, 10 - others : 10] = 2, colour
        after = before.copy()
        after[3:, 1 : 2 * markers : 2] = colour
        pairs.append((before, after))
    assert_learns(until_it_fits(mask_chains), pairs)


def test_colours_pass_one_place_round_the_centre():
    places = [(0, 4), (1, 8), (5, 9), (9, 7), (8, 2), (4, 0), (1, 1)]
    pairs, rng = [], np.random.default_rng(0)
    for count in (5, 6, 4, 7, 6):
        before, after = np.zeros((2, 10, 10), np.uint8)
        cells = tuple(np.array(places)[np.sort(rng.permutation(len(places))[:count])].T)
        before[cells] = rng.permutation(9)[:count] + 1
        after[cells] = np.roll(before[cells], 1)
        pairs.append((before, after))
    assert_learns(until_it_fits(search), pairs)


def test_the_second_scene_leaves_out_noise_even_where_it_is_not_the_commonest_colour():
    grid = np.zeros((12, 12), np.uint8)
    grid[2:6, 2:6], grid[6, 2::2], grid[10, 1::4] = 3, 4, 4
    _, second, *_ = scenes_of(Problem([grid, grid.T.copy()], [grid], Meter()))
    assert [(scene.labels >= 0).sum() for scene in second.objects] == [16, 16]
