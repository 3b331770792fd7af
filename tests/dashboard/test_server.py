import json
import re
import sqlite3
from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import urlsplit

from broker.journal.store import JournalWriter, chained_rows
from dsl.task_files import task_json
from protocols.codec import to_json
from society import replay, run
from society.dashboard.site import Site
from society.dashboard.uploads import MAX_UPLOAD_BYTES
from tests.broker.harness import Harness
from tests.journals import SECRET_ID, bid, saved, varied_run
from tests.support import EXAMPLES, flip_task, flip_tasks_file, society, wait_until

JSON = {"Content-Type": "application/json"}


def ask(address, path, headers=None, body=None):
    with closing(HTTPConnection(urlsplit(address).netloc)) as connection:
        connection.request("GET" if body is None else "POST", path, body, headers or {})
        reply = connection.getresponse()
        return reply.status, reply.read().decode()


def state(address):
    wait_until(lambda: not json.loads(ask(address, "/api/state")[1])["reading"])
    return json.loads(ask(address, "/api/state")[1])


def everything(address):
    paths = [f"/api/{what}?number={number}" for what in ("round", "steps") for number in range(7)]
    return "".join(ask(address, path)[1] for path in (*paths, "/", "/api/state", "/api/experiments"))


def test_foreign_pages_and_bad_requests_are_refused(serve, run_dir):
    address = serve("dashboard", run_dir).address
    foreign = [{"Host": host} for host in ("evil.example", "localhost.evil.example:80", "127.0.0.1@evil", "")]
    foreign += [{"Origin": origin} for origin in ("http://evil.example", "null", "http://127.0.0.1:1")]
    for headers in foreign:
        for path, body in (("/", None), ("/api/state", None), ("/api/playground", "")):
            assert ask(address, path, headers | JSON, body)[0] == 403
    for headers in ({"Origin": address[:-1]}, {"Host": "localhost:9000"}):
        assert ask(address, "/api/state", headers)[0] == 200
    assert ask(address, "/../journal.db")[0] == ask(address, "/state/broker/key")[0] == 404
    assert ask(address, "/api/round?number=x")[0] == ask(address, "/api/playground", body="")[0] == 400
    status, cause = ask(address, "/api/task", JSON | {"Content-Length": str(MAX_UPLOAD_BYTES + 1)}, "")
    assert (status, "at most 16 MB" in cause) == (400, True)
    taken = society("dashboard", run_dir, "--port", urlsplit(address).port)
    assert (taken.returncode, "already in use" in taken.stderr) == (2, True)


def test_held_out_tasks_are_served_only_when_unsealed(serve, run_dir):
    answer = json.dumps(replay(run_dir).round(4, unseal=True).lots[0].answer.rows(), separators=(",", ":"))
    for flags in ([], ["--unseal"]):
        address = serve("dashboard", run_dir, "--beside", run_dir, *flags).address
        assert (state(address)["briefs"][3] == {"round": 4}) != bool(flags)
        told = everything(address)
        assert [secret in told for secret in (SECRET_ID, "secret-program", answer)] == [bool(flags)] * 3


def test_nothing_of_a_round_is_served_before_it_settles(serve, tmp_path):
    harness = varied_run(rounds=4)
    for name in harness.keys:
        bid(harness, name, 5, [(0.5, 0)], "still-sealed")
    harness.reveal("a", 5)
    run_dir, written = saved(harness, tmp_path / "run"), len(harness.journal)
    with closing(JournalWriter(run_dir / "journal.db", harness.key)) as writer:
        address = serve("dashboard", run_dir).address
        answer = json.dumps(harness.tasks[4].answers[0].tolist(), separators=(",", ":"))
        assert (len(state(address)["briefs"]), state(address)["summary"]) == (4, None)
        assert not any(secret in everything(address) for secret in ("still-sealed", answer))
        harness.reveal("constructor", 5)
        harness.reveal("shade", 5)
        for event, number in harness.journal[written:]:
            writer.append(event, number)
        writer.commit()
        wait_until(lambda: len(state(address)["briefs"]) == 5)
        assert all(secret in everything(address) for secret in ("still-sealed", answer))


def test_a_tampered_journal_is_shown_up_to_the_bad_event(serve, run_dir):
    with closing(sqlite3.connect(run_dir / "journal.db")) as database, database:
        database.execute("UPDATE events SET body = replace(body, 'task-3', 'task-9') WHERE round = 3")
    told = state(serve("dashboard", run_dir).address)
    assert (len(told["briefs"]), "hash chain" in told["problem"]) == (2, True)


def test_the_journal_is_whole_by_itself_though_a_reader_outlasted_the_run(tmp_path):
    harness, path = varied_run(), tmp_path / "journal.db"
    writer = JournalWriter(path, harness.key)
    for event, number in harness.journal:
        writer.append(event, number)
    writer.commit()
    with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as reader:
        reader.execute("SELECT count(*) FROM events").fetchall()
        writer.close()
    (copy := tmp_path / "copy.db").write_bytes(path.read_bytes())
    assert len(list(chained_rows(copy))) == len(harness.journal)


def test_a_long_run_leaves_an_index_that_says_what_its_journal_does(tmp_path):
    ended = run(flip_tasks_file(tmp_path, 260), society="geo", out=tmp_path / "run")
    index = ended.folder / "index.jsonl"

    def told():
        site = Site(ended.folder, unseal=False)
        at_once = len(site.state()["briefs"])
        site.run.catch_up()
        return at_once, to_json(site.state())

    (at_once, indexed), lines = told(), index.read_text().splitlines(keepends=True)
    assert at_once == 260
    for spoiled in (
        lines[1:],
        lines[:-1],
        [*lines[:-1], re.sub('"journal":"....', '"journal":"AAAA', lines[-1])],
        [],
    ):
        index.write_text("".join(spoiled))
        assert told() == (0, indexed)
    index.write_text("".join(lines))
    with closing(sqlite3.connect(ended.folder / "journal.db")) as database, database:
        database.execute("UPDATE events SET body = body || ' ' WHERE round = 3")
    assert "hash chain" in told()[1]


def test_the_playground_runs_a_rule_file_only_if_the_command_names_it(serve, tmp_path):
    def playground(address):
        return json.loads(ask(address, "/api/playground")[1])

    rules = f"{EXAMPLES}/gallery/rule_set.py:WinnerTakesAll"
    (harness := Harness([flip_task(1)], rules=rules)).close()
    run_dir = saved(harness, tmp_path / "run")
    assert playground(serve("dashboard", run_dir).address)["rules"] == "evidence"
    address = serve("dashboard", run_dir, "--society", "geo", "--rules", rules).address
    assert ask(address, "/api/playground", JSON, json.dumps(task_json(flip_task(1))))[0] == 200
    wait_until(lambda: not playground(address)["busy"])
    assert [paid["reason"] for paid in playground(address)["round"]["lots"][0]["payments"]] == ["prize"]
