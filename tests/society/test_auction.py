"""Real runs whose work is sold in the auction."""

import json
import shutil

import numpy as np
import pytest

import society
from broker.events import TaskOffered
from broker.journal.store import chained_rows
from dsl.task_files import task_json
from society.runs.budgets import WORK_PER_SECOND
from tests.society.kills import outcome
from tests.support import (
    EXAMPLES,
    STORED,
    flip_task,
    flip_tasks_file,
    roster_file,
    sales,
    wait_until,
    write_json,
)
from tests.support import society as command

BUYERS = STORED / "auction-1/roster.toml"
FAULTY = """
class Faulty:
    def work_offer(self, task, context):
        return {"chance": 7}

    def bid(self, task, context):
        return [task["test"][0]["input"]]
"""


def test_minds_buy_the_same_again_and_solve_makes_their_attempts(tmp_path, kernels):
    minds = [{"name": name, "upbringing": name} for name in ("cells", "composer")]
    roster = roster_file(tmp_path, *minds, {"name": "geo", "upbringing": "geo"})
    roster.write_text(f"allocation = 'auction'\nreserve = 1\n{roster.read_text()}")
    tasks, choices = society.load_tasks(None, limit=5), {"society": roster, "budget": 0.3}
    first = society.run(tasks, blind=True, out=tmp_path / "first", **choices)
    assert first.summary.allocation == "auction" and not any(agent.errors for agent in first.summary.agents)
    assert {sale.agent for steps in sales(first) for step in steps[1:] for sale in step.sales} == {
        "cells",
        "composer",
    }
    society.replay(first).verify()
    for task, record in zip(tasks, society.replay(first).rounds(), strict=True):
        solved = [[attempt.grid for attempt in lot] for lot in society.solve(task, **choices)]
        assert solved == [[grid.rows() for grid in lot.ended.attempts] for lot in record.lots]

    backwards = society.run(tasks[::-1], blind=True, out=tmp_path / "backwards", **choices)
    there, back = ([[step.sales for step in steps] for steps in sales(run)] for run in (first, backwards))
    assert there == back[::-1], "a blind run carries nothing from task to task"


def test_the_core_buys_its_share_only_where_nobody_is_sure(tmp_path, kernels):
    roster = roster_file(
        tmp_path, *({"name": name, "upbringing": name, "share": 1} for name in ("composer", "core"))
    )
    roster.write_text(f"allocation = 'auction'\nreserve = 1\n{roster.read_text()}")
    grids = np.random.default_rng(0).integers(0, 10, (4, 2, 5, 5)).tolist()
    noise = [{"input": before, "output": after} for before, after in grids]
    both = {"flip": task_json(flip_task(0)), "noise": {"train": noise[:3], "test": noise[3:]}}
    tasks = society.load_tasks(write_json(tmp_path / "tasks.json", both))
    run = society.run(tasks, society=roster, budget=0.25, blind=True, out=tmp_path / "run")
    records = list(society.replay(run).rounds())
    assert [record.bought("core") for record in records] == [15_000, 100_000]
    attempts = society.solve(tasks[1], society=roster, budget=0.25)
    assert [each.grid for each in attempts[0]] == [grid.rows() for grid in records[1].lots[0].ended.attempts]


def test_users_agents_with_offers_with_bad_ones_and_with_none(tmp_path):
    (tmp_path / "faulty.py").write_text(FAULTY)
    agents = (
        {"name": "buys", "solver": f"{EXAMPLES}/gallery/enumerator.py:Enumerator"},
        {"name": "faulty", "solver": "faulty.py:Faulty"},
        {"name": "plain", "solver": f"{EXAMPLES}/solver.py:solve"},
    )
    roster = roster_file(tmp_path, *agents)
    run = society.run([flip_task(0, 2)], society=roster, budget="fast", allocation="auction", out=tmp_path / "run")
    found = {agent.name: (agent.bids, agent.pass_at_2, agent.errors) for agent in run.summary.agents}
    assert found == {"buys": (2, 1, 0), "faulty": (2, 0, 1), "plain": (2, 1, 0)}
    told = json.loads(command("replay", run.folder, "--round", 1, "--json").stdout)["auction"]
    assert told["bought"] == {"buys": 45_000, "faulty": 15_000}
    story = command("replay", run.folder, "--round", 1).stdout
    assert "Bought: buys 45,000; faulty 15,000." in story and "The auction ended because no believed" in story


