"""Contrasts of measures other than pass@2."""

import json
from typing import get_args
from xml.etree import ElementTree

import numpy as np
import pytest

import society as api
from dsl.inputs import InputError
from society.experiments.document import MeasureName
from society.experiments.files import Files
from society.experiments.protocol import load_protocol
from society.results.bootstrap import Sample, measure_interval
from society.results.calibration import binned, claims_in, expected_error
from society.results.measures import MEASURES, Subject
from society.results.observations import observe
from tests.journals import saved, varied_run
from tests.support import society

ROSTER = """
window = 1
agent = [
  { name = "turner", upbringing = "turner.toml", count = 1 },
  { name = "painter", upbringing = "painter.toml" },
]
"""
PROTOCOL = """
title = "Company <b>"
draw.turns = { tasks = "synthetic:geometry", limit = 4, seeds = [1, 2] }
arm.alone = { society = "roster.toml", blind = false }
arm.crowd = { society = "roster.toml", blind = false, set.turner.count = 2 }
contrast = [
  { name = "pay", draw = "turns", first = "alone", other = "crowd", measure = "earned", agent = "turner" },
  { name = "spread", draw = "turns", first = "crowd", other = "alone", measure = "concentration", primary = true },
  { name = "up", draw = "turns", first = "crowd", other = "alone", measure = "concentration", expect = "higher" },
  { name = "rivals", draw = "turns", first = "crowd", agent = "turner", other_agent = "painter" },
  { name = "idle", draw = "turns", first = "alone", other = "crowd", measure = "calibration", agent = "painter" },
  { name = "typo", draw = "turns", first = "alone", other = "crowd", measure = "cost", cost = "tokns" },
]
figure = [{ name = "total", draw = "turns", arm = "crowd", measure = "earned" }]
"""


@pytest.fixture
def draft(tmp_path):
    for name, family in (("turner", "geometry"), ("painter", "colour")):
        (tmp_path / f"{name}.toml").write_text(f'mind = "catalogue"\nfamily = "{family}"\nconfidence = 0.9')
    (tmp_path / "roster.toml").write_text(ROSTER)
    (tmp_path / "mine.toml").write_text(PROTOCOL)
    return tmp_path / "mine.toml"


def test_a_protocol_contrasts_other_measures_and_plots_them(draft):
    assert society("protocol", "freeze", draft).returncode == 0
    scored, files = json.loads(society("protocol", "score", draft, "--json").stdout), Files.beside(draft)
    pay, spread, up, rivals, idle, typo = scored["contrasts"]
    crowds = [api.replay(files.runs / f"crowd+turns@{seed}").summary() for seed in (1, 2)]
    earned = sum(agent.earned for summary in crowds for agent in summary.agents) / 8
    assert [summary.seed for summary in crowds] == [1, 2]
    assert (scored["figures"][0]["value"], pay["other_value"], pay["tasks"]) == (earned, earned / 2, 8)
    assert (pay["clears"], pay["difference_pp"], pay["unit"]) == (True, None, "earned a task")
    assert (spread["first_value"], spread["other_value"]) == (0.5, 1)
    assert (spread["expect"], spread["clears"], up["clears"]) == ("lower", True, False)
    assert (rivals["difference_pp"], rivals["first_solved"], rivals["only_first"]) == (100, 8, 8)
    assert [(row["difference"], row["low"], row["clears"]) for row in (idle, typo)] == [(None, None, False)] * 2

    [line] = [line for line in society("protocol", "show", draft).stdout.splitlines() if line.startswith("spread")]
    assert line.split() == [
        "spread",
        "*",
        "concentration",
        "0.5",
        "v",
        "1",
        "8",
        "-0.5",
        "-0.5",
        "to",
        "-0.5",
        "lower",
        "yes",
    ]
    texts = {part.text for part in ElementTree.parse(files.plot).iter()}
    assert {"mine: Company <b>", "turner in crowd", "-0.5 (-0.5 to -0.5): clears", "no value"} <= texts


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("blind = false, set", "set", 'contrast "pay": arm crowd is blind'),
        ('"earned", agent = "turner"', '"earned", agent = "turner-2"', 'no agent "turner-2"; there are painter, '),
        ("set.turner.count", "set.turner.cuont", 'arm crowd: set: no key "turner.cuont"'),
        ("set.turner.count", "set.tuner.count", 'no agent "tuner" to change'),
        ("count = 2", "count = 0", "count"),
        (', cost = "tokns"', "", "the name of a reported cost"),
        (', other_agent = "painter"', "", "give other"),
        ('agent = "turner", other_agent', "other_agent", "other_agent goes with agent"),
        ('"calibration"', '"concentration"', "among several agents"),
        ("seeds = [1, 2]", "seeds = [1, 2], seed = 0", "either seed or seeds"),
        ("seeds = [1, 2]", "seeds = [1, 1]", "each is given once"),
        ('"higher"', '"up"', "values are .*lower"),
    ],
)
def test_a_question_that_the_runs_cannot_answer_is_refused(draft, old, new, cause):
    draft.write_text(PROTOCOL.replace(old, new))
    with pytest.raises(InputError, match=cause):
        load_protocol(draft)


def test_each_measure_agrees_with_the_journal(tmp_path):
    assert {*MEASURES, "cost"} == set(get_args(MeasureName))
    harness = varied_run()
    replay = api.replay(saved(harness, tmp_path / "run"))
    run, (a, other, _) = observe(replay, harness.tasks), replay.summary().agents

    def value(measure, *agents):
        subject = Subject(agents) if agents else Subject(("a", "constructor"), is_society=True)
        # The same tasks, run twice, are no more tasks.
        sample = MEASURES[measure].sample([[run, run]], subject)
        assert sample.statistics.shape[-1] == 5
        return pytest.approx(sample.value)

    total = a.earned + other.earned
    assert (value("earned"), value("earned", "a", "constructor")) == (total / 5, total / 10)
    assert value("concentration") == (a.earned / total) ** 2 + (other.earned / total) ** 2
    assert (value("solved"), value("solved", "shade"), value("reputation", "a")) == (0.6, 0.2, a.reputation)
    claims = [claim for record in replay.rounds(unseal=True) for claim in claims_in(record) if claim.agent == "a"]
    assert value("calibration", "a") == expected_error(binned(claims))


def test_a_ratio_is_worked_out_again_in_each_resample_and_each_run():
    concentration = MEASURES["concentration"].formula
    turns = np.eye(2).repeat(10, axis=1)[:, np.newaxis]
    even = Sample(np.ones_like(turns), concentration)
    difference, low, high = measure_interval(Sample(turns, concentration), [even])
    assert (difference, low, high) == (0, 0, pytest.approx(0.1, abs=0.03))
    each_wins_one_run = np.eye(2)[..., np.newaxis].repeat(20, axis=2)
    assert Sample(each_wins_one_run, concentration).value == 1


def test_many_draws_do_not_hide_that_one_training_seed_in_three_gained():
    lucky = np.zeros((1, 3, 20, 10))
    lucky[0, 0] = 1
    assert measure_interval(Sample(lucky), [Sample(0 * lucky)]).low == 0


def test_the_lowest_rival_is_the_best_when_lower_is_expected():
    sides = [Sample(np.full((1, 1, 4), cost)) for cost in (2.0, 1.0, 5.0)]
    assert measure_interval(sides[0], sides[1:], lowest_is_best=True) == (1, 1, 1)
