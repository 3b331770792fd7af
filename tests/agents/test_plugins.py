"""Plug-ins within one process: declaring, loading and searching."""

import sys
import warnings

import numpy as np
import pytest

import society
from agents.learning.cache import code_digest
from agents.registry import load_upbringing, parse_upbringing, solver_for
from agents.registry.plugins import IGNORE_INSTALLED, choose_plugins, load_plugins, using
from agents.solver import Job
from dsl.grid import same
from dsl.inputs import InputError, InputWarning
from dsl.language.evaluation import Meter
from dsl.language.expression import ADDED
from dsl.ops import all_operations
from dsl.task import Puzzle, Task
from tests.plugin_tasks import KNIGHT, SHEAR, TURNER, install, plugin_file, sheared, toy_task, winning_program
from tests.support import ARC_MINDS, flip_task, raised

pytestmark = pytest.mark.usefixtures("no_scripts_own")


@pytest.mark.parametrize("name", ARC_MINDS)
@pytest.mark.parametrize(
    ("family", "program"),
    [
        ("shear", "shear(input)"),
        ("shear, flip", "flip(shear(input), right)"),
        ("shear, shear", "shear(shear(input))"),
    ],
)
def test_each_mind_searches_with_a_new_operation_and_only_while_it_is_loaded(name, family, program):
    solver, task = raised(name), toy_task(family, 0)
    with load_plugins(SHEAR):
        assert winning_program(solver, task) == program
        assert society.run_program(program, task.puzzle.test_inputs[0]) == task.answers[0].tolist()
    assert winning_program(solver, task) is None


def test_the_enumeration_composes_it_with_other_operations():
    with load_plugins(SHEAR):
        assert winning_program(raised("composer"), toy_task("crop, shear", 0)) in (
            "shear(crop(input))",
            "shear(compact(input))",
        )


def test_the_cell_rules_learn_with_a_new_fact():
    cells, task = raised("cells"), toy_task("knights", 0)
    assert winning_program(cells, task) is None
    with load_plugins(KNIGHT):
        assert "knights(input)" in winning_program(cells, task)


def test_a_search_fills_in_colours_directions_and_choices(tmp_path):
    code = """
        @operation
        def comb(grid: Grid, colour: Colour, way: Direction, by: Literal[2, 3], kind: Literal["wrap"], unused=0):
            result = np.array([np.roll(row, number * by * way.dx) for number, row in enumerate(grid)])
            result[::2, 0] = colour
            return result.tolist()
    """
    file, program, task = plugin_file(tmp_path, code), "comb(input, 8, left, 3, 'wrap')", toy_task("shear", 1)
    pairs = [(grid, society.run_program(program, grid, plugins=file)) for grid in task.puzzle.inputs]
    *shown, (asked, answer) = [(before, np.array(after, np.uint8)) for before, after in pairs]
    with load_plugins(file):
        assert winning_program(raised("patterns"), Task("", Puzzle(tuple(shown), (asked,)), (answer,))) == program
    with pytest.raises(InputError, match="comb takes one of 2, 3 as `by`, not 4"):
        society.run_program(program.replace("3", "4"), asked, plugins=file)


def test_work_is_counted_as_declared(tmp_path):
    def spent(work):
        code = (
            f"@operation(work={work})\ndef skew(grid): return np.array([np.roll(r, n) for n, r in enumerate(grid)])"
        )
        with load_plugins(plugin_file(tmp_path, code)):
            raised("patterns").study(toy_task("shear", 0).puzzle, meter := Meter(1_000_000))
        return meter.count.work

    assert spent(30) == spent(30) < spent(1030) - 4000


def test_a_mind_is_an_upbringing_with_keys_of_its_own():
    task = flip_task(0, tests=2)
    with load_plugins(TURNER):
        bold = parse_upbringing({"like": "turner", "confidence": 1})
        assert parse_upbringing(bold.plain()) == bold
        tables = ({"mind": "turner"}, bold.plain(), {"mind": "ensemble", "members": ["turner"]})
        for table, confidence in zip(tables, (0.9, 1, 0.9), strict=True):
            _, [guess] = solver_for(parse_upbringing(table)).solve(Job(task.puzzle, 10_000)).candidates
            assert (same(guess.grid, task.answers[1]), guess.confidence) == (True, confidence)
        assert solver_for(bold).solve(Job(task.puzzle, 100)).candidates == ((), ())
        assert "turner" not in parse_upbringing({"mind": "ensemble"}).members
    with pytest.raises(InputError, match="no upbringing"):
        load_upbringing("turner")


