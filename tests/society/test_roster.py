import pytest

from agents.registry import weights_of
from dsl.inputs import InputError
from society.runs.roster import load_roster

AGENT = '[[agent]]\nname = "a"\nupbringing = "cells"\n'


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_shares_split_the_budget_and_a_shadow_takes_none_of_it(tmp_path, encoding):
    path = tmp_path / "roster.toml"
    tables = [AGENT.replace('"a"', f'"a{share}"') + f"share = {share}\n" for share in (1, 3, 4)]
    path.write_text("".join(tables) + "shadow = true", encoding, newline="\r\n")
    roster = load_roster(path)
    assert [roster.budget_bps(agent) for agent in roster.agents] == [2500, 7500, 5000]


def test_the_hand_set_society_has_the_same_minds_and_no_networks():
    learned, hand_set = (load_roster(name).at(0.5).upbringings for name in ("arc", "hand-set"))
    assert list(learned) == list(hand_set)
    assert all(weights_of(each) for each in learned.values())
    assert not any(weights_of(each) for each in hand_set.values())


def test_the_core_joins_the_default_society_from_the_standard_budget_but_runs_alone_at_any():
    assert ["core" in load_roster("arc").at(seconds).upbringings for seconds in (0.5, 3, 15)] == [
        False,
        True,
        True,
    ]
    assert [agent.name for agent in load_roster("core").at(0.5).agents] == ["core"]


def test_a_table_with_a_count_is_so_many_agents_and_can_be_changed(tmp_path):
    (tmp_path / "mine.py").touch()
    table = '[[agent]]\nname = "cheap"\nsolver = "mine.py:Cheap"\nargs = { margin = 1, floor = 2 }\ncount = 3\n'
    (path := tmp_path / "roster.toml").write_text(table + AGENT)
    assert load_roster(path).groups == {"cheap": ("cheap-1", "cheap-2", "cheap-3"), "a": ("a",)}
    changed = load_roster(path, changes={"cheap": {"count": 1, "args": {"margin": 5}}})
    assert [(each.name, each.args) for each in changed.agents] == [
        ("cheap-1", {"margin": 5, "floor": 2}),
        ("a", {}),
    ]
    with pytest.raises(InputError, match='no agent "dear" to change; there are cheap, a'):
        load_roster(path, changes={"dear": {"count": 1}})


def test_an_upbringing_file_is_a_society_of_one(tmp_path):
    (tmp_path / "bold.toml").write_text('like = "geo"\nconfidence = 1.0')
    roster = load_roster(tmp_path / "bold.toml")
    assert [(name, each.confidence) for name, each in roster.upbringings.items()] == [("bold", 1.0)]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "a roster has from 1"),
        ("[[agents]]", "unknown field `agents`"),
        ("[[agent]\n", "line 1"),
        (AGENT + AGENT, "2 agents are named a"),
        (AGENT + 'upbrining = "geo"', "agent 1: Object contains unknown field `upbrining`"),
        (AGENT + 'exec = "true"', "agent 1: give exactly one of"),
        ("version = 2\n" + AGENT, "version"),
        (AGENT + "count = 2\n" + AGENT.replace('"a"', '"a-2"'), "2 agents are named a-2"),
        (AGENT + "count = 200\n" + AGENT.replace('"a"', '"b"') + "count = 57", "at most 256 agents, not 257"),
        (AGENT.replace('"a"', f'"{"a" * 31}"') + "count = 1", "use 1 to 32"),
        (AGENT + "args = { margin = 1 }", "args and mind go only with solver"),
        ('[[agent]]\nname = "a"\nsolver = "a.py:A"\nargs = { day = 2020-01-01 }', "args hold only"),
        ("window = 0\n" + AGENT, "window"),
    ],
)
def test_a_bad_roster_is_refused_with_its_cause(tmp_path, text, cause):
    (tmp_path / "roster.toml").write_text(text)
    with pytest.raises(InputError) as caught:
        load_roster(tmp_path / "roster.toml")
    assert str(caught.value).startswith(str(tmp_path))
    assert cause in str(caught.value)
