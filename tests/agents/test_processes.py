"""Processes are learned from scenes that plain loops draw."""

import warnings
from contextlib import suppress

import numpy as np
import pytest

from agents.minds.keys.contexts import by_context
from agents.minds.keys.reading import keyed
from agents.minds.processes.pouring import grains, liquids
from agents.minds.processes.routing import shortest_paths
from agents.minds.processes.sliding import sliders
from agents.minds.processes.sweeping import sweeps
from agents.minds.processes.walking import walkers
from agents.minds.search.problem import Problem
from dsl.language.evaluation import Meter, OutOfWorkError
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


@pytest.mark.parametrize("search", [sliders, grains, liquids, shortest_paths, sweeps, walkers, keyed, by_context])
def test_blank_and_tiny_grids_cause_no_fault(search):
    for seed in range(45):
        rng, pairs = np.random.default_rng(seed), [tuple(np.zeros((2, 3, 3), np.uint8))] * (seed % 2)
        for _ in range(rng.integers(2, 6)):
            shape = rng.choice([1, 2, 4, 7], 2)
            before = rng.integers(1, 4, shape, np.uint8) * (rng.random(shape) < rng.choice([0.2, 0.5, 1]))
            moved = np.roll(before, 1, 0)
            pairs.append((before, [moved, np.where(before, before, moved), before * 2 % 3][seed % 3]))
        problem = Problem([before for before, _ in pairs], [after for _, after in pairs[:-1]], Meter(30_000))
        with suppress(OutOfWorkError), warnings.catch_warnings(action="error"):
            assert all(np.isfinite(finding.cost) for finding in search(problem))
