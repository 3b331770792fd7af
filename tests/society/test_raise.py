import json
import signal

import psutil
import pytest
from safetensors.numpy import load

from tests.support import agents_by_name, flip_tasks_file, society, wait_until

pytestmark = pytest.mark.usefixtures("kernels")

UPBRINGING = """
mind = "composer"
weights = "mine.safetensors"
[curriculum]
study_tasks = 40
study_work = 30_000
rounds = 8
topics = { solved = 1, whole = 1 }
"""


def test_raising_is_seeded_goes_on_after_ctrl_c_and_gives_an_agent_that_runs(tmp_path, start, monkeypatch):
    (mine := tmp_path / "mine.toml").write_text(UPBRINGING)
    monkeypatch.setenv("ARC_SOCIETY_CACHE", str(tmp_path / "interrupted"))
    stopped = start("raise", mine, "--jobs", 2)
    stopped.wait_for("studying")
    workers = psutil.Process(stopped.process.pid).children()
    stopped.process.send_signal(signal.SIGINT)
    assert (stopped.wait(), len(workers)) == (1, 2)
    wait_until(lambda: not any(worker.is_running() for worker in workers))
    assert "Traceback" not in stopped.output
    assert not (tmp_path / "mine.safetensors").exists()
    kept = {path: path.stat().st_mtime_ns for path in tmp_path.glob("interrupted/study/*/[!.]*")}
    assert 0 < len(kept) < 40

    raised = json.loads(society("raise", mine, "--json").stdout)
    assert kept == {path: path.stat().st_mtime_ns for path in kept}
    society("raise", mine, "--seed", 1, "--out", tmp_path / "other.safetensors")
    monkeypatch.setenv("ARC_SOCIETY_CACHE", str(tmp_path / "fresh"))
    society("raise", mine, "--jobs", 1, "--out", tmp_path / "again.safetensors")
    first, again, other = ((tmp_path / f"{name}.safetensors").read_bytes() for name in ("mine", "again", "other"))
    assert first == again
    assert (load(first)["prior.w1"] != load(other)["prior.w1"]).any()

    (tmp_path / "roster.toml").write_text("[[agent]]\nname = 'mine'\nupbringing = 'mine.toml'")
    society("run", flip_tasks_file(tmp_path, 2), "--society", tmp_path / "roster.toml", "--out", tmp_path / "run")
    agent = agents_by_name(tmp_path / "run")["mine"]
    assert (agent["parameters"], agent["pass_at_2"]) == (raised["parameters"], 1.0)


@pytest.mark.parametrize(
    ("text", "out", "cause"),
    [
        ('mind = "cells"', "new.safetensors", "nothing to raise"),
        (UPBRINGING, "mine.toml", "never replaced"),
        (UPBRINGING, "nowhere/new.safetensors", "no such folder"),
        (UPBRINGING.replace("30_000", "1").replace(", whole = 1", ""), "new.safetensors", "nothing to practise on"),
    ],
)
def test_what_cannot_be_raised_is_refused_and_nothing_is_written(tmp_path, text, out, cause):
    (tmp_path / "mine.toml").write_text(text)
    refused = society("raise", "mine.toml", "--out", out, cwd=tmp_path)
    assert (refused.returncode, cause in refused.stderr) == (2, True)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("mine.toml", text)]
