from itertools import product

import numpy as np
import pytest

from dsl.grid import same
from dsl.paper.operations import BY_NAME, OPERATIONS, catalogue, run_program
from dsl.paper.synthetic import draw_task, synthetic_tasks
from tests.support import grid, task_json

RESULTS = {
    "rot90": "21;02;02;30",
    "rot180": "3002;0221",
    "rot270": "03;20;20;12",
    "flip_h": "0221;3002",
    "flip_v": "2003;1220",
    "transpose": "12;20;20;03",
    "cycle_fg": "2330;3004",
    "fg_to_one": "1110;1001",
    "invert_fg": "9880;8007",
    "swap_top2": "2110;1003",
    "crop_bbox": "1220;2003",
    "keep_largest": "0220;0000",
    "paint_largest": "1110;2003",
    "gravity_down": "1000;2223",
    "gravity_right": "0122;0023",
    "tile2": "12201220;20032003;12201220;20032003",
}


@pytest.mark.parametrize("operation", OPERATIONS, ids=lambda operation: operation.name)
def test_each_operation(operation):
    assert same(operation.apply(grid("1220;2003")), grid(RESULTS[operation.name]))


def test_edges_and_ties():
    assert same(BY_NAME["crop_bbox"].apply(grid("000;010;002")), grid("10;02"))
    assert same(BY_NAME["cycle_fg"].apply(grid("90")), grid("10"))
    assert same(BY_NAME["keep_largest"].apply(grid("033;220")), grid("033;000"))
    for name, blank in [("crop_bbox", "00"), ("keep_largest", "00"), ("swap_top2", "10"), ("tile2", "1" * 16)]:
        assert BY_NAME[name].apply(grid(blank)) is None


def test_synthetic_tasks_follow_the_seed():
    first, longer, other = (
        [task_json(task) for task in synthetic_tasks(*choice)] for choice in ((5, 1), (7, 1), (5, 2))
    )
    assert first == longer[:5] != other


@pytest.mark.parametrize("family", ["geometry", "colour", "object"])
def test_no_other_family_imitates_a_family_task(family):
    rng = np.random.default_rng(0)
    others = [catalogue(other) for other in {"geometry", "colour", "object"} - {family}]
    for _ in range(10):
        program, pairs = draw_task(rng, family)
        assert all(same(run_program(program, a), b) and not same(a, b) and max(b.shape) <= 12 for a, b in pairs)
        for rival in (rival for operations in others for rival in product(operations, repeat=2)):
            assert not all(same(run_program(rival, a), b) for a, b in pairs)


def test_a_trap_fits_a_colour_map_that_fails_the_test():
    *demonstrations, (test_input, answer) = draw_task(np.random.default_rng(0), "trap")[1]
    table = np.arange(10, dtype=np.uint8)
    for before, after in demonstrations:
        table[before] = after
    assert all(same(table[before], after) for before, after in demonstrations)
    assert not same(table[test_input], answer)
