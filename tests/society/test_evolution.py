"""Real evolutions, and the societies that they save."""

import json
import re
import runpy
import shutil
from dataclasses import replace
from typing import get_args

import psutil
import pytest

import society
from agents.minds.base.searching import Family
from agents.spec import AgentSpec
from society.experiments.files import shipped_protocols
from society.experiments.protocol import load_protocol
from society.population import society_folder
from society.population.member import Member
from society.population.mutation import child_of
from society.population.society_folder import Manifest, SocietyWriter, read_society
from society.runs.roster import load_roster
from tests.support import EXAMPLES, STORED, flip_task, flip_tasks_file, has_ended, roster_file, wait_until
from tests.support import society as command

STORED_PROJECT = STORED / "economy-1"
MOVER = {"solver": f"{EXAMPLES}/gallery/specialist.py:Specialist", "choices": {"move": ["mirror", "flip"]}}
FRAGILE = """
class Fragile:
    def __init__(self, loads):
        assert loads

    def bid(self, task, context):
        return [[row[::-1] for row in task["test"][0]["input"]]]
"""


@pytest.fixture
def project(tmp_path):
    return shutil.copytree(STORED_PROJECT, tmp_path / "project")


def population(folder):
    return json.loads((folder / "society.json").read_text())["members"]


def test_an_evolution_that_is_killed_as_a_child_loads_resumes_to_the_same_population(project, start):
    choices = ("evolve", flip_tasks_file(project, 8), "--society", project / "roster.toml", "--rounds", 8)
    choices += ("--population", 3, "--out", project / "killed")
    (project / "wait").touch()
    halted = start(*choices)
    wait_until((project / "waiting").exists)
    children = psutil.Process(halted.process.pid).children(recursive=True)
    halted.process.kill()
    halted.wait()
    wait_until(lambda: all(map(has_ended, children)))
    (project / "wait").unlink()
    assert "give --resume" in command(*choices).stderr
    resumed = command(*choices, "--resume")
    assert "round 5: idle died" in resumed.stderr and "rich.1  rich" in resumed.stdout
    assert population(project / "killed") == population(project / "unbroken")
    tables = society.replay(project / "killed.run").tables()
    assert tables["accounts"] == society.replay(project / "unbroken.run").tables()["accounts"]
    assert [(row["agent"], row["parent"], bool(row["died"])) for row in tables["descent"]][:3] == [
        ("rich", None, False),
        ("idle", None, True),
        ("rich.1", "rich", False),
    ]
    society.replay(project / "killed.run").verify()


def test_a_stored_evolution_verifies_and_resumes_and_a_stored_society_runs(project, kernels):
    assert society.replay(project / "unbroken.run").verify().payments
    assert population(society.evolve(out=project / "stopped", resume=True).society) == population(
        project / "unbroken"
    )
    roster = load_roster(project / "minds")
    assert [(agent.name, agent.balance > 0) for agent in roster.agents] == [
        ("composer", True),
        ("composer.1", True),
    ]
    assert roster.library.solved and roster.upbringings["composer"] != roster.upbringings["composer.1"]
    [[attempt, *_]] = society.solve(task := flip_task(0), society=project / "minds", budget=0.2)
    assert attempt.grid == task.answers[0].tolist()


def test_a_mind_trains_and_its_child_starts_from_what_it_had_learned(tmp_path, kernels):
    roster = roster_file(tmp_path, {"name": "a", "upbringing": "composer", "balance": 4_000_000}, window=1)
    # No program makes one task's outputs from another's inputs, so the search goes on and teaches something.
    hard = [flip_task(number) for number in range(2)]
    pairs = tuple(zip(hard[0].puzzle.inputs, hard[1].puzzle.inputs[:2], strict=False))
    tasks = [replace(hard[0], puzzle=replace(hard[0].puzzle, demonstrations=pairs)), *map(flip_task, range(1, 4))]
    ended = society.evolve(tasks, society=roster, rounds=4, budget=0.1, reserve=0.01, out=tmp_path / "out")
    [born] = society.replay(ended).history().births.values()
    state = ended.folder / "state"
    inherited = (state / "agent-a.1/first-offers.safetensors").read_bytes()
    assert born.round > 1 and inherited == (state / "agent-a/offers/2.safetensors").read_bytes()
    parent, child = read_society(ended.society).members
    assert parent.upbringing["weights"] == child.upbringing["weights"] and parent.upbringing != child.upbringing
    assert {file.suffix for file in ended.society.rglob("*.*")} == {".json", ".safetensors"}


