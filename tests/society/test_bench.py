import json
import random
import shlex
import sys
from xml.etree import ElementTree

import pytest

from dsl.variants import VARIANTS
from society.results.calibration import Bin, Claim, binned, expected_error
from tests.support import EXAMPLES, flip_task, society, task_json


def test_a_benchmark_with_a_peer_is_not_run_twice(tmp_path):
    peer = "peer=" + shlex.join([sys.executable, str(EXAMPLES / "line_solver.py")])
    command = ("bench", "arc", EXAMPLES / "tasks", "--budget", "fast", "--exec", peer, "--out", tmp_path)
    rows = {row["solver"]: row for row in json.loads(society(*command, "--json").stdout)}
    assert list(rows) == ["society", "any mind", "cells", "composer", "objects", "patterns", "peer"]
    assert (rows["society"]["pass_at_2"], rows["peer"]["pass_at_2"]) == ({"tasks": 1.0}, {"tasks": 1 / 3})
    assert (rows["peer"]["alone"], rows["peer"]["alone_ids"]) == (0, [])
    assert rows["cells"]["grids_per_second"] > 0
    for name in ("plot.svg", "calibration.svg"):
        assert "peer" in ElementTree.parse(tmp_path / name).getroot().itertext()
    bids = {name: sum(each["claims"] for each in row["calibration"]) for name, row in rows.items()}
    assert bids["society"] == bids["cells"] + bids["composer"] + bids["objects"] + bids["patterns"] >= 3

    journal = (tmp_path / "0.5s" / "journal.db").read_bytes()
    assert "100.0%" in society(*command).stdout
    use = {row["operation"]: row for row in json.loads(society(*command, "--operations", "--json").stdout)}
    assert use["flip"]["used"] >= 1 and use["walk"]["used"] == 0
    assert all(len(row["needed_by"]) == row["needed"] <= row["used"] <= 3 for row in use.values())
    assert (tmp_path / "0.5s" / "journal.db").read_bytes() == journal
    for change in (("--variant", "transposed"), ("--society", "hand-set")):
        different = society(*command, *change)
        assert (different.returncode, "different run" in different.stderr) == (2, True)


@pytest.mark.parametrize("name", VARIANTS)
def test_a_variant_changes_a_task_and_keeps_its_rule(name):
    task = VARIANTS[name](flip_task(0), random.Random(0))
    assert task_json(task) != task_json(flip_task(0))
    for before, after in zip(task.puzzle.inputs, (*task.puzzle.outputs, *task.answers), strict=True):
        assert (after == (before[::-1] if name == "transposed" else before[:, ::-1])).all()


def test_calibration_error_weighs_each_tenth_by_its_bids():
    sure = [Claim("a", 10_000, True), Claim("a", 9_000, False), Claim("a", 9_500, True)]
    bins = binned([*sure, Claim("a", 1_000, False)])
    assert bins == (Bin(1, 0.1, 0.0), Bin(3, 0.95, 2 / 3))
    assert expected_error(bins) == pytest.approx((0.1 + 3 * (0.95 - 2 / 3)) / 4)
    assert expected_error(binned([])) is None


def test_the_bus_is_timed_beside_a_bare_exchange(tmp_path):
    [row] = json.loads(society("bench", "bus", "--agents", 2, "--rounds", 100, "--json", cwd=tmp_path).stdout)
    assert (row["agents"], row["rounds"]) == (2, 100)
    assert min(row["rounds_a_second"], row["bare_rounds_a_second"], row["verify_seconds"]) > 0
    assert not list(tmp_path.iterdir())
