"""The package, built and installed apart from the checkout. Its dependencies are borrowed from this environment."""

import json
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from agents.upbringing import BUILT_IN_FOLDER
from society.experiments.files import SHIPPED
from tests.support import EXAMPLES, ROOT

PACKAGES = ("agents", "broker", "chain", "dsl", "protocols", "society")


def check_output(*command, cwd):
    return subprocess.run(command, cwd=cwd, check=True, stdout=subprocess.PIPE, text=True).stdout


@pytest.mark.parametrize("way", ["wheel", "git"])
def test_an_installed_society_runs(tmp_path, way):
    source, home = tmp_path / "source", tmp_path / "home"
    for name in PACKAGES:
        shutil.copytree(ROOT / name, source / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("setup.cfg", "pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    pip, offline = [sys.executable, "-m", "pip", "--quiet"], ["--no-deps", "--no-build-isolation", "--no-index"]
    if way == "git":
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"]
        for step in (["init", "-q"], ["add", "."], ["commit", "-qm", "test"]):
            check_output("git", *identity, *step, cwd=source)
    check_output(*pip, "wheel", *offline, f"git+{source.as_uri()}" if way == "git" else source, cwd=tmp_path)
    shutil.rmtree(source)
    venv.create(home)
    check_output(*pip, "--python", home / "bin/python", "install", *offline, *tmp_path.glob("*.whl"), cwd=tmp_path)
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
