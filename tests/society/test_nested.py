"""A society as one agent of another."""

import json
import shutil

import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st

import society
from broker.reports.records import LotRecord, RoundRecord
from broker.reports.sharing import shares
from protocols.calls import RevealBid
from protocols.messages import Opening
from protocols.outcomes import LotEnded
from tests.chain.auction import OTHER, RIGHT, SALT, WRONG, bid
from tests.support import EXAMPLES, agents_by_name, flip_tasks_file
from tests.support import society as command


def test_the_outer_society_solves_what_it_could_not_alone_and_the_inner_shares_its_pay(tmp_path, kernels):
    outer = society.run(EXAMPLES / "tasks", society=EXAMPLES / "nested.toml", budget="fast", out=tmp_path)
    flips, guild = outer.summary.agents
    assert (outer.summary.pass_at_2, flips.pass_at_2, guild.solved_alone) == (1, 1 / 3, 2)
    inner = society.replay(folder := tmp_path / "societies" / "guild+1").summary()
    assert (inner.status, inner.tasks, inner.budget_seconds) == ("complete", 3, 0.5)
    assert sum(member.earned for member in inner.agents) == guild.earned > 0
    assert sum(member.earned > 0 for member in inner.agents) > 1
    assert json.loads(command("replay", tmp_path, "--verify", "--json").stdout)["societies"] == [str(folder)]
    assert command("replay", folder, "--round", 3).returncode == 0


def test_an_attached_society_belongs_to_its_own_run(tmp_path, start):
    tasks, out = flip_tasks_file(tmp_path, 3), tmp_path / "run"
    (tmp_path / "inner.toml").write_text(f"[[agent]]\nname = 'flips'\nsolver = '{EXAMPLES}/solver.py:solve'")
    attached = start("attach", out, "--name", "guild", "--society", tmp_path / "inner.toml")
    attached.wait_for("waiting")
    command("run", tasks, "--society", "noisy", "--wait-for", 1, "--out", out)
    assert attached.wait() == 0
    assert (
        agents_by_name(out / "societies" / "guild+1")["flips"]["earned"]
        == agents_by_name(out)["guild"]["earned"]
        > 0
    )
    assert command("replay", out, "--verify").returncode == 0

    command("run", tasks, "--society", "noisy", "--out", other := tmp_path / "other")
    shutil.copytree(out / "societies", other / "societies")
    refused = command("replay", other, "--verify")
    assert (refused.returncode, "not an agent of this run" in refused.stderr) == (1, True)


def test_a_roster_cannot_hold_itself(tmp_path):
    (tmp_path / "roster.toml").write_text("[[agent]]\nname = 'a'\nsociety = 'roster.toml'")
    with pytest.raises(society.InputError, match="none may hold itself"):
        society.run("synthetic", society=tmp_path / "roster.toml", out=tmp_path / "run")


def inner_round():
    bids = {"a": bid((RIGHT, 6000), (WRONG, 1000)), "b": bid((WRONG, 3000), (RIGHT, 3000)), "c": bid((OTHER, 9000))}
    lot = LotRecord(
        0, RIGHT, 1, dict.fromkeys("abcd", 100), ended=LotEnded(0, "settled", (RIGHT, WRONG), (), {}, 0)
    )
    lot.openings = {name: Opening(RevealBid(0, made, SALT)) for name, made in bids.items()}
    return RoundRecord(1, "task", False, None, tuple("abcd"), (), [lot])


def test_gains_go_to_the_right_and_losses_to_those_who_misled():
    assert shares(inner_round(), [RIGHT], 100) == {"a": 67, "b": 33}
    assert shares(inner_round(), [RIGHT], -100) == {"a": -25, "b": -75}
    assert shares(inner_round(), [None], 6) == {"a": 2, "b": 2, "c": 1, "d": 1}


@given(st.integers(-(10**30), 10**30), st.sampled_from([RIGHT, WRONG, OTHER, None]))
def test_the_shares_add_up(earned, answer):
    assert sum(shares(inner_round(), [answer], earned).values()) == earned


def test_a_killed_run_that_holds_a_society_resumes_and_verifies(tmp_path, start):
    (tmp_path / "inner.toml").write_text(f"[[agent]]\nname = 'flips'\nsolver = '{EXAMPLES}/solver.py:solve'")
    (tmp_path / "outer.toml").write_text("[[agent]]\nname = 'guild'\nsociety = 'inner.toml'")
    run = start(
        "run", flip_tasks_file(tmp_path, 40), "--society", tmp_path / "outer.toml", "--out", tmp_path / "run"
    )
    run.wait_for("1/40")
    for process in (*psutil.Process(run.process.pid).children(), run.process):
        process.kill()
    run.wait()
    assert society.resume(tmp_path / "run").summary.pass_at_2 == 1
    assert len(json.loads(command("replay", tmp_path / "run", "--verify", "--json").stdout)["societies"]) == 2
