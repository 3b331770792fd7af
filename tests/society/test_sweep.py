import json
import signal
from xml.etree import ElementTree

import pandas as pd
import pytest

import society as api
from society.sweeps.design import load_design
from tests.support import flip_tasks_file, society, wait_until

SWEEP = 'tasks = "synthetic"\nlimit = 8\nsocieties = ["geo", "=other.toml"]\nseeds = [1, 2]\n'


def test_a_killed_sweep_goes_on_and_ends_in_a_table(start, tmp_path):
    (tmp_path / "=other.toml").write_text('[[agent]]\nname = "colour"\nupbringing = "colour"\n')
    (file := tmp_path / "sweep.toml").write_text(SWEEP)
    out = tmp_path / "out"
    killed, first = start("sweep", file, "--out", out), out / "runs/geo+evidence+0.5+1"
    wait_until(first.exists)
    killed.process.send_signal(signal.SIGKILL)
    killed.wait()
    journal = (first / "journal.db").read_bytes()

    done = society("sweep", file, "--out", out, "--json")
    assert (done.returncode, (first / "journal.db").read_bytes()) == (0, journal)
    runs, rows = pd.read_csv(out / "runs.csv"), json.loads(done.stdout)["rows"]
    assert runs.seed.tolist() == [1, 1, 2, 2]
    replays = [api.replay(out / "runs" / name.lstrip("'")) for name in runs.run]
    assert [replay.summary().seed for replay in replays] == runs.seed.tolist()
    puzzles = [replay.round(1).puzzle for replay in replays]
    assert puzzles[0] == puzzles[1] != puzzles[2] == puzzles[3]
    assert [row["pass_at_2"] for row in rows] == runs.groupby("society", sort=False).pass_at_2.mean().tolist()
    assert all(row["tasks"] == 16 and row["low"] < row["pass_at_2"] < row["high"] for row in rows)
    assert rows[1]["difference"] == pytest.approx(rows[1]["pass_at_2"] - rows[0]["pass_at_2"])
    assert pd.read_csv(out / "table.csv").society.tolist() == ["geo", "'=other.toml"]
    assert "=other.toml, evidence" in [part.text for part in ElementTree.parse(out / "plot.svg").iter()]

    file.write_text(SWEEP.replace("limit = 8", "limit = 9"))
    with pytest.raises(api.InputError, match="it was run with other tasks"):
        api.sweep(file, out=out)


def test_seeds_that_draw_the_same_tasks_are_no_new_evidence(tmp_path):
    flip_tasks_file(tmp_path, 3)
    (file := tmp_path / "sweep.toml").write_text('tasks = "flips.json"\nsocieties = ["geo"]\nseeds = [1, 2]')
    done = society("sweep", file, cwd=tmp_path)
    assert "the seeds add nothing" in done.stderr
    [row] = api.sweep(file, out=tmp_path / "runs/sweep").rows
    assert (row.runs, row.tasks) == (2, 3)
    file.write_text(file.read_text() + "\nreraise = true")
    plans = load_design(file).plans.values()
    assert [plan.roster.upbringings["geo"].curriculum.seed for plan in plans] == [1, 2]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("seeds = [1, 1]", "seeds: 1 is given 2 times"),
        ('budgets = ["fast", 0.5]', "budgets: 0.5 is given 2 times"),
        ('rules = ["none"]', "no rules named none"),
        ("societies = []", "length >= 1"),
        ("", "empty"),
        ("seed = 3", "unknown field `seed`"),
        (f"seeds = {list(range(10_001))}", "10,001 runs; the most is 10,000"),
    ],
    ids=range(7),
)
def test_a_bad_file_is_refused_before_anything_is_written(tmp_path, text, cause):
    (file := tmp_path / "sweep.toml").write_text(text)
    with pytest.raises(api.InputError, match=cause):
        api.sweep(file, out=tmp_path / "out")
    assert not (tmp_path / "out").exists()


VARIED = 'tasks = "flips.json"\nsocieties = ["roster.toml"]\n[vary]\nturner.count = [1, 2]\n'
ROSTER = """
[[agent]]
name = "turner"
upbringing = "turner.toml"

[[agent]]
name = "mine"
solver = "mine.py:solve"
args = { margin = 0.1, other = 1 }
"""


@pytest.fixture
def varied(tmp_path):
    flip_tasks_file(tmp_path, 4)
    (tmp_path / "turner.toml").write_text('mind = "catalogue"\nfamily = "geometry"\nconfidence = 0.9')
    (tmp_path / "mine.py").write_text(
        'def solve(task, margin, other):\n    return {"costs": {"tokens": 100 * other}}'
    )
    (tmp_path / "roster.toml").write_text(ROSTER)
    (tmp_path / "sweep.toml").write_text(VARIED)
    return tmp_path / "sweep.toml"


def test_a_sweep_varies_a_count_and_reports_by_agent(varied, tmp_path):
    shown, swept = society("sweep", varied, cwd=tmp_path).stdout, api.sweep(varied, out=tmp_path / "runs/sweep")
    alone, _, pair, idle = swept.agents
    assert [(row.agent, row.copies, row.pass_at_2) for row in (alone, pair, idle)] == [
        ("turner", 1, 1),
        ("turner", 2, 1),
        ("mine", 1, 0),
    ]
    assert [row.varied for row in swept.rows] == [{"turner.count": 1}, {"turner.count": 2}]
    assert 2 * pair.earned_per_task == pytest.approx(swept.rows[1].earned_per_task)
    assert pair.earned_difference == pytest.approx(pair.earned_per_task - alone.earned_per_task)
    assert pair.earned_difference_high < 0 == idle.earned_high
    assert "roster.toml turner.count=2, evidence, budget 0.5" in shown
    assert f"{round(pair.earned_per_task):+,}" in shown
    assert pd.read_csv(swept.folder / "agents.csv")["turner.count"].tolist() == [1, 1, 2, 2]
    assert (idle.costs_per_task, idle.errors, "100 tokens" in shown) == ({"tokens": 100}, 0, True)
    assert len({*swept.rows, *swept.agents}) == 6


def test_each_variation_reaches_its_run_and_a_baseline_is_not_varied(varied):
    more = 'mine.args.margin = [0.2, "a/b", "A/b"]\nrules.bonus_bps = [0, 2000]'
    varied.write_text(VARIED.replace('"roster.toml"', '"geo", "roster.toml"') + more)
    plans = load_design(varied).plans
    assert len({name.lower() for name in plans if "/" not in name}) == 2 + 2 * 3 * 2
    plan = plans["roster.toml+evidence:bonus_bps=2000+0.5+mine.args.margin=0.2,turner.count=2+0"]
    assert [agent.name for agent in plan.roster.agents] == ["turner-1", "turner-2", "mine"]
    assert plan.roster.agents[2].args == {"margin": 0.2, "other": 1}
    assert plan.settings.rules_parameters["bonus_bps"] == 2000


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("tuner.count = [1]", 'vary: no agent "tuner"; there are turner, mine'),
        ("mine.margin = [1]", 'vary: no key "mine.margin"'),
        ('"mine.count" = [1]', "unquoted"),
        ("mine.count = 2", "mine.count takes a list"),
        ("mine.count = [2, 2]", "is given 2 times"),
        ("rules.bonus = [1]", "bonus_bps"),
        ("rules.bonus_bps = [0.5]", "whole number"),
        ("mine.args.day = [2020-01-01]", "args hold only"),
    ],
)
def test_a_bad_variation_is_refused(varied, line, cause):
    varied.write_text(VARIED + line)
    with pytest.raises(api.InputError, match=cause):
        load_design(varied)