def test_a_mind_that_never_stops_guessing_bids_its_two_surest(tmp_path):
    code = """
        @mind
        def endless(demonstrations, grid, meter):
            if len(grid) == 3:
                raise KeyError("three")
            while True:
                yield from (([[1]], 0.1), ([[2]], 0.3), ([[2]], 0.4), ([[3]], 0.2, "why"))
    """
    with load_plugins(plugin_file(tmp_path, code)):
        solver = raised("endless")
    [guesses] = solver.solve(Job(toy_task("shear", 0).puzzle, 1000)).candidates
    assert [(each.grid.item(), each.confidence, each.program) for each in guesses] == [
        (2, 0.4, "endless"),
        (3, 0.2, "why"),
    ]
    trouble = solver.solve(Job(flip_task(0).puzzle, 1000)).trouble
    assert trouble == "the mind endless of mine.py raised KeyError at line 8: 'three'"


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("def broken(:", "as it was loaded, it raised SyntaxError"),
        ("import not_there", "raised ModuleNotFoundError at line 4: No module named 'not_there'"),
        ("raise SystemExit(3)", "raised SystemExit at line 4"),
        ("def forgotten(grid): return grid", "it declares nothing"),
        ("import society; society.run(society='paper')", 'put that under if __name__ == "__main__"'),
        ("@operation\ndef op(grid): return 1 // 0", "operation op, on a sample .* ZeroDivisionError at line 5"),
        ("@operation\ndef op(grid): return grid + grid.T * 0", "grid of 4 by 7, raised ValueError.*Return None"),
        ("@operation\ndef op(grid): return 'grid'", "returned str, not a grid"),
        ("@operation\ndef op(grid): return grid[0]", "returned a 1-dimensional array"),
        ("@operation\ndef op(grid): return [[1], [1, 2]]", "rows of different lengths"),
        ("@operation\ndef op(grid): return grid + 10", "not a whole number from 0 to 9"),
        ("@operation\ndef op(grid): return grid / 7", "not a whole number"),
        ("@operation\ndef op(grid): return grid * np.nan", "not a whole number"),
        ("@operation\ndef op(grid): grid[:] = 7", "changed the grid that it was given"),
        ("@operation\ndef op(grid): return np.random.default_rng().integers(9, size=(9, 9))", "two different"),
        ("@operation\ndef op(): pass", "operation op: it must take a grid"),
        ("@operation\ndef op(number: int): pass", "first parameter must be a Grid"),
        ("@operation\ndef op(grid, by: int): pass", "annotate its parameter by with Colour"),
        ("@operation\ndef op(grid, *more): pass", r"\*more must be"),
        ("@operation\ndef op(grid: 'Unknown'): pass", "annotations cannot be read"),
        ("@operation\ndef op(grid, by: Literal[1, 'a']): pass", "the choices of by"),
        ("@operation\ndef op(grid, a: Colour, b: Colour, c: Colour): pass", "1,000 ways; the most is 256"),
        ("@operation\nasync def op(grid): pass", "goes on a plain function"),
        ("@operation(2.0)\ndef op(grid): pass", "give the cost by name"),
        ("@operation(cost=float('nan'))\ndef op(grid): pass", "its cost is a number above 0"),
        ("@operation\ndef flip(grid): pass", "operation flip: the language has that name"),
        ("@fact\ndef left(grid): pass", "fact left: the language has that name"),
        ("@operation\ndef op(grid): pass\n@fact\ndef op(grid): pass", "name op is taken by the operation op"),
        ("@fact\ndef row(grid): return grid[:1]", "fact row, .* another shape"),
        ("@mind\ndef cells(demonstrations, grid, meter): pass", "mind cells: a built-in"),
        ("@mind\ndef arc(demonstrations, grid, meter): pass", "mind arc: a built-in"),
        ("@mind\ndef mine(task): pass", r"must take \(demonstrations, grid, meter\)"),
        ("@mind\ndef mine(demonstrations, grid, meter, share=2): pass", "a key share already"),
        ("@mind\ndef mine(demonstrations, grid, meter): yield grid", "is not .grid, confidence"),
        ("@mind\ndef mine(demonstrations, grid, meter): yield grid, 7", "is not .grid, confidence"),
        ("@mind\ndef mine(demonstrations, grid, meter): yield 'grid', 1", "guessed something that is not a grid"),
        ("@mind\ndef mine(demonstrations, grid, meter): grid[:] = 7", "changed a grid"),
    ],
)
def test_a_bad_plugin_is_refused_by_name_and_leaves_nothing(tmp_path, code, cause):
    path, file = list(sys.path), plugin_file(tmp_path, code)
    with pytest.raises(InputError, match=f"^plug-in mine.py: .*{cause}"):
        society.run("synthetic", society="paper", plugins=[file], out=tmp_path / "run")
    assert (ADDED, sys.path, (tmp_path / "run").exists()) == ({}, path, False)


