"""Keys are read from puzzles whose tables differ from grid to grid."""

from contextlib import suppress

import numpy as np
import pytest

from agents.minds.keys.contexts import by_context
from agents.minds.keys.reading import keyed
from agents.minds.patterns.lookup import lookups
from agents.minds.search.problem import Problem
from dsl.language.evaluation import Meter, OutOfWorkError
from dsl.programs.parsing import parse_program
from dsl.programs.running import run_program
from tests.agents import key_scenes as scenes
from tests.agents.direct import assert_learns, findings
from tests.support import grid

pytestmark = pytest.mark.usefixtures("kernels")


def briefly(problem):
    """The last stage would go on for as long as it may."""
    with suppress(OutOfWorkError):
        yield from keyed(Problem(problem.inputs, problem.outputs, Meter(100_000)))


@pytest.mark.parametrize(
    "scene",
    [
        scenes.colour_pairs,
        scenes.spaced_pairs,
        scenes.frames_from_pairs,
        scenes.shape_to_colour,
        scenes.labelled_shapes,
        scenes.holes_to_colour,
        scenes.colour_to_stamp,
        scenes.worked_examples,
        scenes.rings_from_strip,
        scenes.stripes_from_strip,
        scenes.order_of_objects,
        scenes.map_of_panels,
        scenes.labelled_stamps,
        scenes.panels_take_patterns,
        scenes.only_the_workspace,
        scenes.beads_are_reversed,
        scenes.nested_frames,
        scenes.rooms_by_their_walls,
        scenes.stretched_shapes,
        scenes.pairs_in_turn,
        scenes.sides_from_the_border,
        scenes.listed_colours_go,
        scenes.shown_shape_is_marked,
    ],
)
def test_a_key_is_read(scene):
    assert_learns(briefly, scenes.puzzle(scene, seed=1))


def test_noise_has_no_key():
    noise = np.random.default_rng(0).integers(0, 10, (4, 2, 9, 9), np.uint8)
    assert not findings(briefly, list(noise))


def test_a_marker_chooses_what_is_done():
    """A 1 in the corner has the grid mirrored to the right, and a 2 has it repeated below."""
    rng, pairs = np.random.default_rng(0), []
    for marker in (1, 2, 2, 1, 2):
        before = rng.integers(3, 7, (4, 5), np.uint8)
        before[0, 0] = marker
        pairs.append((before, np.hstack([before, before[:, ::-1]]) if marker == 1 else np.vstack([before] * 2)))
    assert_learns(by_context, pairs)


def test_another_search_draws_what_the_key_colours():
    pairs = scenes.puzzle(scenes.copies_from_pairs)
    problem = Problem([before for before, _ in pairs], [after for _, after in pairs[:-1]], Meter(3e6))
    drawn = next(each.program for each in keyed(problem) if each.program.operation.name == "repainted")
    assert all(np.array_equal(run_program(parse_program(str(drawn)), before), after) for before, after in pairs)


def test_a_picture_is_chosen_by_whether_the_whole_grid_is_symmetric():
    """Each drawing is symmetric in its own box."""
    rows = {"101;000": 1, "100;100": 7, "010;111": 1, "011;000": 7, "000;111": 1, "000;110": 7}
    assert_learns(lookups, [(grid(text), grid(str(colour))) for text, colour in rows.items()])
