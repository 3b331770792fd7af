"""Agents with a strategy, in real runs."""

import json
import shlex
import sys

import psutil
import pytest

import society
from tests.support import EXAMPLES, flip_task, flip_tasks_file, has_ended, roster_file, wait_until

FLIPS = {"name": "flips", "solver": f"{EXAMPLES}/solver.py:solve"}
# Its explanation is its whole past. It notes all that it is told, and misbehaves in the round that its args name.
DIARIST = """
import json, os, pathlib, time

class Diarist:
    def __init__(self, hangs_in=0, hangs_after=0, waits_in=0):
        self.hangs_in, self.hangs_after, self.waits_in, self.past = hangs_in, hangs_after, waits_in, []

    async def bid(self, task, context):
        self.past.append(f"b{context['round']}")
        self.note(context["name"], context)
        time.sleep(600 * (context["round"] == self.hangs_in))
        while context["round"] == self.waits_in and not os.path.exists("go"):
            pathlib.Path("waiting").touch()
            time.sleep(0.02)
        if context["round"] != 2:
            return {"guesses": [(task["test"][0]["input"], 0.5)], "explanations": " ".join(self.past)}

    async def settled(self, result):
        self.past.append(f"s{result['round']}")
        self.note("results", result)
        time.sleep(600 * (result["round"] == self.hangs_after))
        return {"costs": {"reflections": 1}}

    def save(self):
        return self.past

    def restore(self, state):
        self.past = state

    def note(self, name, told):
        with open(name + ".jsonl", "a") as file:
            print(json.dumps(told), file=file)
"""


def diarist(folder, *others, window=1, **keys):
    (folder / "mine.py").write_text(DIARIST)
    return roster_file(folder, {"name": "mine", "solver": "mine.py:Diarist", **keys}, *others, window=window)


def told(folder, name):
    return [json.loads(line) for line in (folder / f"{name}.jsonl").read_text().splitlines()]


def last_explanation(run):
    return [bid["program"] for bid in society.replay(run).tables()["bids"] if bid["agent"] == "mine"][-1]


def test_a_strategy_is_told_the_terms_before_each_bid_and_everyones_bids_after(tmp_path):
    tasks = [flip_task(0), flip_task(1), flip_task(2, tests=2)]
    run = society.run(tasks, society=diarist(tmp_path, FLIPS), out=tmp_path / "run")
    contexts, results = told(tmp_path, "mine"), told(tmp_path, "results")
    assert [(each["round"], each["test"]) for each in results] == [(1, 1), (2, 1), (3, 1), (3, 2)]
    assert last_explanation(run) == "b1 s1 b2 s2 b3 b3"
    assert {key: contexts[0][key] for key in ("bounty", "rules", "work", "reputation", "seats", "balance")} == {
        "bounty": 1_000_000,
        "rules": "evidence",
        "work": 2_400_000,
        "reputation": 100,
        "seats": {"flips": 100, "mine": 100},
        "balance": 4 * 31_250,
    }
    first, answer = results[0], tasks[0].answers[0].tolist()
    assert (first["answer"], first["task"]["test"]) == (
        answer,
        [{"input": tasks[0].puzzle.test_inputs[0].tolist()}],
    )
    assert [(bid["agent"], bid["right"]) for bid in first["bids"]] == [("flips", True), ("mine", False)]
    assert first["bids"][0]["guesses"] == [{"grid": answer, "confidence": 0.9}]
    assert (first["earned"], first["reputation"]) == (-7813, 98)
    assert (contexts[1]["balance"], contexts[1]["reputation"]) == (4 * 31_250 - 7813, 98)
    mine = run.summary.agents[0]
    assert (sum(each["earned"] for each in results), mine.costs) == (mine.earned, {"reflections": 4})
    society.replay(run).verify()


@pytest.mark.parametrize("kind", ["blind", "held out"])
def test_blind_and_held_out_rounds_teach_a_strategy_nothing(tmp_path, kind):
    tasks = [flip_task(number, held_out=kind == "held out") for number in range(3)]
    run = society.run(tasks, society=diarist(tmp_path, FLIPS), blind=kind == "blind", out=tmp_path / "run")
    assert (run.summary.agents[0].earned < 0) == (kind == "held out")
    results = [
        (each["answer"], each["bids"], each["attempts"], each["earned"]) for each in told(tmp_path, "results")
    ]
    assert results == [(None, [], [], 0)] * 3
    assert len({context["balance"] for context in told(tmp_path, "mine")}) == 1


def test_copies_have_seeds_of_their_own_which_follow_the_runs(tmp_path):
    roster = diarist(tmp_path, count=2)
    for number, seed in enumerate((1, 1, 2)):
        society.run([flip_task(0)], society=roster, seed=seed, out=tmp_path / str(number))
    one, two = ([context["seed"] for context in told(tmp_path, name)] for name in ("mine-1", "mine-2"))
    assert (one[0], two[0]) == (one[1], two[1])
    assert len({*one, *two}) == 4


@pytest.mark.parametrize(
    ("fault", "past"), [("hangs_in", "b1 s1 b2 s2 s3 b4 s4 b5"), ("hangs_after", "b1 s1 b2 s2 b3 s4 b5")]
)
def test_a_strategys_state_survives_a_deadline(tmp_path, fault, past):
    roster = diarist(tmp_path, args={fault: 3})
    run = society.run(flip_tasks_file(tmp_path, 5), society=roster, deadline=3, out=tmp_path / "run")
    assert (last_explanation(run), run.summary.agents[0].late) == (past, 1)


