"""What users stored with a release opens whole in every later one. The files in `tests/stored` never change."""

import json
import shutil
from dataclasses import asdict

from msgspec import structs

import society
from agents.solver import quietly
from society.experiments.files import read_record
from society.experiments.fingerprint import Fingerprint, fingerprint
from society.experiments.protocol import load_protocol
from tests.support import EXAMPLES, STORED
from tests.support import society as command


def test_a_journal():
    replay = society.replay(STORED / "journal-1.db")
    checked = replay.verify()
    assert checked.head == "8b8af2a04d3c3eae1709fcdd713468cb2744ae18efc0292e16266bdf4a55f67b"
    assert (checked.events, checked.signatures, checked.commitments, checked.payments) == (142, 80, 23, 7)
    assert [agent.earned for agent in replay.summary().agents] == [817_400, 340_000, 0, 528_000, 724_500]
    assert replay.round(6).lots[0].solved


def test_an_interrupted_run(tmp_path):
    before = list(society.replay(STORED / "interrupted-1").rounds())
    ended = society.resume(shutil.copytree(STORED / "interrupted-1", tmp_path / "run"))
    assert (len(before), ended.summary.tasks, ended.summary.agents[0].late) == (5, 12, 0)
    assert list(society.replay(ended.folder).rounds())[:5] == before
    society.replay(ended.folder).verify()


def holds(now, then):
    """Whether everything that was stored is still there. Later versions may add fields."""
    if isinstance(then, dict):
        return all(holds(now[key], value) for key, value in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(holds, now, then))
    return now == then


def test_a_finished_run_of_the_default_society():
    replay = society.replay(folder := STORED / "arc-finished-1")
    assert replay.verify().payments
    assert holds(asdict(replay.summary()), json.loads((folder / "summary.json").read_text()))
    assert replay.submission() == json.loads((folder / "submission.json").read_text())
    assert society.resume(folder).summary.pass_at_2 == 5 / 6


def test_an_interrupted_run_of_the_default_society_whose_folder_has_gone(tmp_path, monkeypatch, kernels):
    monkeypatch.setenv("ARC_SOCIETY_CACHE", str(tmp_path / "cache"))
    before = list(society.replay(STORED / "arc-interrupted-1").rounds())
    ended = society.resume(shutil.copytree(STORED / "arc-interrupted-1", tmp_path / "run"))
    assert (len(before), ended.summary.tasks) == (3, 14)
    assert [(agent.late, agent.errors) for agent in ended.summary.agents] == [(0, 0)] * 5
    assert ended.summary.pass_at_2 >= 11 / 14, "what the release scores when it is not stopped"
    assert not list(tmp_path.glob("cache/study")), "its minds get the shipped weights, and are not raised"
    replay = society.replay(ended.folder)
    assert list(replay.rounds())[:3] == before
    assert "unrevealed" not in {row["reason"] for row in replay.tables()["payments"]}
    replay.verify()


def test_an_interrupted_run_of_strategies_under_changed_rules(tmp_path):
    (shutil.copytree(STORED / "strategies-1", tmp_path / "moved") / "go").touch()
    assert society.replay(tmp_path / "moved/run").summary().tasks == 3
    ended = society.resume(tmp_path / "moved/run")
    assert [agent.earned for agent in ended.summary.agents] == [764_328, 764_328, 0], "as in an unbroken run"
    society.replay(ended).verify()


def test_a_run_that_was_interrupted_in_mid_auction(tmp_path):
    moved = shutil.copytree(STORED / "auction-1", tmp_path / "moved")
    assert society.replay(moved / "run").summary().tasks == 3
    ended = society.resume(moved / "run")
    assert [agent.earned for agent in ended.summary.agents] == [6 * (500_000 - 156), 0], "as in an unbroken run"
    assert [record.bought("quick") for record in society.replay(ended).rounds()] == [135_000] * 6
    society.replay(ended).verify()


def test_a_roster_with_its_upbringings_and_weights_and_a_skill_library(tmp_path, kernels):
    stored = {"society": STORED / "roster-1.toml", "skills": STORED / "skills-1.json"}
    agents = society.run(EXAMPLES / "tasks", budget=1, out=tmp_path, **stored).summary.agents
    assert [(agent.parameters, agent.errors) for agent in agents] == [(6314, 0), (4525, 0)]
    assert all(agent.pass_at_2 for agent in agents)
    assert "2 skills from 9 solved tasks" in command("skills", STORED / "skills-1.json").stdout


def test_a_protocol_and_its_result(tmp_path):
    [stored] = json.loads(command("protocol", "show", STORED / "protocol-1.toml", "--json").stdout)["contrasts"]
    assert (stored["name"], round(stored["difference_pp"], 1)) == ("geo - colour", 66.7)
    again = command("protocol", "score", STORED / "protocol-1.toml", "--out", tmp_path, "--json")
    assert json.loads(again.stdout)["contrasts"][0]["clears"] == stored["clears"]


def test_a_run_of_a_named_set_under_a_users_rules():
    replay = society.replay(STORED / "own-rules-1/journal.db")
    assert replay.verify(STORED / "own-rules-1/rules.py").payments == 2
    assert replay.summary().data_version == "ARC-AGI-1 aa922be, ARC-AGI-2 f3283f7 (arckit 1.0.1)"
    assert replay.round(1).lots[0].ended.ranks.bids == {"copier": (7500,)}


def test_a_sweep_that_varies_an_agent_and_its_rules_keeps_its_finished_run(tmp_path):
    project = STORED / "own-rules-1"
    [name] = json.loads((project / "sweep.json").read_text())["runs"]
    (tmp_path / "runs" / name).mkdir(parents=True)
    shutil.copy(project / "sweep.json", tmp_path)
    journal = shutil.copyfile(project / "journal.db", tmp_path / "runs" / name / "journal.db")
    [row] = society.sweep(project / "sweep.toml", out=tmp_path).rows
    assert (row.varied, row.earned_per_task) == ({"copier.args.confidence": 0.25, "rules.prize_bps": 300}, 30_000)
    assert journal.read_bytes() == (project / "journal.db").read_bytes()


def test_a_frozen_protocol_with_rules_a_plug_in_and_an_evolution_differs_only_in_the_code():
    now = fingerprint(load_protocol(STORED / "own-rules-1/protocol.toml"), quietly)
    then = read_record(STORED / "own-rules-1/protocol.frozen.json", Fingerprint)
    assert structs.replace(now, code=then.code) == then


def test_a_result_with_measures_other_than_the_score():
    stored = json.loads((STORED / "measures-1/mine.result.json").read_text())
    shown = json.loads(command("protocol", "show", STORED / "measures-1/mine.toml", "--json").stdout)
    assert holds(shown["contrasts"], stored["contrasts"]) and len(stored["contrasts"]) == 6
