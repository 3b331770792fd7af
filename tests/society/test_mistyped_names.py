"""In every TOML format, a mistyped key or value lists the valid ones."""

import pytest

from agents.registry import load_upbringing
from dsl.inputs import InputError
from society.experiments.protocol import load_protocol
from society.runs.roster import load_roster
from society.sweeps.design import load_design

AGENT = '[[agent]]\nname = "a"\nupbringing = "geo"\n'
PROTOCOL = """
[draw.d]
tasks = "synthetic"
[[contrast]]
name = "c"
draw = "d"
first = "a"
other = "b"
[arm.a]
society = "geo"
"""


def upbringing(path):
    return load_upbringing(str(path))


@pytest.mark.parametrize(
    ("load", "text", "listed"),
    [
        (load_roster, "windw = 2\n" + AGENT, "keys are agent, version, window"),
        (load_roster, "version = 2\n" + AGENT, "values are 1"),
        (load_roster, AGENT + "shadw = true", "keys are name, upbringing, solver"),
        (load_roster, AGENT + 'shadow = "yes"', "values are true, false"),
        (load_roster, AGENT + 'payout = {aset = "x"}', "keys are asset, address"),
        (load_roster, AGENT.replace("geo", "goe"), "one of .*geo"),
        (upbringing, 'mind = "cels"', "values are .*cells, composer"),
        (upbringing, 'mnd = "cells"', "values of mind are .*cells, composer"),
        (upbringing, 'like = "geo"\nbeem = 2', "keys are mind, .*beam, .*like"),
        (upbringing, 'like = "goe"', "one of .*geo"),
        (upbringing, 'like = "geo"\ncurriculum.family = "geomtry"', "values are .*geometry"),
        (upbringing, 'mind = "cells"\ncurriculum.topics.solvd = 1', "keys are solved, by_products"),
        (upbringing, 'mind = "ensemble"\nmembers = ["cells", "object"]', "values are .*objects"),
        (load_design, "seed = [1]", "keys are .*seeds"),
        (load_design, 'rules = ["papr"]', "there are .*paper"),
        (load_design, 'budgets = ["fst"]', "fast, standard, deep"),
        (load_protocol, PROTOCOL + "blnd = true", "arm a: .*keys are society, .*blind"),
        (load_protocol, PROTOCOL.replace("first", "frist"), r"contrast\[0\].*keys are name, draw, first"),
        (load_protocol, PROTOCOL + '[[figure]]\nmeasure = "solvd"', "values are .*solved"),
    ],
)
def test_the_valid_names_are_listed(tmp_path, load, text, listed):
    (tmp_path / "file.toml").write_text(text)
    with pytest.raises(InputError, match=listed):
        load(tmp_path / "file.toml")
