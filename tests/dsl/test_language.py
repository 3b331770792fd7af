import re
from pathlib import Path

import numpy as np
import pytest

import society
from dsl.inputs import InputError
from dsl.language.checking import CheckedBatch
from dsl.language.evaluation import Batch, Meter, OutOfWorkError
from dsl.language.values import CLEAR
from dsl.ops import all_operations
from dsl.perception.objects import Objects
from dsl.programs.parsing import parse_expression, parse_program
from dsl.programs.reference import reference
from dsl.programs.running import run_program
from tests.support import ROOT, grid

LINES = Path(__file__).with_name("operation_examples.txt").read_text().splitlines()
EXAMPLES = [line.split(" | ") for line in LINES if line and not line.startswith("#")]
SHORTHAND = {"P": "objects(input, 'pieces')", "F": "objects(input, 'figures')"}

pytestmark = pytest.mark.usefixtures("kernels")


def written(value):
    if isinstance(value, tuple):
        return " ".join(map(written, value))
    rows = np.atleast_2d(value.labels if isinstance(value, Objects) else value).astype(int)
    return ";".join("".join("." if cell in (-1, CLEAR) else str(cell) for cell in row) for row in rows)


@pytest.mark.parametrize(("before", "program", "after"), EXAMPLES, ids=[program for _, program, _ in EXAMPLES])
def test_an_operation_and_its_printed_form(before, program, after):
    text, given = re.sub(r"\b[PF]\b", lambda match: SHORTHAND[match[0]], program), grid(before)
    values = CheckedBatch([given]).values(parse_expression(text))
    assert (written(values[0]) if values else "none") == after
    assert repr(parse_expression(text)) == text
    assert written(given) == before, "operations leave their arguments alone"


def test_every_operation_has_an_example_and_a_description():
    shown = set(re.findall(r"(\w+)\(", "".join(program for _, program, _ in EXAMPLES)))
    assert all_operations().keys() - shown == set()
    assert all(operation.function.__doc__ for operation in all_operations().values())


@pytest.mark.parametrize(
    "text", ["", "3", "flip(input", "__import__('os')", "input.T", "nothing(input)", "(" * 9999]
)
def test_what_is_not_a_program_is_refused(text):
    with pytest.raises(InputError):
        parse_program(text)


def test_a_program_that_gives_no_arc_grid_gives_none():
    for text in ("solid(input)", "where(coloured(rotate(input, 1)), input)"):
        assert run_program(parse_program(text), grid("102;000")) is None


def test_work_is_counted_once_for_each_part_and_stops_at_the_limit():
    batch, program = (
        Batch([grid("12")] * 3, Meter(1000)),
        parse_program("join(rotate(input, 2), rotate(input, 2), down)"),
    )
    batch.values(program)
    batch.values(program)
    assert batch.meter.count.grids == 6
    with pytest.raises(OutOfWorkError):
        batch.meter.part(0.5).spend(600)
    assert 0 < batch.meter.left < 400


def test_the_documented_table_is_current():
    assert (ROOT / "docs" / "operations.md").read_text(encoding="utf-8") == reference()


def test_a_bid_program_runs_through_the_api():
    assert society.run_program("flip(input, right)", [[1, 2]]) == [[2, 1]]
    assert society.run_program("crop(input)", [[0]]) is None
    with pytest.raises(InputError, match="flip takes 2 arguments"):
        society.run_program("flip(input)", [[1]])