def test_a_child_that_cannot_load_does_not_end_the_evolution(tmp_path):
    (tmp_path / "fragile.py").write_text(FRAGILE)
    agent = {"name": "a", "solver": "fragile.py:Fragile", "args": {"loads": True}, "balance": 4_100_000}
    roster = roster_file(tmp_path, agent, window=1)
    ended = society.evolve(flip_tasks_file(tmp_path, 2), society=roster, rounds=3, out=tmp_path / "out")
    assert list(society.replay(ended).history().deaths) == ["a.1"] and ended.summary.pass_at_2 == 1
    society.replay(ended).verify()


def test_a_society_that_dies_out_says_so_and_saves_nothing(tmp_path):
    roster = roster_file(tmp_path, {"name": "a", "args": {"move": "flip"}, "balance": 0, **MOVER})
    with pytest.raises(society.RunAbortedError, match="died out in round 1"):
        society.evolve([flip_task(0)], society=roster, rounds=2, out=tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_a_saved_standing_keeps_the_attempts_from_colluding_junk(tmp_path, capsys):
    runpy.run_path(str(EXAMPLES / "cartel_of_junk.py"))["main"](tmp_path / "junk")
    assert capsys.readouterr().out == "fresh: 5 agents, pass@2 0%\nsaved: 5 agents, pass@2 100%\n"


def test_a_run_with_an_economy_has_deaths_and_no_births(project):
    choices = ("--society", project / "roster.toml", "--economy", "--population", 3, "--out", project / "run")
    assert "idle died" in command("run", flip_tasks_file(project, 8), *choices).stderr
    assert [row["agent"] for row in society.replay(project / "run").tables()["descent"]] == ["rich", "idle"]


def test_the_example_of_changing_tasks_draws_each_lineage(tmp_path):
    runpy.run_path(str(EXAMPLES / "changing_tasks.py"))["main"](tmp_path / "changing", 4)
    assert (tmp_path / "changing/work.svg").read_text().count("<polyline") == 2


def test_a_saved_society_attaches_as_one_agent_and_a_sweep_varies_it(project):
    tasks = flip_tasks_file(project, 2)
    nested = roster_file(project, {"name": "all", "society": "unbroken"})
    assert society.run(tasks, society=nested, out=project / "nested").summary.pass_at_2 == 1
    roster = load_roster(project / "unbroken", changes={"rich": {"args": {"confidence": 0.75}}})
    assert roster.agents[0].args["confidence"] == 0.75 and roster.reputations["rich"] > 100


def test_a_protocol_evolves_its_arms_and_gives_a_control_the_same_births_and_deaths(tmp_path):
    flip_tasks_file(tmp_path, 2)
    for family in ("geometry", "colour"):
        (tmp_path / f"{family}.toml").write_text(f"mind = 'catalogue'\nfamily = '{family}'\nconfidence = 0.9")
    rich = {"name": "rich", "upbringing": "geometry.toml", "balance": 9_000_000}
    roster_file(tmp_path, rich, {"name": "poor", "upbringing": "colour.toml", "balance": 0}, window=1)
    arm = "society = 'roster.toml', evolve = {tasks = 'flips.json', rounds = 2, population = 2"
    (file := tmp_path / "mine.toml").write_text(
        f"draw.flips.tasks = 'flips.json'\narm.plain.society = 'colour.toml'\narm.evolved = {{{arm}}}}}\n"
        f"arm.control = {{{arm}, control_of = 'evolved'}}}}\n"
        "contrast = [{name = 'gain', draw = 'flips', first = 'evolved', other = 'plain'}]"
    )
    assert command("protocol", "freeze", file).returncode == 0
    assert json.loads(command("protocol", "score", file, "--json").stdout)["contrasts"][0]["difference_pp"] == 100
    for name in ("evolved", "control"):
        history = society.replay(tmp_path / f"mine.runs/societies/{name}+0.run").history()
        assert [each.round for each in (*history.births.values(), *history.deaths.values())] == [1, 1]


def test_the_shipped_protocols_can_be_read(tmp_path):
    for name, trials in (("economy", 13), ("specialists", 13)):
        text = shipped_protocols()[name].read_text()
        (file := tmp_path / "few.toml").write_text(re.sub(r"(rounds|limit) = \d+", r"\1 = 3", text))
        assert len(load_protocol(file).trials) == trials


def test_a_child_differs_in_one_thing_and_the_same_again():
    args = {"rate": 0.5, "depth": 1, "shy": False, "word": "x"}
    parent = Member(AgentSpec("a", solver="a.py:A", args=args, balance=7))
    children = [child_of(parent, f"a.{number}", 0) for number in range(40)]
    changes = {frozenset(child.agent.args.items() - args.items()) for child in children}
    assert changes == {
        frozenset([each]) for each in (("rate", 0.75), ("rate", 0.3333), ("depth", 2), ("shy", True))
    }
    assert children[0] == child_of(parent, "a.0", 0) and children[0].agent.balance is None


def test_a_composers_child_may_keep_to_one_family_of_its_founders_vocabulary():
    def families(own, founders, mind="composer"):
        upbringing, founder = ({"mind": mind} | ({"vocabulary": each} if each else {}) for each in (own, founders))
        parent = Member(AgentSpec("a", mind), upbringing)
        children = (child_of(parent, f"a.{number}", 0, founder).upbringing for number in range(200))
        return {"+".join(child["vocabulary"]) for child in children if child.get("vocabulary") != own}

    every, two = set(get_args(Family)), ["panels", "colours"]
    assert families(None, None) == every and families(two, two) == set(two)
    assert families(["colours"], two) == {"panels"}
    assert families(["colours"], ["colours"]) == every - {"colours"}
    assert not families(None, None, "cells")


def damaged(folder):
    file = next((folder / "files").iterdir())
    file.write_bytes(file.read_bytes()[:-1])


def edited(old, new):
    return lambda folder: (folder / "society.json").write_text(
        (folder / "society.json").read_text().replace(old, new, 1)
    )


@pytest.mark.parametrize(
    ("harm", "cause"),
    [
        (damaged, r"(?<=minds: )files/\w+\.\w+: it is damaged"),
        (lambda folder: shutil.rmtree(folder / "files"), r"files/\w+\.\w+: it is missing"),
        (lambda folder: (folder / "society.json").unlink(), "it has no society.json"),
        (edited('"version": 1', '"version": 2, "novel": 0'), "society.json: its format has version 2"),
        (edited("}", ""), "society.json: "),
        (edited('"weights": "', '"weights": "../'), "society.json: .* is not the name of one of its files"),
        (edited('"balance": ', '"balance": -'), "society.json: .*balance"),
    ],
)
def test_a_damaged_or_newer_society_is_refused_by_name(project, harm, cause):
    harm(project / "minds")
    with pytest.raises(society.InputError, match=f"minds: .*{cause}"):
        society.run("synthetic", society=project / "minds", out=project / "run")


def test_a_society_and_its_run_are_told_apart(project):
    for given, cause in (
        ("unbroken.run", "saved its society in .*unbroken$"),
        ("unbroken/society.json", "give its folder"),
    ):
        with pytest.raises(society.InputError, match=cause):
            load_roster(project / given)
    assert "is in unbroken.run" in command("replay", project / "unbroken").stderr


def test_a_save_that_fails_leaves_the_last_one_whole(project, monkeypatch):
    before, writer = read_society(project / "minds"), SocietyWriter(project / "minds")
    manifest = Manifest(members=(Member(AgentSpec("b", "geo", offers=writer.add(b"new"))),))
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(society_folder, "write_atomically", lambda *_: 1 / 0)
        writer.commit(manifest)
    assert read_society(project / "minds") == before
    writer.commit(manifest)
    assert [file.read_bytes() for file in (project / "minds/files").iterdir()] == [b"new"]


@pytest.mark.parametrize(
    ("choices", "cause"),
    [
        ({"blind": True}, "pays nobody"),
        ({"allocation": "shares"}, "in the auction"),
        ({"population": 0}, "population is from 1 to 256"),
        ({"endowment": float("nan")}, "endowment is from"),
        ({"economy": False, "population": 9}, "only with economy"),
        ({"tasks": [flip_task(0, held_out=True)]}, "held-out"),
    ],
)
def test_a_bad_economy_is_refused_before_anything_is_written(tmp_path, choices, cause):
    with pytest.raises(society.InputError, match=cause):
        society.run(**{"tasks": "synthetic", "economy": True, "out": tmp_path / "run"} | choices)
    assert not (tmp_path / "run").exists()
