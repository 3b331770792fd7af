"""Outputs built from parts are learned from scenes that plain loops draw here."""

import numpy as np
import pytest

from agents.minds.objects.search import objects_in_workspace
from agents.minds.objects.search import search as objects_search
from agents.minds.parts.counterparts import from_counterparts
from agents.minds.parts.fittings import rearrangements
from agents.minds.parts.pavings import pavings, sortings
from agents.minds.parts.search import built_after_a_step, built_from_parts, built_from_regions
from agents.minds.patterns.search import keyed_workspace
from agents.minds.patterns.search import search as patterns_search
from agents.minds.search.problem import Problem
from agents.minds.synthesis.output_sizes import predicted_sizes
from dsl.inputs import InputError
from dsl.language.evaluation import Meter
from dsl.programs.parsing import parse_program
from tests.agents.direct import assert_learns, findings

pytestmark = pytest.mark.usefixtures("kernels")
SEEDS = range(5)
SLOT = 6


def all_readings(problem):
    return [*built_from_parts(problem), *built_from_regions(problem)]


def scattered(rng, patches):
    """Each patch in a place of its own, with blank cells between them."""
    grid = np.zeros((3 * SLOT, 3 * SLOT), np.uint8)
    for patch, slot in zip(patches, rng.permutation(9), strict=False):
        top, left = SLOT * np.array(divmod(slot, 3)) + [rng.integers(SLOT - side) for side in patch.shape]
        grid[top : top + len(patch), left : left + patch.shape[1]] = patch
    return grid


def blobs(rng, count):
    """In a box of four by four. Each has its own colour, and more cells than the one before."""
    sizes, colours = sorted(rng.choice(10, count, replace=False)), rng.permutation(9) + 1
    patches = np.ones((count, 4, 4), np.uint8)
    for patch, size, colour in zip(patches, sizes, colours, strict=False):
        patch[1:, 1:] = (np.arange(9) < size).reshape(3, 3)
        patch *= np.uint8(colour)
    return list(patches)


def stack_by_size(rng):
    patches = blobs(rng, rng.integers(3, 6))
    return scattered(rng, patches), np.vstack([np.pad(patch, ((0, 1), (0, 0))) for patch in patches])[:-1]


def bar_chart(rng):
    patches = blobs(rng, rng.integers(3, 6))[::-1]
    chart = np.zeros((np.count_nonzero(patches[0]), len(patches)), np.uint8)
    for column, patch in zip(chart.T, patches, strict=True):
        column[-np.count_nonzero(patch) :] = patch.max()
    return scattered(rng, patches), chart


def nest_by_size(rng):
    patches = blobs(rng, rng.integers(3, 6))
    nest = patches[0][:1, :1]
    for patch in patches[1:]:
        nest = np.pad(nest, 1, constant_values=patch.max())
    return scattered(rng, patches), nest


def shape_in_colours_of_another(rng):
    colours, [shape] = rng.integers(2, 10, (4, 4), np.uint8), blobs(rng, 1)
    shape[-1, -1] = 0
    return scattered(rng, [colours, np.sign(shape)]), colours * np.sign(shape)


def window_beside_a_mark(rng):
    grid, (top, left) = rng.integers(2, 10, (12, 12), np.uint8), rng.integers(1, 7, 2)
    grid[top, left] = 1
    return grid, grid[top + 1 : top + 4, left + 1 : left + 5]


def jigsaw(rng):
    colours, cuts = rng.permutation(9) + 1, rng.permutation([1, 2, 3, 2])
    whole = np.where(np.arange(4) < cuts[:, np.newaxis], *colours[:2]).astype(np.uint8)
    return scattered(rng, [whole * (whole == colour) for colour in colours[:2]]), whole


def table_by_size(rng):
    patches = blobs(rng, 4)
    return scattered(rng, patches), np.block([patches[:2], patches[2:]])


def mirrored_in_the_colour_of_a_dot(rng):
    [shape], ink = blobs(rng, 1), rng.integers(1, 10)
    shape[-1, -1], ink = 0, ink % 9 + 1 if ink == shape.max() else ink
    return scattered(rng, [shape, np.uint8([[ink]])]), np.sign(np.hstack([shape[:, :0:-1], shape])) * np.uint8(ink)


def edges_repeated(rng):
    grid = rng.integers(1, 10, rng.integers(3, 7, 2), np.uint8)
    return grid, np.vstack([grid[:1], grid, np.zeros_like(grid[:1]), grid[::-1]])


def a_copy_for_each_dot(rng):
    [shape], count = blobs(rng, 1), rng.integers(2, 6)
    shape = 2 * np.sign(shape)
    shape[-1, -1] = 0
    return scattered(rng, [shape, *np.ones((count, 1, 1), np.uint8)]), np.tile(shape, count)


def next_in_a_series(rng):
    pictures, step, ink = np.zeros((4, 12, 5), np.uint8), rng.integers(1, 3), rng.integers(2, 10)
    for index, picture in enumerate(pictures):
        picture[:, 0], picture[index * step : index * step + 2, 2:4] = 1, ink
    return np.hstack(pictures[:3]), pictures[3]