def test_a_run_killed_in_mid_auction_goes_on_to_the_same_end(tmp_path, start):
    folder = shutil.copytree(BUYERS.parent, tmp_path / "project", ignore=shutil.ignore_patterns("run"))
    choices = ("run", flip_tasks_file(folder, 12), "--society", folder / "roster.toml", "--budget", "fast")
    choices += ("--rules", "contribution", "--out")
    assert command(*choices, tmp_path / "unbroken").returncode == 0
    (folder / "wait").touch()
    halted = start(*choices, tmp_path / "run")
    wait_until((folder / "waiting").exists)
    halted.process.kill()
    halted.wait()
    (folder / "wait").unlink()
    assert "differs in reserve" in command(*choices, tmp_path / "run", "--resume", "--reserve", 9).stderr
    society.resume(tmp_path / "run")
    assert outcome(tmp_path / "run") == outcome(tmp_path / "unbroken")
    assert sales(tmp_path / "run") == sales(tmp_path / "unbroken")
    assert [steps[-1].ending for steps in sales(tmp_path / "run")] == ["spent"] * 8 + ["sure"] * 4


def test_a_time_limit_sets_each_rounds_reserve(tmp_path):
    run = society.run(flip_tasks_file(tmp_path, 4), society=BUYERS, time_limit="2m", out=tmp_path / "run")
    budgets = [row.work for row in offered(run.folder)]
    assert len(set(budgets)) > 1 and max(budgets) < 120 * WORK_PER_SECOND
    assert [steps[0].sales[0].price for steps in sales(run)] == [5 * 10**10 // work for work in budgets]
    society.replay(run).verify()


def offered(folder):
    return [event for row in chained_rows(folder / "journal.db") if isinstance(event := row.event(), TaskOffered)]


@pytest.mark.parametrize(
    ("choices", "cause"),
    [
        ({"allocation": "lottery"}, "auction or shares"),
        ({"allocation": "shares", "reserve": 2}, "only with the allocation auction"),
        ({"allocation": "auction", "reserve": float("nan")}, "a percentage from"),
        ({"allocation": "auction", "offers": "missing.safetensors"}, "^missing.safetensors: no such file"),
        ({"allocation": "auction", "offers": BUYERS}, "not weights that society raise-offers wrote"),
    ],
)
def test_a_bad_choice_is_refused_before_anything_is_written(tmp_path, choices, cause):
    with pytest.raises(society.InputError, match=cause):
        society.run("synthetic", out=tmp_path / "run", **choices)
    assert not (tmp_path / "run").exists()


def test_offers_are_raised_from_a_folder_of_pairs_and_a_run_takes_them(tmp_path, kernels):
    for number in range(12):
        # No program makes one task's outputs from another's inputs, so each search goes on.
        pairs = zip(flip_task(number).puzzle.inputs, flip_task(number + 50).puzzle.inputs, strict=True)
        write_json(tmp_path / f"pairs/rule-{number}.json", [[a.tolist(), b.tolist()] for a, b in pairs])
    choices, file = ("--society", "cells", "--budget", 0.05), tmp_path / "mine.safetensors"
    raised = command("raise-offers", tmp_path / "pairs", *choices, "--jobs", 1, "--out", file, "--json")
    assert json.loads(raised.stdout)["puzzles"] == 36, raised.stderr
    own = {"society": "cells", "budget": 0.1, "allocation": "auction", "reserve": 20}
    run = society.run(tmp_path / "pairs/rule-0.json", offers=file, out=tmp_path / "run", **own)
    assert [len(steps) for steps in sales(run)] == [2], "it has learned that such work gains nothing"
