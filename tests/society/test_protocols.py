import json
import signal

import numpy as np
import pytest
from msgspec import structs

from dsl.inputs import InputError
from society.experiments.files import Files, read_record, write_record
from society.experiments.fingerprint import Fingerprint
from society.experiments.protocol import load_protocol
from society.results.bootstrap import paired_interval
from tests.support import flip_tasks_file, society

PROTOCOL = """
title = "Mirrors [bold]"
draw.flips.tasks = "flips.json"
upbringing.turner = { mind = "catalogue", family = "geometry", confidence = 0.9 }
upbringing.painter = { mind = "catalogue", family = "colour", confidence = 0.9 }
upbringing.learner = { like = "geo", curriculum = { rows = 20, epochs = 1 } }
arm.turner.agents = ["turner"]
arm.painter.agents = ["painter"]
arm.both.agents = ["turner", "learner"]
contrast = [
  { name = "turning", draw = "flips", first = "turner", other = "painter", primary = true },
  { name = "company", draw = "flips", first = "both", other = ["painter", "turner"] },
]
figure = [{ name = "idle", draw = "flips", arm = "painter", measure = "no_bid" }]
"""
KEYS = ("name", "primary", "difference_pp", "low", "high", "clears")


@pytest.fixture
def draft(tmp_path):
    flip_tasks_file(tmp_path, 4)
    (tmp_path / "mine.toml").write_text(PROTOCOL)
    return tmp_path / "mine.toml"


@pytest.fixture
def frozen(draft):
    assert society("protocol", "freeze", draft).returncode == 0
    return draft


def refusal(*arguments):
    done = society("protocol", *arguments)
    assert done.returncode == 2
    return done.stderr


def result(*arguments):
    return json.loads(society("protocol", *arguments, "--json").stdout)


def test_a_protocol_is_scored_once_though_interrupted_and_can_be_rerun(frozen, start, tmp_path):
    assert result("show", frozen)["status"] == "frozen"
    scoring = start("protocol", "score", frozen)
    scoring.wait_for("Run 2 of 3")
    scoring.process.send_signal(signal.SIGKILL)
    scoring.wait()
    journal = Files.beside(frozen).runs / "turner+flips" / "journal.db"
    before = journal.read_bytes()

    scored = result("score", frozen)
    assert journal.read_bytes() == before
    assert [[row[key] for key in KEYS] for row in scored["contrasts"]] == [
        ["turning", True, 100, 100, 100, True],
        ["company", False, 0, 0, 0, False],
    ]
    assert (scored["contrasts"][1]["other"], scored["figures"][0]["value"]) == ("turner", 4)
    assert all(arm["cpu_seconds_per_task"] > 0 for arm in scored["arms"])
    assert result("show", frozen) == scored
    assert "Mirrors [bold]" in society("protocol", "show", frozen).stdout
    assert "never replaced" in refusal("score", frozen)

    flip_tasks_file(tmp_path, 3)
    again = result("score", frozen, "--out", tmp_path / "again")
    assert again["differences"][:2] == ["the tasks of flips", "turner solved 3 of flips, not 4"]
    assert (result("show", tmp_path / "again"), result("show", frozen)) == (again, scored)
    assert "never replaced" in refusal("score", frozen, "--out", tmp_path / "again")


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("primary = true", "primary = false", "changed: the protocol."),
        ("epochs = 1", "epochs = 2", "the weights of both/learner"),
    ],
)
def test_a_changed_protocol_is_neither_scored_nor_frozen_again(frozen, old, new, cause):
    frozen.write_text(PROTOCOL.replace(old, new))
    assert cause in refusal("score", frozen)
    assert cause in refusal("freeze", frozen)
    assert not Files.beside(frozen).runs.exists()


def test_changed_tasks_and_code_are_named(frozen, tmp_path):
    flip_tasks_file(tmp_path, 5)
    record = read_record(path := Files.beside(frozen).frozen, Fingerprint)
    write_record(path, structs.replace(record, code=record.code | {"dsl/ops": "0"}))
    assert "the tasks of flips; the code in dsl." in refusal("score", frozen)


def test_comments_and_line_endings_are_no_change(frozen):
    frozen.write_text("# A note\n" + PROTOCOL, "utf-8-sig", newline="\r\n")
    assert society("protocol", "freeze", frozen).returncode == 0


def test_a_draft_is_not_scored(draft):
    assert "not frozen" in refusal("score", draft)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"flips.json"', '"flops.json"', "draw flips: .*flops.json: no such file"),
        ('["painter"]', '["pointer"]', 'arm painter: no upbringing "pointer"'),
        ('other = "painter"', 'other = "turner"', "against itself"),
        ('first = "both"', 'first = "all"', 'contrast "company": no arm "all"'),
        ('"company"', '"turning"', "2 contrasts are named"),
        ('"no_bid"', '"aliases"', "only generated tasks"),
        ("arm.both.agents", "arm.both.agent", "arm both: .*unknown field `agent`"),
        ("title", "seeds = [1, 1]\ntitle", "each is given once"),
        ('"flips.json"', '"dev-check"\narm.open = { agents = ["geo"], blind = false }', "must be blind"),
    ],
)
def test_a_bad_protocol_is_refused_with_its_cause(draft, old, new, cause):
    draft.write_text(PROTOCOL.replace(old, new))
    with pytest.raises(InputError, match=cause):
        load_protocol(draft)


def test_the_best_rival_is_chosen_again_in_each_resample():
    tasks = np.arange(40)[np.newaxis]
    first, evens, odds = (np.asarray(solved, float) for solved in (tasks >= 0, tasks % 2 == 0, tasks % 2 == 1))
    assert paired_interval(first, [evens]).high > 0.6
    assert paired_interval(first, [evens, odds]) == (0.5, pytest.approx(0.33, abs=0.03), 0.5)


def test_a_gain_from_one_training_seed_in_three_does_not_clear():
    lucky = np.outer([1.0, 0.0, 0.0], np.ones(50))
    assert paired_interval(lucky, [0 * lucky]).low == 0
