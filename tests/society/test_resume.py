import json
import resource
import signal
from itertools import islice

import psutil
import pytest

import society
from society.processes import supervisor
from society.processes.agent_process import MAX_RESTARTS
from tests.society.kills import Gauntlet, outcome
from tests.support import EXAMPLES, agents_by_name, flip_tasks_file, wait_until
from tests.support import society as command

WAITS = """
import os, pathlib, time

def solve(task, asked=[]):
    asked.append(task)
    while len(asked) > 4 and not os.path.exists("go"):
        pathlib.Path("waiting").touch()
        time.sleep(0.02)
    return [(task["test"][0]["input"], 0.3)]
"""


def choices_in(folder):
    (folder / "waits.py").write_text(WAITS)
    (folder / "roster.toml").write_text(
        f"window = 3\n[[agent]]\nname = 'flips'\nsolver = '{EXAMPLES}/solver.py:solve'\n"
        "[[agent]]\nname = 'waits'\nsolver = 'waits.py:solve'"
    )
    return flip_tasks_file(folder, 30), "--society", folder / "roster.toml"


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    tasks, _, roster = choices_in(folder := tmp_path_factory.mktemp("unbroken"))
    (folder / "go").touch()
    return outcome(society.run(tasks, society=roster, out=folder / "run").folder)


@pytest.fixture
def halted(tmp_path, start):
    """A run that waits in its fifth round until a file named `go` is made."""
    run = start("run", *choices_in(tmp_path), "--out", tmp_path / "run")
    wait_until((tmp_path / "waiting").exists)
    return run


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGINT])
def test_a_stopped_run_goes_on_to_the_same_end(tmp_path, halted, unbroken, number):
    out = tmp_path / "run"
    assert "still going" in command("run", "--resume", "--out", out).stderr
    halted.process.send_signal(number)
    halted.wait()
    (tmp_path / "go").touch()
    if number == signal.SIGKILL:
        assert (
            "differs in blind" in command("run", *choices_in(tmp_path), "--blind", "--resume", "--out", out).stderr
        )
    (tmp_path / "flips.json").unlink()
    assert society.resume(out).summary.status == "complete"
    assert outcome(out) == unbroken
    assert json.loads((out / "submission.json").read_text()) == society.replay(out).submission()
    assert society.resume(out).summary == society.replay(out).summary()


def test_an_attached_agent_and_its_run_say_how_to_go_on_together(tmp_path, start, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tasks, *_ = choices_in(tmp_path)
    attach = ("attach", out := tmp_path / "run", "--name", "mine", "--solver", tmp_path / "waits.py:solve")
    run, agent = start("run", tasks, "--society", "geo", "--wait-for", 1, "--out", out), start(*attach)
    wait_until((tmp_path / "waiting").exists)
    run.process.kill()
    assert agent.wait() == 1
    assert "If the run is to resume, attach again first" in agent.output
    assert "Traceback" not in agent.output

    run = start("run", "--resume", "--out", out)
    run.wait_for(f"mine keeps its seats if it is back in 30 s: society attach {out} --name mine")
    run.process.send_signal(signal.SIGINT)
    assert run.wait() == 1
    assert "attach mine again" in run.output


def test_a_run_whose_time_went_on_loading_gets_more_when_it_resumes(tmp_path):
    (tmp_path / "slow.py").write_text("import time\ntime.sleep(3)\nsolve = lambda task: None")
    (roster := tmp_path / "roster.toml").write_text('[[agent]]\nname = "x"\nsolver = "slow.py:solve"')
    first = command(
        "run", flip_tasks_file(tmp_path, 2), "--society", roster, "--time-limit", 1, "--out", tmp_path / "run"
    )
    assert "used up before any task had settled" in first.stderr
    assert first.stdout.startswith("No score on 0 of 2 tasks (out of time)")
    assert society.resume(tmp_path / "run").summary.status == "complete"


def test_kills_at_random_moments_lose_nothing_and_pay_nothing_twice(tmp_path):
    assert 3 in islice(Gauntlet(tmp_path, tasks=60).survive(kills=3), 20)


def agent_named(name, run, but=None):
    def found():
        children = psutil.Process(run.process.pid).children()
        return [each for each in children if each != but and f'"name":"{name}"' in "".join(each.cmdline())]

    return wait_until(found)[0]


def test_a_crashed_agent_is_started_again_and_keeps_its_seats(tmp_path, halted, unbroken):
    agent_named("waits", halted).kill()
    halted.wait_for("waits: was killed by signal 9, and starts again")
    (tmp_path / "go").touch()
    assert halted.wait() == 0
    assert outcome(tmp_path / "run") == unbroken


def test_one_that_keeps_crashing_is_given_up_on(tmp_path, halted):
    victim = None
    for _ in range(1 + MAX_RESTARTS):
        (victim := agent_named("waits", halted, but=victim)).kill()
    assert halted.wait() == 0
    assert halted.output.count("starts again") == MAX_RESTARTS
    assert agents_by_name(tmp_path / "run")["flips"]["pass_at_2"] == 1


def test_a_member_that_hangs_as_it_loads_stops_the_run_with_its_name(tmp_path, monkeypatch):
    monkeypatch.setattr(supervisor, "LOADING_SECONDS", 0)
    (tmp_path / "hangs.py").write_text("import time\ntime.sleep(600)")
    (tmp_path / "roster.toml").write_text('[[agent]]\nname = "x"\nsolver = "hangs.py:solve"')
    with pytest.raises(society.RunAbortedError, match="agent x did not load in 1 seconds"):
        society.run(
            flip_tasks_file(tmp_path, 1), society=tmp_path / "roster.toml", deadline=1, out=tmp_path / "run"
        )


def test_a_disk_that_fills_stops_the_run_with_a_journal_that_resumes(tmp_path, unbroken):
    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (400_000, 400_000))

    (tmp_path / "go").touch()
    stopped = command("run", *choices_in(tmp_path), "--out", out := tmp_path / "run", preexec_fn=small_disk)
    assert (stopped.returncode, "Traceback" in stopped.stderr) == (1, False)
    assert f"disk may be full. To go on: society run --resume --out {out}" in stopped.stderr
    assert 0 < society.replay(out).summary().tasks < 30
    society.resume(out)
    assert outcome(out) == unbroken


def test_a_folder_with_no_run_cannot_resume_and_is_left_alone(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(society.InputError, match="no run that can resume"):
        society.resume(tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]


@pytest.mark.parametrize(
    ("other", "difference"),
    [(["--blind"], "blind"), (["--limit", 1], "tasks"), (["--society", "geo"], "society"), ([], None)],
)
def test_a_complete_run_is_shown_only_to_the_command_that_made_it(tmp_path, other, difference):
    (roster := tmp_path / "roster.toml").write_text(f"[[agent]]\nname = 'x'\nsolver = '{EXAMPLES}/solver.py:solve'")
    society.run(tasks := flip_tasks_file(tmp_path, 2), society=roster, out=tmp_path / "run")
    again = command("run", tasks, "--society", roster, *other, "--out", tmp_path / "run", "--resume")
    assert again.returncode == (2 if difference else 0)
    assert (f"differs in {difference};" if difference else "already complete") in again.stderr
