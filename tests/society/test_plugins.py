"""Plug-ins in runs, and in all that is made of runs."""

import hashlib
import json
import os
import shutil
from urllib.request import urlopen

import pytest
from msgspec import UNSET

import society
from broker.events import PluginRecord
from dsl.inputs import InputError, InputWarning
from dsl.task_files import task_json
from society.dashboard.process import dashboard_process
from society.dashboard.stepper import Stepper
from society.experiments.fingerprint import fingerprint
from society.experiments.protocol import load_protocol
from society.runs.digests import plan_digest
from society.runs.launcher import Launcher, Watcher
from society.runs.options import RunOptions
from society.runs.plan import make_plan
from society.runs.resume import check_same_run
from society.sweeps.design import load_design
from tests.plugin_tasks import SHEAR, TURNER, install, plugin_file, toy_task
from tests.support import EXAMPLES, PATIENCE_SECONDS, ROOT, STORED, flip_tasks_file, roster_file, write_json
from tests.support import society as command

pytestmark = pytest.mark.usefixtures("no_scripts_own")


def record_of(path):
    return PluginRecord(path.name, hashlib.sha256(path.read_bytes()).hexdigest())


@pytest.fixture(scope="module")
def sheared(tmp_path_factory, kernels):
    """A run that learned, with a plug-in that is installed and another that fails on some grids."""
    folder = tmp_path_factory.mktemp("sheared")
    mark = install(folder)
    faulty = plugin_file(
        folder, "@operation\ndef picky(grid):\n    print('noise', end='')\n    assert len(grid) not in (6, 8, 9)"
    )
    tasks = json.loads((EXAMPLES / "gallery" / "shear_tasks.json").read_text())
    tasks |= {task.id: task_json(task) for task in (toy_task("shear, flip", seed) for seed in range(5, 10))}
    roster = roster_file(folder, *({"name": name, "upbringing": "patterns"} for name in "ab"))
    options = ("--society", roster, "--budget", "fast", "--learn", "--plugin", faulty, "--out", folder / "run")
    environment = os.environ | {"PYTHONPATH": f"{ROOT}:{folder}"}
    ended = command("run", write_json(folder / "tasks.json", tasks), *options, "--json", env=environment)
    assert ended.returncode == 0, ended.stderr
    mark.unlink()
    return folder, ended, environment


def test_a_run_solves_with_plugins_and_tells_a_fault_once(sheared):
    folder, ended, _ = sheared
    assert json.loads(ended.stdout)["pass_at_2"] == 1
    assert ended.stderr.count("the operation picky of mine.py raised AssertionError at line 7") == 1
    mine, installed = society.replay(folder / "run").started().settings.plugins
    assert (mine, installed.name) == (record_of(folder / "mine.py"), "shears")
    journal = (folder / "run" / "journal.db").read_bytes()
    assert str(folder).encode() not in journal and b"np.roll" not in journal


def test_reading_the_journal_runs_no_plugin_and_says_why_there_are_no_steps(sheared, tmp_path):
    folder, _, environment = sheared
    assert "shear(input)" in command("replay", folder / "run", "--round", 1, env=environment).stdout
    assert command("replay", folder / "run", "--verify", env=environment).returncode == 0
    assert (
        command(
            "export", folder / "run", "--format", "html", "--out", tmp_path / "run.html", env=environment
        ).returncode
        == 0
    )
    assert not (folder / "was-run").exists()
    stepper, record = Stepper(), next(iter(society.replay(folder / "run").rounds()))
    assert stepper.of_round(record, ["a"])[0][0] == [{"unknown": "shear"}]
    stepper.close()


def test_a_stored_journal_opens_without_its_plugin():
    replay = society.replay(STORED / "plugins-1" / "journal.db")
    assert [each.name for each in replay.started().settings.plugins] == ["shear.py"]
    assert (replay.verify().commitments, replay.summary().pass_at_2) == (15, 1)


def test_skills_hold_a_plugins_operation_and_need_it(sheared):
    library = sheared[0] / "run"
    [skill] = json.loads(command("skills", library, "--plugin", SHEAR, "--json").stdout)["skills"]
    assert "shear(input)" in skill["steps"]
    refused = command("skills", library)
    assert refused.returncode == 2 and 'If "shear" is from a plug-in' in refused.stderr


def test_a_mind_serves_a_roster_a_nested_society_a_strategy_and_an_attached_agent(tmp_path, start):
    shutil.copy(TURNER, tmp_path)
    (tmp_path / "follow.py").write_text(
        "class Follow:\n    def bid(self, task, context): return context['candidates']"
    )
    roster = roster_file(
        tmp_path,
        {"name": "plain", "upbringing": "turner"},
        {"name": "inner", "society": "turner"},
        {"name": "follower", "solver": "follow.py:Follow", "mind": "turner"},
    )
    roster.write_text(f'plugins = ["turner.py"]\n{roster.read_text()}')
    guest = start("attach", tmp_path / "run", "--name", "guest", "--upbringing", "turner", "--plugin", TURNER)
    ended = society.run(flip_tasks_file(tmp_path, 2), society=roster, wait_for=1, out=tmp_path / "run")
    assert guest.wait() == 0
    scores = {agent.name: agent.pass_at_2 for agent in ended.summary.agents}
    assert scores == dict.fromkeys(("plain", "inner", "follower", "guest"), 1)
    joins = {join.name: join for join in society.replay(ended).history().joins()}
    assert json.loads(joins["guest"].upbringing)["plugins"] == [
        {"name": "turner.py", "sha256": record_of(TURNER).sha256}
    ]
    assert make_plan(RunOptions("synthetic", society="paper")).settings.plugins is UNSET
    with pytest.raises(InputError, match="not a society or upbringing"):
        society.run("synthetic", society="turner")


