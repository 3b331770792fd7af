import ast
import re
from dataclasses import replace

import pytest

import society
from agents.runtime.bidding import Bidder
from agents.solver import COMPILING, Candidate, Solution
from broker.events import DeadlineMissed
from chain.rules import RULES
from protocols.messages import Commit
from society.terminal import steps
from society.terminal.programs import laid_out
from society.terminal.rounds import round_line
from society.terminal.text import console
from society.terminal.totals import closing_table
from tests.broker.harness import Harness
from tests.support import STORED, flip_task


def test_a_long_program_is_laid_out_and_means_the_same():
    program = f"stack({', '.join(['where(equal(input, 1), shift(input, (1, -2)))'] * 3)}, input)"
    lines = laid_out(program)
    assert lines[:2] == ["  stack(", "    where(equal(input, 1), shift(input, (1, -2))),"]
    assert ast.unparse(ast.parse("\n".join(lines).strip())) == program


def test_any_other_text_is_shown_as_text():
    assert laid_out("\x1b[2J" + "(" * 500) == ["  \\x1b[2J" + "(" * 500]


def test_a_rounds_line_says_who_was_right(tmp_path):
    names = ("right", "half", "wrong", "passed", "failed", "unrevealed", "late")
    harness = Harness([flip_task(0, tests=2)], names)
    for name in ("right", "wrong", "unrevealed"):
        harness.commit(name, 1, right=name != "wrong")
    first = Candidate(harness.tasks[0].answers[0], 0.8, "")
    bidder = Bidder("half", "local", RULES["evidence"], 5000)
    harness.sealed["half", 1] = bidder.seal(harness.opened(1), Solution(((first,), ())))
    harness.send("half", harness.sealed["half", 1].commit)
    harness.pass_("passed", 1)
    harness.send("failed", Commit(1, trouble=True))
    harness.record(DeadlineMissed(1, "bids"))
    for name in ("right", "half", "wrong"):
        harness.reveal(name, 1)
    harness.record(DeadlineMissed(1, "reveals"))
    record = society.replay(harness.save(tmp_path / "journal.db")).round(1)
    assert round_line(record, 20) == (
        f" 1/20  {record.task_id}  solved  "
        "right: right; partly right: half; wrong: wrong; unrevealed: unrevealed; late: late; failed: failed"
    )


def test_agents_that_compile_together_take_a_few_lines_in_all(monkeypatch):
    lines = []
    shown = steps.StepLines(lines.append)
    for second in range(1, 51):
        monkeypatch.setattr(steps, "monotonic", lambda now=second: now)
        shown.show(COMPILING, second, 50, "cells")
        shown.show(COMPILING, second // 2, 50, "objects")
        if second <= 6:
            shown.show("training", second, 6, "geo")
    assert lines == [steps.COMPILING_NOTE, "geo: training 1/6", *(f"compiling {done}%" for done in (32, 62, 92))]


@pytest.mark.parametrize(
    ("data_version", "held_out", "tasks"),
    [("ARC-AGI-1", 0, "these tasks"), ("ARC-AGI-1", 3, "5 of these tasks"), ("ARC-AGI-1", 8, ""), (None, 0, "")],
)
def test_a_training_score_is_called_one(data_version, held_out, tasks, capsys):
    summary = society.replay(STORED / "journal-1.db").summary()
    console().print(closing_table(replace(summary, data_version=data_version, tasks=8, held_out_tasks=held_out)))
    assert re.findall("training score.* on (.*)", capsys.readouterr().out) == [tasks] * bool(tasks)
