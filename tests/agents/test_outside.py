import shlex
import sys
import threading
from contextlib import closing
from dataclasses import replace

import psutil
import pytest

from agents.outside.command import CommandSolver, python_solver
from agents.outside.replies import parse_candidates
from agents.outside.submission import SubmissionSolver
from agents.solver import Job
from dsl.inputs import InputError
from dsl.sources import load_tasks
from tests.support import EXAMPLES, flip_task, wait_until

A, B = [[1, 2], [3, 4]], [[5]]
PUZZLE = flip_task(0).puzzle


def solver_of(tmp_path, source, printed=None):
    (tmp_path / "mine.py").write_text(source)
    show_line = ([] if printed is None else printed).append
    return closing(python_solver("", str(tmp_path / "mine.py"), "solve", "mine", show_line))


def command_of(source):
    return closing(CommandSolver([sys.executable, "-u", "-c", source], "mine", lambda line: None))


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
    ],
)
def test_the_forms_of_a_reply(reply, expected):
    assert [(found.grid.tolist(), found.confidence) for found in parse_candidates(reply, "")] == expected


@pytest.mark.parametrize("reply", ["no", {"a": 1}, [[A, 80]], [[A, float("nan")]], [[[10]]], [[[1], []]], [1, 2]])
def test_rubbish_is_refused(reply):
    with pytest.raises(InputError):
        parse_candidates(reply, "")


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
    with closing(CommandSolver(shlex.split("sleep 600"), "", print)) as solver:
        assert not grids(solver.solve(job))


def test_a_submission_is_matched_by_content_in_any_order():
    solver = SubmissionSolver(EXAMPLES / "submission.json", str(EXAMPLES / "tasks"))
    count, mirror, _ = (task.puzzle for task in load_tasks(EXAMPLES / "tasks").tasks)
    reordered = replace(count, demonstrations=count.demonstrations[::-1])
    assert grids(solver.solve(Job(reordered, 0))) == [[[3] * 4], [[3] * 5]]
    assert grids(solver.solve(Job(mirror, 0))) == grids(solver.solve(Job(PUZZLE, 0))) == []
