"""Programs that version 1 of the language printed, with the grids that it made of them."""

import json
import re

import pytest

import society
from tests.support import ROOT, grid

CASES = json.loads((ROOT / "tests" / "stored" / "language-1.json").read_text())["cases"]


@pytest.mark.usefixtures("kernels")
def test_every_stored_program_gives_the_grid_that_it_gave():
    def outcome(case):
        rows = society.run_program(case["program"], grid(case["input"]).tolist())
        return rows and ";".join("".join(map(str, row)) for row in rows)

    assert [case["program"] for case in CASES if outcome(case) != case["output"]] == []


def test_the_stored_programs_use_every_operation_of_version_1():
    assert (
        len({name for case in CASES if case["output"] for name in re.findall(r"(\w+)\(", case["program"])}) == 241
    )
