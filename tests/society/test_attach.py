import shlex
import sys

import pytest

import society as api
from tests.support import EXAMPLES, agents_by_name, flip_tasks_file, society

TASKS = EXAMPLES / "tasks"


def test_each_kind_of_agent_attaches_before_the_run(tmp_path, start):
    out = tmp_path / "run"
    choices = {
        "raised": ["--upbringing", "geo"],
        "function": ["--solver", f"{EXAMPLES}/solver.py:solve", "--python", sys.executable, "--jobs", 2],
        "command": ["--exec", shlex.join([sys.executable, str(EXAMPLES / "line_solver.py")])],
        "finished": ["--submission", EXAMPLES / "submission.json", "--tasks", TASKS],
    }
    guests = [start("attach", out, "--name", name, *choice) for name, choice in choices.items()]
    guests[1].wait_for("waiting for a run")
    assert api.run(TASKS, society="object", wait_for=4, out=out).summary.pass_at_2 == 1
    assert [guest.wait() for guest in guests] == [0] * 4
    agents = agents_by_name(out)
    assert [agents[name]["pass_at_2"] for name in choices] == [1 / 3] * 4
    assert [agents[name]["solved_alone"] for name in choices] == [0, 0, 1, 1]
    assert "round 3: 1 bid, earned +530,000" in guests[2].output
    api.replay(out).verify()
    late = society("attach", out, "--name", "x", "--upbringing", "geo")
    assert (late.returncode, late.stderr) == (2, f"society: {out}: this run is over\n")


def test_a_shadow_is_scored_and_changes_nothing(tmp_path, start):
    plain, shadowed = tmp_path / "plain", tmp_path / "shadowed"
    start(
        "attach",
        shadowed,
        "--name",
        "ghost",
        "--shadow",
        "--submission",
        EXAMPLES / "submission.json",
        "--tasks",
        TASKS,
    )
    api.run(TASKS, society="geo", out=plain)
    api.run(TASKS, society="geo", out=shadowed, wait_for=1)
    assert (plain / "submission.json").read_bytes() == (shadowed / "submission.json").read_bytes()
    agents = agents_by_name(shadowed)
    assert agents["geo"]["earned"] == agents_by_name(plain)["geo"]["earned"]
    assert (agents["ghost"]["pass_at_2"], agents["ghost"]["earned"]) == (1 / 3, 0)


def test_faulty_solvers_cost_only_their_own_bids_and_their_owners_are_told(tmp_path, start):
    out, source = tmp_path / "run", tmp_path / "faulty.py"
    source.write_text(
        "import time\ndef raises(task): raise KeyError('oops')\n"
        "def hangs(task): time.sleep(600)\ndef rubbish(task): return [[['red']]]\n"
    )
    causes = {"raises": "KeyError: 'oops' (faulty.py, line 2)", "hangs": "late", "rubbish": '"red" is not a colour'}
    guests = {name: start("attach", out, "--name", name, "--solver", f"{source}:{name}") for name in causes}
    summary = api.run(flip_tasks_file(tmp_path, 2), society="geo", wait_for=3, deadline=3, out=out).summary
    assert summary.pass_at_2 == 1
    records = {agent.name: (agent.late, agent.errors, agent.wrong, agent.earned) for agent in summary.agents[1:]}
    assert records == {"raises": (0, 2, 0, 0), "hangs": (2, 0, 0, 0), "rubbish": (0, 2, 0, 0)}
    for name, guest in guests.items():
        assert guest.wait() == 0
        assert guest.output.count(causes[name]) == 2


def test_an_agent_may_come_go_and_come_back_during_a_run(tmp_path, start):
    out, gate = tmp_path / "run", tmp_path / "gate"
    gate.mkdir()
    (tmp_path / "gated.py").write_text(
        "import os, time\ncalls = []\ndef solve(task):\n    calls.append(1)\n"
        "    while len(os.listdir('gate')) < len(calls): time.sleep(0.01)\n"
    )
    (tmp_path / "roster.toml").write_text('window = 1\n[[agent]]\nname = "gated"\nsolver = "gated.py:solve"')
    run = start("run", flip_tasks_file(tmp_path, 5), "--society", tmp_path / "roster.toml", "--out", out)
    joining = ("attach", out, "--name", "guest", "--solver", f"{EXAMPLES}/solver.py:solve")
    (gate / "1").touch()
    run.wait_for("1/5")
    guest = start(*joining)
    guest.wait_for("joined")
    for name in ("guest", "gated"):
        refused = society("attach", out, "--name", name, "--upbringing", "geo")
        assert refused.returncode == 2
        assert f"the name {name} is taken" in refused.stderr
    (gate / "2").touch()
    (gate / "3").touch()
    guest.wait_for("round 3")
    guest.process.terminate()
    assert guest.wait() == 0
    start(*joining).wait_for("joined")
    (gate / "4").touch()
    (gate / "5").touch()
    assert run.wait() == 0
    seats = [record.lots[0].seats.get("guest") for record in api.replay(out).rounds()]
    assert seats[:4] == [None, None, 100, 149]
    assert seats[4] > 149
    api.replay(out).verify()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--name", "a b", "--upbringing", "geo"], 'name "a b"'),
        (["--name", "a"], "give exactly one of"),
        (["--upbringing", "geo"], "run: no such invite"),
        (["--name", "a", "--upbringing", "x"], 'no upbringing "x"'),
        (["--name", "a", "--solver", "mine.py"], "name a file and a function or class"),
        (["--name", "a", "--solver", "mine.py:solve"], "mine.py: no such file"),
        (["--name", "a", "--exec", "./no-such-program"], "no such program"),
        (["--name", "a", "--submission", "s.json"], "submission and tasks go together"),
    ],
)
def test_bad_choices_are_refused_without_waiting_for_a_run(tmp_path, arguments, cause):
    refused = society("attach", "run", *arguments, cwd=tmp_path)
    assert (refused.returncode, refused.stderr.count("\n")) == (2, 1)
    assert cause in refused.stderr
