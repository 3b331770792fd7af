"""The gallery's agents, each in a real run."""

import json
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import society
from tests.support import EXAMPLES, flip_tasks_file, roster_file

GALLERY = EXAMPLES / "gallery"


def test_the_learner_grows_surer_as_its_bids_prove_right(tmp_path):
    agent = {"name": "learner", "solver": f"{GALLERY}/learner.py:Learner", "mind": "geo"}
    run = society.run(
        flip_tasks_file(tmp_path, 4), society=roster_file(tmp_path, agent, window=1), out=tmp_path / "run"
    )
    bids = society.replay(run).tables()["bids"]
    assert [bid["confidence"] for bid in bids] == [0.5, 0.6667, 0.75, 0.8]
    assert bids[-1]["program"] == "4 of 5 such bids were right"


def test_the_undercutter_takes_the_work_once_it_has_seen_a_price(tmp_path):
    run = society.run(
        flip_tasks_file(tmp_path, 4), society=GALLERY / "undercutter.toml", rules="paper", out=tmp_path / "run"
    )
    payments = society.replay(run).tables()["payments"]
    assert [payment["agent"] for payment in payments] == ["geo", "cheap", "cheap", "cheap"]
    assert payments[1]["amount"] == 0.6 * payments[0]["amount"]


def test_the_cartel_takes_turns_at_the_whole_bounty(tmp_path):
    run = society.run(
        flip_tasks_file(tmp_path, 3), society=GALLERY / "cartel.toml", rules="paper", out=tmp_path / "run"
    )
    assert [(each.name, each.bids, each.earned) for each in run.summary.agents] == [
        (f"cartel-{number}", 1, 1_000_000) for number in (1, 2, 3)
    ]


class StandIn(BaseHTTPRequestHandler):
    """Mirrors the test input, for 50 tokens."""

    def do_POST(self):
        prompt = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["messages"][0]["content"]
        grid = [row[::-1] for row in json.loads(prompt.splitlines()[1])["test"][0]["input"]]
        self.send_response(200)
        self.end_headers()
        reply = {"choices": [{"message": {"content": json.dumps(grid)}}], "usage": {"total_tokens": 50}}
        self.wfile.write(json.dumps(reply).encode())


def test_the_slow_models_tokens_reach_the_summary(tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), StandIn) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        args = {"url": f"http://127.0.0.1:{server.server_port}/v1/chat/completions"}
        agent = {"name": "model", "solver": f"{GALLERY}/slow_model.py:Model", "args": args, "jobs": 2}
        run = society.run(flip_tasks_file(tmp_path, 4), society=roster_file(tmp_path, agent), out=tmp_path / "run")
        server.shutdown()
    assert [(each.pass_at_2, each.costs) for each in run.summary.agents] == [(1, {"tokens": 4 * 3 * 50})]
