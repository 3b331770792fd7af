import signal

import society
from tests.support import EXAMPLES, flip_tasks_file, wait_until
from tests.support import society as command

WAITS = """
import os, pathlib, time

def solve(task, asked=[]):
    asked.append(task)
    while len(asked) > 4 and not os.path.exists("go"):
        pathlib.Path("waiting").touch()
        time.sleep(0.02)
    return [(task["test"][0]["input"], 0.3)]
"""


def test_a_killed_run_goes_on_to_the_same_end(tmp_path, start):
    (tmp_path / "waits.py").write_text(WAITS)
    (tmp_path / "roster.toml").write_text(
        f"window = 3\n[[agent]]\nname = 'flips'\nsolver = '{EXAMPLES}/solver.py:solve'\n"
        "[[agent]]\nname = 'waits'\nsolver = 'waits.py:solve'"
    )
    tasks, out = flip_tasks_file(tmp_path, 9), tmp_path / "run"
    killed = start("run", tasks, "--society", tmp_path / "roster.toml", "--out", out)
    wait_until((tmp_path / "waiting").exists)
    assert "still going" in command("run", "--resume", "--out", out).stderr
    killed.process.send_signal(signal.SIGKILL)
    killed.wait()
    (tmp_path / "go").touch()
    unbroken = society.run(tasks, society=tmp_path / "roster.toml", out=tmp_path / "unbroken")
    tasks.unlink()

    assert "every other choice" in command("run", "--resume", "--blind", "--out", out).stderr
    assert command("run", "--resume", "--out", out).returncode == 0
    resumed = society.replay(out)
    assert resumed.verify().payments == society.replay(unbroken.folder).verify().payments
    assert (out / "submission.json").read_text() == (unbroken.folder / "submission.json").read_text()
    ends = [
        [(each.earned, each.reputation, each.late) for each in run.agents]
        for run in (resumed.summary(), unbroken.summary)
    ]
    assert ends[0] == ends[1]
    assert "no run that can resume" in command("run", "--resume", "--out", out).stderr
