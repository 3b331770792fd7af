import json
import random
import shlex
import sys
from xml.etree import ElementTree

import pytest

from agents.minds.evidence import Evidence, vote
from agents.minds.problem import Finding
from dsl.language.expression import INPUT
from dsl.variants import VARIANTS
from society.bench.trust import fit_trust
from tests.support import EXAMPLES, flip_task, grid, society, task_json


def test_a_benchmark_with_a_peer_is_not_run_twice(tmp_path):
    peer = "peer=" + shlex.join([sys.executable, str(EXAMPLES / "line_solver.py")])
    command = ("bench", "arc", EXAMPLES / "tasks", "--budget", "fast", "--exec", peer, "--out", tmp_path)
    rows = {row["solver"]: row for row in json.loads(society(*command, "--json").stdout)}
    assert list(rows) == ["society", "any mind", "cells", "composer", "objects", "patterns", "peer"]
    assert (rows["society"]["pass_at_2"], rows["peer"]["pass_at_2"]) == ({"tasks": 1.0}, {"tasks": 1 / 3})
    assert (rows["peer"]["alone"], rows["peer"]["alone_ids"]) == (0, [])
    assert rows["cells"]["grids_per_second"] > 0
    assert "peer" in ElementTree.parse(tmp_path / "plot.svg").getroot().itertext()

    journal = (tmp_path / "0.5s" / "journal.db").read_bytes()
    assert "100.0%" in society(*command).stdout
    assert (tmp_path / "0.5s" / "journal.db").read_bytes() == journal
    different = society(*command, "--variant", "transposed")
    assert different.returncode == 2
    assert "different run" in different.stderr


@pytest.mark.parametrize("name", VARIANTS)
def test_a_variant_changes_a_task_and_keeps_its_rule(name):
    task = VARIANTS[name](flip_task(0), random.Random(0))
    assert task_json(task) != task_json(flip_task(0))
    for before, after in zip(task.puzzle.inputs, (*task.puzzle.outputs, *task.answers), strict=True):
        assert (after == (before[::-1] if name == "transposed" else before[:, ::-1])).all()


def test_fitted_trust_gives_short_and_long_programs_their_true_chances():
    right, wrong = grid("1"), grid("2")

    def evidence(cost):
        return Evidence(right, Finding(INPUT, cost), 0, 0.0, 0.0, 0, 10, 3, 0.0, False)

    chances = {4: 0.7, 60: 0.2}
    trust = fit_trust(
        ([evidence(c)], right if index < 500 * p else wrong) for c, p in chances.items() for index in range(500)
    )
    for cost, chance in chances.items():
        assert vote([evidence(cost)], trust)[0].confidence == pytest.approx(chance, abs=0.02)
