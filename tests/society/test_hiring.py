import json

import pytest

import society
from dsl.sources import load_tasks
from tests.support import task_json, write_json

pytestmark = pytest.mark.usefixtures("kernels")


def roster(folder, helpers):
    (folder / "hirer.toml").write_text(f'like = "patterns"\nhelpers = {json.dumps(helpers)}\nshare = 10')
    agents = {"patterns": "hirer.toml", "objects": "objects"}
    tables = [f'[[agent]]\nname = "{name}"\nupbringing = "{file}"\n' for name, file in agents.items()]
    (folder / "roster.toml").write_text("".join(tables))
    return folder / "roster.toml"


def test_two_processes_compose_their_programs_and_the_helper_is_paid(tmp_path):
    tasks = load_tasks("generated", 10, 1, ["relay"]).tasks
    file = write_json(tmp_path / "relay.json", {task.id: task_json(task) for task in tasks})
    rosters = roster(tmp_path, ["objects"])
    first, again = (society.run(file, society=rosters, budget="fast", out=tmp_path / name) for name in "ab")
    assert (first.folder / "submission.json").read_text() == (again.folder / "submission.json").read_text()
    replay = society.replay(first.folder)
    assert replay.verify().payments
    lots = [lot for record in replay.rounds() for lot in record.lots]
    helped = [lot for lot in lots if any(payment.reason == "help" for payment in lot.ended.payments)]
    assert helped
    for lot in helped:
        [program] = (
            text for guess, text in lot.openings["patterns"].guesses_with_programs() if guess.grid == lot.answer
        )
        assert society.run_program(program, lot.test_input.rows()) == lot.answer.rows()
    assert any(lot.openings["patterns"].programs[0].startswith("then(") for lot in helped)
