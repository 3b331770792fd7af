"""Times the dashboard in Chromium: `python -m tests.dashboard.benchmark open RUN_DIR`, or `follow RUN_FLAGS...`."""

import json
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path
from statistics import mean, median, stdev
from tempfile import TemporaryDirectory

import society
from tests.browser import headless_browser
from tests.support import SOCIETY

REPEATS = 6
PIPES = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}


def seconds_to_open(browser, rounds, run=None, file=None):
    """From starting the command or opening the file, until the last round is drawn and until the totals are."""
    page, began = browser.new_page(), time.monotonic()
    server = run and subprocess.Popen([*SOCIETY, "dashboard", run], **PIPES)
    page.goto(f"{server.stdout.readline().strip() if server else file.as_uri()}#/round/{rounds}")
    page.wait_for_selector("canvas")
    drawn = time.monotonic() - began
    page.evaluate(f"location.hash = '#/society/{rounds}'")
    page.wait_for_function(f"() => document.querySelector('[data-figure=tasks]')?.textContent == '{rounds:,}'")
    added_up = time.monotonic() - began
    page.close()
    if server:
        server.terminate()
        server.communicate()
    return drawn, added_up


def opening(browser, folder, run_dir):
    rounds = society.replay(run_dir).summary().tasks
    ways = {
        "the run's folder": {"run": run_dir},
        "its journal alone": {"run": shutil.copy(Path(run_dir, "journal.db"), folder)},
        "the exported file": {"file": society.export(run_dir, format="html", out=folder / "run.html")},
    }
    for name, way in ways.items():
        drawn, added_up = map(
            median, zip(*(seconds_to_open(browser, rounds, **way) for _ in range(REPEATS)), strict=True)
        )
        print(f"{rounds:,} rounds, {name}: last round {drawn:.2f} s, totals {added_up:.2f} s")


def wall_seconds(browser, out, flags, followed):
    with out.with_suffix(".log").open("w") as log:
        command = [*SOCIETY, "run", *flags, "--json", "--out", out, *["--dashboard"] * followed]
        run, page = subprocess.Popen(command, **PIPES | {"stderr": log}), browser.new_page()
    while followed and not (address := re.search(r"http://\S+/", out.with_suffix(".log").read_text())):
        time.sleep(0.05)
    if followed:
        page.goto(address[0])
    summary = json.loads(run.communicate()[0])
    assert not followed or page.inner_text("#status") == "complete"
    page.close()
    return summary["wall_seconds"]


def following(browser, folder, *flags):
    """Pairs of runs, in alternating order."""
    slowed = []
    for pair in range(REPEATS):
        order = (pair % 2 == 0, pair % 2 == 1)
        seconds = {
            followed: wall_seconds(browser, folder / f"{pair}-{followed}", flags, followed) for followed in order
        }
        slowed.append(100 * (seconds[True] / seconds[False] - 1))
        print(f"{seconds[False]:.1f} s alone, {seconds[True]:.1f} s followed", flush=True)
    print(f"slowed by {mean(slowed):.1f}%, with a standard error of {stdev(slowed) / REPEATS**0.5:.1f}")


if __name__ == "__main__":
    with headless_browser() as launched, TemporaryDirectory() as scratch:
        {"open": opening, "follow": following}[sys.argv[1]](launched, Path(scratch), *sys.argv[2:])