def test_a_mind_can_run_programs_with_its_files_operations(tmp_path, kernels):
    code = """
        import society

        @operation
        def reversed_rows(grid):
            return grid[:, ::-1]

        @mind
        def runner(demonstrations, grid, meter):
            yield society.run_program("reversed_rows(input)", grid), 0.9
    """
    options = {"society": "runner", "plugins": plugin_file(tmp_path, code), "out": tmp_path / "run"}
    assert society.run(flip_tasks_file(tmp_path, 1), **options).summary.pass_at_2 == 1


def test_a_run_resumes_after_a_rename_but_not_after_an_edit(tmp_path):
    class Interrupting(Watcher):
        def settled(self, record):
            launcher.broker.stop("interrupted")

    (old := tmp_path / "old").mkdir()
    tasks, file = flip_tasks_file(tmp_path, 200), shutil.copy(TURNER, old)
    launcher = Launcher(
        make_plan(RunOptions(tasks, society="turner", plugins=file, out=old / "run")), Interrupting()
    )
    assert launcher.run().summary.status == "interrupted"
    new = old.rename(tmp_path / "new")
    (new / "turner.py").write_text(TURNER.read_text() + "raise SystemExit")
    with pytest.raises(InputError, match=r"plug-in turner\.py: .* has changed since the run began"):
        society.resume(new / "run")
    shutil.copy(TURNER, new)
    summary = society.resume(new / "run").summary
    assert (summary.tasks, summary.pass_at_2) == (200, 1)
    with pytest.raises(InputError, match="differs in plugins"):
        check_same_run(new / "run", make_plan(RunOptions(tasks, society="turner", plugins=[TURNER, SHEAR])))


def test_a_live_dashboard_serves_a_run_of_a_plugins_mind(tmp_path):
    plan = make_plan(
        RunOptions(flip_tasks_file(tmp_path, 1), society="turner", plugins=TURNER, out=tmp_path / "run")
    )
    with dashboard_process(plan, 0, False) as address:
        Launcher(plan).run()
        with urlopen(f"{address}api/playground", timeout=PATIENCE_SECONDS) as reply:
            assert json.load(reply)["society"] == "turner"


def test_a_run_says_that_a_scripts_own_need_a_file():
    @society.operation
    def shear(grid):
        return grid

    @society.mind
    def lazy(demonstrations, grid, meter):
        yield grid, 0.5

    with pytest.warns(InputWarning, match="goes without the operation shear, .* need it in a file"):
        make_plan(RunOptions("synthetic", society="paper"))
    with pytest.raises(InputError, match=r"only this process has the mind lazy: .* need it in a file"):
        make_plan(RunOptions("synthetic", society="lazy", plugins=SHEAR))


def test_a_cluster_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"--cluster does not go with shear\.py"):
        society.run("synthetic", plugins=SHEAR, cluster="local", out=tmp_path / "run")
    assert not (tmp_path / "run").exists()


def test_a_sweeps_plugins_reach_all_its_runs_and_a_rosters_only_its_own(tmp_path):
    (tmp_path / "own.toml").write_text(f'plugins = ["{SHEAR}"]\nagent = [{{name = "a", upbringing = "turner"}}]')
    file = shutil.copy(TURNER, tmp_path / "turner.py")
    (sweep := tmp_path / "sweep.toml").write_text(
        'tasks = "synthetic"\nlimit = 2\nplugins = ["turner.py"]\nsocieties = ["own.toml", "turner"]'
    )
    own, plain = load_design(sweep).plans.values()
    assert own.settings.plugins == (record_of(SHEAR), record_of(TURNER))
    assert plain.settings.plugins == (record_of(TURNER),)
    file.write_text(TURNER.read_text() + "# edited")
    assert plan_digest(plain) != plan_digest(list(load_design(sweep).plans.values())[1])


def test_freezing_covers_a_plugin_and_what_it_imports(tmp_path):
    plugin_file(tmp_path, "import helper\n@operation\ndef op(grid): return grid")
    (tmp_path / "helper.py").write_text("")
    (path := tmp_path / "protocol.toml").write_text(f"""
        plugins = ["{TURNER}"]
        upbringing.shy = {{ mind = "turner", confidence = 0.1 }}
        draw.few = {{ tasks = "synthetic", limit = 2 }}
        arm.with = {{ agents = ["shy"], plugins = ["mine.py"] }}
        arm.without = {{ society = "turner" }}
        contrast = [{{ name = "gain", draw = "few", first = "with", other = "without" }}]
    """)
    frozen = fingerprint(protocol := load_protocol(path), print)
    assert [len(trial.roster.plugins) for trial in protocol.trials] == [2, 1]
    (tmp_path / "helper.py").write_text("EDITED = True")
    assert frozen.refreshed(protocol).differences(frozen) == ["the file helper.py"]
    differences = fingerprint(load_protocol(path), print).differences(frozen)
    assert differences == ["the agents or rules of with", "the file helper.py"]
