import shlex
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace

import psutil
import pytest

from agents.outside.command import outside_solver
from agents.outside.replies import parse_reply
from agents.outside.submission import SubmissionSolver
from agents.solver import Job
from agents.spec import AgentSpec
from dsl.inputs import InputError
from dsl.sources import load_tasks
from tests.support import EXAMPLES, flip_task, has_ended, wait_until

A, B = [[1, 2], [3, 4]], [[5]]
PUZZLE = flip_task(0).puzzle


def solver_of(tmp_path, source, printed=None, name="mine.py"):
    (tmp_path / name).write_text(source)
    show_line = ([] if printed is None else printed).append
    return closing(outside_solver(AgentSpec("mine", solver=f"{tmp_path / name}:solve"), show_line))


def command_of(source):
    return closing(outside_solver(AgentSpec("mine", exec=shlex.join([sys.executable, "-u", "-c", source])), print))


def grids(solution):
    return [candidate.grid.tolist() for candidate in solution.candidates[0]]


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        (None, []),
        ([], []),
        (A, [(A, 0.5)]),
        ([A], [(A, 0.5)]),
        ([A, 0.9], [(A, 0.9)]),
        ([A, B], [(A, 0.5), (B, 0.25)]),
        ([[A, 1], B, A], [(A, 1), (B, 0.25)]),
        ([[B, 0.7], [A, 0.1]], [(B, 0.7), (A, 0.1)]),
        ({"grid": A, "confidence": 0.9}, [(A, 0.9)]),
        ({"guesses": [{"grid": A}, [B, 0.1]], "price": 5}, [(A, 0.5), (B, 0.1)]),
        ({}, []),
        ([A, None], [(A, 0.5)]),
        ([None, A], [(A, 0.25)]),
    ],
)
def test_the_forms_of_a_reply(reply, expected):
    parsed = parse_reply(reply, "")
    assert ([(found.grid.tolist(), found.confidence) for found in parsed.candidates], parsed.trouble) == (
        expected,
        "",
    )


@pytest.mark.parametrize("reply", ["no", {"a": 1}, [[A, 80]], [[A, float("nan")]], [[[10]]], [[[1], []]], [1, 2]])
def test_rubbish_is_refused(reply):
    parsed = parse_reply(reply, "")
    assert (parsed.candidates, parsed.trouble[:10]) == ((), "bad answer")


@pytest.mark.parametrize("bad", ["[[1, 2], [3]]", "[]", "[1, 2]", "[[11]]", "([[1]], 80)", "{1, 2}", "'none'"])
def test_a_bad_grid_does_not_cost_the_good_one(tmp_path, bad):
    source = f"replies = [[{A}, {bad}], [{bad}, {A}]]\ndef solve(task): return replies.pop(0)"
    with solver_of(tmp_path, source) as solver:
        for place in (2, 1):
            solution = solver.solve(Job(PUZZLE, 0))
            assert (grids(solution), solution.trouble[:19]) == ([A], f"bad answer: grid {place}:")


def test_a_solver_may_print_use_arrays_and_have_its_own_dsl(tmp_path):
    (tmp_path / "dsl.py").write_text("COLOUR = 7")
    source = """
import dsl, numpy
print("loading")
def solve(task):
    print(sorted(task), len(task["test"]), sorted(task["test"][0]))
    return [(numpy.full((1, 2), dsl.COLOUR), numpy.float32(0.5))]
"""
    printed = []
    with solver_of(tmp_path, source, printed) as solver:
        solution = solver.solve(Job(flip_task(0, tests=2).puzzle, 0))
        wait_until(lambda: len(printed) == 3)
    assert (grids(solution), solution.trouble, len(solution.candidates)) == ([[[7, 7]]], "", 2)
    assert printed[:2] == ["loading", "['test', 'train'] 1 ['input']"]


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("1 / 0", "ZeroDivisionError: division by zero (mine.py, line 6)"),
        ("raise SystemExit(3)", "SystemExit"),
        ("os._exit(3)", "exited with status 3"),
        ("os.kill(os.getpid(), 9)", "killed by signal 9"),
        ("return {1, 2}", "returned a set"),
        ("return [[[1, 2], [3]]]", "ragged grid"),
        ("return 'x' * 3_000_000", "more than 1 MB"),
    ],
)
def test_a_fault_costs_one_task_and_is_explained(tmp_path, fault, cause):
    source = f"""import os
MARK = {str(tmp_path / "failed once")!r}
def solve(task):
    if not os.path.exists(MARK):
        open(MARK, "w").close()
        {fault}
    return [[[1]]]
"""
    with solver_of(tmp_path, source) as solver:
        first, second = (solver.solve(Job(PUZZLE, 0)) for _ in range(2))
    assert not grids(first)
    assert cause in first.trouble
    assert (grids(second), second.trouble) == ([[[1]]], "")


def test_a_hung_solver_is_killed_with_its_children(tmp_path):
    source = """
import subprocess, time
def solve(task):
    print(subprocess.Popen(["sleep", "600"]).pid)
    time.sleep(600)
"""
    printed, job = [], Job(PUZZLE, 0)
    with solver_of(tmp_path, source, printed) as solver:
        working = threading.Thread(target=solver.solve, args=(job,))
        working.start()
        sleeper = psutil.Process(int(wait_until(lambda: printed)[0]))
        job.abandoned.set()
        working.join()
        wait_until(lambda: not sleeper.is_running() or sleeper.status() == psutil.STATUS_ZOMBIE)