def test_a_killed_run_resumes_to_the_same_turns_in_a_wide_window(tmp_path, start):
    roster, out = diarist(tmp_path, FLIPS, window=3, args={"waits_in": 5}), tmp_path / "run"
    run = start("run", flip_tasks_file(tmp_path, 7), "--society", roster, "--out", out)
    wait_until((tmp_path / "waiting").exists)
    processes = psutil.Process(run.process.pid).children(recursive=True)
    run.process.kill()
    wait_until(lambda: all(map(has_ended, processes)))
    (tmp_path / "go").touch()
    assert last_explanation(society.resume(out)) == "b1 b2 b3 s1 b4 s2 b5 s3 b6 s4 b7"


HIRING = """
class Hirer:
    def bid(self, task, context):
        if context["help"] is None:
            return {"hire": {"helper": self.helper(context), "share": 0.5}, "costs": {"calls": 1}}
        return {"guesses": context["help"], "costs": {"calls": 1}}

    def helper(self, context):
        return ["geo", "helper", "nobody"][context["round"] - 1]

class Helper:
    def bid(self, task, context):
        pass

    def help(self, task, context):
        return {"grid": [row[::-1] for row in task["test"][0]["input"]], "explanation": "for " + context["hirer"]}
"""


def test_a_strategy_hires_and_is_hired(tmp_path):
    (tmp_path / "mine.py").write_text(HIRING)
    agents = [{"name": "mine", "solver": "mine.py:Hirer"}, {"name": "helper", "solver": "mine.py:Helper"}]
    roster = roster_file(tmp_path, *agents, {"name": "geo", "upbringing": "geo"})
    run = society.run(flip_tasks_file(tmp_path, 3), society=roster, out=tmp_path / "run")
    tables = society.replay(run).tables()
    assert [(bid["helper"], bid["right"]) for bid in tables["bids"] if bid["agent"] == "mine"] == [
        ("geo", True),
        ("helper", True),
    ]
    assert last_explanation(run) == "for mine"
    mine, helper, _ = run.summary.agents
    assert (helper.earned, mine.errors, mine.costs) == (500_000 // 2 // 2, 1, {"calls": 5})
    assert 'nobody\\" cannot be hired; there are geo, helper' in (run.folder / "logs/agent-mine.jsonl").read_text()


PROGRAM = """
import json, sys
for request in map(json.loads, sys.stdin):
    reply = None
    if request["call"] == "start":
        price, reply = request["args"]["price"], {"settled": True, "saves": True}
    elif request["call"] == "restore":
        price = request["state"]
    elif request["call"] == "settled":
        price += request["result"]["earned"] or 1
        reply = {"state": price}
    elif request["context"]["round"] == 2:
        sys.exit(1)
    else:
        reply = {"guesses": request["context"]["candidates"], "price": price}
    print(json.dumps(reply), flush=True)
"""


def test_a_program_in_any_language_has_a_strategy_and_its_state_survives_a_crash(tmp_path, start):
    command = shlex.join([sys.executable, "-c", PROGRAM])
    flags = ("--exec", command, "--strategy", "--args", '{"price": 100}', "--mind", "geo")
    agent = start("attach", out := tmp_path / "run", "--name", "mine", *flags)
    roster = roster_file(tmp_path, FLIPS, window=1)
    run = society.run(flip_tasks_file(tmp_path, 3), society=roster, rules="paper", wait_for=1, out=out)
    assert [bid["price"] for bid in society.replay(run).tables()["bids"] if bid["agent"] == "mine"] == [100, 201]
    assert agent.wait() == 0


@pytest.mark.parametrize(
    ("source", "keys", "cause"),
    [
        ("class A: pass", {}, "A needs a method bid"),
        ("class A:\n def bid(self, task): pass", {}, r"it is called as A.bid\(task, context\): too many"),
        ("class A:\n def bid(s, t, c): pass", {"args": {"x": 1}}, r"called as A\(x=...\): .*unexpected keyword"),
        ("class A:\n def bid(s, t, c): pass\n def save(s): pass", {}, "both or neither of save and restore"),
        ("class A:\n def bid(s, t, c): pass\n def settled(s, r): pass", {"jobs": 2}, "its jobs must be 1"),
        ("class A:\n def __init__(s): 1 / 0", {}, r"ZeroDivisionError: .*\(mine.py, line 2\)"),
        ("def A(task): pass", {"mind": "geo"}, "mind goes only with a class"),
    ],
)
def test_a_strategy_that_cannot_work_gets_one_message_and_costs_no_folder(tmp_path, source, keys, cause):
    (tmp_path / "mine.py").write_text(source)
    roster = roster_file(tmp_path, {"name": "mine", "solver": "mine.py:A", **keys})
    with pytest.raises(society.InputError, match=cause):
        society.run([flip_task(0)], society=roster, out=tmp_path / "run")
    assert not list((tmp_path / "run").iterdir())


def test_a_function_may_be_async_and_take_args_and_a_bad_price_does_not_cost_its_grid(tmp_path):
    (tmp_path / "mine.py").write_text("async def solve(task, colour): return {'guesses': [[colour]], 'price': -1}")
    roster = roster_file(tmp_path, {"name": "mine", "solver": "mine.py:solve", "args": {"colour": 7}})
    run = society.run([flip_task(0)], society=roster, rules="paper", out=tmp_path / "run")
    [bid] = society.replay(run).tables()["bids"]
    assert (bid["grid"], bid["price"], run.summary.agents[0].errors) == ([[7]], 500_000, 1)
