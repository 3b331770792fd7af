import json
import os
import pty
import shutil
import signal
import subprocess

import psutil
import pytest

import society as api
from tests.support import (
    EXAMPLES,
    SOCIETY,
    agents_by_name,
    flip_task,
    flip_tasks_file,
    has_ended,
    society,
    task_json,
    wait_until,
    write_json,
)


def test_the_papers_market_from_run_to_replay_and_score(tmp_path):
    out = tmp_path / "dossier d'été"
    ran = society("run", "synthetic", "--society", "paper", "--rules", "paper", "--out", out, "--json")
    summary = json.loads(ran.stdout)
    assert ran.returncode == 0
    assert summary == json.loads((out / "summary.json").read_text())
    assert (summary["tasks"], summary["status"]) == (24, "complete")
    assert summary["pass_at_2"] > 0.75
    assert len({agent["pid"] for agent in summary["agents"]}) == 5
    assert {agent["parameters"] for agent in summary["agents"]} == {326_800}
    assert {path.name for path in out.iterdir()} == {
        "journal.db",
        "submission.json",
        "summary.json",
        "state",
        "logs",
    }
    assert all(json.loads(line)["event"] for log in (out / "logs").iterdir() for line in log.open())
    assert "\x1b" not in ran.stderr

    scored = society("score", out / "submission.json", "--truth", "synthetic", "--json")
    assert json.loads(scored.stdout)["pass_at_2"] == summary["pass_at_2"]
    alone = shutil.copy(out / "journal.db", tmp_path / "copy.db")
    assert json.loads(society("replay", alone, "--json").stdout) == summary
    assert society("replay", alone, "--verify").stdout.startswith("Verified")
    story = society("replay", alone, "--round", 1).stdout
    assert all(words in story for words in ("Round 1: task geometry-1", "(input)", "as its price"))
    [lot] = json.loads(society("replay", alone, "--round", 1, "--json").stdout)["lots"]
    assert lot["solved"] is True
    assert lot["answer"] in [bid["grid"] for bid in lot["bids"]]
    assert "half the bounty" in society("replay", alone, "--rules", "evidence").stdout


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="needs a way to choose cores")
def test_one_core_and_all_cores_give_the_same_results(tmp_path):
    def outcome(name, cores):
        arguments = ("run", "--limit", 8, "--seed", 3, "--budget", "fast", "--out", tmp_path / name)
        ran = society(*arguments, preexec_fn=lambda: os.sched_setaffinity(0, cores))
        assert ran.returncode == 0
        assert name == "all" or "compiling" not in ran.stderr, "a second run finds every kernel in the cache"
        balances = {name: (a["earned"], a["reputation"]) for name, a in agents_by_name(tmp_path / name).items()}
        return (tmp_path / name / "submission.json").read_bytes(), balances

    cores = os.sched_getaffinity(0)
    submission, balances = outcome("all", cores)
    assert (submission, balances) == outcome("one", {min(cores)})
    assert any(earned for earned, _ in balances.values())


def test_the_example_roster_through_the_api(tmp_path):
    ended = api.run(EXAMPLES / "tasks", society=EXAMPLES / "roster.toml", budget="fast", out=tmp_path / "run")
    rates = {agent.name: agent.pass_at_2 for agent in ended.summary.agents}
    assert (rates["flips"], rates["colour-map"], rates["finished"]) == (1 / 3, 1 / 3, 1 / 3)
    assert rates["cells"] >= 2 / 3
    assert api.replay(ended.folder).summary() == ended.summary
    assert (
        api.score(ended.folder / "submission.json", truth=EXAMPLES / "tasks").pass_at_2 == ended.summary.pass_at_2
    )


def test_tasks_without_answers_still_get_attempts(tmp_path):
    task = flip_task(0, tests=2)
    challenge = {**task_json(task), "test": [{"input": grid.tolist()} for grid in task.puzzle.test_inputs]}
    ended = api.run(
        write_json(tmp_path / "x_challenges.json", {"t": challenge}), society="geo", out=tmp_path / "run"
    )
    assert ended.summary.pass_at_2 is None
    entries = json.loads((ended.folder / "submission.json").read_text())["t"]
    assert entries == [{"attempt_1": grid.tolist(), "attempt_2": grid.tolist()} for grid in task.answers]


def test_held_out_tasks_appear_only_in_totals(tmp_path):
    out = tmp_path / "run"
    ran = society("run", "dev-check", "--limit", 4, "--society", "geo", "--out", out)
    shown = ran.stdout + ran.stderr + society("replay", out).stdout + (out / "summary.json").read_text()
    shown += "".join(log.read_text() for log in (out / "logs").iterdir())
    ids_shown = sum(task_id in shown for task_id in json.loads((out / "submission.json").read_text()))
    assert ids_shown == 0
    assert "4 held-out tasks" in ran.stdout
    assert "played" not in shown
    assert society("replay", out, "--round", 1).returncode == 2


