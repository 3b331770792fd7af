"""Programs are data: whatever their text, they give a grid, nothing, or a sentence that says what is wrong."""

import json
import random
import re

import numpy as np
import pytest

import society
from dsl.inputs import InputError
from dsl.language import checking
from dsl.language.checking import CheckedBatch, Limits
from dsl.language.evaluation import Batch
from dsl.language.expression import INPUT, OPERATIONS, call, operation
from dsl.language.types import Type, between
from dsl.language.values import Colour, Grid
from dsl.ops import FAMILIES, _in_order, all_operations, forms
from dsl.programs.parsing import MAX_DEPTH, parse_expression, parse_program
from dsl.programs.stages import stages, without_skills
from tests.dsl.fuzz import STORED, fuzz
from tests.support import ROOT, grid

pytestmark = pytest.mark.usefixtures("kernels")

ROWS = grid("1102;1002;0030").tolist()
P, F = "objects(input, 'pieces')", "objects(input, 'whole')"
FULL = np.random.default_rng(0).integers(1, 10, (30, 30)).tolist()


def nested(pattern, count, inner="input"):
    for _ in range(count):
        inner = pattern.format(inner)
    return inner


@pytest.mark.parametrize(
    ("program", "message"),
    [
        ("class_colour(input, line_number(input, (100000000, 0)))", "line_number takes steps of up to 60 cells"),
        ("swap(input, 99, 2)", r"swap takes a colour from 0 to 9 \(10 is clear\) as `first`, not 99"),
        ("where(coloured(input), -1)", "as `layer`, not -1"),
        ("swap(input, True, 2)", 'not part of the grid language: "True"'),
        ("scale(input, 3000000000)", "numbers of up to 31 bits"),
        (f"scale(input, 0x{'f' * 5000})", "not part of the grid language"),
        ("flip(input, 2)", "flip takes a direction"),
        ("smear(input, (0, 0))", r"other than \(0, 0\)"),
        (f"flip({P}, down)", "flip takes a grid as `grid`, but objects gives objects"),
        ("then(input, 3)", "then takes a grid as `second`, not 3"),
        ("first(around(input, 'ring'))", "what `look` gives"),
        ("grow(input, 'rign')", "one of 'sides', 'corners', 'ring', 'wide' as `neighbourhood`, not \"rign\""),
        ("mosaic(input, '01;2')", "equal rows"),
        (f"picture('{'1' * 31}')", "equal rows"),
        ("remainder(input, 0)", "a number from 1 to"),
        ("recolour(input, 1, 2, 3)", "recolour takes 1, 3, 5 or more arguments, not 4"),
        ("stack()", "stack takes 1, 2, 3 or more arguments, not 0"),
        (f"every(coloured(input), coloured(colour_of({P}, 'main')))", "cannot mix"),
        ("equal(1, 1)", "needs a value for each cell"),
        ("commonest(input)", "a program gives a grid, but commonest gives a number"),
        ("flip(input, down)\0", "not a program"),
        ("picture('\ud800')", "not a program"),
        (nested("crop({})", MAX_DEPTH + 1), "more than 100 operations"),
        (nested("then({0}, {0})", 7, "crop(input)"), "more than 100 operations"),
        ("stack(" + "input, " * 10**6 + ")", "the most is 32,000"),
    ],
    ids=lambda value: ascii(value[:40]),
)
def test_a_wrong_type_range_or_size_is_refused_when_parsed(program, message):
    with pytest.raises(InputError, match=message):
        parse_program(program)


@pytest.mark.parametrize(
    "program",
    [
        "swap(input, linear(cell_total(input), 20, 0), 2)",
        "tinted(input, linear(cell_total(input), -1, 0))",
        "fitted(input, input, linear(cell_total(input), -100000000, 0))",
        "scale(input, quotient(4, linear(cell_total(input), 0, 0)))",
        "class_colour(input, line_number(input, (60, 0)))",
        f"in_reverse(input, spread({P}, identity({P}, 'shape')))",
        f"spread({P}, measure({F}, 'size'))",
        f"draw(moved({P}, all_go({F}, down)))",
        f"draw(link({P}, linear(measure({P}, 'size'), 1000, 0), 'direct'))",
        f"grow(painted({P}, linear(measure({P}, 'size'), 50, 0)), 'ring')",
        "squeeze(middle(input, 0, 0))",
        "crop(mosaic(mosaic(picture('0000000000'), '0000000'), '0'))",
        "linear(ring_number(input), 1, -1)",
    ],
)
def test_a_computed_value_out_of_range_makes_a_program_not_apply(program):
    assert society.run_program(program, ROWS) is None


def test_a_grid_on_the_way_may_be_larger_than_arc_allows():
    assert society.run_program("half(mosaic(input, '00;00'), up_left)", FULL) == FULL


def test_objects_with_their_whole_boxes_can_be_matched():
    program = "stack(draw(completed(boxes(objects(input, 'pieces')), 'same')), input)"
    before, after = grid("1120011;1220000;0222000"), grid("1120011;1220012;0222000")
    assert society.run_program(program, before.tolist()) == after.tolist()


@pytest.mark.parametrize(
    ("program", "message"),
    [
        (nested("until_stable(rotate({}, 1))", 1, nested("all_turns(then(shift(input, up), {}))", 12)), "units of"),
        (nested("in_each_box(objects(mosaic(input, '0'), 'colours'), {})", 12), "units of work|MB of values"),
        (
            "stack({})".format(", ".join(f"first(look(input, ({y}, {x})))" for y in range(30) for x in range(30))),
            "more than 16 MB of values",
        ),
    ],
    ids=("turns", "boxes", "memory"),
)
def test_a_program_that_needs_too_much_is_stopped(program, message, monkeypatch):
    monkeypatch.setattr(checking, "MAX_WORK", 100_000)
    monkeypatch.setattr(checking, "MAX_BYTES", 16 << 20)
    with pytest.raises(InputError, match=message):
        society.run_program(program, FULL)