def a_picture_for_each_colour(rng):
    plan, pictures = rng.integers(4, size=(4, 4), dtype=np.uint8), np.uint8(np.arange(16).reshape(4, 2, 2) % 7)
    return plan, np.block([list(row) for row in pictures[plan]])


def a_motif_partly_in_its_own_colour(rng):
    plan = rng.integers(1, 10, rng.integers(2, 5, 2), np.uint8)
    return plan, np.block([[np.uint8([[ink, 5], [0, ink]]) for ink in row] for row in plan])


def middle_lines_left_out(rng):
    grid = rng.integers(1, 10, rng.integers(5, 10, 2), np.uint8)
    return grid, grid[[0, 1, -2, -1]][:, [0, 1, -2, -1]]


def flag_in_the_colours_by_size(rng):
    patches = blobs(rng, 3)
    return scattered(rng, patches), np.uint8([0, *map(np.max, patches)])[[[3, 1, 3, 0], [1, 2, 1, 0], [3, 1, 3, 3]]]


def window_between_two_blocks(rng):
    grid, (top, left, bottom, right) = np.zeros((16, 16), np.uint8), rng.integers([2, 2, 9, 9], [5, 5, 14, 14])
    grid[::2, ::2] = rng.integers(1, 3, (8, 8)) * (rng.random((8, 8)) < 0.3)
    for y, x in ((top, left), (bottom, right)):
        grid[y - 1 : y + 3, x - 1 : x + 3] = np.pad(np.ones((2, 2)), 1)
    return grid, grid[top : bottom + 2, left : right + 2]


def halved_in_a_row(rng):
    patches = [patch[-2:, :2] * np.uint8([[1, 1], [1, 0]]) for patch in blobs(rng, 3)]
    patches = [np.maximum(patch, np.uint8([[0, patch.max()], [0, 0]])) for patch in patches]
    before = np.hstack(
        [np.roll(np.pad(patch.repeat(2, 0).repeat(2, 1), 2), rng.integers(3), 0) for patch in patches]
    )
    return before, np.hstack(patches)


def rows_sorted_by_their_cells(rng):
    counts = np.sort(rng.permutation(8)[:5] + 1)
    rows = np.uint8([rng.permutation(np.arange(8) < count) * rng.integers(1, 10) for count in counts])
    return rng.permutation(rows), rows


def overlapping_copies(rng):
    shape, after = np.uint8((rng.random((4, 4)) < 0.5) * rng.integers(1, 10)), np.zeros((7, 7), np.uint8)
    after[:4, :4] |= shape
    after[3:, 3:] |= shape[::-1, ::-1]
    after[3:, :4] |= shape
    return shape, after


def a_copy_for_each_colour_along_a_diagonal(rng):
    count = rng.integers(2, 6)
    grid = np.uint8(rng.permutation(np.resize(rng.permutation(9)[:count] + 1, 9)).reshape(3, 3))
    return grid, np.kron(np.eye(count, dtype=np.uint8), grid)


@pytest.mark.parametrize(
    "scene",
    [
        stack_by_size,
        bar_chart,
        nest_by_size,
        shape_in_colours_of_another,
        window_beside_a_mark,
        jigsaw,
        table_by_size,
        edges_repeated,
        a_copy_for_each_dot,
        next_in_a_series,
        a_picture_for_each_colour,
        a_motif_partly_in_its_own_colour,
        middle_lines_left_out,
        flag_in_the_colours_by_size,
        window_between_two_blocks,
        halved_in_a_row,
        rows_sorted_by_their_cells,
        overlapping_copies,
    ],
)
def test_an_output_is_built_from_parts(scene):
    assert_learns(all_readings, [scene(np.random.default_rng(seed)) for seed in SEEDS])


@pytest.mark.parametrize(
    "shown",
    [
        lambda count: np.eye(count, dtype=np.uint8),
        lambda count: (np.arange(9) < count).reshape(3, 3).view(np.uint8),
    ],
)
def test_a_count_is_shown_along_a_path(shown):
    rng = np.random.default_rng(0)
    assert_learns(objects_search, [(scattered(rng, blobs(rng, count)), 5 * shown(count)) for count in (2, 5, 4, 7)])


def test_last_steps_are_undone_for_any_search():
    assert_learns(patterns_search, [mirrored_in_the_colour_of_a_dot(np.random.default_rng(seed)) for seed in SEEDS])


def test_nothing_is_made_of_noise():
    rng = np.random.default_rng(0)
    pairs = [(scattered(rng, blobs(rng, 4)), rng.integers(10, size=(5, 7), dtype=np.uint8)) for _ in SEEDS]
    assert not findings(all_readings, pairs)


def ruled(panels):
    return np.block([[np.pad(panel, (0, 1), constant_values=5) for panel in row] for row in panels])[:-1, :-1]


def each_row_mirrors_its_first(panels):
    panels[:, 1:] = 0
    return panels, np.stack([panels[:, 0], *[panels[:, 0, :, ::-1]] * 2], axis=1)


def all_move_round(panels):
    return panels, np.roll(panels, 1, axis=1)