def test_a_terminal_gets_a_live_view_in_which_ids_stay_text(tmp_path):
    tasks = write_json(tmp_path / "t.json", {"[red]\x1b]0;title\x07": task_json(flip_task(0))})
    leader, follower = pty.openpty()
    command = [*SOCIETY, "run", tasks, "--society", "geo", "--out", tmp_path / "run"]
    terminal = {key: value for key, value in os.environ.items() if key != "NO_COLOR"}
    terminal |= {"TERM": "xterm-256color", "COLORTERM": "truecolor", "PYTHONUTF8": "1"}
    with subprocess.Popen(command, stdout=follower, stderr=follower, env=terminal) as process:
        os.close(follower)
        shown = b""
        with os.fdopen(leader, "rb", buffering=0) as screen, pytest.raises((OSError, EOFError)):
            while chunk := screen.read(4096):
                shown += chunk
            raise EOFError
    assert process.returncode == 0
    assert "▀".encode() in shown
    assert rb"[red]\x1b]0;title\x07" in shown
    assert b"\x1b]0;" not in shown


def slow_roster(tmp_path):
    (tmp_path / "slow.py").write_text(
        "import time\ncalls = []\ndef solve(task):\n    calls.append(1)\n    time.sleep(600 * (len(calls) > 1))\n"
    )
    roster = tmp_path / "roster.toml"
    roster.write_text('[[agent]]\nname="geo"\nupbringing="geo"\n[[agent]]\nname="slow"\nsolver="slow.py:solve"')
    return roster


@pytest.fixture
def slow_run(tmp_path, start):
    """A run whose second round hangs, and all the processes below it."""
    run = start("run", flip_tasks_file(tmp_path, 20), "--society", slow_roster(tmp_path), "--out", tmp_path / "run")
    run.wait_for("1/20")
    return run, psutil.Process(run.process.pid).children(recursive=True)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_leaves_a_valid_journal_and_no_process(tmp_path, slow_run, number):
    run, processes = slow_run
    run.process.send_signal(number)
    assert run.wait() == 1
    assert len(processes) == 3
    assert all(map(has_ended, processes))
    assert "Traceback" not in run.output
    assert api.replay(tmp_path / "run").verify().payments == 2
    assert api.replay(tmp_path / "run").summary().status == "interrupted"
    assert len(json.loads((tmp_path / "run" / "submission.json").read_text())) == 20


def test_no_agent_outlives_a_killed_launcher(tmp_path, slow_run):
    run, processes = slow_run
    run.process.kill()
    wait_until(lambda: all(map(has_ended, processes)))
    assert api.replay(tmp_path / "run").summary().tasks == 1
    verified = society("replay", tmp_path / "run", "--verify")
    assert verified.returncode == 1
    assert "was killed" in verified.stderr


def test_a_time_limit_is_kept_past_a_solver_that_hangs_and_the_submission_is_whole(tmp_path):
    ended = api.run(
        flip_tasks_file(tmp_path, 20), society=slow_roster(tmp_path), time_limit="9s", out=tmp_path / "run"
    )
    assert ended.summary.status in ("complete", "out of time"), "and not after 20 deadlines of an hour"
    assert len(json.loads((ended.folder / "submission.json").read_text())) == 20
    assert api.replay(ended.folder).verify()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["nowhere.json"], "nowhere.json: no such file"),
        (["--budget", "quick"], "the budget is fast, standard, deep or seconds"),
        (["--budget", "nan"], "the budget is"),
        (["--rules", "x"], "no rules named x"),
        (["--society", "x"], "x: no such roster file"),
        (["--limit", "0"], "the limit is at least 1"),
        (["--deadline", "0"], "the deadline is"),
        (["--seed", "-1"], "the seed is"),
        (["--cluster", "locl"], "the cluster is local, or"),
        (["--port", "8000"], "--port goes with --dashboard"),
    ],
)
def test_bad_choices_are_refused_in_one_line_before_anything_starts(tmp_path, arguments, cause):
    refused = society("run", *arguments, cwd=tmp_path)
    assert (refused.returncode, refused.stdout, refused.stderr.count("\n")) == (2, "", 1)
    assert cause in refused.stderr
    assert not list(tmp_path.iterdir())


def test_an_existing_folder_is_never_overwritten(tmp_path):
    (tmp_path / "summary.json").write_text("mine")
    with pytest.raises(api.InputError, match="already exists"):
        api.run("synthetic", out=tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_a_member_that_cannot_load_is_bad_input_and_frees_the_folder(tmp_path):
    (tmp_path / "broken.py").write_text("import no_such_module")
    (tmp_path / "roster.toml").write_text('[[agent]]\nname = "x"\nsolver = "broken.py:solve"')
    with pytest.raises(api.InputError, match=r"agent x: broken\.py: cannot be loaded: ModuleNotFoundError"):
        api.run("synthetic", society=tmp_path / "roster.toml", out=tmp_path / "run")
    assert not list((tmp_path / "run").iterdir())
