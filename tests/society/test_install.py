"""The package, built and installed apart from the checkout. Its dependencies are borrowed from this environment."""

import json
import shutil
import subprocess
import sys
import sysconfig
import venv
from importlib import metadata
from pathlib import Path
from zipfile import ZipFile

import pytest

import society
from agents.upbringing import BUILT_IN_FOLDER
from protocols.version import PACKAGES
from society.experiments.files import SHIPPED
from tests.support import EXAMPLES, ROOT
from tests.support import society as command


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


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    build_wheel(folder := tmp_path_factory.mktemp("wheel"), from_git=True)
    return next(folder.glob("*.whl"))


@pytest.fixture
def installed(tmp_path, wheel, monkeypatch):
    """An environment, and its folder of packages."""
    monkeypatch.delenv("PYTHONPATH", raising=False)
    venv.create(home := tmp_path / "home")
    check_output(*PIP, "--python", home / "bin/python", "install", "--no-compile", *OFFLINE, wheel, cwd=tmp_path)
    [packages] = home.glob("lib/*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    return home, packages


def test_a_society_installed_from_git_runs(tmp_path, installed):
    home, packages = installed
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


# What openai-agents 0.28 has directly in its `agents` folder, but for names that start with an underscore.
OPENAI_AGENTS = """
__init__.py agent.py agent_output.py agent_tool_input.py agent_tool_state.py apply_diff.py computer.py
decorators.py editor.py exceptions.py extensions function_schema.py guardrail.py handoffs items.py lifecycle.py
logger.py mcp memory model_settings.py models prompts.py py.typed realtime repl.py
responses_websocket_session.py result.py retry.py run.py run_config.py run_context.py run_error_handlers.py
run_internal run_state.py sandbox stream_events.py strict_schema.py testing tool.py tool_context.py
tool_guardrails.py tracing usage.py util version.py voice
"""


def test_no_name_in_the_wheel_is_one_of_openai_agents(wheel):
    with ZipFile(wheel) as files:
        ours = {Path(name.split("/")[1]).stem for name in files.namelist() if name.startswith("agents/")}
    assert "runtime" in ours
    assert not ours & {Path(name).stem for name in OPENAI_AGENTS.split()}


@pytest.mark.parametrize("is_apart", [False, True])
def test_another_package_named_agents_works_beside_ours(tmp_path, installed, is_apart):
    home, packages = installed
    if is_apart:
        (packages / "other.pth").write_text(str(packages := tmp_path / "site-packages"))
    (packages / "agents").mkdir(parents=True, exist_ok=True)
    (packages / "agents/__init__.py").write_text("Agent = 'theirs'")
    run = f"society.run({str(EXAMPLES / 'tasks')!r}, society='geo')"
    script = f"import society, agents; print(agents.Agent, {run}.summary.tasks)"
    assert check_output(home / "bin/python", "-c", script, cwd=tmp_path) == "theirs 3\n"


@pytest.mark.parametrize(
    "file", ["agents.py", "dsl.py", "broker/__init__.py", "agents/solver.py", "agents/mine.py"]
)
def test_a_users_file_that_hides_one_of_ours_is_named(tmp_path, installed, file):
    (tmp_path / file).parent.mkdir(exist_ok=True)
    (tmp_path / file).touch()
    (tmp_path / "script.py").write_text("import society\nsociety.run")
    ran = subprocess.run([installed[0] / "bin/python", tmp_path / "script.py"], capture_output=True, text=True)
    if file == "agents/mine.py":
        assert (ran.returncode, ran.stderr) == (0, "")
    else:
        named = tmp_path / file.removesuffix("/__init__.py")
        assert ran.stderr.splitlines()[-1].startswith(f"ImportError: {named} hides arc-society's own package")


def test_every_released_name_is_exported():
    released = """AgentSummary BadEventError ChainError Comparison Counterfactual InputError Near Replay Run
    RunAbortedError Score Summary Sweep SweepRow Task Verification compare export load_tasks replay resume run
    run_program score sweep"""
    assert set(released.split()) <= set(society.__all__)
    assert all(callable(getattr(society, name)) for name in society.__all__)


def test_the_version_is_the_installed_one():
    assert command("--version").stdout == f"arc-society {metadata.version('arc-society')}\n"