@pytest.mark.parametrize("change", [each_row_mirrors_its_first, all_move_round])
def test_panels_take_after_each_other(change):
    scenes = (
        np.random.default_rng(seed).integers(5, size=(2 + seed % 2, 3, 3, 3), dtype=np.uint8) for seed in SEEDS
    )
    assert_learns(from_counterparts, [tuple(map(ruled, change(panels))) for panels in scenes])


def test_pieces_go_into_the_holes_that_they_fit():
    pairs = []
    for rng in map(np.random.default_rng, SEEDS):
        before = np.zeros((12, 14), np.uint8)
        before[7:] = 5
        after, sizes = before.copy(), rng.permutation([(1, 3), (2, 2), (3, 1)])
        for (height, width), hole, start in zip(sizes, (1, 5, 10), rng.permutation([0, 5, 10]), strict=True):
            before[8 : 8 + height, hole : hole + width], ink = 0, rng.integers(1, 5)
            after[8 : 8 + height, hole : hole + width] = before[1 : 1 + height, start : start + width] = ink
        pairs.append((before, after))
    assert_learns(rearrangements, pairs)


def slid_together_and_cropped(rng):
    before, (top, left, width) = np.zeros((14, 14), np.uint8), rng.integers([7, 2, 5], [11, 6, 8])
    before[top : top + 2, left : left + width] = 8
    after, (start, column, height) = before.copy(), rng.integers([0, left, 2], [3, left + 4, 4])
    before[start : start + height, column : column + 2] = after[top - height : top, column : column + 2] = 2
    return before, after[top - height : top + 2, left : left + width]


def largest_recoloured_and_enlarged(rng):
    patches = [np.sign(patch) for patch in blobs(rng, 3)]
    after = scattered(rng, [*patches[:2], 2 * patches[2]])
    return np.sign(after)[:, :-3], np.hstack([after[:, :-3], after[:, -4::-1]])


@pytest.mark.parametrize(
    "scene", [slid_together_and_cropped, largest_recoloured_and_enlarged, a_copy_for_each_colour_along_a_diagonal]
)
def test_a_change_is_learned_before_the_last_step(scene):
    def briefly(problem):
        with problem.using(1.0, at_most=200_000):
            yield from objects_in_workspace(problem)

    assert_learns(briefly, [scene(np.random.default_rng(seed)) for seed in SEEDS])


def test_a_size_may_be_a_sum_of_sides():
    inputs = [np.ones(shape, np.uint8) for shape in ((2, 5), (6, 4), (4, 9), (5, 8))]
    problem = Problem(inputs, [np.ones((len(grid), sum(grid.shape) - 1), np.uint8) for grid in inputs[:3]], Meter())
    assert [problem.batch.values(side)[-1] for side in predicted_sizes(problem)[0]] == [5, 12]


def test_an_area_is_paved_with_fixed_tiles():
    pairs = []
    for rng in map(np.random.default_rng, SEEDS):
        after, (top, left) = np.zeros((9, 9), np.uint8), rng.integers(1, 4, 2)
        after[top : top + 2, left : left + 2] = 2
        after[top + rng.integers(2), left + 2 : left + 5] = after[top + 2 : top + 5, left] = 3
        pairs.append((5 * np.sign(after), after))
    assert_learns(pavings, pairs)


def test_cells_are_sorted_along_a_path():
    pairs = []
    for rng in map(np.random.default_rng, SEEDS):
        line = np.uint8([*rng.permutation(9)[:3] + 1, 0]).repeat(
            [*(counts := rng.integers([8, 5, 2], [11, 8, 5])), 25 - sum(counts)]
        )
        pairs.append((rng.permutation(line).reshape(5, 5), line.reshape(5, 5)))
    assert_learns(sortings, pairs)


def test_a_legend_outside_the_output_is_read():
    pairs = []
    for rng in map(np.random.default_rng, SEEDS):
        old, new = rng.permutation([1, 2, 3, 4, 6, 7, 8, 9])[:6].reshape(2, 3)
        before, drawing = np.zeros((15, 9), np.uint8), rng.integers(-5, 3, (9, 9))
        before[0:5:2, 1], before[0:5:2, 2], before[5] = old, new, 5
        before[6:] = np.where(drawing < 0, 0, old[drawing % 3])
        pairs.append((before, np.uint8(np.where(drawing < 0, 0, new[drawing % 3]))))
    assert_learns(keyed_workspace, pairs)


def test_parts_are_read_once_the_noise_is_gone():
    pairs = []
    for rng in map(np.random.default_rng, SEEDS):
        patches = [np.where(patch == 5, 0, patch) for patch in blobs(rng, 5) if patch.max() != 5]
        before = scattered(rng, patches)
        before[(before == 0) & (rng.random(before.shape) < 0.1)] = 5
        pairs.append((before, np.hstack(patches)))
    assert_learns(built_after_a_step, pairs)


def test_copies_cannot_be_spaced_by_less_than_nothing():
    with pytest.raises(InputError, match="as `gap`, not -1"):
        parse_program("spaced(input, 2, 2, -1)")
