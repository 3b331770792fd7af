"""The package, built and installed apart from the checkout. Its dependencies are borrowed from this environment."""

import json
import shutil
import subprocess
import sys
import sysconfig
import venv
from importlib import metadata
from pathlib import Path

import society
from agents.upbringing import BUILT_IN_FOLDER
from society.experiments.files import SHIPPED
from tests.support import EXAMPLES, ROOT
from tests.support import society as command

PACKAGES = ("agents", "broker", "chain", "dsl", "protocols", "society")


def check_output(*command, cwd):
    return subprocess.run(command, cwd=cwd, check=True, stdout=subprocess.PIPE, text=True).stdout


PIP, OFFLINE = [sys.executable, "-m", "pip", "--quiet"], ["--no-deps", "--no-build-isolation", "--no-index"]


def build_wheel(folder, from_git):
    source = folder / "source"
    for name in PACKAGES:
        shutil.copytree(ROOT / name, source / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("setup.cfg", "pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    if from_git:
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"]
        for step in (["init", "-q"], ["add", "."], ["commit", "-qm", "test"]):
            check_output("git", *identity, *step, cwd=source)
    check_output(*PIP, "wheel", *OFFLINE, f"git+{source.as_uri()}" if from_git else source, cwd=folder)
    shutil.rmtree(source)


def test_the_kaggle_example_installs_from_wheels_and_leaves_a_submission(tmp_path, monkeypatch):
    (wheels := tmp_path / "input/datasets/owner/name/wheels").mkdir(parents=True)
    build_wheel(wheels, from_git=False)
    (competition := tmp_path / "input/competitions/arc-prize").mkdir(parents=True)
    shutil.copy(EXAMPLES / "kaggle/example_challenges.json", competition / "arc-agi_test_challenges.json")
    borrowing = {"PYTHONPATH": sysconfig.get_path("purelib"), "PIP_NO_DEPS": "1", "PIP_IGNORE_INSTALLED": "1"}
    for name, value in borrowing.items():
        monkeypatch.setenv(name, value)
    flags = ["--input", "input", "--hours", "0.1", "--society", "mixed"]
    check_output(sys.executable, EXAMPLES / "kaggle/solve.py", *flags, cwd=tmp_path)
    score = society.score(tmp_path / "submission.json", truth=EXAMPLES / "tasks")
    assert (score.missing, score.pass_at_2 >= 1 / 3) == (0, True)


def test_a_society_installed_from_git_runs(tmp_path):
    build_wheel(tmp_path, from_git=True)
    home = tmp_path / "home"
    venv.create(home)
    check_output(*PIP, "--python", home / "bin/python", "install", *OFFLINE, *tmp_path.glob("*.whl"), cwd=tmp_path)
    [packages] = home.glob("lib/*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))

    (tmp_path / "agents.py").write_text("raise SystemExit('the user has an agents.py of their own')")
    (tmp_path / "roster.toml").write_text(
        f"[[agent]]\nname='geo'\nupbringing='geo'\n[[agent]]\nname='flips'\nsolver='{EXAMPLES}/solver.py:solve'"
    )
    run = [home / "bin/society", "run", EXAMPLES / "tasks", "--society", "roster.toml", "--json"]
    assert json.loads(check_output(*run, cwd=tmp_path))["pass_at_2"] == 1 / 3
    page = ROOT / "society/dashboard/page"
    modules = {path.relative_to(ROOT) for name in PACKAGES for path in (ROOT / name).rglob("*.py")}
    data = {path.relative_to(ROOT) for folder in (BUILT_IN_FOLDER, SHIPPED, page) for path in folder.iterdir()}
    assert modules | data <= {path.relative_to(packages) for path in Path(packages).rglob("*")}


def test_the_version_is_the_installed_one():
    assert command("--version").stdout == f"arc-society {metadata.version('arc-society')}\n"