@pytest.mark.parametrize(
    ("source", "cause"),
    [("import no_such_module", "ModuleNotFoundError"), ("def solve(:", "SyntaxError"), ("", "no function named")],
)
def test_a_solver_that_cannot_be_loaded_is_bad_input(tmp_path, source, cause):
    with pytest.raises(InputError, match=f"mine.py: cannot be loaded: .*{cause}"):
        solver_of(tmp_path, source)


def test_a_command_may_answer_one_task_and_exit():
    with command_of("input(); print('[[[4]]]', end='')") as solver:
        assert [grids(solver.solve(Job(PUZZLE, 0))) for _ in range(3)] == [[[[4]]]] * 3


def test_a_stray_line_is_never_taken_for_another_tasks_answer():
    source = "import json, sys\nfor line in sys.stdin: print(7); print([json.loads(line)['test'][0]['input']])"
    with command_of(source) as solver:
        solutions = [solver.solve(Job(flip_task(number).puzzle, 0)) for number in range(3)]
    assert [(grids(solution), solution.trouble[:10]) for solution in solutions] == [([], "bad answer")] * 3


def test_a_command_that_never_reads_can_still_be_abandoned():
    large = replace(PUZZLE, demonstrations=((PUZZLE.inputs[0].repeat(10, 0).repeat(7, 1),) * 2,) * 32)
    job = Job(large, 0)
    threading.Timer(0.2, job.abandoned.set).start()
    with closing(outside_solver(AgentSpec("mine", exec="sleep 600"), print)) as solver:
        assert not grids(solver.solve(job))


def test_a_submission_is_matched_by_content_in_any_order():
    solver = SubmissionSolver(EXAMPLES / "submission.json", str(EXAMPLES / "tasks"))
    count, mirror, _ = (task.puzzle for task in load_tasks(EXAMPLES / "tasks").tasks)
    reordered = replace(count, demonstrations=count.demonstrations[::-1])
    assert grids(solver.solve(Job(reordered, 0))) == [[[3] * 4], [[3] * 5]]
    assert grids(solver.solve(Job(mirror, 0))) == grids(solver.solve(Job(PUZZLE, 0))) == []


POOLED = """
import multiprocessing, neighbour

def mirror(grid):
    return neighbour.mirror(grid)

def solve(task):
    with multiprocessing.get_context({method!r}).Pool(1) as pool:
        return pool.map(mirror, [[[1, 2]]])

if __name__ == "__main__":
    raise SystemExit("this is for python file.py alone")
"""


@pytest.mark.parametrize(
    ("method", "name"),
    [
        ("spawn", "my-solver.py"),
        ("spawn", "mine.v2.py"),
        ("spawn", "shim"),
        ("forkserver", "a.py"),
        ("fork", "a.py"),
    ],
)
def test_a_solver_may_use_a_pool_of_processes_whatever_its_file_is_named(tmp_path, method, name):
    (tmp_path / "neighbour.py").write_text("def mirror(grid): return [row[::-1] for row in grid]")
    with solver_of(tmp_path, POOLED.format(method=method), name=name) as solver:
        assert grids(solver.solve(Job(PUZZLE, 0))) == [[[2, 1]]]


def test_a_solver_reads_its_own_scripts_pickles_and_its_files_are_flushed_at_the_end(tmp_path):
    source = f"""
import pickle
class Model: pass
model = pickle.loads(b"c__main__\\nModel\\n)R.")
notes = open({str(tmp_path / "notes")!r}, "w")
def solve(task):
    notes.write(type(model).__name__)
"""
    with solver_of(tmp_path, source) as solver:
        assert not solver.solve(Job(PUZZLE, 0)).trouble
    assert (tmp_path / "notes").read_text() == "Model"


def test_a_solver_that_dies_is_noticed_though_its_fork_lives_and_a_daemon_ends_with_it(tmp_path):
    source = """
import os, time
def solve(task):
    if not os.fork():
        os.setsid()
        if not os.fork():
            print(os.getpid())
            time.sleep(600)
        os._exit(0)
    while not os.path.exists(__file__ + ".go"):
        time.sleep(0.01)
    os._exit(3)
"""
    printed = []
    with solver_of(tmp_path, source, printed) as solver, ThreadPoolExecutor(1) as thread:
        solving = thread.submit(solver.solve, Job(PUZZLE, 0))
        daemon = psutil.Process(int(wait_until(lambda: printed)[0]))
        (tmp_path / "mine.py.go").touch()
        assert "exited with status 3" in solving.result().trouble
        wait_until(lambda: has_ended(daemon))


def test_what_a_solver_prints_for_one_task_is_bounded(tmp_path):
    printed = []
    with solver_of(tmp_path, "def solve(task):\n    for _ in range(2000): print('x' * 1023)", printed) as solver:
        solver.solve(Job(PUZZLE, 0))
    assert (len(printed), printed[-1]) == (257, "(over 256 KB for one task, so the rest is dropped)")
