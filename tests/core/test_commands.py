import json
import signal

import pytest
from safetensors.numpy import load

import society as api
from dsl.task import Puzzle, Task
from tests.support import agents_by_name, flip_tasks_file, grid, society, task_json, wait_until, write_json

pytestmark = pytest.mark.usefixtures("kernels")

UPBRINGING = """
mind = "core"
weights = "mine.safetensors"
curriculum = { width = 8, steps = 1, episodes = 56, tasks = "flips.json" }
"""


def roster(folder, **upbringings):
    tables = [f'[[agent]]\nname = "{name}"\nupbringing = "{file}"\n' for name, file in upbringings.items()]
    (folder / "roster.toml").write_text("".join(tables))
    return folder / "roster.toml"


def test_raising_goes_on_after_ctrl_c_to_the_same_weights_and_they_bid(tmp_path, start, monkeypatch):
    (mine := tmp_path / "mine.toml").write_text(UPBRINGING)
    flips = flip_tasks_file(tmp_path, 2)
    monkeypatch.setenv("ARC_SOCIETY_CACHE", str(tmp_path / "interrupted"))
    stopped = start("raise", mine, "--jobs", 2)
    wait_until(lambda: list(tmp_path.glob("interrupted/checkpoints/[!.]*")) or stopped.process.poll() is not None)
    stopped.process.send_signal(signal.SIGINT)
    assert (stopped.wait(), "Traceback" in stopped.output) == (1, False)
    resumed = society("raise", mine, "--json")
    assert not list(tmp_path.glob("interrupted/checkpoints/[!.]*"))
    monkeypatch.setenv("ARC_SOCIETY_CACHE", str(tmp_path / "fresh"))
    society("raise", mine, "--jobs", 1, "--out", tmp_path / "again.safetensors")
    first, again = ((tmp_path / f"{name}.safetensors").read_bytes() for name in ("mine", "again"))
    assert first == again
    assert load(first)["chooser.w1"].any()

    api.run(flips, society=roster(tmp_path, mine="mine.toml"), out=tmp_path / "run")
    agent = agents_by_name(tmp_path / "run")["mine"]
    assert (agent["parameters"], agent["pass_at_2"]) == (json.loads(resumed.stdout)["parameters"], 1.0)


def test_a_mind_hires_the_core_to_judge_over_the_bus(tmp_path):
    # The one demonstration is as much a mirror as a half turn.
    puzzle = Puzzle(((grid("120;120"), grid("021;021")),), (grid("120;340"),))
    file = write_json(tmp_path / "doubtful.json", task_json(Task("doubtful", puzzle, (grid("021;043"),))))
    (tmp_path / "hirer.toml").write_text('like = "composer"\nhelpers = ["core"]\nshare = 10')
    api.run(file, society=roster(tmp_path, hirer="hirer.toml", core="core"), budget=1, out=tmp_path / "run")
    replay = api.replay(tmp_path / "run")
    assert replay.verify().payments
    assert replay.round(1).subtasks["hirer"].rivals
    [lot] = replay.round(1).lots
    assert [payment.agent for payment in lot.ended.payments if payment.reason == "help"] == ["core"]


def test_the_table_of_methods_has_a_row_for_each_and_is_not_measured_twice(tmp_path):
    command = ("bench", "core", "--limit", 1, "--episodes", 0, "--budget", 0.3, "--jobs", 1, "--out", tmp_path)
    rows = {row["name"]: row for row in json.loads(society(*command, "--json").stdout)}
    assert {
        "no raising",
        "no voting",
        "no verifier",
        "no choose",
        "no changed_problems",
        "shuffled labels",
    } < rows.keys()
    assert rows["everything on"]["difference"] == 0
    assert rows["no test_time_training"]["cell_accuracy"] < rows["everything on"]["cell_accuracy"]
    again = society(*command)
    assert (again.stderr, len(again.stdout.splitlines())) == ("", 1 + len(rows))
