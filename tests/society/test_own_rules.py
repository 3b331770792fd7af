"""A user's own rules, through whole runs."""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest

from society import InputError, Near, api, export, sweep
from society.experiments.fingerprint import fingerprint
from society.experiments.protocol import load_protocol
from tests.support import EXAMPLES, flip_tasks_file, society, wait_until

GALLERY = (EXAMPLES / "gallery/rule_set.py").read_text()
RULES = "mine.py:WinnerTakesAll:prize_bps=8000"
# No sample contest has an answer so large.
FAULTY = """
from pathlib import Path
from society import EvidenceRules

class Faulty(EvidenceRules):
    def pay(self, contest, answer, reputations):
        if answer.shape == (3, 4) and contest.lot == 2 and not Path("mended").exists():
            raise KeyError("third")
        return super().pay(contest, answer, reputations)
"""
ROSTER = "".join(f'[[agent]]\nname = "{name}"\nsolver = "flip.py:solve"\n' for name in "ab")
PROTOCOL = """
[draw.flips]
tasks = "flips.json"
[arm.own]
society = "roster.toml"
rules = "{}"
[arm.usual]
society = "roster.toml"
[[contrast]]
name = "c"
draw = "flips"
first = "own"
other = "usual"
primary = true
"""


@pytest.fixture
def project(tmp_path, monkeypatch):
    (folder := tmp_path / "project").mkdir()
    flip_tasks_file(folder, 4)
    (folder / "mine.py").write_text(GALLERY)
    (folder / "faulty.py").write_text(FAULTY)
    (folder / "roster.toml").write_text(ROSTER)
    (folder / "flip.py").write_text(
        "def solve(task):\n    return [[row[::-1] for row in task['test'][0]['input']]]"
    )
    monkeypatch.chdir(folder)
    return folder


def run(rules, **options):
    return api.run("flips.json", society="roster.toml", rules=rules, out="run", **options)


def test_a_run_under_the_gallerys_rules_is_read_without_them(project):
    done = society("run", "flips.json", "--society", "roster.toml", "--rules", RULES, "--out", "run", "--json")
    summary = json.loads(done.stdout)
    assert (summary["rules"], [agent["earned"] for agent in summary["agents"]]) == (RULES, [3_200_000, 0])
    assert f"--verify --rules-file {project / 'mine.py'}" in done.stderr
    with closing(sqlite3.connect("run/journal.db")) as journal:
        [first] = journal.execute("SELECT body FROM events WHERE seq = 1").fetchone()
    assert RULES in first and str(project) not in first and "def pay" not in first

    (project / "mine.py").rename("kept.py")
    (project / "mine.py").write_text("open('ran', 'w')")
    story = society("replay", "run", "--round", 1).stdout
    assert "a: +800,000 as prize" in story and "a and b tie" in story
    for format in ("html", "csv", "submission"):
        assert export("run", format=format, out=f"out-{format}").exists()
    assert api.replay("run").under("evidence").earned["b"] > 0
    asked = society("replay", "run", "--verify")
    assert asked.returncode == 2 and "--rules-file" in asked.stderr
    with pytest.raises(InputError, match="--rules-file"):
        api.replay("run").submission(without=["a"])
    assert not (project / "ran").exists()

    assert society("replay", "run", "--verify", "--rules-file", "kept.py").returncode == 0
    again = json.loads(society("replay", "run", "--verify", "--rules", "kept.py:WinnerTakesAll", "--json").stdout)
    assert again["verified"] and again["counterfactual"]["earned"] == {"a": 4_000_000, "b": 0}
    without = export("run", format="submission", out="without.json", without=["a"], rules_file="kept.py")
    assert json.loads(without.read_text()) == api.replay("run").submission("b")


def test_rules_that_fail_stop_the_run_and_only_the_same_file_resumes(project, monkeypatch):
    stopped = society(
        "run", "flips.json", "--society", "roster.toml", "--rules", "faulty.py:Faulty", "--out", "run"
    )
    cause = "the rules faulty.py:Faulty raised KeyError in pay, at line 8: 'third'. The run stopped in round 3"
    assert stopped.returncode == 2 and stopped.stderr.count(cause) == 1 and "Traceback" not in stopped.stderr
    summary = api.replay("run").summary()
    assert (summary.status, summary.tasks) == ("aborted", 2)
    assert api.replay("run").verify("faulty.py").payments == 8

    monkeypatch.chdir(moved := shutil.move(project, project.with_name("renamed")))
    (moved / "faulty.py").write_text(FAULTY + "# edited")
    with pytest.raises(InputError, match="it has changed"):
        api.resume("run")
    (moved / "faulty.py").write_text(FAULTY)
    (moved / "mended").touch()
    assert api.resume("run").summary.tasks == 4
    assert api.replay("run").verify("faulty.py").payments == 16
    other = society("run", "flips.json", "--society", "roster.toml", "--out", "run", "--resume")
    assert "its run differs in rules;" in other.stderr


def test_agents_are_told_the_form_of_bid_and_the_numbers(project, start):
    start("run", "flips.json", "--society", "roster.toml", "--rules", RULES, "--wait-for", 1, "--out", "run")
    wait_until((file := project / "run/connection.json").exists)
    terms = json.loads(file.read_text())
    assert (terms["rules"], terms["rules_name"], terms["rules_parameters"]["prize_bps"]) == (
        "evidence",
        RULES,
        8000,
    )


def test_a_blind_run_shows_its_rules_no_answer(project):
    assert run("faulty.py:Faulty", blind=True).summary.pass_at_2 == 1


def test_bad_rules_are_refused_before_any_folder_or_chain(project):
    with pytest.raises(InputError, match=r"on a sample contest, .*within the bounty"):
        run("mine.py:WinnerTakesAll:prize_bps=10001")
    for rules in (RULES, "evidence:bonus_bps=1"):
        with pytest.raises(InputError, match="the NEAR contract has only"):
            run(rules, chain=Near("http://127.0.0.1:1", "owner.test"))
    assert not (project / "run").exists()


def test_a_sweep_finds_the_file_beside_it_and_notices_an_edit(project, monkeypatch):
    rules = [RULES, "evidence:bonus_bps=2000"]
    (file := project / "sweep.toml").write_text(
        f'tasks = "flips.json"\nsocieties = ["roster.toml"]\nrules = {rules}'
    )
    monkeypatch.chdir(project.parent)
    assert [row.rules for row in sweep(file, out="swept").rows] == rules
    (project / "mine.py").write_text(GALLERY + "# edited")
    with pytest.raises(InputError, match=r"the file mine\.py changed"):
        sweep(file, out="swept")


def test_freezing_covers_the_rule_file(project, monkeypatch):
    def frozen(rules):
        (project / "protocol.toml").write_text(PROTOCOL.format(rules))
        return fingerprint(load_protocol(project / "protocol.toml"), lambda *_: None)

    monkeypatch.chdir(project.parent)
    before = frozen(RULES)
    assert not before.differences(frozen(RULES))
    (project / "mine.py").write_text(GALLERY + "# edited")
    assert before.differences(frozen(RULES)) == ["the agents or rules of own", "the file mine.py"]
