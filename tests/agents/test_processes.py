"""Processes are learned from scenes that plain loops draw."""

import pytest

from agents.minds.processes.pouring import grains, liquids
from agents.minds.processes.routing import shortest_paths
from agents.minds.processes.sliding import sliders
from agents.minds.processes.sweeping import sweeps
from tests.agents import process_scenes as scenes
from tests.agents.direct import assert_learns, findings
from tests.agents.key_scenes import colour_pairs, puzzle

pytestmark = pytest.mark.usefixtures("kernels")


@pytest.mark.parametrize(
    ("search", "scene"),
    [
        (sliders, scenes.shapes_fall_to_a_wall),
        (sliders, scenes.two_colours_part),
        (sliders, scenes.a_bar_pushes_blocks),
        (sliders, scenes.a_shape_leaves_a_trail),
        (grains, scenes.sand_piles_up),
        (grains, scenes.water_levels_out),
        (liquids, scenes.a_spring_fills_a_cup),
        (shortest_paths, scenes.a_way_through_walls),
        (shortest_paths, scenes.pairs_are_joined),
        (sweeps, scenes.an_automaton),
    ],
)
def test_a_process_is_learned(search, scene):
    assert_learns(search, puzzle(scene))


@pytest.mark.parametrize("search", [sliders, grains, liquids, shortest_paths, sweeps])
def test_a_recolouring_is_no_process(search):
    assert not findings(search, puzzle(colour_pairs))