def test_a_program_is_stopped_by_the_clock_but_not_for_the_time_spent_compiling(monkeypatch):
    now = {"seconds": 0, "kernels": 0}
    monkeypatch.setattr(checking, "compiled_count", lambda: now["kernels"])
    monkeypatch.setattr(checking.time, "thread_time", lambda: now["seconds"])
    batch = CheckedBatch([grid("12")], limits=Limits(10))
    now.update(seconds=30, kernels=1)
    assert batch.values(parse_program("flip(input, right)"))[0].tolist() == [[2, 1]]
    now.update(seconds=41)
    with pytest.raises(InputError, match="more than 10 seconds"):
        batch.values(parse_program("flip(input, down)"))


def test_the_deepest_program_can_be_run_printed_and_taken_apart():
    for pattern, count in (("crop({})", MAX_DEPTH), ("skill('s', {}, crop(input))", MAX_DEPTH // 2)):
        program = parse_program(text := nested(pattern, count))
        assert repr(program) == text
        assert society.run_program(text, ROWS) == ROWS
        assert len(stages(without_skills(program))) == count


def test_a_skill_is_checked_inside_an_unchecked_search_and_costs_the_same_work():
    wild = parse_program(f"painted({P}, colour_of({F}, 'main'))")
    assert Batch([grid("10203")]).values(call(forms.skill, "s", INPUT, wild)) is None
    plain, guarded = Batch([grid("10203")]), CheckedBatch([grid("10203")])
    for batch in (plain, guarded):
        batch.values(parse_program(f"then(flip(input, right), until_stable(picked({P}, 'largest')))"))
    assert plain.meter.count == guarded.meter.count
    assert plain.meter.count.work > 0


def test_random_programs_with_extreme_values_cause_no_fault():
    applied, outcomes = fuzz(24, seed=0)
    assert all_operations().keys() - applied.keys() == set()
    assert min(outcomes[outcome] for outcome in ("refused", "stopped by a check", "did not apply")) > 100


@pytest.mark.filterwarnings("ignore::SyntaxWarning")
def test_a_damaged_program_is_refused_or_runs():
    rng, programs = random.Random(0), [case["program"] for case in json.loads(STORED)["cases"]]
    words = [re.findall(r"\w+|'[^']*'|\S", program) for program in programs]
    ran = 0
    for _ in range(3000):
        parts = list(rng.choice(words))
        parts[rng.randrange(len(parts))] = rng.choice(rng.choice(words))
        try:
            ran += society.run_program("".join(parts), ROWS) is not None
        except InputError as error:
            assert len(str(error).splitlines()) == 1
    assert 100 < ran < 2000


def test_every_text_but_a_skills_label_has_its_choices_declared():
    assert [
        (each.name, parameter.name)
        for each in all_operations().values()
        for parameter in each.signature.fixed
        if Type.TEXT in parameter.domain.types and not parameter.domain.allows
    ] == [("skill", "name")]


def test_the_shipped_libraries_still_solve_their_tasks():
    libraries = sorted((ROOT / "society" / "experiments" / "shipped").glob("*-skills.json"))
    solved = [task for path in libraries for task in json.loads(path.read_text())["solved"]]
    assert len(libraries) == 2
    for task in solved:
        for before, after in task["demonstrations"]:
            assert society.run_program(task["program"], grid(before).tolist()) == grid(after).tolist()


@pytest.fixture
def declare():
    """`operation`, for operations that last only as long as the test."""
    known = set(all_operations())
    yield operation
    for name in OPERATIONS.keys() - known:
        del OPERATIONS[name]
    _in_order.cache_clear()


def test_a_plain_function_declared_later_gets_every_check(declare):
    @declare(cost=2.0, accepts={"row": between(0, 29)})
    def stripe(grid: Grid, row: int, colour: Colour) -> Grid | None:
        result = grid.copy()
        result[row] = 2 * colour
        return result

    assert all_operations()["stripe"].takes == ("Grid", "int", "Colour")
    assert society.run_program("flip(stripe(input, 0, 2), down)", [[1], [1]]) == [[1], [4]]
    assert society.run_program("stripe(input, 5, 2)", [[1]]) is None
    assert society.run_program("crop(swap(stripe(input, 0, 9), 1, 2))", [[1]]) is None
    for wrong in ("stripe(input, 30, 2)", "stripe(input, 0, 11)", "stripe(3, 0, 1)", "stripe(input)"):
        with pytest.raises(InputError, match="stripe takes"):
            parse_expression(wrong)


def test_a_function_that_does_not_say_its_types_is_refused(declare):
    with pytest.raises(TypeError, match="annotate size with one of Grid"):

        @declare(cost=1.0)
        def vague(grid: Grid, size: float) -> Grid: ...


def test_operations_are_ordered_by_family_whatever_their_file_or_when_they_were_declared(declare):
    @declare(cost=1.0)
    def zeta(grid: Grid) -> Grid: ...

    @declare(cost=1.0)
    def alpha(grid: Grid) -> Grid: ...

    assert list(all_operations())[-2:] == ["alpha", "zeta"]
    assert list(dict.fromkeys(each.family for each in all_operations().values())) == [*FAMILIES, "other"]