def test_a_missing_file_and_a_name_that_another_plugin_has(tmp_path):
    with pytest.raises(InputError, match=r"plug-in gone\.py: .*No such file"):
        choose_plugins(tmp_path / "gone.py")
    other = plugin_file(tmp_path, "@operation\ndef shear(grid): pass")
    with pytest.raises(InputError, match=r"shear\.py: the name shear is taken by the operation shear of mine\.py"):
        society.run_program("input", [[1]], plugins=[SHEAR, other])


def test_a_fault_on_a_real_grid_is_told_once_without_its_text(tmp_path):
    code = "@operation\ndef op(grid):\n    assert grid.shape != (1, 2), grid\n    return grid.T"
    with warnings.catch_warnings(record=True, action="always") as told:
        grids = ([[1, 2]], [[3, 4]], [[1], [2]])
        results = [society.run_program("op(input)", grid, plugins=plugin_file(tmp_path, code)) for grid in grids]
    assert results == [None, None, [[1, 2]]]
    assert [(each.category, str(each.message)) for each in told] == [
        (
            InputWarning,
            "the operation op of mine.py raised AssertionError at line 6; it is left out wherever it fails",
        )
    ]


def test_a_file_counts_once_however_it_is_given_or_saved(tmp_path):
    (copy := tmp_path / "shear.py").write_bytes(b"\xef\xbb\xbf" + SHEAR.read_bytes().replace(b"\n", b"\r\n"))
    with load_plugins([SHEAR, str(SHEAR), copy]) as plugins, load_plugins(copy):
        assert (len(plugins), [each.name for each in ADDED]) == (1, ["shear"])


def test_plugins_keep_their_own_modules_and_each_is_hashed_with_them(tmp_path):
    files = []
    for name, colour in (("blue", 1), ("red", 2)):
        (tmp_path / name).mkdir()
        (tmp_path / name / "helper.py").write_text(f"COLOUR = {colour}")
        files.append(
            plugin_file(tmp_path / name, f"import helper\n@operation\ndef {name}(g): return [[helper.COLOUR]]")
        )
    with load_plugins(files[0]) as before:
        results = [society.run_program(f"{name}(input)", [[0]], plugins=files) for name in ("blue", "red")]
    assert results == [[[1]], [[2]]]
    (tmp_path / "blue" / "helper.py").write_text("COLOUR = 3  # edited")
    assert society.run_program("blue(input)", [[0]], plugins=files[0]) == [[3]]
    assert choose_plugins(files[0]) != before and "helper" not in sys.modules


def test_caches_tell_plugins_apart(tmp_path):
    digests = [code_digest()]
    for body in ("grid.T", "grid[::-1]", "grid.T"):
        with load_plugins(plugin_file(tmp_path, f"@operation\ndef op(grid): return {body}")):
            digests.append(code_digest())
    assert len(set(digests)) == 3 and digests[1] == digests[3] and digests[0] == code_digest()
    assert "op" not in all_operations()


def test_a_script_has_its_own_operations_at_once_and_may_define_them_again():
    for turns, result in ((0, [[1, 2]]), (1, [[2], [1]])):

        @society.operation(cost=1.0)
        def shear(grid: society.Grid, turns=turns) -> society.Grid:
            return np.rot90(grid, turns)

        assert society.run_program("shear(input)", [[1, 2]]) == result
    assert society.run_program("shear(input)", [[1, 2], [1, 2]], plugins=SHEAR) == [[1, 2], [2, 1]]


def test_solve_has_a_scripts_own_operations_and_a_files():
    task = toy_task("shear, flip", 0)

    def programs(**options):
        [attempts] = society.solve(task, society="patterns", budget="fast", **options)
        return [each.program for each in attempts if each.grid == task.answers[0].tolist()]

    assert (programs(plugins=[SHEAR]), programs()) == (["flip(shear(input), right)"], [])
    society.operation(sheared)
    assert programs() == ["flip(sheared(input), right)"]


def test_an_installed_plugin_is_found_without_being_run(tmp_path, monkeypatch):
    mark = install(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    [plugin] = choose_plugins()
    assert (plugin.name, mark.exists()) == ("shears", False)
    with using([plugin]):
        assert [each.name for each in ADDED] == ["shear"]
    monkeypatch.setenv(IGNORE_INSTALLED, "1")
    with pytest.raises(InputError, match='If "shear" is from a plug-in'):
        society.run_program("shear(input)", [[1]])
