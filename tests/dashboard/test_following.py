"""The page keeps up by itself with runs and servers that stop and start."""

import shutil
import signal
import threading
import time
from urllib.parse import urlsplit

import society
from agents.runtime.locks import alone_in, is_held
from broker.journal.replay import Replay
from society.dashboard.follower import Follower
from society.dashboard.waiting import wait_for_run
from tests.dashboard.pages import check_society, shown
from tests.dashboard.runs import mirror_task, roster
from tests.dashboard.solvers import BOTH, GATED
from tests.journals import saved, varied_run
from tests.support import task_json, write_json


def becomes(page, state):
    page.wait_for_selector(f"#status:text-is('{state}')")


def test_a_long_run_is_followed_through_a_kill_an_interruption_and_a_new_server(page, start, serve, tmp_path):
    tasks = [mirror_task(number, GATED if number == 261 else BOTH) for number in range(1, 271)]
    file, out = write_json(tmp_path / "tasks.json", {each.id: task_json(each) for each in tasks}), tmp_path / "run"
    dashboard = start("dashboard", out)
    dashboard.wait_for("for a run to begin in")
    run = start("run", file, "--society", roster(tmp_path, "sure", window=1), "--out", out, "--deadline", 3600)
    dashboard.wait_for("Open that address")
    page.goto(address := next(word for word in dashboard.output.split() if word.startswith("http://")))
    shown(page, "round/260")
    becomes(page, "live")

    run.process.kill()
    becomes(page, "stalled")
    assert "society run --resume" in page.inner_text("#alert")
    run = start("run", "--resume", "--out", out)
    becomes(page, "live")
    assert page.is_hidden("#alert")

    dashboard.process.kill()
    becomes(page, "disconnected")
    run.process.send_signal(signal.SIGINT)
    assert (run.wait(), (out / "index.jsonl").exists()) == (1, True)
    serve("dashboard", out, "--port", urlsplit(address).port)
    becomes(page, "interrupted")
    assert page.is_hidden("#alert")
    page.click("nav >> text=Society")
    page.wait_for_selector("text=tasks of the 270 planned")
    check_society(page, society.replay(out).summary())

    (tmp_path / "gate-is-open").touch()
    assert start("run", "--resume", "--out", out).wait() == 0
    becomes(page, "complete")
    check_society(page, summary := society.replay(out).summary())
    assert summary.tasks == 270
    page.reload()
    check_society(page, summary)
    page.goto(f"{address}#/tasks/solved/6")
    page.wait_for_selector("text=Page 6 of 6")
    assert page.locator(".thumbnails b").all_inner_texts() == [each.id for each in tasks[240:]]


def test_a_folder_that_is_used_again_shows_its_new_run(page, serve, run_dir, market):
    page.goto(f"{serve('dashboard', run_dir).address}#/society")
    check_society(page, society.replay(run_dir).summary())
    (run_dir / "journal.db").unlink()
    becomes(page, "unreadable")
    shutil.copyfile(market.folder / "journal.db", run_dir / "new").rename(run_dir / "journal.db")
    check_society(page, market.summary)
    page.click("nav >> text=Tasks")
    page.wait_for_selector("text=All (13)")


def test_a_journal_is_live_only_while_its_folder_is_held(tmp_path):
    folder = saved(varied_run(rounds=2), tmp_path / "run")
    follower = Follower(Replay.of(folder), unseal=False)

    def state():
        follower.catch_up()
        return follower.overview["state"]

    assert state() == "unfinished"
    with alone_in(folder / "state", "taken"):
        assert state() == "live"
    assert state() == "stalled"


def test_asking_after_a_run_never_keeps_it_from_its_folder(tmp_path):
    (tmp_path / "lock").touch()
    answers, enough = set(), threading.Event()

    def ask():
        while not enough.is_set():
            answers.add(is_held(tmp_path))

    (asking := threading.Thread(target=ask)).start()
    try:
        for _ in range(2000):
            with alone_in(tmp_path, "taken"):
                time.sleep(0)
    finally:
        enough.set()
        asking.join()
    assert answers == {False, True}


def test_only_a_folder_that_a_run_may_yet_take_is_waited_for(run_dir, tmp_path):
    (tmp_path / "notes.txt").touch()
    for path, waits in {
        run_dir: False,
        run_dir / "journal.db": False,
        tmp_path: False,
        tmp_path / "notes.txt": False,
        tmp_path / "new": True,
        tmp_path / "new" / "journal.db": True,
    }.items():
        told = []
        wait_for_run(path, told.append, seconds=0.2)
        assert told == [f"Waiting up to 0.2 s for a run to begin in {tmp_path / 'new'}"] * waits
