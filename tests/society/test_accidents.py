"""Ordinary accidents, which must not cost users their work."""

import os
import shlex
import subprocess
import sys

import psutil
import pytest

import society as api
from protocols.signing import Key
from tests.support import (
    EXAMPLES,
    SOCIETY,
    agents_by_name,
    flip_task,
    flip_tasks_file,
    has_ended,
    roster_file,
    society,
    task_json,
    wait_until,
    write_json,
)

FLIPS = f"{EXAMPLES}/solver.py:solve"
GATED = """
import os, pathlib, time

def solve(task, asked=[]):
    asked.append(task)
    while len(asked) > 2 and not os.path.exists("go"):
        pathlib.Path("waiting").touch()
        time.sleep(0.02)
"""


def roster_of(folder, source, *others, **keys):
    (folder / "mine.py").write_text(source)
    return roster_file(folder, {"name": "mine", **(keys or {"solver": "mine.py:solve"})}, *others)


def bids_sealed(out, agent):
    return sum(agent in record.answered for record in api.replay(out).history().recorder.in_flight.values())


def slashes(out):
    return [row for row in api.replay(out).tables()["payments"] if row["reason"] == "unrevealed"]


@pytest.fixture
def sealed(tmp_path, start):
    """A run that waits in its third round, and an attached agent with eight sealed bids in it."""
    attach = ("attach", out := tmp_path / "run", "--name", "guest", "--solver", FLIPS)
    tasks, roster = flip_tasks_file(tmp_path, 12), roster_of(tmp_path, GATED)
    run, guest = start("run", tasks, "--society", roster, "--wait-for", 1, "--out", out), start(*attach)
    guest.wait_for("round 2:")
    wait_until(lambda: bids_sealed(out, "guest") == 8)
    return run, guest, attach


def test_an_agent_that_is_stopped_and_attached_again_at_once_reveals_its_sealed_bids(tmp_path, start, sealed):
    run, guest, attach = sealed
    guest.process.terminate()
    start(*attach).wait_for("joined")
    assert guest.wait() == 0
    assert "its bids in rounds 3, 4, 5, 6, 7, 8, 9, 10 are still sealed. Attach again" in guest.output
    (tmp_path / "go").touch()
    assert run.wait() == 0
    assert (slashes(tmp_path / "run"), agents_by_name(tmp_path / "run")["guest"]["pass_at_2"]) == ([], 1)


def test_an_agent_that_is_stopped_for_good_first_reveals_what_it_can(tmp_path, sealed):
    run, guest, _ = sealed
    guest.process.terminate()
    wait_until(lambda: (tmp_path / "run/state/attached-guest/lock").stat().st_size)
    (tmp_path / "go").touch()
    assert (guest.wait(), run.wait(), slashes(tmp_path / "run")) == (0, 0, [])
    assert agents_by_name(tmp_path / "run")["guest"]["bids"] == 10


SLOW_TO_LOAD = f"""
import json, os, sys, time
time.sleep(3 * os.path.exists("hung"))
def solve(task):
    if task["test"][0]["input"] == {flip_task(1).puzzle.test_inputs[0].tolist()}:
        open("hung", "w").close()
        time.sleep(600)
    return [[[1]]]
if __name__ == "__main__":
    for line in sys.stdin:
        print(solve(json.loads(line)), flush=True)
"""


@pytest.mark.parametrize("keys", [{"solver": "mine.py:solve"}, {"exec": shlex.join([sys.executable, "mine.py"])}])
def test_a_timeout_makes_a_slow_loading_solver_late_once(tmp_path, keys):
    if "exec" in keys and sys.platform != "linux":
        pytest.skip("only Linux tells when a program has read its task")
    roster = roster_of(tmp_path, SLOW_TO_LOAD, **keys)
    ended = api.run(flip_tasks_file(tmp_path, 5), society=roster, deadline=2, out=tmp_path / "run")
    assert [(agent.late, agent.bids) for agent in ended.summary.agents] == [(1, 4)]


