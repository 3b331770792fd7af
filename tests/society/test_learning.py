import json
from dataclasses import replace

import numpy as np
import pytest

import society
from agents.minds.skills.library import EMPTY_LIBRARY, Library
from agents.minds.skills.memory import Memory
from agents.solver import Candidate, Lesson, Solution
from dsl.programs.parsing import parse_program
from dsl.programs.running import run_program
from dsl.task import Puzzle, Task
from society.runs.launcher import Launcher
from society.runs.options import RunOptions
from society.runs.plan import make_plan
from tests.support import flip_task, raised, task_json, write_json
from tests.support import society as command

pytestmark = pytest.mark.usefixtures("kernels")

HABIT = "fall(fall({}, left), down)"


def task(number, text):
    rng = np.random.default_rng(number)
    inputs = [rng.integers(1, 4, (5, 6), np.uint8) * (rng.random((5, 6)) < 0.5) for _ in range(4)]
    *shown, (test_input, answer) = ((grid, run_program(parse_program(text), grid)) for grid in inputs)
    return Task(f"task-{number}", Puzzle(tuple(shown), (test_input,)), (answer,))


def tasks_file(path, tasks):
    return write_json(path, {each.id: task_json(each) for each in tasks})


def programs(run):
    lots = (lot for record in society.replay(run.folder).rounds() for lot in record.lots)
    return [lot.openings["composer"].programs[0] for lot in lots]


@pytest.fixture(scope="module")
def habits(tmp_path_factory):
    folder = tmp_path_factory.mktemp("habits")
    (folder / "plain.toml").write_text('mind = "composer"')
    (folder / "roster.toml").write_text('window = 1\n[[agent]]\nname = "composer"\nupbringing = "plain.toml"')
    tasks_file(folder / "tasks.json", [task(number, HABIT.format("input")) for number in range(4)])
    return folder


def learn(habits, out, **more):
    return society.run(habits / "tasks.json", society=habits / "roster.toml", budget=1, out=out, learn=True, **more)


@pytest.fixture(scope="module")
def learned(habits):
    return learn(habits, habits / "run", skills=habits / "library.json")


def test_a_skill_is_used_as_soon_as_two_tasks_have_shown_it(learned):
    assert [program.startswith("skill(") for program in programs(learned)] == [False, False, True, True]
    assert society.replay(learned.folder).verify().payments


def test_learning_is_repeatable_and_stays_in_the_run_unless_a_file_is_named(habits, learned, tmp_path):
    again = learn(habits, tmp_path / "run")
    assert again.skills == tmp_path / "run" / "skills.json"
    assert again.skills.read_bytes() == learned.skills.read_bytes()
    assert programs(again) == programs(learned)


def test_a_later_run_builds_on_the_library_and_leaves_it_as_it_was(habits, learned, tmp_path):
    before, longer = learned.skills.read_bytes(), task(9, HABIT.format("roll(input, right)"))
    file = tasks_file(tmp_path / "longer.json", [longer])
    run = society.run(file, society="composer", budget=1, out=tmp_path / "run", skills=learned.skills)
    [program] = programs(run)
    assert "skill(" in program
    assert society.run_program(program, longer.puzzle.test_inputs[0].tolist()) == longer.answers[0].tolist()
    assert before == learned.skills.read_bytes() == (run.folder / "first-skills.json").read_bytes()


def test_nothing_is_learned_from_held_out_tasks(habits, tmp_path):
    options = RunOptions(habits / "tasks.json", society=habits / "roster.toml", budget=1, out=tmp_path, learn=True)
    plan = make_plan(replace(options, deadline=300))
    sealed = replace(plan.tasks, tasks=tuple(replace(each, held_out=True) for each in plan.tasks.tasks))
    run = Launcher(replace(plan, tasks=sealed)).run()
    assert run.summary.pass_at_2 >= 2 / 4
    assert Library.read(run.skills) == EMPTY_LIBRARY
    lots = (lot for record in society.replay(run.folder).rounds(unseal=True) for lot in record.lots)
    assert not any("skill(" in lot.openings["composer"].programs[0] for lot in lots)


def test_the_command_shows_each_skill_with_a_picture(learned, tmp_path):
    shown = json.loads(command("skills", tmp_path / "new.json", "--from", learned.folder, "--json").stdout)
    [skill] = shown["skills"]
    assert skill["tasks"] == [f"task-{number}" for number in range(4)]
    assert society.run_program(skill["steps"], skill["example"]["input"]) == skill["example"]["output"]
    assert "1 skill from 4 solved tasks" in command("skills", learned.skills).stdout


def test_the_command_names_a_skill_with_a_value_out_of_range(learned, tmp_path):
    library = json.loads(learned.skills.read_text())
    library["skills"][0]["steps"] = "in_reverse(input, line_number(input, (100000000, 0)))"
    result = command("skills", write_json(tmp_path / "library.json", library))
    assert result.returncode == 2
    assert "line_number takes steps of up to 60 cells" in " ".join(result.stderr.split())


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda library: library.update(version=2), "not a skill library"),
        (lambda library: library["solved"].clear(), "a use names no solved task"),
        (lambda library: library["skills"][0].update(steps="melt(input)"), "skill fall"),
        (lambda library: library["skills"][0].update(steps="swap(input, 99, 2)"), "skill fall.*not 99"),
        (lambda library: library["skills"][0].update(steps="ring_number(input)"), "skill fall.*not a grid"),
        (lambda library: library["skills"][0].update(steps="input"), "skill fall.*no steps"),
        (lambda library: library["solved"][1].update(program="shift(input, (99, 0))"), "task-1: shift takes"),
    ],
)
def test_a_bad_library_is_refused_and_left_as_it_was(habits, learned, tmp_path, change, cause):
    library = json.loads(learned.skills.read_text())
    change(library)
    file = write_json(tmp_path / "library.json", library)
    with pytest.raises(society.InputError, match=cause):
        learn(habits, tmp_path / "run", skills=file)
    assert json.loads(file.read_text()) == library


def test_confidence_falls_after_wrong_bids_and_rises_after_right_ones():
    trust, each = raised("cells").trust, flip_task(0)
    for grid, sign in ((each.answers[0], 1), (each.puzzle.test_inputs[0], -1)):
        memory = Memory(EMPTY_LIBRARY)
        memory.absorb(Lesson(each.puzzle, Solution(((Candidate(grid, 0.5, "input"),),)), each.answers))
        assert np.sign(memory.corrected(trust).base - trust.base) == sign