def test_peak_memory_is_the_solvers_and_not_the_launchers(tmp_path):
    roster = roster_of(
        tmp_path, "held = b'x' * 300_000_000\ndef solve(task): pass", {"name": "small", "solver": FLIPS}
    )
    held_by_the_launcher = b"x" * 250_000_000
    hog, small = api.run(flip_tasks_file(tmp_path, 1), society=roster, out=tmp_path / "run").summary.agents
    assert small.peak_memory_mb < len(held_by_the_launcher) / 1e6
    assert hog.peak_memory_mb - small.peak_memory_mb == pytest.approx(300, abs=15)


def test_a_daemon_does_not_outlive_an_agent_that_was_killed(tmp_path, start):
    starts_one = "import os, sys\nos.system(sys.executable + ' daemon.py &')\n"
    (tmp_path / "daemon.py").write_text(
        "import os, time\nos.setsid()\nopen(f'{os.getpid()}.pid', 'w').close()\ntime.sleep(600)"
    )
    roster = roster_of(tmp_path, starts_one + GATED)
    run = start("run", flip_tasks_file(tmp_path, 4), "--society", roster, "--out", tmp_path / "run")
    wait_until((tmp_path / "waiting").exists)
    daemon = psutil.Process(int(wait_until(lambda: list(tmp_path.glob("*.pid")))[0].stem))
    psutil.Process(run.process.pid).children()[0].kill()
    wait_until(lambda: has_ended(daemon))


def test_a_run_resumes_in_a_folder_that_was_renamed_and_says_what_is_missing(tmp_path, start):
    (project := tmp_path / "project").mkdir()
    roster = roster_of(project, GATED, {"name": "geo", "upbringing": "geo"})
    run = start("run", flip_tasks_file(project, 4), "--society", roster, "--out", project / "runs/night")
    wait_until((project / "waiting").exists)
    run.process.terminate()
    run.wait()
    project = project.rename(tmp_path / "renamed")
    (project / "go").touch()
    solver = (project / "mine.py").rename(project / "elsewhere.py")
    refused = society("run", "--resume", "--out", project / "runs/night")
    assert (refused.returncode, "mine.py: cannot be loaded" in refused.stderr) == (2, True)
    solver.rename(project / "mine.py")
    assert api.resume(project / "runs/night").summary.pass_at_2 == 1


def test_what_resuming_needs_is_on_the_disk_before_the_first_round(tmp_path, monkeypatch):
    synced, fsync = set(), os.fsync
    monkeypatch.setattr(os, "fsync", lambda file: synced.add(os.fstat(file).st_ino) or fsync(file))
    out, unsynced, kept_in = tmp_path / "runs/night", [], Key.kept_in

    def check(folder):
        key = kept_in(folder)
        for path in (folder / "key", folder, out / "state/plan.json", out / "state", out, out.parent, tmp_path):
            unsynced.append(path.stat().st_ino not in synced)
        return key

    monkeypatch.setattr(Key, "kept_in", check)
    api.run(flip_tasks_file(tmp_path, 1), society=roster_of(tmp_path, "def solve(task): pass"), out=out)
    assert set(unsynced) == {False}


@pytest.mark.parametrize("ending", [">&-", "<&- >&- 2>&-", "2>&1 | head -1"])
def test_a_run_whose_output_nobody_reads_ends_well(tmp_path, ending):
    roster = roster_of(tmp_path, "def solve(task): print('hello')")
    run = [*SOCIETY, "run", flip_tasks_file(tmp_path, 2), "--society", roster, "--out", tmp_path / "run"]
    line = f"set -o pipefail; {shlex.join(map(str, run))} {ending}"
    ended = subprocess.run(["bash", "-c", line], capture_output=True, text=True, check=False)
    assert (ended.returncode, "Traceback" in ended.stderr) == (0, False)
    assert api.replay(tmp_path / "run").verify().commitments == 2


def test_text_that_the_terminal_cannot_show_is_escaped(tmp_path):
    tasks = write_json(tmp_path / "t.json", {"課題": task_json(flip_task(0))})
    api.run(tasks, society=roster_of(tmp_path, "", solver=FLIPS), out=tmp_path / "run")
    for flags in ([], ["--round", 1]):
        shown = society("replay", tmp_path / "run", *flags, env=os.environ | {"PYTHONIOENCODING": "latin-1"})
        assert (shown.returncode, r"\u8ab2\u984c" in shown.stdout) == (0, True)
